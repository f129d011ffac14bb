"""Any number of invented memories, with questions about them."""

import json
import random
from collections.abc import Iterator
from itertools import accumulate

from .peers import Record
from .recall_sets import CODING

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def memories(count: int) -> Iterator[Record]:
    """Yield memories in the coding set's own words, mixed with rarer names as a project has.

    Each takes the words of one real entry, so words are as common, and as often found together,
    as they are there. A third of its words are then replaced by names drawn by Zipf's law.
    """
    chance, patterns = random.Random(1), json.loads(CODING.read_bytes())["memories"]
    names = ["".join(chance.choices(_SYLLABLES, k=3)) for _ in range(30_000)]
    weights = list(accumulate(1 / rank for rank in range(10, 30_010)))

    def varied(text: str) -> str:
        words = text.split()
        drawn = chance.choices(names, cum_weights=weights, k=len(words))
        return " ".join(
            n if chance.random() < 1 / 3 else w for w, n in zip(words, drawn, strict=True)
        )

    for number in range(count):
        pattern = chance.choice(patterns)
        yield {
            "id": f"M_{number}",
            "type": pattern["type"],
            "title": varied(pattern["title"]),
            "body": varied(pattern["body"]),
            "tags": pattern["tags"],
            "created_at": pattern["created_at"],
            "relates": [f"M_{chance.randrange(number)}"] if number % 5 == 4 else [],
        }


def questions(count: int) -> list[str]:
    """Return whole questions from the coding set."""
    queries = json.loads(CODING.read_bytes())["queries"]
    return [query["query"] for query in queries if query["kind"] == "paraphrase"][:count]
