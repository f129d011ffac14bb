"""Fitting an answer into a number of tokens."""

from bisect import bisect_right

from ..model import limits
from ..model.results import Recall
from .formats import Style, arranged, entry, render
from .text import counted

# No tokenizer is at hand, and every model has its own. Three bytes of UTF-8 is about one Japanese
# character, and fewer letters than an English token has, so the estimate errs high.
BYTES_PER_TOKEN = 3
#: For a question, when the caller names no budget and no limit.
FOR_QUESTIONS = 1_000
#: The most that a host shows an agent in one reply: just under 8 KB.
FOR_REPLIES = 2_600
_SHORTEST_ENTRY = {"brief": 12, "compact": 28, "context": 28, "json": 150}


class Fitted:
    """An answer, and the line that says what it leaves out."""

    def __init__(self, text: str, note: str = "") -> None:
        self.text, self.note = text, note

    @property
    def parts(self) -> list[str]:
        """Those of the two that are not empty."""
        return [part for part in (self.text, self.note) if part]

    def __str__(self) -> str:
        return "\n".join(self.parts)


def tokens(text: str) -> int:
    """Estimate the tokens in a text."""
    return -(-len(text.encode("utf-8", "replace")) // BYTES_PER_TOKEN)


def depth(limit: int, budget: int, style: Style) -> int:
    """Return how many hits are worth loading, given the caller's limit and budget."""
    limits.within("The budget", budget)
    if not budget:
        return limit
    most = budget // _SHORTEST_ENTRY[style.format] + 1
    return min(limit, most) if limit else most


def fit(recall: Recall, style: Style, budget: int, limit: int = 0) -> Fitted:
    """Return as many whole entries as fit, best first. A budget of 0 is no bound."""
    hits = recall.hits
    # What the caller's own limit keeps out is no news to the caller.
    total = len(hits) + recall.omitted
    total = min(total, limit) if limit else total
    entries = [] if style.format == "json" else [entry(hit, style) for hit in hits]

    def first(count: int) -> Fitted:
        if style.format == "json":
            text = render(hits[:count], style)
        elif hits and not count:
            text = ""  # Rendering no hits would say that none were found.
        else:
            text = arranged(hits[:count], entries[:count], style)
        if count == total:
            return Fitted(text)
        following = f", next {hits[count].memory.id}" if count < len(hits) else ""
        number = ("" if recall.omitted_is_exact else "at least ") + counted(total - count)
        note = f"[{number} left out{following}; raise the budget or narrow the query]"
        return Fitted(text, note if count or tokens(note) < budget else f"[{total} left out]")

    whole = first(len(hits))
    if not budget or tokens(f"{whole}\n") <= budget:
        return whole
    return first(bisect_right(range(1, len(hits)), budget, key=lambda n: tokens(f"{first(n)}\n")))


def for_reply(budget: int | None) -> int:
    """Return the caller's budget, or the size of one reply if the caller gave none."""
    return limits.within("The budget", FOR_REPLIES if budget is None else budget)


def cut(text: str, budget: int | None, remedy: str) -> str:
    """Cut any text to a budget, at a line's end where one is near, and say how much is missing."""
    if not (budget := for_reply(budget)) or tokens(text) <= budget:
        return text
    note = f"\n[Cut short: the whole is {tokens(text):,} tokens. {remedy}]"
    room = max(0, budget - tokens(note)) * BYTES_PER_TOKEN
    kept = text.encode("utf-8", "replace")[:room].decode("utf-8", "ignore")
    return (kept[: kept.rindex("\n")] if "\n" in kept[-300:] else kept) + note
