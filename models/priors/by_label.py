"""Priors that differ by label: finding the labels, and laying the priors' numbers out along the axes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from halfpoint.data.cleaning.spelling import find_player, same_people
from halfpoint.models.priors.axes import Labels
from halfpoint.models.priors.families import Prior, with_hyperpriors
from halfpoint.system.errors import InputError, listing, unknown


@dataclass(frozen=True)
class Entry:
    """The prior of one label, as in `form[Sindarov]`."""

    label: str | tuple[str, ...]  # as it was typed; or, once it has been found, the whole label on each leading axis
    prior: Prior
    inherited: bool = False  # from an earlier fit, so that it gives way to any prior that the user states

    def key(self, name: str) -> str:
        return f"{name}[{self.label if isinstance(self.label, str) else ', '.join(self.label)}]"


@dataclass(frozen=True, eq=False)
class Part:
    """The entries of a variable whose priors are of one family, with a vector for each argument."""

    example: Prior
    cells: np.ndarray  # their positions in the flattened variable
    arguments: Mapping[str, np.ndarray]


def found(name: str, entries: Sequence[Entry], dims: Sequence[str], labels: Labels) -> tuple[Entry, ...]:
    """With whole labels, the more particular last. A typed label must be here; one found elsewhere need not."""
    here = {axis: {label: label for label in labels[axis]} for axis in dims}
    if "player" in dims:
        at = [number for number, axis in enumerate(dims) if axis == "player"]
        names = {e.label[n] for e in entries if isinstance(e.label, tuple) for n in at if n < len(e.label)}
        here["player"] |= same_people(sorted(names), labels["player"])

    located, typed = [], dict[tuple[str, ...], Entry]()
    for entry in entries:
        if isinstance(entry.label, str):
            label = _typed_label(entry.key(name), entry.label, dims, labels)
            if typed.setdefault(label, entry) != entry:
                raise InputError(f"{typed[label].key(name)} and {entry.key(name)} are the same. Give one prior.")
            located.append(replace(entry, label=label))
        elif all(part in here[axis] for part, axis in zip(entry.label, dims, strict=False)):
            label = tuple(here[axis][part] for part, axis in zip(entry.label, dims, strict=False))
            located.append(replace(entry, label=label))
    latest = {entry.label: entry for entry in sorted(located, key=lambda entry: not entry.inherited)}
    return tuple(sorted(latest.values(), key=lambda entry: (not entry.inherited, len(entry.label))))


def position_of(name: str, label: str, dims: Sequence[str], labels: Labels) -> tuple[int, ...]:
    """Of a label as it was typed."""
    if not dims:
        raise InputError(f"'{name}' is a single number, so it has no labels.")
    whole = _typed_label(f"{name}[{label}]", label, dims, labels)
    return tuple(labels[axis].index(part) for axis, part in zip(dims, whole, strict=False))


def _typed_label(key: str, text: str, dims: Sequence[str], labels: Labels) -> tuple[str, ...]:
    """Commas part the axes, but names hold commas too, so every way to read them is tried."""
    readings, faults = set(), []
    for parts in _splits(text, len(dims)):
        try:
            readings.add(tuple(_label(part, axis, labels[axis]) for part, axis in zip(parts, dims, strict=False)))
        except InputError as fault:
            faults.append(fault)
    if len(readings) > 1:
        raise InputError(f"{key} could be any of: {listing(sorted(map(', '.join, readings)))}. Give whole labels.")
    if not readings:
        raise InputError(f"In {key}: {faults[-1]}")
    return readings.pop()


def _splits(text: str, most: int) -> Iterator[tuple[str, ...]]:
    yield (text,)
    commas = [at for at, character in enumerate(text) if character == ","] if most > 1 else []
    for at in commas[:10]:
        yield from ((text[:at], *rest) for rest in _splits(text[at + 1 :], most - 1))


def _label(text: str, axis: str, labels: Sequence[str]) -> str:
    text = text.strip()
    if axis == "player" and text:
        return find_player(text, labels)
    with suppress(ValueError):
        (only,) = [text] if text in labels else [label for label in labels if label.casefold() == text.casefold()]
        return only
    raise unknown(axis, text, labels)


def fits_in(default: Prior | None, entries: Sequence[Entry]) -> bool:
    """Whether the labels' priors differ from the default in their numbers alone, so that one variable serves."""
    if default is None or default.hyperpriors or default.family == "ZeroSumNormal":
        return False
    return all(form_of(entry.prior) == form_of(default) for entry in entries)


def form_of(prior: Prior) -> tuple[str, ...]:
    return prior.family, *prior.values


def laid_out(default: Prior, entries: Sequence[Entry], dims: Sequence[str], labels: Labels) -> dict[str, np.ndarray]:
    """Each argument for every entry of the variable, where `fits_in` holds."""
    shape = [len(labels[axis]) for axis in dims]
    arguments = {name: np.array(np.broadcast_to(value, shape)) for name, value in default.values.items()}
    for entry, position in zip(entries, _positions(entries, dims, labels), strict=True):
        for name, value in entry.prior.values.items():
            arguments[name][position] = value
    return arguments


def parts_of(name: str, entries: Sequence[Entry], dims: Sequence[str], labels: Labels) -> dict[str, Part]:
    """The variables that stand in for the labelled entries, where `fits_in` does not hold."""
    by_form = defaultdict(list)
    for entry in entries:
        by_form[form_of(entry.prior)].append(entry)
    forms = sorted(by_form)
    form_in_cell = np.full([len(labels[axis]) for axis in dims], -1)
    for entry, position in zip(entries, _positions(entries, dims, labels), strict=True):
        form_in_cell[position] = forms.index(form_of(entry.prior))

    parts = {}
    for number, form in enumerate(forms):
        example, cells = by_form[form][0].prior, np.flatnonzero(form_in_cell == number)
        arguments = laid_out(example, by_form[form], dims, labels)
        own_name = f"{name}_by_label" + (f"_{number + 1}" if number else "")
        parts[own_name] = Part(example, cells, {key: value.ravel()[cells] for key, value in arguments.items()})
    return parts


def numbers_of(
    name: str, default: Prior | None, entries: Sequence[Entry], dims: Sequence[str], labels: Labels
) -> dict[str, np.ndarray]:
    """One variable's, under names such as `form.sigma`. With no `default`, the body gives it."""
    if default and entries and fits_in(default, entries):
        return {f"{name}.{key}": value for key, value in laid_out(default, entries, dims, labels).items()}
    priors = with_hyperpriors(name, default) if default else ()
    numbers = {
        f"{own}.{key}": v for own, prior in priors for key, v in prior.values.items() if not isinstance(v, Prior)
    }
    for own, part in (parts_of(name, entries, dims, labels) if entries else {}).items():
        numbers |= {f"{own}.{key}": value for key, value in {**part.arguments, "cells": part.cells}.items()}
    return numbers


def _positions(entries: Sequence[Entry], dims: Sequence[str], labels: Labels) -> list[tuple[int, ...]]:
    numbers = [{label: at for at, label in enumerate(labels[axis])} for axis in dims]
    return [tuple(number[part] for number, part in zip(numbers, entry.label, strict=False)) for entry in entries]
