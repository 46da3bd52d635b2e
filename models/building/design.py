"""Turn a table of games into the arrays that a model reads. A column that is worked out is a row of `DERIVED`."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from halfpoint.data.careers.estimates import RATING_OF_AN_UNRATED_FIELD, read_estimates
from halfpoint.data.cleaning.spelling import same_people
from halfpoint.data.event import Event
from halfpoint.data.games import PHASE_SPEED, SIDES, YEAR, colours_known, played, players_in, years_of
from halfpoint.data.reading.dates import days_of
from halfpoint.data.results import PREGAME, as_pregame
from halfpoint.data.so_far.names import SO_FAR
from halfpoint.data.speeds import CLASSICAL
from halfpoint.models.building import appearances
from halfpoint.models.building.categories import as_categories, as_numbers, extended, labels_in, skipped_numbers
from halfpoint.models.building.model import Model, closed_axes, named_axes, repeated_axes
from halfpoint.models.building.speeds import AT_SPEED
from halfpoint.models.priors.axes import APPEARANCE, AXES
from halfpoint.system.errors import InputError, listing, plural

UNDATED = "?"  # the one year of games that have no dates
STAND_INS = 4  # labels on an axis that has none from real games
_RATINGS = ("white_rating", "black_rating")


class Derived(NamedTuple):
    """A column that a model may read although no file holds it."""

    sources: tuple[str, ...]  # the columns that it comes from
    values: Callable[["Design", Model, pd.DataFrame], np.ndarray]


def _rating_dif(design: "Design", model: Model, games: pd.DataFrame) -> np.ndarray:
    return _numbers(model, games, "white_rating") - _numbers(model, games, "black_rating")


def _elo(side: str, design: "Design", model: Model, games: pd.DataFrame) -> np.ndarray:
    return np.nan_to_num(games[f"{side}_rating"].to_numpy(dtype=float, na_value=np.nan), nan=design.typical_rating)


def _unrated(side: str, design: "Design", model: Model, games: pd.DataFrame) -> np.ndarray:
    return games[f"{side}_rating"].isna().to_numpy(float)


def _pregame(column: str, design: "Design", model: Model, games: pd.DataFrame) -> np.ndarray:
    white, black = design.arrays(model, ["white_elo", "black_elo"], games).values()
    curve = read_estimates().defaults["davidson"][CLASSICAL].curve
    return as_pregame(curve.chances(white - black, (white + black) / 2))[column]


def _is_at(speed: str, design: "Design", model: Model, games: pd.DataFrame) -> np.ndarray:
    if PHASE_SPEED not in games:
        raise InputError(f"This fit is of several speeds, so each game needs its own, in a column {PHASE_SPEED}.")
    return (games[PHASE_SPEED] == speed).to_numpy(float)


def _not_an_axis(design: "Design", model: Model, games: pd.DataFrame) -> np.ndarray:
    raise InputError(f'{model.name} reads the players\' appearances, so one of its priors needs dims="{APPEARANCE}".')


def _without_standings(design: "Design", model: Model, games: pd.DataFrame) -> np.ndarray:
    raise InputError(
        f"{model.name} reads the standings before each game, so it needs an event from `load`, not a table."
    )


DERIVED: Mapping[str, Derived] = {
    "rating_dif": Derived(_RATINGS, _rating_dif),
    **{f"{side}_elo": Derived((f"{side}_rating",), partial(_elo, side)) for side in SIDES},
    **{f"{side}_unrated": Derived((f"{side}_rating",), partial(_unrated, side)) for side in SIDES},
    **{column: Derived(_RATINGS, partial(_pregame, column)) for column in PREGAME},
    YEAR: Derived(("date",), lambda design, model, games: years_of(games).to_numpy(float)),
    **{column: Derived(("date",), _not_an_axis) for column in appearances.COLUMNS},
    **{column: Derived((column,), _without_standings) for column in SO_FAR.values()},
    **{column: Derived((PHASE_SPEED,), partial(_is_at, speed)) for speed, column in AT_SPEED.items()},
    "colours_known": Derived((), lambda design, model, games: colours_known(games).to_numpy(float)),
}


class NewAxes(BaseException):  # so that no `except Exception` in a body can swallow it
    """A declaration's body has named axes that its design lacks."""

    def __init__(self, axes: Sequence[str]) -> None:
        self.axes = axes


@dataclass(frozen=True)
class Design:
    """All that is learnt from the fitted games besides the parameters."""

    labels: Mapping[str, tuple[str, ...]]  # of each axis
    typical_rating: float = RATING_OF_AN_UNRATED_FIELD  # which stands in for a missing one
    closed: tuple[str, ...] = ()  # the model's own axes, which no game can lengthen
    either_colour: bool = False  # whether some fitted games' colours are not known
    # What each transform has learnt, in the order that the body calls them. Running the body fills it in.
    learnt: list[Any] = field(default_factory=list)
    to_learn_from: Event | None = field(default=None, compare=False)  # until that is done

    @classmethod
    def of(cls, model: Model, event: Event, body_axes: Sequence[str] = ()) -> "Design":
        if model.players not in (None, len(event.players)):
            raise InputError(
                f"{model.name} is a model of {model.players} players, but there are {len(event.players):,}."
            )
        labels, ratings = _labels_of(model, event, body_axes), event.ratings.dropna()
        typical_rating = float(ratings.median()) if len(ratings) else RATING_OF_AN_UNRATED_FIELD
        learnt = list(model.earlier_fit.learnt) if model.earlier_fit else []
        return cls(labels, typical_rating, tuple(model.coords), _lacks_colours(model, event), learnt, event)

    @classmethod
    def stand_in(cls, model: Model, body_axes: Sequence[str]) -> "Design":
        return cls(_known_labels(model, body_axes) | {"player": ()}, closed=tuple(model.coords)).padded()

    def padded(self) -> "Design":
        """With stand-in labels, wherever an axis has too few to try a model on."""
        extra = {axis: set(map(str, range(STAND_INS))) for axis in self._open if len(self.labels[axis]) < STAND_INS}
        if APPEARANCE in extra:
            extra[APPEARANCE] = appearances.STAND_INS
        return replace(self, labels=extended(self.labels, extra))

    def including(self, games: pd.DataFrame, players: bool = False) -> "Design":
        """With the categories of these games, and if asked their players, added at the end of each axis."""
        games = self._as_in_history(games) if is_over_time(self.labels) else games
        seen = labels_in(games, self._open, players or self.takes_newcomers)
        skipped = {axis: skipped_numbers(self.labels[axis], new) for axis, new in seen.items() if axis != "player"}
        return replace(self, labels=extended(self.labels, seen, skipped))

    @property
    def takes_newcomers(self) -> bool:
        """Whether it follows players from date to date, and so expects some to appear later."""
        return APPEARANCE in self.labels

    def axis_of(self, column: str) -> str | None:
        """The axis that a column indexes, or None if it holds plain numbers."""
        if column in ("white", "black"):
            return "player"
        axis = column.removeprefix("white_").removeprefix("black_")
        return axis if axis in self.labels and axis not in AXES else None

    def made_up_games(self, needs: Iterable[str]) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """The columns and outcomes of a few games that were never played."""
        rng, games = np.random.default_rng(0), 7

        def column(name: str) -> np.ndarray:
            if axis := self.axis_of(name):
                return rng.integers(len(self.labels[axis]), size=games)
            return rng.uniform(0.9, 1, games) * (2700 if name.endswith(("_rating", "_elo")) else 1)

        return {name: column(name) for name in needs}, np.arange(games) % 3

    @property
    def _open(self) -> list[str]:
        return [axis for axis in self.labels if axis not in (*AXES, *self.closed)]

    def respellings(self, names: Iterable[str]) -> dict[str, str]:
        """Events spell a name in their own ways, so a history knows its players under any spelling that fits one."""
        matched = same_people(list(names), self.labels["player"]) if is_over_time(self.labels) else {}
        return {name: own for name, own in matched.items() if name != own}

    def newcomers(self, names: Collection[str]) -> list[str]:
        return sorted(set(names).difference(self.labels["player"], self.respellings(names)))

    def _as_in_history(self, games: pd.DataFrame) -> pd.DataFrame:
        """A game that has no year is in the fit's last. If the fit had no years, all games are in one."""
        if "white" in games and "black" in games and (spellings := self.respellings(players_in(games))):
            games = games.assign(**{side: games[side].replace(spellings) for side in SIDES})
        if APPEARANCE in self.labels:
            games = appearances.with_appearances(games, self.labels[APPEARANCE])
        fitted = self.labels.get(YEAR, ())
        if UNDATED in fitted or not fitted:
            return games.assign(**{YEAR: UNDATED if fitted else years_of(games)})
        return games.assign(**{YEAR: years_of(games).fillna(max(map(int, fitted)))})

    def arrays(self, model: Model, needs: Sequence[str], games: pd.DataFrame) -> dict[str, np.ndarray]:
        """Each needed column as numbers. Players and categories become positions on their axis."""
        games = self._as_in_history(games) if is_over_time(needs) else games
        return {column: self._array(model, games, column) for column in needs}

    def _array(self, model: Model, games: pd.DataFrame, column: str) -> np.ndarray:
        if axis := self.axis_of(column):
            values = as_categories(_column(model, games, column))
            positions = pd.Index(self.labels[axis], dtype="str").get_indexer(values)
            if (positions < 0).any():
                strangers = listing(values[positions < 0].unique())
                hint = " For newcomers, fit again with their event among the files." * (YEAR in self.labels)
                raise InputError(f"Unknown {axis}: {strangers}. The fit knows {listing(self.labels[axis])}.{hint}")
            return positions.astype(np.int64)
        is_given = column in games and column != "colours_known"  # which may have gaps
        if column in DERIVED and not is_given:
            return DERIVED[column].values(self, model, games)
        return _numbers(model, games, column)


def _labels_of(model: Model, event: Event, body_axes: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """The labels of each axis: those of the played games, of some to come, and of any earlier fit."""
    games, carried = event.games, model.earlier_fit.labels if model.earlier_fit else {}
    now, then = event.players, carried.get("player", ())
    players = (*then, *now) if model.players else (*now, *then)  # such a model tells them apart by their order
    labels = _known_labels(model, body_axes) | {"player": tuple(dict.fromkeys(players))}
    open_axes = [axis for axis in labels if axis not in (*closed_axes(model), "player")]
    if APPEARANCE in open_axes:
        earlier = [model.earlier_fit.games] if model.earlier_fit else []
        labels[APPEARANCE] = appearances.labels_of(model.name, pd.concat([*earlier, played(games)], ignore_index=True))
        open_axes.remove(APPEARANCE)
    for axis in open_axes:
        _check_has_column(model, games, axis)
    if YEAR in open_axes:
        labels[YEAR] = _every_year(model, years_of(games[games["status"].isin(["played", "pending"])], strict=True))
        open_axes.remove(YEAR)
    if not open_axes:
        return labels
    to_come = _labels_to_come(model, event, open_axes, body_axes)
    carried_over = {axis: set(carried.get(axis, ())) for axis in open_axes}
    return extended(labels, labels_in(played(games), open_axes), *to_come, carried_over)


def _labels_to_come(
    model: Model, event: Event, open_axes: Sequence[str], body_axes: Sequence[str]
) -> list[dict[str, set[str]]]:
    """The categories of pending games that take their place on an axis now.

    A numbered one, such as a later round, needs its place in the order. So does any whose prior might not be had later.
    """
    games = event.games
    coming = games[games["status"] == "pending"]
    numbered = labels_in(coming.select_dtypes("number"), open_axes, missing=False)
    if "round" in open_axes and event.rounds and games["round"].notna().any():  # some may not be paired yet
        numbered["round"] = {*numbered["round"], *map(str, range(games["round"].max(), event.rounds + 1))}
    tied = {*body_axes, *_axes_of_tied_priors(model)}.intersection(open_axes)
    return [numbered, labels_in(coming.select_dtypes(exclude="number"), tied)]


def _lacks_colours(model: Model, event: Event) -> bool:
    """Whether the colours of some played game are not known, here or in an earlier fit."""
    unknown_here = (~colours_known(event.games) & (event.games["status"] == "played")).any()
    return bool(unknown_here or (model.earlier_fit and not colours_known(model.earlier_fit.games).all()))


def _known_labels(model: Model, body_axes: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Each of the model's axes, with no labels yet unless they are closed."""
    closed = closed_axes(model)
    return {axis: closed.get(axis, ()) for axis in (*named_axes(model), *model.coords, *body_axes)}


def _axes_of_tied_priors(model: Model) -> list[str]:
    tied = [prior for name, prior in model.priors.items() if prior.family == "ZeroSumNormal" or name in model.by_label]
    return [axis for prior in tied for axis in prior.dims]


def _check_has_column(model: Model, games: pd.DataFrame, axis: str) -> None:
    if axis != YEAR and not {axis, f"white_{axis}", f"black_{axis}"}.intersection(games):
        have = listing((name for name in games if name[0] != "_"), 30)
        raise InputError(
            f"{model.name} needs the column '{axis}' for its axis of that name, which these games lack. They have: "
            f"{have}. An axis of the model's own needs a length, as in @model(coords={{'{axis}': 6}})."
        )


def _every_year(model: Model, years: pd.Series) -> tuple[str, ...]:
    """With none skipped, so that a step along the axis is a year. Those of an earlier fit lead up to the games'."""
    labels = model.earlier_fit.labels.get(YEAR, ()) if model.earlier_fit else ()
    carried = [int(label) for label in labels if label != UNDATED]
    if years.notna().any() and UNDATED in labels:
        raise InputError(f"The earlier fit of {model.name} had no dates, so it has no place among these years.")
    if years.notna().any():
        return tuple(map(str, range(min([years.min(), *carried]), max([years.max(), *carried]) + 1)))
    if carried:
        raise InputError(f"The earlier fit of {model.name} runs up to {max(carried)}, so these games need dates too.")
    return (UNDATED,)


def is_over_time(names: Collection[str]) -> bool:
    """Whether a model with these axes or columns follows players over the years, and so learns from earlier events."""
    return any(name in names for name in (YEAR, APPEARANCE, *appearances.COLUMNS))


def sources_of(needs: Iterable[str]) -> list[str]:
    """The columns that a table must have for a model to read `needs`."""
    sources = (DERIVED[need].sources if need in DERIVED else [need] for need in needs)
    return list(dict.fromkeys(name for each in sources for name in each))


def as_fitted(games: pd.DataFrame, needs: Sequence[str]) -> pd.DataFrame:
    """The players, the result, and the columns that a model reads."""
    if YEAR in needs:
        games = games.assign(**{YEAR: years_of(games)})
    if "date" in games and any(column in needs for column in appearances.COLUMNS):
        games = games.assign(date=days_of(games))
    wanted = dict.fromkeys(["white", "black", "result", *needs, *sources_of(needs)])
    return games[[column for column in wanted if column in games]]


def _column(model: Model, games: pd.DataFrame, column: str) -> pd.Series:
    if column not in games:
        have = listing((name for name in games if name[0] != "_"), 30)
        raise InputError(f"{model.name} needs the column '{column}', which these games lack. They have: {have}.")
    return games[column]


def _numbers(model: Model, games: pd.DataFrame, column: str) -> np.ndarray:
    values = _column(model, games, column)
    numbers = pd.to_numeric(values, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    if (bad := ~np.isfinite(numbers)).any():
        first, value = games[bad].iloc[0], values[bad].iloc[0]
        which = f"{first['white']} - {first['black']}" if "white" in games else f"row {bad.argmax() + 1}"
        fault = "is empty" if pd.isna(value) or value == "" else f"holds '{value}'"
        raise InputError(
            f"{model.name} needs a number in the column '{column}', which {plural(bad.sum(), 'game')} "
            f"can't give: for {which} it {fault}. "
            "Fill the column in, for the games to come too, or choose another model."
        )
    return numbers


def numbers_of_design(model: Model, design: Design) -> dict[str, Any]:
    """Each axis's length, its labels as numbers, and what the transforms have learnt."""
    labels, learnt = design.labels, {f"learnt.{at}": np.array(each) for at, each in enumerate(design.learnt)}
    lengths = {axis: len(values) for axis, values in labels.items()}
    values = {f"{axis}.labels": as_numbers(own) for axis, own in labels.items() if axis not in ("player", APPEARANCE)}
    return lengths | {name: lengths[axis] for name, axis in repeated_axes(model).items()} | values | learnt
