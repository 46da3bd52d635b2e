"""A model with some of its priors replaced: whole, or for one label."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.models.building.bound_model import check_replaceable, sketch
from halfpoint.models.building.model import Model, closed_axes
from halfpoint.models.building.structure import Variable
from halfpoint.models.priors.by_label import Entry
from halfpoint.models.priors.checks import check_names, checked_prior
from halfpoint.models.priors.families import Prior
from halfpoint.models.priors.text import as_prior
from halfpoint.models.priors.widths import scaled
from halfpoint.system.errors import InputError, unknown

_WITH_LABEL = re.compile(r"\s*([^\[\]]+?)\s*\[(.*)\]\s*", re.DOTALL)


def name_and_label(key: object) -> tuple[str, str | None]:
    """`form[Sindarov]` is the parameter `form`, at the label Sindarov."""
    labelled = _WITH_LABEL.fullmatch(str(key))
    return (labelled[1], labelled[2].strip()) if labelled else (str(key), None)


def body_variables(model: Model) -> dict[str, Variable] | None:
    """Those that the body declares. None if the body can't run without an event's own labels.

    Any prior that is taken on trust is checked when the body runs on those, and any error in it is raised then.
    """
    try:
        structure = sketch(replace(model, replaced={}))
    except InputError:
        return None
    return {name: structure.variables[name] for name in structure.in_body}


def has_prior(model: Model, key: str) -> bool:
    name, _ = name_and_label(key)
    return name in model.priors or (in_body := body_variables(model)) is None or name in in_body


def prior_names(model: Model) -> list[str]:
    return [*model.priors, *(body_variables(model) or ())]


def overridden(model: Model, priors: Mapping[str, Any]) -> Model:
    """A whole prior leaves the labels that the user has set apart as they are, in whichever order they come."""
    for key, given in priors.items():
        name, label = name_and_label(key)
        variable = _variable(model, name)
        if label is not None:
            model = _with_entries(model, name, variable, {label: as_prior(given)})
        elif by_label := dict(_by_label(model, name, variable, given)):
            model = _with_entries(model, name, variable, by_label)
        else:
            model = _with_whole(model, name, variable, as_prior(given))
        model = _overruling(model, name, is_whole=label is None and not by_label)
    check_names(model.whole_priors, model.coords)
    return model


def with_scaled(model: Model, name: str, prior: Prior, factor: float) -> Model:
    """With another default for one parameter, and each of its labels' priors `factor` times as wide."""
    entries = tuple(replace(entry, prior=scaled(entry.prior, factor)) for entry in model.by_label.get(name, ()))
    model = replace(model, by_label={**model.by_label, name: entries}) if entries else model
    if name in model.priors:
        return replace(model, priors={**model.priors, name: prior})
    return replace(model, replaced={**model.replaced, name: prior})


def _overruling(model: Model, name: str, is_whole: bool) -> Model:
    """A stated prior wins over what an earlier fit learnt."""
    if not (earlier_fit := model.earlier_fit) or name not in earlier_fit.means:
        return model
    overruled = {**earlier_fit.overruled, name: is_whole or earlier_fit.overruled.get(name, False)}
    return replace(model, earlier_fit=replace(earlier_fit, overruled=overruled))


def _variable(model: Model, name: str) -> Variable | None:
    if prior := model.priors.get(name):
        holds_chances = prior.family == "Dirichlet"
        return Variable("parameter", prior.dims, support="simplex" if holds_chances else "other")
    if (in_body := body_variables(model)) is None:
        return None
    if name not in in_body:
        raise unknown(f"prior of {model.name}", name, prior_names(model))
    check_replaceable(model, name, in_body[name])
    return in_body[name]


def _by_label(model: Model, name: str, variable: Variable | None, given: Any) -> Iterator[tuple[str, Prior]]:
    """The labels' priors from a Series or a dict of them, or from a prior whose arguments are Series."""
    if isinstance(given, pd.Series | Mapping):
        if not len(given) or (isinstance(given, pd.Series) and given.index.has_duplicates):
            raise InputError(f"The priors of '{name}' by label need one or more labels, each of them once.")
        if any(isinstance(each, int | float) for _, each in given.items()):
            raise InputError(f"Numbers alone are no priors for '{name}'. Write halfpoint.Normal(means, sigma).")
        yield from ((typed_label(label), as_prior(each)) for label, each in given.items())
    elif isinstance(given, Prior) and given.labels:
        if variable and variable.dims and variable.dims[-1] in closed_axes(model):
            last = closed_axes(model)[variable.dims[-1]]
            first = closed_axes(model).get(variable.dims[0], ())
            names_rows = len(variable.dims) > 1 and not first and not _are_labels(given.labels, last)
            if len(given.labels) == len(last) and not names_rows:
                return  # a list, with an entry for each outcome
        lists = {key: value for key, value in given.values.items() if np.ndim(value)}
        for at, label in enumerate(given.labels):
            yield typed_label(label), given.with_values(**{key: value[at] for key, value in lists.items()})


def _are_labels(given: Sequence[object], labels: Sequence[str]) -> bool:
    """Or else mere positions."""
    is_numbered = list(given) == list(range(len(given)))
    return is_numbered or {str(label).casefold() for label in given} == {label.casefold() for label in labels}


def typed_label(label: object) -> str:
    parts = label if isinstance(label, tuple) else (label,)
    return ", ".join(part if isinstance(part, str) else str(part).removesuffix(".0") for part in parts)


def _with_whole(model: Model, name: str, variable: Variable | None, prior: Prior) -> Model:
    if variable:
        if prior.dims not in ((), variable.dims):
            raise InputError(f"The prior '{name}' has the axes {variable.dims}, which can't be changed.")
        _check_holds_chances(name, variable, prior)
        prior = checked_prior(name, prior.over(variable.dims), closed_axes(model))
    stated = tuple(entry for entry in model.by_label.get(name, ()) if not entry.inherited)
    by_label = {key: entries for key, entries in {**model.by_label, name: stated}.items() if entries}
    if name in model.priors:
        return replace(model, priors={**model.priors, name: prior}, by_label=by_label, chosen=model.chosen | {name})
    return replace(model, replaced={**model.replaced, name: prior.over(())}, by_label=by_label)


def _with_entries(model: Model, name: str, variable: Variable | None, priors: Mapping[str, Prior]) -> Model:
    if variable and not variable.dims:
        raise InputError(f"'{name}' is a single number, so it has no labels. Give it one prior, as '{name}=...'.")
    entries = [entry for entry in model.by_label.get(name, ()) if entry.label not in priors]
    for label, prior in priors.items():
        key = f"{name}[{label}]"
        if prior.hyperpriors or prior.family == "ZeroSumNormal":
            raise InputError(f"The prior of one label takes plain numbers and stands alone, unlike {key}={prior}.")
        if variable:
            _check_entry(model, name, key, variable, prior)
            prior = checked_prior(key, prior.over(variable.dims), closed_axes(model))
        entries.append(Entry(label, prior.over(())))
    return replace(model, by_label={**model.by_label, name: tuple(entries)})


def _check_entry(model: Model, name: str, key: str, variable: Variable, prior: Prior) -> None:
    default = model.whole_priors.get(name)
    if variable.support != "simplex" and prior.family != "Dirichlet":
        return
    if len(variable.dims) == 1 or not default or not default.family == prior.family == "Dirichlet":
        raise InputError(
            f"Chances that sum to 1 have one Dirichlet for them all, so {key}={prior} can't be set by itself."
        )


def _check_holds_chances(name: str, variable: Variable, prior: Prior) -> None:
    if variable.support != "simplex" or prior.family == "Dirichlet":
        return
    value = prior.values["value"] if prior.family == "Fixed" else np.zeros(())
    if not (value.ndim and (value > 0).all() and np.isclose(value.sum(), 1)):
        raise InputError(f"'{name}' holds chances that sum to 1, so it needs a Dirichlet, not {prior}.")
