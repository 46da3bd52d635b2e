"""The TOML file that describes an event, even before its first game. docs/data.md shows one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from halfpoint.data import limits
from halfpoint.data.catalogue.rules_file import REWARDS, find_rules, with_team_settings
from halfpoint.data.reading.columns import tidy_name
from halfpoint.data.reading.dates import spans_of
from halfpoint.data.reading.description import MOST_K, TITLES, Description, Entrant, PhaseDescription, sex_in, title_in
from halfpoint.data.reading.settings import NUMBER, checked, read_toml
from halfpoint.data.squads import BY_DEFAULT, Fixture, Squads, parse_score
from halfpoint.system.errors import InputError, whole_number

# The keys that are arguments of `load` too, and the others, with the kinds of value that each takes.
_OPTIONS: dict[str, Any] = {"format": str, "rounds": int, "rules": (str, dict), "event": str, "withdrawal": str}
_OPTIONS |= {"withdrawn": list, "speed": str, "group": str, "match_games": (int, list), "absence": NUMBER}
_OPTIONS |= {"columns": dict, **REWARDS}
_CONTENTS: dict[str, Any] = {"name": str, "date": (date, str), "players": (list, dict), "games": (str, list)}
_CONTENTS |= {"aliases": dict, "bracket": list, "squads": dict, "matches": list, "teams": (bool, dict), "phase": list}
_OF_A_PHASE: dict[str, Any] = {"weight": NUMBER, "qualify": int, "groups": (int, list, dict), "tags": list}
MOST_PHASES = 20
_CREDENTIALS: dict[str, Any] = {"title": str, "federation": str, "sex": str, "k": int}


def read_event_file(path: Path) -> Description:
    return event_described(read_toml(path), path, str(path), path.stem)


def event_described(table: Any, path: Path, where: str, name: str) -> Description:
    """From the keys of an event file. Those of a season's leg are the same."""
    described = _described(table, path, where, name)
    if len(described.entrants) < 2 and not described.games and len(described.bracket) < 2 and not described.phases:
        raise InputError(
            f"{where} must list two or more players, or name a file of games. For a rules file, use --rules."
        )
    return described


def phases_described(tables: Sequence[Any], path: Path) -> tuple[PhaseDescription, ...]:
    """From the [[phase]] tables of an event file or a rules file."""
    if len(tables) > MOST_PHASES:
        raise InputError(f"{path} has {len(tables):,} phases, past the limit of {MOST_PHASES}.")
    phases = tuple(_phase(table, path, at) for at, table in enumerate(tables, 1))
    if len({phase.described.name for phase in phases}) < len(phases):
        raise InputError(f"{path}: each phase needs a name of its own.")
    return phases


def _phase(table: Any, path: Path, number: int) -> PhaseDescription:
    where, own = f"{path}, phase {number}", {key: kind for key, kind in _CONTENTS.items() if key != "phase"}
    checked(table, where, **own, **{key: kind for key, kind in _OPTIONS.items() if key not in REWARDS}, **_OF_A_PHASE)
    weight, groups, tags = table.get("weight", 1), table.get("groups", 0), table.get("tags", [])
    if not (0 < weight <= 100 and (4 * weight).is_integer()):
        raise InputError(f"{where}: weight must be a multiple of 0.25, up to 100, not {weight}.")
    if isinstance(groups, int):
        whole_number(f"{where}: groups", groups, 0, limits.MOST_PLAYERS)
    elif not all(isinstance(each, list) and all(isinstance(name, str) for name in each) for each in _listed(groups)):
        raise InputError(f'{where}: groups is their number, or their players, as in [["Ann", "Bob"], ["Cy", "Di"]].')
    return PhaseDescription(
        _described(
            {key: value for key, value in table.items() if key not in _OF_A_PHASE}, path, where, f"Phase {number}"
        ),
        weight,
        whole_number(f"{where}: qualify", table.get("qualify", 1), 1, limits.MOST_PLAYERS) * ("qualify" in table),
        groups if isinstance(groups, int) else tuple(tuple(map(tidy_name, each)) for each in _listed(groups)),
        tuple(map(str, tags)),
    )


def _listed(groups: list[Any] | dict[str, Any]) -> list[Any]:
    return list(groups.values()) if isinstance(groups, dict) else groups


def _described(table: Any, path: Path, where: str, name: str) -> Description:
    checked(table, where, **_CONTENTS, **_OPTIONS)
    if "date" in table and not any(spans_of([str(table["date"])]).values()):
        raise InputError(f"{where}: can't read the date '{table['date']}'. Write it like 2026-03-28.")
    games = [table["games"]] if isinstance(table.get("games"), str) else table.get("games", [])
    aliases, bracket = table.get("aliases", {}), table.get("bracket", [])
    if not all(isinstance(text, str) for text in (*games, *aliases.values(), *table.get("withdrawn", ()), *bracket)):
        raise InputError(f"{where}: games, aliases, withdrawn and bracket must hold text in quotes.")

    entrants, squads = _players(table, where)
    return Description(
        name=table.get("name", name),
        entrants=entrants,
        games=tuple(text if "://" in text else str(path.parent / Path(text).expanduser()) for text in games),
        aliases=aliases,
        options=_options(table, path),
        bracket=tuple("" if name.strip().lower() == "bye" else tidy_name(name) for name in bracket),
        lists_only_people=True,
        began=str(table.get("date", "")),
        squads=Squads(squads, _fixtures(table.get("matches", []), where)),
        teams=table.get("teams") is not False if table.keys() & {"teams", "squads", "matches"} else None,
        phases=phases_described(table.get("phase", ()), path),
    )


def _players(table: Mapping[str, Any], where: str) -> tuple[tuple[Entrant, ...], dict[str, tuple[str, ...]]]:
    """Everyone who is under `players` or in a squad; and each squad's names."""
    entrants = _entrants(table.get("players", []), where)
    squads = {
        tidy_name(team): _entrants(listed, f"{where}, {team}") for team, listed in table.get("squads", {}).items()
    }
    entrants = _with_squads(entrants, squads, where)
    if len({entrant.name for entrant in entrants}) < len(entrants):
        raise InputError(f"{where} lists a player twice.")
    return entrants, {team: tuple(one.name for one in members) for team, members in squads.items()}


def _options(table: Mapping[str, Any], path: Path) -> dict[str, Any]:
    """The defaults that the file gives for the arguments of `load`."""
    options = {key: table[key] for key in _OPTIONS if key in table}
    if table.get("bracket") and options.setdefault("format", "knockout") != "knockout":
        raise InputError(f"{path} has a bracket, so its format must be knockout.")
    if "rules" in options:
        options["rules"] = find_rules(options["rules"], path.parent)
    if isinstance(table.get("teams"), dict):
        options["rules"] = with_team_settings(options.get("rules"), table["teams"], str(path))
    return options


def _entrants(listed: Any, where: str) -> tuple[Entrant, ...]:
    if isinstance(listed, dict):
        listed = [
            {"name": name} | (rest if isinstance(rest, dict) else {"rating": rest}) for name, rest in listed.items()
        ]
    if not isinstance(listed, list):
        raise InputError(f'{where} must be a list of players in board order, such as ["Ann", "Bob"].')
    _check_count(len(listed), where)
    return tuple(_entrant(entry, f"{where}, player {at}") for at, entry in enumerate(listed, 1))


def _check_count(players: int, where: str) -> None:
    if players > limits.MOST_PLAYERS:
        raise InputError(f"{where}: an event can have up to {limits.MOST_PLAYERS:,} players, not {players:,}.")


def _with_squads(
    entrants: tuple[Entrant, ...], squads: Mapping[str, tuple[Entrant, ...]], where: str
) -> tuple[Entrant, ...]:
    """A squad may just name someone whose rating is under `players`."""
    for team, members in squads.items():
        if not team or not members:
            raise InputError(f"{where}: each squad needs a name and a player, which '{team}' lacks.")
        if len({one.name for one in members}) < len(members):
            raise InputError(f"{where} lists a player of {team} twice.")
    everyone = dict.fromkeys(one for squad in squads.values() for one in squad)  # a reserve may be in two
    described = {one.name for one in entrants} | {one.name for one in everyone if one != Entrant(one.name)}
    entrants += tuple(one for one in everyone if one.name not in described or one != Entrant(one.name))
    _check_count(len(entrants), where)
    return entrants


def _fixtures(entries: list[Any], where: str) -> tuple[Fixture, ...]:
    fixtures, first = [], dict[object, int]()
    for at, entry in enumerate(entries, 1):
        fixtures.append(each := _fixture(entry, f"{where}, match {at}"))
        if (other := first.setdefault((each.round, frozenset((each.home, each.away))), at)) != at:
            raise InputError(f"{where}: matches {other} and {at} are both {each.home}'s in round {each.round}.")
    return tuple(fixtures)


def _fixture(entry: Any, where: str) -> Fixture:
    checked(entry, where, round=int, home=str, away=str, score=str)
    if not entry.keys() >= {"round", "home", "away"} or not 0 < entry["round"] <= limits.MOST_ROUNDS:
        raise InputError(f'{where} must be like {{ round = 1, home = "India", away = "China" }}.')
    home, away, score = tidy_name(entry["home"]), tidy_name(entry["away"]), entry.get("score", "").strip()
    fixture = Fixture(entry["round"], home, "" if away.lower() == "bye" else away)
    if not score:
        return fixture
    if score in BY_DEFAULT:
        return replace(fixture, result=BY_DEFAULT[score])
    if not (halves := parse_score(score)):
        raise InputError(f"{where}: can't read the score '{score}'. Write it like '2.5-1.5', or '+-' for a default.")
    return replace(fixture, halves=halves)


def _entrant(entry: Any, where: str) -> Entrant:
    entry = {"name": entry} if isinstance(entry, str) else entry
    checked(entry, where, name=str, rating=NUMBER, rapid_rating=NUMBER, fide_id=(int, str), born=int, **_CREDENTIALS)
    if not 1800 < entry.get("born", 2000) < 2200:
        raise InputError(f"{where}: born must be a year, such as 1990, not {entry['born']}.")
    if not (name := tidy_name(entry.get("name", ""))):
        raise InputError(f"{where} has no name.")
    for key in ("rating", "rapid_rating"):
        if not 100 <= entry.get(key, 100) <= 5000:
            raise InputError(
                f"{where}: {key} must be from 100 to 5000, not {entry[key]}. Leave it out if there is none."
            )
    return Entrant(**entry | {"name": name} | _credentials(entry, where))


def _credentials(entry: Mapping[str, Any], where: str) -> dict[str, str]:
    title, sex, federation = (entry.get(key, "").strip() for key in ("title", "sex", "federation"))
    if title and not title_in(title):
        raise InputError(f"{where}: title must be one of {', '.join(TITLES)}, not '{title}'.")
    if sex and not sex_in(sex):
        raise InputError(f"{where}: sex must be 'f' or 'm', not '{sex}'.")
    if not 1 <= entry.get("k", 1) <= MOST_K:
        raise InputError(f"{where}: k must be from 1 to {MOST_K}, such as 10, 20 or 40, not {entry['k']}.")
    return {"title": title_in(title), "sex": sex_in(sex), "federation": federation.upper()}
