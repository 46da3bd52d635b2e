"""Statements in chess terms, each a 90% interval."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from halfpoint.studies.shared.expectations import BEST_AGAINST_WORST, DRAW_CHANCE, WHITES_SCORE
from halfpoint.system.errors import InputError

FORMS = (
    "draws between 45% and 70%",
    "White scores 52% to 58%",
    "the best player scores 55% to 70% against the worst",
)
_NUMBER = r"(\d*\.?\d+) ?(%?)"
_INTERVAL = rf"(?:between |from )?{_NUMBER} ?(?:and|to|-|–) ?{_NUMBER}"
_PATTERNS = {
    DRAW_CHANCE: rf"(?:the )?(?:draws?|draw rate)(?: is| are)? {_INTERVAL}",
    WHITES_SCORE: rf"white(?: scores?|['’]s score(?: is)?) {_INTERVAL}",
    BEST_AGAINST_WORST: rf"(?:the )?best(?: player)? scores {_INTERVAL} against (?:the )?worst(?: player)?",
}


@dataclass(frozen=True)
class Statement:
    text: str
    quantity: str
    lower: float
    upper: float

    @property
    def tolerance(self) -> float:
        """How near each end must come."""
        return 0.002 + 0.03 * (self.upper - self.lower)


def read_statements(texts: Sequence[str]) -> list[Statement]:
    statements = [_read(str(text)) for text in texts]
    if not statements:
        raise InputError(f"Say at least one thing, such as '{FORMS[0]}'.")
    for at, statement in enumerate(statements):
        for earlier in statements[:at]:
            if earlier.quantity == statement.quantity:
                raise InputError(f"'{earlier.text}' and '{statement.text}' are about the same thing. Keep one.")
    return statements


def _read(text: str) -> Statement:
    tidy = " ".join(text.lower().split()).rstrip(".")
    for quantity, pattern in _PATTERNS.items():
        if found := re.fullmatch(pattern, tidy):
            lower, upper = (float(found[at]) / (100 if found[2] or found[4] else 1) for at in (1, 3))
            if not 0 < lower < upper < 1:
                raise InputError(f"'{text}' needs two percentages between 0% and 100%, the lower first.")
            return Statement(text, quantity, lower, upper)
    raise InputError(f"Can't read '{text:.200}'. The forms are: {'; '.join(map(repr, FORMS))}.")
