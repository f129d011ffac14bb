"""Pinning citations and quotes when a memory is added, changed or verified."""
