"""The priors that a sweep runs over."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from typing import Any

from halfpoint.data.event import Event, with_background
from halfpoint.models import Model
from halfpoint.models.building.event_defaults import has_event_defaults
from halfpoint.models.building.model import parameters, stated_priors
from halfpoint.models.building.overrides import has_prior, prior_names, with_scaled
from halfpoint.models.building.structure import Structure, is_a_width
from halfpoint.models.priors.families import Prior
from halfpoint.models.priors.text import parse
from halfpoint.models.priors.widths import rounded, scaled, width
from halfpoint.studies.shared.arguments import check_prior_names, several
from halfpoint.studies.shared.refitting import for_a_study
from halfpoint.system.errors import InputError, unknown

FACTORS = (0.1, 0.3, 1, 3, 10)
MOST = 100_000
CAREERS = "careers"

type Variation = tuple[dict[str, Any], Model]  # a cell's labels, and its model


def expanded(vary: Mapping[str, Any], models: Sequence[Model]) -> dict[str, list[Prior]]:
    """`Normal(0, {1, 2})` is two priors, and so is `{Normal(0, 1), StudentT(4, 0, 1)}`."""
    if not isinstance(vary, Mapping):
        raise InputError('vary must be a dict, such as {"strength": "Normal(0, {0.2, 1})"}.')
    check_prior_names(vary, models)
    patterns = {}
    for name, given in vary.items():
        priors = [parse(text) for item in several(given) for text in spelt_out(str(item))]
        patterns[name] = list(dict.fromkeys(priors))
    _check_size(list(patterns.values()))
    return patterns


def of(model: Model, structure: Structure, patterns: Mapping[str, Sequence[Prior]]) -> Iterator[Variation]:
    """The grid of those patterns that the model has; or with no patterns, each prior scaled in turn."""
    if patterns:
        yield from ((_labels(priors, structure), model.with_priors(priors)) for priors in _grid(model, patterns))
        return
    names = [name for name, prior in model.whole_priors.items() if _can_scale(name, prior, structure)]
    if not names and structure.in_body:
        raise InputError(f"{model.name} has no named prior to scale. Give --vary 'NAME=SPEC', or --power-scale.")
    for name in names:
        cells = (scaled_by(model, structure, name, factor) for factor in FACTORS)
        yield from {labels["prior"]: (labels, varied) for labels, varied in cells}.values()
    if not names:
        yield _labels({}, structure), model


def without_careers(vary: Mapping[str, Any], models: Sequence[Model]) -> tuple[Mapping[str, Any], list[str]]:
    """The priors to vary, and the tables of careers, as in `careers={default, none}`."""
    if not isinstance(vary, Mapping) or CAREERS not in vary or any(CAREERS in prior_names(model) for model in models):
        return vary, []
    if not any(map(has_event_defaults, models)):
        raise InputError("No prior of these models follows the careers, as davidson's do, so there is nothing to vary.")
    named = [part.strip() for item in several(vary[CAREERS]) for part in str(item).strip().strip("{}").split(",")]
    return {name: given for name, given in vary.items() if name != CAREERS}, list(dict.fromkeys(named))


def by_careers(
    model: Model, structure: Structure, patterns: Mapping[str, Sequence[Prior]], careers: Sequence[str], event: Event
) -> Iterator[Variation]:
    """The grid of the patterns under each table of careers."""
    for table in careers:
        own = for_a_study(model, with_background(event, careers=table))
        for priors in _grid(model, patterns):
            labels = _labels(priors, structure) if priors else {"prior": "", "varied": ""}
            prior = "; ".join(filter(None, [labels["prior"], f"{CAREERS}={table}"]))
            varied = " and ".join(filter(None, [labels["varied"], CAREERS]))
            yield {"prior": prior, "varied": varied, "width": None}, own.with_priors(priors)


def scaled_by(model: Model, structure: Structure, name: str, factor: float) -> Variation:
    """A parameter's priors by label are scaled with its default. A fixed number that sets a spread is scaled itself."""
    scalable = {key: prior for key, prior in stated_priors(model).items() if _can_scale(key, prior, structure)}
    if name not in scalable and (name in structure.in_body or "[" in name):
        raise InputError(f"To scale '{name}', first give it a prior with a width, as --prior '{name}=...'.")
    if name not in scalable:
        raise unknown("prior with a width", name, scalable)
    if (prior := scalable[name]).family == "Fixed":
        other = prior.with_values(value=rounded(prior.values["value"] * factor))
    else:
        other = scaled(prior, factor)
    is_whole = name in model.priors or name in model.replaced
    varied = with_scaled(model, name, other, factor) if is_whole else model.with_priors({name: other})
    return _labels({name: other}, structure), varied


def width_in(model: Model, name: str, structure: Structure) -> float | None:
    prior = {**parameters(model), **stated_priors(model)}.get(name)
    return _width(name, prior, structure) if prior else None


def _labels(priors: Mapping[str, Prior], structure: Structure) -> dict[str, Any]:
    text = "; ".join(f"{name}={prior}" for name, prior in priors.items()) or "default"
    size = _width(*next(iter(priors.items())), structure) if len(priors) == 1 else None
    return {"prior": text, "varied": " and ".join(priors), "width": size}


def _grid(model: Model, patterns: Mapping[str, Sequence[Prior]]) -> Iterator[dict[str, Prior]]:
    own = {name: priors for name, priors in patterns.items() if has_prior(model, name)}
    return (dict(zip(own, priors, strict=True)) for priors in product(*own.values()))


def _can_scale(name: str, prior: Prior, structure: Structure) -> bool:
    return prior.family != "Fixed" or is_a_width(name, prior, structure)


def _width(name: str, prior: Prior, structure: Structure) -> float | None:
    return float(prior.values["value"].mean()) if is_a_width(name, prior, structure) else width(prior)


def named_apart(models: Sequence[Model], patterns: Mapping[str, Sequence[Prior]]) -> list[Model]:
    """Each model under its grid of the patterns. Those that share a name add the priors in which they differ."""
    varied = [model.with_priors(priors) for model in models for priors in _grid(model, patterns)]
    stated = [(model, stated_priors(model)) for model in varied]
    named = []
    for model, priors in stated:
        namesakes = [others for other, others in stated if other.name == model.name]
        own = [
            f"{name}={prior}" for name, prior in priors.items() if any(each.get(name) != prior for each in namesakes)
        ]
        named.append(replace(model, name=f"{model.name} ({'; '.join(own)})") if own else model)
    if len({model.name for model in named}) < len(named):
        raise InputError("Two of the models have the same name and the same priors. Give each a name of its own.")
    return named


def _alternatives(text: str) -> list[str]:
    """Split at the commas that are outside all brackets."""
    depth, items = 0, [""]
    for character in text:
        depth += (character in "([") - (character in ")]")
        if character == "," and not depth:
            items.append("")
        else:
            items[-1] += character
    return items


def _check_size(axes: Sequence[Sequence[Any]]) -> None:
    if not 0 < (cells := prod(map(len, axes))) <= MOST:
        raise InputError(f"--vary makes {cells:,} priors, and must make from 1 to {MOST:,}.")


def spelt_out(pattern: str) -> list[str]:
    """`a{1,2}` is `a1` and `a2`."""
    parts = [[part] if at % 2 == 0 else _alternatives(part) for at, part in enumerate(re.split("[{}]", pattern))]
    _check_size(parts)
    return ["".join(pieces) for pieces in product(*parts)]
