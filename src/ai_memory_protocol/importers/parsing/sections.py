"""Reading another tool's memory file: a memory for each section, which stays whole."""

import re
from collections import Counter
from collections.abc import Iterator

from markdown_it.tree import SyntaxTreeNode as Block

from .. import markdown, titles
from ..entry import Document, Entry, Reading

# A section longer than this is cut at its own headings.
_LONG = 1_500
_TYPE_BY_HEADING = {
    "risk": r"known (issues?|bugs?|problems?|limitations?)|risks?|blockers?|gotchas?|pitfalls?",
    "q": r"questions?",
    "dec": r"decisions?",
    "goal": r"goals?|objectives?|next steps?|to-?dos?|roadmap|what['’]s left|priorities|focus",
    "pref": r"conventions?|preferences?|guidelines?|cod(e|ing) (style|standards)|rules|invariants",
    "mem": r"recent (changes?|meeting)|learnings?|insights?|current status",
}
_STEP = re.compile(r"(?i)step \d")


def read(document: Document, *, subject: str, usual_type: str) -> Reading:
    """Return a document's sections. A heading such as "Known issues" overrides the usual type."""
    page = markdown.parse(document)
    found = []
    for headings, blocks in _sections(page, [b for b in page.blocks if b.type != "hr"], ()):
        own = markdown.joined(map(markdown.words, blocks), ": ")
        if re.search(r"\w", own) and any(block.type != "heading" for block in blocks):
            context = tuple(filter(None, map(titles.heading, headings))) or (subject,)
            found.append((titles.Parts(context, "", own), page.span(blocks)))
    named = titles.distinct([parts for parts, _ in found])
    entries = [
        Entry(
            type=type_under(parts.context) or usual_type,
            title=title,
            body=page.text(span),
            topic=subject,
            general_topic="project",
            source=f"{document.name}:{span.start + 1}",
            identity="\n".join((*parts.context, page.text(span))),
            gist=parts.context[-1],
            path=document.name,
            headings=titles.headings(parts.context),
            spans=((span.start + 1, span.stop),),
        )
        for (parts, span), title in zip(found, named, strict=True)
    ]
    return Reading(entries, page.skipped)


def _sections(
    page: markdown.Page, blocks: list[Block], above: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], list[Block]]]:
    """Yield the blocks under the highest headings, and under lower ones where a section is long."""
    headings = [block for block in blocks if block.type == "heading"]
    counts = Counter(map(markdown.level, headings))
    highest = [heading for heading in headings if markdown.level(heading) == min(counts)]
    is_short = bool(above and blocks) and len(page.text(page.span(blocks))) <= _LONG
    is_procedure = any(_STEP.match(markdown.words(heading)) for heading in highest)
    if not headings or is_short or is_procedure:
        yield above, blocks
        return
    starts = [at for at, block in enumerate(blocks) if block in highest]
    yield above, blocks[: starts[0]]
    is_title = not above and starts == [0] and len(headings) > 1
    for start, stop in zip(starts, [*starts[1:], len(blocks)], strict=True):
        chain = above if is_title else (*above, markdown.words(blocks[start]))
        yield from _sections(page, blocks[start + 1 : stop], chain)


def type_under(context: tuple[str, ...]) -> str:
    """Return the type that the nearest telling heading calls for, if there is one."""
    for heading in reversed(context):
        for kind, pattern in _TYPE_BY_HEADING.items():
            if re.search(rf"(?i)\b({pattern})\b", heading) and not titles.bans(heading):
                return kind
    return ""
