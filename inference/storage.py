"""A fit as an ArviZ `DataTree`, and as one netCDF file. docs/architecture.md gives the layout."""

import json
import os
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import xarray as xr

from halfpoint.data.results import OUTCOMES
from halfpoint.inference.compiler.program import parameters
from halfpoint.inference.fit import Fit
from halfpoint.models.declaration import Model, distinct_axes, with_repeats
from halfpoint.models.design import Design, outcomes
from halfpoint.models.priors import parse
from halfpoint.models.registry import built_in, find
from halfpoint.system.errors import InputError
from halfpoint.system.files import refuse_to_replace, replacing

FORMAT = 1
_SAMPLE = ("chain", "draw")


def to_tree(fit: Fit) -> xr.DataTree:
    priors, games = parameters(fit.model), fit.games.drop(columns="result")
    coords = {axis: np.array(labels, object) for axis, labels in with_repeats(fit.model, fit._design.labels).items()}
    coords |= {axis: np.arange(n) for axis, n in zip((*_SAMPLE, "game"), (*fit._shape, len(fit.games)), strict=True)}

    def group(variables: Mapping[str, tuple[tuple[str, ...], Any]]) -> xr.Dataset:
        used = {axis for dims, _ in variables.values() for axis in dims}
        return xr.Dataset(variables, {axis: coords[axis] for axis in coords if axis in used})

    groups = {
        "posterior": group({k: ((*_SAMPLE, *distinct_axes(priors[k].dims)), v) for k, v in fit._posterior.items()}),
        "observed_data": group({"observed": (("game",), outcomes(fit.games))}),
        "constant_data": group({name: (("game",), _plain(games[name])) for name in games}),
    }
    for name, arrays in {"sample_stats": fit._stats, **fit._groups}.items():
        if arrays:
            groups[name] = group({k: ((*_SAMPLE, "game")[: v.ndim], v) for k, v in arrays.items()})
    return xr.DataTree.from_dict(groups)


def save(fit: Fit, path: str | os.PathLike[str]) -> None:
    refuse_to_replace(path, fit._provenance.files)
    record = {
        "model": fit.model.name,
        "built_in": getattr(built_in().get(fit.model.name), "log_weights", None) is fit.model.log_weights,
        "priors": {name: repr(prior) for name, prior in fit.model.priors.items()},
        "method": fit.method,
        "seed": fit.seed,
        "design": vars(fit._design),
        "diagnostics": dict(fit.diagnostics),
        "versions": dict(fit.versions),
        "witness": getattr(fit.model.log_weights, "witness", None) or _witness(fit),
    }
    tree = fit.idata.copy()
    tree.attrs = {"halfpoint_format": FORMAT, "halfpoint": json.dumps(record), "record": json.dumps(fit.record)}
    checksums = {
        node.path: {
            name: {"fletcher32": True}
            for name, v in node.data_vars.items()
            if v.size and v.ndim and v.dtype.kind in "fi"
        }
        for node in tree.children.values()
    }
    content = tree.to_netcdf(engine="h5netcdf", encoding=checksums)  # in memory, as HDF5 can crash on a full disk
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def load_fit(path: str | os.PathLike[str], model: Model | str | None = None) -> Fit:
    """Read a fit written by `Fit.save`.

    The file holds no code. A fit of your own model opens without it, but needs `model` to predict.
    """
    if not Path(path).expanduser().is_file():
        raise InputError(f"There is no saved fit at {path}. `halfpoint fit SOURCE --out {path}` makes one.")
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Duplicate dimension")
            with xr.open_datatree(Path(path).expanduser(), engine="h5netcdf") as opened:
                tree = opened.load()
            if tree.attrs["halfpoint_format"] > FORMAT:
                raise InputError(f"{path} was saved by a later version of halfpoint. Upgrade to open it.")
            record = json.loads(tree.attrs["halfpoint"])
            fit = _from_tree(tree, record)
    except InputError:
        raise
    except Exception as error:  # HDF5 reports damage under many types
        raise InputError(f"{path} is corrupt, or is not a fit saved by halfpoint. Fit the model again.") from error
    if model is None and not record["built_in"]:
        return fit

    found = find(model or fit.model.name)
    dims = [{name: prior.dims for name, prior in each.priors.items()} for each in (found, fit.model)]
    if found.name != fit.model.name:
        raise InputError(f"{path} is a fit of the model {fit.model.name}, not {found.name}.")
    fit = replace(fit, model=replace(found, priors=fit.model.priors))
    if dims[0] != dims[1] or not np.allclose(_witness(fit), record["witness"], rtol=1e-8):
        raise InputError(f"The model {found.name} has changed since {path} was saved. Fit it again.")
    return fit


def _from_tree(tree: xr.DataTree, record: Mapping[str, Any]) -> Fit:
    def absent(*arguments: Any, **named: Any) -> NoReturn:
        raise InputError(f"This is a fit of your own model {record['model']}. To predict, add --model FILE.py:NAME.")

    absent.witness = record["witness"]  # type: ignore[attr-defined]
    model = Model(record["model"], {name: parse(text) for name, text in record["priors"].items()}, absent)
    arrays = {name: {str(k): v.values for k, v in node.data_vars.items()} for name, node in tree.children.items()}
    games = pd.DataFrame(arrays["constant_data"]).astype({"white": "str", "black": "str"})
    games.insert(2, "result", pd.array(np.array(OUTCOMES)[arrays["observed_data"]["observed"]], "str"))
    labels = {axis: tuple(values) for axis, values in record["design"]["labels"].items()}
    posterior = {name: _draws(tree["posterior"][name], prior.dims, labels) for name, prior in parameters(model).items()}
    return Fit(
        model,
        record["method"],
        record["seed"],
        Design(**record["design"] | {"labels": labels}),
        posterior,
        arrays.get("sample_stats", {}),
        games,
        {"route": None, "slow_because": None} | record["diagnostics"],
        record["versions"],
        {name: arrays[name] for name in ("log_likelihood", "log_prior") if name in arrays},
    )


def _draws(variable: Any, axes: tuple[str, ...], labels: Mapping[str, tuple[str, ...]]) -> np.ndarray:
    """In the order of the fit's labels."""
    if len(set(variable.dims)) < variable.ndim:  # an axis twice under one name, which xarray can't reorder
        return variable.values
    names = distinct_axes(axes)
    wanted = {name: list(labels[axis]) for axis, name in zip(axes, names, strict=True) if labels[axis]}
    return variable.sel(wanted).transpose(*_SAMPLE, *names).values


def _witness(fit: Fit) -> list[float]:
    """Two sums over every fitted game's chances. A model that gives the same ones has the same posterior."""
    chances = fit.take(np.array([0])).chances(fit.games)[:, :, 0]
    return [*chances.sum(axis=0), *(1 + np.cos(np.arange(len(chances)))) @ chances]


def _plain(column: pd.Series) -> np.ndarray:
    if pd.api.types.is_bool_dtype(column) and column.notna().all():
        return column.to_numpy(bool)
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(dtype=float, na_value=np.nan)
    return column.astype("str").fillna("").to_numpy(dtype=str)
