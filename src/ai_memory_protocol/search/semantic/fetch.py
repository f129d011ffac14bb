"""Downloading a model. This is the only code in the package that uses the network."""

import json
import os
import shutil
import sqlite3
import tempfile
from pathlib import Path

from huggingface_hub import (
    constants,
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    try_to_load_from_cache,
)

from ...model.errors import StorageError
from ...textfile import rename, replace_file
from . import choice, installed, word_table
from .encoder import Encoder
from .installed import CHECKSUMS, DAMAGE_MARK, ENCODER, TOKENIZER, WORDS, Model, UnusableModelError
from .presets import PRESETS, Source

_PATIENCE_SECONDS = constants.HF_HUB_ETAG_TIMEOUT
_CONFIG = "config.json"
# Raise this when the same model would give a memory or a word another vector.
_RECIPE = 1


def fetch(name: str, mirror: str = "") -> Model:
    """Make a preset the one in use. ``mirror`` is a folder that holds ``owner/model`` folders.

    If this fails or is interrupted, the model in use stays as it was.
    """
    source = _mirrored_source(name, mirror) if mirror else PRESETS[name].sources[0]
    try:
        try:
            model = _install(name, source, _obtain(source, mirror))
        except UnusableModelError:
            if mirror:
                raise
            # The hub client trusts its own cache, which may hold the damaged copy.
            model = _install(name, source, _obtain(source, mirror, afresh=True))
        sizes = {file: os.path.getsize(model.path(file)) for file in model.files}
    except UnusableModelError as error:
        place = Path(mirror, source.repository) if mirror else f"The download of {name}"
        raise StorageError(f"{place} is damaged. Get its files anew, then try again.") from error
    except (OSError, sqlite3.Error) as error:
        raise StorageError(
            f"Cannot store the model in {choice.models_folder()}: {error}. "
            "Check the disk, or name another folder in MEMORY_MODELS."
        ) from error
    chosen = {"preset": name, "folder": os.path.basename(model.folder), "sizes": sizes}
    replace_file(choice.choice_file(), json.dumps(chosen).encode())
    return model


def _needed(source: Source) -> list[str]:
    if source.weights.endswith(".onnx"):
        return [TOKENIZER, source.weights]
    return [_CONFIG, TOKENIZER, source.weights]


def _mirrored_source(name: str, mirror: str) -> Source:
    sources = PRESETS[name].sources
    for source in sources:
        if all(Path(mirror, source.repository, file).is_file() for file in _needed(source)):
            return source
    ways = [f"{', '.join(_needed(s))} in {Path(mirror, s.repository)}" for s in sources]
    raise StorageError(
        f"{mirror} does not hold the {name} model. Copy these from huggingface.co: "
        f"{'; or '.join(ways)}."
    )


def _obtain(source: Source, mirror: str, *, afresh: bool = False) -> dict[str, Path]:
    if mirror:
        return {file: Path(mirror, source.repository, file) for file in _needed(source)}
    try:
        return {file: _download(source, file, afresh=afresh) for file in _needed(source)}
    except Exception as error:  # The hub client passes on the errors of its HTTP library.
        raise StorageError(
            f"Cannot download {source.repository} ({type(error).__name__}). Check that "
            "huggingface.co can be reached, or name a folder with the files by --from. "
            "Recall works without a model."
        ) from error


def _download(source: Source, file: str, *, afresh: bool) -> Path:
    name, revision = source.repository, source.revision
    cached = try_to_load_from_cache(name, file, revision=revision)
    if isinstance(cached, str) and not afresh:
        return Path(cached)
    # With no network this fails at once, where a download would try again for half a minute.
    get_hf_file_metadata(hf_hub_url(name, file, revision=revision), timeout=_PATIENCE_SECONDS)
    return Path(hf_hub_download(name, file, revision=revision, force_download=afresh))


def _install(name: str, source: Source, files: dict[str, Path]) -> Model:
    # A folder given by --from may hold any revision, so the weights' own digest is in the name too.
    digest = installed.file_digest(files[source.weights])
    folder = f"{name}-{source.revision[:8]}-{digest[:8]}-{_RECIPE}"
    model = Model(name, os.path.join(choice.models_folder(), folder))
    if not model.is_intact():
        os.makedirs(choice.models_folder(), exist_ok=True)
        with tempfile.TemporaryDirectory(dir=choice.models_folder()) as scratch:
            draft = Model(name, scratch)
            _prepare(draft, source, files)
            os.makedirs(model.folder, exist_ok=True)
            for file in (*model.files, CHECKSUMS):
                rename(draft.path(file), model.path(file))
    Path(model.path(DAMAGE_MARK)).unlink(missing_ok=True)
    return model


def _prepare(draft: Model, source: Source, files: dict[str, Path]) -> None:
    shutil.copyfile(files[TOKENIZER], draft.path(TOKENIZER))
    if _CONFIG in files:
        from safetensors.numpy import load_file

        from . import graph

        try:
            config = json.loads(files[_CONFIG].read_bytes())
            built = graph.build(config, load_file(files[source.weights]))
        except Exception as error:  # safetensors has an error type of its own.
            raise draft.damaged() from error
        Path(draft.path(ENCODER)).write_bytes(built.SerializeToString())
    else:
        shutil.copyfile(files[source.weights], draft.path(ENCODER))
    encoder = Encoder(draft)
    if draft.preset.word_table:
        word_table.write(draft.path(WORDS), encoder.vocabulary())
    Path(draft.path(CHECKSUMS)).write_text(json.dumps(draft.checksums()))
