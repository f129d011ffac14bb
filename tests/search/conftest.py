"""A toy model, which goes through the same fetch and the same code as a real one."""

import json
import time
from pathlib import Path

import pytest

from ai_memory_protocol import fetch_model
from ai_memory_protocol.search.semantic import resident
from ai_memory_protocol.search.semantic.presets import PRESETS

#: The toy model knows these words, and gives those of one group nearly the same vector.
SYNONYMS = [
    "password passwords credentials login secret",
    "invoice invoices bill bills payment",
    "car automobile vehicle",
    "planet saturn",
    *(f"filler{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"),
]


@pytest.fixture(scope="session")
def mirror(tmp_path_factory):
    """A folder for ``--from``, in the layout that the last release asked for."""
    np = pytest.importorskip("numpy")
    save_file = pytest.importorskip("safetensors.numpy").save_file
    chance, width = np.random.default_rng(1), 384
    vectors = dict.fromkeys(("[UNK]", "[CLS]", "[SEP]"), np.zeros(width))
    for group in (*SYNONYMS, "##pool", "##s"):
        centre = chance.normal(size=width)
        vectors |= {word: centre + 0.2 * chance.normal(size=width) for word in group.split()}
    weights = {
        "embeddings.word_embeddings.weight": np.stack(list(vectors.values())),
        "embeddings.position_embeddings.weight": np.zeros((512, width)),
        "embeddings.token_type_embeddings.weight": np.zeros((2, width)),
        "embeddings.LayerNorm.weight": np.ones(width),
        "embeddings.LayerNorm.bias": 0.001 * chance.normal(size=width),
    }
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {word: number for number, word in enumerate(vectors)},
        },
    }
    config = {"num_hidden_layers": 0, "hidden_size": width, "layer_norm_eps": 1e-12}
    top = tmp_path_factory.mktemp("mirror")
    for preset in PRESETS.values():
        (folder := top / preset.sources[-1].repository).mkdir(parents=True)
        (folder / "config.json").write_text(json.dumps(config))
        (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
        save_file(weights, folder / "model.safetensors")
    return top


@pytest.fixture
def model(mirror):
    """The folder of the toy model, which is in use."""
    (folder,) = Path(fetch_model(mirror=str(mirror))).glob("english-*")
    yield folder
    resident.unload()
    wait_for(lambda: not list(folder.glob("embedding-*")) or (folder / "damaged").exists())


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "the background process did not finish"
        time.sleep(0.05)


@pytest.fixture(name="wait_for")
def wait_for_fixture():
    return wait_for
