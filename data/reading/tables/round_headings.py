"""Rows such as "Round 3 on 2026/04/13 at 15:00", which give the round of the games under them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from halfpoint.data.reading.headers import EXTRA_GAMES, ROUND_WORDS, STAGE_BY_SIZE, THIRD_PLACE
from halfpoint.data.reading.tables.sheet import Row, filled
from halfpoint.system.notices import remark

_WORD = f"(?:{'|'.join(ROUND_WORDS)})"
_ORDINAL_FIRST = re.compile(rf"(?i)(?<![\d.:])\b(\d{{1,3}})(?:st|nd|rd|th|\.?[ªº]|[.ea]|-?[ыо]?й) ?{_WORD}\b")
_WORD_THAT_FOLLOWS = re.compile(r"(?i)\b(\d{1,3}) (?:тур|kolo|forduló|runda)\b")
_WORD_FIRST = re.compile(rf"(?i)\b{_WORD}\W{{0,3}}(\d{{1,4}})\b(?!:\d\d)")
_NUMBER_FIRST = re.compile(rf"(?i)\b(\d{{1,3}})\W{{1,3}}{_WORD}\b(?!\W?robin)")
_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_ROMAN = ["X" * tens + units for tens in range(3) for units in _ROMAN_UNITS]
_STAGE = re.compile(f"(?i)final|финал|finał|semis|quarters|octavos|cuartos|{STAGE_BY_SIZE}|{THIRD_PLACE}")
_DATE = re.compile(r"\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./]\d{2,4}")
_TIME_OR_YEAR = re.compile(r"\d\d?[:.h]\d\d|\d{4}")
_LONGEST = 200  # characters


@dataclass(frozen=True)
class Heading:
    line: int
    text: str
    number: int | None
    is_sure: bool  # whether it has a word for a round, and not just a number

    @property
    def date(self) -> str:
        return date[0] if (date := _DATE.search(self.text)) else ""


def heading_in(row: Row) -> Heading | None:
    """Read a row that holds no game as a heading. A heading with no number still ends the round above it."""
    line, cells = row
    texts = filled(cells)
    if not texts or len(text := " ".join(texts)) > _LONGEST:
        return None
    undated = _DATE.sub(" ", text)
    if (number := _named_round(undated)) is not None:
        return Heading(line, text, number, is_sure=True)
    if len(texts) > 1 or not re.search(r"[^\W\d]", text):
        return None
    timeless = _TIME_OR_YEAR.sub(" ", undated)
    numbers = re.findall(r"\d+", timeless) or re.findall(r"\d+", _in_digits(timeless))
    return Heading(line, text, int(numbers[0]) if len(numbers) == 1 else None, is_sure=False)


def _named_round(text: str) -> int | None:
    """Surest first, since a heading may have a day, a year or the event's edition beside the word too."""
    in_digits = _in_digits(text)
    named = (
        _ORDINAL_FIRST.search(text)
        or _WORD_THAT_FOLLOWS.search(text)
        or _WORD_THAT_FOLLOWS.search(in_digits)
        or _WORD_FIRST.search(text)
        or _NUMBER_FIRST.search(text)
        or _WORD_FIRST.search(in_digits)
        or _NUMBER_FIRST.search(in_digits)
    )
    return int(named[1]) if named else None


def _in_digits(text: str) -> str:
    """Roman numerals, as in "Runda IV"."""
    return re.sub(r"\b[IVX]+\b", lambda word: str(_ROMAN.index(word[0])) if word[0] in _ROMAN else word[0], text)


def with_rounds_from(headings: Sequence[Heading], games: pd.DataFrame, label: str) -> pd.DataFrame:
    """Give each game that has no round the heading above it: its number, or else its words, as in "Play-off"."""
    numbered = [heading for heading in headings if heading.is_sure] or _in_another_language(headings, games)
    stages = [heading for heading in _stages(headings, games) if heading not in numbered]
    if not (rounds := [heading for heading in headings if heading in numbered or heading in stages]):
        return games
    kept = [heading for heading in headings if heading in rounds or _starts_a_section(heading, rounds)]
    above = np.searchsorted([heading.line for heading in kept], games["_line"]) - 1

    def column(name: str, values: list[str]) -> pd.Series:
        from_heading = pd.Series(np.array([*values, ""])[above], games.index, "str")
        return games[name].mask(games[name].str.strip() == "", from_heading) if name in games else from_heading

    games = games.assign(round=column("round", [_as_label(heading, heading in numbered) for heading in kept]))
    if any(dates := [heading.date for heading in kept]):
        games = games.assign(date=column("date", dates))
    remark("rounds", f"The rounds of {label} were taken from its headings.")
    return games[~games["_line"].isin([heading.line for heading in kept])]


def _stages(headings: Sequence[Heading], games: pd.DataFrame) -> list[Heading]:
    """A knockout's, if several stand right above games. One alone may be a title, such as "Final results"."""
    lines = [heading.line for heading in headings]
    above_games = np.unique(np.searchsorted(lines, games["_line"][~games["_line"].isin(lines)]) - 1)
    stages = [headings[at] for at in above_games[above_games >= 0] if _STAGE.search(headings[at].text)]
    return stages if len(stages) > 1 else []


def _as_label(heading: Heading, is_numbered: bool) -> str:
    if extra := re.search(EXTRA_GAMES, re.sub(THIRD_PLACE, "", heading.text.lower())):
        return f"{extra[0]} round {heading.number}" if is_numbered else extra[0]
    return str(heading.number) if is_numbered else _DATE.sub("", heading.text).strip()


def _starts_a_section(heading: Heading, numbered: Sequence[Heading]) -> bool:
    return heading.line > numbered[0].line and bool(re.search(EXTRA_GAMES, heading.text.lower()))


def _in_another_language(headings: Sequence[Heading], games: pd.DataFrame) -> list[Heading]:
    """Numbered headings are rounds if under each nobody has White twice, and the same people play under the next.

    One alone is a round if it has a date.
    """
    numbered = [heading for heading in headings if heading.number]
    are_stages = all(re.search(STAGE_BY_SIZE, heading.text.lower()) for heading in numbered)
    if are_stages or "white" not in games or "black" not in games:
        return []
    games = games[(games["white"] != "") & (games["black"] != "") & (games["white"] != games["black"])]
    above = np.searchsorted([heading.line for heading in numbered], games["_line"]) - 1
    sections = {numbered[at]: section for at, section in games.groupby(above) if at >= 0}
    if len({heading.number for heading in sections}) < len(sections) or (above < 0).any():
        return []
    if any(section["white"].duplicated().any() for section in sections.values()):
        return []
    fields = [{*section["white"], *section["black"]} for section in sections.values()]
    recur = len(fields) > 1 and all(len(one & other) >= 2 for one, other in pairwise(fields))
    return list(sections) if recur or (len(fields) == 1 and next(iter(sections)).date) else []
