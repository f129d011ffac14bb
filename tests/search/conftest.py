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
    random_weights = pytest.importorskip("toy_bert").random_weights
    save_file = pytest.importorskip("safetensors.numpy").save_file
    chance, width = np.random.default_rng(1), 384
    vectors = dict.fromkeys(("[UNK]", "[CLS]", "[SEP]"), np.zeros(width))
    for group in (*SYNONYMS, "##pool", "##s"):
        centre = chance.normal(size=width)
        vectors |= {word: centre + 0.2 * chance.normal(size=width) for word in group.split()}
    config = {
        "num_hidden_layers": 1,
        "num_attention_heads": 4,
        "hidden_size": width,
        "intermediate_size": 16,
        "layer_norm_eps": 0.1,  # So large that the special tokens stay near zero.
        "vocab_size": len(vectors),
        "max_position_embeddings": 256,
    }
    # The layer is faint, so the words' own vectors decide what is near.
    weights = random_weights(config, spread=0.001)
    weights["embeddings.word_embeddings.weight"] = np.stack(list(vectors.values()))
    for name in ("position", "token_type"):
        weights[f"embeddings.{name}_embeddings.weight"] *= 0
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
    wait_for(lambda: not (folder / "embedding-worker").exists() or (folder / "damaged").exists())


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "the background process did not finish"
        time.sleep(0.05)


@pytest.fixture(name="wait_for")
def wait_for_fixture():
    return wait_for
