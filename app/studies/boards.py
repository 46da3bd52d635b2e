"""Which games are priced by their position or by hand, and the odds that do so."""

import os
from functools import cache

import pandas as pd

from halfpoint.data.by_hand import Chances, with_chances
from halfpoint.data.cleaning.statuses import examples
from halfpoint.data.event import Event, with_games
from halfpoint.data.games import SET_BY_HAND, numbers_in, text_in
from halfpoint.data.load import load
from halfpoint.data.results import PENDING
from halfpoint.data.speeds import CLASSICAL
from halfpoint.inference import runner
from halfpoint.inference.fit import Fit
from halfpoint.models.registry import find
from halfpoint.models.widths import centre
from halfpoint.studies.engine import evals_by
from halfpoint.tournament.board_odds import BoardOdds, how_priced
from halfpoint.tournament.odds import Odds


def with_boards_priced(event: Event, engine: str | os.PathLike[str] | None, chances: Chances | None) -> Event:
    """With the engine's evals and the given chances, and a notice for each game under way that has neither."""
    if "ply" not in event.games and "eval" not in event.games and not chances:
        return event
    notices: list[str] = []
    games = with_chances(event.games, event.players, chances or {}, notices)
    is_open = (games["result"] == PENDING) & numbers_in(games, SET_BY_HAND[0]).isna()
    begun, evals = is_open & (numbers_in(games, "ply") > 0), numbers_in(games, "eval")
    is_classical = (games["status"] == "pending") & (event.speed == CLASSICAL)

    if engine and (wanted := begun & is_classical & evals.isna() & (text_in(games, "live_moves") != "")).any():
        evals = evals.fillna(evals_by(engine, games[wanted], notices))
    reasons = {
        "since the model of games in play knows classical ones only": begun & ~is_classical,
        "for want of a recent eval" + ("" if engine else ", which --engine gives"): begun & is_classical & evals.isna(),
        "since an eval needs its half-move, in a column ply": is_open & ~begun & evals.notna(),
    }
    notices += [
        f"Priced as unstarted, {reason}: {examples(games[which], most=4)}."
        + " --chances sets a game by hand." * bool((games["status"][which] == "pending").any())
        for reason, which in reasons.items()
        if which.any()
    ]
    return with_games(event, games.assign(eval=evals.where(is_classical | ~is_open)), notices)


def following_the_boards(odds: Odds, event: Event) -> Odds:
    priced = how_priced(event.games) if "eval" in event.games or SET_BY_HAND[0] in event.games else {}
    if not priced or not (priced["in_play"] | priced["by_hand"]).any():
        return odds
    return BoardOdds(odds, _in_play() if priced["in_play"].any() and event.speed == CLASSICAL else None)


@cache
def _in_play() -> Fit:
    """With each prior at its centre: the estimates' errors are small beside a game's own uncertainty."""
    model = find("in-play")
    fixed = model.with_priors({name: centre(prior) for name, prior in model.priors.items()})
    position = {
        "white": ["White"],
        "black": "Black",
        "result": PENDING,
        "ply": 0,
        "eval": 0,
        "white_clock": 0,
        "black_clock": 0,
    }
    return runner.run(fixed, load(pd.DataFrame(position), event="*"), "map")
