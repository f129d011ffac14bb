"""The workspace as a Sphinx project: creating, building and upgrading it."""
