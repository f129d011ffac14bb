"""Memories in the four formats, and one memory in full."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..model import dates
from ..model.memory import Memory
from ..model.results import Hit
from ..model.schema import CLOSED_STATUSES, TYPES
from .text import indented, inert, one_line

FORMATS = ("brief", "compact", "context", "json")
NOTHING = "No memories found."


class Style(NamedTuple):
    """How much of each memory to show."""

    format: str = "context"
    body: bool = False
    explain: bool = False
    #: The heading of each type that a team named itself.
    labels: Mapping[str, str] = {}
    #: A body of more bytes than this would crowd out the other hits; 0 for no bound.
    longest_body: int = 0


def render(hits: Sequence[Hit], style: Style) -> str:
    """Return hits in a format. In each one, the first hit comes first."""
    if style.format == "json":
        from ..model.records import to_json

        return to_json(records(hits, style.explain))
    return arranged(hits, [entry(hit, style) for hit in hits], style)


def arranged(hits: Sequence[Hit], entries: Sequence[str], style: Style) -> str:
    """Return the text of :func:`render`, given the :func:`entry` of each hit."""
    if not hits:
        return NOTHING
    if style.format != "context":
        return "\n".join(entries)
    groups: dict[str, list[str]] = {}
    for hit, text in zip(hits, entries, strict=True):
        groups.setdefault(hit.memory.type, []).append(text)
    lines = [f"## Recalled Memories ({len(hits)} results)"]
    for kind, texts in groups.items():
        label = style.labels.get(kind) or (TYPES[kind].label if kind in TYPES else kind)
        lines += ["", f"### {one_line(label)}", *texts]
    return "\n".join(lines)


def records(hits: Iterable[Hit], explain: bool = False) -> dict[str, dict[str, Any]]:
    """Return hits keyed by ID. Of two memories that share one, the second has ``#2`` added."""
    keyed: dict[str, dict[str, Any]] = {}
    for hit in hits:
        extra = {
            "origin": hit.memory.origin,
            "via": hit.via,
            "passage": hit.passage,
            "drifted": list(hit.drifted),
            "contradicted": list(hit.contradicts),
            "weak": hit.weak,
            "standing": ended(hit.memory),
        }
        record = hit.memory.to_record() | {name: value for name, value in extra.items() if value}
        if explain:
            record |= {"score": round(hit.score, 4), "explain": list(hit.reasons)}
        key, number = hit.memory.id, 1
        while key in keyed:
            number += 1
            key = f"{hit.memory.id}#{number}"
        keyed[key] = record
    return keyed


def entry(hit: Hit, style: Style) -> str:
    """Return one hit's line, and below it whatever more the style asks for."""
    memory = hit.memory
    line = _brief(hit) if style.format == "brief" else _compact(hit)
    lines = [one_line(line)]
    if style.explain:
        why = ", ".join(hit.reasons) or "passes the filters"
        lines.append(one_line(f"  why: {hit.score:.2f} = {why}" if hit.score else f"  why: {why}"))
    is_too_long = style.body and 0 < style.longest_body < len(memory.body.encode())
    if style.body and memory.body and not is_too_long:
        lines.append(indented(memory.body))
    elif hit.passage and style.format != "brief":
        lines.append(indented(hit.passage, "  > "))
    if is_too_long:
        lines.append("  [the body is too long for the budget; get shows it]")
    return "\n".join(lines)


def ended(memory: Memory) -> str:
    """Return why a memory is no longer current, in one word; nothing if it is current."""
    standing = memory.standing(dates.today())
    return "" if standing == "current" else standing


def marks(hit: Hit) -> list[str]:
    """Return the reasons not to take a memory at its word."""
    found = ["weak match"] if hit.weak else []
    if hit.memory.status in CLOSED_STATUSES:
        found.append(hit.memory.status)
    if "expires_at" in hit.memory.fields and hit.memory.is_expired(dates.today()):
        found.append(f"expired {hit.memory.field('expires_at')}")
    if hit.drifted:
        from ..model.citation import citations_of, named_paths

        named = named_paths(hit.memory).keys() - {c.path for c in citations_of(hit.memory)}
        if changed := [path for path in hit.drifted if path not in named]:
            found.append(f"cited code changed: {', '.join(changed)}")
        if missing := [path for path in hit.drifted if path in named]:
            found.append(f"named path is gone: {', '.join(missing)}")
    if hit.contradicts:
        found.append(f"contradicts {', '.join(hit.contradicts)}")
    if successors := hit.memory.backlinks.get("supersedes"):
        found.append(f"superseded by {', '.join(successors)}")
    return found


def staleness(hit: Hit) -> list[str]:
    """Return why a memory is stale."""
    memory, found = hit.memory, marks(hit)
    if memory.is_due(dates.today()):
        after_expiry = 1 if memory.is_expired(dates.today()) else 0
        found.insert(after_expiry, f"review due {memory.field('review_after')}")
    return found


def _brief(hit: Hit) -> str:
    memory = hit.memory
    tags = ",".join(tag for tag in memory.tags if tag.lower().startswith(("topic:", "repo:")))
    line = f"[{memory.id}] {memory.title} ({memory.confidence or 'unset'}) {{{tags}}}"
    origin = [f"from={memory.origin}"] if memory.origin else []
    return " ".join((line, *origin, *(f"!{mark}" for mark in marks(hit))))


def _compact(hit: Hit) -> str:
    memory = hit.memory
    parts = [
        f"[{memory.id}]",
        memory.title,
        f"status={memory.status}",
        f"confidence={memory.confidence}",
        f"tags=[{','.join(memory.tags)}]",
    ]
    if links := [f"{kind}:{','.join(targets)}" for kind, targets in memory.links.items()]:
        parts.append(f"links=[{'; '.join(links)}]")
    if memory.origin:
        parts.append(f"from={memory.origin}")
    if hit.via:
        parts.append(f"via={hit.via}")
    return " | ".join((*parts, *(f"!{mark}" for mark in marks(hit) if mark != memory.status)))


def full(memory: Memory, drifted: Sequence[str] = ()) -> str:
    """Return a heading, ``key: value`` lines, a blank line and the body."""
    from ..model.citation import citations_of

    standing = memory.standing(dates.today())
    values = {
        "type": memory.type,
        "status": memory.status,
        "standing": standing if standing in ("expired", "superseded") else "",
        "tags": ", ".join(memory.tags),
        **memory.fields,
        "cites": ", ".join(cited.label for cited in citations_of(memory)),
        "cited_code_changed": ", ".join(drifted),
        **{kind: ", ".join(targets) for kind, targets in memory.links.items()},
        **{f"{kind}_back": ", ".join(sources) for kind, sources in memory.backlinks.items()},
        "origin": memory.origin,
        "file": memory.place,
    }
    head = [f"# {memory.id}: {memory.title}", *(f"{k}: {v}" for k, v in values.items() if v)]
    return "\n".join((*map(one_line, head), "", inert(memory.body)))
