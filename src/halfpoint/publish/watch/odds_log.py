"""The odds at each moment that `--watch` has published, in a CSV file that a restart carries on."""

import hashlib
import io
import os
import re
from contextlib import suppress
from pathlib import Path

import pandas as pd

from halfpoint.data.cleaning.spelling import same_people
from halfpoint.display.spreadsheet import as_csv
from halfpoint.studies.forecast.result import Forecast
from halfpoint.system import cache
from halfpoint.system.errors import InputError
from halfpoint.system.files import append_whole, cache_folder, replacing
from halfpoint.system.provenance import RECORD_COLUMN

VERSION = 1
COLUMNS = ["made_at", "round", "player", "p_win", "p_top", "version"]
KEPT_PLAYERS = 16
# The start of a line that a full disk cut short, before a moment that was added straight after it.
_TORN = re.compile(rb'(?m)^\d[^"\n]*?(?:"[^"\n]*"?[^"\n]*?)??(?=\d{4}-\d\d-\d\dT[\d:.]+\+00:00,\d+,)')


class OddsLog:
    def __init__(self, path: Path | None) -> None:
        """With no `path`, the file is in the cache's folder, under the event, its rules and the model."""
        self._path, self._is_users = path and path.expanduser(), path is not None
        self._rows = _read(self._path) if self._path else None

    def with_moment(self, forecast: Forecast) -> pd.DataFrame:
        """The moments of the forecast's round, after the last one before it."""
        if self._rows is None:
            self._path = _usual_path(forecast)
            self._rows = _read(self._path)
        self._rows = self._as_now_spelt(self._rows, forecast)
        leaders = forecast.table.head(KEPT_PLAYERS).reindex(columns=["p_win", "p_top"]).round(6)
        moment = {
            "made_at": pd.Timestamp(forecast.made_at).round("ms"),
            "round": forecast.round_begun or 0,
            "version": VERSION,
        }
        new = leaders.rename_axis("player").reset_index().assign(**moment)[COLUMNS]
        self._append(new, forecast)
        rows = pd.concat([self._rows, new], ignore_index=True) if len(self._rows) else new

        # A file that was rewound, to replay a round, starts that round again.
        is_today = (rows["round"] == moment["round"])[::-1].cummin()[::-1]
        eve = rows["made_at"] == rows["made_at"][~is_today & (rows["round"] < moment["round"])].max()
        self._rows = rows[is_today | eve]
        return self._rows.drop(columns="version")

    def _as_now_spelt(self, rows: pd.DataFrame, forecast: Forecast) -> pd.DataFrame:
        """Without those who are no longer in the event. If they are most of the latest, it is another event."""
        spellings = same_people(list(rows["player"].unique()), list(forecast.table.index))
        is_known = rows["player"].isin(list(spellings))
        if self._is_users and is_known[rows["made_at"] == rows["made_at"].max()].mean() <= 0.5:
            raise InputError(
                f"{self._path} has the odds of other players than {forecast.event.name}. Give another --day."
            )
        return rows[is_known].assign(player=rows["player"][is_known].map(spellings))

    def _append(self, rows: pd.DataFrame, forecast: Forecast) -> None:
        if not self._path:
            return
        rows = rows.assign(made_at=rows["made_at"].map(lambda moment: moment.isoformat(timespec="milliseconds")))
        try:
            if not self._path.exists():
                self._path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(self._path) as scratch:
                    scratch.write_text(as_csv(rows, forecast.record), "utf-8")
                return
            lines = as_csv(rows.assign(**{RECORD_COLUMN: ""}), None).partition("\n")[2]
            append_whole(self._path, lines.encode())
        except (OSError, InputError) as error:
            if self._is_users:
                raise InputError(f"Can't keep the day's odds in {self._path}: {error}.") from error


def _usual_path(forecast: Forecast) -> Path | None:
    event, about = forecast.event, forecast.about
    shared_priors = {name: prior for name, prior in about["priors"].items() if "[" not in name}
    known_by = (
        event.name,
        event.as_read.background.began,
        event.rules.name,
        about["model"],
        shared_priors,
        about.get("what_if", {}).get("assumed"),
        forecast.settings.top,
    )
    return (
        cache_folder() / "days" / f"{hashlib.sha256(repr(known_by).encode()).hexdigest()[:16]}.csv"
        if cache.enabled()
        else None
    )


def _read(path: Path | None) -> pd.DataFrame:
    """A last line that a crash cut short is removed, which takes no room on the disk."""
    if path is None or not path.exists():
        return pd.DataFrame(columns=COLUMNS)
    with suppress(OSError, ValueError, KeyError):
        whole, _, torn = path.read_bytes().rpartition(b"\n")
        lines = io.BytesIO(_TORN.sub(b"", whole))
        rows = pd.read_csv(lines, dtype={"player": "str"}, keep_default_na=False, na_values=[""])
        if list(rows) == [*COLUMNS, RECORD_COLUMN] and (rows["version"] == VERSION).all():
            rows["made_at"] = pd.to_datetime(rows["made_at"], format="ISO8601", utc=True)
            if torn:
                os.truncate(path, len(whole) + 1)
            return rows.assign(player=rows["player"].str.replace(r"^'([=+@-])", r"\1", regex=True))[COLUMNS]
    raise InputError(f"{path} is not a file of the day's odds, as this halfpoint writes them. Give another --day.")
