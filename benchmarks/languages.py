"""Can a library's definitions be cited by name, and is each pinned to its whole extent?

Universal Ctags lists the definitions, and Pygments those of Swift, which Ctags does not know.
Neither uses tree-sitter. See docs/benchmarks/languages.md.
"""
# ruff: noqa: E501 (a row of the table of libraries reads best on one line)

import argparse
import json
import random
import re
import subprocess
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pygments import lexers, token

from ai_memory_protocol import InvalidInputError
from ai_memory_protocol.citations.code import Code
from ai_memory_protocol.model.citation import Citation

from .repository import git


class Library(NamedTuple):
    """A library, the files that are its own source, and the kinds of tag that are definitions."""

    language: str
    repository: str
    files: str
    kinds: str


_C_KINDS = "function struct union enum enumerator typedef macro member variable class"
LIBRARIES = [
    Library("Python", "pallets/flask", r"src/.*\.py", "class function member variable"),
    Library("JavaScript", "axios/axios", r"lib/.*\.js", "class function method constant variable getter setter generator field"),
    Library("TypeScript", "colinhacks/zod", r"packages/zod/src/.*\.ts", "class function method constant variable interface alias enum enumerator property generator"),
    Library("Go", "gin-gonic/gin", r".*\.go", "func struct interface type talias const var member methodSpec"),
    Library("Rust", "serde-rs/json", r"src/.*\.rs", "function method struct enum enumerator field interface typedef macro variable constant"),
    Library("Java", "google/gson", r"gson/src/main/.*\.java", "class interface enum enumConstant annotation method field"),
    Library("C", "libuv/libuv", r"src/.*\.c", _C_KINDS),
    Library("C++", "fmtlib/fmt", r"include/.*\.h", _C_KINDS),
    Library("C#", "JamesNK/Newtonsoft.Json", r"Src/Newtonsoft\.Json/.*\.cs", "class interface struct enum enumerator method property field event"),
    Library("Ruby", "rack/rack", r"lib/.*\.rb", "class module method singletonMethod constant accessor alias"),
    Library("PHP", "guzzle/guzzle", r"src/.*\.php", "class interface trait function define variable"),
    Library("Kotlin", "square/okio", r"okio/src/\w+Main/.*\.kt", "class interface object method typealias constant variable"),
    Library("Swift", "Alamofire/Alamofire", r"Source/.*\.swift", ""),
]  # fmt: skip
_TESTS = re.compile(r"/tests?/|/benchmarks/|[._]test\.")
_VALUES = ("variable", "constant", "var", "const")
_FUNCTIONS = ("function", "method", "func", "member", "getter", "setter", "generator")
_SWIFT = re.compile(
    r"(?<![.\w])(?:(func|class|struct|enum|protocol|actor|typealias|associatedtype|var|let|case)"
    r"\s+(?!func\b|var\b|let\b)`?(\w+)|(init|deinit|subscript)\b)"
)
_SWIFT_TYPE = re.compile(r"\b(class|struct|enum|protocol|actor|extension)\s+(?!func|var)([\w.]+)")


class Tag(NamedTuple):
    """A definition, as the independent lister sees it."""

    path: str
    line: int
    name: str
    scope: tuple[str, ...]
    #: Its last line, where the lister gives one.
    end: int = 0


@cache
def code_lines(file: Path) -> list[str]:
    """Return a file's lines, with comments blanked and the text of strings made harmless."""
    text = file.read_text("utf-8-sig", "replace")
    # Pygments takes a JavaScript regular expression after an arrow for a division.
    text = re.sub(r"=> /(?![*/]).*/", "=> pattern", text)
    lexer = lexers.get_lexer_for_filename(file.name.replace(".h", ".cpp"), stripnl=False)
    pieces = []
    for kind, piece in lexer.get_tokens(text):
        if kind in token.Comment and kind not in token.Comment.Preproc:
            pieces.append(re.sub(r"[^\n]", " ", piece))
        elif kind in token.String:
            pieces.append(re.sub(r"[^\s\w]", "_", piece).replace("\n", "\n" + " " * 80))
        else:
            pieces.append(piece)
    return ["", *(line.rstrip().expandtabs() for line in "".join(pieces).split("\n"))]


def ctags(program: str, clone: Path, library: Library, paths: list[str]) -> list[Tag]:
    """List definitions, leaving out what has no name."""
    options = ["--output-format=json", "--fields=+neKZ", "--extras=-{anonymous}", "--sort=no"]
    command = [program, *options, f"--language-force={library.language}", "-f", "-", *paths]
    listed = subprocess.run(command, cwd=clone, capture_output=True, check=True).stdout
    tags = []
    for tag in map(json.loads, listed.splitlines()):
        if tag.get("kind") not in library.kinds.split():
            continue
        lines = code_lines(clone / tag["path"])
        if not _is_definition(library, tag, lines[tag["line"]]):
            continue
        if library.language == "Rust" and tag.get("scopeKind") == "implementation":
            tag["scope"] = _implemented_type(lines[: tag["line"]])
        scope = re.split(r"::|[.\\]", tag.get("scope", ""))
        scope = [part for part in scope if part and not re.match("__anon|[aA]nonymous|<", part)]
        name = tag["name"].replace("operator ", "operator")
        tags.append(Tag(tag["path"], tag["line"], name, tuple(scope), tag.get("end", 0)))
    return tags


def _is_definition(library: Library, tag: dict, line: str) -> bool:
    """False for a variable inside a function, and for what Ctags misreads in scripts."""
    if library.language in ("JavaScript", "TypeScript"):
        if tag["kind"] in _VALUES:
            # It loses the scope of arrow functions, and takes a variable's type for a variable.
            declared = (
                rf"(export )?(declare )?(const|let|var) ([{{\[][^=]*)?{re.escape(tag['name'])}"
            )
            return bool(re.match(declared, line))
        if tag["kind"] == "class":
            return bool(re.search(r"\b(class|function)\b", line))
        if line.startswith("import "):
            return False
    if "<lambda>" in (tag["name"], tag.get("scope", "").rpartition(".")[2]):
        return False
    if library.language == "PHP" and tag["kind"] == "variable":
        return bool(re.search(r"\b(public|protected|private|var)\b", line))
    return not (tag["kind"] in _VALUES and tag.get("scopeKind") in _FUNCTIONS)


def _implemented_type(lines_above: list[str]) -> str:
    """Ctags takes the lifetime in ``impl Trait for &'a T`` for the type."""
    head = next(line for line in reversed(lines_above) if re.match(r"\s*(unsafe )?impl\b", line))
    words = re.findall(r"\w+", re.sub(r"<[^<>]*(<[^<>]*>[^<>]*)*>", " ", head))
    return words[-1]


def swift_tags(clone: Path, path: str) -> list[Tag]:
    """List the declarations that stand at the top of a file, or directly in a type."""
    tags, blocks, head = [], [], ""
    for number, line in enumerate(code_lines(clone / path)):
        if all(blocks) and (found := _SWIFT.search(line.partition("{")[0])):
            scope = tuple(part for block in blocks for part in block.split("."))
            tags.append(Tag(path, number, found[2] or found[3], scope))
            head = ""
        for piece in re.split(r"([{}])", line):
            if piece == "{":
                opened = _SWIFT_TYPE.search(head)
                blocks.append(opened[2] if opened else "")
            elif piece == "}":
                blocks.pop()
            head = "" if piece in ("{", "}") else f"{head} {piece}"
    return tags


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _depth(text: str) -> int:
    return sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))


def last_line(tag: Tag, lines: list[str]) -> int:
    """Return where a definition ends, by its brackets and its indentation."""
    last, depth = tag.line, _depth(lines[tag.line])
    if re.search(rf"\bfunction {re.escape(tag.name)}\b", lines[tag.line]):
        depth = _depth(lines[tag.line].partition("function ")[2])  # It may be an argument.
    for number in range(tag.line + 1, len(lines)):
        line = lines[number]
        if not line or re.match(r"\s*#\s*(if|el|endif|pragma)", line):
            continue
        goes_on = _indent(line) > _indent(lines[tag.line]) or line.lstrip().startswith(
            ("{", "where", ">")
        )
        if depth <= 0 and (not goes_on or lines[last].endswith(";")):
            break
        if depth == 1 and line.lstrip().startswith("}, "):
            return number
        last, depth = number, depth + _depth(line)
    return last


def has_whole_extent(cited: Citation, tag: Tag, namesakes: list[Tag], lines: list[str]) -> bool:
    """Whether a pin holds the definition with its annotations, and no other statement."""
    if not cited.start <= tag.line <= cited.end:
        return False
    # A getter and its setter, or a function and its overload signatures, are pinned as one.
    joined = [each for each in namesakes if cited.start <= each.line <= cited.end]
    ends = [max(each.end for each in joined), max(last_line(each, lines) for each in joined)]
    above = lines[cited.start : joined[0].line]
    if lines[tag.line].lstrip().startswith("} "):  # The name of a typedef comes last.
        return cited.end == tag.line and _depth("".join(above)) == 1
    if cited.end not in ends or any(line.endswith((";", "}")) for line in above):
        return False
    annotation = r"\s*(@[\w.:]+(\(.*\))?|#?\[.*\]|template\s*<.*>)"
    return not re.fullmatch(annotation, lines[cited.start - 1])


def spellings(tag: Tag, file: Path) -> list[tuple[str, str]]:
    """Return what a person would try: the name, more of its scope, with parameters, or with its line."""
    names = [".".join((*tag.scope[at:], tag.name)) for at in range(len(tag.scope), -1, -1)]
    text = " ".join(file.read_text("utf-8-sig", "replace").split("\n")[tag.line - 1 :][:30])
    name = re.escape(tag.name).replace("operator", r"operator\s*")
    found = re.search(
        rf"{name}[^(){{}};]*(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)( const)?)", text
    )
    with_parameters = [name + " ".join(found[1].split()) for name in names] if found else []
    return [
        *((each, "name") for each in names),
        *((each, "parameters") for each in with_parameters),
        (f"{tag.name}:{tag.line}", "line"),
    ]


def outcome(code: Code, clone: Path, tag: Tag, tags: list[Tag]) -> tuple[str, str]:
    """Return how a definition could be cited, or else how that failed, with the details."""
    namesakes = [each for each in tags if (each.path, each.name) == (tag.path, tag.name)]
    failure = ("missed", "")
    for name, way in spellings(tag, clone / tag.path):
        try:
            cited = code.cite(f"{tag.path}::{name}")
        except InvalidInputError as error:
            failure = failure if failure[1] else ("missed", str(error))
            continue
        if has_whole_extent(cited, tag, namesakes, code_lines(clone / tag.path)):
            return way, ""
        # Landing on a namesake of another scope is no wrong extent: a longer name is tried next.
        if cited.start <= tag.line <= cited.end or not failure[1]:
            failure = ("missed", f"{cited.symbol} is pinned to {cited.start}-{cited.end}")
    return failure


def main() -> None:
    """Print a Markdown table, with a row for each library."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="a folder with a clone of each library")
    parser.add_argument("--ctags", default="ctags", help="Universal Ctags, built with JSON output")
    parser.add_argument("--seed", type=int, default=3)
    parser.add_argument("--size", type=int, default=100)
    parser.add_argument("--languages", nargs="+", help="only these")
    parser.add_argument("--misses", action="store_true", help="also print each miss")
    options = parser.parse_args()
    print("| Language | Library | Definitions | Name | With parameters | With line | Missed |")
    print("|---|---|---|---|---|---|---|")
    for library in LIBRARIES:
        if options.languages and library.language not in options.languages:
            continue
        clone = (options.clones / library.repository.partition("/")[2]).resolve()
        paths = git(clone, "ls-files").splitlines()
        paths = [p for p in paths if re.fullmatch(library.files, p) and not _TESTS.search(p)]
        if library.kinds:
            tags = ctags(options.ctags, clone, library, paths)
        else:
            tags = [tag for path in paths for tag in swift_tags(clone, path)]
        code, counts = Code(str(clone)), Counter()
        for tag in sorted(random.Random(options.seed).sample(tags, options.size)):
            result, details = outcome(code, clone, tag, tags)
            counts[result] += 1
            if details and options.misses:
                line = code_lines(clone / tag.path)[tag.line].strip()
                print(f"  {tag.path}:{tag.line}-{tag.end or ''} {tag.name}: {line}\n    {details}")
        version = git(clone, "rev-parse", "--short=7", "HEAD").strip()
        cells = [library.language, f"{library.repository} at {version}", f"{len(tags):,}"]
        cells += [counts[way] for way in ("name", "parameters", "line", "missed")]
        print(f"| {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    main()
