"""The width of a prior at which a conclusion tips: the favourite changes, or their odds cross a threshold.

The prior is scaled up a ladder from tight to flat. Between the two rungs that differ, nearest to the prior as it is,
the search halves the gap on a log scale. Fresh forecasts at that width then correct it, and give its error.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from halfpoint.display.chances import percent
from halfpoint.models.building.structure import Structure
from halfpoint.studies.sensitivity.sweep import Cell, Sweep
from halfpoint.studies.shared import variations
from halfpoint.system.errors import InputError

LADDER = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)
HALVINGS = 5
REPEATS = 4
CLEAR = 3  # standard errors, beyond which a margin's sign is not in doubt

# Given factors, each with a number to add to the seed, it returns for each `p` and `p_se` by player.
type Forecasts = Callable[[Sequence[tuple[float, int]]], list[pd.DataFrame]]


@dataclass(frozen=True)
class Margin:
    """How far the favourite is above the threshold, or else above the nearest rival."""

    factor: float
    size: float
    error: float
    rival: str

    @property
    def is_clear(self) -> bool:
        return abs(self.size) > CLEAR * self.error


@dataclass(frozen=True)
class Tip:
    factor: float
    log_error: float  # the Monte Carlo error of its logarithm
    rival: str


class Search:
    def __init__(self, forecasts: Forecasts, threshold: float | None) -> None:
        self._forecasts, self._threshold = forecasts, threshold
        rungs = forecasts([(factor, 0) for factor in LADDER])
        self.favourite = str(rungs[LADDER.index(1)]["p"].idxmax())
        self.ladder = [self._margin(factor, odds) for factor, odds in zip(LADDER, rungs, strict=True)]

    @property
    def crossings(self) -> list[tuple[Margin, Margin]]:
        """The pairs of rungs on clearly opposite sides, nearest first."""
        clear = [margin for margin in self.ladder if margin.is_clear]
        pairs = [(low, high) for low, high in pairwise(clear) if low.size * high.size < 0]
        return sorted(pairs, key=lambda pair: abs(np.log(pair[0].factor * pair[1].factor)))

    def tip(self) -> Tip | None:
        if not self.crossings:
            return None
        low, high = self.crossings[0]
        rival = (low if low.size < 0 else high).rival
        for _ in range(HALVINGS):
            (middle,) = self._margins([(np.sqrt(low.factor * high.factor), 0)])
            if not middle.is_clear:
                break
            low, high = (middle, high) if middle.size * low.size > 0 else (low, middle)

        ends = np.log([low.factor, high.factor])
        slope = (high.size - low.size) / (ends[1] - ends[0])
        guess = middle.factor if not middle.is_clear else float(np.exp(ends[0] - low.size / slope))
        repeats = self._margins([(guess, turn) for turn in range(1, REPEATS + 1)])
        miss = np.mean([each.size for each in repeats])
        error = np.sqrt(np.mean([each.error**2 for each in repeats]) / REPEATS)
        corrected = np.clip(np.log(guess) - miss / slope, *ends)
        return Tip(float(np.exp(corrected)), float(error / abs(slope)), rival)

    def _margins(self, cells: Sequence[tuple[float, int]]) -> list[Margin]:
        return [self._margin(factor, odds) for (factor, _), odds in zip(cells, self._forecasts(cells), strict=True)]

    def _margin(self, factor: float, odds: pd.DataFrame) -> Margin:
        chance, error = odds["p"], odds["p_se"]
        rival = str(chance.drop(self.favourite).idxmax())
        if self._threshold is not None:
            return Margin(factor, chance[self.favourite] - self._threshold, error[self.favourite], rival)
        # What one gains the other loses, so their errors add.
        return Margin(factor, chance[self.favourite] - chance[rival], error[self.favourite] + error[rival], rival)


class TippingPoint(NamedTuple):
    cells: list[Cell]  # of the ladder, and of the point
    point: dict[str, Any] | None
    findings: list[str]


def tipping_point(sweep: Sweep, base: Cell, structure: Structure, name: str, threshold: float | None) -> TippingPoint:
    assert sweep.simulating
    goal = sweep.simulating.chosen(sweep.whole)
    chance = goal.chance

    def cell(factor: float, turn: int = 0) -> Cell:
        labels, model = variations.scaled_by(base.model, structure, name, factor)
        return replace(base, model=model, labels=labels, turn=turn)

    def forecasts(asked: Sequence[tuple[float, int]]) -> list[pd.DataFrame]:
        table = sweep.run([cell(*each) for each in asked]).table
        table = table.assign(p=table[chance], p_se=table[f"{chance}_se"])
        if (is_open := table["status"] == "open").sum() > len(asked) and goal.places != 1:
            table = table[is_open]
        return [rows.set_index("player") for _, rows in table.groupby("cell")]

    if cell(1).labels["width"] is None:
        raise InputError(f"{cell(1).labels['prior']} has no one width to search along. Give --vary instead.")
    search = Search(forecasts, threshold)
    ladder, tip = list({each.labels["prior"]: each for each in map(cell, LADDER)}.values()), search.tip()
    if tip is None:
        return TippingPoint(ladder, None, [_no_tip(search, name, threshold, [each.labels["width"] for each in ladder])])

    at_tip = cell(tip.factor)
    odds, width = forecasts([(tip.factor, 0)])[0].loc[search.favourite], at_tip.labels["width"]
    point = {
        "prior": name,
        "width": width,
        "width_se": abs(cell(tip.factor * (1 + tip.log_error)).labels["width"] - width),
        "spec": at_tip.labels["prior"].rpartition(f"{name}=")[2],
        "player": search.favourite,
        chance: float(odds["p"]),
        f"{chance}_se": float(odds["p_se"]),
        "threshold": threshold,
        "rival": tip.rival if threshold is None else None,
    }
    what = f"The favourite changes between {search.favourite} and {tip.rival}"
    if threshold is not None:
        what = f"The odds of {search.favourite} cross {percent(threshold, exact=True)}"
    findings = [
        f"{what} at a width of {width:.3g} ± {point['width_se']:.2g}: under {at_tip.labels['prior']}, "
        f"{search.favourite} has {odds['p']:.1%} ± {odds['p_se']:.1%}. Each ± is a Monte Carlo standard error."
        + (" Each player's own prior was scaled with it, and kept its centre." if name in at_tip.model.by_label else "")
    ]
    for pair in search.crossings[1:]:
        low, high = (cell(margin.factor).labels["width"] for margin in pair)
        findings.append(f"It tips again between the widths {low:.3g} and {high:.3g}.")
    cells = {each.labels["prior"]: each for each in [*ladder, at_tip]}.values()
    return TippingPoint(sorted(cells, key=lambda each: each.labels["width"]), point, findings)


def _no_tip(search: Search, name: str, threshold: float | None, widths: Sequence[float]) -> str:
    start = f"There is no tipping point for {name} between the widths {min(widths):.3g} and {max(widths):.3g}"
    start += ", where it is flat" * (len(widths) < len(LADDER))
    hedge = "" if all(margin.is_clear for margin in search.ladder) else ", or within Monte Carlo error of it"
    if threshold is None:
        return f"{start}: {search.favourite} stays the favourite{hedge}."
    side = "above" if sum(margin.size for margin in search.ladder) > 0 else "below"
    return f"{start}: {search.favourite} stays {side} {percent(threshold, exact=True)}{hedge}."
