"""Title norms in one event: who seeks which, what can be checked, and how each player's games stand."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats import table as data_formats
from halfpoint.data.games import SIDES, last_round, pairings, seats
from halfpoint.data.ledger import ledger, numbered
from halfpoint.data.speeds import CLASSICAL
from halfpoint.tournament.outcomes import norm_rules as rules
from halfpoint.tournament.outcomes.elo import mean_rounded, performance_of
from halfpoint.tournament.outcomes.norm_rules import CONDITIONS, NORMS, TITLE_BITS, Card, Entrants, Terms
from halfpoint.tournament.outcomes.ratings import UNRATED, Ratings
from halfpoint.tournament.outcomes.sheets import NOBODY, Sheet, joined, sheets_of
from halfpoint.tournament.simulation.games import Games

WORTH_NUMBA = 5_000  # cards
SMALLEST_FIELD = 6  # where the pairings are fixed
_OF_TITLES = rules.TITLE_HOLDERS | rules.EQUAL_TITLES


class Norms:
    def __init__(self, event: Event, credentials: pd.DataFrame, ratings: Ratings, real: Sequence[Sheet]) -> None:
        """The `credentials` go on after the players with any who left, and who are only opponents."""
        self._event, self._players, self._real = event, len(event.players), real
        self._credentials, self._of_leavers = credentials.iloc[: self._players], credentials.iloc[self._players :]
        self._is_unrated = ratings.whole == UNRATED
        self.terms = Terms(event.rules.norms.fewest_games, data_formats.format_of(event.shape).paired_by_results)
        self.has_titles = bool((credentials["title"] != "").any())

        is_exempt, has_federations = _exempt(event, self._credentials, ratings), self._has_federations()
        self.in_full = (self.has_titles and not ratings.are_missing) & (
            is_exempt | has_federations
        )  # by player: whether a norm can be told
        self.field = Entrants(
            rating=ratings.as_opponents[:-1].astype(np.int64),
            title=credentials["title"].map(TITLE_BITS).fillna(0).to_numpy(np.int64),
            federation=pd.factorize(credentials["federation"].replace(["", "FID"], None))[0].astype(np.int64),
            checked=rules.OF_THE_PERFORMANCE
            | _OF_TITLES * self.has_titles
            | rules.FEDERATIONS * (self.in_full & ~is_exempt),
            fewest_games=self._fewest_games(in_the_end=True),
        )

    @cached_property
    def seekers(self) -> dict[str, np.ndarray]:
        """For each title that anyone could earn a norm for here, those players."""
        is_too_small = not self.terms.may_ignore and len(self._event.players) < SMALLEST_FIELD
        if self._event.speed != CLASSICAL or is_too_small or self._is_unrated.all():
            return {}
        seekers = {title: np.flatnonzero(~self.has_no_use_for(title)) for title in NORMS}
        return {title: players for title, players in seekers.items() if len(players)}

    def has_no_use_for(self, title: str) -> np.ndarray:
        """By player: whether they hold it or a higher one, or it is for women and they are not known to be one."""
        held = NORMS[title].equal_titles & ~(rules.IM * (title == "WGM"))
        is_for_others = title.startswith("W") & (self._credentials["sex"] != "f").to_numpy()
        return (self.field.title[: self._players] & held != 0) | is_for_others

    def failures(self, title: str, sheets: Sequence[Sheet]) -> np.ndarray:
        """For each seeker and lane, 0 for a norm, or else the conditions that fail. `sheets` are the simulated ones."""
        seekers = self.seekers[title]
        if self._follow_from_the_score:
            scored = sum((each.half_points[seekers].sum(axis=1) for each in sheets), np.zeros((len(seekers), 1), int))
            return np.take_along_axis(self._by_score[title], scored, axis=1)
        return self._judged(title, joined(self._without_scoreless([*self._real, *sheets]), seekers), self.field)

    def points_needed(self, title: str) -> np.ndarray | None:
        """Each seeker's least score in the games to come, or NaN if none will do. None if other games matter."""
        if self._has_games_to_pair or self._may_ignore_someone:
            return None
        is_enough = self._by_score[title] == 0
        return np.where(is_enough.any(axis=1), is_enough.argmax(axis=1) / 2, np.nan)

    @cached_property
    def so_far(self) -> pd.DataFrame:
        """A row for each title and seeker: whether it is `reached`, what `fails`, and the games that count."""
        columns = ["player", "norm", "reached", "checked_in_full", "fails", "games", "points", "opponents_mean"]
        rows = [row for title in self.seekers for row in self._standing_for(title)]
        return pd.DataFrame(rows, columns=[*columns, "performance"]).astype({"reached": bool, "checked_in_full": bool})

    def _standing_for(self, title: str) -> Iterator[tuple[Any, ...]]:
        norm, seekers = NORMS[title], self.seekers[title]
        field = self.field._replace(fewest_games=self._fewest_games(in_the_end=False))
        sheet, room = joined(self._without_scoreless(self._real), seekers), np.zeros(len(field.title) + 1, int)
        has_to_finish = (self._has_listed_games[seekers] | self._has_games_to_pair) & (not self.terms.may_ignore)
        for row, player in enumerate(seekers.tolist()):
            own = sheet.opponent[row, :, 0] != NOBODY
            card = Card(
                player, int(own.sum()), sheet.opponent[row, own, 0], sheet.half_points[row, own, 0].astype(int), room
            )
            failed = rules.fails(card, norm, field, self.terms) | rules.GAMES * has_to_finish[row]
            ignored = max(rules.way_to_ignore(card, norm, field, self.terms), 0)
            games, half_points, total = map(int, rules.sums(card, ignored, norm, field))
            figures = (
                (mean_rounded(total, games), performance_of(total, half_points, games)) if games else (np.nan,) * 2
            )
            name, in_full = self._event.players[player], self.in_full[player]
            yield name, title, not failed, in_full, in_words(failed), games, half_points / 2, *figures

    def _judged(self, title: str, sheet: Sheet, field: Entrants) -> np.ndarray:
        judge = rules.judge
        if sheet.half_points[:, :1].size > WORTH_NUMBA:
            from halfpoint.tournament.outcomes.norm_kernel import judge
        return judge(self.seekers[title], sheet.opponent, sheet.half_points, NORMS[title], field, self.terms)

    @cached_property
    def _follow_from_the_score(self) -> bool:
        return not (self.terms.may_ignore or self._has_games_to_pair or self._may_ignore_someone)

    @cached_property
    def _may_ignore_someone(self) -> bool:
        return bool(self._scoreless(self._real).any())

    @cached_property
    def _by_score(self) -> dict[str, np.ndarray]:
        """What fails for each seeker who scores so many half-points in the listed games, by winning the first ones."""
        games = self._event.games
        listed = sheets_of([Games.listed(games, self._event.players, np.ones((len(games), 1), int))], len(self.in_full))
        to_come = [Sheet(each.opponent, _wins_first(each)) for each in listed]
        return {
            title: self._judged(title, joined([*self._real, *to_come], own), self.field)
            for title, own in self.seekers.items()
        }

    def _scoreless(self, sheets: Sequence[Sheet]) -> np.ndarray:
        """(player, lane): the unrated who score nothing against the rated, and whom a round-robin therefore ignores."""
        is_unrated = self._is_unrated[: self._players, None] & (
            not self.terms.may_ignore and not self._event.shape.teams
        )
        scores = ((each.half_points * ~self._is_unrated[each.opponent]).sum(axis=1) for each in sheets)
        return is_unrated & (sum(scores) == 0)

    def _without_scoreless(self, sheets: Sequence[Sheet]) -> Sequence[Sheet]:
        if not self._may_ignore_someone:
            return sheets
        is_ignored = np.pad(self._scoreless(sheets), ((0, len(self._of_leavers) + 1), (0, 0)))
        lanes = np.arange(is_ignored.shape[1])
        return [
            replace(each, opponent=np.where(is_ignored[each.opponent, lanes], NOBODY, each.opponent)) for each in sheets
        ]

    @cached_property
    def _has_listed_games(self) -> np.ndarray:
        games = self._event.games
        who = numbered(games[games["status"] == "pending"], self._event.players)
        return np.bincount(who[who >= 0], minlength=len(self._event.players)) > 0

    @cached_property
    def _has_games_to_pair(self) -> bool:
        event = self._event
        if event.has_matches:
            return bool(event.as_ranked.counts["pending"]) or event.reached < (event.rounds or 0)
        return self.terms.may_ignore and last_round(pairings(event.games)) < (event.rounds or 0)

    def _has_federations(self) -> np.ndarray:
        """By player: whether theirs is known, and that of everyone whom they have met or may meet."""
        is_known = (self._credentials["federation"] != "").to_numpy() & (self._of_leavers["federation"] != "").all()
        if self._has_games_to_pair:
            return np.full(len(is_known), is_known.all())
        who = numbered(pairings(self._event.games), self._event.players)
        return is_known & ~np.isin(np.arange(len(is_known)), who[~is_known[who].all(axis=1)])

    def _fewest_games(self, in_the_end: bool) -> np.ndarray:
        """Eight do in nine rounds, if the other was a forfeit won or an allocated bye.

        Where the pairings are fixed all rounds count, so no number will do for a player who has forfeited a game.
        """
        event, fewest, names = self._event, np.full(self._players, self.terms.fewest_games), self._credentials.index
        sat = seats(ledger(event), own=["away"], shared=["status", "black"])
        if event.rounds == 9:
            is_swiss = self.terms.may_ignore and not event.shape.teams
            won = sat["name"][(sat["status"] == "unplayed") & ~sat["away"] & ((sat["black"] != "") | is_swiss)]
            may_get_the_bye = in_the_end and is_swiss and self._has_games_to_pair
            will_do = names.isin(won) | (may_get_the_bye & ~names.isin(sat["name"][sat["away"]]))
            fewest = np.where(will_do | bool(len(self._of_leavers)), np.minimum(fewest, 8), fewest)
        has_forfeited = names.isin(sat["name"][sat["away"] & (sat["black"] != "")])
        return np.where(has_forfeited & (not self.terms.may_ignore and not event.shape.teams), len(sat), fewest)


def may_lack_the_title(norms: pd.DataFrame, event: Event) -> pd.Series:
    """Where titles are not known, a player who is rated above a norm's performance is not worth a mention."""
    needed = norms["norm"].map(lambda title: NORMS[title].performance).astype(float)
    is_above = norms["player"].map(event.ratings).astype(float) >= needed
    return norms["checked_in_full"] | ~is_above.astype(bool)


def in_words(failed: int) -> list[str]:
    return [words for condition, words in CONDITIONS.items() if failed & condition]


def _wins_first(sheet: Sheet) -> np.ndarray:
    """A lane for each number of half-points."""
    earlier = np.cumsum(sheet.opponent != NOBODY, axis=1) - 1
    half_points = np.arange(2 * sheet.opponent.shape[1] + 1) - 2 * earlier
    return (half_points.clip(0, 2) * (sheet.opponent != NOBODY)).astype(np.int8)


def _exempt(event: Event, credentials: pd.DataFrame, ratings: Ratings) -> np.ndarray:
    """By player: whether the rules on federations are waived."""
    exempt = event.rules.norms.exempt.upper()
    if exempt == "ALL" or (
        event.format == "swiss" and not event.shape.teams and _is_a_large_open(event, credentials, ratings)
    ):
        return np.ones(len(credentials), bool)
    return (credentials["federation"] == exempt).to_numpy() & bool(exempt)


def _is_a_large_open(event: Event, credentials: pd.DataFrame, ratings: Ratings) -> bool:
    """Whether every round has 20 rated guests from three federations, ten of them titled, whoever is the host.

    A guest counts who misses at most one round.
    """
    sat = seats(pairings(event.games)[[*SIDES, "round"]], shared=["round"]).dropna()
    present = pd.crosstab(sat["name"], sat["round"]).astype(bool).reindex(credentials.index, fill_value=False)
    counts = ((~present).sum(axis=1) <= 1) & ratings.listed.notna() & ~credentials["federation"].isin(("", "FID"))
    federations, is_titled = credentials["federation"], credentials["title"].isin(list(NORMS))

    def has_enough_guests(host: str) -> bool:
        guests = present[counts & (federations != host)]
        by_federation = guests.groupby(federations).any()
        enough = (guests.sum() >= 20) & (guests[is_titled[guests.index]].sum() >= 10) & (by_federation.sum() >= 3)
        return bool(enough.all())

    return counts.sum() >= 20 and all(map(has_enough_guests, federations[counts].unique()))
