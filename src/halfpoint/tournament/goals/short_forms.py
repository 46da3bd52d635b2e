"""Goals that can be written on a command line, such as `points>=7` and `norm:GM`. They are parsed, and never run."""

import operator
import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from halfpoint.data.event import Event
from halfpoint.data.ledger import ledger
from halfpoint.data.speeds import CLASSICAL
from halfpoint.system.errors import InputError
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.goals.goal import Goal
from halfpoint.tournament.outcomes.norm_rules import NORMS
from halfpoint.tournament.outcomes.norms import SMALLEST_FIELD
from halfpoint.tournament.outcomes.reckoning import AT_SEVERAL_SPEEDS, reckoner_of
from halfpoint.tournament.ranking.cards import totals
from halfpoint.tournament.ranking.certainty import CLINCHED, ELIMINATED, OPEN
from halfpoint.tournament.simulation.tally import Finish

NAME = "goal"  # of any that is not in the table
HOW_TO_WRITE = (
    "Write title, top, a norm such as norm:GM (or IM, WGM, WIM), or a comparison such as 'points>=7', 'rank<=3', "
    "'rating>=2800', 'rating_change>0', 'performance>=2700' or 'prize>=10000'. Put a comparison in quotes."
)


class _Sign(NamedTuple):
    holds: Callable[[Any, float], Any]
    words: str


_SIGNS = {
    ">=": _Sign(operator.ge, "at least"),
    "<=": _Sign(operator.le, "at most"),
    ">": _Sign(operator.gt, "over"),
    "<": _Sign(operator.lt, "under"),
    "=": _Sign(operator.eq, "exactly"),
}
_QUANTITIES = {  # and how each is spoken of
    "points": "{} points",
    "rank": "a rank of {}",
    "prize": "a prize of {}",
    "rating": "a rating of {}",
    "rating_change": "a rating change of {}",
    "performance": "a performance of {}",
}
_OF_A_PERSON = ("rating", "rating_change", "performance")
_COMPARISON = re.compile(rf"({'|'.join(_QUANTITIES)}) ?({'|'.join(_SIGNS)}) ?([-+]?[0-9]{{1,12}}(?:\.[0-9]{{1,2}})?)")
_NORM = re.compile(rf"(?i)norm ?: ?({'|'.join(NORMS)})")


def goal_from_text(text: str, event: Event) -> Goal:
    plain = " ".join(text.lower().split())
    for other, usual in {"≥": ">=", "≤": "<=", "==": "=", "½": ".5", "g-c": "g_c", "g c": "g_c"}.items():
        plain = plain.replace(other, usual)
    if norm := _NORM.fullmatch(plain):
        return _norm(norm[1].upper(), event)
    if comparison := _COMPARISON.fullmatch(plain):
        return _comparison(comparison[1], comparison[2], float(comparison[3]), event)
    raise InputError(f"Can't read the goal '{text[:60]}'. {HOW_TO_WRITE}")


def _comparison(quantity: str, sign: str, number: float, event: Event) -> Goal:
    holds, figure, reckoner = _SIGNS[sign].holds, f"{number:.15g}", reckoner_of(event)
    if quantity == "prize" and not event.rules.prizes:
        raise InputError("A goal about prizes needs them. Give them with --prizes, as in 50000,30000.")
    if of_a_person := quantity in _OF_A_PERSON:
        _check_is_rated(event)

    def reached(finish: Finish) -> np.ndarray:
        if quantity == "points":
            return holds(finish.points / event.as_ranked.rules.scoring.per_point, number)
        return holds(finish.place + 1 if quantity == "rank" else getattr(reckoner.of(finish), quantity), number)

    is_unrated = event.ratings.isna() & quantity.startswith("rating")
    return Goal(
        NAME,
        reached,
        words=_QUANTITIES[quantity].format(f"{_SIGNS[sign].words} {figure}"),
        heading=f"{quantity.replace('_', ' ').capitalize()} {sign} {figure}",
        passed_over=tuple(is_unrated.index[is_unrated]),
        statuses=partial(_proved_on_points, holds, number) if quantity == "points" else None,
        reads_games=of_a_person,
        asked=f"{quantity}{sign}{figure}",
        notices=tuple(reckoner.rating_notices()) if of_a_person else (),
    )


def _check_is_rated(event: Event) -> None:
    if event.has_matches:
        raise InputError(
            "In a team event a goal is a team's, such as 'points>=16'. For the players' ratings and norms, "
            "give --outcomes."
        )
    if event.background.faster:
        raise InputError(AT_SEVERAL_SPEEDS)
    if not event.ratings.count():
        raise InputError(f"That goal needs ratings, and {event.name} has none. An event file can give them.")


def _proved_on_points(holds: Callable[[Any, float], Any], number: float, event: Event) -> list[str]:
    """By every score from the points in hand to the most that can be added."""
    ranked = event.as_ranked
    per_point = ranked.rules.scoring.per_point
    if race_of := format_of(ranked).race:
        race = race_of(ranked)
        ranges = zip(race.points, race.bounds()[1], strict=True)
        by_score = [holds(np.arange(least, most + 1) / per_point, number) for least, most in ranges]
    else:  # nothing bounds the games to come, but points in hand are kept
        in_hand = totals(ledger(ranked), ranked.players) / per_point
        by_score = [holds(np.array([least, max(least, number), np.inf]), number) for least in in_hand]
    return [CLINCHED if own.all() else OPEN if own.any() else ELIMINATED for own in by_score]


def _norm(title: str, event: Event) -> Goal:
    _check_is_rated(event)
    reckoner = reckoner_of(event)
    if title not in (norms := reckoner.norms).seekers:
        raise InputError(f"Nobody in {event.name} can make a {title} norm: {_why_no_norm(title, event)}.")
    seekers = norms.seekers[title]
    is_a_norm = norms.in_full[seekers].all()

    def statuses(event: Event) -> list[str]:
        so_far, needed = norms.so_far, norms.points_needed(title)
        proved = np.full(len(event.players), OPEN, object)
        if needed is not None:
            proved[seekers] = np.select([needed == 0, np.isnan(needed)], [CLINCHED, ELIMINATED], OPEN)
        proved[seekers[so_far["reached"][so_far["norm"] == title].to_numpy()]] = CLINCHED
        return proved.tolist()

    article = "an" if title == "IM" else "a"
    return Goal(
        NAME,
        lambda finish: reckoner.of(finish).norm(title),
        words=f"{article} {title} norm" if is_a_norm else f"{article} {title}'s performance",
        heading=f"{title} norm" if is_a_norm else f"{title} performance",
        once_clinched="made",
        passed_over=tuple(np.array(event.players, object)[norms.has_no_use_for(title)]),
        statuses=statuses,
        reads_games=True,
        asked=f"norm:{title}",
        notices=(*reckoner.rating_notices(), *reckoner.norm_notices(seekers)),
    )


def _why_no_norm(title: str, event: Event) -> str:
    if event.speed != CLASSICAL:
        return f"it is {event.speed}, and norms are for classical chess"
    if not reckoner_of(event).norms.has_no_use_for(title).all():
        return f"it has fewer than {SMALLEST_FIELD} players"
    if title.startswith("W"):
        return "no player is known to be a woman without that title. Give sex in an event file, or in white_sex"
    return "everyone has that title, or a higher one"
