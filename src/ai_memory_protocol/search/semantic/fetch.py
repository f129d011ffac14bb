"""Downloading models. This is the only code in the package that uses the network."""

import json
import os
from pathlib import Path

from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

from ...model.errors import StorageError
from ...textfile import replace_file
from . import CHOICE, graph, models_folder
from .presets import PRESETS, folder_name

_FILES = ("config.json", "tokenizer.json", "model.safetensors")


def fetch(preset: str, mirror: str = "") -> None:
    """Make a preset the one in use. ``mirror`` is a folder that holds ``owner/model`` folders."""
    for model in (PRESETS[preset].encoder, PRESETS[preset].reranker):
        target = Path(models_folder(), folder_name(model))
        config, tokenizer, weights = (_obtain(model, name, mirror) for name in _FILES)
        try:
            built = graph.build(json.loads(config.read_bytes()), load_file(weights))
        except Exception as error:  # safetensors has an error type of its own.
            raise StorageError(
                f"{weights} is damaged ({error}). Delete it and try again."
            ) from error
        replace_file(str(target / "tokenizer.json"), tokenizer.read_bytes())
        replace_file(str(target / "model.onnx"), built.SerializeToString())
    replace_file(os.path.join(models_folder(), CHOICE), json.dumps({"preset": preset}).encode())


def _obtain(model: str, name: str, mirror: str) -> Path:
    if mirror:
        if (path := Path(mirror, model, name)).is_file():
            return path
        raise StorageError(f"There is no {path}. Copy it there from huggingface.co/{model}.")
    try:
        return Path(hf_hub_download(model, name))
    except Exception as error:  # The hub client passes on the errors of its HTTP library.
        raise StorageError(
            f"Cannot download {model} ({type(error).__name__}). Check that huggingface.co can be "
            "reached, or name a folder with the files by --from. Recall works without a model."
        ) from error
