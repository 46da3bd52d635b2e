"""Play an event out under a posterior's odds, once it is known that it can be."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.event import Event
from halfpoint.data.formats import table as data_formats
from halfpoint.data.games import EXTRA_POINTS
from halfpoint.data.ledger import ledger
from halfpoint.data.results import CHANCES
from halfpoint.data.so_far.columns import with_standings
from halfpoint.system.errors import InputError, for_the_shell
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.goals.goal import Goal
from halfpoint.tournament.odds import Odds
from halfpoint.tournament.ranking.cards import totals
from halfpoint.tournament.settings import SimSettings
from halfpoint.tournament.simulation.plan import BATCHES
from halfpoint.tournament.simulation.run import run_plan
from halfpoint.tournament.simulation.tally import Tally


def check_playable(event: Event) -> None:
    """Refuse what can't be simulated, before any time goes into fitting."""
    for first, second in _doubles(event)[:1]:
        raise InputError(
            f"'{first}' and '{second}' look like one player spelt two ways: they never met or played in the same "
            f"round. If so, add --alias {for_the_shell(f'{second}={first}')}. "
            "If not, give their FIDE ids or list their game."
        )
    for question in event.questions[:1]:
        raise InputError(str(question))
    format_of(event).check(event)
    as_ranked = event.as_ranked
    if EXTRA_POINTS[0] in as_ranked.games and (totals(ledger(as_ranked), as_ranked.players) < 0).any():
        raise InputError(
            f"A penalty leaves a {event.shape.side} of {event.name} below zero, which a forecast can't follow."
        )
    if (pending := event.counts["pending"]) > limits.MOST_PENDING:
        raise InputError(
            f"{event.name} has {pending:,} games to come, past a forecast's limit of {limits.MOST_PENDING:,}."
        )


@lru_cache(1)  # a forecast checks its event before the fit, and again after
def _doubles(event: Event) -> list[tuple[str, str]]:
    return [pair for table in event.tables for pair in data_formats.format_of(table.shape).doubles(table.as_read)]


def chances_of_goals(event: Event, odds: Odds, settings: SimSettings, batches: int = BATCHES) -> pd.DataFrame:
    """Just the expected points and the chance of each goal, as a whole forecast would give them."""
    goals, rules = list(settings.goals(event).values()), event.rules
    if len(goals) == 1 and rules.playoff_first and any(stage.decisive for stage in rules.playoff):
        event = event.under(replace(rules, tiebreaks=()))  # they could only order the lower places
    tally, errors = run_plan(format_of(event).plan(event, odds), goals, settings.sims, settings.seed, batches)
    return means_table(event, tally, errors, goals).sort_values("p_win", ascending=False, kind="stable")


def next_round(event: Event, odds: Odds) -> pd.DataFrame:
    """The chances in each listed game of the round after the last, or between teams in each match."""
    if event.has_matches:
        pending = format_of(event).plan(event, odds).pending
        games, chances = pending.games, pending.mean
    else:
        games = with_standings(event, odds.columns_read).games
        games = games[(games["status"] == "pending") & (games["round"] == event.reached + 1).fillna(False)]
        chances = odds.chances(games).mean(axis=2)
    table = games[["round", "white", "black"]].assign(**dict(zip(CHANCES, chances.T, strict=True)))
    return table[(table["round"] == event.reached + 1).fillna(False)]


def means_table(event: Event, tally: Tally, errors: pd.DataFrame, goals: Sequence[Goal]) -> pd.DataFrame:
    table = pd.concat([pd.DataFrame(tally.means(goals)), errors.add_suffix("_se")], axis=1)
    table[["expected_points", "expected_points_se"]] /= event.as_ranked.rules.scoring.per_point
    return table.set_axis(pd.Index(event.as_ranked.players, name="name"))
