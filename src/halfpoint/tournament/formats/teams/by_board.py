"""Play a team event's listed matches board by board, for what depends on each player's own games.

A forecast of the teams has no need of that, and rolls only each match's score.
"""

from collections import Counter
from functools import cached_property

import numpy as np

from halfpoint.data.squads import GAME_POINTS, LEAD_RANGE
from halfpoint.system.errors import InputError
from halfpoint.tournament.formats.teams.listed import Boards, PendingMatches, as_games
from halfpoint.tournament.simulation.games import Games

MOST_TRIES = 20_000  # at a match that has to end in some way


class BoardByBoard:
    def __init__(self, pending: PendingMatches, boards: Boards) -> None:
        self._pending, self._boards = pending, boards

    def play(self, ways: np.ndarray, draws: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, list[Games]]:
        """The way that each match ends, and its games. They replace the `ways` given."""
        ways, by_step = ways.copy(), dict[tuple[int, float], list[np.ndarray]]()
        for at, match, step in self._in_order:
            games, lead = self._within(match, draws, rng)
            ways[at] = self._pending.leads[0] - lead
            by_step.setdefault(step, []).append(games)
        return ways, [as_games(number, np.concatenate(own, axis=1)) for (_, number), own in by_step.items()]

    @cached_property
    def _in_order(self) -> list[tuple[int, dict, tuple[int, float]]]:
        """Each match by round, with its position, and a step in which neither of its teams has another."""
        matches, steps, in_order = self._pending.games.reset_index(drop=True), Counter[str](), []
        for at, match in matches.astype({"round": float}).sort_values("round", kind="stable").to_dict("index").items():
            steps[match["white"]] = steps[match["black"]] = step = max(steps[match["white"]], steps[match["black"]]) + 1
            in_order.append((at, match, (step, match["round"])))
        return in_order

    def _within(self, match: dict, draws: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Play it again in each lane until the first team's lead is in the range that is assumed."""
        least, most = (match[name] for name in LEAD_RANGE)
        so_far = match[GAME_POINTS[0]] - match[GAME_POINTS[1]]
        games, lead = self._boards.roll_listed(match, draws, rng)
        for _ in range(MOST_TRIES):
            if not len(lanes := np.flatnonzero((so_far + lead < least) | (so_far + lead > most))):
                return games, so_far + lead
            games[..., lanes], lead[lanes] = self._boards.roll_listed(match, draws[lanes], rng)
        raise InputError(
            f"What is assumed of {match['white']} - {match['black']} is too unlikely to be played board by board."
        )
