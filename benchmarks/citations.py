"""Replay a repository's commits under citations, and compare our flags with git's own diffs."""

import argparse
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

from ai_memory_protocol.citations.code import Code
from ai_memory_protocol.model import citation

from .repository import commit, git

SOURCES = (".py", ".js", ".c", ".h", ".go", ".rs", ".ts", ".md", ".toml", ".sh")
_ROUND = 10


def random_citations(
    top: Path, chance: random.Random, paths: list[str], count: int
) -> list[citation.Citation]:
    """Cite runs of 1 to 30 lines that begin on a line with text."""
    code, cited = Code(str(top)), []
    for path in chance.choices(paths, k=count) if paths else ():
        lines = source.lines if (source := code.source(path)) else []
        if starts := [number for number, line in enumerate(lines, 1) if line]:
            start = chance.choice(starts)
            cited.append(
                code.cite(f"{path}:{start}-{min(len(lines), start + chance.randrange(30))}")
            )
    return cited


def truth(top: Path, old: str, new: str, renamed: dict[str, str], cited: citation.Citation) -> str:
    """Return what git's diff says became of the cited lines."""
    paths = {cited.path, renamed.get(cited.path, cited.path)}
    diff = git(top, "diff", "-M", "-U0", "--ignore-space-at-eol", old, new, "--", *paths)
    shift = 0
    for hunk in re.finditer(r"(?m)^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@", diff):
        start, removed, added = (int(part or 1) for part in hunk.groups())
        if removed and start <= cited.end and start + removed > cited.start:
            return "changed"
        if not removed and cited.start <= start < cited.end:
            return "changed"
        shift += (added - removed) * (start < cited.start)
    return "renamed" if cited.path in renamed else "moved" if shift else "untouched"


def is_cosmetic(top: Path, old: str, renamed: dict[str, str], cited: citation.Citation) -> bool:
    """Whether cited C is still in its file once spacing and comments are gone."""
    now = top / renamed.get(cited.path, cited.path)
    if not cited.path.endswith((".c", ".h")) or not now.exists():
        return False
    before = _without_comments(git(top, "show", f"{old}:{cited.path}")).split("\n")
    code = "".join("".join(before[cited.start - 1 : cited.end]).split())
    after = _without_comments(now.read_text(encoding="utf-8", errors="replace"))
    return bool(code) and code in "".join(after.split())


def _without_comments(text: str) -> str:
    return re.sub(r"(?s)/\*.*?\*/", lambda comment: "\n" * comment[0].count("\n"), text)


def _with_renames(top: Path, base: str, paths: set[str]) -> str:
    """Return a further commit that moves every other one of these files: real ones seldom do."""
    git(top, "checkout", "--quiet", base)
    for path in sorted(paths)[::2]:
        if (top / path).exists():
            (target := top / "moved" / path).parent.mkdir(parents=True, exist_ok=True)
            git(top, "mv", path, target.with_stem(f"{target.stem}_renamed"))
    commit(top)
    return git(top, "rev-parse", "HEAD").strip()


def replay(repository: Path, folder: Path, most: int) -> None:
    """Cite anew every ten commits, and check those citations at each of the next ten."""
    git(folder, "clone", "--quiet", repository.resolve(), top := folder / "replay")
    commits = git(top, "rev-list", "--first-parent", f"-{most + 1}", "HEAD").split()[::-1]
    chance, counts, flagged = random.Random(1), Counter(), Counter()
    for at in range(0, len(commits) - 1, _ROUND):
        old, later = commits[at], commits[at + 1 : at + 1 + _ROUND]
        git(top, "checkout", "--quiet", old)
        paths = [path for path in git(top, "ls-files", "-z").split("\0") if path.endswith(SOURCES)]
        # Half go to files that are about to change, or too few would have anything to find.
        soon = set(
            git(top, "diff", "-z", "--name-only", "--no-renames", old, later[-1]).split("\0")
        )
        cited = random_citations(top, chance, paths, 50)
        cited += random_citations(top, chance, [path for path in paths if path in soon], 50)
        cited = citation.unpack(citation.pack(cited))
        for new in (*later, _with_renames(top, later[-1], {each.path for each in cited})):
            git(top, "checkout", "--quiet", new)
            listing = git(top, "diff", "-z", "-M", "--name-status", old, new)
            renamed, code = dict(re.findall(r"R\d+\0([^\0]+)\0([^\0]+)", listing)), Code(str(top))
            found = code.find_all(cited)
            for each in cited:
                fate = (
                    truth(top, old, new, renamed, each)
                    if f"\0{each.path}\0" in listing
                    else "untouched"
                )
                if fate == "changed" and is_cosmetic(top, old, renamed, each):
                    fate = "changed in spacing or comments, or moved within the file"
                counts[fate] += 1
                flagged[fate] += found[each].is_flagged
    print(f"{len(commits) - 1} commits replayed")
    for fate, count in sorted(counts.items()):
        print(f"{fate}: {flagged[fate]:,} of {count:,} flagged ({flagged[fate] / count:.2%})")


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="any git repository; it is only cloned")
    parser.add_argument("--commits", type=int, default=300, help="how many of the latest to replay")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        replay(options.repository, Path(folder), options.commits)


if __name__ == "__main__":
    main()
