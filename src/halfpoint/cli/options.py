"""The groups of options that several commands share."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from halfpoint.inference.methods.table import METHODS
from halfpoint.system.errors import InputError

if TYPE_CHECKING:
    from halfpoint.data.event import Event
    from halfpoint.models import Model
    from halfpoint.studies.shared.arguments import GivenPriors


def option(flag: str, metavar: str | None, panel: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


def assignments(flag: str, form: str, texts: Iterable[str] | None) -> dict[str, str]:
    """Read repeated `NAME=VALUE` options."""
    values: dict[str, str] = {}
    for text in texts or ():
        name, sign, value = (part.strip() for part in text.partition("="))
        if not (name and sign and value) or "(" in name.partition(" ")[0]:
            raise InputError(f"{flag} takes {form}, not '{text}'.")
        if name in values:
            raise InputError(f"{flag} names '{name}' twice.")
        values[name] = value
    return values


def whole_numbers(flag: str, texts: Iterable[str] | None) -> list[int] | None:
    try:
        return list(map(int, separated(texts))) or None
    except ValueError:
        raise InputError(f"{flag} takes whole numbers, not '{' '.join(texts or ())}'.") from None


def amounts(flag: str, text: str) -> list[float]:
    """A list with commas. One that marks thousands would be misread, so it is refused wherever that shows."""
    parts = separated([text])
    if not all(re.fullmatch(r"(0|[1-9][0-9]*)(\.[0-9]{1,2})?", part) for part in parts):
        raise InputError(f"{flag} takes plain amounts with commas only between them, as in 50000,30000, not '{text}'.")
    return list(map(float, parts))


def separated(texts: Iterable[str] | None) -> list[str]:
    """Read an option that is repeated, or holds a list with commas."""
    return [part.strip() for text in texts or () for part in text.split(",")]


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set, so that the Python API keeps the only copy of each default."""
    return {name: value for name, value in options.items() if value is not None}


GAMES, SHAPE, FITTING, SIMULATING, OUTPUT = (
    "Which games",
    "The event's shape",
    "Fitting",
    "Simulating",
    "Output",
)
REWARDS = "What is played for"


def method_help(default: str) -> str:
    return ", ".join(f"{name} (default)" if name == default else name for name in METHODS) + "."


AfterRound = Annotated[int | None, option("--after-round", "N", GAMES, "Hide all that came after this round.")]
ModelName = Annotated[str | None, option("--model", "NAME|FILE.py:NAME", FITTING, "See `halfpoint models`.")]
Method = Annotated[str | None, option("--method", "NAME", FITTING, method_help("nuts"))]
Sims = Annotated[int | None, option("--sims", "N", SIMULATING, "Tournaments to simulate (default 100,000).")]
Top = Annotated[int | None, option("--top", "K", SIMULATING, "Add the chance of a top-K finish.")]
Goal = Annotated[
    str | None, option("--goal", "GOAL", SIMULATING, "title, top, 'points>=7', 'rating>=2800', norm:GM...")
]
ModelNames = Annotated[list[str] | None, option("--model", "NAME|FILE.py:NAME", FITTING, "Give one or more.")]
Methods = Annotated[list[str] | None, option("--method", "NAME", FITTING, method_help("nuts"))]
Vary = Annotated[list[str] | None, option("--vary", "'NAME=SPEC'", FITTING, "As in 'form=Normal(0, {10, 50})'.")]
Seed = Annotated[int | None, option("--seed", "N", FITTING, "The default is fixed.")]
Speed = Annotated[str | None, option("--speed", "SPEED", GAMES, "classical, rapid or blitz, whatever the file says.")]
Careers = Annotated[str | None, option("--careers", "FILE|none", GAMES, "In place of the shipped table of careers.")]


@dataclass(frozen=True)
class Source:
    source: Annotated[
        list[str], typer.Argument(metavar="SOURCE...", help="A built-in name, files, a folder, a URL or an event file.")
    ]
    event: Annotated[str | None, option("--event", "NAME", GAMES, "Which event of several; '*' for all.")] = None
    keep: Annotated[list[str] | None, option("--keep", "COLUMN=V1,V2", GAMES, "Keep only such games.")] = None
    alias: Annotated[list[str] | None, option("--alias", "'OTHER=NAME'", GAMES, "Two spellings, one player.")] = None
    columns: Annotated[
        list[str] | None, option("--columns", "ROLE=HEADER,...", GAMES, "As in white=Heim,black=Gast,result=Ergebnis.")
    ] = None
    format: Annotated[
        str | None, option("--format", "F", SHAPE, "Such as round-robin, double-round-robin, match, swiss or knockout.")
    ] = None
    rounds: Annotated[int | None, option("--rounds", "N", SHAPE, "The event's length.")] = None
    rules: Annotated[
        str | None,
        option("--rules", "PRESET|FILE", SHAPE, "Scoring, tie-breaks and play-offs: candidates, grand-swiss..."),
    ] = None
    withdrawn: Annotated[list[str] | None, option("--withdrawn", "PLAYER", SHAPE, "Someone who has left.")] = None
    withdrawal: Annotated[str | None, option("--withdrawal", "RULE", SHAPE, "fide, annul, forfeit or ignore.")] = None
    group: Annotated[str | None, option("--group", "PLAYER", GAMES, "Which group of several that never meet.")] = None
    match_games: Annotated[
        list[str] | None, option("--match-games", "N|N,N...", SHAPE, "In a knockout's matches, or in each stage's.")
    ] = None
    absence: Annotated[
        float | None, option("--absence", "0|0.5|1", SHAPE, "What a Swiss's round with no game listed scores.")
    ] = None
    speed: Speed = None
    careers: Careers = None
    ineligible: Annotated[
        list[str] | None, option("--ineligible", "NAME", REWARDS, "Someone over whom the qualifying places pass.")
    ] = None
    prizes: Annotated[str | None, option("--prizes", "X,Y...", REWARDS, "For each place, as in 50000,30000.")] = None
    prize_sharing: Annotated[
        str | None, option("--prize-sharing", "RULE", REWARDS, "Among those who tie: equal, hort or tiebreak.")
    ] = None

    def load(self, after_round: int | None = None, models: Sequence["Model"] = ()) -> "Event":
        """`models` are those to be fitted, since one that follows players over the years reads many events."""
        if models:
            from halfpoint.studies.shared.arguments import loaded_for

            event = loaded_for(models, self._read, one_was_chosen=self.event not in (None, "*"))
        else:
            event = self._read(None)
        return event if after_round is None else event.after_round(after_round)

    def _read(self, instead: str | None) -> "Event":
        """All events at once are no tournament, so they take nothing that describes one."""
        from halfpoint.data.load import load

        if instead and self.event:
            return Source(self.source, instead, self.keep, self.alias, self.columns).load()
        return load(
            self.source,
            event=instead or self.event,
            keep={name: text.split(",") for name, text in assignments("--keep", "COLUMN=V1,V2", self.keep).items()},
            aliases=assignments("--alias", "OTHER=NAME", self.alias),
            columns=assignments(
                "--columns",
                "ROLE=HEADER",
                [each for text in self.columns or () for each in re.split(r",(?=\s*\w+\s*=)", text)],
            )
            or None,
            format=self.format,
            rounds=self.rounds,
            rules=self.rules,
            withdrawal=self.withdrawal,
            withdrawn=self.withdrawn or (),
            speed=self.speed,
            careers=self.careers,
            group=self.group,
            match_games=whole_numbers("--match-games", self.match_games),
            absence=self.absence,
            ineligible=self.ineligible,
            prizes=None if self.prizes is None else amounts("--prizes", self.prizes),
            prize_sharing=self.prize_sharing,
        )


@dataclass(frozen=True)
class PriorOptions:
    prior: Annotated[
        list[str] | None,
        option("--prior", "'NAME=SPEC'", FITTING, "As in 'form=Normal(0, 50)', or one label's: 'form[Ding]=...'."),
    ] = None
    priors: Annotated[str | None, option("--priors", "FILE", FITTING, "A TOML file, or an earlier fit as .nc.")] = None

    def read(self) -> "GivenPriors | None":
        from halfpoint.studies.shared.arguments import read_priors

        named = assignments("--prior", "NAME=SPEC, as in 'strength=Normal(0, 0.2)'", self.prior)
        return read_priors([Path(self.priors) if self.priors else None, named]) if self.priors or named else None


@dataclass(frozen=True)
class Fitting(PriorOptions):
    draws: Annotated[int | None, option("--draws", "N", FITTING, "In each chain.")] = None
    chains: Annotated[int | None, option("--chains", "N", FITTING, "For a sampler (default 4).")] = None
    tune: Annotated[int | None, option("--tune", "N", FITTING, "Steps that each chain first throws away.")] = None
    step: Annotated[float | None, option("--step", "SIZE", FITTING, "For random-walk; otherwise tuned.")] = None
    target_accept: Annotated[float | None, option("--target-accept", "P", FITTING, "For nuts (default 0.8).")] = None
    seed: Seed = None
    no_cache: Annotated[bool, option("--no-cache", None, FITTING, "Neither read nor write the cache.")] = False

    def __post_init__(self) -> None:
        if self.no_cache:  # through the environment, so that worker processes obey it too
            os.environ["HALFPOINT_NO_CACHE"] = "1"

    def settings(self) -> dict[str, Any]:
        sampling = {name: getattr(self, name) for name in ("draws", "seed", "chains", "tune", "step", "target_accept")}
        return given(priors=self.read(), **sampling)


def patterns(vary: Iterable[str] | None) -> dict[str, list[str]]:
    """Read `--vary`, which may name one prior several times."""
    by_name: dict[str, list[str]] = {}
    for text in vary or ():
        ((name, pattern),) = assignments("--vary", "NAME=SPEC, as in 'strength=Normal(0, {0.2, 1})'", [text]).items()
        by_name.setdefault(name, []).append(pattern)
    return by_name


def models_named(names: Sequence[str] | str | None) -> list["Model"]:
    from halfpoint.models.building.registry import find
    from halfpoint.studies.shared.arguments import DEFAULT_MODEL, several

    return [find(name) for name in several(names or DEFAULT_MODEL)]


@dataclass(frozen=True)
class WorkerOptions:
    jobs: Annotated[int | None, option("--jobs", "N", FITTING, "Run on this many processes.")] = None
    scheduler: Annotated[str | None, option("--scheduler", "ADDRESS", FITTING, "Run on a Dask cluster.")] = None

    def settings(self) -> dict[str, Any]:
        return given(**vars(self))
