"""Random weights for a BERT model, and what the transformers library computes from a small one.

To make that reference again, install torch and transformers, and run this file.
"""

import json
from pathlib import Path

import numpy as np

REFERENCE = Path(__file__).with_name("data") / "toy-bert-states.json"
SMALL = {
    "num_hidden_layers": 2,
    "num_attention_heads": 3,
    "hidden_size": 12,
    "intermediate_size": 20,
    "layer_norm_eps": 1e-3,
    "vocab_size": 10,
    "max_position_embeddings": 8,
}
#: Two texts. The first has two segments, and the second is padded.
INPUTS = {
    "input_ids": [[1, 7, 4, 9, 2], [1, 5, 2, 0, 0]],
    "token_type_ids": [[0, 0, 0, 1, 1], [0, 0, 0, 0, 0]],
    "attention_mask": [[1, 1, 1, 1, 1], [1, 1, 1, 0, 0]],
}


def random_weights(config, spread):
    """Return every weight of a model, each within about ``spread`` of doing nothing."""
    # Unlike the newer generators, this one gives the same numbers in every release of NumPy.
    chance = np.random.RandomState(1)
    width, inner = config["hidden_size"], config["intermediate_size"]
    shapes = {
        "embeddings.word_embeddings.weight": (config["vocab_size"], width),
        "embeddings.position_embeddings.weight": (config["max_position_embeddings"], width),
        "embeddings.token_type_embeddings.weight": (2, width),
    }
    parts = {"embeddings.LayerNorm": (width,)}
    for number in range(config["num_hidden_layers"]):
        layer = {
            "attention.self.query": (width, width),
            "attention.self.key": (width, width),
            "attention.self.value": (width, width),
            "attention.output.dense": (width, width),
            "attention.output.LayerNorm": (width,),
            "intermediate.dense": (inner, width),
            "output.dense": (width, inner),
            "output.LayerNorm": (width,),
        }
        parts |= {f"encoder.layer.{number}.{name}": shape for name, shape in layer.items()}
    for name, shape in parts.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    return {
        name: chance.normal(1 if name.endswith("LayerNorm.weight") else 0, spread, shape)
        for name, shape in shapes.items()
    }


def small_weights():
    return random_weights(SMALL, spread=0.4)


if __name__ == "__main__":
    import torch
    from transformers import BertConfig, BertModel

    bert = BertModel(BertConfig(**SMALL), add_pooling_layer=False).eval()
    bert.load_state_dict({name: torch.tensor(values) for name, values in small_weights().items()})
    output = bert(**{name: torch.tensor(ids) for name, ids in INPUTS.items()})
    states = output.last_hidden_state.detach().double().numpy().round(6)
    REFERENCE.write_text(json.dumps(states.tolist()) + "\n")
