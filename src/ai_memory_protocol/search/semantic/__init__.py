"""Recall by meaning.

A read needs only the standard library. NumPy and ONNX Runtime are imported by ``encoder``,
``graph`` and ``fetch``, and those only where a model has to run.
"""

import os

# ONNX Runtime reports usage to its maker unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
