"""A posterior as an ArviZ `DataTree`, and as one netCDF file. docs/architecture.md gives the layout."""

import json
import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import xarray as xr

from halfpoint.data.games import outcomes
from halfpoint.data.results import RESULTS
from halfpoint.inference.posterior import Arrays, Posterior
from halfpoint.inference.routes import NO_ROUTE
from halfpoint.models.declaration import Model
from halfpoint.models.design import Design
from halfpoint.models.parameters import distinct_axes, parameters, with_repeats
from halfpoint.models.priors import parse
from halfpoint.models.registry import built_in, find
from halfpoint.system.errors import InputError
from halfpoint.system.files import replacing

FIT_VERSION = 1
_SAMPLE = ("chain", "draw")
_OPTIONAL_GROUPS = ("log_likelihood", "log_prior", "prior", "prior_predictive", "posterior_predictive")


@dataclass(frozen=True)
class _AbsentCode:
    """Stands for the declaration of a user's model, in a fit that was opened without it."""

    model: str
    witness: tuple[float, ...]

    def __call__(self, *arguments: object, **named: object) -> NoReturn:
        raise InputError(f"This is a fit of your own model {self.model}. To predict, add --model FILE.py:NAME.")


def to_tree(posterior: Posterior) -> xr.DataTree:
    games = posterior.games.drop(columns="result")
    groups = {
        "posterior": _of_parameters(posterior, posterior.draws),
        "observed_data": _numbered({"observed": (("game",), outcomes(posterior.games))}),
        "constant_data": _numbered({name: (("game",), _for_netcdf(games[name])) for name in games}),
    }
    for name, arrays in {"sample_stats": posterior.stats, **posterior.groups}.items():
        if name == "prior":
            groups[name] = _of_parameters(posterior, arrays)
        elif arrays:
            groups[name] = _numbered({key: ((*_SAMPLE, "game")[: array.ndim], array) for key, array in arrays.items()})
    return xr.DataTree.from_dict(groups)


def _of_parameters(posterior: Posterior, draws: Arrays) -> xr.Dataset:
    """With the offsets under each learnt scale, which are what the `pm.Model` samples, and so what PyMC looks for."""
    variables = {}
    for name, prior in parameters(posterior.model).items():
        axes = (*_SAMPLE, *distinct_axes(prior.dims))
        variables[name] = (axes, draws[name])
        if prior.learnt_scale:
            scale = np.expand_dims(draws[f"{name}_sigma"], tuple(range(2, len(axes))))
            variables[f"{name}_offset"] = (axes, (draws[name] - prior.values["mu"]) / scale)
    dataset, labels = _numbered(variables), with_repeats(posterior.model, posterior.design.labels)
    return dataset.assign_coords({axis: np.array(labels[axis], object) for axis in labels if axis in dataset.dims})


def _numbered(variables: Mapping[str, tuple[tuple[str, ...], np.ndarray]]) -> xr.Dataset:
    dataset = xr.Dataset(variables)
    return dataset.assign_coords({axis: np.arange(length) for axis, length in dataset.sizes.items()})


def write(posterior: Posterior, tree: xr.DataTree, record: Mapping[str, Any], path: str | os.PathLike[str]) -> None:
    """`tree` is the posterior's, with any groups that the user has added."""
    model = posterior.model
    about = {
        "model": model.name,
        "built_in": getattr(built_in().get(model.name), "log_weights", None) is model.log_weights,
        "priors": {name: repr(prior) for name, prior in model.priors.items()},
        "method": posterior.method,
        "seed": posterior.seed,
        "design": {"labels": posterior.design.labels, "typical_rating": posterior.design.typical_rating},
        "diagnostics": dict(posterior.diagnostics),
        "versions": dict(posterior.versions),
        "witness": _witness(posterior),
    }
    tree = tree.copy()
    tree.attrs = {"halfpoint_format": FIT_VERSION, "halfpoint": json.dumps(about), "record": json.dumps(record)}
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


def read_tree(path: str | os.PathLike[str]) -> xr.DataTree:
    if not Path(path).expanduser().is_file():
        raise InputError(f"There is no saved fit at {path}. `halfpoint fit SOURCE --out {path}` makes one.")
    with _reading(path), xr.open_datatree(Path(path).expanduser(), engine="h5netcdf") as opened:
        return opened.load()


def is_own(tree: xr.DataTree) -> bool:
    """Whether halfpoint saved it."""
    return "halfpoint_format" in tree.attrs or "halfpoint" in tree.attrs


def from_own_tree(tree: xr.DataTree, model: Model | str | None, path: str | os.PathLike[str]) -> Posterior:
    with _reading(path):
        if tree.attrs["halfpoint_format"] > FIT_VERSION:
            raise InputError(f"{path} was saved by a later version of halfpoint. Upgrade to open it.")
        about = json.loads(tree.attrs["halfpoint"])
        posterior = _from_tree(tree, about)
    if model is None and not about["built_in"]:
        return posterior
    return _with_code(posterior, find(model or posterior.model.name), path)


@contextmanager
def _reading(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Duplicate dimension")
            yield
    except InputError:
        raise
    except Exception as error:  # HDF5 reports damage under many types
        raise InputError(f"{path} is corrupt, or is not a fit saved by halfpoint. Fit the model again.") from error


def _with_code(saved: Posterior, model: Model, path: str | os.PathLike[str]) -> Posterior:
    """With the model's declaration, if it is still the one that was fitted."""
    if model.name != saved.model.name:
        raise InputError(f"{path} is a fit of the model {saved.model.name}, not {model.name}.")
    axes_now, axes_then = ({name: prior.dims for name, prior in each.priors.items()} for each in (model, saved.model))
    posterior = replace(saved, model=replace(model, priors=saved.model.priors))
    if axes_now != axes_then or not np.allclose(_witness(posterior), _witness(saved), rtol=1e-8):
        raise InputError(f"The model {model.name} has changed since {path} was saved. Fit it again.")
    return posterior


def _from_tree(tree: xr.DataTree, about: Mapping[str, Any]) -> Posterior:
    priors = {name: parse(text) for name, text in about["priors"].items()}
    model = Model(about["model"], priors, _AbsentCode(about["model"], tuple(about["witness"])))
    labels = {axis: tuple(values) for axis, values in about["design"]["labels"].items()}
    arrays = {name: {str(k): v.values for k, v in node.data_vars.items()} for name, node in tree.children.items()}
    games = pd.DataFrame(arrays["constant_data"]).astype({"white": "str", "black": "str"})
    games.insert(2, "result", pd.array(np.array(RESULTS)[arrays["observed_data"]["observed"]], "str"))
    return Posterior(
        model=model,
        method=about["method"],
        seed=about["seed"],
        design=Design(**about["design"] | {"labels": labels}),
        draws={name: _draws(tree["posterior"][name], prior.dims, labels) for name, prior in parameters(model).items()},
        games=games,
        versions=about["versions"],
        stats=arrays.get("sample_stats", {}),
        diagnostics=NO_ROUTE | about["diagnostics"],
        groups={name: arrays[name] for name in _OPTIONAL_GROUPS if name in arrays},
    )


def _draws(variable: Any, axes: tuple[str, ...], labels: Mapping[str, tuple[str, ...]]) -> np.ndarray:
    """In the order of the fit's labels."""
    if len(set(variable.dims)) < variable.ndim:  # an axis twice under one name, which xarray can't reorder
        return variable.values
    names = distinct_axes(axes)
    wanted = {name: list(labels[axis]) for axis, name in zip(axes, names, strict=True) if labels[axis]}
    return variable.sel(wanted).transpose(*_SAMPLE, *names).values


def _witness(posterior: Posterior) -> tuple[float, ...]:
    """Two sums over every fitted game's chances. A model that gives the same ones has the same posterior."""
    if isinstance(code := posterior.model.log_weights, _AbsentCode):
        return code.witness
    chances = posterior.take(np.array([0])).chances(posterior.games)[:, :, 0]
    return *chances.sum(axis=0), *(1 + np.cos(np.arange(len(chances)))) @ chances


def _for_netcdf(column: pd.Series) -> np.ndarray:
    if pd.api.types.is_bool_dtype(column) and column.notna().all():
        return column.to_numpy(bool)
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(dtype=float, na_value=np.nan)
    return column.astype("str").fillna("").to_numpy(dtype=str)
