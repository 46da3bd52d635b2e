"""The games of an event that score, with what each has scored under its rules."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import EXTRA_POINTS, SCORING, armageddon_winners
from halfpoint.data.results import DRAW, HALVES
from halfpoint.data.rules import Scoring
from halfpoint.system.errors import InputError


def ledger(event: Event, with_due: bool = False) -> pd.DataFrame:
    """The games that score, with `white_score` and `black_score` so far, and whether more is `waiting`.

    A draw whose armageddon has not been played is waiting, as a pending game is. `with_due` counts byes to come.
    """
    return _ledger(event, with_due).copy(deep=False)


@lru_cache(32)  # the plan, the proofs and the views of one forecast all ask
def _ledger(event: Event, with_due: bool) -> pd.DataFrame:
    if event.phases:
        return _of_phases(event, with_due)
    everything, scoring = event.games, event.rules.scoring
    everything["status"] = everything["status"].replace(["absent", "due"] if with_due else ["absent"], "unplayed")
    games = everything[everything["status"].isin(SCORING)]
    halves = np.array([*HALVES.values(), (3, 3)])[pd.Index(list(HALVES)).get_indexer(games["result"])]
    scores = np.array(scoring.units(scoring.loss, scoring.draw, scoring.win, 0))[halves]
    unplayed = (games["status"] == "unplayed").to_numpy()[:, None]
    scores[(halves == 0) & unplayed] = 0  # only playing earns a loss's points
    if "allocated" in games:
        scores[games["allocated"].eq(True).to_numpy(), 0] = scoring.units(scoring.allocated_bye)[0]
    waiting = (games["status"] == "pending").to_numpy(copy=True)
    if scoring.armageddon:
        winner = armageddon_winners(everything)[games.index].to_numpy()
        prevailed = scoring.units(scoring.armageddon_win, scoring.armageddon_loss)
        scores[winner == "white"], scores[winner == "black"] = prevailed, prevailed[::-1]
        waiting |= (games["result"] == DRAW).to_numpy() & (winner == "")
    away = unplayed & (halves < 2)
    if "allocated" not in games and scoring.bye:  # then a bye that is worth the allocated one is taken for it
        away[(games["black"] == "").to_numpy() & (scores[:, 0] == scoring.units(scoring.bye)[0]), 0] = False
    return _with_extra_in_units(games, scoring).assign(
        white_score=scores[:, 0],
        black_score=scores[:, 1],
        waiting=waiting,
        white_away=away[:, 0],
        black_away=away[:, 1],
    )


def _of_phases(event: Event, with_due: bool) -> pd.DataFrame:
    """Each phase scores by its own rules, and then by its weight."""
    parts, first_row = [], 0
    tables = [(phase, group) for phase in event.phases for group in phase.groups]
    for phase, group in tables:
        games, worth = ledger(group, with_due), phase.worth(event.rules.scoring)
        scores = {name: games[name] * worth for name in games.filter(regex="^(white|black)_(score|extra)$")}
        parts.append(
            games.assign(**scores, round=games["round"] + phase.rounds_before).set_axis(games.index + first_row)
        )
        first_row += len(group.games)
    games = pd.concat(parts)
    return games.fillna(dict.fromkeys(games.columns.intersection(["white_extra", "black_extra"]), 0))


def _with_extra_in_units(games: pd.DataFrame, scoring: Scoring) -> pd.DataFrame:
    if not set(EXTRA_POINTS) <= set(games):
        return games
    units = (
        games[list(EXTRA_POINTS)].apply(pd.to_numeric, errors="coerce").fillna(0).to_numpy(float) * scoring.per_point
    )
    if not np.allclose(units, units.round()) or abs(units).max(initial=0) > 100 * scoring.per_point:
        raise InputError(f"Extra points must be multiples of {1 / scoring.per_point:g}, and no more than 100.")
    return games.assign(white_extra=units[:, 0].round(), black_extra=units[:, 1].round())


def numbered(games: pd.DataFrame, players: Sequence[str]) -> np.ndarray:
    """The players of each game as positions in the roster (game, side). Nobody is -1."""
    roster = pd.Index(players, dtype="str")
    return np.stack([roster.get_indexer(games[side]) for side in ("white", "black")], axis=1)
