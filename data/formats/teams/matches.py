"""A table of matches, with the columns of a table of games. `white` is the team with White on the first board."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from halfpoint.data.games import SCORING, in_round_order, last_round, with_half_points
from halfpoint.data.results import BLACK, DRAW, PENDING, WHITE
from halfpoint.data.squads import BOARD, GAME_POINTS, TEAMS, Fixture, in_points
from halfpoint.system.errors import listing, plural
from halfpoint.system.notices import notify, remark

MOST_MISSING = 0.15  # of a round's boards; with more missing from the latest, they are still being played
_COLUMNS = ["round", "white", "black", "result", "status", *GAME_POINTS, "boards_left", "allocated"]


@dataclass
class _Match:
    round: int
    white: str
    black: str
    halves: list[int] = field(default_factory=lambda: [0, 0])
    statuses: list[str] = field(default_factory=list)  # of its games
    fixture: Fixture | None = None

    @property
    def is_scored_by_hand(self) -> bool:
        return bool(self.fixture and (self.fixture.halves or self.fixture.result))

    def could_turn(self, boards: int) -> bool:
        """Whether the boards that are not listed could change its result."""
        missing = boards - len(self.statuses)
        return missing > 0 and abs(self.halves[0] - self.halves[1]) <= 2 * missing

    def __str__(self) -> str:
        return f"{self.white} {'-'.join(map(in_points, self.halves))} {self.black} in round {self.round}"


def in_matches(games: pd.DataFrame) -> pd.DataFrame:
    """The games on some match's boards, and the points that were won with no opponent."""
    return games[games["status"].isin(SCORING) & (games[BOARD].notna() | (games["black"] == ""))]


def matches_in(
    games: pd.DataFrame, fixtures: Sequence[Fixture], colours: str, looks_back: bool = False
) -> pd.DataFrame:
    """Sum the games into a table of matches.

    `boards_left` counts those still to be decided, whether their games are listed or not.
    """
    games = in_matches(games)
    matches, boards = _gathered(games, fixtures, colours), len(colours)
    under_way = _round_under_way(matches, last_round(games[games["status"] == "played"]), boards, looks_back)
    rows, short = [], []
    for match in matches:
        if match.is_scored_by_hand or not match.black:
            rows.append(_as_stated(match, boards))
            continue
        missing, pending = boards - len(match.statuses), match.statuses.count("pending")
        is_open = bool(pending) or not match.statuses or (missing > 0 and match.round == under_way)
        short += [match] if missing > 0 and not is_open else []
        rows.append(_as_played(match, pending + max(missing, 0) if is_open else 0))
    if short:
        notify("teams", _short_notice(short, boards))
    if scored := [each for each in fixtures if each.halves and each.away]:
        remark("teams", _scored_notice(scored, boards))
    if under_way:
        notify(
            "teams",
            f"Some boards of round {under_way} are not listed, and are taken to be still in play. "
            "If they were forfeited, list them so, or give the match's score in an event file.",
        )
    table = in_round_order(pd.DataFrame(rows, columns=_COLUMNS))
    kinds = {"round": "Int64", "allocated": bool} | dict.fromkeys(["white", "black", "result", "status"], "str")
    table = table.astype(kinds).assign(white_rating=np.nan, black_rating=np.nan, colours_known=True)
    return table.assign(partly_listed=(table["round"] == (under_way or 0)).to_numpy(bool))


def _gathered(games: pd.DataFrame, fixtures: Sequence[Fixture], colours: str) -> list[_Match]:
    by_team: dict[tuple[int, str], _Match] = {}

    def match_of(number: int, white: str, black: str) -> _Match:
        match = by_team.get((number, white)) or by_team.setdefault((number, white), _Match(number, white, black))
        return by_team.setdefault((number, black), match) if black else match

    boards = list(_boards(games))
    for number, white, black, board, *_ in boards:
        if board:
            match_of(number, *((white, black) if colours[board - 1] == "W" else (black, white)))
    for fixture in fixtures:
        match_of(fixture.round, fixture.home, fixture.away).fixture = fixture
    for number, white, black, _, status, for_white, for_black in boards:
        if black or for_white or (number, white) in by_team:  # with no opponent, a board won by default or a bye
            match = match_of(number, white, black)
            match.statuses.append(status)
            match.halves[white != match.white] += for_white
            match.halves[white == match.white] += for_black
    return list({id(match): match for match in by_team.values()}.values())


def _boards(games: pd.DataFrame) -> Iterator[tuple[int, str, str, int, str, int, int]]:
    """The top boards first. A game with no opponent has board 0."""
    games = with_half_points(games).sort_values(["round", BOARD], kind="stable")
    numbers = games[["round", BOARD, "white_half_points", "black_half_points"]].fillna(0).astype(int)
    rounds, boards, *halves = (numbers[name].tolist() for name in numbers)
    return zip(rounds, *(games[tag].tolist() for tag in TEAMS), boards, games["status"].tolist(), *halves, strict=True)


def _round_under_way(matches: Sequence[_Match], latest: int, boards: int, looks_back: bool) -> int | None:
    """The latest round, if the boards that it lacks are likelier in play than forfeited, or could turn a match.

    The last is no reason for a study that looks back on a file whose earlier rounds lack boards too.
    """
    begun = [match for match in matches if match.statuses and match.black and not match.is_scored_by_hand]
    now, before = (
        [match for match in begun if match.round == latest],
        [match for match in begun if match.round < latest],
    )
    missing = [boards - len(match.statuses) for match in now]
    is_followed = any(match.round > latest for match in begun)
    if is_followed or not any(missing):
        return None
    are_many = sum(missing) > max(MOST_MISSING * boards * len(now), 1)
    others_are_playing = any("pending" in match.statuses for match in now)
    were_whole = all(len(match.statuses) == boards for match in before)
    are_the_first = np.count_nonzero(missing) > 1 and latest > 3 and were_whole
    could_turn = any(match.could_turn(boards) for match in now) and (were_whole or not looks_back)
    return latest if are_many or others_are_playing or are_the_first or could_turn else None


def _by_lead(lead: int) -> str:
    return WHITE if lead > 0 else BLACK if lead < 0 else DRAW


def _as_played(match: _Match, boards_left: int) -> tuple[object, ...]:
    status = "pending" if boards_left else "played" if "played" in match.statuses else "unplayed"
    result = PENDING if boards_left else _by_lead(match.halves[0] - match.halves[1]) if any(match.halves) else "0-0"
    return match.round, match.white, match.black, result, status, *match.halves, boards_left, False


def _as_stated(match: _Match, boards: int) -> tuple[object, ...]:
    """The game points of a bye or a default are left for the rules to fill in."""
    is_half_a_bye = match.halves[0] == len(match.statuses) > 0
    fixture = match.fixture or Fixture(match.round, match.white, result="1/2-0" * is_half_a_bye)
    where = (match.round, fixture.home, fixture.away)
    if not fixture.halves:
        return *where, fixture.result or WHITE, "unplayed", np.nan, np.nan, 0, not fixture.result
    if not fixture.away:
        result = WHITE if fixture.halves[0] > boards else "1/2-0" if fixture.halves[0] == boards else "0-0"
        return *where, result, "unplayed", fixture.halves[0], 0, 0, False
    white, black = fixture.halves[:: 1 if fixture.home == match.white else -1]
    return match.round, match.white, match.black, _by_lead(white - black), "played", white, black, 0, False


def _scored_notice(scored: Sequence[Fixture], boards: int) -> str:
    short = [
        f"{each.home} - {each.away} in round {each.round}" for each in scored if sum(each.halves or ()) < 2 * boards
    ]
    return (
        f"A score is given for {plural(len(scored), 'match')}. It counts in the table, but only games tell the model "
        "how strong the players are." + (f" These add up to less than {boards}: {listing(short, 4)}." if short else "")
    )


def _short_notice(short: Sequence[_Match], boards: int) -> str:
    close = sorted((match for match in short if match.could_turn(boards)), key=lambda match: -match.round)
    named = f"the result of {len(close):,}: {listing(close, 6)}" if close else f"no result: {listing(short, 3)}"
    return (
        f"Boards are missing from {plural(len(short), 'match')}, probably forfeits, and score for neither team. "
        f"They could change {named}. An event file can give a match's score. "
        "If a board is still in play, list its game with the result *."
    )
