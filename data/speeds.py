"""Whether games are classical, rapid or blitz: by their time control, or else by their event's name."""

import re
from collections.abc import Iterator, Sequence

import pandas as pd

from halfpoint.data.games import SCORING, text_in
from halfpoint.system.errors import unknown

CLASSICAL, RAPID, BLITZ = SPEEDS = ("classical", "rapid", "blitz")
_MOVES = 60  # FIDE counts the time for so many
_LONGEST_BLITZ, _SHORTEST_CLASSICAL = 10, 60  # minutes

_WORDS = {
    CLASSICAL: r"classical|\bstandard\b(?!.*(?:blitz|rapid))|\bdaily\b|correspondence",
    RAPID: r"r[aá]pid|schnellschach|semilampo|\bactive\b|рапид",
    BLITZ: r"blitz(?!krieg)|bullet|\blampo|rel[aá]mpago|snelschaak|блиц|titled tue|speed chess",
}
_NUMBER = r"(\d{1,6}(?:[.,]\d+)?)"
_PERIOD = re.compile(rf"(?i)(?:(\d+)/|[GS]D?/)?{_NUMBER}(?:\s*(?:[+|]|;? ?d/?)\s*{_NUMBER}\s*s?)?")
_STOPWATCH = re.compile(r"(\d\d?):(\d\d):\d\d(?:\s*\+\s*(\d+))?")
_LONGEST_IN_MINUTES = 150  # a bare number above this counts seconds
_MINUTES = re.compile(rf"{_NUMBER}\s*(?:min|mn|m\b|'(?!')|’|′)")
_HOURS = re.compile(rf"{_NUMBER}\s*(?:h\b|h(?=\d)|hour|hr|std)")
_SECONDS = re.compile(rf"{_NUMBER}\s*(?:s\b|sec|sek|seg|\"|''|”|″)")


def checked_speed(speed: object) -> str:
    if speed not in SPEEDS:
        raise unknown("speed", speed, SPEEDS)
    return str(speed)


def speed_in_words(text: str) -> str:
    """Empty if they name none, or several, as "Rapid & Blitz" does. A town such as Grand Rapids is no speed."""
    text = re.sub(r"(?:grand|cedar) rapids|rapid city", "", text.lower())
    for part in (text, re.split(r"\||\s[-–]\s", text)[-1]):  # as in "Rapid & Blitz | Blitz"
        if len(named := [speed for speed, words in _WORDS.items() if re.search(words, part)]) == 1:
            return named[0]
    return ""


def speed_of_clock(text: str, online: bool = False) -> str:
    """From PGN's `40/7200:3600+30`, a broadcast's `90+30`, or prose such as `15 min + 10 s`. "" if it is none."""
    minutes = _minutes_in_figures(text.strip(), online) or _minutes_in_prose(text.lower())
    if not minutes:
        return speed_in_words(text)
    return BLITZ if minutes <= _LONGEST_BLITZ else RAPID if minutes < _SHORTEST_CLASSICAL else CLASSICAL


def _number(text: str | None) -> float:
    return float((text or "0").replace(",", "."))


def _minutes_in_figures(text: str, online: bool) -> float:
    if stopwatch := _STOPWATCH.fullmatch(text):
        return 60 * _number(stopwatch[1]) + _number(stopwatch[2]) + _number(stopwatch[3]) * _MOVES / 60
    periods = [_PERIOD.fullmatch(part.strip()) for part in text.split(":")]
    if not (found := list(filter(None, periods))) or len(found) < len(periods):
        return 0
    base, increment = sum(_number(period[2]) for period in found), max(_number(period[3]) for period in found)
    # PGN's standard counts seconds, but only servers and engines play at two minutes a game.
    in_minutes = _number(found[0][2]) <= _LONGEST_IN_MINUTES and not online and increment.is_integer()
    return (base if in_minutes else base / 60) + increment * _MOVES / 60


def _minutes_in_prose(text: str) -> float:
    minutes, hours = (sum(map(_number, unit.findall(text))) for unit in (_MINUTES, _HOURS))
    if not (minutes or hours) and len(seconds := list(map(_number, _SECONDS.findall(text)))) == 2:
        return seconds[0] / 60 + seconds[1] * _MOVES / 60
    increment = max(map(_number, _SECONDS.findall(text) or re.findall(rf"\+\s*{_NUMBER}\s*$", text)), default=0)
    return minutes + 60 * hours + increment * _MOVES / 60 if minutes or hours else 0


def speeds_of(games: pd.DataFrame, online: bool = False) -> Iterator[tuple[str, pd.Series]]:
    """Each game's speed, or "", by each column that can tell it: the surest first."""
    readers = {
        "speed": speed_in_words,
        "time_class": speed_in_words,
        "time_control": lambda text: speed_of_clock(text, online),
        "increment_code": lambda text: speed_of_clock(text.replace("+", " min +")),
    }
    for column, read in readers.items():
        if column in games:
            texts = text_in(games, column)
            yield column, texts.map({text: read(text) for text in texts.unique().tolist()})


def speed_of_event(
    stated: Sequence[tuple[str | None, str]],
    games: pd.DataFrame,
    clock: str,
    name: str,
    online: bool,
    notices: list[str],
) -> str:
    """The first that is known: one of those `stated`, each with its source; the games' own; a TRF's; or the name's.

    "" if nothing says.
    """
    games, evidence, own = games[games["status"].isin(SCORING)], [*stated], pd.Series([], dtype=int)
    is_later = (games["round"] > games["round"].min()).fillna(False).astype(bool)  # and must not change earlier odds
    for column, speeds in speeds_of(games, online):
        if len(first := speeds[(speeds != "") & (online | ~is_later)]):
            speed, own = first.value_counts().index[0], own if len(own) else speeds[speeds != ""].value_counts()
            written = games[column][first.index[first == speed][0]]
            evidence.append((speed, f"its {'TimeControl' if column == 'time_control' else column}, {written}"))
    evidence += [(speed_of_clock(clock), f"the TRF's time control, {clock}"), (speed_in_words(name), "its name")]
    if re.search(_WORDS[RAPID], name.lower()) and "blitz" in name.lower():
        evidence.append((RAPID, "its name, which says blitz too"))
    for speed, source in evidence:
        if speed:
            mend = "" if source == "--speed" else " If it is not, give --speed."
            notices.append(
                f"The speed is {checked_speed(speed)}, by {source}{_others(own.drop(speed, errors='ignore'))}.{mend}"
            )
            return speed
    if later := {speed for _, speeds in speeds_of(games, online) for speed in speeds.unique()} - {"", CLASSICAL}:
        notices.append(
            f"The first round has no time control, but a later game is {min(later)}. If all are, give --speed."
        )
    elif unread := [text for text in (clock, *text_in(games, "time_control").head(1)) if re.search(r"\d", text)]:
        notices.append(
            f"Can't tell the speed from the time control '{unread[0]}'. If it is not classical, give --speed."
        )
    return ""


def _others(counts: pd.Series) -> str:
    rest = " and ".join(f"{count:,} {speed}" for speed, count in counts.items())
    return f", though by their clocks the games include {rest}" if rest else ""
