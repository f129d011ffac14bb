"""What citations add to the time of a command, and what deleting cited files costs."""

import argparse
import random
import resource
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median

from ai_memory_protocol import Workspace
from ai_memory_protocol.citations.code import Code
from ai_memory_protocol.citations.content import matching
from ai_memory_protocol.citations.writing import quote_pinning
from ai_memory_protocol.model import citation, quotes

from . import corpus
from .citations import SOURCES, random_citations
from .processes import MEMORY, timed
from .repository import commit, git

_ROUNDS = 11
_FUNCTION = "def handle_{0}_{1}(request):\n    return respond(request, {0}, limit={1})\n\n\n"


def measured(*command: object) -> tuple[float, float]:
    """Return a command's milliseconds on the clock and on the processor, its children included."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = timed(*command)[0]
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds * 1000, used * 1000


def compare(commands: Mapping[str, Sequence[object]], rounds: int = _ROUNDS) -> None:
    """Run commands in turns, and print the medians."""
    samples: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            samples[name].append(measured(*command))
    for name, pairs in samples.items():
        clock, processor = (median(column) for column in zip(*pairs, strict=True))
        print(f"{name}: {clock:,.1f} ms ({processor:,.1f} ms of processor time)", flush=True)


def workspace_citing(
    folder: Path, citations: Sequence[citation.Citation], *, with_quotes: bool = False
) -> Path:
    """Make 1,000 memories, each with one of the citations while they last, and its first line."""
    records, code = list(corpus.memories(1_000)), Code(str(folder.parent))
    for record, cited in zip(records, citations, strict=False):
        record["cites"] = citation.pack([cited])
        if with_quotes and (source := code.source(cited.path)):
            quote = source.lines[cited.start - 1].decode("utf-8", "replace")
            if pinned := quote_pinning.with_pin(code, [cited], quote):
                record |= {"cites": citation.pack(pinned), "quotes": quotes.pack([quote])}
    with Workspace.init(folder) as workspace:
        workspace.import_records(records)
    return folder


def everyday(repository: Path, top: Path) -> None:
    """Compare 1,000 memories that cite nothing, that cite lines and symbols, and that quote."""
    git(top.parent, "clone", "--quiet", repository.resolve(), top)
    paths = [path for path in git(top, "ls-files", "-z").split("\0") if path.endswith(SOURCES)]
    cited = random_citations(top, random.Random(2), paths, 1_050)[:1_000]
    code = Code(str(top))
    for at, each in list(enumerate(cited))[::2]:
        source = code.source(each.path)
        symbols = source.outline.symbols if source and source.outline else []
        if symbol := next((s for s in symbols if s.name == each.symbol), None):
            cited[at] = matching.pin_symbol(source, symbol)
    plain, citing = workspace_citing(top / "plain", []), workspace_citing(top / "citing", cited)
    quoting = workspace_citing(top / "quoting", cited, with_quotes=True)
    for path in paths[::2]:
        (top / path).write_bytes(b"\n" + (top / path).read_bytes())
    commit(top)
    time.sleep(0.1)
    compare({"the first prime after half of the files changed": (MEMORY, "-d", citing, "prime")}, 1)
    compare({"the same with quotes": (MEMORY, "-d", quoting, "prime")}, 1)
    question = next(iter(corpus.questions(1)))
    commands: dict[str, Sequence[object]] = {"python -c pass": (sys.executable, "-c", "pass")}
    for words in (("recall", question), ("prime",), ("stale",)):
        commands[f"{words[0]}, no citations"] = (MEMORY, "-d", plain, *words)
        commands[f"{words[0]}, citing"] = (MEMORY, "-d", citing, *words)
        commands[f"{words[0]}, quoting"] = (MEMORY, "-d", quoting, *words)
    compare(commands)


def deletion(top: Path) -> None:
    """Time ``prime`` among 20,000 source files, before and after 100 cited ones are deleted."""
    git(top.parent, "init", "--quiet", top)
    paths = [f"src/part_{number // 100}/module_{number}.py" for number in range(20_000)]
    for number, path in enumerate(paths):
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).write_text("".join(_FUNCTION.format(number, each) for each in range(25)))
    code, cited = Code(str(top)), []
    for number in range(0, 20_000, 20):
        forms = (":5-6", f"::handle_{number}_3", "")
        cited.append(code.cite(paths[number] + forms[number % len(forms)]))
    prime = (MEMORY, "-d", workspace_citing(top / ".memories", cited), "prime")
    commit(top)
    time.sleep(1.1)
    git(top, "status")  # Git reads files again until its index is a second younger than they are.
    compare({"prime before the deletion": prime}, 7)
    git(top, "rm", "--quiet", *paths[::200])
    commit(top)
    compare({"the first prime after it": prime}, 1)
    compare({"the second": prime}, 1)
    compare({"later ones": prime}, 7)
    (top / paths[1]).write_text("changed = True\n")
    commit(top)
    compare({"the first after a further commit": prime}, 1)


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="any git repository; it is only cloned")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        everyday(options.repository, Path(folder, "everyday"))
        deletion(Path(folder, "deletion"))


if __name__ == "__main__":
    main()
