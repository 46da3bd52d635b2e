"""An event's rules as a value: scoring, tie-breaks and play-offs. Presets and users' files have one form."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isfinite
from pathlib import Path
from typing import Any

from halfpoint.data import limits
from halfpoint.data.reading.settings import NUMBER, checked, read_toml
from halfpoint.data.shape import Shape
from halfpoint.system.errors import InputError, unknown, whole_number

PRESETS = Path(__file__).with_name("presets")
BY_RATING = ("average-rating", "average-rating-cut-1")
TIEBREAKS = (
    *("direct-encounter", "wins", "games-won", "sonneborn-berger", "koya", "black-games", "black-wins"),
    *("buchholz", "buchholz-cut-1", *BY_RATING),
)
# Between near-equal grandmasters: the Grand Chess Tour of 2016-2018, over 272 rapid and 540 blitz games.
DRAW_RATES = {"rapid": 0.423, "blitz": 0.420}


@dataclass(frozen=True)
class Scoring:
    """With armageddon, a draw is followed by a game that Black need only draw, and its two scores replace `draw`."""

    win: float = 1
    draw: float = 0.5
    loss: float = 0
    armageddon_win: float | None = None
    armageddon_loss: float | None = None
    bye: float | None = None  # for the odd one out of a Swiss round, if not a win's

    def __post_init__(self) -> None:
        if (self.armageddon_win is None) != (self.armageddon_loss is None):
            raise InputError("armageddon_win and armageddon_loss go together.")
        middle = [self.draw] if not self.armageddon else [self.armageddon_loss, self.armageddon_win]
        ladder: list[Any] = [0, self.loss, *middle, self.win, 100]
        if not all(map(isfinite, [self.draw, *ladder])) or ladder != sorted(ladder) or self.win == self.loss:
            raise InputError("points must rise from a loss to a win, and lie from 0 to 100.")
        if not 0 <= self.allocated_bye <= self.win:
            raise InputError("a bye must score from 0 to a win's points.")
        if not self.per_point:
            raise InputError("points must be multiples of 0.05, or of a third or an eighth.")

    @property
    def armageddon(self) -> bool:
        return self.armageddon_win is not None

    @property
    def allocated_bye(self) -> float:
        return self.win if self.bye is None else self.bye

    @cached_property
    def per_point(self) -> int:
        """Scores are kept as whole numbers, so that ties are exact: this many make a point."""
        values = [self.win, self.draw, self.loss, self.armageddon_win or 0, self.armageddon_loss or 0, self.bye or 0]
        return next((n for n in range(1, 25) if all(abs(n * v - round(n * v)) < 1e-6 for v in values)), 0)

    def units(self, *points: float | None) -> list[int]:
        return [round((value or 0) * self.per_point) for value in points]


@dataclass(frozen=True)
class Stage:
    """A stage of a play-off. Two players have `games`; more play each other `cycles` times."""

    games: int = 2
    cycles: int = 1
    draw_rate: float = DRAW_RATES["rapid"]
    decisive: str | None = None  # "sudden-death" or "armageddon": a knockout that always finds a winner


@dataclass(frozen=True)
class Rules:
    name: str = "default"
    shape: Shape = field(default_factory=Shape)
    scoring: Scoring = field(default_factory=Scoring)
    tiebreaks: tuple[str, ...] = ()
    playoff: tuple[Stage, ...] = ()
    playoff_first: bool = True  # or only between those whom the tie-breaks leave level
    unplayed_rules: int = 2026  # the year of FIDE's rules for a Swiss's unplayed games
    third_place: bool = False
    top: int | None = None  # the places that qualify
    unconfirmed: str = ""
    file: Path | None = field(default=None, compare=False, repr=False)


def find_rules(rules: Rules | str | os.PathLike[str] | Mapping[str, Any], folder: Path = Path()) -> Rules:
    """A preset by name, a TOML file, or the table that such a file holds."""
    if isinstance(rules, Rules):
        return rules
    if isinstance(rules, Mapping):
        return _parsed(dict(rules), "the event's own", "rules")
    presets = {file.stem: file for file in sorted(PRESETS.glob("*.toml"))}
    path = presets.get(str(rules)) or folder / Path(rules).expanduser()
    if not path.is_file():
        raise (
            InputError(f"There is no rules file {path}.")
            if path.suffix
            else unknown("rules", rules, [*presets, "FILE.toml"])
        )
    return replace(_parsed(read_toml(path), path.stem, str(path)), file=path)


def _parsed(table: dict[str, Any], name: str, where: str) -> Rules:
    checked(
        table,
        where,
        name=str,
        format=str,
        rounds=int,
        scoring=dict,
        tiebreaks=list,
        playoff=list,
        playoff_first=bool,
        unplayed_rules=int,
        match_games=int,
        final_games=int,
        third_place=bool,
        top=int,
        unconfirmed=str,
    )
    scoring = checked(
        table.get("scoring", {}), f"{where}, [scoring]", **dict.fromkeys(Scoring.__dataclass_fields__, NUMBER)
    )
    kinds: dict[str, Any] = {"speed": str, "games": int, "cycles": int, "draw_rate": NUMBER, "decisive": str}
    stages = [checked(stage, f"{where}, [[playoff]]", **kinds) for stage in table.get("playoff", ())]
    try:
        for tiebreak in table.get("tiebreaks", ()):
            if tiebreak not in TIEBREAKS:
                raise unknown("tie-break", tiebreak, TIEBREAKS)
        if table.get("unplayed_rules", 2023) < 2023:
            raise InputError(
                "unplayed_rules must be 2023 or later: the virtual opponent of older rules is not supported."
            )
        whole_number("top", table.get("top", 1), 1, limits.MOST_PLAYERS)
        of_shape = ("format", "rounds", "match_games", "final_games")
        parts: dict[str, Any] = {key: value for key, value in table.items() if key not in of_shape}
        parts["shape"] = Shape(**{key: table[key] for key in of_shape if key in table})
        parts["scoring"] = Scoring(**scoring)
        parts["tiebreaks"] = tuple(dict.fromkeys(table.get("tiebreaks", ())))
        parts["playoff"] = tuple(_stage(**stage) for stage in stages)
        return Rules(**{"name": name, **parts})
    except InputError as error:
        raise InputError(f"{where}: {error}") from error


def _stage(
    speed: str = "rapid", games: int = 2, cycles: int = 1, draw_rate: float | None = None, decisive: str | None = None
) -> Stage:
    if speed not in DRAW_RATES:
        raise unknown("speed", speed, DRAW_RATES)
    if decisive not in (None, "sudden-death", "armageddon"):
        raise unknown("decisive stage", decisive, ("sudden-death", "armageddon"))
    draw_rate = DRAW_RATES[speed] if draw_rate is None else draw_rate
    if not 0 <= draw_rate < 1:
        raise InputError(f"draw_rate must be at least 0 and under 1, not {draw_rate}.")
    return Stage(whole_number("games", games, 1, 100), whole_number("cycles", cycles, 1, 10), draw_rate, decisive)
