"""A list of games whose header is in a language that `headers` lacks. The results show where the players stand."""

import re
from collections.abc import Sequence
from unicodedata import combining, normalize

import pandas as pd

from halfpoint.data.basis import ask
from halfpoint.data.games import SIDES
from halfpoint.data.reading.cells import parse_rating, parse_result
from halfpoint.data.reading.headers import key_of, standard_names
from halfpoint.data.reading.tables.game_lists import read_games
from halfpoint.data.reading.tables.sheet import Row, Sheet, TableKind, first_like_names
from halfpoint.data.results import RESULTS
from halfpoint.system.notices import notify

# Without accents, and in any gender and number.
_COLOUR_WORDS = {
    "white": r"white|weiss\w*|blanc\w*|bianc\w+|branc\w+|wit(?:te)?|h?vit[at]?|hvid\w?|hvit\w+|valk\w+|valge\w?|"
    r"bil[yeai]|biel[yeai]|bial\w+|bi?j?el[iae]|bal[td]\w*|vilagos|feher|alb(?:ul|e|ele)?|beyaz\w*|bardh\w+|"
    r"putih|trang|zuri\w*|бел\w+|біл\w+|бял\w?|λευκ\w+|ασπρ\w+|לבן|ابيض|الابيض|سفید|白\w?|백",
    "black": r"black|schwarz\w*|noir\w*|negr\w+|ner[oaie]|pret[oa]s?|zwart\w?|svart\w*|sort\w?|must\w+|"
    r"c(?:ie|e|za)?rn[yeai]|juod\w+|meln\w+|sotet|fekete|siyah\w*|zi(?:u|nj\w*)?|zeza\w*|hitam|den|beltz\w*|"
    r"ч[ео]р[ен]\w+|црн\w+|μαυρ\w+|שחור|اسود|الاسود|سیاه|[黑黒]\w?|흑",
}
_STROKED = str.maketrans("łđ", "ld")
# Headers that say only who stands first, so that the first score is theirs.
_FIRST = r"home|heim\w*|local\w*|domicile|casa|thuis\w*|domaci|gospodarz\w*|hemma\w*|hjemme\w*|koti\w*|хозяева|1|a"


def _header_over_results(rows: Sequence[Row]) -> int | None:
    """The row just above the first that has a result between two names."""
    for at in range(1, len(rows)):
        if _result_in(rows[at][1]) is not None:
            return at - 1 if _translation(rows[at - 1][1], rows[at:]) else None
    return None


def _read_foreign_games(sheet: Sheet, header_at: int) -> pd.DataFrame:
    """Read it as a list of games, under a translated header."""
    header = sheet.head[header_at][1]
    names = _translation(header, sheet.head[header_at + 1 :])
    meanings = ", ".join(f"'{header[at]}' as {name}" for at, name in sorted(names.items()))
    notify("source", f"Going by what the columns of {sheet.label} hold, it was read with {meanings}.")
    left, right = (header[at] for at, name in sorted(names.items()) if name in SIDES)
    if not _says_who_is_first(left, right):
        ask(
            "colours",
            f"{sheet.label} has its players under '{left}' and '{right}'. A result of 1-0 is a win for White, "
            "which may be either. Call those columns White and Black.",
        )
    return read_games(sheet, header_at, standard_names([names.get(at, cell) for at, cell in enumerate(header)]))


def _result_in(cells: Sequence[str]) -> int | None:
    def is_result(cell: str) -> bool:
        return bool(re.search(r"[\d½] ?[-–:] ?[\d½]", cell)) and (parse_result(cell) or [""])[0] in RESULTS

    return next((at for at, cell in enumerate(cells) if is_result(cell)), None)


def _translation(header: Sequence[str], below: Sequence[Row]) -> dict[int, str]:
    """The standard names of some columns, by position; none, unless the result's two sides mirror each other."""
    result = _result_in(below[0][1]) or 0
    rows = [cells for _, cells in below if _result_in(cells) == result and len(cells) >= len(header)]
    left, right = first_like_names(rows, range(result)), first_like_names(rows, range(result + 1, len(header)))
    if left is None or right is None or not all(re.search(r"[^\W\d]", header[at]) for at in (left, result, right)):
        return {}

    colours = _colour_of(header[left]), _colour_of(header[right])
    first, second = SIDES[::-1] if colours[0] == "black" or colours[1] == "white" else SIDES
    names = {left: first, result: "result", right: second}
    rated = [at for at in range(len(header)) if any(800 <= parse_rating(row[at]) <= 3800 for row in rows)]
    lefts, rights = [at for at in rated if at < result][:1], [at for at in rated if at > result][:1]
    if lefts and rights and header[lefts[0]] == header[rights[0]]:
        return names | {lefts[0]: f"{first}_elo", rights[0]: f"{second}_elo"}
    has_both_colours = {row[left] for row in rows} & {row[right] for row in rows}
    return names if has_both_colours or all(colours) or header[left] == header[right] else {}


def _colour_of(header: str) -> str:
    named = [side for side, pattern in _COLOUR_WORDS.items() if _has_word(header, pattern)]
    return named[0] if len(named) == 1 else ""


def _has_word(header: str, pattern: str) -> bool:
    letters = normalize("NFKD", header.casefold().translate(_STROKED))
    plain = "".join(letter for letter in letters if not combining(letter))
    return any(re.fullmatch(normalize("NFKD", pattern), word) for word in re.findall(r"[^\W\d_]+|\d+", plain))


def _says_who_is_first(left: str, right: str) -> bool:
    return key_of(left) == key_of(right) or bool(_colour_of(left) or _colour_of(right)) or _has_word(left, _FIRST)


FOREIGN_GAME_LIST = TableKind(_header_over_results, _read_foreign_games)
