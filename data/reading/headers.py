"""The standard name of each column, from the names that files give them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from halfpoint.system.errors import InputError, listing, unknown

REQUIRED = ("white", "black", "result")
EXTRA_GAMES = r"play-?\s?offs?|tie-?\s?break(?:er)?s?|\btb\d*\b|armageddon|sudden.death|stichkampf|desempate|départage"
STAGE_BY_SIZE = r"(?:\b(?:round of|last|top) ?|\br|(?<![\d/])1/)(?:2|4|8|16|32|64|128|256)(?![\d/])"  # as in R16 or 1/4
THIRD_PLACE = (
    r"(?:(?:(?:spiel|match|partido|finale?) )?(?:um(?: den)?|for|pour la|por el|per il|om de) )?"
    r"(?:(?:third|dritten|troisième|tercer|terzo|derde|\b3(?:rd|e|ème|er|[º°o])?)\W+"
    r"(?:place|platz|puesto|lugar|posto|plaats)|(?:place|platz)\W+(?:3|drei)\b|bron[zc]e(?:\W+medal)?|"
    r"(?:kleines|petite) finale)(?:\W+(?:play-?\s?off|match|final)\b)?"
)
SEMI_FINAL = r"semi|halbfinal|demi.?final|halve finale|полуфинал|półfinał|\bsf\d?\b|\b1/2\b"


def phrases(text: str) -> tuple[str, ...]:
    return tuple(" ".join(phrase.split()) for phrase in text.split(","))


ROUND_WORDS = phrases("round, rd, rnd, runde, ronde, ronda, rodada, runda, rond, turno, tour, тур, kolo, forduló")
NAME_WORDS = phrases(
    """name, player, playername, participant, nombre, nom, nome, naam, namn, navn, spieler, teilnehmer, speler,
    deelnemer, joueur, jugador, jogador, giocatore, имя, участник, nazwisko, zawodnik"""
)
TOTAL_WORDS = ("pts", "points", "total", "score", "pkt", "punkte", "puntos", "ptos", "очки")
RANK_WORDS = phrases("rk, rank, rg, rang, place, pl, pos, position, platz, plaats, clas, puesto, место")
TEAM_WORDS = phrases("team, mannschaft, equipo, equipe, équipe, squadra, ploeg, команда, drużyna")
# Best first. chess-results adds I to an international rating, and N to a national one.
RATING_WORDS = phrases("rating, elo, rtg, rtgi, eloi, irtg, fide, рейт, рейтинг, rtgn, elon, nrtg, dwz, twz")


def _for_each_side(words: str) -> tuple[str, str]:
    white, black = (
        " ".join(f"{side}{word} {word}{side}" for word in words.split() for side in (colour, colour[0]))
        for colour in ("white", "black")
    )
    return white, black


# Best first: where a table has two of them, the second keeps its own name.
_SYNONYMS: Mapping[str, str] = {
    "white": f"white {_for_each_side('player name pieces')[0]} weiss weiß blancs blancas wit brancas bianco "
    "белые białe",
    "black": f"black {_for_each_side('player name pieces')[1]} schwarz noirs negras zwart pretas nero "
    "черные чёрные czarne",
    "result": "result results res gameresult outcome score winner ergebnis résultat resultat resultado uitslag "
    "risultato результат wynik",
    "round": "round rd rnd r roundno roundnumber runde ronde ronda",
    "date": "date datum fecha utcdate",
    "event": "event tournament eventname",
    "white_rating": _for_each_side("rating elo rtg")[0],
    "black_rating": _for_each_side("rating elo rtg")[1],
    "white_fide_id": _for_each_side("fideid")[0],
    "black_fide_id": _for_each_side("fideid")[1],
    "white_account": _for_each_side("id username")[0],
    "black_account": _for_each_side("id username")[1],
    "white_extra_points": _for_each_side("extrapoints")[0],
    "black_extra_points": _for_each_side("extrapoints")[1],
    "white_team": "whiteteam",
    "black_team": "blackteam",
    "id": "id gameid",
    "turns": "turns plycount plies",
    "time_control": "timecontrol",
    "increment_code": "incrementcode timeincrement",
    "created_at": "createdat starttime gamestarttime utctime",
    "last_move_at": "lastmoveat endtime",
    "opening_name": "openingname opening",
    "opening_eco": "openingeco eco",
}
_WHERE_NEEDED: Mapping[str, str] = {  # these keep their own names, unless a layout needs them
    "white_score": _for_each_side("score points pts result res")[0],
    "black_score": _for_each_side("score points pts result res")[1],
    "pairing": "pairing pairings whiteblack whitevblack whitevsblack paarung",
}
_ROLES = {word: name for name, words in {**_WHERE_NEEDED, **_SYNONYMS}.items() for word in words.split()}
ROLES = (*_SYNONYMS, *_WHERE_NEEDED, "board", "name", "rating")
_stated: ContextVar[tuple[Mapping[str, str], set[str]]] = ContextVar("columns")
_RANKED = {word: (name, rank) for name, words in _SYNONYMS.items() for rank, word in enumerate(words.split())}


@contextmanager
def with_columns(columns: Mapping[str, Any]) -> Iterator[None]:
    """Inside the block, the header that the user names for each role has it. A number counts the columns from 1."""
    outer, _ = _stated.get(({}, set()))
    for role, header in columns.items():
        if role not in ROLES:
            raise unknown("role of a column", role, ROLES)
        if type(header) not in (str, int) or not str(header).strip():
            raise InputError(f"Give the column for {role} by its header or its number, not as {header!r}.")
    if not columns:
        yield
        return
    token = _stated.set(({**outer, **{role: str(header) for role, header in columns.items()}}, found := set[str]()))
    try:
        yield
    finally:
        _stated.reset(token)
    if not found:
        raise InputError(f"No table here has the columns {listing(map(repr, map(str, columns.values())))}.")


def keys_of(headers: Sequence[object]) -> list[str]:
    """Each one's `key_of`; or that of its role, in a header that has all the columns that the user has named."""
    keys, (stated, found) = list(map(key_of, headers)), _stated.get(({}, set()))
    written = [str(header).strip().casefold() for header in headers] if stated else []
    places = {
        role: written.index(own) if own in written else int(own) - 1 if re.fullmatch("[0-9]{1,3}", own) else -1
        for role, own in ((role, header.strip().casefold()) for role, header in stated.items())
    }
    if not places or not all(0 <= at < len(keys) for at in places.values()):
        return keys
    found.update(places)
    taken = {*places, *(["result"] if "white_score" in places else []), *(REQUIRED[:2] if "pairing" in places else ())}
    keys = [f"other{key}" if role_of(key) in taken else key for key in keys]
    for role, at in places.items():
        keys[at] = key_of(role)
    return keys


def role_of(key: str) -> str:
    return _ROLES.get(key, key)


def standard_name(header: object) -> str:
    """One column's standard name, or its own in lower case with underscores."""
    return _RANKED.get(key_of(header), (_snake(header), 0))[0]


def standard_names(headers: Sequence[object], label: str | None = None) -> list[str]:
    """A name for each column; "" for one to ignore. Given a `label`, a doubled column is an error."""
    written, keys = headers, keys_of([_without_copy_number(header, headers) for header in headers])
    headers = [
        role_of(key) if key not in (key_of(own), key_of(own)[:-1]) else own
        for key, own in zip(keys, written, strict=True)
    ]
    keys = _with_sides(keys)
    names, taken = [""] * len(keys), set[str]()
    for at in sorted(range(len(keys)), key=lambda at: _RANKED.get(keys[at], ("", 99))[1]):
        name = _RANKED.get(keys[at], (_snake(headers[at]), 0))[0]
        if name in taken and label and keys[at] in _RANKED and keys.count(keys[at]) > 1:
            raise InputError(f"{label} has two columns called '{headers[at]}'. Remove or rename one.")
        name = _snake(headers[at]) if name in taken else name
        if name not in taken and (name != "moves" or "round" in taken):  # an event's may show a forfeit
            names[at] = "_first_moves" if name == "moves" else name
            taken.add(name)
    return names


def _without_copy_number(header: object, headers: Sequence[object]) -> object:
    """pandas calls a second Rtg column Rtg.1."""
    first = str(header).removesuffix(".1")
    return first if first in headers and key_of(first) in (*NAME_WORDS, *RATING_WORDS) else header


def _with_sides(keys: list[str]) -> list[str]:
    """A word that stands twice, as in "Name, Elo, Result, Name, Elo", is each side's in turn."""

    def sides() -> list[str]:
        named = (_RANKED.get(key, ("", 0))[0] for key in keys)
        return [side for side in named if side in ("white", "black")][:2]

    def doubled(words: Sequence[str]) -> list[str]:
        return [word for word in words if keys.count(word) == 2][:1]

    for word in doubled(NAME_WORDS) if not sides() else ():
        keys[keys.index(word)] = "white"
        keys[keys.index(word)] = "black"
    for word in doubled(TEAM_WORDS) if not sides() else ():
        keys[keys.index(word)] = "whiteteam"
        keys[keys.index(word)] = "blackteam"
    for word in doubled(RATING_WORDS):
        for side in sides():
            keys[keys.index(word)] = side + "rtg"
    return keys


def missing_columns(names: Collection[str]) -> list[str]:
    """Which of white, black and result a table lacks. Account names will do for players."""
    return [name for name in REQUIRED if name not in names and f"{name}_account" not in names]


def key_of(header: object) -> str:
    """In lower case, with only its letters and digits."""
    return re.sub(r"[\W_]", "", str(header).lower().replace("'s ", "").replace("’s ", ""))


def _snake(header: object) -> str:
    return re.sub(r"[\W_]+", "_", str(header).lower()).strip("_")
