"""`halfpoint.load_fit`."""

import os
from dataclasses import replace

import xarray as xr

from halfpoint.data.load import Loadable
from halfpoint.inference import runner
from halfpoint.inference.fit import Fit
from halfpoint.inference.storage import external, reading
from halfpoint.models import Model
from halfpoint.studies.shared.arguments import GivenPriors, Priors, event_for, models_with, read_priors
from halfpoint.system.errors import InputError


def load_fit(
    path: str | os.PathLike[str] | xr.DataTree,
    model: Model | str | None = None,
    *,
    games: Loadable | None = None,
    priors: Priors = None,
) -> Fit:
    """Read a fit written by `Fit.save`, or draws that another sampler made from `Model.to_pymc`.

    Parameters
    ----------
    path : a netCDF file, or the `DataTree` that `pm.sample` returns.
    model : a file holds no code. A saved fit of your own model opens without it, but needs it to predict.
    games, priors : for draws made elsewhere, the games and any other priors that `to_pymc` had.
    """
    if not isinstance(path, str | os.PathLike | xr.DataTree):
        hint = " `pm.find_MAP` gives one with return_inferencedata=True." if isinstance(path, dict) else ""
        raise InputError(f"load_fit takes a path or ArviZ's DataTree, not {type(path).__name__}.{hint}")
    tree, label = (path, "The DataTree") if isinstance(path, xr.DataTree) else (reading.read_tree(path), path)
    if reading.is_own(tree):
        if priors is not None and read_priors(priors) != GivenPriors():
            raise InputError("--prior can't change a saved fit. Leave out --fit to fit again.")
        return reading.from_own_tree(tree, model, label)
    if "posterior" not in tree.children and "prior" in tree.children:
        raise InputError(f"{label} holds draws from the prior alone. Give those of `pm.sample`.")
    if "posterior" not in tree.children:
        raise InputError(f"{label} is corrupt, or is not a fit: it has no `posterior` group.")
    if model is None or games is None:
        raise InputError(
            f"{label} holds draws that halfpoint didn't save, so say what they are of: "
            "--model NAME, or in Python `load_fit(draws, model, games=event)`."
        )
    (chosen,) = models_with([model], priors)
    event = event_for([chosen], games)
    return runner.warn(replace(external.from_tree(tree, chosen, event), files=event.files, event_name=event.name))
