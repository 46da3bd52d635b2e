"""Who plays on each board, where that is not listed: players from the squad in board order, by how often each has."""

from collections.abc import Collection

import numpy as np

from halfpoint.data.event import Event
from halfpoint.data.games import seats

NO_PLAYER = -1  # on a board that a short squad loses by default
SAMPLES = 240  # equally likely line-ups, among which a team's few distinct ones are repeated


class LineUps:
    """Players are numbered by their place in the event's roster."""

    def __init__(self, event: Event) -> None:
        self.boards, self._number = len(event.shape.colours), {name: at for at, name in enumerate(event.players)}
        gone, self._listed = set(event.as_read.withdrawals.named), event.as_read.seeding.squads.listed
        self._squads = {team: [name for name in own if name not in gone] for team, own in event.squads.items()}
        games = event.games[event.games["status"] == "played"]
        self._played = seats(games, own=["team"]).groupby(["team", "name"]).size().to_dict()
        self.of_teams = np.array([self.sample(team, self.boards) for team in event.as_ranked.players])

    def sample(self, team: str, boards: int, busy: Collection[str] = ()) -> np.ndarray:
        """An array (line-up, board) of those who fill so many boards, without the players who are `busy` on others.

        This is systematic sampling, so each player's share of the sample is their chance of playing. A round that the
        squad shares evenly is added to its games, so that a reserve who has not played yet may. Where too few
        of a squad have been seen, someone as strong as its last player stands in.
        """
        free = [name for name in self._squads[team] if name not in busy]
        squad = self._squads[team]
        stand_in = self._number[squad[-1]] if squad and team not in self._listed else NO_PLAYER
        numbers = np.array([self._number[name] for name in free] + [stand_in] * max(boards - len(free), 0), np.int32)
        if len(free) <= boards:
            return np.tile(numbers, (SAMPLES, 1))
        games = np.array([self._played.get((team, name), 0) for name in free]) + self.boards / len(squad)
        marks = (np.arange(SAMPLES)[:, None] + 0.5) / SAMPLES + np.arange(boards)
        return numbers[np.searchsorted(_chances_of_playing(games, boards).cumsum(), marks)]

    def draw(self, teams: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The players (match, board, lane) of these teams (match, lane)."""
        chosen = teams * SAMPLES + rng.integers(SAMPLES, size=teams.shape)
        return self.of_teams.reshape(-1, self.boards).take(chosen, axis=0).transpose(0, 2, 1)


def _chances_of_playing(games: np.ndarray, boards: int) -> np.ndarray:
    """In proportion to `games`, as far as none passes 1. They add up to `boards`."""
    is_sure = np.zeros(len(games), bool)
    while (chances := np.where(is_sure, 1, games * (boards - is_sure.sum()) / games[~is_sure].sum())).max() > 1:
        is_sure |= chances > 1
    return chances
