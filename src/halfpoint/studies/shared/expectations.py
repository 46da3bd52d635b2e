"""The rates that underlie some games under each draw of the parameters, free of the luck of the games themselves."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import CHOSEN_AT_THE_BOARD, KNOWN_ONLY_AFTERWARDS, played
from halfpoint.data.so_far.columns import with_standings
from halfpoint.inference.fit import Fit
from halfpoint.models import Model
from halfpoint.models.building.bound_model import structure_on
from halfpoint.studies.shared.forecastable import hindsight
from halfpoint.system.errors import InputError
from halfpoint.tournament.odds import panel, possible_games

DRAW_CHANCE, WHITES_SCORE, BEST_AGAINST_WORST = "Chance of a draw", "White's expected score", "Best against worst"
MOST_GAMES = 300
MOST_PLAYERS, OPPONENTS = 120, 8  # of a larger field, players from across it stand for the rest
_DRAWS_AT_ONCE = 250


def schedule_for(model: Model, event: Event) -> pd.DataFrame:
    """The games that the model can put a price on."""
    games = with_standings(event, structure_on(model, event).needs).games
    return played(games) if hindsight(model, event) else games[games["status"].isin(("played", "pending"))]


class Expectations:
    def __init__(self, model: Model, event: Event) -> None:
        self._event, schedule = event, schedule_for(model, event)
        # A game that nobody has played has no opening and no length.
        self._needs = structure_on(model, event).needs
        can_imagine = set(self._needs).isdisjoint((*CHOSEN_AT_THE_BOARD, *KNOWN_ONLY_AFTERWARDS))
        self.has_a_field = bool(event.format) and len(event.players) > 1 and can_imagine
        if schedule.empty and self.has_a_field:  # as before a Swiss is paired
            schedule = self._both_ways(self._trials)
        self._games = schedule.sample(MOST_GAMES, random_state=0) if len(schedule) > MOST_GAMES else schedule

    @property
    def quantities(self) -> list[str]:
        return [*[DRAW_CHANCE, WHITES_SCORE] * (not self._games.empty), *[BEST_AGAINST_WORST] * self.has_a_field]

    def under(self, fit: Fit, quantities: Sequence[str]) -> pd.DataFrame:
        """A row for each draw."""
        if self._games.empty:
            raise InputError(f"{self._event.name} has no games of which anything could be expected.")
        rates = {}
        if {DRAW_CHANCE, WHITES_SCORE}.intersection(quantities):
            white, draw, _ = fit.chances(self._games).mean(axis=0)
            rates = {DRAW_CHANCE: draw, WHITES_SCORE: white + draw / 2}
        if BEST_AGAINST_WORST in quantities:
            rates[BEST_AGAINST_WORST] = self._best_against_worst(fit)
        return pd.DataFrame({name: rates[name] for name in quantities})

    def _best_against_worst(self, fit: Fit) -> np.ndarray:
        """Under each draw, the best is whoever expects most against the field. They meet once with each colour."""
        trials = self._trials
        scores = self._scores(fit, self._trial_games)
        by_player = pd.DataFrame(scores).groupby(trials[:, 0]).mean().to_numpy()
        pairs = np.column_stack([by_player.argmax(axis=0), by_player.argmin(axis=0)])
        if len(self._players) <= OPPONENTS:  # every pair has been priced
            return scores[pairs[:, 0] * len(self._players) + pairs[:, 1], np.arange(fit.size)]
        parts = []
        for draws in np.array_split(np.arange(fit.size), -(-fit.size // _DRAWS_AT_ONCE)):
            distinct, which = np.unique(pairs[draws], axis=0, return_inverse=True)
            parts.append(self._scores(fit.take(draws), self._both_ways(distinct))[which, np.arange(len(draws))])
        return np.concatenate(parts)

    @cached_property
    def _players(self) -> list[str]:
        return panel(self._event, MOST_PLAYERS)

    @cached_property
    def _trials(self) -> np.ndarray:
        """Each player against each of a few opponents, by their places in `_players`."""
        opponents = np.unique(np.linspace(0, len(self._players) - 1, OPPONENTS).round().astype(int))
        return np.array([(own, other) for own in range(len(self._players)) for other in opponents])

    @cached_property
    def _trial_games(self) -> pd.DataFrame:
        return self._both_ways(self._trials)

    def _both_ways(self, pairs: np.ndarray) -> pd.DataFrame:
        own, other = np.array(self._players, object)[pairs.T]
        return possible_games(self._event, [*own, *other], [*other, *own], self._needs)

    @staticmethod
    def _scores(fit: Fit, both_ways: pd.DataFrame) -> np.ndarray:
        """The first player's expected score over both colours, as an array (pair, draw)."""
        as_white, as_black = np.split(fit.chances(both_ways), 2)
        return (as_white[:, 0] + as_black[:, 2] + (as_white[:, 1] + as_black[:, 1]) / 2) / 2
