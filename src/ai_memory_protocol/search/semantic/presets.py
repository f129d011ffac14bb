"""The models that ``memory model fetch`` offers."""

from typing import NamedTuple


class Source(NamedTuple):
    """A model on Hugging Face, at a fixed revision."""

    repository: str
    revision: str
    #: The file with the weights: an ONNX export, or safetensors to build a graph from.
    weights: str


class Thresholds(NamedTuple):
    """How to read one kind of similarity."""

    #: Below this, no memory is near the question.
    near: float
    #: The least support of a strong match: its similarity, plus its keywords and its lead.
    strong: float


class Preset(NamedTuple):
    """An encoder, and how to use it."""

    #: The first is downloaded. A folder given by ``--from`` may hold any of them.
    sources: tuple[Source, ...]
    download_megabytes: int
    encoder: Thresholds
    #: ``None`` when a sum of word vectors is too poor a stand-in for this encoder.
    word_table: Thresholds | None = None
    knows_other_scripts: bool = False


DEFAULT = "english"
PRESETS = {
    "english": Preset(
        sources=(
            Source(
                "Xenova/all-MiniLM-L6-v2",
                "751bff37182d3f1213fa05d7196b954e230abad9",
                "onnx/model_quantized.onnx",
            ),
            Source(
                "sentence-transformers/all-MiniLM-L6-v2",
                "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
                "model.safetensors",
            ),
        ),
        download_megabytes=24,
        encoder=Thresholds(near=0.24, strong=1.25),
        word_table=Thresholds(near=0.18, strong=0.95),
    ),
    "multilingual": Preset(
        sources=(
            Source(
                "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
                "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
                "model.safetensors",
            ),
        ),
        download_megabytes=480,
        encoder=Thresholds(near=0.3, strong=1.32),
        knows_other_scripts=True,
    ),
}
