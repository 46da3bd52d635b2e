"""`halfpoint.careers`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from halfpoint.data.careers.archive import classical_games, files_of
from halfpoint.data.careers.births import Births, read_births
from halfpoint.data.careers.building import periods_of, table_of
from halfpoint.data.careers.estimates import read_estimates
from halfpoint.data.careers.table import CAREERS_VERSION, is_careers
from halfpoint.data.games import games_digest, seats
from halfpoint.display.document import Block, Heading, Table
from halfpoint.display.json_values import records
from halfpoint.display.spreadsheet import as_csv
from halfpoint.studies.shared.result import Study
from halfpoint.studies.shared.view import View
from halfpoint.system.errors import InputError, plural
from halfpoint.system.notices import Notice, collecting, notify, remark
from halfpoint.system.provenance import Provenance
from halfpoint.system.versions import own_versions

type TableOrFile = str | os.PathLike[str] | pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Careers(Study):
    """`table` has a row for each player and date. `load(..., careers=)` takes this, or the CSV that `save` writes."""

    kind: ClassVar[str] = "careers"

    table: pd.DataFrame
    games: int
    notices: tuple[Notice, ...]
    provenance: Provenance

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint careers --json` prints."""
        return {"games": self.games, "rows": records(self.table), "notices": list(self.notices), "record": self.record}


def careers(archive: TableOrFile | Sequence[TableOrFile], *, players: TableOrFile | None = None) -> Careers:
    """Turn an archive of games into the priors of each player's style and form, at each 1 January and at its end.

    Parameters
    ----------
    archive : PGN files or tables, packed or not, or folders of them. Only its classical games count.
    players : years of birth: a table with `born`, and `name` or `fide_id`; or FIDE's rating list, as text or XML.
    """
    sources = list(archive) if isinstance(archive, list | tuple) else [archive]
    for source in (*sources, *([] if players is None else [players])):
        if not isinstance(source, str | os.PathLike | pd.DataFrame):
            raise InputError(f"careers takes paths or DataFrames, not {type(source).__name__}.")
    lists = [Path(players).expanduser().resolve()] if isinstance(players, str | os.PathLike) else []
    if lists and not lists[0].is_file():
        raise InputError(f"There is no file {players}.")

    with collecting() as notices:
        games, last_day = classical_games(sources, lists)
        periods = list(periods_of(games, last_day, _births(games, players)))
        if not periods:
            raise InputError(
                "The archive's classical games have no ratings, without which a draw says nothing of style."
            )
        table = table_of(periods, read_estimates().careers)
        if table.empty:
            raise InputError(
                f"In these {plural(len(games), 'classical game')}, nobody has the eight or so that a career needs. "
                + " ".join(notices[-1:])
            )
        if players is None:
            notify("careers", "With no --players, ages are not known, so every form is 0.")
        else:
            born = pd.concat(period.people["born"] > 0 for period in periods).groupby(level=0).any()
            remark(
                "careers",
                f"A year of birth was found for {born.sum():,} of the archive's {plural(len(born), 'player')}.",
            )
        used = sum(len(period.games) for period in periods)
        if left_out := len(games) - used:
            notify(
                "careers", f"Left out {plural(left_out, 'game')} as repeats, or for a player who never has a rating."
            )
    table = table.assign(date=table["date"].dt.strftime("%Y-%m-%d"), version=CAREERS_VERSION)
    record = {"versions": own_versions(), "games_digest": games_digest(games)}
    files = [file for file in files_of(sources) if not is_careers(file)]
    return Careers(table, used, tuple(notices), Provenance(record, (*files, *lists)))


def _births(games: pd.DataFrame, players: TableOrFile | None) -> Births:
    if players is None:
        return Births()
    sat = seats(games, own=["fide_id"]).drop_duplicates(["name", "fide_id"])
    return read_births(players, sat["name"].tolist(), set(sat["fide_id"].tolist()))


SHOWN = 5  # at each end


def careers_document(careers: Careers) -> list[Block]:
    table = careers.table
    latest = table[table["date"] == table["date"].max()].sort_values("style", ascending=False, kind="stable")
    ends = latest if len(latest) <= 2 * SHOWN else latest.iloc[[*range(SHOWN), *range(-SHOWN, 0)]]
    rows = [
        (row.name, str(row.rating), f"{row.style:+.2f} ± {row.style_sigma:.2f}", f"{row.form:+d}")
        for row in ends.itertuples()
    ]
    return [
        Heading(
            f"Careers of {plural(table['player'].nunique(), 'player')}, from {plural(careers.games, 'classical game')}"
        ),
        Table(("Player", "Elo", "Style", "Form"), rows, (0,)),
        f"These draw most and least, as of {table['date'].max()}. Style is in log odds of a draw, and form is what age "
        f"adds in Elo points. The table has {plural(len(table), 'row')}, from {table['date'].min()} on.",
        "Only --out careers.csv saves all of it, and --careers careers.csv uses it.",
    ]


VIEW = View[Careers](careers_document, own_formats={".csv": lambda careers: as_csv(careers.table, None)})
