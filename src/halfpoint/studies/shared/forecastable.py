"""Whether a model can forecast an event: all that it reads must be known for the games to come."""

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats.table import format_of
from halfpoint.data.games import CHOSEN_AT_THE_BOARD, KNOWN_ONLY_AFTERWARDS, SCORING, SIDES, last_round, pairings
from halfpoint.data.own_columns import kind_of, trait_of
from halfpoint.data.so_far.columns import with_standings
from halfpoint.data.squads import BOARD_NUMBERS
from halfpoint.models.building.bound_model import structure_on
from halfpoint.models.building.design import DERIVED
from halfpoint.models.building.model import Model, in_zoo
from halfpoint.system.errors import InputError, listing
from halfpoint.system.notices import notify
from halfpoint.tournament.simulate import check_playable

_SIMULATED = {*SIDES, "white_rating", "black_rating", "round"}  # which any pairing has
_SCHEDULED = {"date", "event", "site", "year", "time_control", "minutes", "increment", "increment_code"}
_OTHERWISE_HANDLED = {*KNOWN_ONLY_AFTERWARDS, *CHOSEN_AT_THE_BOARD}


def hindsight(model: Model, event: Event) -> list[str]:
    """The columns that a model reads which are known only once a game is over."""
    return [column for column in structure_on(model, event).needs if column in KNOWN_ONLY_AFTERWARDS]


def check_forecastable(model: Model, event: Event) -> None:
    check_model(model, event)
    check_playable(event)
    with_standings(event, structure_on(model, event).needs)  # which refuses an event that can't give them
    check_own_columns(model, event, simulated=has_games_to_pair(event))


def check_model(model: Model, event: Event) -> None:
    if "eval" in structure_on(model, event).needs and in_zoo(model):
        raise InputError(
            f"{model.name} prices the games in play by itself. Give --model for the rest, such as 'davidson'."
        )
    if late := hindsight(model, event):
        raise InputError(
            f"{model.name} can't forecast: it needs {listing(late)}, which is known only once a game is over. "
            "Use it with `fit` to describe games, and forecast with a model such as 'davidson'."
        )


def own_columns(model: Model, event: Event) -> list[str]:
    """Those that it reads from the games as they stand in the file."""
    given = _SIMULATED | _OTHERWISE_HANDLED | set(BOARD_NUMBERS if event.has_matches else ())
    derived = DERIVED.keys() - {"rating_dif"}.intersection(event.games)
    return [name for name in structure_on(model, event).needs if name in event.games and name not in given | derived]


def check_own_columns(model: Model, event: Event, simulated: bool = False) -> None:
    """`simulated` says that some games to come are paired only within a simulation."""
    for column in own_columns(model, event):
        kind = kind_of(_scheduled(event.games), column)
        if simulated and kind not in ("event", "player"):
            raise InputError(
                f"{model.name} reads the column '{column}', which a game that is not yet paired doesn't have. Work it "
                "out in the model, from games.round, the ratings, or columns such as white_NAME and black_NAME that "
                "are fixed for each player."
            )
        if kind == "game" and column not in _SCHEDULED and not {column, trait_of(column)} & set(model.known_ahead):
            raise InputError(
                f"{model.name} reads the column '{column}', which is not fixed for each player, pair or round, and so "
                "may hold results that a game to come can't know. If it is known before the games are played, declare "
                f'the model with @hp.model(known_ahead=["{trait_of(column)}"], ...).'
            )


def _scheduled(games: pd.DataFrame) -> pd.DataFrame:
    return games[games["status"].isin(SCORING)]


def pairs_in_simulations(event: Event) -> bool:
    """Whether a forecast from its start would make its own pairings or line-ups."""
    return event.has_matches or format_of(event.shape).paired_by_results


def has_games_to_pair(event: Event) -> bool:
    """Or line-ups to draw."""
    if event.has_matches:
        return bool(event.as_ranked.counts["pending"]) or event.reached < (event.rounds or 0)
    return format_of(event.shape).paired_by_results and last_round(pairings(event.games)) < (event.rounds or 0)


def notify_of_constant_columns(model: Model, event: Event) -> None:
    """Name each column that has had one value so far, and that some games to come don't give."""
    listed = _scheduled(event.as_read.games)
    lacks_games = len(listed) < len(_scheduled(event.games)) or last_round(listed) < (event.rounds or 0)
    for column in own_columns(model, event):
        is_constant = column in listed and column not in _SCHEDULED and listed[column].nunique() == 1
        if is_constant and (lacks_games or listed[column].hasnans):
            notify(
                "columns",
                f"{model.name} reads the column '{column}', which is {listed[column].dropna().iloc[0]} in every game "
                "so far, and is taken to stay so. If it changes, list the games to come with their values.",
            )
