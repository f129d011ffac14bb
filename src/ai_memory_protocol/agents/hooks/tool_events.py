"""The hooks around a tool call, and the one at the stop. Imports are late to keep each fast."""

from ...transaction.reading import Transaction
from ..client import PROMPT, READS, RUNS
from . import state
from .conversation import Conversation
from .run import HookRun, joined
from .touches import Touch

#: A fact about a conversation. Hook files of earlier releases have no hook before a tool.
_HAS_BEFORE_HOOK = "has a before hook"


def reason_to_hold_back(run: HookRun) -> str:
    """Return why a shell command must not run now; nothing if it may."""
    if not run.command:
        return ""
    from .command_rules import before_command

    def work(view: Transaction, conversation: Conversation) -> str:
        conversation.note_command(run.command, run.folder)
        return before_command(view, conversation, run.command)

    return run.read(work)


def before(run: HookRun) -> str:
    """Return what other clients hear after a tool, if this one would not wait for that."""
    if not run.hooks.unawaited_tools:
        return ""
    from . import pending

    has_news = pending.wait_for_saves(run)
    touched = run.touches() if _is_unawaited(run) else []
    opened = [touch for touch in touched if touch.action == READS]
    try:
        if not (has_news or opened):
            return ""
        return run.read(lambda view, talk: _on_files(run, view, talk, opened, is_shell=False))
    finally:
        if _is_unawaited(run):
            with run.conversation() as conversation:
                conversation.mark(_HAS_BEFORE_HOOK)
                is_shell = bool(run.command)
                pending.add(conversation.state, touched, is_shell=is_shell, is_expected=True)


def after(run: HookRun) -> str:
    """Return what a tool call has broken, and the memories of its files."""
    if run.hooks.context_bytes:
        with run.conversation() as conversation:  # This counts the result of any tool.
            if conversation.has(_HAS_BEFORE_HOOK) and not run.command:
                return ""  # A reply would come late, so the next hook before a tool gives it.
    if not run.tool:
        return ""
    from .code_rules import start_git

    is_shell = run.tool.action == RUNS

    def work(view: Transaction, conversation: Conversation) -> str:
        if is_shell:
            start_git(view, conversation)
        # The folder in the payload may be the one that the command has moved into.
        started_in = conversation.claim_command(run.command) if is_shell else ""
        touched = run.touches(started_in)
        text = _on_files(run, view, conversation, touched, is_shell=is_shell)
        if _is_unawaited(run) and not is_shell:
            from . import pending

            pending.add(conversation.state, touched, is_shell=False, is_expected=False)
        if run.command and not started_in:
            from .command_rules import after_command

            return joined(after_command(view, conversation, run.command), text)
        return text

    return run.read(work)


def call(run: HookRun) -> str:
    """Tell the MCP server which worktree a call to one of our tools comes from."""
    from .calls import announce

    worktree = run.folder if run.in_worktree else None
    announce(run.home, run.payload.text("tool_name"), run.arguments, worktree)
    with state.opened(run.home, state.ACTIVITY) as activity:
        run.record_activity(activity, [])
    return ""


def stop(run: HookRun) -> str:
    """Return what the agent should still put right."""
    if run.payload.values.get("stop_hook_active") or run.payload.values.get("loop_count"):
        return ""  # The agent is already going on at a hook's request.
    if run.payload.text("status") not in ("", "completed"):
        return ""  # The user has stopped it.
    from .code_rules import HAS_BASELINE, start_git

    if run.hooks.unawaited_tools:
        from . import pending

        pending.wait_for_saves(run)

    def work(view: Transaction, conversation: Conversation) -> str:
        start_git(view, conversation)
        from .files import before_stop

        conversation.stop_subagents()
        touched, _ = _take_pending(run, conversation)
        text = before_stop(view, conversation, touched)
        if PROMPT not in run.hooks.events:  # No hook will see the user's turn end.
            conversation.mark(HAS_BASELINE, is_true=False)
        return text

    return run.read(work)


def _on_files(
    run: HookRun,
    view: Transaction,
    conversation: Conversation,
    touched: list[Touch],
    *,
    is_shell: bool,
) -> str:
    from .files import after_tool

    earlier, was_shell = _take_pending(run, conversation)
    opening = run.lost_opening(view, conversation)
    # Of two touches of one file the later counts, and an edit must win over a reading.
    both = [*touched, *earlier]
    text = after_tool(view, conversation, run.caller, both, is_shell=is_shell or was_shell)
    return joined(opening, text)


def _take_pending(run: HookRun, conversation: Conversation) -> tuple[list[Touch], bool]:
    if not run.hooks.unawaited_tools:
        return [], False
    from . import pending

    return pending.take(conversation.state)


def _is_unawaited(run: HookRun) -> bool:
    return run.payload.text("tool_name") in run.hooks.unawaited_tools
