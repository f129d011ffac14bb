"""Importing files of instructions for agents: a preference for each rule."""

import posixpath
import re

from ..model import limits
from . import documents, markdown, titles
from .entry import Document, Entry, Reader, Reading, Span
from .parsing import rule_scope, rules_markdown
from .parsing.rules_markdown import Rule

# Files that a client loads for a whole folder, and folders that hold one file for each subject.
_FILE = re.compile(
    r"(^|/)((AGENTS?|CLAUDE|GEMINI)\.md|\.(cursor|windsurf|cline|roo)rules"
    r"|\.github/copilot-instructions\.md|\.junie/guidelines\.md)$"
)
_IN_FOLDER = re.compile(
    r"\.mdc$|\.instructions\.md$"
    r"|(^|/)(\.(claude|cursor|windsurf|roo|continue|amazonq|augment|trae)/rules"
    r"|\.clinerules|\.kiro/steering)/.*\.md$"
)
# Markdown that is written for other readers, and would give preferences such as "Donate".
_NO_RULES = re.compile(
    r"(?i)(readme|changelog|changes|history|news|release[-_ ]?notes|licen[cs]e|copying|notice|"
    r"authors|contributors|code[-_]of[-_]conduct)([.-][\w-]+)?\.md"
)


def _is_home(path: str) -> bool:
    is_readme = _NO_RULES.fullmatch(posixpath.basename(path)) and path.lower().endswith("readme.md")
    return bool(_FILE.search(path) or _IN_FOLDER.search(path)) and not is_readme


def _is_named_file(path: str) -> bool:
    """Any Markdown file that the user names is taken for rules, unless its name says otherwise."""
    name = posixpath.basename(path)
    return _is_home(path) or (name.lower().endswith(".md") and not _NO_RULES.fullmatch(name))


def _read(document: Document) -> Reading:
    page = markdown.parse(document)
    scope = rule_scope.of(document.name, page)
    rules = rules_markdown.parse(page)
    # In a folder of rule files, a file's title is the subject of its rules.
    is_title_subject = _IN_FOLDER.search(document.name) and not scope.label
    title_line = None if is_title_subject else rules_markdown.title_line(page)
    contexts = [rules_markdown.context(rule, title_line) for rule in rules]
    label = (scope.label,) if scope.label else ()
    named = titles.distinct(
        [
            titles.Parts((*label, *context), rule.lead, rule.own)
            for rule, context in zip(rules, contexts, strict=True)
        ]
    )
    front = [(1, len(page.front) + 2)] if scope.label else []
    occasion = titles.cut(page.word("description"), limits.FIELD - 1) if scope.label else ""
    entries = [
        Entry(
            type="pref",
            title=title,
            body=rule.text,
            topic=context[-1] if context else "",
            general_topic="rules",
            source=f"{document.name}:{rule.lines.start + 1}",
            identity="\n".join((*label, *scope.applies_to, *context, rule.text)),
            gist=rule.own,
            path=document.name,
            spans=(*_spans(rule), *front),
            headings=titles.headings((*label, *context)),
            lead=page.text(rule.lead_lines),
            when=occasion,
            applies_to=scope.applies_to,
            fields={"scope": scope.folder} if scope.folder else {},
        )
        for rule, context, title in zip(rules, contexts, named, strict=True)
    ]
    return Reading(entries, page.skipped)


def _spans(rule: Rule) -> list[Span]:
    """Return the rule's lines, and the others whose change would change its meaning."""
    qualifying = [range(h.line, h.line + 1) for h in rule.headings if titles.qualifies(h.text)]
    return [
        (span.start + 1, span.stop) for span in (rule.lines, rule.lead_lines, *qualifying) if span
    ]


READER = Reader("rule", is_home=_is_home, read=_read, is_loaded_by_clients=True)
IMPORTER = documents.importer(
    "instructions for agents: AGENTS.md, CLAUDE.md, or rules of Cursor, Copilot and others",
    READER,
    is_named=_is_named_file,
)._replace(is_fallback=True)
