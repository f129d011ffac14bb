"""Text that a reviewer cannot see must not reach an agent as it is, so it is spelt out.

Joiners, variation selectors, direction marks and tag characters stay where an emoji or a script
needs them. There each stands alone, or spells a flag, and so can carry no message.
"""

import re
from collections.abc import Callable, Iterator

#: Unicode's default ignorable code points, annotation marks, and controls other than white space.
_INVISIBLE = (
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f"
    r"\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb"
    r"\U00013430-\U0001343f\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
_ORDINARY = b"\t\n\r" + bytes(range(0x20, 0x7F))
_JOINER, _NON_JOINER, _WORD_BREAK = "\u200d", "\u200c", "\u200b"
_AS_TEXT, _AS_EMOJI = "\ufe0e", "\ufe0f"
_BLACK_FLAG, _KEYCAP = "\U0001f3f4", "\u20e3"
#: The tag characters after a black flag that make it England's, Scotland's or that of Wales.
_FLAG_TAGS = [
    "".join(chr(0xE0000 + ord(letter)) for letter in f"gb{region}\x7f")
    for region in ("eng", "sct", "wls")
]
_EMOJI = (
    r"[\xa9\xae\u203c\u2049\u2122-\u2bff\u2934\u2935\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
)
#: Hebrew, Arabic and their neighbours; the scripts of South and South-East Asia; Mongolian.
_JOINING_SCRIPT = r"[\u0590-\u109f\u1780-\u1cff\ua800-\uabff\ufb1d-\ufdff\ufe70-\ufefc]"
_RIGHT_TO_LEFT = r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_WRITTEN_WITHOUT_SPACES = r"[\u0e00-\u109f\u1780-\u17ff]"
_IDEOGRAPH = r"[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"


def visible(text: str) -> str:
    """Return a text with each invisible character written as a Python escape."""
    if _is_plain(text):
        return text
    return replace_hidden(text, lambda run: run.encode("unicode_escape").decode())


def without_hidden(text: str) -> str:
    """Return a text as a reviewer sees it."""
    return replace_hidden(text, lambda _: "")


def replace_hidden(text: str, spelling: Callable[[str], str]) -> str:
    """Return a text with each run of invisible characters replaced by its spelling."""
    parts, done = [], 0
    for run in _hidden_runs(text):
        parts += [text[done : run.start()], spelling(run[0])]
        done = run.end()
    return "".join((*parts, text[done:])) if parts else text


def first_hidden(text: str) -> str:
    """Return the first character that :func:`visible` would spell out; empty if there is none."""
    return next((run[0][0] for run in _hidden_runs(text)), "")


def _is_plain(text: str) -> bool:
    # The pattern is slow to compile and to run, so it sees only what is not ordinary ASCII.
    others = text.encode("utf-8", "replace").translate(None, delete=_ORDINARY).decode()
    return not (others and re.search(_INVISIBLE, others))


def _hidden_runs(text: str) -> Iterator[re.Match[str]]:
    if _is_plain(text):
        return
    for run in re.finditer(_INVISIBLE, text):
        before, after = text[max(run.start() - 1, 0) : run.start()], text[run.end() : run.end() + 1]
        if not _is_needed(run[0], before, after):
            yield run


def _is_needed(run: str, before: str, after: str) -> bool:
    """Whether an emoji or a script needs these characters between their two neighbours."""
    if before == _BLACK_FLAG and run in _FLAG_TAGS:
        return True
    if re.match(_EMOJI, before):
        is_sequence = run in (_JOINER, _AS_EMOJI + _JOINER) and re.match(_EMOJI, after)
        return bool(is_sequence) or run in (_AS_TEXT, _AS_EMOJI)
    if len(run) > 1:
        return False
    if run == _AS_EMOJI and after == _KEYCAP:
        return True
    if run in (_JOINER, _NON_JOINER, "\u034f") or "\u180b" <= run <= "\u180f":
        return bool(re.match(_JOINING_SCRIPT, before))
    if run in ("\u200e", "\u200f", "\u061c"):
        return bool(re.search(_RIGHT_TO_LEFT, before + after))
    if run == _WORD_BREAK:
        return bool(re.match(_WRITTEN_WITHOUT_SPACES, before))
    is_selector = "\ufe00" <= run <= "\ufe02" or "\U000e0100" <= run <= "\U000e011f"
    return is_selector and bool(re.match(_IDEOGRAPH, before))
