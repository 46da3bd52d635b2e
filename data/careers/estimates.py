"""What was estimated from the archive, by speed, year and kind. scripts/estimate_priors.py writes `estimates.toml`."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

SHIPPED = Path(__file__).with_name("estimates.toml")
PER_ELO = np.log(10) / 400
RATING_OF_AN_UNRATED_FIELD = 2200.0
SHARED = ("slope", "white_edge", "draws", "level", "mismatch")
SHIFTED = (*SHARED, "style_carry")
LOW_FIELD = 2400  # a mean rating

type Numbers = np.ndarray | float


@dataclass(frozen=True)
class Curve:
    """`davidson`'s five shared parameters. The tests hold `chances` to the model."""

    slope: float
    white_edge: float
    draws: float
    level: float
    mismatch: float

    def chances(self, gap: Numbers, mean_rating: Numbers, styles: Numbers = 0) -> np.ndarray:
        """Of a White win, a draw and a Black win, along the first axis. `styles` is the sum of the players'."""
        usual = self.draws + self.level * (np.clip(mean_rating, 1500, 2900) - 2700) / 100
        d = usual - self.mismatch * np.tanh(gap / 200) ** 2 + styles
        x = self.slope * PER_ELO * (gap + self.white_edge) * (1 + np.exp(usual) / 2)
        white, draw = np.exp(x / 2), np.exp(d)
        total = white + draw + 1 / white
        return np.array([white / total, draw / total, 1 / white / total])


@dataclass(frozen=True)
class CareerSettings:
    """How a career becomes priors."""

    curve: Curve  # for the chance of a draw that ratings alone give
    half_life: float  # in years, of a game's weight
    spread: float  # of style among players, before any of their games
    youth: float  # Elo points of form for each year under 25, down to 10
    ageing: float  # and lost for each year over 35, up to 70

    def form_at(self, age: Numbers) -> Numbers:
        return self.youth * np.clip(25 - age, 0, 15) - self.ageing * np.clip(age - 35, 0, 35)

    def weight_after(self, years: Numbers) -> Numbers:
        return 0.5 ** (years / self.half_life)


@dataclass(frozen=True)
class Shifts:
    """How far an event's year moves the numbers of `SHARED`, and its kind those of `SHIFTED`."""

    years: Mapping[int, Sequence[float]] = field(default_factory=dict)  # in the order of `SHARED`
    kinds: Mapping[str, Mapping[str, Sequence[float]]] = field(default_factory=dict)  # each with its standard error

    def of(self, name: str, year: int | None, kind: str) -> tuple[float, float]:
        """The shift of one number, and its error. The years are a random walk, so past either end the nearest holds."""
        shift, error = self.kinds.get(kind, {}).get(name, (0, 0))
        if year is not None and self.years and name in SHARED:
            nearest = min(max(year, min(self.years)), max(self.years))
            shift += self.years[nearest][SHARED.index(name)]
        return shift, error


@dataclass(frozen=True)
class Defaults:
    """One model's priors at one speed."""

    shared: Mapping[str, tuple[float, float]]  # a mean and a standard deviation for each of `SHARED`
    event: float
    form: float
    wide_form: float  # in place of `form`, in a wide field
    own_style: float  # the width of what classical careers don't explain
    style_carry: float  # how much of a career's style holds at this speed
    form_carry: float
    shifts: Shifts = field(default_factory=Shifts)

    @cached_property
    def curve(self) -> Curve:
        return Curve(**{name: mean for name, (mean, _) in self.shared.items()})

    def style_width(self, of_career: Numbers) -> Numbers:
        return np.hypot(self.style_carry * of_career, self.own_style)

    def shifted(self, year: int | None, kind: str) -> "Defaults":
        shared = {}
        for name, (mean, width) in self.shared.items():
            shift, error = self.shifts.of(name, year, kind)
            shared[name] = (mean + shift, float(f"{np.hypot(width, error):.3g}"))
        carry = self.style_carry + self.shifts.of("style_carry", year, kind)[0]
        return replace(self, shared=shared, style_carry=carry, shifts=Shifts())


@dataclass(frozen=True)
class Estimates:
    careers: CareerSettings
    defaults: Mapping[str, Mapping[str, Defaults]]  # by model, and then by speed
    rates: Mapping[str, list[float]]  # of the three results, by speed

    def shifted(self, year: int | None, kind: str) -> "Estimates":
        """For an event of this year and kind. None and "" move nothing."""
        defaults = {
            model: {speed: each.shifted(year, kind) for speed, each in by_speed.items()}
            for model, by_speed in self.defaults.items()
        }
        return replace(self, defaults=defaults)


def is_wide(ratings: np.ndarray) -> bool:
    """Whether the field reaches far below the masters, as an open's does. There ratings say less of present form."""
    known = ratings[~np.isnan(ratings)]
    return len(known) > 0 and bool(known.mean() < LOW_FIELD)


@cache
def read_estimates(path: Path = SHIPPED) -> Estimates:
    return estimates_in(path.read_text())


def estimates_in(text: str) -> Estimates:
    tables = tomllib.loads(text)
    careers, rates = tables.pop("careers"), tables.pop("rates")
    curve = Curve(**{name: careers.pop(name) for name in SHARED})

    def defaults(table: dict[str, Any]) -> Defaults:
        years = {int(year): row for year, row in table.pop("years", {}).items()}
        shifts = Shifts(years, table.pop("kinds", {}))
        return Defaults({name: tuple(table.pop(name)) for name in SHARED}, **table, shifts=shifts)

    by_model = {model: {speed: defaults(table) for speed, table in own.items()} for model, own in tables.items()}
    return Estimates(CareerSettings(curve, **careers), by_model, rates)
