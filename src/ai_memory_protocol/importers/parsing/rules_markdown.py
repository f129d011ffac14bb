"""Cutting a Markdown file of instructions into rules that can each stand alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode as Block

from .. import markdown, titles
from ..markdown import CODE, LISTS, Page, lines_of, words

_WORDS_PER_ROW = 10
_EXAMPLES = (*CODE, "table")
# Text that opens like this goes on from the text before it.
_GOES_ON = re.compile(
    r"(?i)\(|(this (rule|is|means|ensures|keeps|will|makes|prevents|avoids|allows|runs|applies|way)"
    r"|both(?= \w+ (must|should|are)\b)|that|it|they|otherwise|however|but|or|and|then"
    r"|so|therefore|instead(?! of)|as such"
    r"|(all of |each of )?(these|those)(?!.*:$)"
    r"|in (this|that|such) cases?|in other words|for (example|instance)|e\.g"
    r"|(the only )?exceptions?(?=:| is| are)|except|(why|reason|rationale)(?=:))\b"
)
_EXAMPLE_LABEL = re.compile(
    r"(?i)\W*((good|bad|wrong|right|correct|incorrect|before|after|usage)( examples?)?"
    r"|examples?)\W*"
)
_POINTS_AHEAD = re.compile(r"(?i)\b(following|below|these|as follows)\b")
_RULE_LIST = re.compile(
    r"(?i)\b(rules|principles|guidelines|conventions|practices|notes|reminders|constraints|"
    r"pitfalls|gotchas|standards|tips)\b"
)
_SEQUENCE = re.compile(r"(?i)\b(steps?|order|then|first|next|finally|priority|workflow|process)\b")


class Heading(NamedTuple):
    """A heading or an XML tag that rules stand under."""

    text: str
    line: int
    level: int = 0


class Rule(NamedTuple):
    """Lines that belong together."""

    lines: range
    #: The Markdown as written, below the words that lead into its list, if any do.
    text: str
    #: Its own words, and those that lead into it, without markup.
    own: str
    lead: str
    #: Where the lead-in stands, if that is apart from the rule's own lines.
    lead_lines: range
    #: What it stands under, outermost first.
    headings: tuple[Heading, ...]


def parse(page: Page) -> list[Rule]:
    """Return the rules of a page. What is no rule is added to the page's ``skipped``."""
    rules = []
    for headings, blocks in _sections(page):
        for group in _groups(page, blocks):
            start = lines_of(group[0]).start
            tags = [Heading(name, span.start) for name, span in page.tags if start in span]
            above = tuple(sorted((*headings, *tags), key=lambda heading: heading.line))
            for rule in _rules(page, group, above):
                if not re.search(r"\w", rule.own):
                    page.skipped.append((rule.lines.start + 1, "it has no words"))
                elif _only_announces(group):
                    page.skipped.append((rule.lines.start + 1, "it only announces what follows"))
                else:
                    rules.append(rule)
    return rules


def _only_announces(group: list[Block]) -> bool:
    """Whether a group is one sentence that leads into the next heading, and sets no limit."""
    if len(group) > 1 or not _ends_in_colon(group[0]):
        return False
    text = words(group[0])
    return len(titles.sentences(text)) == 1 and not titles.qualifies(text)


def _sections(page: Page) -> Iterator[tuple[tuple[Heading, ...], list[Block]]]:
    """Yield the blocks under each heading. A heading such as "Example" starts no section."""
    headings: tuple[Heading, ...] = ()
    blocks: list[Block] = []
    prose = list(_prose(page))
    for block, following in zip(prose, [*prose[1:], None], strict=False):
        if block.type != "heading":
            blocks.append(block)
            continue
        new = Heading(words(block), lines_of(block).start, markdown.level(block))
        is_below = not headings or new.level > headings[-1].level
        shows_code = following is not None and following.type in CODE
        if headings and is_below and shows_code and _EXAMPLE_LABEL.fullmatch(new.text):
            blocks.append(block)
            continue
        is_empty = following is None or (
            following.type == "heading" and markdown.level(following) <= new.level
        )
        above = [heading for heading in headings if heading.level < new.level]
        # "Never do any of these:" holds for the sections that it leads into.
        if is_below and not is_empty and blocks and _is_limit(blocks[-1]):
            lead = blocks.pop()
            above.append(Heading(words(lead), lines_of(lead).start, new.level - 1))
        yield headings, blocks
        headings, blocks = (*above, new), []
        # A heading with nothing under it may itself be the rule.
        if is_empty and len(new.text.split()) >= 4:
            yield tuple(above), [block]
    yield headings, blocks


def _prose(page: Page) -> Iterator[Block]:
    for block in page.blocks:
        if re.fullmatch(r"(@\S+\s+)*@\S+", page.text(lines_of(block))):
            why = "it takes in another file; import that one too"
            page.skipped.append((lines_of(block).start + 1, why))
        elif block.type != "hr":
            yield block


def _is_limit(block: Block) -> bool:
    """Whether a block is a short lead-in with a ban or a condition."""
    return _ends_in_colon(block) and len(words(block)) <= 100 and titles.qualifies(words(block))


def _groups(page: Page, blocks: list[Block]) -> Iterator[list[Block]]:
    """Yield runs of blocks in which each one needs the one before it."""
    group: list[Block] = []
    for block in blocks:
        if group and not _continues(page, group, block):
            yield group
            group = []
        group.append(block)
    if group:
        yield group


def _continues(page: Page, group: list[Block], block: Block) -> bool:
    last, text = group[-1], words(block)
    enclosing = [name for name, span in page.tags if lines_of(block).start in span]
    if any(map(_EXAMPLE_LABEL.fullmatch, enclosing)):
        return True
    if block.type in (*_EXAMPLES, "heading") or _EXAMPLE_LABEL.fullmatch(text):
        return True
    if block.type == "ordered_list" and block.attrs.get("start", 1) != 1:
        return True
    if _is_label(last) or _ends_in_colon(last):
        return True
    if block.type in LISTS:
        if last.type == "paragraph":
            return _leads_in(last, block)
        # A list that an example interrupted goes on under the same lead-in.
        return last.type in CODE and len(group) > 1 and group[-2].type == block.type
    if _is_label(block):
        return False
    is_under_label = _is_label(group[0]) and all(b.type not in LISTS for b in group)
    return is_under_label or bool(_GOES_ON.match(text))


def _ends_in_colon(block: Block) -> bool:
    if block.type != "paragraph":
        return False
    return block.children[0].content.rstrip("*_ ").endswith((":", "："))


def _is_label(block: Block) -> bool:
    """Whether a paragraph is all bold and no sentence, and so serves as a heading."""
    if block.type != "paragraph":
        return False
    text = words(block).rstrip(":：")
    bold = [words(part).rstrip(":：") for part in block.walk() if part.type == "strong"]
    return bold == [text] and len(text.split()) <= 8 and not text.endswith((".", "!"))


def _leads_in(paragraph: Block, items: Block) -> bool:
    """Whether a paragraph that ends in no colon still introduces the list below it."""
    text = words(paragraph)
    is_unfinished = not text.endswith((".", "!", "。", ")"))
    if is_unfinished or _POINTS_AHEAD.search(text) or _are_fragments(items.children):
        return True
    # "Pushing to the trunk" is no sentence, so the paragraph above must say what holds for it.
    return all(re.match(r"\w+ing\b", words(item)) for item in items.children)


def _are_fragments(items: list[Block]) -> bool:
    """Whether most items are a few words each, and so say little without the others."""
    short = [item for item in items if len(words(item).split()) <= 5 and words(item).isascii()]
    return len(short) * 2 > len(items)


def _rules(page: Page, group: list[Block], headings: tuple[Heading, ...]) -> Iterator[Rule]:
    """Yield a group as one rule or, if the items of its list can stand alone, as one for each."""
    opening = 0
    while opening < len(group) - 1 and group[opening].type == "paragraph":
        opening += 1
    before, rest = group[:opening], group[opening:]
    lead = markdown.joined(map(words, before), ": ")
    if len(rest) == 1 and _is_table_of_rules(rest[0]):
        yield from _rows(page, before, rest[0], headings)
    elif rest[0].type not in LISTS:
        span = page.span(group)
        own = markdown.joined(map(words, group), ": ")
        yield Rule(span, page.text(span), own, "", range(0), headings)
    elif _stays_whole(rest, lead, headings):
        span = page.span(group)
        own = markdown.joined(map(words, rest))
        yield Rule(span, page.text(span), own, lead, range(0), headings)
    else:
        lead_lines = page.span(before) if before else range(0)
        for parts in _items(rest):
            text = f"{page.text(lead_lines)}\n\n{_item_text(page, parts)}".strip()
            own = markdown.joined(map(words, parts), ": ")
            yield Rule(page.span(parts), text, own, lead, lead_lines, headings)


def _is_table_of_rules(block: Block) -> bool:
    """Whether a table's rows are as long as sentences. One of short entries is for looking up."""
    rows = block.children[1].children if block.type == "table" and block.children[1:] else []
    return len(rows) > 1 and len(words(block).split()) > _WORDS_PER_ROW * (len(rows) + 1)


def _rows(
    page: Page, before: list[Block], table: Block, headings: tuple[Heading, ...]
) -> Iterator[Rule]:
    """Yield a rule for each row. Each cell keeps its column's name, which may be "Don't"."""
    lead = markdown.joined(map(words, before), ": ")
    opening = page.span(before).start if before else lines_of(table).start
    if before and not (
        _ends_in_colon(before[-1]) or _is_label(before[-1]) or _POINTS_AHEAD.search(lead)
    ):
        yield Rule(page.span(before), page.text(page.span(before)), lead, "", range(0), headings)
        lead, opening = "", lines_of(table).start
    head, body = table.children
    columns = [words(cell) for cell in head.children[0].children]
    lead_lines = range(opening, lines_of(body).start)
    for row in body.children:
        cells = zip(columns, map(words, row.children), strict=False)
        own = markdown.joined(f"{name}: {text}".lstrip(": ") for name, text in cells if text)
        text = f"{page.text(lead_lines)}\n{page.text(lines_of(row))}"
        yield Rule(lines_of(row), text, own, lead, lead_lines, headings)


def _stays_whole(blocks: list[Block], lead: str, headings: tuple[Heading, ...]) -> bool:
    items = [item for block in blocks if block.type in LISTS for item in block.children]
    if len(items) < 2:
        return False
    about = f"{headings[-1].text if headings else ''} {lead}"
    if blocks[0].type == "ordered_list":
        openings = " ".join(words(item).partition(" ")[0] for item in items)
        if not _RULE_LIST.search(about) or _SEQUENCE.search(f"{about} {openings}"):
            return True
    # A remark below a list, such as an exception, may be about any of its items.
    if any(block.type == "paragraph" and _GOES_ON.match(words(block)) for block in blocks):
        return True
    are_alternatives = re.search(r"(?i)\b(one of|either|any of these|in order)\b", lead) or any(
        re.search(r"\b(or|and)$", words(item)) for item in items
    )
    return bool(are_alternatives or (lead and _are_fragments(items)))


def _items(blocks: list[Block]) -> list[list[Block]]:
    """Return each list item, with the items and examples that go on from it."""
    found: list[list[Block]] = []
    for block in blocks:
        for part in block.children if block.type in LISTS else [block]:
            if found and (part.type != "list_item" or _item_goes_on(found[-1][-1], part)):
                found[-1].append(part)
            else:
                found.append([part])
    return found


def _item_goes_on(before: Block, item: Block) -> bool:
    text = words(item)
    is_example = _EXAMPLE_LABEL.fullmatch(text.partition(":")[0])
    return bool(is_example or _GOES_ON.match(text) or _is_open_item(before))


def _is_open_item(item: Block) -> bool:
    """Whether an item announces something that is not nested in it."""
    return len(item.children) == 1 and _ends_in_colon(item.children[0])


def _item_text(page: Page, parts: list[Block]) -> str:
    """Return an item's Markdown without its marker and margin."""
    span = page.span(parts)
    if any(part.type == "list_item" for part in parts[1:]):
        return page.text(span)
    own = page.span(parts[:1])
    first, *more = page.lines[own.start : own.stop]
    opening = first.partition(parts[0].markup)[2].lstrip()
    margin = re.compile(rf"^(?:\t| {{1,{len(first) - len(opening)}}})")
    below = page.lines[own.stop : span.stop]
    return "\n".join((opening, *(margin.sub("", line) for line in more), *below)).strip()


def title_line(page: Page) -> int | None:
    """Return the line of the page's title: its first heading, if no other is as high."""
    headings = [block for block in page.blocks if block.type == "heading"]
    highest = [block for block in headings if block.tag == "h1"]
    return markdown.lines_of(highest[0]).start if highest and highest == headings[:1] else None


def context(rule: Rule, title: int | None) -> tuple[str, ...]:
    """Return the headings that say something about a rule. The page's title seldom does."""
    kept = [h for h in rule.headings if h.line != title or titles.qualifies(h.text)]
    return tuple(filter(None, (titles.heading(heading.text) for heading in kept)))
