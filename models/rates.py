"""Models in which every game has the same three chances."""

from halfpoint.models import Dirichlet, Games, Tensor, math, model


@model(rates=Dirichlet(1, dims="result"), players=2)
def iid_match(games: Games, rates: Tensor) -> Tensor:
    """Two players, and the same chances in every game, whatever the colours.

        (win, draw, loss) ~ Dirichlet(1, 1, 1), for the player who is named first
        each game         ~ Categorical(win, draw, loss)

    After w wins, d draws and l losses the posterior is Dirichlet(1 + w, 1 + d, 1 + l).

    Pick it for a long match between two engines, or to check a sampler against a closed form.
    """
    first_has_white = math.eq(games.white, 0)[:, None]
    return math.log(math.where(first_has_white, rates, rates[::-1]))


@model(rates=Dirichlet(1, dims="outcome"))
def base_rate(games: Games, rates: Tensor) -> Tensor:
    """The same chances by colour in every game, whoever plays.

        (white, draw, black) ~ Dirichlet(1, 1, 1)
        each game            ~ Categorical(white, draw, black)

    A model that can't beat this one has learnt nothing about the players.

    Pick it as the baseline of a comparison.
    """
    return math.log(rates)
