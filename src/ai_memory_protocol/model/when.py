"""The ``when`` line in a workspace of format 2 or older, which has no field for it.

There it is kept as the last paragraph of the body, until ``memory upgrade`` moves it to its field.
"""

LABEL = "Needed when: "


def split(body: str) -> tuple[str, str]:
    """Return a body without its ``when`` paragraph, and the line that this paragraph holds."""
    if LABEL not in body:
        return body, ""
    rest, _, last = body.rpartition("\n\n")
    if last.startswith(LABEL) and "\n" not in last:
        return rest, last.removeprefix(LABEL)
    return body, ""


def join(body: str, line: str) -> str:
    """Return a body with this line as its ``when`` paragraph, or with none if the line is empty."""
    rest, _ = split(body)
    if not line:
        return rest
    return f"{rest}\n\n{LABEL}{line}" if rest else f"{LABEL}{line}"
