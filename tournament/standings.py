"""The standings as they are, and the crosstable behind them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data import limits
from halfpoint.data.event import Event
from halfpoint.data.formats.swiss import check_rounds
from halfpoint.data.games import games_digest
from halfpoint.data.playoff import judge, playoff_games, total_notice
from halfpoint.data.results import HALVES, PENDING
from halfpoint.data.rules import BY_RATING
from halfpoint.data.shape import SCORING
from halfpoint.display.json_values import records
from halfpoint.display.result import Shown
from halfpoint.system.errors import InputError, listing, plural
from halfpoint.system.provenance import Provenance
from halfpoint.system.versions import own_versions
from halfpoint.tournament.formats.knockout.stages import exits
from halfpoint.tournament.ranking.cards import deal, ledger, totals
from halfpoint.tournament.ranking.order import PLAYOFF, steps
from halfpoint.tournament.ranking.places import among_level, by_points
from halfpoint.tournament.ranking.playoff import can_still_win
from halfpoint.tournament.ranking.tiebreaks import TIEBREAKS, Field, mini_table

LARGEST_GRID = 30


@dataclass(frozen=True, eq=False, repr=False)
class Standings(Shown):
    """`table` has each player's rank, points and tie-breaks, and the rule that their tie was `split_by`."""

    event: Event
    table: pd.DataFrame
    notices: tuple[str, ...]

    def _shown(self) -> tuple[str, Any, Sequence[str]]:
        return f"Standings of {self.event.name}", pd.concat([self.crosstable, self.table], axis=1), self.notices

    @cached_property
    def _provenance(self) -> Provenance:
        games = self.event.games[["round", "white", "black", "result", "status", "white_rating", "black_rating"]]
        record = {"versions": own_versions(), "games_digest": games_digest(games), "rules": self.event.rules.name}
        return Provenance(record, self.event._files)

    @property
    def _is_grid(self) -> bool:
        return len(self.table) <= LARGEST_GRID and not self.event._shape.paired_by_results

    @cached_property
    def crosstable(self) -> pd.DataFrame:
        """Each player's results against each other: 1, ½ or 0; + or - for a forfeit; a dot if pending.

        In a Swiss or a knockout, or past 30 players, the columns are rounds: `12w1` is a win with White against row 12.
        """
        games = self.event.games
        games = games[games["status"].isin(SCORING)]
        row_of = {name: row for row, name in enumerate(self.table.index, 1)}
        grid, knockout = self._is_grid, self.event.format == "knockout"
        if not grid:
            games = games[games["round"].fillna(99) <= LARGEST_GRID]
        cells: dict[tuple[str, int | str], list[str]] = {}
        columns = (games[name].tolist() for name in ("round", "white", "black", "result", "status"))
        for number, white, black, result, status in zip(*columns, strict=True):
            for side, (name, other) in enumerate(((white, black), (black, white))):
                mark = "·" if status == "pending" else ("0½1" if status == "played" else "-½+")[HALVES[result][side]]
                if name and grid:
                    cells.setdefault((name, row_of.get(other, "bye")), []).append(mark)
                elif name:
                    cells.setdefault((name, number), []).append(
                        f"{row_of[other]}{'wb'[side]}{mark}" if other else f"bye{mark}"
                    )
        for match in (match for match in self.event._mini_matches if match.playoff) if knockout else ():
            games_played, lead = sum(result != PENDING for *_, result in match.playoff), match.lead(match.playoff)
            for name, own in zip(match.players, (lead, -lead), strict=True):
                score = f"({(games_played + own / 2) / 2:g}-{(games_played - own / 2) / 2:g})"
                cells.setdefault((name, match.round), []).append(score)
        labels = {label for _, label in cells} | (set(row_of.values()) if grid else set())
        ordered = sorted(labels, key=lambda label: (label == "bye", label))
        rows = [[_cell(cells.get((name, label), []), grid) for label in ordered] for name in row_of]
        return pd.DataFrame(rows, self.table.index, ordered, object)

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint standings --json` prints."""
        tiebreaks = [name for name in self.table if name in self.event.rules.tiebreaks]
        players = records(self.table.reset_index())
        for player in players:
            player["tiebreaks"] = {name: player.pop(name) for name in tiebreaks}
        return {
            "event": self.event.name,
            "format": self.event.format,
            "rules": self.event.rules.name,
            "players": players,
            "counts": self.event.counts,
            "notices": list(self.notices),
            "record": self.record,
        }


def standings_of(event: Event) -> Standings:
    games, per_point = ledger(event), event.rules.scoring.per_point
    points, notices = totals(games, event.players), rules_notices(event, games)
    table = pd.DataFrame(
        {"points": points / per_point, "rating": event.ratings.to_numpy()}, pd.Index(event.players, name="name")
    )
    table.insert(0, "rank", by_points(points[:, None])[:, 0] + 1)
    table["split_by"] = None
    if event.format == "knockout":
        table["out_in_round"], merit = exits(event)
        table["rank"], table["_order"] = by_points(merit.to_numpy()[:, None])[:, 0] + 1, -table["rating"]
    elif event.rules.tiebreaks or event.rules.playoff or event.counts["playoff"]:
        _break_ties(event, games, table, notices)
    order = ["rank", "_order"] if "_order" in table else ["rank"]
    table = table.sort_index().sort_values(order, kind="stable").drop(columns=order[1:])
    return Standings(event, table, (*event.notices, *notices))


def contenders(event: Event) -> list[str]:
    """Everyone, roughly by their hopes: so that in a large field those who are plotted get different colours."""
    wins = totals(ledger(event), event.players) / Field(event.rules).win
    return list((event.ratings.fillna(0) / 150 + wins).sort_values(ascending=False, kind="stable").index)


def rules_notices(event: Event, games: pd.DataFrame) -> list[str]:
    rules, notices = event.rules, []
    if rules.unconfirmed:
        notices.append(f"The {rules.name} rules: {rules.unconfirmed}.")
    if event.ratings.hasnans and (dropped := [name for name in rules.tiebreaks if name in BY_RATING]):
        notices.append(
            f"By FIDE's rule {listing(dropped)} is dropped, since there is no rating for "
            f"{listing(event.ratings.index[event.ratings.isna()], 4)}. An event file can give them one."
        )
    if waiting := int((games["waiting"] & (games["status"] != "pending")).sum()):
        notices.append(f"{plural(waiting, 'drawn game')} still lack an armageddon, which is treated as to be played.")
    if not rules.scoring.armageddon and (event.games["status"] == "armageddon").any():
        notices.append("The armageddon games score nothing under these rules. Try --rules norway-chess.")
    if event.format != "knockout" and (played := playoff_games(event.games)):
        tied = sorted({name for game in played for name in game.players})
        if judge(tied, rules.playoff, played).by_total:
            notices.append(total_notice(listing(tied, 4), bool(rules.playoff)))
    return notices


def _break_ties(event: Event, games: pd.DataFrame, table: pd.DataFrame, notices: list[str]) -> None:
    """Write each tie-break's values into the table, with the final ranks and the rule that settled each."""
    if len(table) > limits.MOST_PLAYERS:
        raise InputError(f"Tie-breaks take up to {limits.MOST_PLAYERS:,} players, not {len(table):,}.")
    rules, field, rounds = event.rules, Field.of(event), None
    over = not games["waiting"].any()
    if field.swiss:
        check_rounds(event.games, event.name)
        rounds, over = max(event.reached, 1), over and event.reached == event.rounds
        limits.check_games(rounds * len(table), f"A Swiss of {len(table):,} players and {rounds:,} rounds")
        games = games[games["round"] <= rounds]
    cards = deal(games, event.players, rounds=rounds)[0]
    played = playoff_games(event.games)
    decide = (
        partial(can_still_win, rules.playoff, played, event.players) if played or (over and rules.playoff) else None
    )
    place, undecided = np.zeros((len(table), 1), np.int32), np.zeros(len(table), bool)
    for rule, after in steps(cards, field, decide):
        if rule == "direct-encounter":
            table[rule] = mini_table(cards, place, field)[0][:, 0] / rules.scoring.per_point
        elif rule in TIEBREAKS and (field.ratings is not None or rule not in BY_RATING):
            function, power = TIEBREAKS[rule]
            table[rule] = function(cards, field)[:, 0] / rules.scoring.per_point**power
        elif rule == PLAYOFF and (after == 0).sum() > 1:
            undecided = after[:, 0] == 0
        if rule != "points":
            table.loc[(among_level(after) < among_level(place))[:, 0], "split_by"] = rule
        place = after
    table["_order"], table["rank"] = place[:, 0], np.where(undecided, 0, place[:, 0]) + 1
    if undecided.any():
        table.loc[undecided, "split_by"] = None
        notices.append(f"First place awaits a play-off between {listing(table.index[undecided])}.")


def _cell(marks: list[str], grid: bool) -> str:
    if len(marks) > 24 and grid:
        return f"+{marks.count('1') + marks.count('+')} ={marks.count('½')} -{marks.count('0') + marks.count('-')}"
    return ("" if grid else " ").join(marks)
