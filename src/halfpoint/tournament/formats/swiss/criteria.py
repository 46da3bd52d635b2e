"""What the Dutch system knows of a player, whom it lets meet, and what it would rather avoid."""

from typing import Any

import numpy as np

from halfpoint.system.jit import compiled

PLAYER = np.dtype(
    [
        ("number", np.int32),  # in the starting list, from 0
        ("score", np.int32),
        ("games", np.int32),
        ("balance", np.int32),  # Whites less Blacks
        ("blacks", np.int64),  # a bit for each game, the latest lowest
        ("down", np.int64),  # a bit for each round in which they met a lower score, or none
        ("up", np.int64),
        ("wants", np.int8),  # 1 for White, -1 for Black
        ("need", np.int8),  # how strongly
        ("top", np.bool_),  # over half the points, before the last round
        ("had_bye", np.bool_),  # or a forfeit win
    ],
    align=True,
)
MILD, STRONG, ABSOLUTE = 1, 2, 3

# The criteria as costs. Each outweighs any likely number of the next.
NO_BYE, FLOAT, FLOAT_FURTHER, STRANDED = 2**54, 2**47, 2**42, 2**39
TOP_COLOUR, COLOUR, STRONG_COLOUR = 2**35, 2**27, 2**19
DOWN_AGAIN, UP_AGAIN, DOWN_BEFORE, UP_BEFORE, EXCHANGE = 2**16, 2**14, 2**12, 2**10, 2**5


@compiled
def set_preference(player: Any) -> None:
    last_two = player.blacks & 3
    player.wants = 0 if player.games == 0 else 1 if last_two & 1 else -1
    if abs(player.balance) > 1:
        player.wants, player.need = -np.sign(player.balance), ABSOLUTE
    elif player.games > 1 and last_two in (0, 3):
        player.need = ABSOLUTE
    elif player.balance:
        player.wants, player.need = -player.balance, STRONG
    else:
        player.need = MILD if player.games else 0


@compiled
def colours_allow(a: Any, b: Any) -> bool:
    return a.wants != b.wants or min(a.need, b.need) < ABSOLUTE or a.top or b.top


@compiled
def pair_cost(higher: Any, lower: Any) -> int:
    cost = 0
    if higher.wants != 0 and higher.wants == lower.wants:
        denied = min(higher.need, lower.need)
        cost = COLOUR + STRONG_COLOUR * (denied >= STRONG) + TOP_COLOUR * (denied == ABSOLUTE)
    if higher.score > lower.score:
        cost += UP_AGAIN * (lower.up & 1) + UP_BEFORE * (lower.up >> 1 & 1)
    return cost


@compiled
def higher_has_white(higher: Any, lower: Any, white_first: bool) -> bool:
    if higher.wants != lower.wants:
        return higher.wants > lower.wants
    if higher.wants == 0:
        return white_first == (higher.number % 2 == 0)
    if higher.need != lower.need:
        return (higher.wants > 0) == (higher.need > lower.need)
    if higher.need == ABSOLUTE and abs(higher.balance) != abs(lower.balance):
        return (higher.wants > 0) == (abs(higher.balance) > abs(lower.balance))
    for game in range(min(higher.games, lower.games, 62)):  # alternate from when their colours last differed
        if (higher.blacks ^ lower.blacks) >> game & 1:
            return higher.blacks >> game & 1 == 1
    return higher.wants > 0
