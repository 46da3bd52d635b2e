"""Save a fit as one netCDF file: ArviZ's tree, with all else as JSON in its attributes."""

import json
import os
from dataclasses import asdict, replace
from typing import Any

import xarray as xr

from halfpoint.inference.fit import Fit
from halfpoint.inference.storage.edit_check import checksums_of
from halfpoint.inference.storage.tree import FIT_VERSION, as_dataset
from halfpoint.models.building.model import EarlierFit
from halfpoint.models.building.registry import built_in
from halfpoint.system.files import replacing


def write(fit: Fit, path: str | os.PathLike[str]) -> None:
    """Write the fit's `idata`, with any groups that the user has added to it."""
    tree = fit.idata.copy()
    if fit.model.earlier_fit:
        tree["earlier_games"] = xr.DataTree(as_dataset(fit.model.earlier_fit.games, "earlier_game"))
    tree.attrs = {
        "halfpoint_format": FIT_VERSION,
        "halfpoint": json.dumps(_about(fit)),
        "record": json.dumps(fit.record),
    }
    # In memory first, since HDF5 can crash on a full disk. Then a copy, since Python's collector can crash on a view of
    # that memory in an error's traceback.
    content = bytes(tree.to_netcdf(engine="h5netcdf", encoding=_checksums(tree)))
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def _about(fit: Fit) -> dict[str, Any]:
    """All that is no array. Files that users have kept hold these keys, so none can be respelt."""
    model, checksums = fit.model, checksums_of(fit)
    return {
        "model": model.name,
        "built_in": getattr(built_in().get(model.name), "log_weights", None) is model.log_weights,
        "priors": {name: repr(prior) for name, prior in model.priors.items()},
        "replaced": {name: repr(prior) for name, prior in model.replaced.items()},
        "by_label": {
            name: [(entry.label, repr(entry.prior), entry.inherited) for entry in entries]
            for name, entries in model.by_label.items()
        },
        "coords": dict(model.coords),
        "layout": asdict(replace(fit.structure, key="")),
        "notices": fit.notices,
        "method": fit.method,
        "sampling": dict(fit.sampling),
        "seed": fit.seed,
        "design": {name: getattr(fit.design, name) for name in ("labels", "typical_rating", "either_colour", "learnt")},
        "diagnostics": dict(fit.diagnostics),
        "versions": dict(fit.versions),
        "witness": checksums.first_draw,
        "more_witness": checksums.many_draws,
        "declared": checksums.declared,
        "chosen": sorted(model.chosen),
        "known_ahead": model.known_ahead,
        "earlier": model.earlier_fit and _about_earlier(model.earlier_fit),
    }


def _about_earlier(earlier_fit: EarlierFit) -> dict[str, Any]:
    means = {name: (dims, mean.tolist()) for name, (dims, mean) in earlier_fit.means.items()}
    return {
        "labels": earlier_fit.labels,
        "means": means,
        "overruled": earlier_fit.overruled,
        "learnt": earlier_fit.learnt,
    }


def _checksums(tree: xr.DataTree) -> dict[str, Any]:
    """Ask for a checksum on each array of numbers, so that damage to the file shows."""

    def of_numbers(group: xr.DataTree) -> list[Any]:
        return [name for name, each in group.data_vars.items() if each.size and each.ndim and each.dtype.kind in "fi"]

    return {group.path: {name: {"fletcher32": True} for name in of_numbers(group)} for group in tree.children.values()}
