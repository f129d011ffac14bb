"""The hooks that bring the opening list. Imports are late to keep the other hooks fast."""

from ...model.errors import MemoryProtocolError
from ...transaction.reading import Transaction
from ..client import PROMPT
from .conversation import Conversation
from .run import HookRun, joined


def start(run: HookRun) -> str:
    """Return the briefing, when a conversation starts or has been compacted."""
    from . import code_rules, opening

    source, caller, budget = run.payload.text("source"), run.caller, run.budget
    try:
        with run.conversation() as conversation:
            is_intact = source == "resume" and not conversation.is_new
            # Without a conversation's name, another hook's start cannot be told from a new one.
            hook = run.client.name if run.name else ""
            if not conversation.claim_start(hook, source) or is_intact:
                return ""
            conversation.keep_budget(budget)
            # This is kept first, so that a later hook gives the list if the index is not ready.
            conversation.empty_context()
    except (MemoryProtocolError, OSError):  # A read-only checkout keeps no state.
        return run.storage.read(
            lambda view: opening.at_start(view, None, caller, budget, prompt_follows=False),
            layered=True,
        )

    def work(view: Transaction, conversation: Conversation) -> str:
        if source != "compact":  # That comes in the middle of the agent's work.
            code_rules.accept_present_code(view, conversation)
        if source in ("compact", "resume"):
            return run.lost_opening(view, conversation)
        if not conversation.claim_briefing():
            return ""  # A hook that runs beside this one has given it.
        follows = PROMPT in run.hooks.events
        return opening.at_start(view, conversation, caller, budget, prompt_follows=follows)

    return run.read(work)


def prompt(run: HookRun) -> str:
    """Return the titles nearest to the first prompt, and the briefing if the agent lacks it."""
    from . import code_rules

    with run.conversation() as conversation:
        if conversation.claim_subagent_prompt():
            return ""
        if run.hooks.unawaited_tools:
            from . import pending

            pending.drop(conversation.state)

    def work(view: Transaction, conversation: Conversation) -> str:
        code_rules.start_git(view, conversation)
        text = _for_prompt(run, view, conversation)
        code_rules.accept_present_code(view, conversation)
        return text

    return run.read(work)


def _for_prompt(run: HookRun, view: Transaction, conversation: Conversation) -> str:
    words = run.payload.text("prompt")
    if not (words and conversation.claim_first_prompt()):
        return run.lost_opening(view, conversation)
    from . import opening

    caller, budget, briefing = run.caller, conversation.budget(run.budget), ""
    if conversation.claim_briefing():
        briefing = opening.at_start(view, conversation, caller, budget, prompt_follows=True)
    return joined(briefing, opening.at_first_prompt(view, conversation, caller, budget, words))


def compact(run: HookRun) -> str:
    """Record that what was delivered may come again."""
    with run.conversation() as conversation:
        conversation.empty_context()
    return ""


def subagent_start(run: HookRun) -> str:
    """Return the opening list for a subagent."""
    from . import opening

    if run.subagent:
        with run.conversation() as conversation:
            conversation.start_subagent(run.subagent)
    else:  # Copilot CLI names none. What it is told must not count for the main agent.
        run.subagent = "unnamed"
    return run.read(
        lambda view, talk: opening.again(view, talk, run.caller, talk.budget(run.budget))
    )


def subagent_stop(run: HookRun) -> str:
    """Record that the tools which follow are no longer this subagent's."""
    with run.conversation() as conversation:
        conversation.stop_subagent(run.subagent)
    return ""
