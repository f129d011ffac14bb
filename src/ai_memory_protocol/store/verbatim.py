"""Writing any text into RST so that it stays text, and reading it back exactly.

Ordinary prose is stored as it is. A body that RST would interpret or alter goes into a literal
block. Where even a literal block loses something (tabs, trailing spaces, control characters, very
long lines), the block is marked ``escaped`` and uses backslashes. A title or field that RST would
alter is stored as a JSON string.
"""

import json
import re

_BLOCK = ".. code-block:: text\n   :class: verbatim"
_PLAIN_HEAD, _ESCAPED_HEAD = f"{_BLOCK}\n\n", f"{_BLOCK} escaped\n\n"
# Docutils refuses a file that has a line of more than 10,000 characters.
_LINE = 8_000
# Controls, line separators, byte-order marks and non-characters.
_UNSAFE = r"\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff"
_CODE_SPAN = r"(?<![^\s(])`[^\s`\\](?:[^`\\\n]*[^\s`\\])?`(?=$|[\s.,;!?)]|:(?:\s|$))"
_INLINE_MARKUP = r"[*`|\\]|_(?![^\W_])|\[\[|::|(?i:javascript|vbscript|data|file):\S"
_ENUMERATOR = r"\(?(?:\d+|[A-Za-z]|[IVXLCDMivxlcdm]+)[.)](?: |$)"


def encode_value(text: str, runs_functions: bool = False) -> str:
    """Return a title or field as it should stand on its line."""
    would_run = runs_functions and "[[" in text
    if would_run or _is_fragile(text) or decode_value(text) != text:
        return _quote(text, would_run)
    return text


def decode_value(raw: str) -> str:
    """Undo :func:`encode_value`. A title that a person put in quotes keeps them."""
    if raw[:1] != '"' or raw[-1] != '"':
        return raw
    try:
        text: str = json.loads(raw)
    except ValueError:
        return raw
    if "[[" in text and raw == _quote(text, True):
        return text
    if raw == _quote(text, False) and (_is_fragile(text) or decode_value(text) != text):
        return text
    return raw


def _is_fragile(text: str) -> bool:
    if text != text.strip() or text[:1] == ":" or len(text) > _LINE:
        return True
    return not text.isprintable() and bool(re.search(rf"[\n{_UNSAFE}]", text))


def _quote(text: str, hide_brackets: bool) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    # A long value is wrapped over lines, which read back as spaces; so it must hold none itself.
    extra = (r"\[" if hide_brackets else "") + (r"\s" if len(quoted) > _LINE else "")
    return re.sub(rf"[{_UNSAFE}\ud800-\udfff{extra}]", lambda c: f"\\u{ord(c[0]):04x}", quoted)


def wrap_value(raw: str) -> list[str]:
    """Split an encoded value that is too long for one line."""
    return [raw[start : start + _LINE] for start in range(0, len(raw), _LINE)] or [""]


def unwrap_value(raw: str) -> str:
    """Join the lines of a title or field, whether we or a person wrapped it."""
    if "\n" not in raw:
        return raw
    lines = [line.strip() for line in raw.split("\n")]
    return ("" if len(lines[0]) == _LINE and raw[0] == '"' else " ").join(lines)


def encode_body(body: str) -> str:
    """Return the directive content that holds a body."""
    if not body:
        return body
    lines = body.split("\n")
    fragile = (
        not lines[0].strip()
        or not lines[-1]
        or any(len(line) > _LINE or line != line.rstrip() for line in lines)
        or any(not line.isprintable() and re.search(f"[{_UNSAFE}]", line) for line in lines)
    )
    if not fragile and _is_prose(body):
        return body
    if fragile:
        lines = _escape(body)
    head = _ESCAPED_HEAD if fragile else _PLAIN_HEAD
    return head + "\n".join(f"   {line}" if line else "" for line in lines)


def decode_body(content: str) -> str:
    """Undo :func:`encode_body`. Markup that a person wrote comes back as written."""
    if not content.startswith(".. code-block:: text\n"):
        return content
    found = re.match(r"[^\n]*\n( +):class: verbatim( escaped)?\n\n", content)
    if not found:
        return content
    lines = content[found.end() :].split("\n")
    if not all(line.startswith(found[1]) for line in lines if line):
        return content
    text = "\n".join(line[len(found[1]) :] for line in lines)
    return re.sub(r"\\(u[0-9a-f]{4}|[\\tnr\n])", _unescape, text) if found[2] else text


def _is_prose(body: str) -> bool:
    """Whether RST shows the body as paragraphs and simple lists, with no warning."""
    text = re.sub(_CODE_SPAN, "code", body, flags=re.M) if "`" in body else body
    if re.search(_INLINE_MARKUP, text):
        return False
    previous_was_list = False
    for paragraph in text.split("\n\n"):
        lines = paragraph.split("\n")
        markers = [f"{n}. " if lines[0][:3] == "1. " else "- " for n in range(1, len(lines) + 1)]
        is_list = all(map(str.startswith, lines, markers))
        if is_list:
            lines = list(map(str.removeprefix, lines, markers))
        if is_list and previous_was_list:
            return False
        # Below a paragraph's first line, a dash is text: Markdown's tight list reads the same.
        plain = [lines[0], *(line if is_list else line.removeprefix("- ") for line in lines[1:])]
        if not all(map(_opens_as_text, plain)):
            return False
        previous_was_list = is_list
    return True


def _opens_as_text(line: str) -> bool:
    return bool(re.match(r"[\"'(「『（$#@~]?[^\W_]", line)) and not re.match(_ENUMERATOR, line)


def _escape(body: str) -> list[str]:
    def escape(found: re.Match[str]) -> str:
        short = {"\\": "\\\\", "\t": "\\t", "\r": "\\r", "\n": "\\n"}
        return short.get(found[0], f"\\u{ord(found[0]):04x}")

    lines = []
    for line in re.sub(rf"[\\{_UNSAFE}]|[^\S\n]$|\A\n|\n\Z", escape, body, flags=re.M).split("\n"):
        pieces = [line] if len(line) <= _LINE else re.findall(r"(?:\\u....|\\.|.){1,1000}", line)
        lines += [piece + "\\" for piece in pieces[:-1]] + pieces[-1:]
    return lines


def _unescape(found: re.Match[str]) -> str:
    code = found[1]
    if code[0] != "u":
        return {"\\": "\\", "t": "\t", "r": "\r", "n": "\n", "\n": ""}[code]
    number = int(code[1:], 16)
    return found[0] if 0xD800 <= number <= 0xDFFF else chr(number)
