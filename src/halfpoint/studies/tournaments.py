"""`halfpoint.tournaments`: the simulated tournaments themselves, which are the posterior predictive of an event."""

import json
import threading
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import psutil
from xarray import DataArray, Dataset

from halfpoint.data.event import Event
from halfpoint.data.load import Loadable, as_event
from halfpoint.display.chances import percent
from halfpoint.display.document import Block, Heading, Table
from halfpoint.display.json_values import records
from halfpoint.inference.fit import Fit
from halfpoint.inference.settings import SEED
from halfpoint.models import Model
from halfpoint.studies.forecast.function import rewards_in, source_of
from halfpoint.studies.forecast.in_play.boards import following_the_boards, with_boards_priced
from halfpoint.studies.forecast.view import SHOWN_PLAYERS
from halfpoint.studies.shared.arguments import DEFAULT_MODEL
from halfpoint.studies.shared.result import Study
from halfpoint.studies.shared.view import View
from halfpoint.system.errors import InputError, plural, whole_number
from halfpoint.system.files import replacing
from halfpoint.system.notices import Notice, collecting, pass_on
from halfpoint.system.provenance import Provenance
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.odds import Odds
from halfpoint.tournament.outcomes.dataset import AsDataset, Variables
from halfpoint.tournament.outcomes.reckoning import reckoner_of
from halfpoint.tournament.settings import SimSettings
from halfpoint.tournament.simulate import check_playable
from halfpoint.tournament.simulation.games import Games
from halfpoint.tournament.simulation.run import run_plan
from halfpoint.tournament.simulation.tally import Finish

SIMS = 10_000
VERSION = 1  # of the saved file
COPIES = 3  # that memory must hold, to save them or to work on them


def tournaments(
    event: Loadable,
    fit: Fit | Model | str | DataArray = DEFAULT_MODEL,
    *,
    sims: int = SIMS,
    seed: int = SEED,
    top: int | None = None,
) -> Dataset:
    """Play out the rest of an event as `forecast` does, and keep every tournament.

    By `sim` and `player` the Dataset has `points`, `rank`, `title`, `rating_change`, `rating`, `performance` and
    `prize`. By `sim` and `game` it has `result`, which is White's score. Each `sim` has the `chain` and the `draw` of
    the posterior under which it was played.
    """
    return simulated(event, fit, sims, seed, top).dataset


@dataclass(frozen=True, eq=False, repr=False)
class Tournaments(Study):
    """The Dataset, for the command line and for `save`."""

    kind: ClassVar[str] = "tournaments"

    dataset: Dataset
    files: tuple[Path, ...] = ()
    weighed: tuple[Notice, ...] = ()  # the Dataset's own notices are plain text

    @property
    def provenance(self) -> Provenance:
        return Provenance(json.loads(self.dataset.attrs["record"]), self.files)

    @property
    def notices(self) -> list[str]:
        return list(self.weighed) or json.loads(self.dataset.attrs["notices"])

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each player's means."""
        own = [name for name, variable in self.dataset.items() if variable.dims == ("sim", "player")]
        means = self.dataset[own].mean("sim").to_dataframe()[own].rename_axis("name")
        return means.sort_values(["title", "points"], ascending=False, kind="stable")

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint tournaments --json` prints."""
        sizes, means = dict(self.dataset.sizes), records(self.table.reset_index())
        return {"sizes": sizes, "means": means, "notices": self.notices, "record": self.record}


def simulated(event: Loadable, fit: Any, sims: int = SIMS, seed: int = SEED, top: int | None = None) -> Tournaments:
    if isinstance(fit, list | tuple):
        raise InputError("tournaments takes one fit or model, so that each tournament has one posterior draw.")
    event = with_boards_priced(as_event(event), None, None)
    check_fits_in_memory(event, sims)
    settings = SimSettings.for_event(event, sims, seed, top, "title")
    with collecting() as notices:
        pass_on(event.notices)
        recorded = {"sims": sims, "sims_seed": seed, "rules": event.rules.name, **rewards_in(event)}
        source = source_of(fit)(event, fit, settings.seed, recorded)
        pass_on(reckoner_of(event).rating_notices())
    dataset = _played(event, source.odds, settings)
    record, told = json.dumps(source.provenance.record), json.dumps(list(dict.fromkeys(notices)))
    return Tournaments(
        dataset.assign_attrs(version=VERSION, record=record, notices=told),
        source.provenance.files,
        tuple(dict.fromkeys(notices)),
    )


def check_fits_in_memory(event: Event, sims: int) -> None:
    sims = whole_number("sims", sims, 1, 10**18)
    check_playable(event)
    each, free = COPIES * _bytes_of_one(event), psutil.virtual_memory().available
    if sims * each > free:
        most = free // each
        raise InputError(
            f"{plural(sims, 'tournament')} of {event.name} need {sims * each / 1e9:,.1f} GB of memory, and "
            f"{free / 1e9:,.1f} GB is free. Ask for {round(most * 0.9, 2 - len(str(most))):,.0f} or fewer. "
            "A forecast's goal is counted as it goes, and takes any number."
        )


def _bytes_of_one(event: Event) -> int:
    ranked, players = event.as_ranked, len(event.players)
    games = len(event.games)
    if event.has_matches:
        games = max(games, (event.rounds or 0) * len(ranked.players) // 2 * len(event.shape.colours))
    elif format_of(event).stages:
        games += players * event.shape.games_in(event.rounds or 0)
    else:
        games = max(games, (event.rounds or 0) * players // 2 * event.shape.games_a_round)
    return 16 + 36 * len(ranked.players) + 28 * players + 8 * games


def _played(event: Event, odds: Odds, settings: SimSettings) -> Dataset:
    goals, sims = list(settings.goals(event).values()), settings.sims
    plan, as_dataset = format_of(event).plan(event, following_the_boards(odds, event)), AsDataset(event, goals)
    kept: Variables = {}
    games, lock = list[Games](), threading.Lock()

    def keep(finish: Finish, batch: int, first: int) -> None:
        for name, (axis, values) in as_dataset.variables(finish).items():
            with lock:
                if name not in kept:
                    kept[name], games[:] = (
                        (axis, np.empty((len(values), sims), values.dtype)),
                        as_dataset.games_in(finish),
                    )
            kept[name][1][:, first : first + values.shape[1]] = values

    run_plan(plan.keeping_games(), goals, sims, settings.seed, watch=keep)
    draws = np.arange(sims) * plan.draws // sims * odds.size // plan.draws  # as they were thinned, and then dealt
    chain, draw = np.divmod(draws, odds.shape[1] if isinstance(odds, Fit) else odds.size)
    return as_dataset.labelled(kept, games).assign_coords(chain=("sim", chain), draw=("sim", draw))


def _document(result: Tournaments) -> list[Block]:
    dataset, sims = result.dataset, result.dataset.sizes["sim"]
    rows = [
        (own.Index, percent(own.title, sims), f"{own.points:.2f}", f"{own.rank:.1f}")
        for own in result.table.head(SHOWN_PLAYERS).itertuples()
    ]
    return [
        Heading(f"{dataset.attrs['title']}: {sims:,}, each of {plural(dataset.sizes['game'], 'game')}"),
        Table(("Mean", "Title", "Points", "Rank"), rows),
        f"--out FILE.nc keeps them all, for xarray to open: {', '.join(map(str, dataset))}.",
    ]


def _write(result: Tournaments, path: Path) -> None:
    packed = {name: {"zlib": True, "complevel": 1} for name in result.dataset}
    content = bytes(result.dataset.to_netcdf(engine="h5netcdf", encoding=packed))  # as HDF5 can crash on a full disk
    with replacing(path) as scratch:
        scratch.write_bytes(content)


VIEW = View[Tournaments](_document, netcdf=_write)
