"""An event's games in the order of play: in steps, within each of which the games are played at the same time."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats.table import format_of
from halfpoint.data.games import (
    OWN_EVENT,
    OWN_ROUND,
    PAIR,
    SIDES,
    by_pair,
    numbers_in,
    outcomes,
    players_in,
    seats,
    text_in,
)
from halfpoint.data.ledger import ledger, numbered
from halfpoint.system.errors import InputError, plural

MOST_CLASHES = 0.05  # the share of seats whose player has another opponent in that round, in what passes for one event
_PAIRING_EFFORT = 20_000  # games looked at, in the search for each round's fullest pairing


@dataclass(frozen=True, eq=False)
class InOrder:
    """Points are counted by seat. The seats of one table compete, and are numbered together.

    A table is the event; or one event of a collection; or in a knockout, one match.
    """

    games: pd.DataFrame  # the ledger
    step: np.ndarray
    rounds_left: np.ndarray  # NaN where the event's length is not known
    seat: np.ndarray  # (game, side), with -1 for nobody
    table: np.ndarray  # of each seat
    player: np.ndarray  # (game, side): whose last result counts, with -1 for nobody
    per_point: int  # the ledger's units

    @cached_property
    def steps(self) -> list[np.ndarray]:
        """The positions of each step's games."""
        return [rows for _, rows in sorted(pd.Series(self.step).groupby(self.step).indices.items())]

    @cached_property
    def points(self) -> np.ndarray:
        """(game, side), with any penalty or bonus."""
        units = self.games[["white_score", "black_score"]].to_numpy(float)
        extra = self.games[["white_extra", "black_extra"]].to_numpy(float) if "white_extra" in self.games else 0
        return (units + extra) / self.per_point

    @cached_property
    def margin(self) -> np.ndarray:
        """White's score less ½, or NaN for a game that has not been played over the board."""
        return np.where(self.games["status"] == "played", (1 - outcomes(self.games)) / 2, np.nan)


@lru_cache(4)
def in_order(event: Event) -> InOrder:
    if event.phases:
        raise InputError(f"games.so_far has one table's standings, and {event.name} has several phases.")
    if event.shape.teams:
        raise InputError(f"games.so_far has the standings of players, and {event.name} is between teams.")
    games, is_a_match = ledger(event, with_due=True), len(event.players) == 2
    events = _events_in(games)
    if is_a_collection(event):
        games["round"] = numbers_in(games, OWN_ROUND).astype("Int64")
    if is_a_match and not is_a_collection(event):
        rounds = games["round"].ffill().fillna(0).rank(method="first").to_numpy(int)
    else:
        rounds = _rounds_of(games, events, event.name)
    listed = by_pair(games).assign(round=rounds, event=events)
    meeting = listed.groupby(["event", "round", *PAIR]).cumcount().to_numpy()
    who = numbered(games, event.players)
    players = _numbered_together(events, who)[0] if events.any() else who

    if format_of(event.shape).scores_by_pairing:
        tables = listed.groupby(["round", *PAIR]).ngroup().to_numpy()
        rounds_left = listed["round"].map(event.shape.games_in).to_numpy(float) - 1 - meeting
    else:
        tables, rounds_left = events, _lengths(event, listed) - rounds
    step = rounds * (meeting.max(initial=0) + 1) + meeting
    seat, table = _numbered_together(tables, who)
    return InOrder(games, step, rounds_left.clip(min=0), seat, table, players, event.rules.scoring.per_point)


def rounds_in_order(event: Event) -> pd.Series:
    """The round of each game that scores, with one given to each game to come that has none."""
    games = ledger(event, with_due=True)
    return pd.Series(_with_rounds_for_the_rest(games), games.index, "Int64")


def is_a_collection(event: Event) -> bool:
    return bool((text_in(event.games, OWN_EVENT) != "").any())


def _events_in(games: pd.DataFrame) -> np.ndarray:
    return pd.factorize(text_in(games, OWN_EVENT))[0]


def _lengths(event: Event, listed: pd.DataFrame) -> np.ndarray:
    """Of each game's event. A collection is taken to hold its events whole."""
    if is_a_collection(event):
        return listed.groupby("event")["round"].transform("max").to_numpy(float)
    is_open = event.rounds is None or any(question.is_of_the_length for question in event.questions)
    return np.full(len(listed), np.nan if is_open else event.rounds, float)


def _numbered_together(groups: np.ndarray, who: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A number for each player of each group (game, side), and the group of each number."""
    size, numbers = who.max(initial=0) + 1, np.full(who.shape, -1)
    distinct, numbers[who >= 0] = np.unique((groups[:, None] * size + who)[who >= 0], return_inverse=True)
    return numbers, distinct // size


def _rounds_of(games: pd.DataFrame, events: np.ndarray, name: str) -> np.ndarray:
    if lacking := int((games["round"].isna() & (games["status"] == "played")).sum()):
        raise InputError(
            f"games.so_far needs the order of the games, and {name} gives no round for {plural(lacking, 'game')}. "
            "Add a column `round`."
        )
    met = by_pair(games.assign(event=events)).dropna(subset="round").drop_duplicates(["event", "round", *PAIR])
    sat = seats(met, shared=["event", "round"]).query("name != ''")
    if (clashes := sat.duplicated(["event", "round", "name"])).mean() > MOST_CLASHES:
        first = sat[clashes].iloc[0]
        raise InputError(
            f"games.so_far needs each event's standings, but {first['name']} has several opponents in round "
            f"{first['round']}, as do others. Give each event a name of its own in the column `event`."
        )
    return _with_rounds_for_the_rest(games)


def _with_rounds_for_the_rest(games: pd.DataFrame) -> np.ndarray:
    """Games to come whose rounds are not known fill the first rounds in which both their players are free."""
    rounds, rng = games["round"].to_numpy(int, na_value=0, copy=True), np.random.default_rng(0)
    pairs, left = games[list(SIDES)].to_numpy(object), np.flatnonzero(games["round"].isna())
    for number in count(1):
        if not len(left):
            break
        busy = players_in(games[rounds == number])
        tries = range(min(_PAIRING_EFFORT // len(left) + 1, 50))
        rounds[max((_playable(pairs, rng.permutation(left), set(busy)) for _ in tries), key=len)] = number
        left = left[rounds[left] == 0]
    return rounds


def _playable(pairs: np.ndarray, candidates: np.ndarray, busy: set[str]) -> list[int]:
    chosen = []
    for row in candidates.tolist():
        if busy.isdisjoint(pairs[row]):
            busy.update(filter(None, pairs[row]))
            chosen.append(row)
    return chosen
