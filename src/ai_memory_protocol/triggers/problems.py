"""What ``check`` says about triggers."""

import os
from collections.abc import Iterable, Iterator

from ..git import checkout, command, revisions
from ..model import patterns, values
from ..model.errors import InvalidInputError, shown
from ..model.memory import Memory
from ..model.results import Problem
from ..transaction.reading import Transaction


def faulty_triggers(transaction: Transaction, memories: Iterable[Memory]) -> Iterator[Problem]:
    """Yield each pattern that the hooks have to ignore, and each ``enforce`` that does nothing."""
    if transaction.schema.version < 3:
        return
    for memory in memories:
        for field in filter(memory.field, (*patterns.TRIGGER_FIELDS, "enforce")):
            try:
                values.field(transaction.schema, field, memory.field(field))
            except InvalidInputError as error:
                cause, _, remedy = str(error).removeprefix("The ").rpartition(". ")
                yield Problem.at(memory, "bad_trigger", f"the {cause}", remedy.rstrip("."))
        if patterns.enforces_nothing(memory.fields):
            remedy = f"memory update {memory.id} with --on-command, --on-code or --no-enforce"
            yield Problem.at(memory, "bad_trigger", "it is enforced, but has no pattern", remedy)


def broken_rules(transaction: Transaction, base: str) -> Iterator[Problem]:
    """Yield each new match since the branch left ``base``. Only an enforced rule's is a fault."""
    from .tree import matches_since

    for match in matches_since(transaction, _commit_for(transaction.top, base)):
        memory = match.rule.memory
        place = os.path.relpath(os.path.join(transaction.top, match.path), transaction.root)
        yield Problem(
            kind="broken_rule" if match.rule.is_enforced else "rule_notice",
            message=f"{memory.title.rstrip('.')}: {shown(match.text)}",
            file=place.replace(os.sep, "/"),
            line=match.line,
            id=memory.id,
            remedy=f"follow the rule, or waive it with a comment on that line naming {memory.id}",
        )


def _commit_for(top: str, base: str) -> str:
    """Return the commit to compare with; none before a repository's first commit."""
    checkout.require_repository(top, "--since")
    if base == "HEAD" and not command.attempt(top, "rev-parse", "-q", "--verify", "HEAD"):
        return ""
    return revisions.fork_point(top, revisions.resolve(top, base, "--since")[0])
