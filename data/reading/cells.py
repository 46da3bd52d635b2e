"""What one cell says: a result, a rating, a name with its extras, or a game in a crosstable.

This is the grammar, and `spellings.toml` has the words.
"""

import re
import tomllib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from halfpoint.data.reading.description import title_in
from halfpoint.data.reading.headers import ROUND_WORDS, phrases
from halfpoint.data.results import BY_HALVES, PENDING, RESULTS, WHITE

_SPELLINGS = tomllib.loads(Path(__file__).with_name("spellings.toml").read_text("utf-8"))


def _meanings(table: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in table.items() for word in phrases(words)}


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(phrases(words), key=len, reverse=True)))})"


BLANK = frozenset(("", "?", "-", "–", "—", "n/a", "#n/a", "na", "nan", "null", "none"))
VARIANTS, COLOUR_OF_CLASS = _meanings(_SPELLINGS["variant"]), _meanings(_SPELLINGS["class"])
_DASHES = str.maketrans("‐‑‒–—−", "------")


def _plain(text: str) -> str:
    """In lower case, with one dash and one half, and 1.0 as 1."""
    text = re.sub(r"(?<!\d)1[/⁄]2(?!\d)|(?<!\d)0?[.,]50?(?!\d)", "½", text.casefold().translate(_DASHES))
    return re.sub(r"(?<=\d)[.,]0+(?!\d)", "", text)


# A result is a word, or a side for each player: 1-0, ½:½, +/-, 1F-0F, w/o-def.

_RESULT_WORDS = _meanings(_SPELLINGS["result"])
_SIDE_WORDS = _meanings({kind: words for kind, words in _SPELLINGS["side"].items() if kind != "by_default"})
_HALVES = {"win": 2, "draw": 1, "loss": 0}
_SIDE = re.compile(rf"\(?(.+?)\.?\)?(\(?{_any_of(_SPELLINGS['side']['by_default'])}\.?\)?)?")
_DATE_OR_TIME = re.compile(
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}.*|\d{1,2}[-/. ]+[^\W\d]{3,}\.?([-/ ]\d+)?|[^\W\d]{3,4}[-/. ]+\d{1,4}"
    r"|\d{1,2}:\d\d(:\d\d)?( ?[ap]m)?|[34]\d{4}(\.0)?",
    re.IGNORECASE,
)


def parse_result(text: str) -> tuple[str, bool] | None:
    """The standard form of a result, and whether it marks a game that was not played. None if it is neither."""
    tight = re.sub(r"[\s']", "", _plain(text[:100]))
    if tight in _RESULT_WORDS or re.fullmatch(r"[.…·?*_:]*|[.…·?*_]+-[.…·?*_]+", tight):
        return _RESULT_WORDS.get(tight, PENDING), False
    if tight == "+" or (points := points_of_bye(text)):
        return WHITE if tight == "+" else points, True
    tight = f"{tight[0]}:{tight[1]}" if tight in ("+-", "-+", "--") else tight
    for cut in re.finditer("[-:/_]", tight):
        white, black = _side(tight[: cut.start()]), _side(tight[cut.end() :])
        if white and black and (result := BY_HALVES.get((white[0], black[0]))):
            return result, result not in RESULTS or white[1] or black[1]
    return None


def _side(text: str) -> tuple[int, bool] | None:
    """One player's half-points, and whether they are by default."""
    words = _SIDE.fullmatch(text)
    kind = _SIDE_WORDS.get(text) or (words and _SIDE_WORDS.get(words[1]))
    if not (words and kind):
        return None
    return _HALVES[kind.partition("_")[0]], "_" in kind or bool(words[2])


def is_one_score(text: str) -> bool:
    """Whether this is one player's points alone, as arbiters write a bye's."""
    return _plain(text).strip() in ("0", "1", "½", "+") or bool(points_of_bye(text))


def is_two_games(text: str) -> bool:
    """Whether this is a score such as 1½-½."""
    halves = re.sub(r"0?[.,]5", "½", text)
    return re.sub(r"[-–—:\s]+", " ", halves).strip() in ("2 0", "0 2", "1 1", "1½ ½", "½ 1½")


def looks_like_date(text: str) -> bool:
    """Whether this is what a spreadsheet makes of `1-0`, `1/2` or `1:0`."""
    return bool(_DATE_OR_TIME.fullmatch(text.strip()))


# A rating is a number. A provisional one has a mark on either side: *1850, 950P, 1720/12, 1600 (est).

_MARK = rf"(?:[\s()\[\]*?~≈†#]|(?:{_any_of(_SPELLINGS['rating']['marks'])}|[a-z](?![a-z]))\.?){{0,6}}"
_MARKED_RATING = re.compile(rf"{_MARK}(\d{{3,4}})(?:[p/]\d\d?)?{_MARK}", re.ASCII)


def parse_rating(text: str) -> float:
    """Read a rating: 0 for none, and -1 for what is no number."""
    text = text.strip().lower().strip("()")
    if text in BLANK or text.rstrip(".") in phrases(_SPELLINGS["rating"]["none"]):
        return 0
    text = re.sub(r"(?<=^\d)[.,'’\s](?=\d{3}(?![\de]))", "", text).rstrip("?*").replace(",", ".")
    if re.fullmatch(r"\d+(\.\d*)?(e\+?\d\d?)?", text, re.ASCII):
        return float(text)
    return float(marked[1]) if (marked := _MARKED_RATING.fullmatch(text)) else -1


# A name may stand for nobody, and may then say what the bye is worth. `cleaning.byes` finds others from the games.

_BYE_POINTS, _CERTAIN, _LIKELY = (
    _meanings(_SPELLINGS["bye"]["points"]),
    *(phrases(_SPELLINGS["bye"][sureness]) for sureness in ("certain", "likely")),
)
_KIND = rf"(?:{_any_of(_SPELLINGS['bye']['kind'])}|{'|'.join(_BYE_POINTS)}|[\d½]+)"
_A_BYE = _any_of(_SPELLINGS["bye"]["certain"])
_KIND_OF_BYE = re.compile(rf"(?:{_KIND} ){{0,5}}{_A_BYE}\d*(?: {_KIND}){{0,5}}")


@lru_cache(2**16)  # each player's name is asked about several times
def _words(name: str) -> str:
    words = " ".join(re.findall(r"\w+", re.sub(r"(?<=[\d½])(?=pk?t|point|pun)", " ", _plain(normalize("NFKC", name)))))
    return _SPELLINGS["bye"]["short"].get(words, words)


def is_surely_a_bye(name: str) -> bool:
    """Say whether this is a name that no person has, such as "not paired"."""
    is_struck_out = re.fullmatch(r"[-–—_]{2,}", name)
    return (text := _words(name)) in _CERTAIN or bool(is_struck_out or _KIND_OF_BYE.fullmatch(text))


def may_be_a_bye(name: str) -> bool:
    """Say whether this name means no opponent, though an engine or a club's member might have it."""
    return is_surely_a_bye(name) or _words(name) in _LIKELY


def points_of_bye(text: str) -> str:
    """As one score, from "Half-point bye" or "Bye (1)"; or "". "Bye 1" is a dummy's number, and "1-bye" a result."""
    if not _KIND_OF_BYE.fullmatch(words := _words(text)) or re.fullmatch(
        rf"(?i)\s*({_A_BYE}\W?1|\S{{1,3}}\s*[-–:]\s*{_A_BYE})\s*", text
    ):
        return ""
    stated = {_BYE_POINTS[word] for word in words.split() if word in _BYE_POINTS}
    return stated.pop() if len(stated) == 1 else ""


def bye_after_name(cell: str) -> tuple[str, str]:
    """The player and the bye, from "Ann (bye)" or "Ann - half-point bye". Or else the whole cell, and ""."""
    gaps = re.finditer(r"\s*[-–:,]?\s*[(\[]|\s*[-–:,]?\s+", cell) if not is_surely_a_bye(cell) else ()
    return next(
        ((cell[: gap.start()], cell[gap.end() :]) for gap in gaps if is_surely_a_bye(cell[gap.end() :])), (cell, "")
    )


# On a page, a name's cell may have further elements: a start number, a title, a rating, or a coloured square.

PART = "\x1f"  # between them
_EXTRA = re.compile(r"\(?(?:\d{1,4}[.*]?|[-–]|W?[A-Z]M|[A-Z]{3})\)?|[□■]")
SQUARES = {"w": "□", "b": "■"}


class Named(NamedTuple):
    name: str
    rating: str = ""
    title: str = ""
    colour: str = ""  # "w" or "b"


def with_extras(text: str, parts: Sequence[str]) -> str:
    """A cell as `parse_name` reads it, if some of its elements are a name's extras. Otherwise its plain `text`."""
    extras, name = list(filter(_EXTRA.fullmatch, parts)), " ".join(part for part in parts if not _EXTRA.fullmatch(part))
    if not re.search(r"[^\W\d]{2}", name):  # it may be a name such as XIE, beside a square
        extras, name = [part for part in parts if part in SQUARES.values()], text
    return PART.join([name, *extras]) if extras and not set(_words(name).split()) & {*ROUND_WORDS, "bye"} else text


def parse_name(cell: str) -> Named:
    name, *extras = cell.split(PART)
    ratings = [each for each in extras if parse_rating(each) >= 100]
    colours = (colour for colour, square in SQUARES.items() if square in extras)
    titles = title_in(" ".join(each for each in extras if each.strip("()").endswith("M")))
    is_rated = ratings and (parse_rating(ratings[-1]) >= 800 or sum(parse_rating(each) > 0 for each in extras) > 1)
    return Named(name, ratings[-1] if is_rated else "", titles, next(colours, ""))


# A crosstable's cell has a mark for each game: 1, ½ or 0, or + or - for a forfeit. In a Swiss, the opponent too.

COLOUR_LETTERS = phrases(_SPELLINGS["crosstable"]["colours"])
_LEADING_MARKS, _BYE_MARKS = _SPELLINGS["crosstable"]["marks"], _SPELLINGS["crosstable"]["byes"]
_OPPONENT = r"(?P<opponent>[1-9][0-9]{0,3})"
_FORMS = [
    re.compile(rf" ?{_OPPONENT} ?(?P<colour>[^\W\d½]|-(?= ?[10½+-]))(?: ?(?P<mark>[10½+-])(?!\w))?"),  # 4w1
    re.compile(rf" ?(?P<mark>[½+-]) ?(?P<colour>[^\W\d½]) ?{_OPPONENT}"),  # +W4, as Vega writes it
    re.compile(rf" ?(?P<mark>[½+<>-]) ?{_OPPONENT} ?(?P<colour>[bnw])\b"),  # + 4B, as in France
    re.compile(rf" ?(?P<mark>[wldxf]) ?{_OPPONENT}(?: ?\(?(?P<colour>[wb])\b\)?)?"),  # W4, as in the US
    re.compile(rf" ?{_OPPONENT} ?: ?(?P<mark>[wld10½+-])?(?P<colour>)"),  # 4:W, as Swiss Perfect writes it
]
_SIGNED = re.compile(rf" ?(?P<mark>[½+-]) ?{_OPPONENT}(?P<colour>)")  # -4, a loss to number 4
_BYE = re.compile(r"(?:0*[ -]+)?(?:bye ?)?(?P<mark>[10½+bfhuz-])(?: ?bye|[- ]*0?)|(?:0|bye)? ?: ?(?P<after>[10½+wdl-])")


class Entry(NamedTuple):
    opponent: int  # 0 for a bye
    colour: str
    mark: str


def plain_marks(cell: str) -> str:
    """With a draw as ½, and a forfeit as + or -."""
    return re.sub(r"([01]) ?[fk]\b", lambda mark: "+" if mark[1] == "1" else "-", _plain(cell).replace("=", "½"))


def parse_entries(text: str, is_signed: bool) -> list[Entry] | None:
    """The games in a Swiss table's cell, or None. -1 is a bye, unless the table `is_signed`, as with +4."""
    if not text.strip("*.: "):
        return []
    for form in [*_FORMS, _SIGNED] if is_signed else _FORMS:
        if not form.sub("", text).strip("* "):
            return [_entry(game) for game in form.finditer(text)]
    if not (bye := _BYE.fullmatch("+" if text == "exe" else text)):  # exempt
        return None
    return [Entry(0, "", _BYE_MARKS.get(mark := bye["mark"] or bye["after"], mark))]


def _entry(game: re.Match[str]) -> Entry:
    """A sign that comes first is a win or a loss, unless an F follows it. One that comes last is a forfeit."""
    mark, colour = game["mark"] or "", game["colour"] or ""
    if mark.isalpha() or (0 <= game.start("mark") < game.start("opponent") and colour != "f"):
        mark = _LEADING_MARKS.get(mark, mark)
    return Entry(int(game["opponent"]), "" if colour == "f" else colour, mark)
