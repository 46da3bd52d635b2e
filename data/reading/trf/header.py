"""What a TRF file's header says of the event: its format, length, scoring and tie-breaks."""

import re
from collections.abc import Mapping
from itertools import takewhile
from typing import Any

from halfpoint.data.reading.description import Description
from halfpoint.data.rules import Rules, Scoring, cycle_length
from halfpoint.system.errors import InputError
from halfpoint.system.notices import notify

type Header = Mapping[str, list[str]]  # the text of the lines under each code; none for a code that is absent

_FORMATS = {
    r"knock.?out|\bk\.?o\b": "knockout",
    r"double.?round.?robin|round.?robin_g2\b": "double-round-robin",
    "round.?robin|berger|rundenturnier": "round-robin",
    "swiss|dutch|dubov|burstein": "swiss",
}
_OTHER_PAIRINGS = {
    "dubov": "the Dubov system",
    "burstein": "the Burstein system",
    "custom_.*swiss": "its own system",
    "fide_doubleswiss": "the Double Swiss system",
}
TIEBREAKS = {
    "DE": "direct-encounter",
    "WIN": "wins",
    "WON": "games-won",
    "BPG": "black-games",
    "BWG": "black-wins",
    "BH": "buchholz",
    "BH/C1": "buchholz-cut-1",
    "SB": "sonneborn-berger",
    "KS": "koya",
    "ARO": "average-rating",
    "ARO/C1": "average-rating-cut-1",
}
_POINTS = {
    "win": ("W", "WW", "BW", "FW", "FPB", "BBW"),
    "draw": ("D", "WD", "BD", "HPB", "BBD"),
    "loss": ("L", "WL", "BL", "BBL"),
    "bye": ("P", "PAB", "BBU"),
    "absence": ("A", "Z", "ZPB", "FL", "BBZ", "BBF"),
}
_UNSIMULATED = {"accelerated pairings": ("XXA", "250"), "forbidden pairings": ("XXP", "260")}


def options_in(header: Header, players: int, is_team_event: bool, label: str) -> dict[str, Any]:
    """Defaults for the arguments of `load`. `teams.py` reads the rules of a team event."""
    if is_team_event:
        return _shape_of_teams(header, label)
    options, system = _shape(header, players, label), " ".join(header["192"]).lower()
    if system and not any(re.search(pattern, system) for pattern in _FORMATS):
        notify("format", f"{label} has the type {system.upper()[:40]}, which is unknown here. Check the format.")
    scoring, tiebreaks = _scoring(header, label), tiebreaks_in(header, label, TIEBREAKS)
    if scoring != Scoring() or tiebreaks:
        options["rules"] = Rules("TRF file's", scoring=scoring, tiebreaks=tiebreaks)
    for what, codes in _UNSIMULATED.items():
        if any(header[code] for code in codes) or ("baku" in system and what.startswith("accelerated")):
            notify("rules", f"{label} has {what}. Simulated rounds are paired without them.")
    for pattern, name in _OTHER_PAIRINGS.items():
        if re.search(pattern, system):
            notify("rules", f"{label} is paired by {name}, but simulated rounds are paired by the Dutch system.")
    return options


def _shape_of_teams(header: Header, label: str) -> dict[str, Any]:
    shape = _shape(header, len(header["310"] or header["013"]), label)
    if not header["192"] and "swiss" not in " ".join(header["092"]).lower() and shape.get("format") == "swiss":
        del shape["format"]  # a league may state its rounds too
    elif re.search("(?i)^fide_team(?!.*knock)", " ".join(header["192"])):
        shape.setdefault("format", "swiss")
    if any(header[code] for codes in _UNSIMULATED.values() for code in codes):
        notify("rules", f"{label} has accelerated or forbidden pairings. Simulated rounds are paired without them.")
    return shape


def _shape(header: Header, players: int, label: str) -> dict[str, Any]:
    """By the code in 192, or else the words in 092. With neither, a number of rounds is a Swiss engine's."""
    code, stated = " ".join(header["192"]).lower(), [*header["142"], *header["XXR"]]
    if stated and not re.fullmatch(r"0*[1-9][0-9]{0,3}", stated[0]):
        raise InputError(f"{label}: can't read '{stated[0][:20]}' as the number of rounds.")
    shape: dict[str, Any] = {"rounds": int(stated[0])} if stated else {}

    kinds = [code, " ".join(header["092"]).lower(), "swiss" if stated and not code else ""]
    if named := [name for kind in kinds for pattern, name in _FORMATS.items() if re.search(pattern, kind)]:
        shape["format"] = named[0]
    if cycles := re.search(r"round.?robin_g([3-9]|[1-9][0-9])\b", code):
        shape["rounds"] = int(cycles[1]) * cycle_length(players)
    if "doubleswiss" in code:
        shape["rounds_a_pairing"] = 2
    if shape.get("format") == "knockout":
        shape.pop("rounds", None)  # which counts games, and not stages
    return shape


def described_in(header: Header) -> Description:
    """Read the event's name, first day and clock, and the top seed's colour."""
    return Description(
        "".join(header["012"][:1]),
        numbered=True,
        white_first=_white_first(header),
        began="".join(header["042"][:1]),
        clock="".join([*header["222"], *header["122"]][:1]),
    )


def _white_first(header: Header) -> bool | None:
    """Whether the top seed has White in round 1, if that has been drawn."""
    named = re.search(r"\b([wb])(?:hite1|lack1)?\b", " ".join([*header["152"], *header["XXC"]]).lower())
    return named[1] == "w" if named else None


def _scoring(header: Header, label: str) -> Scoring:
    text = " ".join(
        [*header["162"], *header["XXS"], *(code + v for code in header if code[:2] == "BB" for v in header[code])]
    )
    given = {code: float(value) for code, value in re.findall(r"([A-Z]+)[\s=]*([0-9]*\.?[0-9]+)", text.upper())}
    points: dict[str, float] = {}
    for name, codes in _POINTS.items():
        values = {given[code] for code in codes if code in given}
        if len(values) > 1 or (name == "absence" and any(values)):
            raise InputError(
                f"{label} scores by colour, or scores byes and forfeits unlike games, which halfpoint can't follow. "
                "Remove those points from its header, and give the scoring with --rules."
            )
        points |= dict.fromkeys([name] if values and name != "absence" else [], max(values, default=0))
    if header["XXS"]:
        points.setdefault("bye", 1)  # there it doesn't follow a win
    if points.get("bye") == points.get("win", 1):
        del points["bye"]
    try:
        return Scoring(**points)
    except InputError as error:
        raise InputError(f"{label}: {error}") from error


def tiebreaks_in(header: Header, label: str, known: Mapping[str, str]) -> tuple[str, ...]:
    """Read the tie-breaks, as far as the first that is not `known`."""
    listed = "".join([*header["212"], *header["202"]][:1]).upper().replace("-", "/")
    codes = [code for code in re.split(r"[\s,]+", listed) if code not in ("", "PTS", "MPTS")]
    supported = list(takewhile(known.__contains__, codes))
    if len(supported) < len(codes):
        notify(
            "rules", f"{label} lists the tie-break {codes[len(supported)]}, which is unknown here, so ties stop there."
        )
    return tuple(dict.fromkeys(known[code] for code in supported))
