"""Markdown notes: their syntax, their names, and reading, writing and searching them."""
