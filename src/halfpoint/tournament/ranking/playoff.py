"""Play the rest of a play-off, as faster chess. Each game is as likely to have either colours."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations

import numpy as np

from halfpoint.data.formats.playoff import Game, Verdict, half_points_in, verdict_on
from halfpoint.data.results import PENDING, RESULTS
from halfpoint.data.rules import Stage

# (stage, player, opponent, lane) -> the player's chances of a win and of a draw
type Chances = Callable[[Stage, np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
type Duel = Callable[[np.ndarray, np.ndarray], np.ndarray]  # two players in each lane -> the winner
type Size = tuple[int, ...]  # the numbers of players and of lanes


@dataclass(frozen=True)
class Playoff:
    """One run of the stages over many lanes. Players are numbered as in `names`, which only `games` needs."""

    stages: Sequence[Stage]
    chances: Chances
    rng: np.random.Generator
    games: Sequence[Game] = ()  # those that are listed
    names: Sequence[str] = ()
    in_play: Mapping[tuple[str, str], np.ndarray] = field(default_factory=dict)  # the chances, by White and Black
    scored: np.ndarray | None = None  # (player, lane): where each game's half-points are added, if they are wanted

    def decide(self, tied: np.ndarray) -> np.ndarray:
        """From who is level (player, lane), who is left."""
        left, lanes = tied.copy(), np.arange(tied.shape[1])
        if self.games:
            self._go_on_from(self.games, list(self.in_play), left, lanes)
        else:
            self._play(self.stages, left, lanes)
        return left

    def merits(self, tied: np.ndarray) -> np.ndarray:
        """From who is level (player, lane), how well each does in the whole play-off."""
        scored = np.zeros(tied.shape, np.int32)
        return merit_in_playoff(replace(self, scored=scored).decide(tied), scored)

    def _go_on_from(
        self, games: Sequence[Game], in_play: Sequence[tuple[str, str]], left: np.ndarray, lanes: np.ndarray
    ) -> None:
        """Each game in play ends as its board makes likely. The play-off goes on from where that leaves it."""
        for at, (white, black, result) in enumerate(games):
            if result == PENDING and (white, black) in in_play:
                outcomes = self.rng.choice(len(RESULTS), len(lanes), p=self.in_play[white, black])
                others = [pair for pair in in_play if pair != (white, black)]
                for outcome in np.unique(outcomes):
                    ended = [*games[:at], Game(white, black, RESULTS[outcome]), *games[at + 1 :]]
                    self._go_on_from(ended, others, left, lanes[outcomes == outcome])
                return
        groups, group_of_lane = np.unique(left[:, lanes], axis=1, return_inverse=True)
        for number, group in enumerate(groups.T):
            verdict = verdict_on([self.names[player] for player in np.flatnonzero(group).tolist()], self.stages, games)
            self._resume(verdict, left, lanes[group_of_lane == number])
            if self.scored is not None:
                self._score_listed(self.scored, games, group, verdict, lanes[group_of_lane == number])

    def _score_listed(
        self, scored: np.ndarray, games: Sequence[Game], tied: np.ndarray, verdict: Verdict, lanes: np.ndarray
    ) -> None:
        """Add the games that are over, and play those that are listed between players who can no longer win."""
        so_far = half_points_in(games)
        scored[:, lanes] += np.array([so_far[name] for name in self.names], np.int32)[:, None]
        out = {name for name, is_tied in zip(self.names, tied, strict=True) if is_tied} - {*verdict.left}
        for game in games:
            if game.result == PENDING and game.players <= out:
                white, black = (np.full(len(lanes), self.names.index(name)) for name in game[:2])
                self._game((*self.stages, Stage())[0], white, black, lanes)

    def _resume(self, verdict: Verdict, left: np.ndarray, lanes: np.ndarray) -> None:
        """Finish the stage that is under way, and play those after it."""
        who = np.array([np.full(len(lanes), self.names.index(name)) for name in verdict.left])
        left[:, lanes] = False
        left[who, lanes] = True
        if not verdict.stages:
            return
        stage, *later = verdict.stages
        so_far = np.array([verdict.half_points.get(name, 0) for name in verdict.left])
        if verdict.matches is not None:
            left[who, lanes] = who == self._rest_of_knockout(verdict, who, so_far, left.shape, lanes)
            return
        pairs = [(verdict.left.index(first), verdict.left.index(second)) for first, second in verdict.to_play]
        left[who, lanes] = self._stage(stage, who, lanes, so_far, pairs)
        self._play(later, left, lanes)

    def _play(self, stages: Sequence[Stage], left: np.ndarray, lanes: np.ndarray) -> None:
        """Play whole stages in these lanes, striking their losers from `left`."""
        for number, stage in enumerate(stages):
            count = left.sum(axis=0)[lanes]
            for size in np.unique(count[count > 1]):
                alike, none_yet = lanes[count == size], np.zeros(size, int)
                who = np.nonzero(left[:, alike].T)[1].reshape(-1, size).T
                if stage.is_knockout_of(size):
                    match = partial(self._match, stages[number:], left.shape, alike)
                    left[who, alike] = who == self._last_one_standing(who, none_yet, match)
                    continue
                meetings = stage.games if size == 2 else stage.cycles
                pairs = [pair for pair in combinations(range(size), 2) for _ in range(meetings)]
                left[who, alike] = self._stage(stage, who, alike, none_yet, pairs)

    def _stage(
        self, stage: Stage, who: np.ndarray, lanes: np.ndarray, so_far: np.ndarray, pairs: Sequence[tuple[int, int]]
    ) -> np.ndarray:
        """Which of the players `who` (seat, lane) come through, given each seat's half-points and the games to play."""
        if stage.decisive:
            return who == self._last_one_standing(
                who, so_far, lambda first, second: np.where(self._game(stage, first, second, lanes) == 2, first, second)
            )
        score = np.repeat(so_far[:, None], len(lanes), axis=1)
        if pairs:  # all its games at once, (game, lane)
            first, second = np.array(pairs).T
            half_points = self._game(stage, who[first].ravel(), who[second].ravel(), np.tile(lanes, len(pairs)))
            for at, own in enumerate(half_points.reshape(len(pairs), -1)):
                score[first[at]] += own
                score[second[at]] += 2 - own
        return score == score.max(axis=0)

    def _rest_of_knockout(
        self, verdict: Verdict, who: np.ndarray, so_far: np.ndarray, size: Size, lanes: np.ndarray
    ) -> np.ndarray:
        """Its winner. The matches under way end first, and their winners join those who are waiting."""
        waiting = {name: (seat, won) for name, seat, won in zip(verdict.left, who, so_far, strict=True)}
        through = []
        for match in verdict.matches or ():
            self._resume(match, pair := np.zeros(size, bool), lanes)
            through.append((self._by_lot(pair[:, lanes]), 2 + max(waiting.pop(name)[1] for name in match.left)))
        seats, won = map(np.array, zip(*waiting.values(), *through, strict=True))
        return self._last_one_standing(seats, won, partial(self._match, verdict.stages, size, lanes))

    def _match(
        self, stages: Sequence[Stage], size: Size, lanes: np.ndarray, first: np.ndarray, second: np.ndarray
    ) -> np.ndarray:
        """Its winner in each lane."""
        pair = np.zeros(size, bool)
        pair[first, lanes] = pair[second, lanes] = True
        self._play(stages, pair, lanes)
        return self._by_lot(pair[:, lanes])

    def _by_lot(self, left: np.ndarray) -> np.ndarray:
        return (left + self.rng.random(left.shape)).argmax(axis=0)

    def _last_one_standing(self, who: np.ndarray, so_far: np.ndarray, winner_of: Duel) -> np.ndarray:
        """Players queue by lot, those who have won least in front, and each winner goes to the back."""
        queue = list(who)
        if len(who) > 2:
            queue = [seat for won in np.unique(so_far) for seat in self.rng.permuted(who[so_far == won], axis=0)]
        while len(queue) > 1:
            first, second, *queue = queue
            queue.append(winner_of(first, second))
        return queue[0]

    def _game(self, stage: Stage, first: np.ndarray, second: np.ndarray, lanes: np.ndarray) -> np.ndarray:
        """Half-points to `first`. A decisive stage gives no draw."""
        (win, draw), dice = self.chances(stage, first, second, lanes), self.rng.random(len(first))
        if stage.decisive == "armageddon":
            own = 2 * (dice < win + draw / 2)
        else:
            own = 2 * (dice * (1 - draw) < win) if stage.decisive else (dice < win).astype(int) + (dice < win + draw)
        if self.scored is not None:
            np.add.at(self.scored, (first, lanes), own)
            np.add.at(self.scored, (second, lanes), 2 - own)
        return own


def merit_in_playoff(is_left: np.ndarray, half_points: np.ndarray) -> np.ndarray:
    """Above 0: those who came through rank first, and the others by their play-off games' total."""
    return 1 + np.where(is_left, half_points.max() + 1, half_points)


def can_still_win(stages: Sequence[Stage], games: Sequence[Game], names: Sequence[str], tied: np.ndarray) -> np.ndarray:
    """Who would come through if they won all their remaining play-off games. `tied` is (player, 1)."""
    if not games:
        return tied
    able = np.zeros_like(tied)
    for player in np.flatnonzero(tied[:, 0]).tolist():

        def favoured(
            stage: Stage, first: np.ndarray, second: np.ndarray, lanes: np.ndarray, player: int = player
        ) -> tuple[np.ndarray, np.ndarray]:
            between_others = (first != player) & (second != player)
            return (first == player) + between_others / 3, between_others / 3

        tries = np.repeat(tied, 64, axis=1)  # of the games between others
        able[player] = Playoff(stages, favoured, np.random.default_rng(0), games, names).decide(tries)[player].any()
    return able
