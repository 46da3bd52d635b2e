"""An earlier fit's games, as the data of a model that has that fit's posterior for its prior."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from halfpoint.data.cleaning.spelling import same_people
from halfpoint.data.games import SIDES, outcomes
from halfpoint.models.building.design import Design
from halfpoint.models.building.model import EarlierFit, Model

EARLIER_GAMES = "earlier_games"  # the potential that holds their log-likelihood


def as_spelt_in(model: Model, players: Sequence[str]) -> Model:
    """In a model of a set number of players, those who have no match take each other's places, in order."""
    if not (earlier_fit := model.earlier_fit):
        return model
    then = earlier_fit.labels["player"]
    spellings = same_people(then, players)
    if model.players:
        gone, new = [n for n in then if n not in spellings], [n for n in players if n not in spellings.values()]
        spellings |= dict(zip(gone, new, strict=False))
    labels = {**earlier_fit.labels, "player": tuple(spellings.get(name, name) for name in then)}
    games = earlier_fit.games.assign(**{side: earlier_fit.games[side].replace(spellings) for side in SIDES})
    return replace(model, earlier_fit=replace(earlier_fit, games=games, labels=labels))


def has_earlier_games(model: Model) -> bool:
    return bool(model.earlier_fit and len(model.earlier_fit.games))


def earlier_games_data(model: Model, design: Design, needs: Sequence[str]) -> dict[str, np.ndarray]:
    """Their columns and results. Where a newer prior overrules them, they see the earlier mean, and so have no say."""
    if not (earlier_fit := model.earlier_fit) or earlier_fit.games.empty:
        return {}
    numbers = {f"earlier.games.{name}": own for name, own in design.arrays(model, needs, earlier_fit.games).items()}
    numbers["earlier.tally"] = np.eye(3)[outcomes(earlier_fit.games)]
    for name in earlier_fit.overruled:
        numbers[f"earlier.mean.{name}"] = mean = _mean_on(design, earlier_fit, name)
        numbers[f"earlier.overruled.{name}"] = _overruled_cells(model, earlier_fit, design, name, mean.shape)
    return numbers


def _mean_on(design: Design, earlier_fit: EarlierFit, name: str) -> np.ndarray:
    """A newcomer gets the others' mean, which no earlier game reads."""
    dims, mean = earlier_fit.means[name]
    for at, axis in enumerate(dims):
        if axis in design.labels and axis in earlier_fit.labels:
            place = {label: number for number, label in enumerate(earlier_fit.labels[axis])}
            padded = np.concatenate([mean, mean.mean(axis=at, keepdims=True)], axis=at)
            mean = padded.take([place.get(label, -1) for label in design.labels[axis]], axis=at)
    return np.asarray(mean, float)


def _overruled_cells(
    model: Model, earlier_fit: EarlierFit, design: Design, name: str, shape: tuple[int, ...]
) -> np.ndarray:
    cells, (dims, _) = np.full(shape, float(earlier_fit.overruled[name])), earlier_fit.means[name]
    for entry in model.by_label.get(name, ()):
        if not entry.inherited:
            cells[*(design.labels[axis].index(part) for axis, part in zip(dims, entry.label, strict=False))] = 1
    return cells
