"""The part of a long body that a question is about."""

from collections.abc import Mapping

LONG_BODY = 300
_WIDTH = 200
_STEM = 5


def passage(body: str, weights: Mapping[str, float]) -> str:
    """Return the line that holds the most of the matched words, cut to a readable width."""
    # Comparing the starts of words stands in for the stemmer, which lives inside SQLite.
    stems = {word.lower()[: max(_STEM, len(word) - 3)]: worth for word, worth in weights.items()}
    best, best_score = "", 0.0
    for line in body.splitlines():
        for start in range(0, max(1, len(line) - _WIDTH // 2), _WIDTH // 2):
            piece = line[start : start + _WIDTH]
            lowered = piece.lower()
            score = sum(worth for stem, worth in stems.items() if stem in lowered)
            if score > best_score:
                before = "…" if start else ""
                after = "…" if start + _WIDTH < len(line) else ""
                best, best_score = before + piece.strip() + after, score
    return best
