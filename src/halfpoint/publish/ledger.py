"""The ledger: each forecast as it was published, in a CSV file that is only ever added to.

A forecast is one `entry` of several lines. Each line says how many its entry has, so one that a crash cut short is
known, and is passed over.
"""

import csv
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from halfpoint.data.cleaning.spelling import same_people
from halfpoint.data.event import Event
from halfpoint.data.results import CHANCES
from halfpoint.display.spreadsheet import as_csv
from halfpoint.inference.backends.routes import announce_once
from halfpoint.studies.forecast.result import Forecast
from halfpoint.system.errors import InputError
from halfpoint.system.files import append_whole, check_writable, replacing
from halfpoint.system.provenance import RECORD_COLUMN
from halfpoint.tournament.goals.goal import Goal

VERSION = 1
_OF_AN_ENTRY = ["version", "entry", "lines", "made_at", "event", "began", "after_round", "round_begun", "model", "sims"]
_OF_ODDS = ["player", "goal", "p", "status"]
_OF_A_GAME = ["round", "white", "black", *CHANCES]
COLUMNS = [*_OF_AN_ENTRY, *_OF_ODDS, *_OF_A_GAME, "kind", RECORD_COLUMN]
_NUMBERS = ["after_round", "round_begun", "sims", "p", "round", *CHANCES]
_SAME_EVENT = pd.Timedelta(days=60)  # between two dates on which it is said to have begun


@dataclass(frozen=True, eq=False)
class Published:
    """What readers saw of one event, under today's spellings."""

    odds: pd.DataFrame  # the last word between two rounds: `after_round`, `player`, `goal`, `p`, `status`, `sims`
    games: pd.DataFrame  # the last word before each round: `round`, `white`, `black`, and the three chances

    def of(self, goal: Goal) -> pd.DataFrame:
        return self.odds[self.odds["goal"] == goal_key(goal)].drop(columns="goal")


def goal_key(goal: Goal) -> str:
    if goal.name == "top":
        return f"top {goal.places}" + (f" without {'; '.join(sorted(goal.passed_over))}" if goal.passed_over else "")
    return goal.words if goal.asked == "function" else goal.asked or goal.name


def check_ledger(path: Path, is_a_what_if: bool = False) -> None:
    """Refuse a file that is anything else, before any work is done."""
    if is_a_what_if:
        raise InputError("A ledger has real odds only, so it can't be kept of a what-if.")
    if path.suffix.lower() != ".csv":
        raise InputError(f"A ledger is a .csv file, and {path} is not.")
    if not path.expanduser().parent.is_dir():
        raise InputError(f"Can't write {path}: there is no folder {path.parent}.")
    check_writable(path)
    list(_whole_entries(path))


def append(path: Path, forecast: Forecast) -> None:
    path, entry = path.expanduser(), _entry(forecast)
    header, _, lines = as_csv(entry, None).removeprefix("\ufeff").partition("\n")
    try:
        if not path.exists():
            with replacing(path) as scratch:
                scratch.write_text(f"\ufeff{header}\n", "utf-8")
        append_whole(path, _to_end_the_last_line(path, header) + lines.encode(errors="replace"))
    except OSError as error:
        raise InputError(f"Can't add to the ledger {path}: {error.strerror or error}. It is as it was.") from error


def _to_end_the_last_line(path: Path, header: str) -> bytes:
    if not (content := path.read_bytes()):
        return f"\ufeff{header}\n".encode()
    torn = content.rpartition(b"\n")[2]
    return b'"' * (torn.count(b'"') % 2) + b"\n" * bool(torn)


def _entry(forecast: Forecast) -> pd.DataFrame:
    table, games = forecast.table, forecast.pairings
    odds = [
        (name, goal_key(goal), round(table.at[name, goal.chance], 6), forecast.status_of(name, goal))
        for goal in forecast.goals
        for name in table.index
    ]
    is_next = (games["round"] <= (forecast.round_begun or 0) + 1).fillna(True)
    rows = pd.concat(
        [
            pd.DataFrame(odds, columns=_OF_ODDS).assign(kind="odds"),
            games.loc[is_next, _OF_A_GAME].round(6).assign(kind="game"),
        ],
        ignore_index=True,
    )
    rows = rows.assign(
        version=VERSION,
        entry=os.urandom(4).hex().join("eh"),  # the letters keep a spreadsheet from taking it for a number
        lines=len(rows),
        made_at=forecast.made_at.isoformat(timespec="seconds"),
        event=forecast.event.name,
        began=forecast.event.as_read.background.began,
        after_round=forecast.after_round,
        round_begun=forecast.round_begun,
        model=forecast.about["model"],
        sims=forecast.sims,
        **{RECORD_COLUMN: [json.dumps(_without_labels(forecast.record)), *[""] * (len(rows) - 1)]},
    )
    return rows[COLUMNS].astype({"round": "Int64"}).replace(r"[\r\n]", " ", regex=True)


def _without_labels(record: dict) -> dict:
    """Each player's own priors would fill the file."""
    priors = record.get("priors", {})
    shared = {model: {name: own[name] for name in own if "[" not in name} for model, own in priors.items()}
    return record | {"priors": shared}


def published_of(event: Event, path: Path) -> Published:
    """A ledger may hold several events. One that goes back to an earlier round is a replay, and changes nothing."""
    entries, latest = list[pd.DataFrame](), -1
    for entry in (everything := list(_whole_entries(path))):
        if entry["round_begun"].iloc[0] >= latest and _is_of(event, entry):
            entries.append(entry.assign(order=len(entries)))
            latest = entry["round_begun"].iloc[0]
    if everything and not entries and event.reached:
        announce_once(f"Notice: {path} has forecasts of other events only, and none of {event.name}.")
    rows = pd.concat(entries) if entries else pd.DataFrame(columns=[*COLUMNS, "order"])
    names = ["player", "white", "black"]
    spelling = same_people(
        [name for name in pd.unique(rows[names].to_numpy().ravel()) if name], event.as_ranked.players
    )
    rows[names] = rows[names].map(lambda name: spelling.get(name, name))

    def last(some: pd.DataFrame, *keys: str) -> pd.DataFrame:
        return some[some["order"] == some.groupby(list(keys))["order"].transform("max")]

    odds = last(rows[(rows["kind"] == "odds") & (rows["after_round"] == rows["round_begun"])], "after_round", "goal")
    games = last(rows[(rows["kind"] == "game") & (rows["round"] > rows["round_begun"])], "round")
    return Published(
        odds[["after_round", *_OF_ODDS, "sims"]].astype({"after_round": int, "p": float, "sims": int}),
        games[_OF_A_GAME].astype({"round": int} | dict.fromkeys(CHANCES, float)).reset_index(drop=True),
    )


def since_published(forecast: Forecast, path: Path) -> Forecast:
    """With the odds that were published before the latest round, if any were, as those from which Change is counted."""
    published, table = published_of(forecast.event, path), forecast.table.copy()
    for goal in forecast.goals:
        then = published.of(goal).loc[lambda odds: odds["after_round"] + 1 == forecast.round_begun]
        if len(then):
            table[f"{goal.chance}_previous"] = then.set_index("player")["p"].reindex(table.index)
            table[f"{goal.chance}_previous_se"] = 0.0
    return replace(forecast, table=table)


def _is_of(event: Event, entry: pd.DataFrame) -> bool:
    """By its name, its date and its players, since next year's has the same name."""
    name, then, now = entry["event"].iloc[0], entry["began"].iloc[0], event.as_read.background.began
    if name.casefold().split() != event.name.casefold().split():
        return False
    if then and now and abs(pd.Timestamp(then) - pd.Timestamp(now)) > _SAME_EVENT:
        return False
    players = entry["player"][entry["kind"] == "odds"].unique().tolist()
    return len(same_people(players, event.as_ranked.players)) >= 0.75 * len(players)


def _whole_entries(path: Path) -> Iterator[pd.DataFrame]:
    for _, entry in pd.DataFrame(_lines_of(path), columns=COLUMNS, dtype=object).groupby("entry", sort=False):
        if entry["lines"].iloc[0].removesuffix(".0") == str(len(entry)):
            numbers = entry[_NUMBERS].apply(pd.to_numeric, errors="coerce")
            _refuse_if_changed(entry, numbers, path)
            yield entry.assign(**numbers)


def _refuse_if_changed(entry: pd.DataFrame, numbers: pd.DataFrame, path: Path) -> None:
    """A date such as 01/02/2026 could be either of two."""
    texts, began = entry[_NUMBERS].to_numpy(), entry["began"].iloc[0]
    changed = f"The ledger {path} has been changed, perhaps by a spreadsheet"
    if not re.fullmatch(r"(\d{4}-\d\d-\d\d)?", began):
        raise InputError(f"{changed}: the date '{began[:40]}' is not written like 2026-01-31.")
    if len(unread := texts[numbers.isna().to_numpy() & (texts != "")]):
        raise InputError(f"{changed}: '{unread[0][:40]}' is not a number.")


def _lines_of(path: Path) -> list[list[str]]:
    """Those that are whole, each parsed by itself so that a torn one spoils no other."""
    try:
        text = path.expanduser().read_text("utf-8-sig", errors="replace")
    except FileNotFoundError:
        return []
    except OSError as error:
        raise InputError(f"Can't read the ledger {path}: {error.strerror}.") from error
    try:
        header, *lines = (next(csv.reader([line])) for line in text.split("\n"))
    except csv.Error:
        header, lines = [text], []
    version = max((int(cells[0]) for cells in lines if len(cells) > 2 and cells[0].isdecimal()), default=VERSION)
    if header[:3] == COLUMNS[:3] and version > VERSION:
        raise InputError(
            f"{path} is a ledger of version {version}, and this halfpoint has {VERSION}. Upgrade to open it."
        )
    if text and header != COLUMNS:
        raise InputError(
            f"{path} is not a ledger as halfpoint writes them, so it is left alone. If a spreadsheet has changed its "
            "columns or its commas, put those back. Otherwise choose another name."
        )
    return [[_AS_TEXT.sub("", cell) for cell in cells] for cells in lines if len(cells) == len(COLUMNS)]


_AS_TEXT = re.compile(r"^'(?=\s*[=+@-])")  # the mark that keeps a spreadsheet from running a cell
