"""What FIDE's rules ask of a player besides a rating: their title, federation, sex, K and year of birth."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import A_YEAR, SCORING, SIDES, seats, text_in
from halfpoint.data.reading.cells import BLANK
from halfpoint.data.reading.columns import each_value
from halfpoint.data.reading.description import MOST_K, sex_in, title_in
from halfpoint.data.reading.headers import key_of
from halfpoint.system.errors import InputError

_FOR_WOMEN = re.compile(r"(?i)\b(?:wom[ae]n|ladies|girls|frauen|damen|femenin|f[eé]minin|femminil)")


def credentials_of(event: Event, names: Sequence[str]) -> pd.DataFrame:
    """By player: `title`, `federation` and `sex`, or ""; and `k` and `born`, or NaN.

    A list of entrants overrules the games. A woman's title shows that she is one, and so does a women's event.
    """
    background, games = event.as_read.background, event.games[event.games["status"].isin((*SCORING, "annulled"))]
    table = pd.DataFrame(index=pd.Index(names, name="name"))
    for trait, (words, read) in _COLUMNS.items():
        stated = background.births if trait == "born" else background.credentials.get(trait, {})
        in_games = _first_in_the_games(games, words.split(), read)
        table[trait] = [stated.get(name) or in_games.get(name, "") for name in names]
    is_a_woman = table["title"].str.startswith("W") | bool(_FOR_WOMEN.search(event.name))
    numbers = {trait: pd.to_numeric(table[trait].replace("", np.nan)).astype(float) for trait in ("k", "born")}
    return table.assign(sex=table["sex"].mask(is_a_woman & (table["sex"] == ""), "f"), **numbers)


def _first_in_the_games(games: pd.DataFrame, words: list[str], read: Callable[[str], str]) -> dict[str, str]:
    """From columns such as `white_title`, `WhiteTitle` or `Title W`."""
    by_key, columns = {key_of(column): column for column in games}, {}
    for side in SIDES:
        keys = (key for word in words for colour in (side, side[0]) for key in (colour + word, word + colour))
        columns[side] = next((by_key[key] for key in keys if key in by_key), "")
    if not any(columns.values()):
        return {}
    values = {f"{side}_value": each_value(text_in(games, column), read) for side, column in columns.items()}
    sat = seats(games[list(SIDES)].assign(**values), own=["value"]).sort_values("game", kind="stable")
    return sat[sat["value"] != ""].groupby("name")["value"].first().to_dict()


def _federation(text: str) -> str:
    return "" if text.strip().lower() in BLANK else text.strip().upper()


def _k(text: str) -> str:
    """Programs write 0 for a player who has none."""
    if (text := re.sub(r"[.,]0*$", "", text.strip())).lower() in (*BLANK, "0"):
        return ""
    if not re.fullmatch("[0-9]{1,3}", text) or int(text) > MOST_K:
        raise InputError(f"Can't read the K '{text[:20]}'. Write 10, 20 or 40, or leave it empty.")
    return text


def _year(text: str) -> str:
    return year[1] if (year := re.search(A_YEAR, text)) else ""


_COLUMNS: dict[str, tuple[str, Callable[[str], str]]] = {  # what each is called, and how it is read
    "title": ("title titel", title_in),
    "federation": ("federation fed country", _federation),
    "sex": ("sex gender", sex_in),
    "k": ("k kfactor", _k),
    "born": ("born birthyear birthday", _year),
}
