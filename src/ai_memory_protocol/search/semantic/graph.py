"""Building an ONNX graph from the published weights of a BERT model.

This serves a model that is at hand only as safetensors. The graph has the inputs and the output of
the usual ONNX export.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Weights = Mapping[str, NDArray[Any]]
_INPUTS = _TOKENS, _SEGMENTS, _MASK = "input_ids", "token_type_ids", "attention_mask"


def build(config: Mapping[str, Any], weights: Weights) -> onnx.ModelProto:
    """Return a graph that gives each token's final state."""
    graph = _Graph(config, {name.removeprefix("bert."): w for name, w in weights.items()})
    states = graph.embeddings()
    # Padding gets a score so low that attention passes over it.
    ignored = graph.op("Sub", graph.constant(1.0), graph.op("Cast", _MASK, to=TensorProto.FLOAT))
    bias = graph.op("Unsqueeze", graph.op("Mul", ignored, graph.constant(-1e4)), graph.ints(1, 2))
    for number in range(config["num_hidden_layers"]):
        states = graph.layer(states, bias, f"encoder.layer.{number}")
    inputs = [helper.make_tensor_value_info(n, TensorProto.INT64, ["b", "t"]) for n in _INPUTS]
    shape = ("b", "t", config["hidden_size"])
    output = helper.make_tensor_value_info(states, TensorProto.FLOAT, shape)
    whole = helper.make_graph(graph.nodes, "bert", inputs, [output], graph.constants)
    return helper.make_model(whole, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)


class _Graph:
    def __init__(self, config: Mapping[str, Any], weights: Weights) -> None:
        self._config, self._weights = config, weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)

    def ints(self, *values: int) -> str:
        return self.constant(np.array(values, dtype=np.int64))

    def dense(self, value: str, name: str) -> str:
        product = self.op("MatMul", value, self.constant(self._weights[f"{name}.weight"].T))
        return self.op("Add", product, self.constant(self._weights[f"{name}.bias"]))

    def normed_sum(self, left: str, right: str, name: str) -> str:
        scale, shift = (
            self.constant(self._weights[f"{name}.LayerNorm.{p}"]) for p in ("weight", "bias")
        )
        total, epsilon = self.op("Add", left, right), self._config["layer_norm_eps"]
        return self.op("LayerNormalization", total, scale, shift, epsilon=epsilon)

    def embeddings(self) -> str:
        words, places, segments = (
            self.constant(self._weights[f"embeddings.{kind}_embeddings.weight"])
            for kind in ("word", "position", "token_type")
        )
        places = self.op("Slice", places, self.ints(0), self.op("Shape", _TOKENS, start=1))
        looked_up = self.op("Gather", words, _TOKENS), self.op("Gather", segments, _SEGMENTS)
        return self.normed_sum(self.op("Add", *looked_up), places, "embeddings")

    def layer(self, states: str, bias: str, name: str) -> str:
        heads = self._config["num_attention_heads"]
        width = self._config["hidden_size"] // heads

        def by_head(part: str, order: list[int]) -> str:
            projected = self.dense(states, f"{name}.attention.self.{part}")
            split = self.op("Reshape", projected, self.ints(0, 0, heads, width))
            return self.op("Transpose", split, perm=order)

        scores = self.op("MatMul", by_head("query", [0, 2, 1, 3]), by_head("key", [0, 2, 3, 1]))
        scores = self.op("Add", self.op("Mul", scores, self.constant(width**-0.5)), bias)
        mixed = self.op("MatMul", self.op("Softmax", scores), by_head("value", [0, 2, 1, 3]))
        joined = self.op(
            "Reshape", self.op("Transpose", mixed, perm=[0, 2, 1, 3]), self.ints(0, 0, -1)
        )
        attended = self.dense(joined, f"{name}.attention.output.dense")
        states = self.normed_sum(attended, states, f"{name}.attention.output")
        inner = self.op("Gelu", self.dense(states, f"{name}.intermediate.dense"))
        return self.normed_sum(self.dense(inner, f"{name}.output.dense"), states, f"{name}.output")
