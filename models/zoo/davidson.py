"""Models for forecasting: they start from the players' ratings, and learn their form during the event.

The priors were estimated from elite classical events by scripts/estimate_priors.py.
"""

from halfpoint.models import Games, Normal, Tensor, math, model

PER_ELO = 2.302585 / 400  # Elo's own scale, in log odds for each point

# What no elite event can teach, since all their players are rated.
UNRATED = Normal(0, 200, dims="player")
UNRATED_DRAWS = Normal(0, 1)


@model(
    slope=Normal(0.807, 0.044),
    white_edge=Normal(47.9, 3.1),
    draws=Normal(1.31, 0.06),
    level=Normal(0.204, 0.026),
    mismatch=Normal(0.427, 0.17),
    event=Normal(0, 0.11),
    form=Normal(0, 23, dims="player"),
    style=Normal(0, 0.19, dims="player"),
    unrated=UNRATED,
    unrated_draws=UNRATED_DRAWS,
)
def davidson(games: Games, **parameters: Tensor) -> Tensor:
    """Ratings, colour and a draw rate that follows the players; form and style are learnt as they play.

        lead  = slope (gap + white_edge + form[white] - form[black]) ln(10) / 400
        usual = draws + level (mean rating - 2700) / 100
        d     = usual - mismatch tanh²(gap / 200) + event + style[white] + style[black]
        x     = lead (1 + exp(usual) / 2)

        P(white) : P(draw) : P(black) = exp(x / 2) : exp(d) : exp(-x / 2)

    The gap in ratings, white_edge and form are in Elo points. Draws dilute a lead, and the factor in x
    undoes that, so a point of rating is worth the same score at any level and White's edge never reverses.

    A player with no rating gets the field's median, plus unrated[player] points. Where neither has one,
    unrated_draws is added to d.
    """
    lead, usual, d = matchup(games, **parameters)
    x = lead * (1 + math.exp(usual) / 2)
    return x / 2, d, -x / 2


@model(
    slope=Normal(0.834, 0.043),
    white_edge=Normal(46.9, 3),
    draws=Normal(1.32, 0.066),
    level=Normal(0.2, 0.031),
    mismatch=Normal(0.126, 0.19),
    event=Normal(0, 0.13),
    form=Normal(0, 23, dims="player"),
    style=Normal(0, 0.21, dims="player"),
    unrated=UNRATED,
    unrated_draws=UNRATED_DRAWS,
)
def ordered(games: Games, **parameters: Tensor) -> Tensor:
    """A second opinion on the same information: an ordered logit, in which a draw is a middling performance.

    With lead, usual and d as in `davidson`:

        x   = lead (2 + exp(usual))² / (4 + 4 exp(usual))
        cut = log(1 + exp(d))

        P(white) = logistic(x - cut),   P(black) = logistic(-x - cut),   P(draw) = the rest
    """
    lead, usual, d = matchup(games, **parameters)
    x = lead * (2 + math.exp(usual)) ** 2 / (4 + 4 * math.exp(usual))
    cut = math.softplus(d)
    white, black = -math.softplus(cut - x), -math.softplus(cut + x)
    return white, white + black + math.log(math.expm1(2 * cut)), black  # the rest, without subtracting


def matchup(
    games: Games,
    slope: Tensor,
    white_edge: Tensor,
    draws: Tensor,
    level: Tensor,
    mismatch: Tensor,
    event: Tensor,
    form: Tensor,
    style: Tensor,
    unrated: Tensor,
    unrated_draws: Tensor,
) -> tuple[Tensor, Tensor, Tensor]:
    """White's lead in log odds, and the log-weight of a draw: as is usual at this level, and in this game."""
    white, black = games.white, games.black
    gap = games.white_elo - games.black_elo
    guessed = unrated[white] * games.white_unrated - unrated[black] * games.black_unrated
    lead = slope * PER_ELO * (gap + guessed + white_edge + form[white] - form[black])

    mean_rating = math.clip((games.white_elo + games.black_elo) / 2, 1500, 2900)  # the trend stops with the data
    usual = draws + level * (mean_rating - 2700) / 100
    here = event + style[white] + style[black] + unrated_draws * (games.white_unrated * games.black_unrated)
    return lead, usual, usual - mismatch * math.tanh(gap / 200) ** 2 + here
