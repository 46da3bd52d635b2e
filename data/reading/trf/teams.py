"""What a TRF file says of teams: their squads, their byes and defaults, and their rules."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from halfpoint.data.reading.columns import tidy_name
from halfpoint.data.reading.trf.header import TIEBREAKS, Header, tiebreaks_in
from halfpoint.data.reading.trf.points import parsed_299
from halfpoint.data.rules import Rules, Scoring, TeamRules
from halfpoint.data.squads import BY_DEFAULT, Adjustment, Fixture, Squads
from halfpoint.system.errors import InputError

_ASKED_FOR = {"F": "1-0", "H": "1/2-0", "Z": "0-0"}
_TIEBREAKS = {
    **TIEBREAKS,
    **{re.sub(r"^\w+", r"\g<0>:MP", code): name for code, name in TIEBREAKS.items()},
    **dict.fromkeys(("GPTS", "MPVGP"), "game-points"),
    "EMMSB": "sonneborn-berger",
    "EMGSB": "game-sonneborn-berger",
    "EMGSB/C1": "game-sonneborn-berger-cut-1",
}


def has_teams(header: Header, games: Iterable[tuple[int, int, int]]) -> bool:
    """Say whether it is a team event, given each game's round and two players, from both sides.

    An individual event may list clubs in 013 lines, but its clubs don't meet as teams.
    """
    if re.search("(?i)team|mannschaft|scheveningen|schiller", " ".join([*header["192"], *header["092"]])):
        return True
    team_of = {player: at for at, (_, players) in enumerate(clubs_in(header)) for player in players}
    matches = Counter((number, team_of.get(own), team_of.get(other)) for number, own, other in games) if team_of else {}
    together = sum(
        count for (_, own, other), count in matches.items() if count > 1 and own != other and None not in (own, other)
    )
    return any(header[code] for code in ("310", "320", "330", "352", "362")) or together > 0.8 * sum(matches.values())


def squads_in(header: Header, names: Mapping[int, str], label: str) -> Squads:
    """Read the squads from the 310 lines, or else the 013 lines, whose order then numbers the teams."""
    teams: dict[int, str] = {}
    members: dict[str, tuple[str, ...]] = {}
    for number, team, listed in sorted(_team_lines(header, label)):
        if not team or team in members or number in teams:
            raise InputError(f"{label}: each team needs a name and a number of its own, which '{team}' lacks.")
        if missing := [player for player in listed if player not in names]:
            raise InputError(f"{label}: {team} has player number {missing[0]}, who has no line. Is it cut short?")
        teams[number], members[team] = team, tuple(names[player] for player in listed)
    adjustments = tuple(_adjustments(header, teams, label)) if teams else ()
    try:
        fixtures = tuple(_fixtures(header, teams)) if teams else ()
        return Squads(members, fixtures, numbered=bool(header["310"]), adjustments=adjustments)
    except (KeyError, ValueError) as error:
        raise InputError(
            f"{label}: a 240, 320 or 330 line can't be read, or names a team that is not listed ({error})."
        ) from error


def clubs_in(header: Header) -> list[tuple[str, list[int]]]:
    """Each 013 line's name, and its players' numbers."""
    return [(tidy_name(text[:32]), _player_numbers(text[32:])) for text in header["013"]]


def _player_numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"(?a)\b\d{1,4}\b", text) if int(number)]


def _team_lines(header: Header, label: str) -> Iterator[tuple[int, str, list[int]]]:
    for line in header["310"]:
        if not line[4:7].strip().isdecimal():
            raise InputError(f"{label}: can't read '{line[:40]}'. A 310 has the team's number in columns 5-7.")
        yield int(line[4:7]), tidy_name(line[8:40]), _player_numbers(line[72:])
    if not header["310"]:
        yield from ((number, *club) for number, club in enumerate(clubs_in(header), 1))


def _fixtures(header: Header, teams: Mapping[int, str]) -> Iterator[Fixture]:
    for text in header["240"]:
        letter, number, *listed = text.upper().split()
        yield from (Fixture(int(number), teams[int(team)], result=_ASKED_FOR[letter]) for team in listed)
    for line in header["320"]:  # after its points, four columns for each round
        cells = (line[start : start + 3].strip() for start in range(14, len(line), 4))
        yield from (Fixture(number, teams[int(cell)]) for number, cell in enumerate(cells, 1) if cell.strip("0"))
    for text in header["330"]:
        signs, number, white, black = text.split()
        yield Fixture(int(number), teams[int(white)], teams[int(black)], result=BY_DEFAULT[signs])


def _adjustments(header: Header, teams: Mapping[int, str], label: str) -> Iterator[Adjustment]:
    for record in header["299"]:
        kind, match_points, game_points, number, named = parsed_299(record, label)
        for own in () if kind else named or teams:
            if own not in teams:
                raise InputError(f"{label} adjusts the points of team number {own}, which is not listed.")
            yield Adjustment(teams[own], number, match_points, game_points or 0)


def team_rules_in(header: Header, label: str) -> Rules | None:
    """Read a team event's rules, or None if the file gives none."""
    if not any(header[code] for code in ("202", "212", "320", "352", "362")):
        return None
    given = dict(re.findall(r"(T[WDL])\s*([0-9]*\.?[0-9]+)", " ".join(header["362"]).upper()))
    colours = "".join("".join(header["352"][:1]).upper().split())
    try:
        bye = next(((float(line[4:8]), float(line[9:13])) for line in header["320"]), (None, None))
        points = Scoring(*(float(given.get(code, usual)) for code, usual in (("TW", 2), ("TD", 1), ("TL", 0))))
        teams = TeamRules(replace(points, bye=bye[0]), len(colours) or None, colours, bye[1])
    except (InputError, ValueError) as error:
        raise InputError(f"{label}: a 320, 352 or 362 line is wrong: {error}") from error
    is_listed = header["202"] or header["212"]
    tiebreaks = tiebreaks_in(header, label, _TIEBREAKS) if is_listed else ("game-points",)
    return Rules("TRF file's", tiebreaks=tiebreaks, teams=teams)


def why_unranked(header: Header) -> str:
    """Say why this file's teams can't be ranked here, or ""."""
    if re.search(r"(?i)(?<!MP)_GP(_|\b)", " ".join(header["192"])) or "".join(header["212"]).startswith("GPTS"):
        return "it ranks by game points first, and halfpoint by match points"
    has_letter = any(record[4:5].strip() for record in header["299"])
    return "a 299 line changes what a kind of result is worth" if has_letter else ""
