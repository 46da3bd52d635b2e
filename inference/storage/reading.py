"""Open a saved fit, of any format so far."""

import json
import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from halfpoint.data.results import RESULTS
from halfpoint.inference.backends.routes import NO_ROUTE
from halfpoint.inference.diagnostics import with_warnings
from halfpoint.inference.fit import Fit
from halfpoint.inference.storage.edit_check import AbsentCode, Checksums, with_code
from halfpoint.inference.storage.tree import FIT_VERSION, SAMPLE_AXES, coordinates_of
from halfpoint.models.building.bound_model import BoundModel
from halfpoint.models.building.design import Design
from halfpoint.models.building.model import EarlierFit, EventDefaults, Model, parameters
from halfpoint.models.building.registry import find
from halfpoint.models.building.structure import Structure, Variable
from halfpoint.models.priors.axes import distinct_axes
from halfpoint.models.priors.by_label import Entry
from halfpoint.models.priors.draws import with_offsets
from halfpoint.models.priors.text import parse
from halfpoint.system.errors import InputError
from halfpoint.system.notices import Notice

_OPTIONAL_GROUPS = ("log_likelihood", "log_prior", "prior", "prior_predictive", "posterior_predictive")


def read_tree(path: str | os.PathLike[str]) -> xr.DataTree:
    if not Path(path).expanduser().is_file():
        raise InputError(f"There is no saved fit at {path}. `halfpoint fit SOURCE --out {path}` makes one.")
    with _reading(path), xr.open_datatree(Path(path).expanduser(), engine="h5netcdf") as opened:
        return opened.load()


def is_own(tree: xr.DataTree) -> bool:
    """Whether halfpoint saved it."""
    return "halfpoint_format" in tree.attrs or "halfpoint" in tree.attrs


def from_own_tree(tree: xr.DataTree, model: Model | str | None, path: str | os.PathLike[str]) -> Fit:
    with _reading(path):
        if tree.attrs["halfpoint_format"] > FIT_VERSION:
            raise InputError(f"{path} was saved by a later version of halfpoint. Upgrade to open it.")
        about = json.loads(tree.attrs["halfpoint"])
        fit = _from_tree(tree, about, tree.attrs["halfpoint_format"])
    if model is None and not about["built_in"]:
        return fit
    return with_code(fit, find(model or fit.model.name), path)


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


def _from_tree(tree: xr.DataTree, about: Mapping[str, Any], version: int) -> Fit:
    model = _model_without_code(about)
    if about.get("earlier"):
        model = replace(model, earlier_fit=_earlier_fit(about["earlier"], tree["earlier_games"].to_dataset()))
    labels = {axis: tuple(values) for axis, values in about["design"]["labels"].items()}
    design = Design(**about["design"] | {"labels": labels, "closed": tuple(model.coords)})
    structure = _structure_in_format_1(model) if version == 1 else Structure.from_json(about["layout"])
    bound, sampled = BoundModel(model, design, structure), tree["posterior"].to_dataset()
    kept = structure.inputs if version == 1 else structure.variables
    draws = {name: _draws(sampled[name], structure.variables[name].dims, coordinates_of(bound)) for name in kept}

    arrays = {name: {str(k): v.values for k, v in node.data_vars.items()} for name, node in tree.children.items()}
    games = pd.DataFrame(arrays["constant_data"]).astype({"white": "str", "black": "str"})
    games.insert(2, "result", pd.array(np.array(RESULTS)[arrays["observed_data"]["observed"]], "str"))
    return Fit(
        bound=bound,
        method=about["method"],
        seed=about["seed"],
        draws=with_offsets(parameters(model), draws) if version == 1 else draws,
        fitted_games=games,
        versions=about["versions"],
        stats=arrays.get("sample_stats", {}),
        diagnostics=with_warnings(NO_ROUTE | about["diagnostics"]),
        groups={name: arrays[name] for name in _OPTIONAL_GROUPS if name in arrays},
        sampling=about.get("sampling", {}),
        notices=tuple(Notice("priors", text) for text in about.get("notices", ())),
    )


def _model_without_code(about: Mapping[str, Any]) -> Model:
    by_label = {
        name: tuple(Entry(tuple(label), parse(text), inherited) for label, text, inherited in entries)
        for name, entries in about.get("by_label", {}).items()
    }
    return Model(
        about["model"],
        {name: parse(text) for name, text in about["priors"].items()},
        AbsentCode(
            about["model"], Checksums(tuple(about["witness"]), about.get("declared"), about.get("more_witness"))
        ),
        coords={axis: tuple(labels) for axis, labels in about.get("coords", {}).items()},
        replaced={name: parse(text) for name, text in about.get("replaced", {}).items()},
        by_label=by_label,
        chosen=frozenset(about.get("chosen", ())),
        event_defaults=EventDefaults(),
        known_ahead=tuple(about.get("known_ahead", ())),
    )


def _earlier_fit(about: Mapping[str, Any], games: xr.Dataset) -> EarlierFit:
    table = pd.DataFrame({str(name): column.values for name, column in games.data_vars.items()})
    return EarlierFit(
        table.astype(dict.fromkeys(("white", "black", "result"), "str")),
        {axis: tuple(labels) for axis, labels in about["labels"].items()},
        {name: (tuple(dims), np.array(mean)) for name, (dims, mean) in about["means"].items()},
        about["overruled"],
        about.get("learnt", ()),
    )


def _draws(variable: Any, axes: tuple[str, ...], labels: Mapping[str, np.ndarray]) -> np.ndarray:
    """In the order of the fit's labels."""
    if len(set(variable.dims)) < variable.ndim:  # an axis twice under one name, which xarray can't reorder
        return variable.values
    names = distinct_axes(axes)
    wanted = {name: list(labels[axis]) for axis, name in zip(axes, names, strict=True) if len(labels.get(axis, ()))}
    return variable.sel(wanted).transpose(*SAMPLE_AXES, *names).values


def _structure_in_format_1(model: Model) -> Structure:
    """Format 1 kept no structure. Its model was named priors alone, of which only a sigma was learnt.

    This is enough to show the fit. Once it has its model's code, it gets the rest.
    """
    variables = {}
    for name, prior in parameters(model).items():
        if prior.non_centred:
            variables[f"{name}_offset"] = Variable("auxiliary", prior.dims, free=True)
        is_fixed = prior.family == "Fixed"
        variables[name] = Variable(
            "fixed" if is_fixed else "parameter", prior.dims, not (is_fixed or prior.non_centred)
        )
    return Structure("", (), variables)
