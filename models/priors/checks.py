"""What a declaration's priors must satisfy, before there is any `pm.Model`."""

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from halfpoint.data.results import OUTCOMES, RESULTS
from halfpoint.models.priors.axes import APPEARANCE, ARVIZ_AXES, AXES, Labels, distinct_axes
from halfpoint.models.priors.families import Prior, with_hyperpriors
from halfpoint.system.errors import InputError, listing

_RESERVED = {*ARVIZ_AXES, *AXES, "games", "observed", "player"}


def checked_prior(name: str, prior: Prior, closed: Labels) -> Prior:
    """`closed` has the labels of the axes that never change, along which alone a prior can take lists."""
    if not isinstance(prior, Prior):
        raise InputError(f"'{name}' needs a prior such as halfpoint.Normal(0, 1), not {prior!r}.")
    if name in _RESERVED:
        raise InputError(f"A parameter can't be called '{name}', which is the name of an axis.")
    labels = closed.get(prior.dims[-1], ()) if prior.dims else ()
    if prior.family == "Dirichlet" and not labels:
        raise InputError(f"The Dirichlet for '{name}' needs one of {listing(closed)} as its last axis.")
    if prior.family == "ZeroSumNormal" and not prior.dims:
        raise InputError(f"The ZeroSumNormal for '{name}' needs an axis along which to sum to zero.")
    if prior.is_a_walk and prior.dims != (APPEARANCE,):
        raise InputError(
            f"The RandomWalk for '{name}' needs dims=\"{APPEARANCE}\", the dates on which each player played."
        )
    if prior.family == "ZeroSumNormal":
        labels = ()
    for argument, value in prior.arguments:
        if isinstance(value, Prior):
            checked_prior(f"{name}_{argument}", value, closed)
        elif isinstance(value, tuple) and len(value) != len(labels):
            wanted = f"one number, or one for each of {listing(labels)}" if labels else "single numbers"
            hint = f" One label's prior is set as '{name}[LABEL]'." if prior.dims and not labels else ""
            raise InputError(f"The prior of '{name}' takes {wanted}, unlike {prior!s:.200}.{hint}")
    return _in_order(name, prior, labels)


def _in_order(parameter: str, prior: Prior, labels: Sequence[str]) -> Prior:
    """Series that are labelled as the axis is are put in its order. Any others are read by position."""
    plain, wanted = replace(prior, labels=()), [label.casefold() for label in labels]
    given = [_as_label(label, wanted) for label in prior.labels]
    if not given or set(given) != set(wanted):
        if prior.labels != tuple(range(len(given))):
            warnings.warn(
                f"The Series for '{parameter}' is labelled {listing(prior.labels)}, and not {listing(labels)}, "
                "so it is read by position.",
                stacklevel=2,
            )
        return plain
    order = [given.index(label) for label in wanted]
    arguments = ((name, tuple(v[at] for at in order) if isinstance(v, tuple) else v) for name, v in prior.arguments)
    return replace(plain, arguments=tuple(arguments))


def _as_label(label: object, labels: Sequence[str]) -> str:
    """In lower case. It may be a result such as 1-0, or a row of a fit's table such as `rates[draw]`."""
    text = str(label).casefold().strip()
    if text in labels:
        return text
    return dict(zip(RESULTS, OUTCOMES, strict=True)).get(text, text.rpartition("[")[2].removesuffix("]"))


def check_names(priors: Mapping[str, Prior], own_axes: Iterable[str]) -> None:
    """Parameters and axes share one namespace, in PyMC and in a saved fit."""
    axes = {*own_axes, *(axis for prior in priors.values() for axis in distinct_axes(prior.dims))}
    parameters = [pair for name, prior in priors.items() for pair in with_hyperpriors(name, prior)]
    names = Counter([*(name for name, _ in parameters), *(f"{n}_offset" for n, p in parameters if p.non_centred)])
    for name in sorted(axes & names.keys()):
        raise InputError(f"A parameter can't be called '{name}', which is the name of an axis.")
    for name in sorted(name for name, times in names.items() if times > 1):
        raise InputError(
            f"A parameter can't be called '{name}', which names part of a prior with a learnt scale or centre."
        )
    for axis in sorted(axes.intersection(ARVIZ_AXES)):
        raise InputError(f"An axis can't be called '{axis}', which ArviZ's results use. Rename the column.")
