"""The matches whose teams are known: the chance of each final score, summed exactly over their boards."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats.teams.matches import in_matches
from halfpoint.data.games import SIDES
from halfpoint.data.ledger import numbered
from halfpoint.data.squads import BOARD, BOARD_NUMBERS, GAME_POINTS, LEAD_RANGE, TEAMS
from halfpoint.system.errors import InputError
from halfpoint.tournament.formats.teams.line_ups import NO_PLAYER, SAMPLES, LineUps
from halfpoint.tournament.odds import PANEL, Odds, possible_games
from halfpoint.tournament.ranking.cards import endings
from halfpoint.tournament.simulation.games import NOT_PLAYED, Games
from halfpoint.tournament.simulation.pending import Pending, rolled, rows_of_next_round

SCENARIOS = 4_000  # at least, of a posterior draw with its line-ups
FOR_A_WHAT_IF = 8  # times as many, since a draw is then weighted by the result


def leads(boards: int) -> np.ndarray:
    """The ways that a match can end, best first for the team with White on the first board: its lead in half-points."""
    return np.arange(2 * boards, -2 * boards - 1, -1)


class _Game(NamedTuple):
    """A listed game of a match."""

    white_team: str
    players: tuple[str, str]
    board: int  # counting from 0, or -1 if it is not known
    pending_row: int  # among the pending games, or -1 if it is over


class _BoardLeft(NamedTuple):
    """From the side of the team that is named first. Each value is for every scenario, or there is one for each."""

    chances: np.ndarray  # (outcome, scenario)
    first: np.ndarray
    second: np.ndarray
    first_has_white: np.ndarray | bool

    @property
    def is_empty(self) -> bool:
        """Whether neither team can fill it."""
        return bool(np.all((self.first == NO_PLAYER) & (self.second == NO_PLAYER)))


@dataclass(frozen=True)
class Scores:
    chances: np.ndarray  # (match, way, draw), given what is assumed
    total: np.ndarray  # of both teams' half-points in each match, which is less where neither fills a board
    log_likelihood: np.ndarray  # of all that is assumed, under each draw


class Boards:
    """Prices the boards of matches: by their games where those are listed, and otherwise by drawn line-ups."""

    def __init__(self, event: Event, odds: Odds) -> None:
        as_ranked, games = event.as_ranked, event.games
        self.line_ups, self.colours, self._odds = LineUps(event), np.array(list(event.shape.colours)) == "W", odds
        self._next, last = as_ranked.reached + 1, max(event.rounds or 0, as_ranked.reached + 1)
        everyone = possible_games(event, event.players, event.players, odds.columns_read).assign(status="pending")
        self._of_pairs = [
            odds.of_pairs(seats, range(1, last + 1)) for seats in _by_board(everyone, len(self.colours), odds)
        ]
        games = in_matches(games)
        self.pending, self._listed = games[games["status"] == "pending"], _by_round_and_team(games)
        self.of_pending = odds.chances(self.pending.assign(colours_known=True))
        self._pending_players = numbered(self.pending, event.players)

    def chances(
        self,
        first: np.ndarray,
        second: np.ndarray,
        boards: np.ndarray,
        draws: np.ndarray,
        number: int,
        away: bool = False,
    ) -> np.ndarray:
        """The first players' (board, lane) chances of a win, a draw and a loss: (board, outcome, lane).

        Their team has White on the top board, unless it is `away`.
        """
        is_black = self.colours[boards] == away
        white, black = first.astype(np.intp), second.astype(np.intp)
        white[is_black], black[is_black] = second[is_black], first[is_black]
        if len(self._of_pairs) == 1:
            chances = np.require(self._of_pairs[0](white, black, draws, number), requirements="W")
        else:
            chances = np.empty((len(boards), 3, len(draws)))
            for board in np.unique(boards):
                here = boards == board
                chances[here] = self._of_pairs[board](white[here], black[here], draws, number)
        chances[is_black] = chances[is_black, ::-1]
        if min(first.min(initial=0), second.min(initial=0)) == NO_PLAYER:
            lacks_first, lacks_second = first == NO_PLAYER, second == NO_PLAYER
            by_default = lacks_first | lacks_second
            outcome = 1 + lacks_first[by_default] - lacks_second[by_default]
            chances.transpose(0, 2, 1)[by_default] = np.eye(3)[outcome]
        return chances

    def roll(
        self, pairs: np.ndarray, draws: np.ndarray, number: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, Callable[[], Games]]:
        """The half-points of the teams (side, match, lane), of which the first has White on the top board; and a way
        to get their games."""
        first, second = (self.line_ups.draw(teams, rng).reshape(-1, len(draws)) for teams in pairs)
        chances = self.chances(first, second, boards := np.arange(len(first)) % len(self.colours), draws, number)
        dice = rng.random(first.shape)
        lost = (dice >= chances[:, 0]).astype(np.int8) + (dice >= 1 - chances[:, 2])
        halves = np.array([2 - lost, lost]) * ((first != NO_PLAYER) | (second != NO_PLAYER))
        totals = halves.reshape(2, -1, len(self.colours), len(draws)).sum(axis=2, dtype=np.int16)
        return totals, lambda: as_games(number, _from_white(first, second, lost, self.colours[boards, None]))

    def roll_listed(self, match: dict, draws: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """White, Black and the outcome (3, board, lane) on the boards that are left; and the first team's lead."""
        left = list(self._left_in(match, draws, rng))
        outcome = rolled(np.array([board.chances for board in left]).reshape(-1, 3, len(draws)), rng)
        first, second, has_white = np.zeros((3, *outcome.shape), np.int32)
        for at, board in enumerate(left):
            first[at], second[at], has_white[at] = board.first, board.second, board.first_has_white
        return _from_white(first, second, outcome, has_white), 2 * (1 - outcome).sum(axis=0)

    def scores(self, matches: pd.DataFrame) -> Scores:
        ways, size, rng = leads(len(self.colours)), self._odds.size, np.random.default_rng(0)
        chances, totals, log_likelihood = np.zeros((len(matches), len(ways), size)), [], np.zeros(size)
        for at, match in enumerate(matches.to_dict("records")):
            repeats = -(-SCENARIOS // size) * (FOR_A_WHAT_IF if match["assumed"] else 1)
            by_lead, empty = self._so_far(match), 0
            for board in self._left_in(match, np.arange(size).repeat(repeats), rng):
                by_lead, empty = _with_board(by_lead, board.chances), empty + board.is_empty
            by_lead = by_lead.reshape(len(ways), size, -1).mean(axis=2) * self._is_allowed(match)[:, None]
            likelihood = by_lead.sum(axis=0)
            if not likelihood.all():
                by_lead = by_lead + 1e-200 * by_lead.mean(axis=1, keepdims=True)  # for a draw that has no weight
            if not likelihood.any():
                raise InputError(f"What is assumed of {match['white']} - {match['black']} has no chance at all.")
            chances[at] = by_lead / by_lead.sum(axis=0)
            log_likelihood += np.log(likelihood + 1e-300)
            totals.append(sum(match[name] for name in GAME_POINTS) + 2 * (match["boards_left"] - empty))
        return Scores(chances, np.array(totals, np.int16), log_likelihood)

    def given_what_is_assumed(self, matches: pd.DataFrame) -> np.ndarray:
        """The mean chances (game, outcome) of the `pending` games, where each match ends within its range."""
        means, rng = self.of_pending.mean(axis=2), np.random.default_rng(0)
        for match in matches[matches["assumed"]].to_dict("records"):
            left = [board.chances for board in self._left_in(match, np.arange(self._odds.size), rng)]
            so_far, is_allowed = self._so_far(match), self._is_allowed(match)
            for at, (row, is_first) in enumerate(self._pending_in(match)):
                by_others = reduce(_with_board, left[:at] + left[at + 1 :], so_far)
                joint = left[at] * [_with_board(by_others, sure)[is_allowed].sum(axis=0) for sure in np.eye(3)]
                if (possible := joint.sum(axis=0) > 0).any():
                    given = joint[:, possible] / joint[:, possible].sum(axis=0)
                    means[row] = given.mean(axis=1)[:: 1 if is_first else -1]
        return means

    def _so_far(self, match: dict) -> np.ndarray:
        """The chance of each lead (way, 1) before the boards that are left."""
        white, black = (match[name] for name in GAME_POINTS)
        return (leads(len(self.colours)) == white - black).astype(float)[:, None]

    def _is_allowed(self, match: dict) -> np.ndarray:
        ways, (least, most) = leads(len(self.colours)), (match[name] for name in LEAD_RANGE)
        return (least <= ways) & (ways <= most)

    def _listed_in(self, match: dict) -> list[_Game]:
        keys = [] if pd.isna(match["round"]) else [(match["round"], match[side]) for side in SIDES]
        return [game for key in keys for game in self._listed.get(key, ())]

    def _pending_in(self, match: dict) -> list[tuple[int, bool]]:
        """Each game's position in `pending`, and whether the team that is named first has White in it."""
        games = [game for game in self._listed_in(match) if game.pending_row >= 0]
        return [(game.pending_row, game.white_team == match["white"]) for game in games]

    def _left_in(self, match: dict, draws: np.ndarray, rng: np.random.Generator) -> Iterator[_BoardLeft]:
        """Each board that is still to be decided, with a scenario for each of these draws."""
        teams, number = (match["white"], match["black"]), self._next if pd.isna(match["round"]) else match["round"]
        listed, pending = self._listed_in(match), self._pending_in(match)
        for row, is_first in pending:
            way = 1 if is_first else -1
            first, second = self._pending_players[row][::way]
            yield _BoardLeft(self.of_pending[row][::way].take(draws, axis=1), first, second, is_first)

        unlisted = np.array(sorted(set(range(len(self.colours))) - {game.board for game in listed}), int)
        if not len(unlisted := unlisted[: match["boards_left"] - len(pending)]):
            return
        busy = {name for game in listed for name in game.players}
        samples = (self.line_ups.sample(team, len(unlisted), busy) for team in teams)
        first, second = (own[_spread(len(draws), rng)].T for own in samples)
        has_white = self.colours[unlisted, None]
        if match["colours_known"]:
            chances = self.chances(first, second, unlisted, draws, number)
        else:
            either = [self.chances(first, second, unlisted, draws, number, away) for away in (False, True)]
            chances = np.where(at_home := _half_of(draws, rng), *either)
            has_white = has_white == at_home
        yield from map(_BoardLeft, chances, first, second, has_white)


class PendingMatches(Pending):
    def __init__(self, matches: pd.DataFrame, boards: Boards, as_ranked: Event) -> None:
        scores, self.leads = boards.scores(matches), leads(len(boards.colours))
        self.total, self._boards = scores.total, boards
        outcome = (1 - np.sign(self.leads)).astype(np.int8)
        score, swapped = endings(as_ranked.rules.scoring)[1][:, outcome], np.zeros(len(outcome), bool)
        upcoming = rows_of_next_round(matches, as_ranked.games)
        is_open = np.sign(matches[LEAD_RANGE].to_numpy()[upcoming]) @ [-1, 1] > 0
        super().__init__(matches, scores.chances, outcome, score, swapped, upcoming[is_open])

    def game_points(self, ways: np.ndarray) -> np.ndarray:
        """In half-points (side, match, lane)."""
        lead, total = self.leads.astype(np.int16).take(ways), self.total[:, None]
        return np.array([total + lead, total - lead]) // 2

    def between_players(self) -> tuple[pd.DataFrame, np.ndarray]:
        return self._boards.pending, self._boards.given_what_is_assumed(self.games)

    def details(self) -> dict[str, object]:
        """Each match's score so far, and the chance of each final one, likeliest first."""
        scores = []
        for total, chances in zip(self.total.tolist(), self.by_way, strict=True):
            likely = [way for way in np.argsort(-chances, kind="stable") if chances[way] > 0]
            ends = (((total + lead) / 4, (total - lead) / 4) for lead in self.leads[likely].tolist())
            scores.append(
                {f"{white:g}-{black:g}": float(p) for (white, black), p in zip(ends, chances[likely], strict=True)}
            )
        white, black = self.games[GAME_POINTS].to_numpy().T / 2
        rest = {name: self.games[name].to_numpy() for name in ("boards_left", "assumed")}
        return {"white_points": white, "black_points": black, **rest, "scores": pd.Series(scores, dtype=object)}


def _by_round_and_team(games: pd.DataFrame) -> dict[tuple[int, str], list[_Game]]:
    """The games in which each team has White."""
    is_pending = (games["status"] == "pending").to_numpy()
    rows, boards = np.where(is_pending, is_pending.cumsum() - 1, -1), games[BOARD].fillna(0).to_numpy(int) - 1
    players = zip(games["white"].tolist(), games["black"].tolist(), strict=True)
    listed = list(map(_Game, games[TEAMS[0]].tolist(), players, boards.tolist(), rows.tolist()))
    return {key: [listed[at] for at in own] for key, own in games.groupby(["round", TEAMS[0]]).indices.items()}


def _by_board(games: pd.DataFrame, boards: int, odds: Odds) -> list[pd.DataFrame]:
    """These games on each board, if its number bears on their chances; or else just once."""
    columns, some = games.columns.intersection(BOARD_NUMBERS), odds.take(np.arange(min(odds.size, 3)))
    on_each = [games.assign(**dict.fromkeys(columns, board)) for board in range(1, boards + 1)]
    on_each = [each.astype(games.dtypes[columns].to_dict()) for each in on_each]
    chances = some.chances(pd.concat([each.head(PANEL) for each in on_each], ignore_index=True)).reshape(boards, -1)
    return [games] if np.allclose(chances, chances[0], rtol=0, atol=1e-12) else on_each


def _from_white(first: np.ndarray, second: np.ndarray, outcome: np.ndarray, first_has_white: np.ndarray) -> np.ndarray:
    """White, Black and the outcome. A board that a team can't fill is not played."""
    games = np.where(first_has_white, [first, second, outcome], [second, first, 2 - outcome])
    games[2][(first == NO_PLAYER) | (second == NO_PLAYER)] = NOT_PLAYED
    return games


def as_games(number: float, boards: np.ndarray) -> Games:
    return Games.of_round(number, boards[0], boards[1], boards[2])


def _spread(scenarios: int, rng: np.random.Generator) -> np.ndarray:
    """A line-up for each. Many take them evenly, and few at random."""
    return rng.permutation(scenarios) % SAMPLES if scenarios >= SCENARIOS else rng.integers(SAMPLES, size=scenarios)


def _half_of(draws: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (np.arange(len(draws)) + rng.integers(2)) % 2 == 0


def _with_board(by_lead: np.ndarray, board: np.ndarray) -> np.ndarray:
    """A win adds two half-points to the lead, which is two ways nearer the first."""
    win, draw, loss = board
    after = by_lead * draw
    after[:-2] += by_lead[2:] * win
    after[2:] += by_lead[:-2] * loss
    return after
