"""Why a table can't be read as games, and what would let it be."""

import re
from collections.abc import Sequence
from itertools import combinations

from halfpoint.data.reading.cells import is_one_score, parse_result
from halfpoint.data.reading.headers import RANK_WORDS, REQUIRED, TOTAL_WORDS, keys_of, missing_columns, standard_names
from halfpoint.data.reading.tables.sheet import NoGames, Row, filled, first_like_names
from halfpoint.data.results import RESULTS
from halfpoint.system.errors import InputError, for_the_shell, listing

WHICH_PAGE = (
    "Save the page of pairings and results for every round, or the crosstable. For teams, save the board pairings. "
    "Or use the link to download the PGN."
)
_SCORES = ("white_score", "black_score")
_WIDEST = 100  # columns that are looked at


def no_table(readings: Sequence[Sequence[Row]], label: str) -> InputError:
    """`readings` are the first rows of each sheet, or of one text under each separator."""
    tables = [[cells[:_WIDEST] for _, cells in rows if filled(cells)] for rows in readings]
    candidates = [(cells, rows[at + 1 :]) for rows in tables for at, cells in enumerate(rows)]
    if not candidates:
        return InputError(f"{label} is empty.")
    header, below = min(candidates, key=lambda each: _unlikeliness(*each))
    lacking, guess = missing_columns(standard_names(header)), _guess(header, below)
    shown = listing((cell[:40] for cell in header), 30)
    roles = ("white", "black", *_SCORES) if _SCORES[0] in guess else REQUIRED
    if roles[-1] not in guess or "black" not in guess:
        keys = set(keys_of(header))
        if (
            len(lacking) > 1
            and keys & {*RANK_WORDS}
            and (keys & {*TOTAL_WORDS} or any(re.fullmatch(r"\D+1", key) for key in keys))
        ):
            return NoGames(f"{label} is a ranking, and has no games. Its header reads: {shown}. {WHICH_PAGE}")
    flag = ",".join(f"{role}={guess.get(role, 'COLUMN')}" for role in roles)
    return NoGames(
        f"{label} has no column for: {listing(lacking)}. Its header reads: {shown}. If it lists games, say which "
        f"columns they are in, such as --columns {for_the_shell(flag)}. A crosstable needs names, and a numbered "
        "column for each round or opponent."
    )


def _unlikeliness(cells: Sequence[str], below: Sequence[Sequence[str]]) -> tuple[int, int]:
    """A header names what is needed; or else it is the first of the widest rows, and has words."""
    return len(missing_columns(standard_names(cells))), -sum(bool(re.search(r"[^\W\d]", cell)) for cell in cells)


def _guess(header: Sequence[str], below: Sequence[Sequence[str]]) -> dict[str, str]:
    """By their names, or else by what they hold. A header that is empty or doubled goes by its number."""
    names, rows = standard_names(header), [cells for cells in below if len(cells) >= len(header)]

    def results_in(at: int) -> int:
        """A lone 1 may be a round, so it counts for less."""
        read = [cells[at] for cells in rows if (parse_result(cells[at]) or "-")[0] in RESULTS]
        return 2 * len(read) - sum(map(is_one_score, read))

    found = {role: names.index(role) for role in REQUIRED if role in names}
    free = [at for at, name in enumerate(names) if name not in (*REQUIRED, "round", "date", "event", "board")]
    for first, second in combinations(free if "result" not in found else (), 2):
        both = [parse_result(f"{cells[first]}-{cells[second]}") for cells in rows]
        if sum(bool(each and each[0] in RESULTS) for each in both) > len(rows) / 2:
            found |= dict(zip(_SCORES, (first, second), strict=True))
            break
    if (
        not found.keys() & {"result", *_SCORES}
        and results_in(best := max(free, key=results_in, default=0)) > len(rows) / 2
    ):
        found["result"] = best
    for side in ("white", "black"):
        if (
            side not in found
            and (at := first_like_names(rows, [at for at in free if at not in found.values()])) is not None
        ):
            found[side] = at
    is_plain = [bool(cell.strip()) and header.count(cell) == 1 and not re.search("[,=]", cell) for cell in header]
    return {role: header[at].strip() if is_plain[at] else str(at + 1) for role, at in found.items()}
