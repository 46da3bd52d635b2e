"""Give each column of a table of text its type. `_file` and `_line` say where each row came from."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data import limits
from halfpoint.data.games import EXTRA_POINTS, text_in
from halfpoint.data.reading.cells import BLANK, is_one_score, is_two_games, looks_like_date, parse_rating, parse_result
from halfpoint.data.reading.headers import STAGE_BY_SIZE, THIRD_PLACE, standard_names
from halfpoint.data.results import BLACK, PENDING, RESULTS, WHITE
from halfpoint.system.errors import InputError, listing
from halfpoint.system.notices import notify, remark

NAMELESS = ("", "?", "-", "–", "—", "tbd")
ISO_DATE = r"\d{4}-\d\d-\d\d"  # the only form whose order is certain
_TEXT = {"white", "black", "result", "round", "date", "event", "id", "white_fide_id", "black_fide_id"}
_ROUND = re.compile(
    r"(?i)(?:(?:round|runde|ronde|game|rd|r|g)\W*)?(\d+)(?:st|nd|rd|th)?((?:[.,]\d+)*|[-–_]\d{1,3})(?:\.\??)?"
)
_ARMAGEDDON = re.compile(r"(?i)(\d+)\W*armageddon\W*")
_STAGE = re.compile(f"(?i){STAGE_BY_SIZE}|{THIRD_PLACE}")  # of a knockout
_GARBLED = re.compile("[Â-ï][^\0-\x7fÀ-ÿ]")
_MOST_NAMED = 4  # records, in one message


def place(row: pd.Series) -> str:
    """Name a row's file and line in a message."""
    return f"{row['_file']}, {'row' if row['_file'] == 'the DataFrame' else 'line'} {row['_line']}"


def first_few(named: Sequence[str], total: int) -> str:
    """Join those that are named, and count the rest of the total."""
    return "; ".join([*named, *([f"and {total - len(named):,} more"] if total > len(named) else [])])


def each_value(column: pd.Series, function: Callable[[str], Any], dtype: Any = "str") -> pd.Series:
    """Map a column through a function that is called once for each distinct value."""
    codes, values = column.fillna("").array.factorize()
    results = [function(value) for value in values.tolist()]
    mapped = np.array(results, dtype) if dtype in (bool, float) else pd.array(results, dtype)
    return pd.Series(mapped.take(codes), column.index, copy=False)


def ungarbled(text: str) -> str:
    """Mend a text's encoding. Databases that have passed through several programs write Müller as MÃ¼ller."""
    if text.isascii() or not _GARBLED.search(text):
        return text
    from ftfy import fix_encoding  # which is slow to load

    return fix_encoding(text)


def tidy_name(name: str) -> str:
    name = unicodedata.normalize("NFC", re.sub("\x1b\\[[0-9;]*m|[\0\u200b\u00ad]", "", ungarbled(name)))
    return re.sub(r" ?,", ",", " ".join(name.split()))


def from_dataframe(frame: pd.DataFrame, names: Sequence[str] = ()) -> pd.DataFrame:
    """A user's DataFrame, as the readers would have given it."""
    columns = {}
    for name, (_, values) in zip(names or standard_names(list(frame), "The DataFrame"), frame.items(), strict=True):
        if name in _TEXT or not pd.api.types.is_numeric_dtype(values):
            values = values.astype("str").fillna("")
        if name:
            columns[name] = values.reset_index(drop=True)
    return pd.DataFrame(columns | {"_file": "the DataFrame", "_line": np.arange(len(frame)) + 1})


def as_pairings(frame: pd.DataFrame) -> pd.DataFrame:
    """Type a table of games to be predicted. They need no result, nor even names if the model reads none."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Games must be an Event or a DataFrame, not {type(frame).__name__}.")
    games = typed(from_dataframe(frame).drop(columns="result", errors="ignore"))
    if "date" in games:  # one such as 2020.01.?? says something, and must not pass for none
        is_partial = (games["date"] == "") & games["_written_date"].str.contains("[0-9]")
        games["date"] = games["date"].mask(is_partial, games["_written_date"])
    return games.drop(columns=[name for name in games if name.startswith("_")]).set_axis(frame.index)


def typed(raw: pd.DataFrame) -> pd.DataFrame:
    """Parse the columns that halfpoint knows, turn the others into numbers where they are, and derive a few."""
    games = raw.reset_index(drop=True)
    for side in ("white", "black"):
        if side not in games and f"{side}_account" in games:
            games[side] = games[f"{side}_account"].astype("str")
        if side in games:
            games[side] = each_value(games[side], tidy_name)
        games[f"{side}_rating"] = _ratings(games, f"{side}_rating")
    if "result" in games:
        games["_one_score"] = each_value(games["result"], is_one_score, bool)
        games["result"], games["_unplayed"] = _results(games)
    # Whether both players moved, which a table doesn't say.
    games["_moves"] = pd.Series(games.get("_half_moves"), games.index, "Int8") > 1
    games["_game"] = games["_game"].fillna(0).astype(int) if "_game" in games else 0
    games["_label"] = games["round"].fillna("") if "round" in games else ""
    games["round"], games["_part"] = _rounds(games)
    if "date" in games:
        games["_written_date"] = games["date"]
        games["date"] = each_value(games["date"], _date)
    for name in set(games) - {*_TEXT, "white_account", "black_account", "increment_code", "time_control"}:
        if not name.startswith("_") and pd.api.types.is_string_dtype(games[name].dtype):
            games[name] = _numbers_if_possible(games[name].fillna("").str.strip())
    return games.assign(**_derived_columns(games))


def _derived_columns(games: pd.DataFrame) -> dict[str, pd.Series]:
    """Work out both sides' extra points, the clock in seconds, and the opening's family, as far as the games say."""
    columns: dict[str, pd.Series] = {}
    if any(name in games for name in EXTRA_POINTS):
        columns |= {name: _extra_points(games, name) for name in EXTRA_POINTS}
    for name, unit in (("time_control", 1), ("increment_code", 60)):
        if name in games and "move_time" not in games:
            clocks = games[name].astype("str")
            columns["move_time"] = unit * each_value(clocks, lambda text: _clock(text)[0], float)
            columns["increment"] = each_value(clocks, lambda text: _clock(text)[1], float)
    if "opening_name" in games:
        names = games["opening_name"].astype("str")
        columns["opening_family"] = each_value(names, lambda name: re.split("[:|#]", name)[0].strip())
    return columns


def refuse(games: pd.DataFrame, bad: pd.Series, fault: Callable[[pd.Series], str], mend: str) -> None:
    """Stop if any record is bad, and name the first few."""
    if bad.any():
        faults = [f"{place(row)}: {fault(row)}" for _, row in games[bad].head(_MOST_NAMED).iterrows()]
        raise InputError(f"{first_few(faults, bad.sum())}. {mend}")


def refuse_faults(faults: Sequence[str], label: str, mend: str) -> None:
    """Stop if a file has any of these faults, and name the first few."""
    if faults:
        raise InputError(f"{label}, {first_few(faults[:_MOST_NAMED], len(faults))}. {mend}")


def report_wrong_totals(differences: Sequence[str], label: str) -> None:
    """Name the players whose total in a file is not the sum of their results."""
    if differences:
        notify(
            "rules",
            f"In {label} some totals differ from their results, which were used: {listing(differences, 3)}. "
            "If a win is not one point here, give the scoring with --rules.",
        )


def _refuse_cells(games: pd.DataFrame, bad: pd.Series, column: str, mend: str) -> None:
    if not bad.any():
        return
    what, dates = column.replace("_", " "), bad & each_value(games[column].astype("str"), looks_like_date, bool)
    refuse(
        games,
        dates,
        lambda row: f"the {what} '{row[column]}' looks like a date or a time",
        "That is what a spreadsheet makes of 1-0, 1/2 or 1.2. Format the column as text and type it again.",
    )
    refuse(games, bad, lambda row: f"can't read the {what} '{str(row[column])[:40]}'", mend)


def _results(games: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Parse each result, and whether it marks a game that was not played."""
    results = each_value(games["result"], lambda value: (parse_result(ungarbled(value)) or ("", False))[0])
    unplayed = each_value(games["result"], lambda value: (parse_result(ungarbled(value)) or ("", False))[1], bool)
    if (results == "").any():
        text = each_value(games["result"], ungarbled)
        winner = each_value(text, tidy_name)
        results = results.mask((results == "") & (winner == games["white"]), WHITE)
        results = results.mask((results == "") & (winner == games["black"]), BLACK)
        _refuse_results(games, text, results == "")
        results = results.mask(results == "", PENDING)
    return _checked_against_the_moves(games, results) if "_ending" in games else results, unplayed


def _refuse_results(games: pd.DataFrame, text: pd.Series, unread: pd.Series) -> None:
    """Stop at results that can't be read, unless they are of byes, or of rows that name no player."""
    nameless = games["white"].str.lower().isin(NAMELESS) & games["black"].str.lower().isin(NAMELESS)
    unread = unread & ~nameless & (text.str.strip().str.lower() != "bye")
    refuse(
        games,
        unread & each_value(text, is_two_games, bool),
        lambda row: f"'{row['result']}' is the score of two games",
        "Give each game a row, with its own colours and result.",
    )
    _refuse_cells(games, unread, "result", "Write 1-0, ½-½, 0-1, +/- or -/+, or leave it empty.")


def _checked_against_the_moves(games: pd.DataFrame, results: pd.Series) -> pd.Series:
    """PGN states each result twice: in a tag, and after the moves."""
    ending = games["_ending"].fillna("")
    stated = ending.isin(RESULTS)
    refuse(
        games,
        stated & results.isin(RESULTS) & (results != ending),
        lambda row: f"the Result tag says {row['result']}, but the moves end {row['_ending']}",
        "Correct one of the two.",
    )
    if (silent := stated & (results == PENDING)).any():
        places = listing(map(place, (row for _, row in games[silent].head(3).iterrows())))
        remark("games", f"Where the Result tag gives none, the result after the moves was used ({places}).")
    return results.mask(silent, ending)


def _rounds(games: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """`12.4` is round 12, part 4. A label with no number in it, such as `Final`, gives no round."""

    def number(text: str) -> int | None:
        text = text.strip()
        if match := _ROUND.fullmatch(text) or re.search(r"(?i)\bround\W*(\d+)", text) or _ARMAGEDDON.fullmatch(text):
            return min(int(match[1][:9]), limits.MOST_ROUNDS + 1) or None
        if _STAGE.match(text):
            return None
        return -1 if looks_like_date(text) or text[:1].isdigit() or re.match(r"-\d", text) else None

    def part(text: str) -> str:
        match = _ROUND.fullmatch(text.strip())
        return match[2][1:].replace(",", ".").lstrip("0") if match else ""

    # Nearly every label is distinct, so the usual form is split in bulk and only the rest is parsed one by one.
    written = games["_label"]
    usual = written.str.fullmatch(r"[0-9]{1,7}\.[0-9]+")
    labels = written.mask(usual, written.str.replace(r"\..*", "", regex=True)) if usual.any() else written
    rounds, parts = each_value(labels, number, "Int64"), each_value(labels, part)
    if usual.any():
        parts = parts.mask(usual, written.str.replace(r"^[0-9]+\.0*", "", regex=True))

    numbers = rounds.to_numpy(int, na_value=0)
    bad = pd.Series((numbers < 0) | (numbers > limits.MOST_ROUNDS), games.index)
    if bad.any() and "white" in games and "black" in games:  # a footnote, or any row with no players, is skipped later
        bad &= (games["white"] != "") | (games["black"] != "")
    _refuse_cells(games, bad, "round", f"Write a number from 1 to {limits.MOST_ROUNDS:,}, such as 3 or 3.1.")
    return rounds, parts


def _ratings(games: pd.DataFrame, column: str) -> pd.Series:
    if column not in games:
        return pd.Series(np.nan, games.index)
    values = games[column]
    numeric = pd.api.types.is_numeric_dtype(values)
    ratings = values.astype(float).fillna(0) if numeric else each_value(values.astype("str"), parse_rating, float)
    numbers = np.where(ratings == 0, np.nan, ratings)
    bad = pd.Series((numbers < 10) | (numbers > 100_000), games.index)
    _refuse_cells(games, bad, column, "Write it like 2750, or leave it empty.")
    return pd.Series(numbers, games.index)


def _extra_points(games: pd.DataFrame, column: str) -> pd.Series:
    """A table may have the column for one side alone, and write a number as −0,5 or +½."""
    written = text_in(games, column).str.strip().str.replace("[−–]", "-", regex=True)
    written = written.mask(written.str.lower().isin(BLANK), "0")
    points = pd.to_numeric(written.str.replace(",", ".").str.replace("½", ".5"), errors="coerce").astype(float)
    _refuse_cells(games, points.isna(), column, "Write it like -1 or 0.5, or leave it empty.")
    return points


def _date(text: str) -> str:
    """Year-first dates in ISO form. Any other is left as written, since 01/02 can't be told from 02/01."""
    match = re.match(r"\s*(\d{4})[-./](\d\d?)[-./](\d\d?)", text)
    return f"{match[1]}-{match[2]:0>2}-{match[3]:0>2}" if match else "" if "?" in text else text.strip()


def _clock(text: str) -> tuple[float, float]:
    match = re.fullmatch(r"(?:\d+/)?(\d+(?:\.\d+)?)(?:\s*\+\s*(\d+(?:\.\d+)?))?(?::.*)?", text.strip(), re.ASCII)
    return (float(match[1]), float(match[2] or 0)) if match else (np.nan, np.nan)


def _numbers_if_possible(column: pd.Series) -> pd.Series:
    head = column[column != ""].head(20).str.lower()
    if head.isin(("true", "false")).all() and len(head) and column.str.lower().isin(("true", "false")).all():
        return column.str.lower() == "true"
    if head.empty or not head.str.fullmatch(r"[-+]?[\d.]+(e[-+]?\d+)?").all():
        return column
    try:
        return column.mask(column.str.lower().isin(BLANK)).astype(float)
    except ValueError:
        return column
