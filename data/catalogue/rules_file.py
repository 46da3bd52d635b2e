"""Rules from a preset, a TOML file, or the table that such a file holds. docs/rules.md shows one."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from math import isfinite
from numbers import Real
from pathlib import Path
from typing import Any

from halfpoint.data import limits
from halfpoint.data.formats.table import checked_shape
from halfpoint.data.reading.settings import NUMBER, checked, read_toml
from halfpoint.data.rules import (
    PRIZE_SHARING,
    TEAM_TIEBREAK_NAMES,
    TIEBREAK_NAMES,
    NormRules,
    Rules,
    Scoring,
    Shape,
    Stage,
    TeamRules,
)
from halfpoint.data.speeds import checked_speed
from halfpoint.system.errors import InputError, unknown, whole_number

PRESETS = Path(__file__).with_name("presets")
_OF_THE_SHAPE = ("format", "rounds", "match_games", "final_games")

# The keys of each table in a file, with the kinds of value that they take.
REWARDS: dict[str, Any] = {"ineligible": (list, str), "prizes": list, "prize_sharing": str}
_OF_RULES: dict[str, Any] = {
    "name": str,
    "format": str,
    "rounds": int,
    "scoring": dict,
    "tiebreaks": list,
    "playoff": list,
    "playoff_first": bool,
    "playoff_players": int,
    "holder": str,
    "unplayed_rules": int,
    "match_games": (int, list),
    "final_games": int,
    "third_place": bool,
    "top": int,
    "teams": dict,
    "speed": str,
    "unconfirmed": str,
    "norms": dict,
    "phase": list,
    **REWARDS,
}
_OF_SCORING: dict[str, Any] = dict.fromkeys(Scoring.__dataclass_fields__, NUMBER)
_OF_A_STAGE: dict[str, Any] = {"speed": str, "games": int, "cycles": int, "draw_rate": NUMBER, "decisive": str}
_OF_A_STAGE |= {"knockout_from": int}
_OF_TEAMS: dict[str, Any] = {"boards": int, "colours": str, "bottom": int, "medal_games": int}
_OF_TEAMS |= dict.fromkeys(("win", "draw", "loss", "bye", "bye_game_points"), NUMBER)


def find_rules(rules: Rules | str | os.PathLike[str] | Mapping[str, Any], folder: Path = Path()) -> Rules:
    """Read the rules from a preset's name, a file's path or a table."""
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
            else unknown("rules", rules, [*(name for name in presets if not name[-1].isdigit()), "FILE.toml"])
        )
    return replace(_parsed(_read(path), path.stem, str(path)), file=path)


def is_preset(rules: Rules) -> bool:
    return rules.file is not None and rules.file.parent == PRESETS


def _read(path: Path) -> dict[str, Any]:
    """A preset is ours, so its encoding and its version need no checking."""
    if path.parent != PRESETS:
        return read_toml(path)
    return {key: value for key, value in tomllib.loads(path.read_text("utf-8")).items() if key != "version"}


def _parsed(table: dict[str, Any], name: str, where: str) -> Rules:
    checked(table, where, **_OF_RULES)
    scoring = checked(table.get("scoring", {}), f"{where}, [scoring]", **_OF_SCORING)
    stages = [checked(stage, f"{where}, [[playoff]]", **_OF_A_STAGE) for stage in table.get("playoff", ())]
    teams = checked(table.get("teams", {}), f"{where}, [teams]", **_OF_TEAMS)
    norms = checked(table.get("norms", {}), f"{where}, [norms]", fewest_games=int, exempt=str)
    try:
        _check_values(table)
        parts = {key: value for key, value in table.items() if key not in (*_OF_THE_SHAPE, "phase")}
        parts["phases"] = tuple(table.get("phase", ()))
        parts["shape"] = _shape(table)
        parts["scoring"] = Scoring(**scoring)
        parts["tiebreaks"] = tuple(dict.fromkeys(table.get("tiebreaks", ())))
        parts["playoff"] = tuple(_stage(**stage) for stage in stages)
        parts["teams"] = _team_rules(**teams) if "teams" in table else None
        parts["norms"] = NormRules(**norms)
        return Rules(**{"name": name, **parts, **checked_rewards(table)})
    except InputError as error:
        raise InputError(f"{where}: {error}") from error


def _check_values(table: Mapping[str, Any]) -> None:
    for tiebreak in table.get("tiebreaks", ()):
        if tiebreak in TEAM_TIEBREAK_NAMES and "teams" not in table:
            raise InputError(f"{tiebreak} is between teams, so the rules need a table [teams].")
        if tiebreak not in (names := (*TIEBREAK_NAMES, *TEAM_TIEBREAK_NAMES)):
            raise unknown("tie-break", tiebreak, names)
    if table.get("unplayed_rules", 2023) < 2023:
        raise InputError("unplayed_rules must be 2023 or later: the virtual opponent of older rules is not supported.")
    checked_speed(table.get("speed", "classical"))
    whole_number("top", table.get("top", 1), 1, limits.MOST_PLAYERS)
    whole_number("playoff_players", table.get("playoff_players", 2), 2, limits.MOST_PLAYERS)
    if ("title-holder" in table.get("tiebreaks", ())) != ("holder" in table):
        raise InputError("holder and the tie-break title-holder go together.")


def checked_rewards(table: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the keys of `REWARDS` that are here, as fields of `Rules`."""
    rewards = {key: table[key] for key in REWARDS if key in table}
    for key in rewards.keys() & {"ineligible", "prizes"}:
        is_several = isinstance(rewards[key], Iterable) and not isinstance(rewards[key], str)
        rewards[key] = tuple(rewards[key]) if is_several else (rewards[key],)
    if not all(isinstance(name, str) for name in rewards.get("ineligible", ())):
        raise InputError('ineligible must be a list of names, such as ["Caruana"].')
    if rewards.get("prize_sharing", "equal") not in PRIZE_SHARING:
        raise unknown("way to share prizes", rewards["prize_sharing"], PRIZE_SHARING)
    if "prizes" in rewards:
        rewards["prizes"] = _prizes(list(rewards["prizes"]))
    return rewards


def _prizes(amounts: list[Any]) -> tuple[float, ...]:
    are_amounts = all(isinstance(each, Real) and isfinite(each) and not each < 0 for each in amounts)
    if not are_amounts or amounts != sorted(amounts, reverse=True):
        raise InputError("prizes must be amounts from the first place down, none above the last: 50000, 30000, 10000.")
    return tuple(map(float, amounts))


def _shape(table: Mapping[str, Any]) -> Shape:
    parts = {key: table[key] for key in _OF_THE_SHAPE if key in table}
    if isinstance(parts.get("match_games"), list):
        parts["stage_games"] = tuple(parts.pop("match_games")) or (0,)
    return checked_shape(Shape(**parts))


def with_team_settings(rules: Rules | None, table: dict[str, Any], where: str) -> Rules:
    """Lay an event file's [teams] over what its rules say."""
    rules = rules or Rules("the event's own", tiebreaks=("game-points",))
    own = asdict(rules.teams or TeamRules())
    points = {name: value for name, value in own.pop("match_points").items() if name in _OF_TEAMS}
    try:
        return replace(rules, teams=_team_rules(**own | points | dict(checked(table, "[teams]", **_OF_TEAMS))))
    except InputError as error:
        raise InputError(f"{where}: {error}") from error


def _team_rules(
    win: float = 2, draw: float = 1, loss: float = 0, bye: float | None = None, colours: str = "", **others: Any
) -> TeamRules:
    return TeamRules(Scoring(win, draw, loss, bye=bye), colours=colours.upper(), **others)


def _stage(
    speed: str = "rapid",
    games: int = 2,
    cycles: int = 1,
    draw_rate: float | None = None,
    decisive: str | None = None,
    knockout_from: int | None = None,
) -> Stage:
    if decisive not in (None, "sudden-death", "armageddon"):
        raise unknown("decisive stage", decisive, ("sudden-death", "armageddon"))
    if draw_rate is not None and not 0 <= draw_rate < 1:
        raise InputError(f"draw_rate must be at least 0 and under 1, not {draw_rate}.")
    games, cycles = whole_number("games", games, 1, 100), whole_number("cycles", cycles, 1, 10)
    if knockout_from is not None:
        whole_number("knockout_from", knockout_from, 3, limits.MOST_PLAYERS)
    return Stage(games, cycles, draw_rate, decisive, checked_speed(speed), knockout_from)
