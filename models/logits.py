"""Multinomial logits with a White win as the reference, after Thanh-Thuy Dau (2022).

Coefficients are in natural units, and the priors are wide on each one's own scale.
"""

from halfpoint.models import Games, Normal, Tensor, model

INTERCEPT = Normal(0, 5, dims="versus_white")
PER_ELO_POINT = Normal(0, 0.02, dims="versus_white")
PER_HALF_MOVE = Normal(0, 0.1, dims="versus_white")
PER_SECOND = Normal(0, 0.005, dims="versus_white")


@model(intercept=INTERCEPT, rating_dif=PER_ELO_POINT)
def rating(games: Games, intercept: Tensor, rating_dif: Tensor) -> Tensor:
    """The outcome from the difference in ratings.

    For j = draw and j = black, with d White's rating minus Black's:

        log P(j) / P(white) = intercept[j] + rating_dif[j] d

    Pick it as the simplest model that uses ratings, on a large collection of games.
    """
    draw, black = (intercept[j] + rating_dif[j] * games.rating_dif for j in (0, 1))
    return 0, draw, black


@model(intercept=INTERCEPT, rating_dif=PER_ELO_POINT, turns=PER_HALF_MOVE)
def rating_turns(games: Games, intercept: Tensor, rating_dif: Tensor, turns: Tensor) -> Tensor:
    """The outcome from the difference in ratings and the length of the game.

    For j = draw and j = black, with d White's rating minus Black's and t the number of half-moves:

        log P(j) / P(white) = intercept[j] + rating_dif[j] d + turns[j] t

    The length is known only once a game is over, so this model describes games and can't forecast.

    Pick it to reproduce that analysis.
    """
    draw, black = (intercept[j] + rating_dif[j] * games.rating_dif + turns[j] * games.turns for j in (0, 1))
    return 0, draw, black


@model(intercept=INTERCEPT, rating_dif=PER_ELO_POINT, turns=PER_HALF_MOVE, move_time=PER_SECOND)
def rating_turns_time(games: Games, intercept: Tensor, rating_dif: Tensor, turns: Tensor, move_time: Tensor) -> Tensor:
    """The outcome from the difference in ratings, the length of the game and the clock.

    As `rating-turns`, with s the seconds on each clock at the start:

        log P(j) / P(white) = intercept[j] + rating_dif[j] d + turns[j] t + move_time[j] s

    Pick it to ask whether the clock adds anything to `rating-turns`.
    """
    draw, black = (
        intercept[j] + rating_dif[j] * games.rating_dif + turns[j] * games.turns + move_time[j] * games.move_time
        for j in (0, 1)
    )
    return 0, draw, black
