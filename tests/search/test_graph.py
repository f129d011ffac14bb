"""The ONNX graph that is built by hand from a BERT model's weights."""

import json
from pathlib import Path

import pytest

np = pytest.importorskip("numpy")
onnxruntime = pytest.importorskip("onnxruntime")

from toy_bert import INPUTS, REFERENCE, SMALL, small_weights  # noqa: E402

from ai_memory_protocol.search.semantic import graph  # noqa: E402


@pytest.mark.parametrize("prefix", ["", "bert."])
def test_the_graph_gives_the_states_that_the_transformers_library_does(prefix):
    weights = {prefix + name: values for name, values in small_weights().items()}
    session = onnxruntime.InferenceSession(graph.build(SMALL, weights).SerializeToString())
    (states,) = session.run(None, {name: np.array(ids, np.int64) for name, ids in INPUTS.items()})
    expected = json.loads(Path(REFERENCE).read_bytes())
    np.testing.assert_allclose(states, expected, atol=2e-5)
