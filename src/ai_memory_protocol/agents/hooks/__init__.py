"""Answering a client's hooks: the right memory at the right moment, once."""
