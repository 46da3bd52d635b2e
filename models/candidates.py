"""The model that Stats in the Wild used for the 2022 Candidates."""

from halfpoint.models import Games, Normal, Tensor, model


@model(
    intercept=Normal(0, 1, dims="outcome"),
    strength=Normal(0, tau=5, dims=("player", "outcome")),
)
def candidates(games: Games, intercept: Tensor, strength: Tensor) -> Tensor:
    """Player strengths under tight priors, learnt from the event alone.

    For each outcome j (White wins, draw, Black wins):

        weight[j] = exp(intercept[j] + strength[white, j] - strength[black, j])
        P(j)      = weight[j] / the sum of the three weights

    The original is in JAGS, whose dnorm(0, 5) takes a precision: tau = 5 is sigma = 0.447.

    Pick it to reproduce that analysis, or to show a class how much a tight prior decides.
    """
    return intercept + strength[games.white] - strength[games.black]
