"""Recall by meaning.

A read needs only the standard library. NumPy and ONNX Runtime are imported by ``encoder``,
``graph`` and ``fetch``, and those only where a model has to run.
"""
