"""A logit on all that is known once the opening is on the board."""

from halfpoint.models import Games, Normal, Tensor, math, model


@model(
    intercept=Normal(0, 2.5, dims="versus_white"),
    rating_dif=Normal(0, 0.01, dims="versus_white"),
    rating_mean=Normal(0, 0.005, dims="versus_white"),
    rating_gap=Normal(0, 0.005, dims="versus_white"),
    clock=Normal(0, 0.5, dims="versus_white"),
    opening=Normal(0, 0.15, dims=("opening_family", "versus_white")),
)
def pregame(
    games: Games,
    intercept: Tensor,
    rating_dif: Tensor,
    rating_mean: Tensor,
    rating_gap: Tensor,
    clock: Tensor,
    opening: Tensor,
) -> Tensor:
    """Ratings, the time control and the opening's family, for online games.

    For j = draw and j = black, with d White's rating minus Black's, m their mean, and s the seconds that
    a player has for forty moves:

        log P(j) / P(white) = intercept[j] + rating_dif[j] d + rating_mean[j] (m - 1500) + rating_gap[j] |d|
                              + clock[j] log2((s + 15) / 600) + opening[family, j]

    The prior shrinks each family towards zero, and a family that was never seen keeps that prior.

    Pick it for many online games, whose openings and time controls are known.
    """
    d = games.rating_dif[:, None]
    m = (games.white_rating + games.black_rating)[:, None] / 2
    s = (games.move_time + 40 * games.increment)[:, None]
    ratings = rating_dif * d + rating_mean * (m - 1500) + rating_gap * abs(d)
    logit = intercept + ratings + clock * math.log2((s + 15) / 600) + opening[games.opening_family]
    return 0, logit[:, 0], logit[:, 1]
