"""The real standings, as a table with each tie-break's values and the rule that split each tie."""

from functools import partial

import numpy as np
import pandas as pd

from halfpoint.data import limits
from halfpoint.data.event import Event
from halfpoint.data.formats.playoff import Verdict, playoff_games, verdict_on
from halfpoint.data.ledger import ledger
from halfpoint.data.rules import BY_RATING
from halfpoint.system.errors import InputError, listing
from halfpoint.system.notices import notify
from halfpoint.tournament.ranking.cards import Cards, deal
from halfpoint.tournament.ranking.field import Field
from halfpoint.tournament.ranking.order import LOWER_PLAYOFF, PLAYOFF, rank, steps
from halfpoint.tournament.ranking.places import among_level
from halfpoint.tournament.ranking.playoff import can_still_win
from halfpoint.tournament.ranking.tiebreaks import TIEBREAKS, mini_table


def has_tie_rules(event: Event) -> bool:
    if not (event.rules.tiebreaks or event.rules.playoff or event.counts["playoff"]):
        return False
    if len(event.players) > limits.MOST_PLAYERS:
        raise InputError(f"Tie-breaks take up to {limits.MOST_PLAYERS:,} players, not {len(event.players):,}.")
    return True


def ranked_on_points(event: Event, table: pd.DataFrame) -> pd.DataFrame:
    if not has_tie_rules(event):
        return table
    games = ledger(event)
    cards, _ = deal(games, event.players)
    return with_ties_broken(event, table, cards, Field.of(event), not games["waiting"].any())


def with_ties_broken(event: Event, table: pd.DataFrame, cards: Cards, field: Field, is_over: bool) -> pd.DataFrame:
    """Players who await a play-off share the best of their places, and `order` lists them as the tie-breaks would."""
    rules, table = event.rules, table.copy()
    leaders = set(table.index[table["rank"] == 1])
    games = [game for game in playoff_games(event.games) if game.players & leaders]
    playoff_is_due = games or (is_over and rules.playoff)
    decide = partial(can_still_win, rules.playoff, games, event.players) if playoff_is_due else None

    place, awaiting = np.zeros((len(table), 1), np.int32), np.zeros(len(table), bool)
    for rule, after in steps(cards, field, decide):
        if rule == "direct-encounter":
            table[rule] = mini_table(cards, place, field)[0][:, 0] / rules.scoring.per_point
        elif rule in TIEBREAKS and (field.ratings is not None or rule not in BY_RATING):
            table[rule] = TIEBREAKS[rule].in_points(cards, field)[:, 0]
        elif rule == PLAYOFF and (after == 0).sum() > 1:
            awaiting = after[:, 0] == 0
        if rule != "points":
            was_split = (among_level(after) < among_level(place))[:, 0]
            table.loc[was_split, "split_by"] = PLAYOFF if rule == LOWER_PLAYOFF else rule
        place = after

    if awaiting.any():
        table.loc[awaiting, "split_by"] = None
        notify("play-off", f"First place awaits a play-off between {listing(table.index[awaiting])}.")
    ranks = np.where(awaiting, 0, place[:, 0]) + 1
    for tie in field.open_playoffs:
        seats = list(tie.values())
        ranks[seats], table.loc[list(tie), "split_by"] = ranks[seats].min(), None
        notify("play-off", f"Place {ranks[seats[0]]} awaits a play-off between {listing(tie)}.")
    return table.assign(order=place[:, 0], rank=ranks)


def playoff_for_first(
    event: Event, pair: set[str], cards: Cards | None = None, field: Field | None = None
) -> Verdict | None:
    """Where it stands, if every game is over and both these players are in it."""
    games, tied = ledger(event), list[str]()
    if games["waiting"].any():
        return None

    def note(level: np.ndarray) -> np.ndarray:
        tied.extend(name for name, is_level in zip(event.players, level[:, 0], strict=True) if is_level)
        return level

    rank(cards or deal(games, event.players)[0], field or Field.of(event), note)
    return verdict_on(tied, event.rules.playoff, playoff_games(event.games)) if pair <= set(tied) else None
