"""The results that a game can have."""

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

PREGAME = ("pregame_lead", "pregame_draws")


def as_pregame(chances: np.ndarray) -> dict[str, np.ndarray]:
    """Turn the three chances on the first axis into the log odds of White's win to Black's, and of a draw to both."""
    white, draw, black = np.log(np.clip(chances, 1e-12, 1))
    return dict(zip(PREGAME, (white - black, draw - (white + black) / 2), strict=True))
