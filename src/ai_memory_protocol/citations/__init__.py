"""The code that a memory cites, and whether it has changed."""
