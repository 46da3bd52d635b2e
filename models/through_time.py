"""Strength through time, after Coulom's Whole-History Rating."""

from halfpoint.models import Games, Normal, RandomWalk, Tensor, model


@model(
    strength=RandomWalk(start=0.6, pace=0.2, dims="appearance"),
    edge=Normal(0.8, 0.3),
    tie=Normal(1, 1),
    style=Normal(0, 0.3, dims="player"),
    fashion=Normal(0, 0.12, dims="calendar_year"),
)
def through_time(
    games: Games, strength: Tensor, edge: Tensor, tie: Tensor, style: Tensor, fashion: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Each player's strength is a random walk from date to date. It needs dates, and no ratings.

    An appearance is a player on a date when they played. With t in years:

        strength on the first date ~ Normal(0, start)
        strength on each later one ~ Normal(that on the one before, pace √(t - t before))

        x = strength[white, date] - strength[black, date] + edge
        d = tie + style[white] + style[black] + the sum of fashion up to that year

        P(white) : P(draw) : P(black) = exp(x / 2) : exp(d) : exp(-x / 2)

    So the longer a player is away, the less is known of them. The priors suit an elite field. For a club, whose players
    are further apart, widen `start`, as `ratings` does by itself.

    Pick it to rate players from years of results, or to forecast an event from earlier ones when there are no ratings.
    """
    x = strength[games.white_appearance] - strength[games.black_appearance] + edge
    d = tie + style[games.white] + style[games.black] + fashion.cumsum()[games.calendar_year]
    return x / 2, d, -x / 2
