"""Which games are priced by their position or by hand, and the odds that do so."""

import os
from functools import cache

import pandas as pd

from halfpoint.data.cleaning.statuses import examples
from halfpoint.data.event import Event, with_games
from halfpoint.data.games import MATE, SET_BY_HAND, numbers_in, text_in
from halfpoint.data.load import load
from halfpoint.data.results import PENDING
from halfpoint.data.speeds import CLASSICAL
from halfpoint.inference import runner
from halfpoint.inference.fit import Fit
from halfpoint.inference.settings import FitSettings
from halfpoint.models.building.registry import find
from halfpoint.models.priors.widths import centre
from halfpoint.studies.forecast.in_play.by_hand import Chances, with_chances
from halfpoint.system.errors import InputError
from halfpoint.system.notices import collecting, notify
from halfpoint.tournament.board_odds import BoardOdds, how_priced
from halfpoint.tournament.odds import Odds


def with_boards_priced(event: Event, engine: str | os.PathLike[str] | None, chances: Chances | None) -> Event:
    """With the engine's evals and the given chances, and a notice for each game under way that has neither."""
    if "ply" not in event.games and "eval" not in event.games and not chances:
        return event
    with collecting() as notices:
        games = with_chances(event.games, event.players, chances or {})
        is_open = (games["result"] == PENDING) & numbers_in(games, SET_BY_HAND[0]).isna()
        begun = is_open & (numbers_in(games, "ply") > 0)
        games = games.assign(eval=_evals_in_pawns(games, is_open))
        _check_are_pawns(games[is_open])
        games = _with_clocks_in_seconds(games, begun)
        if engine:
            games = _with_engine_evals(games, begun, engine)
        _notify_of_pricing(games[is_open], begun[is_open], event.speed, has_engine=bool(engine))
    return with_games(event, games, notices)


def _check_are_pawns(games: pd.DataFrame) -> None:
    if len(too_large := games[games["eval"].abs() > MATE]):
        raise InputError(
            f"An eval is in pawns, with {MATE:g} for mate, but these are larger: {examples(too_large, most=4)}. "
            "If the evals are in centipawns, divide them by 100."
        )


def _with_engine_evals(games: pd.DataFrame, begun: pd.Series, engine: str | os.PathLike[str]) -> pd.DataFrame:
    """For the games under way whose latest move has no eval."""
    from halfpoint.studies.forecast.in_play.engine import evals_by

    is_current = games["eval"].notna() & ~(numbers_in(games, "eval_age") > 0)
    if not (wanted := begun & ~is_current & (text_in(games, "live_moves") != "")).any():
        return games
    answers = evals_by(engine, games[wanted]).reindex(games.index)
    ended = text_in(answers, "on_the_board").where(wanted, text_in(games, "on_the_board"))
    return games.assign(eval=answers["eval"].fillna(games["eval"]), on_the_board=ended)


def _notify_of_pricing(games: pd.DataFrame, begun: pd.Series, speed: str, has_engine: bool) -> None:
    """Of the games that have neither a result nor chances set by hand."""
    has_eval = games["eval"].notna()
    if len(over := games[text_in(games, "on_the_board") != ""]):
        notify("boards", f"Over on the board, though no result is given yet: {examples(over, most=4)}.")
    as_unstarted = {
        "for want of a recent eval" + ("" if has_engine else ", which --engine gives"): games[begun & ~has_eval],
        "since an eval needs its half-move, in a column ply": games[~begun & has_eval],
    }
    for reason, some in as_unstarted.items():
        if len(some):
            hint = " --chances sets a game by hand." if (some["status"] == "pending").any() else ""
            notify("boards", f"Priced as unstarted, {reason}: {examples(some, most=4)}.{hint}")
    if len(fast := games[begun & has_eval & ((games["status"] != "pending") | (speed != CLASSICAL))]):
        notify(
            "boards",
            "The model of games in play learnt from classical ones. In faster games an edge is lost more often than "
            f"it allows: {examples(fast, most=4)}.",
        )


def _evals_in_pawns(games: pd.DataFrame, is_open: pd.Series) -> pd.Series:
    """A table may have them as +1,5, or a mate as #3 or -M3."""
    written = text_in(games, "eval").str.strip().str.replace("−", "-")
    mates = written[written.str.fullmatch(r"(?i)[-+]?[#m][-+]?[1-9]\d*")]
    evals = pd.to_numeric(written.str.replace(",", "."), errors="coerce").astype(float)
    evals = evals.fillna(MATE * (1 - 2 * mates.str.contains("-")))
    if (unread := is_open & evals.isna() & (written != "")).any():
        notify("boards", f"Can't read the eval '{written[unread].iloc[0][:20]}'. Write pawns for White, or like #-3.")
    return evals


def _with_clocks_in_seconds(games: pd.DataFrame, begun: pd.Series) -> pd.DataFrame:
    """A table may have them as 1:30:56."""
    for column in games.columns.intersection(["white_clock", "black_clock"]):
        written = text_in(games, column).str.strip()
        as_time = pd.to_timedelta(written.where(written.str.fullmatch(r"\d\d?:\d\d:\d\d")), errors="coerce")
        seconds = numbers_in(games, column).fillna(as_time.dt.total_seconds())
        if (unread := begun & seconds.isna() & (written != "")).any():
            notify(
                "boards", f"Can't read the {column} '{written[unread].iloc[0][:20]}'. Write seconds, or like 1:30:56."
            )
        games = games.assign(**{column: seconds})
    return games


def following_the_boards(odds: Odds, event: Event) -> Odds:
    priced = how_priced(event.games) if "eval" in event.games or SET_BY_HAND[0] in event.games else {}
    if not priced or not (priced["in_play"] | priced["by_hand"]).any():
        return odds
    return BoardOdds(odds, _in_play() if priced["in_play"].any() else None)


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
    return runner.run(fixed, load(pd.DataFrame(position), event="*"), FitSettings("map"))
