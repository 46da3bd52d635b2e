"""`Event`: who plays, what has happened, and what is still to come."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data import limits
from halfpoint.data.bulletin import Seeding
from halfpoint.data.cleaning.names import probable_doubles
from halfpoint.data.cleaning.statuses import report_unfitted
from halfpoint.data.formats.bracket import with_games_due
from halfpoint.data.formats.mini_matches import MiniMatch, mini_matches
from halfpoint.data.formats.round_robin import complete, report_gaps
from halfpoint.data.formats.swiss import with_absences
from halfpoint.data.formats.withdrawals import Withdrawals, forfeited
from halfpoint.data.results import PENDING
from halfpoint.data.rules import Rules
from halfpoint.data.shape import SCORING, Shape
from halfpoint.data.what_if import with_assumed
from halfpoint.system.cache import digest
from halfpoint.system.errors import InputError, whole_number

FIRST_COLUMNS = [
    "round",
    "white",
    "black",
    "result",
    "status",
    "white_rating",
    "black_rating",
    "colours_known",
]
KNOWN_ONLY_AFTERWARDS = ("turns", "victory_status", "termination", "last_move_at", "winner")
_CHOSEN_AT_THE_BOARD = ("opening_name", "opening_family", "opening_eco", "opening_ply", "variation")


@dataclass(frozen=True, eq=False, repr=False)
class Event:
    """Games, and the tournament that they belong to if there is one. `halfpoint.load` makes it.

    It is immutable, and holds only what its source said. The pairings still to come are worked out
    from that, so `after_round` can't leak anything through them.
    """

    name: str
    _roster: tuple[str, ...]
    _records: pd.DataFrame
    _shape: Shape = field(default_factory=Shape)
    _notices: tuple[str, ...] = ()
    _ratings: Mapping[str, float] = field(default_factory=dict)
    rules: Rules = field(default_factory=Rules)
    _withdrawals: Withdrawals = field(default_factory=Withdrawals)
    rapid_ratings: Mapping[str, float] = field(default_factory=dict)
    _seeding: Seeding = field(default_factory=Seeding)
    _files: tuple[Path, ...] = field(default=(), compare=False)  # all that were read to make it
    _final: bool = False  # whether the records already hold the whole schedule

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {status}" for status, count in self.counts.items() if count)
        head = f"<Event {self.name!r}: {len(self.players):,} players; {counts or 'no games'}>"
        return "\n".join([head, *self.notices])

    @property
    def format(self) -> str | None:
        """None if the games don't settle it, or are no tournament."""
        return self._shape.format

    @property
    def rounds(self) -> int | None:
        return self._shape.rounds

    @property
    def players(self) -> tuple[str, ...]:
        return self._completed[0]

    @property
    def games(self) -> pd.DataFrame:
        """A row for each game. Only those whose `status` is `played` are fitted.

        The others are `unplayed` (a forfeit, or a bye with "" as Black), `pending`, `due` (a bye to
        come), `absent` (from a round of a Swiss), `armageddon`, `playoff` or `annulled`.
        """
        return self._completed[1].copy(deep=False)

    @property
    def notices(self) -> tuple[str, ...]:
        """All that was merged, dropped or assumed."""
        return self._notices + self._completed[2]

    @property
    def counts(self) -> dict[str, int]:
        found = self._completed[1]["status"].replace("armageddon", "playoff").value_counts()
        return {status: int(found.get(status, 0)) for status in (*SCORING, "playoff")}

    @property
    def ratings(self) -> pd.Series:
        """Each player's rating: as stated, or else the median over their games. NaN if they have none."""
        return self._known_ratings.reindex(list(self.players))

    @property
    def reached(self) -> int:
        """The last round that has a result."""
        rounds = self._records["round"][
            self._records["status"].isin(("played", "unplayed")) & (self._records["black"] != "")
        ]
        return int(rounds.fillna(0).to_numpy().max(initial=0))

    @property
    def _listed(self) -> int:
        """How many games the source itself lists."""
        return len(self._records)

    @cached_property
    def _doubles(self) -> list[tuple[str, str]]:
        """Pairs of names that are probably one person. In a Swiss people do come and go, so it asks for more."""
        if self.format == "swiss" and not self._seeding.numbered:
            return probable_doubles(self._records, 0.85)
        return probable_doubles(self._records, 0.6) if self._shape.all_play_all else []

    def _assuming(self, *results: str) -> "Event":
        """The event with results such as "Caruana beats Nepo" entered, each for that pair's next game."""
        games, notices = self.games, list(self.notices)
        for text in results:
            games = with_assumed(games, self.players, text, notices)
        return replace(
            self,
            _roster=self.players,
            _records=games,
            _notices=tuple(notices),
            _ratings=dict(self.ratings.dropna()),
            _final=True,
        )

    def after_round(self, number: int) -> "Event":
        """The event as it stood when that round ended. Round 0 is the eve of the first."""
        number, records = whole_number("The round", number, 0, limits.MOST_ROUNDS), self._records
        main = records["status"].isin(SCORING)
        if (records["round"].isna() & main & (records["status"] != "pending")).any():
            raise InputError(f"Some games of {self.name} have no round, so it can't be cut after round {number}.")
        if number > self.reached:
            raise InputError(f"{self.name} has results up to round {self.reached}, so it can't be cut after {number}.")

        later = (records["round"] > number).fillna(True).astype(bool)
        earliest = _sides(records.sort_values("round", kind="stable")).groupby("name")["rating"].first()
        ratings = _sides(records[~later]).groupby("name")["rating"].median().combine_first(earliest).dropna()
        hidden = [*KNOWN_ONLY_AFTERWARDS, *_CHOSEN_AT_THE_BOARD, "white_rating", "black_rating"]
        between, shape, notices = records["black"] != "", self._shape, self._notices
        past = ~later & ((records["status"] != "playoff") | (self.format == "knockout"))
        # Where results decide the pairings, those of the next round are the last that could have been known.
        ahead = (records["round"] == number + 1).fillna(False) if shape.paired_by_results else between
        records = records.assign(
            result=records["result"].mask(later & between, PENDING),
            status=records["status"].mask(later & between, "pending"),
            **{name: records[name].mask(later) for name in hidden if name in records},
        )[past | (main & ahead)]
        if self.format == "swiss" and not shape.rounds and number < self.reached and not self.counts["pending"]:
            shape = replace(shape, rounds=self.reached)
            notices += (f"The Swiss is taken to have the {self.reached} rounds listed. If it has more, give --rounds.",)
        # Whoever the user says has left had not done so while they still had games to come.
        again = self._records[later & (self._records["status"] == "played")]
        left = tuple(name for name in self._withdrawals.named if name not in {*again["white"], *again["black"]})
        notices += tuple(
            f"{name} plays after round {number}, so is not treated as withdrawn then."
            for name in self._withdrawals.named
            if name not in left
        )
        entering = {*self._records["white"], *self._records["black"]} - {*records["white"], *records["black"]}
        return replace(
            self,
            _roster=tuple(name for name in self._roster if self.format != "swiss" or name not in entering),
            _records=records.reset_index(drop=True),
            _shape=shape,
            _notices=notices,
            _ratings={**ratings, **self._ratings},
            _withdrawals=replace(self._withdrawals, named=left),
        )

    def _under(self, rules: Rules) -> "Event":
        """The same games under other tie-breaks and play-offs."""
        other = replace(self, rules=rules)
        vars(other)["_completed"] = self._completed  # the schedule doesn't depend on them
        return other

    def _with_only(self, games: pd.DataFrame, everyone: bool = False) -> "Event":
        """Some of the rows of `games`, as a plain collection that knows nothing of the others."""
        present = {*games["white"], *games["black"]}
        roster = tuple(name for name in self.players if everyone or name in present)
        return Event(self.name, roster, games.reset_index(drop=True))

    @cached_property
    def _fingerprint(self) -> str:
        """A digest that differs between any two events that do."""
        return digest(*(getattr(self, part.name) for part in fields(self) if part.compare))

    def _pairings(self, white: Any, black: Any) -> pd.DataFrame:
        """Games that might be played between these players, in the conditions of the next real one."""
        games = pd.DataFrame({"white": pd.array(white, "str"), "black": pd.array(black, "str")})
        for name, value in self._conditions.items():
            games[name] = games[name.partition("_")[0]].map(value) if isinstance(value, pd.Series) else value
        return self._filled(games.assign(white_rating=np.nan, black_rating=np.nan), {})

    @cached_property
    def _conditions(self) -> dict[str, Any]:
        """Each column's value in the next game; or, for a pair such as `white_team` and `black_team`, by player."""
        found = {}
        real = self.games.drop(columns=[*KNOWN_ONLY_AFTERWARDS, *_CHOSEN_AT_THE_BOARD], errors="ignore")
        real = pd.concat([real[real["status"] == "pending"].head(1), real.iloc[::-1]])
        for name in real.columns.difference(["white", "black", "white_rating", "black_rating"]):
            side, _, trait = name.partition("_")
            if side in ("white", "black") and f"white_{trait}" in real and f"black_{trait}" in real:
                owned = pd.concat([real[f"{seat}_{trait}"].set_axis(real[seat]) for seat in ("white", "black")])
                found[name] = owned.groupby(level=0).first()
            else:
                found[name] = next(iter(real[name].dropna().head(1)), np.nan)
        return found

    @cached_property
    def _known_ratings(self) -> pd.Series:
        medians = _sides(self._records[self._records["status"].isin(SCORING)]).groupby("name")["rating"].median()
        return pd.Series(dict(self._ratings), dtype=float).combine_first(medians) if self._ratings else medians

    @cached_property
    def _constants(self) -> dict[str, Any]:
        columns = self._records.columns.difference([*FIRST_COLUMNS, *KNOWN_ONLY_AFTERWARDS, *_CHOSEN_AT_THE_BOARD])
        distinct = {name: self._records[name].dropna().unique() for name in columns}
        return {name: values[0] for name, values in distinct.items() if len(values) == 1}

    @cached_property
    def _completed(self) -> tuple[tuple[str, ...], pd.DataFrame, tuple[str, ...]]:
        if self._final:
            return self._roster, self._records, ()
        notices = report_unfitted(self._records)
        games = complete(self._records.assign(colours_known=True), self._roster, self._shape, notices)
        players = self._roster
        for name in (
            [] if self._shape.paired_by_results else self._withdrawals.find(self._records, players, self._shape)
        ):
            games, stays = self._withdrawals.apply(games, name, notices)
            players = tuple(player for player in players if stays or player != name)
        if self._shape.paired_by_results:
            games = self._with_next_games(games, notices)
        report_gaps(games, self._shape, notices)
        if self._shape.format or self._ratings:
            games = self._filled(games, self._constants if (games["status"] == "pending").any() else {})
        rest = [name for name in games if name not in FIRST_COLUMNS and not name.startswith("_")]
        return players, games[[*FIRST_COLUMNS, *rest]].reset_index(drop=True), tuple(notices)

    @cached_property
    def _mini_matches(self) -> list[MiniMatch]:
        return mini_matches(self.games, self._shape, self.rules)

    def _with_next_games(self, games: pd.DataFrame, notices: list[str]) -> pd.DataFrame:
        """What a Swiss's or a knockout's records imply of the games to come."""
        due = (games["black"] == "") & (games["round"] > self.reached).fillna(False)
        games = games.assign(status=games["status"].mask(due, "due"))
        if self.format == "swiss":
            return with_absences(games, self._roster, self._shape, self._withdrawals, notices)
        games = with_games_due(games, self._shape, self.rules, self._seeding.bracket, notices)
        for name in self._withdrawals.named:
            notices.append(f"{name} withdrew, and forfeits every match to come.")
            games = forfeited(games, name)
        return games

    def _filled(self, games: pd.DataFrame, constants: Mapping[str, Any]) -> pd.DataFrame:
        ratings = {
            f"{side}_rating": games[f"{side}_rating"].fillna(games[side].map(self._known_ratings).astype(float))
            for side in ("white", "black")
            if games[f"{side}_rating"].hasnans
        }
        same = {name: games[name].fillna(value) if name in games else value for name, value in constants.items()}
        return games.assign(**ratings, **same)


def _sides(games: pd.DataFrame) -> pd.DataFrame:
    """A row for each player in each game, in the games' order."""
    sides = [
        pd.DataFrame({"name": games[side].array, "rating": games[f"{side}_rating"].array})
        for side in ("white", "black")
    ]
    return pd.concat(sides).sort_index(kind="stable")
