"""Some players are said to be others' bogey opponents. Ratings can't show that, since they put everyone on one line."""

from halfpoint.models import Games, Normal, Tensor, model
from halfpoint.models.davidson import davidson


@model(extends=davidson, trouble=Normal(0, 0.2, dims=("player", "player")))
def rivals(games: Games, trouble: Tensor, **others: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """`davidson`, with an effect for each pair, so that A can trouble B, B trouble C and C trouble A.

        x = davidson's x + trouble[white, black] - trouble[black, white]
        d = davidson's d

        P(white) : P(draw) : P(black) = exp(x / 2) : exp(d) : exp(-x / 2)

    What one of a pair gains the other loses, whoever has White. Only the difference shows in their games.

    Pick it for a small group who have met many times. In one event a pair meets too seldom to show anything.
    """
    white, draw, black = davidson.log_weights(games, **others)

    x = white - black + trouble[games.white, games.black] - trouble[games.black, games.white]
    return x / 2, draw, -x / 2
