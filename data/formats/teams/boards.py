"""Which board each game was on, and from that the colours of a match and the order of each squad."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from halfpoint.data import limits
from halfpoint.data.formats.teams.tags import on_boards
from halfpoint.data.games import SIDES, numbers_in, seats
from halfpoint.data.rules import TeamRules
from halfpoint.data.squads import BOARD, TEAMS, Squads
from halfpoint.system.errors import plural
from halfpoint.system.notices import notify

SET_BOARDS = "give `boards` under [teams], in the event file or the rules"
USUAL_COLOURS = "WB"
_SMOOTHINGS, _SEATINGS = 40, 3


def with_boards(games: pd.DataFrame, rules: TeamRules, squads: Squads) -> tuple[pd.DataFrame, str]:
    """Add each game's `BOARD`, and find the colours on every board of the team that has White on the first."""
    between = _by_match(on_boards(games))
    shown = [*between.groupby("match").size(), *(-(-sum(each.halves) // 2) for each in squads.fixtures if each.halves)]
    shown += _highest_board(between)
    smallest_squad = min(map(len, squads.members.values()), default=1)
    boards = rules.boards or min(max(shown, default=len(rules.colours) or smallest_squad), limits.MOST_BOARDS)
    if not rules.boards and between["round"].nunique() < 2:
        notify("teams", f"Matches are taken to have {plural(boards, 'board')}. If not, {SET_BOARDS}.")
    colours = _repeated(rules.colours, boards) if rules.colours else ""

    for numbers in _numberings(between, boards, squads):
        if seen := _colours_under(between, numbers, boards, colours):
            return games.assign(**{BOARD: numbers.astype("Int64")}), seen
    colours = colours or _repeated(USUAL_COLOURS, boards)
    if len(between) and not squads.members:
        notify("teams", "The games are not listed by board, so the boards were worked out from who meets whom.")
    numbers = _worked_out(between, colours, squads) if len(between) else between["match"]
    return games.assign(**{BOARD: numbers.astype("Int64")}), colours


def _highest_board(games: pd.DataFrame) -> list[int]:
    """By the games' own numbers, unless those run on from one match to the next."""
    numbered = games.assign(board=numbers_in(games, "board")).dropna(subset="board")
    start_afresh = numbered.duplicated(["round", "board"]).any() and not numbered.duplicated(["match", "board"]).any()
    are_boards = start_afresh and numbered["board"].isin(range(1, limits.MOST_BOARDS + 1)).all()
    return [int(numbered["board"].max())] if are_boards else []


def _by_match(games: pd.DataFrame) -> pd.DataFrame:
    """Add the number of each game's `match`, and whether the team that comes first by name `has_white`."""
    white, black = (games[tag] for tag in TEAMS)
    has_white = white < black
    return games.assign(match=games.groupby(["round", white.where(has_white, black)]).ngroup(), has_white=has_white)


def _repeated(colours: str, boards: int) -> str:
    return "".join("W" if colour == colours[0] else "B" for colour in (colours * boards)[:boards])


def _numberings(games: pd.DataFrame, boards: int, squads: Squads) -> Iterator[pd.Series]:
    """By a column, by what follows the dot in the round, by the squads, or by the order of the file."""
    after_the_dot = pd.to_numeric(games["_part"].str.rpartition(".")[2], errors="coerce") if len(games) else None
    by_squad = [_places_in(squads, games["white"]) + _places_in(squads, games["black"])] if squads.members else []
    for numbers in (numbers_in(games, "board"), after_the_dot, *by_squad, pd.Series(range(len(games)), games.index)):
        if numbers is None or numbers.hasnans or pd.concat([games["match"], numbers], axis=1).duplicated().any():
            continue
        are_boards = numbers.isin(range(1, boards + 1)).all()
        yield numbers if are_boards else numbers.groupby(games["match"]).rank()


def _places_in(squads: Squads, names: pd.Series) -> pd.Series:
    places = {name: place for members in squads.members.values() for place, name in enumerate(members, 1)}
    return names.map(places).astype(float)


def _colours_under(games: pd.DataFrame, numbers: pd.Series, boards: int, stated: str) -> str:
    """The colours that nearly every whole match has under this numbering of its boards, or ""."""
    whole = games.assign(board=numbers)[games.groupby("match")["match"].transform("size") == boards]
    has_white = whole.sort_values(["match", "board"])["has_white"].to_numpy().reshape(-1, boards)
    seen = Counter("".join(np.where(row == row[0], "W", "B")) for row in has_white)
    colours = stated or max(seen, key=seen.__getitem__, default=_repeated(USUAL_COLOURS, boards))
    return colours if seen[colours] >= 0.9 * len(has_white) else ""


def _worked_out(games: pd.DataFrame, colours: str, squads: Squads) -> pd.Series:
    """A player keeps to one board or its neighbours, and so do their opponents. Ratings say which end is the top."""
    who, names = pd.factorize(games[list(SIDES)].to_numpy().ravel())
    match, appearances = games["match"].to_numpy(), np.bincount(who)

    def by_player(by_game: np.ndarray) -> np.ndarray:
        return np.bincount(who, by_game.repeat(2)) / appearances

    def by_game(place: np.ndarray) -> np.ndarray:
        return place[who].reshape(-1, 2).mean(axis=1)

    def within_match(values: np.ndarray) -> np.ndarray:
        return values - (np.bincount(match, values) / np.bincount(match))[match]

    if squads.members:
        place = _places_in(squads, pd.Series(names)).fillna(len(colours)).to_numpy()
    else:
        sat = seats(games, own=["rating", "team"]).groupby("name")
        ratings, teams = sat["rating"].median(), sat["team"].first()
        weakness = (ratings.groupby(teams).transform("mean") - ratings).reindex(names).fillna(0).to_numpy()
        place = weakness + 1e-3 * by_player(within_match(np.arange(len(games), dtype=float)))
        for _ in range(_SMOOTHINGS):
            place = by_player(within_match(by_game(place)))
    numbers = _seated(games, pd.Series(by_game(place)).groupby(match).rank().to_numpy(), colours)
    for _ in range(_SEATINGS):
        numbers = _seated(games, by_game(by_player(numbers)), colours)
    return pd.Series(numbers, games.index)


def _seated(games: pd.DataFrame, wanted: np.ndarray, colours: str) -> np.ndarray:
    """The boards nearest to those `wanted` on which each match has its proper colours."""
    from scipy.optimize import linear_sum_assignment

    numbers, has_white = np.zeros(len(games)), games["has_white"].to_numpy()
    boards, is_white = np.arange(1, len(colours) + 1), np.array(list(colours)) == "W"
    distance, is_amiss = (wanted[:, None] - boards) ** 2, has_white[:, None] != is_white
    either_way = np.stack([distance + 1e4 * is_amiss, distance + 1e4 * ~is_amiss])  # either team may have White first
    for rows in games.groupby("match").indices.values():
        seatings = [(costs, linear_sum_assignment(costs)) for costs in either_way[:, rows]]
        _, (_, places) = min(seatings, key=lambda seating: seating[0][seating[1]].sum())
        numbers[rows] = boards[places]
    return numbers


def in_board_order(games: pd.DataFrame, listed: Squads) -> dict[str, tuple[str, ...]]:
    """Each squad as listed, and then its other players by the boards that they have had."""
    sat = seats(games, own=["team"], shared=[BOARD])
    sat = sat[(sat["name"] != "") & (sat["team"] != "")]
    members = dict(listed.members)
    boards = sat.groupby(["team", "name"])[BOARD].mean().astype(float).sort_values(kind="stable")
    for team, name in boards.index:
        if name not in members.setdefault(team, ()):
            members[team] += (name,)
    return members if listed.members else dict(sorted(members.items()))
