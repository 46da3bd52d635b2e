"""The reader of TRF files, in which each player has one line, with fixed columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.games import A_YEAR, in_round_order
from halfpoint.data.reading.cells import is_surely_a_bye
from halfpoint.data.reading.columns import refuse_faults, report_wrong_totals, tidy_name
from halfpoint.data.reading.description import Entrant, sex_in, title_in
from halfpoint.data.reading.streams import whole_text
from halfpoint.data.reading.trf.header import Header, described_in, options_in
from halfpoint.data.reading.trf.points import HALVES_OF_LETTER, Extra, extra_points, worth
from halfpoint.data.reading.trf.teams import clubs_in, has_teams, squads_in, team_rules_in, why_unranked
from halfpoint.data.results import BY_HALVES, PENDING
from halfpoint.data.rules import Scoring
from halfpoint.data.squads import Squads
from halfpoint.system.errors import InputError, listing, plural
from halfpoint.system.notices import notify, remark

_PLAYER = re.compile(
    r"001 (?P<number>[ \d]{4}) (?P<sex>.)(?P<title>.{4})(?P<name>.{33}) (?P<rating>[ \d]{4}) (?P<federation>.{3}) "
    r"(?P<fide_id>.{11}) (?P<born>.{10}) "
    r"(?P<points>[ \d.,]{4}) [ \d]{4}(?P<rounds>(?:  [ \d]{4} [wb\- ] [-+=10wdlhfuz*? ])*) *",
    re.IGNORECASE | re.ASCII,
)
_IN_COLUMNS = ("299", "310", "320")

type Entry = tuple[int, str, str]  # the opponent's number or 0, the colour, and the result's letter


@dataclass(frozen=True)
class _Player:
    line: int
    name: str
    rating: str
    fide_id: str
    born: int | None
    points: str
    rounds: dict[int, Entry]
    credentials: dict[str, Any]


def read_trf(chunks: Iterable[str], label: str) -> pd.DataFrame:
    """Read the games and byes, with what the file says of the event in `attrs["described"]`."""
    players, header = _lines(chunks, label)
    if (declared := "".join(header["062"][:1]).partition(" ")[0]).isdecimal() and int(declared) > len(players):
        notify("source", f"{label} declares {declared} players but lists {len(players):,}, so it may be cut short.")
    met = [(n, own, other) for own, player in players.items() for n, (other, *_) in player.rounds.items() if other]
    is_team_event, paired = has_teams(header, met), max((number for number, *_ in met), default=0)
    options = options_in(header, len(players), is_team_event, label)

    if not is_team_event:
        _add_byes(players, header, paired, options.get("format") == "swiss", label)
    _drop_spare_rounds(players, max(options.get("rounds", limits.MOST_ROUNDS), paired))
    scoring = options["rules"].scoring if "rules" in options else Scoring()
    letters = {own: {n: entry[2] for n, entry in player.rounds.items()} for own, player in players.items()}
    extra = {} if is_team_event else extra_points(header["299"], letters, scoring, label)
    _check_points(players, scoring, extra, paired, label)

    names = _distinct_names(players)
    squads = squads_in(header, names, label) if is_team_event else Squads()
    if is_team_event and (rules := team_rules_in(header, label)):
        options["rules"] = rules
    games = _games(players, names, _teams(header, squads, names), extra, label)
    _report_special_scores(players, names, extra, label)

    described = replace(described_in(header), entrants=_entrants(players, names), header=options, squads=squads)
    games = games.assign(event=described.name, eventtype=" ".join([*header["092"], *header["192"]]), _file=label)
    games.attrs["described"] = (
        replace(described, teams=True, unranked=why_unranked(header)) if is_team_event else described
    )
    return games


def _add_byes(players: Mapping[int, _Player], header: Header, paired: int, is_swiss: bool, label: str) -> None:
    """Enter those that the header announces; and in a Swiss, one of no points for each round that is left blank."""
    for number, letter, listed in _announced_byes(header, paired, label):
        if listed not in players:
            raise InputError(f"{label} gives a bye to number {listed}, who has no line.")
        players[listed].rounds.setdefault(number, (0, "-", letter))
    for player in players.values() if is_swiss else ():
        player.rounds.update({n: (0, "-", "Z") for n in range(1, paired + 1) if n not in player.rounds})


def _drop_spare_rounds(players: Mapping[int, _Player], last: int) -> None:
    """Lichess gives some players an entry in the round after the last."""
    for player in players.values():
        for number in [number for number in player.rounds if number > last]:
            del player.rounds[number]


def _distinct_names(players: Mapping[int, _Player]) -> dict[int, str]:
    """Each player's name by starting number, with that number added where two have one name."""
    namesakes = Counter(player.name for player in players.values())
    return {n: f"{p.name} (no. {n})" if namesakes[p.name] > 1 else p.name for n, p in sorted(players.items())}


def _teams(header: Header, squads: Squads, names: Mapping[int, str]) -> dict[int, str]:
    """Each player's team by starting number; or in an individual event, their club."""
    team_of = {name: team for team, members in squads.members.items() for name in members}
    teams = {number: team_of[name] for number, name in names.items() if name in team_of}
    return teams or {player: club for club, members in clubs_in(header) for player in members}


def _entrants(players: Mapping[int, _Player], names: Mapping[int, str]) -> tuple[Entrant, ...]:
    return tuple(
        Entrant(
            name,
            float(players[n].rating or 0) or None,
            fide_id=players[n].fide_id,
            born=players[n].born,
            **players[n].credentials,
        )
        for n, name in names.items()
        if not is_surely_a_bye(name)
    )


def _report_special_scores(players: Mapping[int, _Player], names: Mapping[int, str], extra: Extra, label: str) -> None:
    if extra:
        changes = (f"{names[own]} {points:+g} in round {number}" for (own, number), points in extra.items())
        notify("rules", f"{label} adjusts some points, which games to come will not be: {listing(changes, 6)}.")
    if unrated := sum(letter in "WDL" for player in players.values() for *_, letter in player.rounds.values()) // 2:
        remark("games", f"{plural(unrated, 'unrated game')} (W, D or L) counted as played.")


def _lines(chunks: Iterable[str], label: str) -> tuple[dict[int, _Player], Header]:
    text = whole_text(chunks, label, "a TRF file")
    players: dict[int, _Player] = {}
    header = defaultdict[str, list[str]](list)
    for at, line in enumerate(text.replace("\xa0", " ").split("\n"), 1):
        line = line.strip()
        if not line.startswith("001"):
            header[line[:3].upper()].append(line if line[:3] in _IN_COLUMNS else line[3:].strip())
            continue
        number, player = _player(line, at, label)
        if number in players:
            raise InputError(f"{label}: lines {players[number].line} and {at} both have the starting number {number}.")
        players[number] = player
        if len(players) > limits.MOST_PLAYERS:
            raise InputError(f"{label}: an event can have up to {limits.MOST_PLAYERS:,} players.")
    if len(players) < 2:
        raise InputError(f"{label} is no TRF file: it needs a line that starts with 001 for each of its players.")
    return players, header


def _player(line: str, at: int, label: str) -> tuple[int, _Player]:
    columns = _PLAYER.fullmatch(line.ljust(89) + " " * 9)
    name = columns["name"] if columns else ""
    # Some programs count the columns in bytes, which moves all that follows an accent.
    if not columns and (columns := _PLAYER.fullmatch(line.encode().decode("latin-1").ljust(89) + " " * 9)):
        name = columns["name"].encode("latin-1").decode(errors="ignore")
    if not columns or not columns["number"].strip().isdecimal() or not tidy_name(name):
        raise InputError(
            f"{label}, line {at}: can't read this player. TRF has fixed columns, filled with spaces: the number in "
            "5-8, the name in 15-47, the rating in 49-52, and from 92 a round in every ten, such as '  12 w 1'."
        )
    cells = [columns["rounds"][start : start + 10].upper() for start in range(0, len(columns["rounds"]), 10)]
    rounds = {n: (int(cell[2:6].replace(" ", "") or 0), cell[7], cell[9]) for n, cell in enumerate(cells, 1)}
    rating, points = columns["rating"].replace(" ", ""), columns["points"].strip().replace(",", ".")
    listed = {n: entry for n, entry in rounds.items() if entry[0] or entry[2] not in " *?"}
    fide_id, born = columns["fide_id"].strip(" ").lstrip("0"), re.search(A_YEAR, columns["born"])
    year = int(born[1]) if born and int(born[1]) > 1900 else None  # programs write 1900 for one that they don't know
    federation = columns["federation"].strip().upper()
    credentials = {"title": title_in(columns["title"]), "sex": sex_in(columns["sex"]), "federation": federation}
    return int(columns["number"]), _Player(at, tidy_name(name), rating, fide_id, year, points, listed, credentials)


def _announced_byes(header: Header, paired: int, label: str) -> list[tuple[int, str, int]]:
    """The round, the letter and the player of each bye that the header gives."""
    byes = []
    for text in [*header["240"], *(f"Z {paired + 1} {text}" for text in header["XXZ"])]:
        if not re.fullmatch(r"(?ai)[FHZ](\s+0*[1-9]\d{0,3})+", text.strip()):
            raise InputError(f"{label}: can't read the byes '{text[:40]}'. Write them like '240 H 003   26   47'.")
        letter, number, *listed = text.upper().split()
        byes += [(int(number), letter, int(player)) for player in listed]
    return byes


def _games(
    players: Mapping[int, _Player], names: Mapping[int, str], teams: Mapping[int, str], extra: Extra, label: str
) -> pd.DataFrame:
    rows, faults = [], []
    has_unrated_games = any(letter in "WDL" for player in players.values() for *_, letter in player.rounds.values())
    for own, player in sorted(players.items()):
        for number, (other, colour, letter) in player.rounds.items():
            if other and (other not in players or other == own):
                raise InputError(
                    f"{label}, line {player.line}, round {number}: no other player has the number {other}. "
                    "Is the file cut short?"
                )
            result = _result(own, number, players) if other else BY_HALVES[HALVES_OF_LETTER[letter], 0]
            if result is None:
                faults.append(f"line {player.line}, round {number}: this disagrees with line {players[other].line}")
            if other and (colour == "B" or (colour != "W" and own > other)):
                continue  # the other's line gives this game
            row: dict[str, object] = {
                "round": number,
                "result": result,
                "allocated": str(letter == "U"),
                "_line": player.line,
                **({"rated": str(letter not in "WDL")} if has_unrated_games else {}),
            }
            for side, who in (("white", own), ("black", other)):
                row |= {side: names.get(who, "bye"), f"{side}_rating": players[who].rating if who else ""}
                row |= {f"{side}_fide_id": players[who].fide_id if who else ""}
                row |= {f"{side}_team": teams.get(who, "")} if teams else {}
                row |= {f"{side}_extra_points": extra.get((who, number), 0)} if extra else {}
            rows.append(row)
    refuse_faults(faults, label, "Both lines must give the same opponent, colours and result.")
    games = pd.DataFrame(rows, columns=None if rows else ["round", "white", "black", "result", "_line"])
    games = in_round_order(games)
    return games.astype({name: "str" for name in games if name != "_line"})


def _result(own: int, number: int, players: Mapping[int, _Player]) -> str | None:
    """A game's result from one player's side. None if their lines disagree on it."""
    other, colour, letter = players[own].rounds[number]
    back, their_colour, their_letter = players[other].rounds.get(number, (0, "-", " "))
    letters, colours = letter + their_letter, colour + their_colour
    forfeit = not letters.strip("+-")
    if back == own and (colours in ("WB", "BW") or (forfeit and not colours.strip("- "))):
        if not letters.strip(" *?"):
            return PENDING
        halves = (HALVES_OF_LETTER.get(letter, 9), HALVES_OF_LETTER.get(their_letter, 9))
        if halves in BY_HALVES and " " not in letters:
            return "/".join(letters) if forfeit else BY_HALVES[halves]
    return None


def _check_points(players: Mapping[int, _Player], scoring: Scoring, extra: Extra, paired: int, label: str) -> None:
    wrong = []
    for own, player in players.items():
        # Programs differ on whether the total includes byes that are still to come, adjustments and unknown results.
        points = {n: worth(entry[2], scoring) for n, entry in player.rounds.items()}
        plain = [sum(points[n] for n in points if n <= last) for last in (paired, paired + 1, 1e9)]
        totals = [*(total + sum(extra.get((own, n), 0) for n in points) for total in plain), *plain]
        totals += [plain[0] + scoring.draw * sum(entry[2] == "?" for entry in player.rounds.values())]
        if re.fullmatch(r"\d*\.?\d+", player.points) and min(abs(float(player.points) - t) for t in totals) > 0.06:
            wrong.append(f"{player.name} has {player.points} for {totals[0]:g}")
    report_wrong_totals(wrong, label)
