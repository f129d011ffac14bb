"""What ``check --since`` adds to ``check`` on a large change, beside the time of ``git diff``."""

import argparse
import random
import sysconfig
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median

from ai_memory_protocol import Workspace

from . import corpus
from .repository import commit, git

_FILES = 1_000
#: Rules that real code trips. The others name functions that it does not have.
_COMMON = (r"\bprint\(", r"except:\s+pass", r"\beval\(", r"# ?(TODO|XXX)")


def _rules(count: int) -> list[dict]:
    patterns = [*_COMMON, *(rf"\blegacy_{n}\.(get|put)\(" for n in range(count - len(_COMMON)))]
    return [
        {"type": "pref", "title": f"Rule {n}", "tags": ["topic:x"], "body": "Why.", "on_code": each}
        for n, each in enumerate(patterns)
    ]


def _make(top: Path, *, memories: int, triggers: int, changed_lines: int) -> Workspace:
    """Commit files of Python's standard library, and then change some lines in each."""
    library = Path(sysconfig.get_path("stdlib"))
    sources = [path for path in sorted(library.rglob("*.py")) if "site-packages" not in path.parts]
    sources = [path for path in sources if path.stat().st_size > 1_000]
    chance = random.Random(1)
    git(top, "init", "-b", "main")
    workspace = Workspace.init(top / ".memories")
    workspace.import_records([*corpus.memories(memories - triggers), *_rules(triggers)])
    files = {top / f"file_{n}.py": path for n, path in enumerate(chance.choices(sources, k=_FILES))}
    for file, source in files.items():
        file.write_bytes(source.read_bytes())
    commit(top)
    git(top, "switch", "-c", "work")
    for number, file in enumerate(files):
        lines = file.read_bytes().split(b"\n")
        for _ in range(changed_lines):
            lines.insert(chance.randrange(len(lines)), b"value = compute(%d)" % number)
        if number % 100 == 0:
            lines.append(b"legacy_7.get(%d)" % number)
        file.write_bytes(b"\n".join(lines))
    commit(top)
    return workspace


def main() -> None:
    """Print medians of runs that take turns."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--triggers", type=int, default=200)
    parser.add_argument("--changed-lines", type=int, default=5, help="in each file")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch)
        workspace = _make(
            top,
            memories=options.memories,
            triggers=options.triggers,
            changed_lines=options.changed_lines,
        )
        broken = [each for each in workspace.check(since="main") if each.kind == "rule_notice"]
        assert len(broken) == _FILES // 100, broken
        steps: dict[str, Callable[[], object]] = {
            "git diff": lambda: git(top, "diff", "main"),
            "check": workspace.check,
            "check --since": lambda: workspace.check(since="main"),
        }
        seconds = defaultdict(list)
        for _ in range(options.rounds):
            for name, step in steps.items():
                start = time.perf_counter()
                step()
                seconds[name].append(time.perf_counter() - start)
        workspace.close()
    for name, times in seconds.items():
        print(f"{name}: {median(times) * 1000:.0f} ms")
    pairs = zip(seconds["check --since"], seconds["check"], strict=True)
    added = median(with_since - without for with_since, without in pairs)
    print(f"--since adds {added / median(seconds['git diff']):.1f} times the time of git diff")


if __name__ == "__main__":
    main()
