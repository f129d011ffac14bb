"""Pinning code by its content, and recognising it in another version of its file."""
