"""A streaming reader of PGN: each game's tags, and where an unfinished one stands. Moves are never played."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from math import nan
from typing import Any

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.games import MATE, SIDES, text_in
from halfpoint.data.reading.cells import parse_result
from halfpoint.data.reading.headers import REQUIRED, standard_names
from halfpoint.data.results import BLACK, HALVES, PENDING, RESULTS, WHITE
from halfpoint.system.errors import InputError
from halfpoint.system.notices import notify

_TAG = re.compile(r'\s*\[\s*(\w+)\s*"((?:[^\\\n]|\\.){0,4096}?\\?)"\s*\]')
_BETWEEN_TAGS = re.compile(r"(?:\s*(?:;[^\n]*|(?<=\n)%[^\n]*))+(?=\s*\[)")
_TIDY_HEADER = re.compile(r"(?:\[\w+ \]\n)*\[\w+ \]")
_MOVETEXT = re.compile(
    r"""(?: [^{;%\[]+ | \{[^{}]*\} | ;[^\n]* | (?<![^\n])%[^\n]* | %
          | (?<=[^\n])\[(?!\s*\w+\s*") | \[(?!\s*[A-Za-z]) )*+""",
    re.VERBOSE,
)
_PLAYER_TAG = re.compile(r'\[White\s*"')
_NEXT_HEADER = re.compile(r'\n\s*(?=\[\w+\s*")')
_COMMENT = re.compile(r"\{[^}]*\}?|;[^\n]*|^%[^\n]*", re.MULTILINE)
_VARIATION = re.compile(r"\([^()]*\)")
_MOVE = re.compile(r"[KQRBN]?[a-h]?[1-8]?[-x]?[a-h][1-8](?:=?[QRBN])?|[O0]-[O0]-[O0]|O-O|0-0(?=\s+\S)")
_TWO_MOVES = re.compile(r"\s*1\. ?[a-hN][\w]+\s+(?:\{[^{}]*\}\s*)*(?:1\.\.\.\s*)?[a-hN][a-h1-8]")
_ENDING = re.compile(r"(?<!\S)((?:[01½+=-]|1/2|0?[.,]5)\s*[-–:/]\s*(?:[01½+=-]|1/2|0?[.,]5))$")
_MOST_MOVETEXT = 2**25  # characters kept from one file: far more than any tournament's
_GAMES_AT_ONCE = 4096
_EXTRAS: Mapping[str, Any] = {
    "_line": "int64",
    "_half_moves": "int8",  # counted up to two
    "_ending": "str",  # the last word
    "_movetext": object,  # or its hash, far into a large file
}
RECENT = 4  # half-moves, after which an eval no longer describes the board
LONGEST_THINK = 30 * 60  # seconds, that would use up a clock in one move
FIRST_GAMES = 200  # whose clocks are enough to tell an event's speed
MOST_BOARDS = 5_000  # past which a file is a book of openings, and no broadcast
_TOKEN = re.compile(
    r"(?P<comment>\{[^}]*\}?|;[^\n]*)|(?P<bracket>[()])"
    r"|(?P<move>[KQRBN]?[a-h]?[1-8]?x?[a-h][1-8](?:=?[QRBN])?|[O0]-[O0](?:-[O0])?)(?P<mates>#)?"
)
_EVAL = re.compile(r"\[%eval\s+(#?)([-+]?\d+(?:\.\d+)?)")
_CLOCK = re.compile(r"\[%clk\s+(\d+):(\d+):(\d+)")

type Record = tuple[tuple[str, ...], list[Any]]  # the tags' names, and their values


def moves_in(movetext: str) -> list[str]:
    """The main line, with no checks, captures or remarks, in which copies of one game differ."""
    text, removed = _COMMENT.sub(" ", movetext), 1
    for _ in range(100):
        if removed:
            text, removed = _VARIATION.subn(" ", text)
    return [re.sub("[x=]", "", move).replace("0", "O") for move in _MOVE.findall(text)]


def read_pgn(chunks: Iterable[str], label: str) -> pd.DataFrame:
    """Read the games, with their tags under the standard names, and where each unfinished one stands."""
    tags = _read_tags(chunks, label)
    own = [name for name in tags if not name.startswith("_")]
    names = dict(zip(own, standard_names(own, label), strict=True))
    games = tags.drop(columns=[name for name in own if not names[name]]).rename(columns=names)
    lacking = {name: "" for name in REQUIRED if name not in games}
    return _with_starting_clocks(_with_boards(_with_usual_endings(games.assign(_file=label, **lacking))))


def _read_tags(chunks: Iterable[str], label: str) -> pd.DataFrame:
    """A column for each tag, and those of `_EXTRAS`."""
    frames, batch, count = [], defaultdict(list), 0
    for count, (names, values) in enumerate(_Scanner(label).records(chunks), 1):
        batch[names].append(values)
        if count % _GAMES_AT_ONCE == 0:
            limits.check_games(count, label)
            frames.append(_frame(batch, label))
            batch.clear()
    if not count:
        raise InputError(f'{label} holds no games: it has no tags such as [White "Name"].')
    if batch:
        frames.append(_frame(batch, label))
    return pd.concat(frames, ignore_index=True).sort_values("_line", kind="stable", ignore_index=True)


def _frame(batch: dict[tuple[str, ...], list[list[Any]]], label: str) -> pd.DataFrame:
    """Games with the same tags are transposed together, which is far quicker than a dict for each."""
    columns: dict[str, list[Any]] = {}
    done = 0
    for names, rows in batch.items():
        for name, values in zip((*names, *_EXTRAS), zip(*rows, strict=True), strict=True):
            column = columns.setdefault(name, [])
            column += [""] * (done - len(column))
            column += values
        done += len(rows)
        if len(columns) > limits.MOST_COLUMNS:
            raise InputError(f"{label} has more than the limit of {limits.MOST_COLUMNS} kinds of tag.")
    padded = {name: values + [""] * (done - len(values)) for name, values in columns.items()}
    return pd.DataFrame({name: pd.Series(values, dtype=_EXTRAS.get(name, "str")) for name, values in padded.items()})


def _closed(body: str) -> bool:
    return "{" not in body or body.rfind("{") < body.rfind("}")


class _Scanner:
    """Cuts text into games, and counts its lines."""

    def __init__(self, label: str) -> None:
        self.label, self.line, self.room = label, 1, _MOST_MOVETEXT
        self.known_headers: dict[str, tuple[str, ...]] = {}

    def records(self, chunks: Iterable[str]) -> Iterator[Record]:
        text = ""
        for chunk in chunks:
            text = yield from self.scan(text + chunk, final=False)
            if len(text) > limits.MOST_RECORD:
                raise InputError(
                    f"{self.label}, line {self.line}: this game passes the limit of {limits.MOST_RECORD:,} "
                    "characters. Is a comment left open?"
                )
        yield from self.scan(text, final=True)

    def scan(self, text: str, final: bool) -> Any:
        """Yield each whole game of `text`, and return what is left over."""
        start, size, find = 0, len(text), text.find
        while start < size:
            # Nearly every game is a tag a line, a blank line, then moves: that needs no regular expression.
            middle = find("]\n\n", start, start + 4096) + 1
            end = find("\n[", middle) + 1 if middle else 0
            names: tuple[str, ...] = ()
            values: list[Any] = []
            if end > middle + 2:
                header, body = text[start:middle], text[middle:end]
                if "\\" not in header and '"' not in body and ";" not in body and _closed(body):
                    parts = header.split('"')
                    names, values = self.tag_names("".join(parts[::2])), parts[1::2]
            if not names or len(names) != len(values) or "%" in body[:3] or body.isspace():
                found = self.careful(text, start, final)
                if found is None:
                    break
                names, values, body, end = found
            if names:
                self.room -= len(body)
                movetext = body if self.room > 0 or "*" in body[-8:] else hash(body.strip())
                moves, tail = 2 if _TWO_MOVES.match(body) else 0, body[-16:]
                if not moves or "}" in tail[-9:] or ";" in body:
                    body = _COMMENT.sub(" ", body)
                    moves, tail = moves or len(list(islice(_MOVE.finditer(body), 2))), body.rstrip()[-16:]
                values += (self.line, moves, (tail.split() or body.split() or [""])[-1], movetext)
                yield names, values
            self.line += text.count("\n", start, end)
            start = end
        return text[start:]

    def tag_names(self, skeleton: str) -> tuple[str, ...]:
        """The tags' names, if this is the header of one game with its values taken out."""
        if (names := self.known_headers.get(skeleton)) is None:
            names = tuple(map(str.lower, re.findall(r"\w+", skeleton)))
            if not _TIDY_HEADER.fullmatch(skeleton) or len(set(names)) < len(names) or "[_" in skeleton:
                names = ()
            if len(self.known_headers) < 10_000:
                self.known_headers[skeleton] = names
        return names

    def careful(self, text: str, start: int, final: bool) -> tuple[tuple[str, ...], list[Any], str, int] | None:
        """Any record that the standard allows. None if `text` may end before the record does."""
        tags: dict[str, str] = {}
        middle = start
        while match := _TAG.match(text, middle):
            name, value = match[1].lower().lstrip("_"), re.sub(r'\\(["\\])', r"\1", match[2])
            apart = "\n\n" in text[middle : match.start(1)]
            if (name in tags and (apart or name in ("event", "white"))) or (name == "event" and tags and apart):
                return tuple(tags), list(tags.values()), "", text.rindex("[", middle, match.start(1))
            if tags.setdefault(name, value) != value and name in ("black", "result", "round"):
                raise InputError(f"{self.place(text, start, match.start(1))}: a second, different {match[1]} tag.")
            middle = (_BETWEEN_TAGS.match(text, match.end()) or match).end()

        end = middle
        while (end := _MOVETEXT.match(text, end).end()) < len(text) and text[end] == "{":  # type: ignore[union-attr]
            close = text.find("}", end)
            if close < 0 and not final:
                return None
            if close >= 0 and not _PLAYER_TAG.search(text, end, close):
                end = close + 1
                continue
            notify("source", f"{self.place(text, start, end)}: a comment is never closed.")
            following = _NEXT_HEADER.search(text, end)
            end = following.end() if following else len(text)
            break
        if not final and len(text) - end < 8192:
            return None
        if end < len(text) and not _TAG.match(text, end):
            where, line = self.place(text, start, end), text[end : end + 80].partition("\n")[0]
            if "\n" in text[end:].rstrip():
                raise InputError(f'{where}: can\'t read the tag {line}. A tag is written [Name "value"].')
            notify("source", f"{where}: the file is cut short in the middle of a tag.")
            return tuple(tags), list(tags.values()), text[middle:end], len(text)
        return tuple(tags), list(tags.values()), text[middle:end], end

    def place(self, text: str, start: int, at: int) -> str:
        return f"{self.label}, line {self.line + text.count('\n', start, at)}"


def _with_usual_endings(games: pd.DataFrame) -> pd.DataFrame:
    """The moves may end with the result as its tag spells it, such as ½-½ or 1 - 0."""

    def ending(last_word: str, movetext: object) -> str:
        written = _ENDING.search(_COMMENT.sub(" ", str(movetext)).rstrip()[-24:])
        return result[0] if written and (result := parse_result(written[1])) else last_word

    unusual = games[~games["_ending"].isin([*HALVES, PENDING])]
    games.loc[unusual.index, "_ending"] = list(map(ending, unusual["_ending"], unusual["_movetext"]))
    return games


def _with_boards(games: pd.DataFrame) -> pd.DataFrame:
    """Add the columns of `board_of`, if any game is under way."""
    no_result = games["result"].str.strip().isin(("*", "", "?")) & ~games["_ending"].isin(RESULTS)
    live = games[no_result & (games["_half_moves"] > 0)]
    if not 0 < len(live) <= MOST_BOARDS:
        return games
    boards = pd.DataFrame(list(map(board_of, live["_movetext"], text_in(live, "fen"))), live.index, dtype="str")
    return games.assign(**boards.reindex(games.index).fillna(""))


def board_of(movetext: str, fen: str = "") -> dict[str, str]:
    """Read where a game stands: `ply`, `live_moves`, any `eval` in pawns with its age, and clocks in seconds."""
    board, moves, start, evaluated_at = {}, list[str](), _half_moves_before(fen), 0
    for token in _main_line(str(movetext)):
        moves += [token["move"].replace("0", "O")] if token["move"] else []
        mover = SIDES[(start + len(moves) - 1) % 2]
        if token["mates"]:
            pawns, result = (MATE, WHITE) if mover == "white" else (-MATE, BLACK)
            board["eval"], board["on_the_board"], evaluated_at = str(pawns), result, len(moves)
        if token["move"]:
            continue
        if clock := _CLOCK.search(token["comment"]):
            board[f"{mover}_clock"] = _reading(_seconds(clock), board.get(f"{mover}_clock", ""))
        if score := _EVAL.search(token["comment"]):
            board["eval"], evaluated_at = str(_in_pawns(score, mover)), len(moves)
    if len(moves) - evaluated_at > RECENT:
        board.pop("eval", None)
    elif "eval" in board:
        board["eval_age"] = str(len(moves) - evaluated_at)
    return {"ply": str(start + len(moves)), "live_moves": " ".join(moves), **board}


def _with_starting_clocks(games: pd.DataFrame) -> pd.DataFrame:
    """Add `_starting_clock` for a file's first games: the most seconds that either player has in the first moves."""

    def starting_clock(movetext: object) -> float:
        return max(map(_seconds, islice(_CLOCK.finditer(str(movetext)), 4)), default=0) or nan

    return games.assign(_starting_clock=games["_movetext"].head(FIRST_GAMES).map(starting_clock).astype(float))


def _seconds(clock: re.Match[str]) -> int:
    return 3600 * int(clock[1]) + 60 * int(clock[2]) + int(clock[3])


def _reading(seconds: int, before: str) -> str:
    """Relays write 0:00:00 for a clock that they can't read. It is real only where the clock was running low."""
    has_run_down = before != "" and int(before) <= LONGEST_THINK
    return str(seconds) if seconds or has_run_down else ""


def _main_line(movetext: str) -> Iterator[re.Match[str]]:
    depth = 0
    for token in _TOKEN.finditer(movetext):
        if token["bracket"]:
            depth = max(depth + (1 if token["bracket"] == "(" else -1), 0)
        elif not depth:
            yield token


def _in_pawns(score: re.Match[str], mover: str) -> float:
    """For White. A mate in no moves has just been given."""
    is_mate, number = score[1], float(score[2])
    if not is_mate:
        return max(-MATE, min(number, MATE))
    return MATE if number > 0 or (number == 0 and mover == "white") else -MATE


def _half_moves_before(fen: str) -> int:
    turn = re.search(r" ([wb]) .* (\d{1,4})\s*$", fen)
    return 2 * max(int(turn[2]) - 1, 0) + (turn[1] == "b") if turn else 0
