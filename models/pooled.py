"""Partial pooling: the games say how far apart the players are, as well as who is ahead."""

from halfpoint.models import Fixed, Games, Tensor, model, pm


@model(spread=Fixed(0.5))
def pooled(games: Games, spread: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """A skill for each player, shrunk towards the field by a scale that is learnt too. It uses no ratings.

        sigma ~ HalfNormal(spread)
        skill ~ Normal(0, sigma), summing to zero over the players
        x     = skill[white] - skill[black] + edge

        P(white) : P(draw) : P(black) = exp(x / 2) : exp(tie) : exp(-x / 2)

    Only differences in skill show in a result, so the sum to zero pins down what the games can't.

    Pick it for an event whose players have no ratings and no past, or to teach partial pooling.
    """
    sigma = pm.HalfNormal("sigma", spread)
    skill = pm.ZeroSumNormal("skill", sigma, dims="player")
    pm.Deterministic("best", skill.max())
    x = skill[games.white] - skill[games.black] + pm.Normal("edge", 0.5, 0.5)
    return x / 2, pm.Normal("tie", 1, 1), -x / 2
