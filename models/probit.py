"""Glenn and David's model of paired comparisons with ties (1960), which TrueSkill uses.

The priors are centred on its mode for classical games of 2014 to 2018 between players over 2450.
"""

from halfpoint.models import Games, LogNormal, Normal, Tensor, math, model


@model(
    noise=LogNormal(5.44, 0.15),
    white_edge=Normal(50, 10),
    margin=LogNormal(-0.09, 0.12),
    level=Normal(0.14, 0.03),
    form=Normal(0, 25, dims="player"),
    unrated=Normal(0, 200, dims="player"),
)
def probit(
    games: Games, noise: Tensor, white_edge: Tensor, margin: Tensor, level: Tensor, form: Tensor, unrated: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """White outplays Black by a normal amount, and the game is drawn if that is within a margin.

        x   = (gap + white_edge + form[white] - form[black]) / noise
        cut = margin exp(level (mean rating - 2700) / 100)

        P(white) = Φ(x - cut),   P(black) = Φ(-x - cut),   P(draw) = the rest

    Φ is the normal distribution function. The gap in ratings, white_edge, form and noise are in Elo points. A player
    with no rating gets the field's median, plus unrated[player] points.

    Pick it to compare with TrueSkill or Thurstone's model, or as the textbook case of a latent normal performance.
    """
    white, black = games.white, games.black
    gap = games.white_elo - games.black_elo
    guessed_gap = unrated[white] * games.white_unrated - unrated[black] * games.black_unrated

    x = (gap + guessed_gap + white_edge + form[white] - form[black]) / noise
    cut = margin * math.exp(level * ((games.white_elo + games.black_elo) / 2 - 2700) / 100)

    # The draw is worked out from the weaker player's side, where the two chances are small and lose no digits.
    draw = phi(cut - abs(x)) - phi(-cut - abs(x))
    return math.log(phi(x - cut)), math.log(draw), math.log(phi(-x - cut))


def phi(z: Tensor) -> Tensor:
    return math.erfc(-z / 2**0.5) / 2
