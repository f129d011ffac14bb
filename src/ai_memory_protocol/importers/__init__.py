"""Bringing memories in. Each source is one module; see :mod:`.protocol`."""
