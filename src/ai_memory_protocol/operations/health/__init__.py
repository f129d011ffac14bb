"""Finding what is wrong with a workspace: ``check`` and ``doctor``."""
