"""The results that a game can have, and the ways that people write them."""

import re
from collections.abc import Mapping

import numpy as np

WHITE, DRAW, BLACK, PENDING = "1-0", "1/2-1/2", "0-1", "*"
RESULTS = (WHITE, DRAW, BLACK)  # of a game that was played
OUTCOMES = ("white", "draw", "black")  # the same three, as labels
CHANCES = ["p_white", "p_draw", "p_black"]  # and as the columns of their chances

# Half-points to White and to Black.
HALVES: Mapping[str, tuple[int, int]] = {
    WHITE: (2, 0),
    DRAW: (1, 1),
    BLACK: (0, 2),
    "0-0": (0, 0),
    "1/2-0": (1, 0),
    "0-1/2": (0, 1),
}
BY_HALVES = {halves: result for result, halves in HALVES.items()}

# As in "Ann beats Bob".
VERB = r"(?:(?P<wins>beats?|defeats?|wins against)|(?P<draws>draws?(?: with| against)?)|loses? to)"
_WORDS = {
    **dict.fromkeys(("white", "whitewins", "whitewin", "whitewon", "1"), WHITE),
    **dict.fromkeys(("draw", "drawn", "remis", "tie", "=", "=-=", "h"), DRAW),
    **dict.fromkeys(("black", "blackwins", "blackwin", "blackwon", "0"), BLACK),
    **dict.fromkeys(("", "*", "?", "-", "*-*", "pending", "tbd", "n/a", "na", "nan", "null", "none"), PENDING),
}
_SIDES = {"1": 2, "+": 2, "h": 1, "0": 0, "o": 0, "-": 0}
_HALF = re.compile(r"½|1[/⁄]2|0?[.,]50?")
_FORFEIT = re.compile(r"\(?(forfeit|ff|f|w/o|def|k)\.?\)?(?=$|[-:])")
_DATE_OR_TIME = re.compile(
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}.*|\d{1,2}[-/. ]+[^\W\d]{3,}\.?([-/ ]\d+)?|[^\W\d]{3,4}[-/. ]+\d{1,4}"
    r"|\d{1,2}:\d\d(:\d\d)?( ?[ap]m)?|[34]\d{4}(\.0)?",
    re.IGNORECASE,
)


def parse_result(text: str) -> tuple[str, bool] | None:
    """The standard form of a result, and whether it marks a game that was not played. None if it is neither."""
    tight = re.sub(r"[\s']", "", text.casefold()).translate(str.maketrans("‐‑‒–—−_", "-------"))
    tight = re.sub(r"(?<=[01])[.,]0+(?!\d)", "", _HALF.sub("h", tight))
    if tight in _WORDS and text.strip().casefold() != "h":
        return _WORDS[tight], False
    tight, marks = _FORFEIT.subn("", tight)
    if tight == "+":  # as against a bye
        return WHITE, True
    if tight in ("+-", "-+", "--"):
        tight = f"{tight[0]}:{tight[1]}"
    if len(tight) != 3 or tight[1] not in "-:/":
        return None
    result = BY_HALVES.get((_SIDES.get(tight[0], -1), _SIDES.get(tight[2], -1)))
    if result is None:
        return None
    return result, bool(marks) or result not in RESULTS or "+" in tight


def is_one_score(text: str) -> bool:
    """Whether this is one player's points alone, as arbiters write a bye's."""
    return bool(re.fullmatch(r"\s*([01]([.,]0+)?|½|1/2|0?[.,]50?|\+)\s*", text))


def is_two_games(text: str) -> bool:
    """Whether this is a score such as 1½-½."""
    halves = re.sub(r"0?[.,]5", "½", text)
    return re.sub(r"[-–—:\s]+", " ", halves).strip() in ("2 0", "0 2", "1 1", "1½ ½", "½ 1½")


def looks_like_date(text: str) -> bool:
    """Whether this is what a spreadsheet makes of `1-0`, `1/2` or `1:0`."""
    return bool(_DATE_OR_TIME.fullmatch(text.strip()))


PREGAME = ("pregame_lead", "pregame_draws")


def as_pregame(chances: np.ndarray) -> dict[str, np.ndarray]:
    """Turn the three chances on the first axis into the log odds of White's win to Black's, and of a draw to both."""
    white, draw, black = np.log(np.clip(chances, 1e-12, 1))
    return dict(zip(PREGAME, (white - black, draw - (white + black) / 2), strict=True))
