"""How many classical games each stage of a knockout has, where no rules say."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from halfpoint.data.basis import ask
from halfpoint.data.cleaning.extra_games import speeds_in
from halfpoint.data.games import PAIR, with_half_points
from halfpoint.data.reading.dates import days_of
from halfpoint.system.errors import plural
from halfpoint.system.notices import notify

LONGEST = 30


def stage_lengths(games: pd.DataFrame, stages: range) -> tuple[int, ...]:
    """Find the lengths that best explain the matches: one for all stages if that does as well.

    A match goes past its length only if it is level, and stops short only if it is decided. Of lengths that do equally
    well, an even one comes first, and then the shortest. A stage to come is like the one before it.
    """
    leads = _leads(games)
    under_way = max(leads, default=0)
    lengths = _best_fitting(leads, stages, _shown_by_clocks_and_dates(games))
    if under_way in (stages.start, stages.stop - 1):
        _ask_if_that_is_all(leads[under_way], under_way, dict(zip(stages, lengths, strict=True)))
    return lengths


def _shown_by_clocks_and_dates(games: pd.DataFrame) -> dict[int, range]:
    """By stage, the lengths that are left. A faster game is of the play-off, and a classical one is not.

    With no clocks, nor is a pair of games that each have a day to themselves, since a play-off has several a day.
    """
    speeds, days, shown = speeds_in(games).to_numpy(), days_of(games).to_numpy(), dict[int, range]()
    for (stage, *_), rows in games.groupby(["round", *PAIR]).indices.items():
        has_its_day = (days[rows] != "") & ~pd.Index(days[rows]).duplicated(keep=False)
        least = max(
            np.cumprod(speeds[rows] == 0).sum(), np.cumprod(has_its_day).sum() // 2 * 2 * np.isnan(speeds[rows]).all()
        )
        most = next(iter(np.flatnonzero(speeds[rows] > speeds[rows[0]])), LONGEST)
        so_far = shown.get(int(stage), range(LONGEST + 1))
        shown[int(stage)] = range(max(so_far.start, least), min(so_far.stop, most + 1))
    return shown


def _best_fitting(leads: dict[int, list[np.ndarray]], stages: range, shown: dict[int, range]) -> tuple[int, ...]:
    under_way = max(leads, default=0)
    possible = sorted(range(1, LONGEST + 1), key=lambda length: (length % 2, length))
    misfit = {
        stage: {
            n: sum(_misfit(lead, n, stage < under_way) for lead in matches) + _against(shown[stage], n)
            for n in possible
        }
        for stage, matches in leads.items()
    }
    best = {stage: [n for n in possible if costs[n] == min(costs.values())] for stage, costs in misfit.items()}
    if throughout := [length for length in possible if all(length in fitting for fitting in best.values())]:
        notify(
            "format",
            f"Each mini-match is taken to have {plural(throughout[0], 'classical game')}. If not, give --match-games.",
        )
        return (throughout[0],) * len(stages)

    lengths: list[int] = []
    for stage in stages:
        fitting = best.get(stage, possible)
        no_shorter = [length for length in fitting if not lengths or length >= lengths[-1]]
        lengths.append(lengths[-1] if lengths and lengths[-1] in fitting else (no_shorter or fitting)[0])
    notify(
        "format",
        f"The stages differ in length, and are taken to have match_games = {lengths} classical games. "
        "If not, and above all for those still to come, give them with --match-games.",
    )
    return tuple(lengths)


def _ask_if_that_is_all(matches: Sequence[np.ndarray], stage: int, lengths: dict[int, int]) -> None:
    """Nothing goes before the first stage, and a final is often longer. There, a match that seems won may go on."""
    length, longer = lengths[stage], lengths[stage] + 2
    is_won_if_short = any(2 * (length - len(lead)) < lead[-1] <= 2 * (longer - len(lead)) for lead in matches)
    if 1 < max(map(len, matches)) <= length and is_won_if_short:
        if_longer = {number: longer if number >= stage else own for number, own in lengths.items()}
        ask(
            "rounds",
            f"A match of round {stage} is won if it has {length} games, but it may have more. "
            f"Say which with --match-games {_as_a_flag(lengths)} or --match-games {_as_a_flag(if_longer)}, "
            "or with --rules.",
        )


def _as_a_flag(lengths: dict[int, int]) -> str:
    each = list(lengths.values())
    return ",".join(map(str, each if len(set(each)) > 1 else each[:1]))


def _leads(games: pd.DataFrame) -> dict[int, list[np.ndarray]]:
    """By stage, each match's lead in half-points after each game. It is NaN from a game with no result on."""
    games = with_half_points(games)
    gain = (games["white_half_points"] - games["black_half_points"]).to_numpy(float)
    gain = gain * np.where(games["white"] == games["_low"], 1, -1)
    leads: dict[int, list[np.ndarray]] = {}
    for (stage, *_), rows in games.groupby(["round", *PAIR]).indices.items():
        leads.setdefault(int(stage), []).append(abs(gain[rows].cumsum()))
    return leads


def _misfit(lead: Sequence[float] | np.ndarray, length: int, is_over: bool) -> float:
    """A match that ends too soon may only lack a game, but one that goes on after it was won can't be."""
    played = len(lead)
    if played > length:
        return 1000 if lead[length - 1] > 0 else 0.5 * np.isnan(lead[length - 1])
    stops_undecided = played < length and not lead[-1] > 2 * (length - played)
    return float(is_over and stops_undecided)


def _against(shown: range, length: int) -> float:
    """A file may give a play-off the classical games' clock, or days of its own, so that only tips the balance."""
    return 100 * (length >= shown.stop) + 0.25 * (length < shown.start)
