"""A league as chess-results prints it: a header for each match, with its boards under it; or just the matches' scores.

The home team is on the left, and each result is from its side.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.games import colours_swapped
from halfpoint.data.reading.cells import is_surely_a_bye, may_be_a_bye, parse_name, parse_rating, parse_result
from halfpoint.data.reading.columns import refuse, tidy_name
from halfpoint.data.reading.description import Description, title_in
from halfpoint.data.reading.tables.round_headings import heading_in, with_rounds_from
from halfpoint.data.reading.tables.sheet import Row, Sheet, TableKind, first_like_names
from halfpoint.data.results import BY_HALVES, HALVES, PENDING
from halfpoint.data.squads import BY_DEFAULT, Fixture, Squads, parse_score
from halfpoint.system.errors import InputError, listing
from halfpoint.system.notices import Weight, notify

_BOARD = re.compile(r"(?:\d{1,3}[./])?(\d{1,2})(?:\.0)?")


@dataclass
class _Match:
    line: int
    header: Sequence[str]
    boards: list[Row] = field(default_factory=list)


def _dash_in(cells: Sequence[str]) -> int:
    """Where a row has one in its middle, with as many cells on each side but for the score; or else 0."""
    middle = (max((at for at, cell in enumerate(cells) if cell.strip()), default=0) + 1) // 2
    return middle if middle >= 3 and cells[middle].strip() in ("-", "–") else 0


def _is_a_board(cells: Sequence[str]) -> bool:
    return len(cells) > 6 and bool(_BOARD.fullmatch(cells[0].strip()))


def _first_match(rows: Sequence[Row]) -> int | None:
    """Its header ends in its score, where any other table's has a word."""
    for at, (_, cells) in enumerate(rows[:-1]):
        if (dash := _dash_in(cells)) and not _is_a_board(cells) and _is_a_board(rows[at + 1][1]):
            return None if re.search(r"[^\W\d½]", "".join(cells[2 * dash :])) else at
    return None


def _read_boards(sheet: Sheet, header_at: int) -> pd.DataFrame:
    dash, matches, headings = _dash_in(sheet.head[header_at][1]), list[_Match](), []
    for line, cells in islice(chain(sheet.head, sheet.rest), 100 * limits.MOST_PLAYERS):
        padded = [*(cell.strip(" ") for cell in cells), *[""] * (2 * dash)]
        if _is_a_board(cells) and matches:
            matches[-1].boards.append((line, padded))
        elif padded[dash] in ("-", "–"):
            matches.append(_Match(line, padded))
        elif heading := heading_in((line, cells)):
            headings.append(heading)
    boards = [cells for match in matches for _, cells in match.boards]
    name = first_like_names([*boards, *(match.header for match in matches)], range(1, dash)) or 1
    rated = [at for at in range(name + 1, dash) if any(800 <= parse_rating(cells[at]) <= 3800 for cells in boards)]

    rows = [row for match in matches for row in _rows_of(match, dash, name, rated[0] if rated else 0)]
    games = with_rounds_from(headings, pd.DataFrame(rows).assign(_file=sheet.label), sheet.label)
    _report_other_scores(matches, dash, name, sheet.label)
    is_a_board = games["board"] != ""
    if (games["colours_known"][is_a_board & (games["white"] != "") & (games["black"] != "")] == "False").any():
        notify("colours", f"{sheet.label} doesn't show the colours. The page that chess-results shows has them.")
    listed = games[~is_a_board]
    games = colours_swapped(games, games.pop("_is_swapped"))[is_a_board]
    return _with_fixtures(games.astype({name: "str" for name in games if name != "_line"}), listed)


def _report_other_scores(matches: Sequence[_Match], dash: int, name: int, label: str) -> None:
    """Name the matches whose score is not the sum of their boards, as after a penalty."""
    differing = []
    for match in matches:
        results = [(parse_result(cells[2 * dash]) or (PENDING,))[0] for _, cells in match.boards]
        summed = tuple(sum(HALVES[result][side] for result in results if result != PENDING) for side in (0, 1))
        if results and any(stated := parse_score(match.header[2 * dash]) or ()) and tuple(stated) != summed:
            teams = " - ".join(parse_name(match.header[name + at]).name for at in (0, dash))
            differing.append(f"{teams} ({match.header[2 * dash]}, by its boards {summed[0] / 2:g} : {summed[1] / 2:g})")
    if differing:
        notify(
            "rules",
            f"In {label} some matches' scores differ from their boards, which were used: {listing(differing, 3)}. "
            "If a penalty or a ruling changed one, correct its boards' results.",
            Weight.CAUTION,
        )


def _rows_of(match: _Match, dash: int, name: int, rating: int) -> list[dict[str, object]]:
    """A match that has no boards yet is one row, with its score."""
    teams = {f"{side}_team": parse_name(match.header[name + at]).name for side, at in (("white", 0), ("black", dash))}
    blank = {"white": "", "black": "", "board": "", "colours_known": "True", "_is_swapped": False, **teams}
    rows = []
    for line, cells in match.boards:
        board, (home, away) = int(_BOARD.fullmatch(cells[0])[1]), (parse_name(cells[name + at]) for at in (0, dash))  # type: ignore[index]
        is_swapped = home.colour == "b" or away.colour == "w" if home.colour or away.colour else board % 2 == 0
        row = {**blank, "board": str(board), "_line": line, "_is_swapped": is_swapped}
        row |= {
            "colours_known": str(bool(home.colour or away.colour)),
            "result": _from_white(cells[2 * dash], is_swapped),
        }
        for side, player, at in (("white", home, 0), ("black", away, dash)):
            own_rating, title = (
                cells[rating + at] if rating else player.rating,
                title_in(cells[name + at - 1]) * (name > 1),
            )
            row |= {
                side: "" if may_be_a_bye(player.name) else player.name,
                f"{side}_rating": own_rating,
                f"{side}_title": title,
            }
        rows.append(row)
    return rows or [{**blank, "_line": match.line, "result": match.header[2 * dash]}]


def _from_white(result: str, is_swapped: bool) -> str:
    read, is_unplayed = parse_result(result) or (PENDING, False)
    if read == PENDING or not is_swapped:
        return result
    return BY_HALVES[HALVES[read][1], HALVES[read][0]] + " forfeit" * is_unplayed


def only_scores(matches: pd.DataFrame) -> pd.DataFrame:
    """No games, from a table whose rows are matches."""
    games = matches.head(0).assign(white="", black="")
    return _with_fixtures(
        games, matches[(matches["white_team"] != "") & (matches["black_team"] != "")], has_games=False
    )


def _with_fixtures(games: pd.DataFrame, matches: pd.DataFrame, has_games: bool = True) -> pd.DataFrame:
    if len(matches) and ("round" not in matches or not matches["round"].str.strip().str.isdecimal().all()):
        raise InputError(f"{matches['_file'].iloc[0]} has matches between teams with no round. Add their rounds.")
    scores = matches["result"].astype("str").str.strip()
    is_read = scores.map(lambda score: bool(parse_score(score) or parse_result(score))).astype(bool)
    refuse(matches, ~is_read, lambda row: f"can't read the score '{row['result'][:40]}'", "Write it like 2½-1½.")
    fixtures = tuple(map(_fixture, matches.get("round", ()), matches["white_team"], matches["black_team"], scores))
    members = {} if has_games else {team: () for each in fixtures for team in (each.home, each.away) if team}
    games = games.reset_index(drop=True)
    games.attrs["described"] = Description(squads=Squads(members, fixtures), teams=True)
    return games


def _fixture(number: str, home: str, away: str, score: str) -> Fixture:
    """A match that has not begun stands at 0 : 0."""
    home, away = ("" if is_surely_a_bye(team) else tidy_name(team) for team in (home, away))
    halves, by_default = parse_score(score), BY_DEFAULT.get(re.sub(r"(?<=.)[-:](?=.)", "", score.replace(" ", "")), "")
    fixture = Fixture(int(number), home, away, halves if halves and any(halves) else None, "" if halves else by_default)
    return fixture if home else Fixture(fixture.round, away, "", fixture.halves and (fixture.halves[1], 0))


MATCH_BOARDS = TableKind(_first_match, _read_boards)
