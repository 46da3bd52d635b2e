"""The priors that a sweep runs over."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from typing import Any

from halfpoint.models import Model
from halfpoint.models.priors import Prior, parse
from halfpoint.models.widths import scaled, width
from halfpoint.studies.choices import several
from halfpoint.system.errors import InputError, unknown

FACTORS = (0.1, 0.3, 1, 3, 10)
MOST = 100_000

type Variation = tuple[dict[str, Any], Model]  # a cell's labels, and its model


def expanded(vary: Mapping[str, Any], models: Sequence[Model]) -> dict[str, list[Prior]]:
    """`Normal(0, {1, 2})` is two priors, and so is `{Normal(0, 1), StudentT(4, 0, 1)}`."""
    if not isinstance(vary, Mapping):
        raise InputError('vary must be a dict, such as {"strength": "Normal(0, {0.2, 1})"}.')
    prior_names, patterns = dict.fromkeys(name for model in models for name in model.priors), {}
    for name, given in vary.items():
        if name not in prior_names:
            raise unknown("prior", name, prior_names)
        priors = []
        for item in several(given):
            parts = [
                [part] if at % 2 == 0 else _alternatives(part) for at, part in enumerate(re.split("[{}]", str(item)))
            ]
            _check_size(parts)
            priors += [parse("".join(pieces)) for pieces in product(*parts)]
        patterns[name] = list(dict.fromkeys(priors))
    _check_size(list(patterns.values()))
    return patterns


def of(model: Model, patterns: Mapping[str, Sequence[Prior]]) -> Iterator[Variation]:
    """The grid of those patterns that the model has; or with no patterns, each prior scaled in turn."""
    if patterns:
        own = {name: priors for name, priors in patterns.items() if name in model.priors}
        for priors in product(*own.values()):
            yield _labelled(model, dict(zip(own, priors, strict=True)))
        return
    free = {name: prior for name, prior in model.priors.items() if prior.family != "Fixed"}
    for name, prior in free.items():
        for other in dict.fromkeys(scaled(prior, factor) for factor in FACTORS):
            yield _labelled(model, {name: other})
    if not free:
        yield _labelled(model, {})


def named_apart(models: Sequence[Model], patterns: Mapping[str, Sequence[Prior]]) -> list[Model]:
    """Each model under its grid of the patterns. Those that share a name add the priors in which they differ."""
    varied = [variant for model in models for _, variant in of(model, patterns)] if patterns else list(models)
    priors_by_name: dict[tuple[str, str], set[Prior]] = defaultdict(set)
    for model in varied:
        for name, prior in model.priors.items():
            priors_by_name[model.name, name].add(prior)

    named = []
    for model in varied:
        own = [f"{name}={prior}" for name, prior in model.priors.items() if len(priors_by_name[model.name, name]) > 1]
        named.append(replace(model, name=f"{model.name} ({'; '.join(own)})") if own else model)
    if len({model.name for model in named}) < len(named):
        raise InputError("Two of the models have the same name and the same priors. Give each a name of its own.")
    return named


def _labelled(model: Model, priors: Mapping[str, Prior]) -> Variation:
    text = "; ".join(f"{name}={prior}" for name, prior in priors.items()) or "default"
    size = width(*priors.values()) if len(priors) == 1 else None
    return {"prior": text, "varied": " and ".join(priors), "width": size}, model.with_priors(priors)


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
