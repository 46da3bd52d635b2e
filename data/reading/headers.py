"""The standard name of each column, from the names that files give them."""

import re
from collections.abc import Collection, Mapping, Sequence

from halfpoint.system.errors import InputError

REQUIRED = ("white", "black", "result")
EXTRA_GAMES = r"play-?\s?offs?|tie-?\s?break(?:er)?s?|\btb\d*\b|armageddon|sudden.death|stichkampf|desempate|départage"
STAGE_BY_SIZE = r"(?:\b(?:round of|last|top) ?|\br|(?<![\d/])1/)(?:2|4|8|16|32|64|128|256)(?![\d/])"  # as in R16 or 1/4
THIRD_PLACE = r"(?:third|3rd)\W+place(?:\W+play-?\s?off)?"


def phrases(text: str) -> tuple[str, ...]:
    return tuple(" ".join(phrase.split()) for phrase in text.split(","))


ROUND_WORDS = phrases("round, rd, rnd, runde, ronde, ronda, rodada, runda, rond, turno, tour, тур, kolo, forduló")
NAME_WORDS = phrases(
    """name, player, playername, participant, nombre, nom, nome, naam, namn, navn, spieler, teilnehmer, speler,
    deelnemer, joueur, jugador, jogador, giocatore, имя, участник, nazwisko, zawodnik"""
)
TOTAL_WORDS = ("pts", "points", "total", "score", "pkt", "punkte", "puntos", "ptos", "очки")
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
_RANKED = {word: (name, rank) for name, words in _SYNONYMS.items() for rank, word in enumerate(words.split())}


def standard_name(header: object) -> str:
    """One column's standard name, or its own in lower case with underscores."""
    return _RANKED.get(key_of(header), (_snake(header), 0))[0]


def standard_names(headers: Sequence[object], label: str | None = None) -> list[str]:
    """A name for each column; "" for one to ignore. Given a `label`, a doubled column is an error."""
    keys = _with_sides([key_of(_without_copy_number(header, headers)) for header in headers])
    names, taken = [""] * len(keys), set[str]()
    for at in sorted(range(len(keys)), key=lambda at: _RANKED.get(keys[at], ("", 99))[1]):
        name = _RANKED.get(keys[at], (_snake(headers[at]), 0))[0]
        if name in taken and label and keys[at] in _RANKED and keys.count(keys[at]) > 1:
            raise InputError(f"{label} has two columns called '{headers[at]}'. Remove or rename one.")
        name = _snake(headers[at]) if name in taken else name
        if name not in taken and name != "moves":
            names[at] = name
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
