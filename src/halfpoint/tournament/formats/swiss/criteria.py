"""What the Dutch system knows of a player, whom it lets meet, and what it would rather avoid."""

from typing import Any

import numpy as np

from halfpoint.system.jit import subroutine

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
        ("preference", np.uint8),  # those two, and any freedom from them, as a row of `COLOUR_COSTS`
        ("had_bye", np.bool_),  # or a forfeit win
    ],
    align=True,
)
MILD, STRONG, ABSOLUTE = 1, 2, 3

# The criteria as costs. Each outweighs any likely number of the next.
NEVER = 2**62
NO_BYE, FLOAT, FLOAT_FURTHER, STRANDED = 2**54, 2**47, 2**42, 2**39
TOP_COLOUR, COLOUR, STRONG_COLOUR = 2**35, 2**27, 2**19
DOWN_AGAIN, UP_AGAIN, DOWN_BEFORE, UP_BEFORE, EXCHANGE = 2**16, 2**14, 2**12, 2**10, 2**5


def _colour_costs() -> np.ndarray:
    """What it costs in colours for two players to meet, by the `preference` of each."""
    top, wants, need = np.mgrid[:2, -1:2, :4].reshape(3, -1)
    denied = np.minimum.outer(need, need) * np.equal.outer(wants, wants)
    costs = COLOUR * (denied >= MILD) + STRONG_COLOUR * (denied >= STRONG) + TOP_COLOUR * (denied == ABSOLUTE)
    return np.where((denied < ABSOLUTE) | np.logical_or.outer(top, top), costs, NEVER)


COLOUR_COSTS = _colour_costs()


@subroutine
def set_preference(player: Any, top: bool) -> None:
    """Work out which colour is due, and how strongly. Even an absolute need gives way in a game with a `top` scorer."""
    balance, last_two = player.balance, player.blacks & 3
    alternating = (2 * (last_two & 1) - 1) * (player.games > 0)
    repeated = (player.games > 1) & ((last_two == 0) | (last_two == 3))
    lopsided = abs(balance) > 1
    player.wants = -np.sign(balance) if lopsided | ((balance != 0) & ~repeated) else alternating
    player.need = ABSOLUTE if lopsided | repeated else (player.games > 0) + (balance != 0)
    player.preference = 12 * top + 4 * (player.wants + 1) + player.need


@subroutine
def colours_allow(a: Any, b: Any) -> bool:
    return COLOUR_COSTS[a.preference, b.preference] < NEVER


@subroutine
def upfloat_cost(player: Any) -> int:
    return UP_AGAIN * (player.up & 1) + UP_BEFORE * (player.up >> 1 & 1)


@subroutine
def has_white(own: Any, other: Any, white_first: bool) -> bool:
    if own.wants != other.wants:
        return own.wants > other.wants
    is_higher = (own.score, other.number) > (other.score, own.number)
    higher, lower = (own, other) if is_higher else (other, own)
    return _higher_has_white(higher, lower, white_first) == is_higher


@subroutine
def _higher_has_white(higher: Any, lower: Any, white_first: bool) -> bool:
    """Of two who want the same colour."""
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
