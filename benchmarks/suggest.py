"""How long ``memory suggest`` takes, beside ``git log --numstat`` over the same commits."""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from .processes import MEMORY, timed
from .repository import git


def main() -> None:
    """Print the medians for each number of commits. The runs that are compared take turns."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="a clone with a long history")
    parser.add_argument("--commits", type=int, nargs="+", default=[5_000, 20_000])
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        clone = Path(name)
        git(clone, "clone", "--shared", options.repository.resolve(), ".")
        timed(MEMORY, "init", cwd=clone)
        for commits in options.commits:
            ours, theirs = [], []
            for _ in range(options.runs):
                ours.append(timed(MEMORY, "suggest", "--commits", commits, cwd=clone)[0])
                log = ("git", "log", "--numstat", "--no-merges", f"-{commits}")
                theirs.append(timed(*log, cwd=clone)[0])
            print(
                f"{commits:,} commits: suggest {median(ours):.2f} s, git log --numstat "
                f"{median(theirs):.2f} s, ratio {median(ours) / median(theirs):.2f}"
            )


if __name__ == "__main__":
    main()
