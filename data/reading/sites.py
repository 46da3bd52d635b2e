"""The JSON in which Lichess and chess.com export games between accounts."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from itertools import batched, chain
from typing import Any

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.reading.streams import lines_in, whole_text
from halfpoint.data.results import BLACK, DRAW, PENDING, WHITE
from halfpoint.system.errors import InputError, listing, plural
from halfpoint.system.notices import notify, remark

type Game = Mapping[str, Any]

_GAMES_AT_ONCE = 50_000
_WINNERS = {"white": WHITE, "black": BLACK}
_LICHESS_UNFINISHED = ("created", "started")
_LICHESS_VOID = ("aborted", "unknownFinish")
_CHESS_COM_DRAWS = ("agreed", "repetition", "stalemate", "insufficient", "50move", "timevsinsufficient")


def read_json(chunks: Iterable[str], label: str) -> pd.DataFrame:
    frames, faults, count = [], list[str](), 0
    for batch in batched(_games(chunks, label), _GAMES_AT_ONCE):
        rows = []
        for line, game in batch:
            count += 1
            try:
                row = _from_lichess(game) if "players" in game else _from_chess_com(game)
                rows += [{name: str(value) for name, value in row.items() if value is not None} | {"_line": line}]
            except (AttributeError, KeyError, TypeError, ValueError, OverflowError, OSError):
                faults.append(f"game {count:,}")
        limits.check_games(count, label)
        frames.append(pd.DataFrame(rows))
    if faults:
        raise InputError(
            f"{label} is JSON, but not games as Lichess or chess.com exports them "
            f"({listing(faults, 4)}). For a broadcast, use its PGN."
        )
    if not count:
        notify("source", f"{label} has no games.")
        return pd.DataFrame(columns=["white_account", "black_account", "result", "_file"], dtype="str")
    games = pd.concat(frames, ignore_index=True)
    games = games.fillna("").astype({name: "str" for name in games if name != "_line"})
    return _without_void_games(games, label).assign(_file=label)


def _games(chunks: Iterable[str], label: str) -> Iterator[tuple[int, Any]]:
    """Each game after its line: from a game on each line, or from one list of them."""
    chunks = iter(chunks)
    first = next(chunks)
    if re.match(r"\s*\{.*\}[ \t]*\n\s*\{", first):
        documents: Iterable[tuple[int, str]] = enumerate(lines_in(chain([first], chunks), label), 1)
    else:
        documents = [(1, whole_text(chain([first], chunks), label, "JSON", limits.MOST_JSON))]
    for line, text in documents:
        try:
            value = json.loads(text) if text.strip() else []
        except (ValueError, RecursionError) as error:
            at = line + getattr(error, "lineno", 1) - 1
            raise InputError(f"{label}, line {at}: this is not valid JSON. Is the file cut short?") from error
        games = value.get("games", [value]) if isinstance(value, dict) else value
        yield from ((line, game) for game in (games if isinstance(games, list) else [games]))


def _from_lichess(game: Game) -> dict[str, Any]:
    status, clock, opening = game["status"], game.get("clock"), game.get("opening", {})
    finish = PENDING if status in _LICHESS_UNFINISHED else DRAW
    row = {
        "id": game.get("id"),
        "date": _date(game["createdAt"] / 1000) if "createdAt" in game else None,
        "result": _WINNERS[game["winner"]] if game.get("winner") else finish,
        "victory_status": status,
        "termination": "unplayed" if status == "noStart" else None,
        "rated": game.get("rated"),
        "variant": game.get("variant"),
        "time_class": game.get("speed"),
        "time_control": f"{clock['initial']}+{clock['increment']}" if clock else None,
        "turns": len(game["moves"].split()) if "moves" in game else None,
        "opening_name": opening.get("name"),
        "opening_eco": opening.get("eco"),
        "opening_ply": opening.get("ply"),
    }
    for side in ("white", "black"):
        player = game["players"][side]
        user = player.get("user", {})
        stranger = f"Lichess AI level {player['aiLevel']}" if "aiLevel" in player else "?"
        row[f"{side}_account"] = user.get("name") or user.get("id") or player.get("userId") or stranger
        row[f"{side}_rating"] = player.get("rating")
    return row


def _from_chess_com(game: Game) -> dict[str, Any]:
    endings = {side: game[side]["result"] for side in ("white", "black")}
    winners = [side for side, ending in endings.items() if ending == "win"]
    if len(winners) != 1 and not all(ending in _CHESS_COM_DRAWS for ending in endings.values()):
        raise ValueError(endings)
    row = {
        "id": game.get("uuid"),
        "link": game.get("url"),
        "date": _date(game["end_time"]) if "end_time" in game else None,
        "result": _WINNERS[winners[0]] if winners else DRAW,
        "victory_status": next(ending for ending in endings.values() if ending != "win"),
        "rated": game.get("rated"),
        "variant": game.get("rules"),
        "time_class": game.get("time_class"),
        "time_control": game.get("time_control"),
        "_rated_afterwards": True,
        "_ended_at": game.get("end_time"),
    }
    for side in endings:
        row |= {f"{side}_account": game[side]["username"] or "?", f"{side}_rating": game[side].get("rating")}
    return row


def _date(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).date().isoformat()


def _without_void_games(games: pd.DataFrame, label: str) -> pd.DataFrame:
    never_began = (games["victory_status"] == "noStart") & (games["result"] == DRAW)
    if (void := games["victory_status"].isin(_LICHESS_VOID) | never_began).any():
        remark("games", f"Skipped {plural(void.sum(), 'game')} of {label} that ended with no result.")
    return games[~void]
