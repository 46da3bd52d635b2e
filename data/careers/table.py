"""The table of careers, as a file: a row for each player and date. docs/stored-formats.md gives its columns."""

import io
from datetime import date
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from halfpoint.data import limits
from halfpoint.data.careers.estimates import CareerSettings
from halfpoint.data.reading import streams
from halfpoint.data.reading.dates import spans_of
from halfpoint.system.errors import InputError, listing

CAREERS_VERSION = 1
SHIPPED = Path(__file__).with_name("careers.csv")
COLUMNS = ("date", "player", "name", "fide_id", "rating", "style", "style_sigma", "form")
YEAR = np.timedelta64(31_557_600, "s")
_LIMITS = {"rating": (10, 5000), "style": (-10, 10), "style_sigma": (0.001, 10), "form": (-1000, 1000)}


def age_on(day: np.ndarray | np.datetime64 | date, born: np.ndarray | float) -> np.ndarray:
    """Work out ages on a day. With only a year of birth, everyone's birthday is taken to be in the middle of it."""
    return np.asarray(1970 + (np.asarray(day, "datetime64[s]") - np.datetime64("1970", "s")) / YEAR - born - 0.5)


def as_of(table: pd.DataFrame, day: date, settings: CareerSettings) -> pd.DataFrame:
    """Each player's last row dated on or before that day, faded to it, and with its age in `years`."""
    rows = table[table["date"] <= np.datetime64(day)].sort_values("date", kind="stable")
    rows = rows.drop_duplicates("player", keep="last")
    years = (np.datetime64(day, "s") - rows["date"].to_numpy()) / YEAR
    weight, precision, prior = settings.weight_after(years), rows["style_sigma"] ** -2.0, settings.spread**-2
    faded = prior + weight * (precision - prior)
    style = weight * rows["style"] * precision / faded
    return rows.assign(style=style, style_sigma=faded**-0.5, form=weight * rows["form"], years=years)


def careers_on(careers: pd.DataFrame | Path, day: date, settings: CareerSettings) -> pd.DataFrame:
    """`as_of`, for a table or its file."""
    if isinstance(careers, Path) and careers == SHIPPED:
        return _shipped_on(day, settings).copy(deep=False)
    return as_of(as_table(careers), day, settings)


@lru_cache(8)  # each round of an event asks for the same day
def _shipped_on(day: date, settings: CareerSettings) -> pd.DataFrame:
    return as_of(read_table(SHIPPED), day, settings)


def is_careers(path: Path) -> bool:
    """Whether it is an earlier table, which a new one may replace."""
    with path.open("rb") as file:
        return ",".join(COLUMNS).encode() in file.read(200)


def as_table(careers: pd.DataFrame | Path) -> pd.DataFrame:
    return careers if isinstance(careers, pd.DataFrame) else read_table(careers)


def read_table(path: Path) -> pd.DataFrame:
    with streams.reading(str(path)):
        stamp = path.stat()
        return _read(path, stamp.st_mtime_ns, stamp.st_size)


@lru_cache(4)  # a backtest reads it for each event
def _read(path: Path, modified: int, size: int) -> pd.DataFrame:
    if path == SHIPPED:  # which the tests check, so that no forecast has to
        texts = dict.fromkeys(("player", "name", "fide_id"), "str")
        table = pd.read_csv(path, usecols=COLUMNS, dtype=texts | {"date": "category"}, keep_default_na=False)
        return table.assign(date=_dates(table["date"]))
    label, parts = str(path), []
    for name, stream in streams.members(path, label):
        if stream is None:
            with streams.reading_a_workbook(label):
                table = pd.read_excel(path)
            return checked(table, label)
        parts.append(streams.whole_text(streams.texts(stream), name, "careers", limits.MOST_JSON))
    text = "".join(parts).lstrip()
    separator = max(",;\t", key=text.partition("\n")[0].count)
    try:
        return checked(pd.read_csv(io.StringIO(text), sep=separator, dtype="str", keep_default_na=False), label)
    except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise InputError(f"{label} is no table of careers: {str(error).strip()}.") from error


def checked(given: pd.DataFrame, label: str) -> pd.DataFrame:
    """Type the columns of a table of careers, and refuse any fault.

    A table that people make by hand may lack `player` and `fide_id`.
    """
    given = given.rename(columns=lambda name: str(name).strip().lower()).reset_index(drop=True)
    if missing := [name for name in COLUMNS if name not in given and name not in ("player", "fide_id")]:
        raise InputError(f"{label} is no table of careers: it lacks {listing(missing)}. `halfpoint careers` makes one.")
    texts = given.loc[:, ~given.columns.duplicated()].reindex(columns=[*COLUMNS, "version"]).astype("str").fillna("")
    texts = texts[(texts["name"] != "") | (texts["date"] != "")]
    if versions := set(texts["version"].str.strip().unique()) - {"", str(CAREERS_VERSION), f"{CAREERS_VERSION}.0"}:
        raise InputError(
            f"{label} has version {min(versions)}, but this halfpoint reads version {CAREERS_VERSION}. "
            "Upgrade to open it."
        )

    fide_id = texts["fide_id"].str.strip().str.removesuffix(".0").str.lstrip("0")
    name = (
        texts["name"].str.strip().str.replace(r"^'([=+@-])", r"\1", regex=True)
    )  # as it was made safe for a spreadsheet
    table = pd.DataFrame({"date": _dates(texts["date"]), "name": name, "fide_id": fide_id})
    table["player"] = texts["player"].mask(texts["player"] == "", "id " + fide_id).replace("id ", None).fillna(name)
    faults = {"date": table["date"].isna(), "name": name == ""}
    for column, (least, most) in _LIMITS.items():
        table[column] = _numbers(texts[column])
        faults[column] = ~table[column].between(least, most)
    for column, bad in faults.items():
        if bad.any():
            named = listing((f"row {at + 1} has '{text[:20]}'" for at, text in texts[column][bad].items()), 4)
            form = "Write it like 2026-01-01." if column == "date" else "Is the file cut short?"
            raise InputError(f"{label}: can't use the {column}: {named}. {form}")
    return table


def _dates(texts: pd.Series) -> pd.Series:
    """NaT for one that is no single day."""
    codes, distinct = pd.factorize(texts)
    spans = spans_of(distinct.tolist()).values()
    days = [span[0] if span and span[0] == span[1] else None for span in spans]
    return pd.Series(np.array(days, "datetime64[s]")[codes], texts.index)


def _numbers(texts: pd.Series) -> pd.Series:
    codes, distinct = pd.factorize(texts)
    plain = [text.strip().lstrip("'").replace(",", ".").replace("−", "-") for text in distinct.tolist()]
    return pd.Series(np.asarray(pd.to_numeric(plain, errors="coerce"), float)[codes], texts.index)
