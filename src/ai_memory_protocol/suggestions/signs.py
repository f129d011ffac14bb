"""Scoring a text by the signs that it shows."""

import math
import re


def phrases(pattern: str) -> re.Pattern[str]:
    """Return a pattern that finds any of some whole words or phrases, in either case."""
    return re.compile(rf"(?i)\b(?:{pattern})\b")


def total(*signs: tuple[float, object]) -> float:
    """Add up the weights of the signs that are there. The sum is the log-odds of being kept."""
    return sum(weight for weight, is_there in signs if is_there)


def chance(log_odds: float) -> float:
    """Return log-odds as a score from 0 to 1."""
    return 1 / (1 + math.exp(-log_odds))
