"""Reading ``memory_includes`` from a ``conf.py``, on every recall, and so without ``ast``."""

import _ast


def included_paths(source: bytes) -> list[str] | None:
    """Return the paths, or ``None`` if the setting is more than a list of strings."""
    try:
        module = compile(source, "conf.py", "exec", _ast.PyCF_ONLY_AST)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []  # Reading the other settings reports this.
    paths: list[str] | None = []
    for statement in getattr(module, "body", ()):
        targets = getattr(statement, "targets", [getattr(statement, "target", None)])
        if any(getattr(target, "id", "") == "memory_includes" for target in targets):
            listed = _strings(getattr(statement, "value", None))
            is_addition = isinstance(statement, _ast.AugAssign)
            paths = [*paths, *listed] if is_addition and paths and listed else listed
    return paths


def _strings(node: object) -> list[str] | None:
    items = node.elts if isinstance(node, _ast.List | _ast.Tuple) else [node]
    values = [item.value if isinstance(item, _ast.Constant) else None for item in items]
    strings = [value for value in values if isinstance(value, str)]
    return strings if len(strings) == len(values) else None
