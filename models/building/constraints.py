"""Refuse a prior from outside that would lose what a declaration says of a variable."""

from collections import Counter
from math import inf

from halfpoint.models.building.model import Model
from halfpoint.models.building.structure import Structure, Variable
from halfpoint.models.priors.axes import Labels
from halfpoint.system.errors import InputError


def check_replaceable(model: Model, name: str, variable: Variable) -> None:
    if not variable.replaceable:
        raise InputError(
            f"In {model.name}, '{name}' has a transform or a structure that another prior would lose. "
            "To change it from outside, give its arguments names, as in @model(spread=Fixed(0.5))."
        )


def check_keep_constraints(model: Model, structure: Structure, labels: Labels) -> None:
    for name, entries in model.by_label.items():
        variable, stated = structure.variables[name], [entry for entry in entries if not entry.inherited]
        if variable.text:
            check_replaceable(model, name, variable)
        least, most = _limits(model, name, variable)
        for entry in (each for each in stated if each.prior.limits[0] < least or each.prior.limits[1] > most):
            raise InputError(
                f"'{name}' lies between {least:g} and {most:g}, and {entry.key(name)}={entry.prior} does not. "
                "Choose a prior that does, as Truncated(PRIOR, lower, upper) makes one."
            )
        if variable.support == "simplex" and any(len(entry.label) == len(variable.dims) for entry in stated):
            raise InputError(f"'{name}' holds chances that sum to 1, so {stated[0].key(name)} can't be set by itself.")
        if variable.support == "zero-sum" and stated:
            in_each_row = Counter(entry.label[: len(variable.dims) - 1] for entry in entries)
            covers_a_row = any(len(entry.label) < len(variable.dims) for entry in entries)
            if covers_a_row or max(in_each_row.values()) == len(labels[variable.dims[-1]]) or variable.tied_axes > 1:
                raise InputError(
                    f"'{name}' sums to zero, which these labels' priors leave no way to do. Leave a label along "
                    f"{variable.dims[-1]} without one, or lift the constraint with a prior such as {name}=Normal(0, 1)."
                )


def _limits(model: Model, name: str, variable: Variable) -> tuple[float, ...]:
    if default := model.whole_priors.get(name):
        return (-inf, inf) if default.family == "Fixed" else default.limits
    return variable.bounds or {"positive": (0, inf), "unit": (0, 1)}.get(variable.support, (-inf, inf))
