"""`halfpoint.careers`."""

import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from halfpoint.data.careers.archive import classical_games, files_of
from halfpoint.data.careers.births import Births, read_births
from halfpoint.data.careers.building import periods_of, table_of
from halfpoint.data.careers.estimates import read_estimates
from halfpoint.data.careers.table import CAREERS_VERSION, is_careers
from halfpoint.data.games import games_digest, seats
from halfpoint.results.careers import Careers
from halfpoint.system.errors import InputError, plural
from halfpoint.system.notices import collecting
from halfpoint.system.provenance import Provenance
from halfpoint.system.versions import own_versions

type Table = str | os.PathLike[str] | pd.DataFrame


def careers(archive: Table | Sequence[Table], *, players: Table | None = None) -> Careers:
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

    with collecting() as of_the_archive:
        games, last_day = classical_games(sources, lists)
    notices: list[str] = list(of_the_archive)
    sat = seats(games, own=["fide_id"]).drop_duplicates(["name", "fide_id"])
    births = Births() if players is None else read_births(players, sat["name"].tolist(), set(sat["fide_id"].tolist()))
    periods = list(periods_of(games, last_day, births))
    if not periods:
        raise InputError("The archive's classical games have no ratings, without which a draw says nothing of style.")
    table = table_of(periods, read_estimates().careers)
    if table.empty:
        raise InputError(
            f"In these {plural(len(games), 'classical game')}, nobody has the eight or so that a career needs. "
            + " ".join(notices[-1:])
        )

    born = pd.concat(period.people["born"] > 0 for period in periods).groupby(level=0).any()
    notices.append(
        "With no --players, ages are not known, so every form is 0."
        if players is None
        else f"A year of birth was found for {born.sum():,} of the archive's {plural(len(born), 'player')}."
    )
    used = sum(len(period.games) for period in periods)
    if left_out := len(games) - used:
        notices.append(f"Left out {plural(left_out, 'game')} as repeats, or for a player who never has a rating.")
    table = table.assign(date=table["date"].dt.strftime("%Y-%m-%d"), version=CAREERS_VERSION)
    record = {"versions": own_versions(), "games_digest": games_digest(games)}
    files = [file for file in files_of(sources) if not is_careers(file)]
    return Careers(table, used, tuple(notices), Provenance(record, (*files, *lists)))
