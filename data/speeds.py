"""Whether games are classical, rapid or blitz: by their time control, or else by their event's name."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from halfpoint.data.basis import FILE, GIVEN, INFERRED, Stated, ask
from halfpoint.data.games import SCORING, numbers_in, text_in
from halfpoint.system.errors import plural, unknown
from halfpoint.system.notices import Weight, notify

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


class Clue(NamedTuple):
    speed: str  # or "" if it says none
    source: str
    reason: str  # for a notice, if it needs one


def checked_speed(speed: object) -> str:
    if speed not in SPEEDS:
        raise unknown("speed", speed, SPEEDS)
    return str(speed)


def speed_in_words(text: str) -> str:
    """Find the speed that a text names: "" if it names none, or several, as "Rapid & Blitz" does.

    A town such as Grand Rapids is no speed.
    """
    text = re.sub(r"(?:grand|cedar) rapids|rapid city", "", text.lower())
    for part in (text, re.split(r"\||\s[-–]\s", text)[-1]):  # as in "Rapid & Blitz | Blitz"
        if len(named := [speed for speed, words in _WORDS.items() if re.search(words, part)]) == 1:
            return named[0]
    return ""


def speed_of_clock(text: str, online: bool = False, starting: float = 0) -> str:
    """Read a speed from PGN's `40/7200:3600+30`, a broadcast's `90+30`, or prose such as `15 min + 10 s`.

    "" if it is none.

    `starting` is the seconds that the clocks show at first, if that is known.
    """
    minutes = _minutes_in_figures(text.strip(), online, starting) or _minutes_in_prose(text.lower())
    return _speed_of(minutes) if minutes else speed_in_words(text)


def _speed_of(minutes: float) -> str:
    return BLITZ if minutes <= _LONGEST_BLITZ else RAPID if minutes < _SHORTEST_CLASSICAL else CLASSICAL


def _number(text: str | None) -> float:
    return float((text or "0").replace(",", "."))


def _minutes_in_figures(text: str, online: bool, starting: float) -> float:
    if stopwatch := _STOPWATCH.fullmatch(text):
        return 60 * _number(stopwatch[1]) + _number(stopwatch[2]) + _number(stopwatch[3]) * _MOVES / 60
    periods = [_PERIOD.fullmatch(part.strip()) for part in text.split(":")]
    if not (found := list(filter(None, periods))) or len(found) < len(periods):
        return 0
    base, increment = sum(_number(period[2]) for period in found), max(_number(period[3]) for period in found)
    in_minutes = _counts_minutes(_number(found[0][2]), increment, online, starting)
    return (base if in_minutes else base / 60) + increment * _MOVES / 60


def _counts_minutes(base: float, increment: float, online: bool, starting: float) -> bool:
    """PGN's standard counts seconds, and people minutes. The clocks settle it; or else only bullet is so short."""
    if starting and base <= _LONGEST_IN_MINUTES:
        return starting > 8 * base  # nearer to 60 times it than to itself
    is_bullet = base >= 30 and 0 < increment <= 2  # nobody adds a second or two to half an hour
    return base <= _LONGEST_IN_MINUTES and not online and increment.is_integer() and not is_bullet


def _minutes_in_prose(text: str) -> float:
    minutes, hours = (sum(map(_number, unit.findall(text))) for unit in (_MINUTES, _HOURS))
    if not (minutes or hours) and len(seconds := list(map(_number, _SECONDS.findall(text)))) == 2:
        return seconds[0] / 60 + seconds[1] * _MOVES / 60
    increment = max(map(_number, _SECONDS.findall(text) or re.findall(rf"\+\s*{_NUMBER}\s*$", text)), default=0)
    return minutes + 60 * hours + increment * _MOVES / 60 if minutes or hours else 0


def speeds_of(games: pd.DataFrame, online: bool = False) -> Iterator[tuple[str, pd.Series]]:
    """Each game's speed, or "", by each column that can tell it: the surest first."""
    by_control = {}
    if "_starting_clock" in games and len(starting := numbers_in(games, "_starting_clock").dropna()):
        by_control = starting.groupby(text_in(games, "time_control")).median().to_dict()
    readers = {
        "speed": speed_in_words,
        "time_class": speed_in_words,
        "time_control": lambda text: speed_of_clock(text, online, by_control.get(text, 0)),
        "increment_code": lambda text: speed_of_clock(text.replace("+", " min +")),
    }
    for column, read in readers.items():
        if column in games:
            texts = text_in(games, column)
            yield column, texts.map({text: read(text) for text in texts.unique().tolist()})


def speed_of_event(
    stated: Sequence[Clue],
    known: Clue,
    games: pd.DataFrame,
    clock: str,
    name: str,
    online: bool,
) -> Stated[str]:
    """Take the first speed named: by those `stated`, the games, a TRF's `clock`, what is `known`, or the event's name.

    Its value is "" if nothing does.
    """
    games, clues, own = games[games["status"].isin(SCORING)], [*stated], pd.Series([], dtype=int)
    is_later = (games["round"] > games["round"].min()).fillna(False).astype(bool)  # and must not change earlier odds
    for column, speeds in speeds_of(games, online or "bullet" in name.lower()):  # whose clock counts seconds
        if len(first := speeds[(speeds != "") & (online | ~is_later)]):
            speed, own = first.value_counts().index[0], own if len(own) else speeds[speeds != ""].value_counts()
            written = games[column][first.index[first == speed][0]]
            clues.append(Clue(speed, FILE, f"its {'TimeControl' if column == 'time_control' else column}, {written}"))
    clues += [Clue(speed_of_clock(clock), FILE, f"the TRF's time control, {clock}"), known]
    clues += [Clue(speed_in_words(name), FILE, "its name"), _by_first_clocks(games, ~is_later)]
    for speed, source, reason in clues:
        if speed and reason:
            mend = "" if source == GIVEN else " If it is not, give --speed."
            notify(
                "speed",
                f"The speed is {checked_speed(speed)}, by {reason}{_others(own.drop(speed, errors='ignore'))}.{mend}",
                Weight.REMARK if online or (len(own) <= 1 and (source == GIVEN or speed == known[0])) else Weight.CHECK,
            )
        if speed:
            return Stated(speed, source)
    return _unstated(games, clock, name, online)


def _by_first_clocks(games: pd.DataFrame, is_first: pd.Series) -> Clue:
    """The increment is not known, so it is taken to be the usual one, which adds two thirds."""
    if "_starting_clock" not in games or (clocks := numbers_in(games, "_starting_clock")[is_first].dropna()).empty:
        return Clue("", FILE, "")
    minutes = clocks.median() / 60
    return Clue(_speed_of(minutes * 5 / 3), FILE, f"its clocks, which start at {plural(round(minutes), 'minute')}")


def _unstated(games: pd.DataFrame, clock: str, name: str, online: bool) -> Stated[str]:
    if re.search(_WORDS[RAPID], name.lower()) and "blitz" in name.lower():
        ask(
            "speed",
            "The event's name says both rapid and blitz. For the games of one part, give --speed rapid or "
            "--speed blitz. If both parts count, give --rules gct-rapid-blitz, or list its phases in an event file.",
        )
        return Stated(RAPID, INFERRED)
    if later := {speed for _, speeds in speeds_of(games, online) for speed in speeds.unique()} - {"", CLASSICAL}:
        notify(
            "speed", f"The first round has no time control, but a later game is {min(later)}. If all are, give --speed."
        )
    elif unread := [text for text in (clock, *text_in(games, "time_control").head(1)) if re.search(r"\d", text)]:
        notify(
            "speed", f"Can't tell the speed from the time control '{unread[0]}'. If it is not classical, give --speed."
        )
    return Stated("", INFERRED)


def _others(counts: pd.Series) -> str:
    rest = " and ".join(f"{count:,} {speed}" for speed, count in counts.items())
    return f", though by their clocks the games include {rest}" if rest else ""
