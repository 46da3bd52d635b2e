"""Elo assumed one shape for what a gap in ratings is worth. Here the games choose the shape."""

from halfpoint.models import Games, Normal, Tensor, model, spline
from halfpoint.models.davidson import davidson


@model(extends=davidson, bend=Normal(0, 0.2, dims="knot"), coords={"knot": 5})
def curve(games: Games, bend: Tensor, **others: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """`davidson`, with a spline of the gap in ratings in place of Elo's logistic.

    With B a cubic B-spline basis, whose knots are at quantiles of the fitted games' gaps:

        worth = 1 + the sum over k of bend[k] B[k](|gap|)
        x     = worth × davidson's x
        d     = davidson's d

        P(white) : P(draw) : P(black) = exp(x / 2) : exp(d) : exp(-x / 2)

    With every bend at 0 the log odds are a straight line in the gap, which is Elo's curve.

    Pick it for many games over a wide range of ratings, to see where Elo's curve fails. It needs gaps that differ, so
    it can't be fitted to one match.
    """
    white, draw, black = davidson.log_weights(games, **others)

    worth = 1 + spline(abs(games.white_elo - games.black_elo), df=5) @ bend
    x = worth * (white - black)
    return x / 2, draw, -x / 2
