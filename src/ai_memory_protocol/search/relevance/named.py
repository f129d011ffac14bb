"""The memories that a question names by an ID: their own, a decision record's or a need's."""

from ...model import ids
from ..catalog import Catalog, Filter

#: How many of a question's words are tried as IDs.
MOST_IDS = 20
#: What being named is worth, as a multiple of the best score for the words.
GAIN = 2
#: What may stand around an ID in a sentence.
PUNCTUATION = "\"'`.,:;!?()[]<>"
#: A symbol that is cited in such a file is the ID of a need.
DOCUMENTS = (".rst", ".md")


def rows(question: str, catalog: Catalog) -> list[int]:
    """Return the rows that a question names."""
    words = [word.strip(PUNCTUATION) for word in question.split()]
    like_ids = [ids.key(word) for word in words if _is_like_an_id(word)][:MOST_IDS]
    tried = dict.fromkeys((*map(ids.key, words[:MOST_IDS]), *like_ids))
    own = {key: catalog.rows_with_id(key) for key in tried}
    return [
        *(row for found in own.values() for row in found),
        *_decision_records(question, catalog),
        *_about_needs([key for key in like_ids if not own[key]], catalog),
    ]


def _is_like_an_id(word: str) -> bool:
    """Whether a word has letters and more, as REQ_1 and R12 have, and so is no ordinary word."""
    bare = word.replace("_", "").replace("-", "")
    return bare.isalnum() and not bare.isdigit() and not word.isalpha()


def _decision_records(question: str, catalog: Catalog) -> list[int]:
    """Return the decisions that a question names by their number, as in "ADR-2"."""
    if "adr" not in question.lower():
        return []
    from .. import record_numbers

    if not (numbers := record_numbers.in_text(question)):
        return []
    found = catalog.rows(Filter(type="dec"))
    decisions = zip(found, catalog.load(found), strict=True)
    return [row for row, memory in decisions if record_numbers.of(memory) in numbers]


def _about_needs(keys: list[str], catalog: Catalog) -> list[int]:
    """Return the rows that link to one of a team's own needs, or cite it."""
    if not keys:
        return []
    from ...model.citation import citations_of

    found = [row for row, target in catalog.outside_links() if _is_among(target, keys)]
    # The last part is the one that an ID has with its prefix and without it.
    ends = " OR ".join(f'"{key.rstrip("_-").rpartition("_")[2]}"' for key in keys)
    candidates = catalog.text.rows(f"properties: ({ends})")
    for row, memory in zip(candidates, catalog.load(candidates), strict=True):
        needs = (cited.symbol for cited in citations_of(memory) if cited.path.endswith(DOCUMENTS))
        if any(_is_among(ids.key(need), keys) for need in needs):
            found.append(row)
    return found


def _is_among(need: str, keys: list[str]) -> bool:
    """Whether a key is a need's ID. Either may have the prefix that external needs are given."""
    return any(key == need or _adds_prefix(key, need) or _adds_prefix(need, key) for key in keys)


def _adds_prefix(longer: str, shorter: str) -> bool:
    return _is_like_an_id(shorter) and longer.endswith(f"_{shorter}")
