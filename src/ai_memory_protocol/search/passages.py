"""The part of a long body that a question is about."""

from collections.abc import Mapping

from . import tokens

_WIDTH = 200


def passage(body: str, weights: Mapping[str, float]) -> str:
    """Return the line that holds the most of the matched words, cut to a readable width."""
    # A label may be several words, or a path. It then has no stem, and is looked for whole.
    stems = {tokens.stem(word.lower()): worth for word, worth in weights.items()}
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
