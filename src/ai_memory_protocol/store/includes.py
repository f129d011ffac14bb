"""Reading ``memory_includes`` from a ``conf.py``, without running it."""

import ast


def included_paths(source: bytes) -> list[str] | None:
    """Return the paths, or ``None`` if the setting is more than a list of strings."""
    try:
        module = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []  # Reading the other settings reports this.
    paths: list[str] | None = []
    for statement in module.body:
        if isinstance(statement, ast.Assign):
            targets = statement.targets
        elif isinstance(statement, ast.AnnAssign | ast.AugAssign):
            targets = [statement.target]
        else:
            continue
        if any(isinstance(each, ast.Name) and each.id == "memory_includes" for each in targets):
            listed = _strings(statement.value)
            is_addition = isinstance(statement, ast.AugAssign)
            paths = [*paths, *listed] if is_addition and paths and listed else listed
    return paths


def _strings(node: ast.expr | None) -> list[str] | None:
    items = node.elts if isinstance(node, ast.List | ast.Tuple) else [node]
    values = [item.value if isinstance(item, ast.Constant) else None for item in items]
    strings = [value for value in values if isinstance(value, str)]
    return strings if len(strings) == len(values) else None
