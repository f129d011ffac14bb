"""Which model this user has fetched, and whether its files are whole."""

import json
import os
from contextlib import suppress
from typing import NamedTuple

from ...model.errors import StorageError
from ...model.results import Problem
from .choice import choice_file, is_chosen, models_folder
from .presets import DEFAULT, PRESETS, Preset

ENCODER, TOKENIZER, WORDS = "model.onnx", "tokenizer.json", "words.sqlite3"
CHECKSUMS = "checksums.json"
#: Left by a process that could not load the encoder, so that those which never load it know too.
DAMAGE_MARK = "damaged"


class UnusableModelError(StorageError):
    """The chosen model cannot be used until it is fetched again."""

    def __init__(self, reason: str, name: str = DEFAULT) -> None:
        self.reason = f"{reason}, so recall uses keywords alone"
        self.remedy = fetch_command(name)
        self.name = name
        self.sentence = self.reason[0].upper() + self.reason[1:]
        super().__init__(f"{self.sentence}. Run: {self.remedy}")

    @property
    def problem(self) -> Problem:
        """The same as a warning."""
        return Problem("model", self.reason, remedy=self.remedy)


class Model(NamedTuple):
    """A fetched model. Its folder is named for its revision, and holds the vectors made with it."""

    name: str
    folder: str

    @property
    def preset(self) -> Preset:
        """How to use it."""
        return PRESETS[self.name]

    def path(self, file: str) -> str:
        """Return the path of one of its files."""
        return os.path.join(self.folder, file)

    @property
    def files(self) -> list[str]:
        """The files that a fetch makes."""
        return [ENCODER, TOKENIZER, WORDS] if self.preset.word_table else [ENCODER, TOKENIZER]

    def checksums(self) -> dict[str, str]:
        """Return the digest of each file as it is now."""
        return {file: file_digest(self.path(file)) for file in self.files}

    def is_intact(self) -> bool:
        """Whether every file is as it was fetched. This reads them all."""
        try:
            with open(self.path(CHECKSUMS), "rb") as file:
                return bool(json.load(file) == self.checksums())
        except (OSError, ValueError):
            return False

    def mark_damaged(self) -> UnusableModelError:
        """Like :meth:`damaged`, and let every later recall know."""
        with suppress(OSError), open(self.path(DAMAGE_MARK), "wb"):
            pass
        return self.damaged()

    def damaged(self) -> UnusableModelError:
        """Return the error to raise when one of its files cannot be read."""
        return UnusableModelError(f"the model in {self.folder} is damaged", self.name)


def file_digest(path: str | os.PathLike[str]) -> str:
    """Return a file's SHA-256."""
    import hashlib

    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fetch_command(name: str) -> str:
    """Return the command that fetches a preset."""
    return "memory model fetch" if name == DEFAULT else f"memory model fetch {name}"


def has_runtime() -> bool:
    """Whether this Python has the packages that run an encoder."""
    from importlib.machinery import PathFinder

    return all(PathFinder.find_spec(name) for name in ("onnxruntime", "tokenizers"))


def active() -> Model | None:
    """Return the model in use, if there is one and this Python can run it.

    Raises :class:`UnusableModelError` if its files are missing, cut short or out of date.
    """
    if not (is_chosen() and has_runtime()):
        return None
    try:
        with open(choice_file(), "rb") as file:
            choice = json.load(file)
        name = choice["preset"]
        if name not in PRESETS:
            raise ValueError(name)
        if "folder" not in choice:
            raise UnusableModelError("the model was fetched by an earlier version", name)
        model = Model(name, os.path.join(models_folder(), choice["folder"]))
        sizes = dict(choice["sizes"])
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise UnusableModelError(f"{choice_file()} is damaged") from error
    try:
        is_whole = all(os.path.getsize(model.path(file)) == sizes[file] for file in sizes)
    except OSError:
        is_whole = False
    if not is_whole or os.path.exists(model.path(DAMAGE_MARK)):
        raise model.damaged()
    return model
