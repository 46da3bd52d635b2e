"""A fit as an ArviZ `DataTree`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import xarray as xr

from halfpoint.data.games import outcomes
from halfpoint.inference.fit import Arrays, Fit
from halfpoint.models.building.bound_model import BoundModel
from halfpoint.models.priors.axes import distinct_axes

FIT_VERSION = 3  # of the saved file
SAMPLE_AXES = ("chain", "draw")


def to_tree(fit: Fit) -> xr.DataTree:
    games = fit.games.drop(columns="result")
    groups = {
        "posterior": _of_parameters(fit, fit.draws),
        "observed_data": _numbered({"observed": (("game",), outcomes(fit.games))}),
        "constant_data": as_dataset(games, "game"),
    }
    for name, arrays in {"sample_stats": fit.stats, **fit.groups}.items():
        if name == "prior":
            groups[name] = _of_parameters(fit, arrays)
        elif arrays:
            groups[name] = _numbered(
                {key: ((*SAMPLE_AXES, "game")[: array.ndim], array) for key, array in arrays.items()}
            )
    return xr.DataTree.from_dict(groups)


def as_dataset(games: pd.DataFrame, axis: str) -> xr.Dataset:
    return _numbered({name: ((axis,), _for_netcdf(games[name])) for name in games})


def _of_parameters(fit: Fit, draws: Arrays) -> xr.Dataset:
    """Every variable of the `pm.Model`, so that PyMC finds all that it looks for."""
    dims = {name: variable.dims for name, variable in fit.structure.variables.items()}
    dataset = _numbered({name: ((*SAMPLE_AXES, *distinct_axes(axes)), draws[name]) for name, axes in dims.items()})
    labels = coordinates_of(fit.bound)
    return dataset.assign_coords(
        {
            name: labels[axis]
            for axes in dims.values()
            for name, axis in zip(distinct_axes(axes), axes, strict=True)
            if axis in labels
        }
    )


def coordinates_of(bound: BoundModel) -> dict[str, np.ndarray]:
    """A model's own axes keep their numbers. All other labels are text."""
    labels = {**bound.design.labels, **bound.model.coords, **bound.structure.coords}
    return {
        axis: np.array(own, None if own and not isinstance(own[0], str) else object) for axis, own in labels.items()
    }


def _numbered(variables: Mapping[str, tuple[tuple[str, ...], np.ndarray]]) -> xr.Dataset:
    dataset = xr.Dataset(variables)
    return dataset.assign_coords({axis: np.arange(length) for axis, length in dataset.sizes.items()})


def _for_netcdf(column: pd.Series) -> np.ndarray:
    if pd.api.types.is_bool_dtype(column) and column.notna().all():
        return column.to_numpy(bool)
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(dtype=float, na_value=np.nan)
    return column.astype("str").fillna("").to_numpy(dtype=str)
