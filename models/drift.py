"""Strength over the years, after Glickman's "Rating competitors in games with strength-dependent tie probabilities"."""

from halfpoint.models import Fixed, Games, HalfNormal, Normal, Tensor, model, pm


@model(spread=Fixed(0.5), pace=HalfNormal(0.3), edge=Normal(0.5, 0.5), tie=Normal(1, 1), level=Normal(0.2, 0.1))
def drift(
    games: Games, spread: Tensor, pace: Tensor, edge: Tensor, tie: Tensor, level: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Strength takes a random walk over the years, and stronger players draw more. It uses no ratings.

        start[player]          ~ Normal(0, spread)
        step[player, year]     ~ Normal(0, pace)
        strength[player, year] = start[player] + the steps up to that year

        x = strength[white] - strength[black] + edge
        d = tie + level (strength[white] + strength[black]) / 2

        P(white) : P(draw) : P(black) = exp(x / 2) : exp(d) : exp(-x / 2)

    Give it many events, and it reads them as one history.

    Pick it to see a hierarchy over time written out in PyMC, on a few events. For many games, `through-time` scales.
    """
    start = pm.Normal("start", 0, spread, dims="player")
    step = pm.Normal("step", 0, pace, dims=("player", "calendar_year"))
    strength = pm.Deterministic("strength", start[:, None] + step.cumsum(axis=1), dims=("player", "calendar_year"))

    white = strength[games.white, games.calendar_year]
    black = strength[games.black, games.calendar_year]
    x = white - black + edge
    d = tie + level * (white + black) / 2
    return x / 2, d, -x / 2
