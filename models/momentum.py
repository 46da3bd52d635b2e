"""Does a win carry over? Does a player who must win draw less? A model that reads the standings can ask."""

from halfpoint.models import Games, Normal, Tensor, math, model
from halfpoint.models.davidson import davidson


@model(extends=davidson, streak=Normal(0, 0.15), chasing=Normal(0, 0.1), last_round=Normal(0, 0.25))
def momentum(
    games: Games, streak: Tensor, chasing: Tensor, last_round: Tensor, **others: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """`davidson`, with the last result, the gap to the leader and the last round.

    With last the score of a player's last game less ½, and behind their gap to the leader, up to 2 points:

        x = davidson's x + streak (last[white] - last[black])
        d = davidson's d + chasing (behind[white] + behind[black]) + last_round (if it is the last round)

        P(white) : P(draw) : P(black) = exp(x / 2) : exp(d) : exp(-x / 2)

    A streak above 0 means that a win carries over. A chasing below 0 means that those who trail draw less.

    Pick it to ask those questions of many events. One event is too short to answer them.
    """
    white, draw, black = davidson.log_weights(games, **others)
    so_far = games.so_far

    behind = math.minimum(so_far.white_behind, 2) + math.minimum(so_far.black_behind, 2)
    x = white - black + streak * (so_far.white_last - so_far.black_last)
    d = draw + chasing * behind + last_round * math.eq(so_far.rounds_left, 0)
    return x / 2, d, -x / 2
