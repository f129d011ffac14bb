"""Filling the index from the files."""
