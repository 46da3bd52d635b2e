"""A classical game that is under way. `forecast` uses it by itself, for each unfinished game that has an eval.

scripts/estimate_in_play.py estimated the priors.
"""

from halfpoint.models import Games, Normal, Tensor, math, model


@model(
    lead_fades=Normal(0.395, 0.067),
    early_edge=Normal(1.16, 0.18),
    late_edge=Normal(0.854, 0.21),
    clock=Normal(0.478, 0.071),
    draws_fade=Normal(0.486, 0.15),
    dries_up=Normal(1.41, 0.3),
    dries_late=Normal(0.382, 0.18),
    opened=Normal(-0.234, 0.065),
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
    opened: Tensor,
) -> tuple[Tensor, Tensor, Tensor]:
    """A game in play: it starts at its pre-game chances, and the board takes over as the moves go by.

    With e = asinh(eval - 0.1), t the half-moves over 80, b rising from 0 to 1 over the first five moves, and c the log
    of White's clock over Black's, a minute added to each:

        x = (1 - lead_fades t) pregame_lead + clock b c
        d = (1 - draws_fade t) pregame_draws + opened b + dries_up t + dries_late t²
        g = early_edge b + late_edge t

        P(white) : P(draw) : P(black) = exp(x / 2 + g max(e, 0)) : exp(d) : exp(-x / 2 + g max(-e, 0))

    pregame_lead and pregame_draws are x and d before the first move. A forecast takes them from its own fit, and
    otherwise they come from the ratings.

    Pick it only to refit it to positions of your own. A forecast uses it by itself.
    """
    # A pawn more matters less to a player who is already five up. Mate counts as twenty.
    e = math.arcsinh(math.clip(games.eval, -20, 20) - 0.1)
    t = math.minimum(games.ply, 120) / 80
    b = math.minimum(games.ply / 10, 1)  # an eval says little in the first few moves
    c = math.log((games.white_clock + 60) / (games.black_clock + 60))

    # A level game: the ratings count for less and less, and it drifts towards a draw.
    x = (1 - lead_fades * t) * games.pregame_lead + clock * b * c
    d = (1 - draws_fade * t) * games.pregame_draws + opened * b + dries_up * t + dries_late * t**2

    # An advantage adds only to its owner's weight, so a worse eval can never help a player.
    g = early_edge * b + late_edge * t
    return x / 2 + g * math.maximum(e, 0), d, -x / 2 + g * math.maximum(-e, 0)
