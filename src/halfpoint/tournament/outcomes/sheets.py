"""Each player's games over the board, real and simulated, as FIDE counts them: 1, ½ or 0, whatever the event awards."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import SIDES, outcomes, played, players_in, text_in
from halfpoint.data.ledger import numbered
from halfpoint.tournament.simulation.games import NOT_PLAYED, Games

NOBODY = -1


@dataclass(frozen=True, eq=False)
class Sheet:
    """Arrays (player, slot, lane), with each player's games in order. One that never differs has one lane."""

    opponent: np.ndarray
    half_points: np.ndarray  # 0 against NOBODY


def real_games(event: Event) -> Games:
    """Those decided over the board, by round. Forfeits, byes, armageddons and play-offs are left out."""
    return _as_games(played(event.games), event.players)


def rated_sheets(event: Event) -> list[Sheet]:
    """The real games that FIDE rates. Among the opponents, the `leavers` are numbered on after the players."""
    everyone, players = (*event.players, *leavers(event)), len(event.players)
    sheets = sheets_of([_as_games(_rated_games(event), everyone)], len(everyone))
    return [Sheet(each.opponent[:players], each.half_points[:players]) for each in sheets]


def leavers(event: Event) -> list[str]:
    """Those who withdrew and are no longer ranked, after games that still count for rating."""
    return sorted(players_in(_played_but_annulled(event)) - set(event.players))


def _played_but_annulled(event: Event) -> pd.DataFrame:
    games, key = event.games, ["round", *SIDES]
    annulled = games[games["status"] == "annulled"]
    return annulled if annulled.empty else played(event.as_read.games).merge(annulled[key].drop_duplicates(), on=key)


def _rated_games(event: Event) -> pd.DataFrame:
    """Without any that the file calls unrated, or that a match had once it was decided."""
    games = played(event.games)
    if len(annulled := _played_but_annulled(event)):
        games = pd.concat([games, annulled], ignore_index=True)
    games = games[text_in(games, "rated").str.lower() != "false"]
    if event.format == "match" and event.rounds and not event.shape.teams:
        games = games[~_after_the_decision(games.sort_values("round", kind="stable"), event).reindex(games.index)]
    return games


def _as_games(games: pd.DataFrame, players: Sequence[str]) -> Games:
    games = games.sort_values("round", kind="stable")
    white, black = numbered(games, players).T[..., None]
    return Games(games["round"].to_numpy(float, na_value=np.nan), white, black, outcomes(games)[:, None])


def _after_the_decision(games: pd.DataFrame, event: Event) -> pd.Series:
    gain = (1 - outcomes(games)) * np.where(games["white"] == event.players[0], 1, -1)
    left = (event.rounds or 0) - games["round"].fillna(1).to_numpy(int) + 1
    return pd.Series(abs(gain.cumsum() - gain) > left, games.index)


def sheets_of(games: Sequence[Games], players: int) -> list[Sheet]:
    """One for each set of games whose players never differ, and then one for all the rest."""
    games = [each for each in games if len(each.outcome)]
    paired = [each for each in games if each.white.shape[1] > 1]
    if not paired:
        return [_of_listed(each, players) for each in games]
    return [*(_of_listed(each, players) for each in games if each not in paired), _of_paired(paired, players)]


def _of_listed(games: Games, players: int) -> Sheet:
    who = np.hstack([games.white, games.black])
    slot = pd.Series(who.ravel()).groupby(who.ravel()).cumcount().to_numpy().reshape(who.shape)
    opponents, half_points = _by_side(games)
    sheet = _blank((players + 1, slot.max() + 1), opponents.shape[2], half_points.shape[2])
    sheet.opponent[who.T, slot.T], sheet.half_points[who.T, slot.T] = opponents, half_points
    return Sheet(sheet.opponent[:-1], sheet.half_points[:-1])


def _of_paired(steps: Sequence[Games], players: int) -> Sheet:
    lanes = steps[0].outcome.shape[1]
    sheet = _blank((players + 1, len(steps)), lanes, lanes)  # with a last row for NOBODY
    for slot, games in enumerate(steps):
        seats = np.array([games.white, games.black], np.intp) * (len(steps) * lanes) + (slot * lanes + np.arange(lanes))
        sheet.opponent.ravel()[seats], sheet.half_points.ravel()[seats] = _by_side(games)
    return Sheet(sheet.opponent[:-1], sheet.half_points[:-1])


def _blank(shape: tuple[int, int], opponent_lanes: int, lanes: int) -> Sheet:
    return Sheet(np.full((*shape, opponent_lanes), NOBODY, np.int32), np.zeros((*shape, lanes), np.int8))


def _by_side(games: Games) -> tuple[np.ndarray, np.ndarray]:
    """The opponents and the half-points (side, game, lane)."""
    opponents, outcome = np.array([games.black, games.white], np.int32), games.outcome.astype(np.int8, copy=False)
    half_points = np.array([2 - outcome, outcome])
    if (is_played := outcome != NOT_PLAYED).all():
        return opponents, half_points
    return np.where(is_played, opponents, NOBODY), half_points * is_played


def joined(sheets: Sequence[Sheet], players: np.ndarray) -> Sheet:
    """As one, for only these players."""

    def side_by_side(parts: list[np.ndarray], dtype: type) -> np.ndarray:
        lanes = max((part.shape[2] for part in parts), default=1)
        own = [np.broadcast_to(part[players], (len(players), part.shape[1], lanes)) for part in parts]
        return np.concatenate([np.empty((len(players), 0, lanes), dtype), *own], axis=1)

    opponents, half_points = [each.opponent for each in sheets], [each.half_points for each in sheets]
    return Sheet(side_by_side(opponents, np.int32), side_by_side(half_points, np.int8))
