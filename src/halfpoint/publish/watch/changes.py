"""What has to change in an event for a new fit to be due, or a new forecast."""

from halfpoint.data.event import Event
from halfpoint.data.games import CHOSEN_AT_THE_BOARD, POSITION, games_digest, numbers_in, played


def results_of(event: Event) -> tuple[object, ...]:
    """All that a fit rests on: every column of the played games, the pairings, and what sets the priors."""
    games = event.games
    return (
        games_digest(played(games).replace("", None).dropna(axis=1, how="all")),
        games_digest(games[["round", "white", "black", "result", "status", "white_rating", "black_rating"]]),
        sorted(event.players),
        event.ratings.dropna().to_dict(),
        event.careers.sort_index().to_csv(),
        event.speed,
        event.rules,
        event.shape,
        event.as_read.seeding,
        [(phase.weight, phase.qualify, *map(results_of, phase.events)) for phase in event.phases],
    )


def state_of(event: Event, every_move: bool) -> tuple[object, ...]:
    """All that a forecast rests on."""
    # A relay fills these in as a game goes on.
    of_the_moves = {*CHOSEN_AT_THE_BOARD, "turns", "termination", "last_move_at", "created_at", "currentposition"}
    games = event.games.drop(columns=list(of_the_moves), errors="ignore").replace("", None).dropna(axis=1, how="all")
    return (
        results_of(event),
        games_digest(games),
        _boards(event, every_move),
        event.name,
        event.rapid_ratings,
        event.as_read.withdrawals,
        event.questions,
    )


def _boards(event: Event, every_move: bool) -> list[str]:
    """With no engine, a move that brings no eval changes nothing, unless it is a game's first."""
    games = event.games
    begun = games[(games["result"] == "*") & (numbers_in(games, "ply") > 0)]
    boards = (
        begun.filter([*POSITION, "live_moves"])
        .astype("str")
        .where(numbers_in(begun, "eval").notna() | every_move, axis=0)
    )
    return sorted(map(str, begun[["white", "black"]].join(boards).itertuples(index=False)))
