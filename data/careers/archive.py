"""An archive's classical games, with only what a career needs of them. A bad record is skipped, and counted."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from pathlib import Path

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.games import PAIR, SIDES, by_pair, fide_ids, text_in
from halfpoint.data.reading.cells import is_surely_a_bye, parse_rating, parse_result
from halfpoint.data.reading.columns import NAMELESS, each_value, from_dataframe, tidy_name
from halfpoint.data.reading.dates import last_possible_days
from halfpoint.data.reading.headers import EXTRA_GAMES, missing_columns
from halfpoint.data.reading.paths import files_in, read_path
from halfpoint.data.reading.tables.sheet import NoGames
from halfpoint.data.results import DRAW, RESULTS
from halfpoint.data.speeds import CLASSICAL, speed_in_words, speeds_of
from halfpoint.system.errors import InputError, listing, plural
from halfpoint.system.notices import Notice, collecting, notify, pass_on, remark

type Archive = str | os.PathLike[str] | pd.DataFrame

LOWEST, HIGHEST_HUMAN = 400, 2950  # ratings
_NOT_CLASSICAL = "not classical chess over the board"
_A_DAY = r"\d+\D\d+\D\d+"  # and not just a month or a year
_ONLINE = r"(?i)\bonline\b|\bINT$|^(?:https?://)?(?:www\.)?(?:chess\.com|lichess\.org)/?(?:\w{8})?$"
_OTHER_CHESS = r"(?i)960|freestyle|fischer.?random|blindfold|\bsimul"


def classical_games(sources: Sequence[Archive], others: Collection[Path]) -> tuple[pd.DataFrame, pd.Timestamp]:
    """Read the games that count, in order of date, and the last day of any game.

    `others` are files among the sources that hold no games.
    """
    kept, skipped, count, last_days = [], Counter[str](), 0, []
    with collecting() as notices:
        for rows in _tables(sources, others):
            games = _essentials(rows)
            kept.append(_usable(games, rows, skipped))
            last_days.append(games["day"][games["result"] != ""].max())
            limits.check_games(count := count + len(kept[-1]), "The archive")
        if reasons := [f"{number:,} {reason}" for reason, number in skipped.items() if number]:
            remark("archive", f"Left out, of the archive's records: {listing(reasons)}.")
    if not count:
        raise InputError(f"The archive has no classical game with a date. {' '.join(notices[-1:])}")
    pass_on(notices)
    games = pd.concat(kept, ignore_index=True).sort_values("day", kind="stable", ignore_index=True)
    return games, pd.Series(last_days).max()


def _usable(games: pd.DataFrame, rows: pd.DataFrame, skipped: Counter[str]) -> pd.DataFrame:
    """Drop the games that don't count, and add each to `skipped` under the first reason that holds."""
    usable = pd.Series(True, games.index)
    for reason, holds in _reasons_to_skip(games, rows):
        skipped[reason] += int((usable & holds).sum())
        usable &= ~holds
    return games[usable]


def files_of(sources: Sequence[Archive]) -> list[Path]:
    """List the files of these sources, with those of each folder and of the folders within it."""
    paths = [Path(source).expanduser() for source in sources if not isinstance(source, pd.DataFrame)]
    files = [[*files_in(path), *files_of(sorted(path.glob("[!.]*/")))] if path.is_dir() else [path] for path in paths]
    return list(chain.from_iterable(files))


def _essentials(rows: pd.DataFrame) -> pd.DataFrame:
    """The day, the round, the result, and each side's name, FIDE id and rating."""
    days, utc_days = (last_possible_days(text_in(rows, column)) for column in ("date", "utcdate"))
    games = {
        "day": utc_days.fillna(days),  # since a broadcast's Date can be weeks early
        "round": text_in(rows, "round").str.extract(r"(\d+)", expand=False).fillna(""),
        "result": each_value(rows["result"], _played_result),
    }
    for side in SIDES:
        ratings = each_value(text_in(rows, f"{side}_rating"), parse_rating, float)
        games[side] = each_value(text_in(rows, side), tidy_name)
        games[f"{side}_fide_id"] = fide_ids(rows, side, or_any_id=True)
        games[f"{side}_rating"] = ratings.where(ratings >= LOWEST)
    return pd.DataFrame(games)


def _played_result(text: str) -> str:
    result, unplayed = parse_result(text) or ("", True)
    return result if result in RESULTS and not unplayed else ""


def _tables(sources: Sequence[Archive], others: Collection[Path]) -> Iterator[pd.DataFrame]:
    """A file at a time, so that only the essentials of the rest are in memory."""
    for source in sources:
        if isinstance(source, pd.DataFrame):
            if missing := missing_columns((table := from_dataframe(source)).columns):
                raise InputError(f"The DataFrame has no column for: {listing(missing)}.")
            yield table
        elif not (path := Path(source).expanduser()).exists():
            raise InputError(f"There is no file {source}.")
        else:
            files = [file for file in files_of([path]) if file.resolve() not in others]
            yield from _tables_in(files, may_skip=path.is_dir() or len(sources) > 1)


def _tables_in(files: Sequence[Path], may_skip: bool) -> Iterator[pd.DataFrame]:
    """Read each file, and sum up the readers' notices in one, since an archive may give thousands."""
    of_readers: list[Notice] = []
    for file in files:
        tables = []
        try:
            with collecting() as of_file:  # which must end before a yield, or it would take the caller's notices
                tables = read_path(file, str(file))
            if any(table.empty and "described" in table.attrs for table in tables):
                tables = []
                raise NoGames(f"{file} lists players, and holds no games.")
        except NoGames:
            if not may_skip:
                raise
            notify("archive", f"Left out {file}, which holds no games.")
        of_readers += of_file
        yield from tables
    if of_readers:
        more = f" ({plural(len(of_readers), 'such notice')} in all.)" if len(of_readers) > 1 else ""
        notify("archive", of_readers[0] + more, max(notice.weight for notice in of_readers))


def _reasons_to_skip(games: pd.DataFrame, rows: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    def is_no_player(name: str) -> bool:
        return name.lower() in NAMELESS or is_surely_a_bye(name)

    lacks_a_player = each_value(games["white"], is_no_player, bool) | each_value(games["black"], is_no_player, bool)
    no_game = (games["result"] == "") | lacks_a_player | (games["white"] == games["black"])
    if "_half_moves" in rows:
        no_game |= rows["_half_moves"] < rows["_half_moves"].max()
    yield "not played", no_game | text_in(rows, "termination").str.lower().isin(("unplayed", "forfeit"))
    if "speed" in rows and (stated := text_in(rows, "speed").str.strip().str.lower()).ne("").all():
        yield _NOT_CLASSICAL, ~stated.isin((CLASSICAL, "standard"))
    else:
        yield from _signs_of_other_chess(rows, games)
    yield "without a date", games["day"].isna()
    yield "of engines", (games[["white_rating", "black_rating"]] > HIGHEST_HUMAN).any(axis=1)


def _signs_of_other_chess(rows: pd.DataFrame, games: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    """With no column of speeds: the clock, the event's name and the pace of play."""
    event = text_in(rows, "event") + " " + text_in(rows, "broadcastname")

    def has(column: pd.Series, pattern: str) -> pd.Series:
        return each_value(column, lambda text: bool(re.search(pattern, text.strip())), bool)

    speed = pd.Series("", rows.index, "str")
    for _, speeds in [*speeds_of(rows), ("event", each_value(event, speed_in_words))]:
        speed = speed.mask(speed == "", speeds)
    unsure = speed == ""
    is_fast = (~unsure & (speed != CLASSICAL)) | (unsure & has(event, "(?i)rapid|blitz"))
    is_other = ~text_in(rows, "variant").str.lower().isin(("", "standard", "chess")) | (text_in(rows, "fen") != "")
    is_other |= has(event, _OTHER_CHESS) | has(event + " " + text_in(rows, "round"), f"(?i){EXTRA_GAMES}")
    is_other |= (text_in(rows, "whitetitle") == "BOT") | (text_in(rows, "blacktitle") == "BOT")
    yield _NOT_CLASSICAL, is_fast | is_other | has(event, _ONLINE) | has(text_in(rows, "site"), _ONLINE)
    yield (
        "that replay a draw on its day, as an armageddon does",
        _armageddons(games) & has(text_in(rows, "date") + text_in(rows, "utcdate"), _A_DAY),
    )
    yield "of pairs who meet with both colours on one date and have no clock", unsure & _several_a_day(games, event)


def _armageddons(games: pd.DataFrame) -> pd.Series:
    """The second of a pair's only two games of a day, if it follows a draw and keeps its colours."""
    again = games.groupby(["day", "white", "black"])["result"]
    meetings = by_pair(games).groupby(["day", *PAIR])["result"].transform("size")
    return (again.shift() == DRAW) & (meetings == 2)


def _several_a_day(games: pd.DataFrame, event: pd.Series) -> pd.Series:
    """A pair that meets with both colours on one day is in a play-off, unless its event has only that one date."""
    both_colours = by_pair(games).groupby([event, "day", *PAIR], dropna=False)["white"].transform("nunique") > 1
    return both_colours & (games["day"].groupby(event).transform("nunique") > 1)
