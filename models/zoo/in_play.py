"""A classical game that is under way. `forecast` uses it by itself, for each unfinished game that has an eval.

scripts/estimate_in_play.py estimated the priors.
"""

from halfpoint.models import Games, Normal, Tensor, math, model


@model(
    lead_fades=Normal(0.438, 0.066),
    early_edge=Normal(-0.139, 0.21),
    late_edge=Normal(2.43, 0.31),
    clock=Normal(0.491, 0.071),
    draws_fade=Normal(0.488, 0.15),
    dries_up=Normal(0.385, 0.28),
    dries_late=Normal(0.734, 0.16),
    early_imbalance=Normal(1.8, 0.17),
    late_imbalance=Normal(-0.921, 0.2),
)
def in_play(
    games: Games,
    lead_fades: Tensor,
    early_edge: Tensor,
    late_edge: Tensor,
    clock: Tensor,
    draws_fade: Tensor,
    dries_up: Tensor,
    dries_late: Tensor,
    early_imbalance: Tensor,
    late_imbalance: Tensor,
) -> tuple[Tensor, Tensor, Tensor]:
    """A game in play: it starts at its pre-game chances, and the board takes over as the moves go by.

    With e = asinh(eval), t the half-moves over 80, b rising from 0 to 1 over the first ten moves, and c the log of
    White's clock over Black's, a minute added to each:

        x = (1 - lead_fades t) pregame_lead + (early_edge b + late_edge t) e + clock b c
        d = (1 - draws_fade t) pregame_draws + dries_up t + dries_late t²
            - early_imbalance b (|e| - 0.2) - late_imbalance t |e|

        P(white) : P(draw) : P(black) = exp(x / 2) : exp(d) : exp(-x / 2)

    pregame_lead and pregame_draws are x and d before the first move. A forecast takes them from its own fit, and
    otherwise they come from the ratings.
    """
    # A pawn more matters less to a player who is already five up. Mate counts as twenty.
    e = math.arcsinh(math.clip(games.eval, -20, 20))
    t = math.minimum(games.ply, 120) / 80
    b = math.minimum(games.ply / 20, 1)  # an eval says little in the opening's first moves
    c = math.log((games.white_clock + 60) / (games.black_clock + 60))

    x = (1 - lead_fades * t) * games.pregame_lead + (early_edge * b + late_edge * t) * e + clock * b * c

    # A level game drifts towards a draw, and an unbalanced one away from it. White usually has about 0.2.
    drift = dries_up * t + dries_late * t**2
    imbalance = early_imbalance * b * (abs(e) - 0.2) + late_imbalance * t * abs(e)
    d = (1 - draws_fade * t) * games.pregame_draws + drift - imbalance
    return x / 2, d, -x / 2
