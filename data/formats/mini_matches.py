"""A knockout's games as mini-matches, and who has come through each."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

import pandas as pd

from halfpoint.data.playoff import Game as PlayoffGame
from halfpoint.data.playoff import Verdict, judge
from halfpoint.data.results import HALVES, PENDING
from halfpoint.data.rules import Rules
from halfpoint.data.shape import SCORING, Shape
from halfpoint.system.errors import InputError

type Game = tuple[int, str, str]  # its row, White, and the result


@dataclass
class MiniMatch:
    round: int
    players: tuple[str, str]
    length: int  # in classical games
    classical: list[Game] = field(default_factory=list)
    playoff: list[Game] = field(default_factory=list)
    winner: str | None = None
    for_third: bool = False

    def other(self, player: str) -> str:
        return self.players[player == self.players[0]]

    @property
    def loser(self) -> str | None:
        return self.winner and self.other(self.winner)

    @property
    def playoff_games(self) -> list[PlayoffGame]:
        return [PlayoffGame(white, self.other(white), result) for _, white, result in self.playoff]

    def verdict(self, rules: Rules) -> Verdict:
        """Where its play-off stands, if the classical games leave it level."""
        return judge(self.players, rules.playoff, self.playoff_games)

    def lead(self, games: Sequence[Game]) -> int:
        """The first player's, in half-points. A win gains two."""
        return sum(
            (HALVES[result][0] - HALVES[result][1]) * (1 if white == self.players[0] else -1)
            for _, white, result in games
            if result != PENDING
        )


def mini_matches(games: pd.DataFrame, shape: Shape, rules: Rules) -> list[MiniMatch]:
    """In the order of the rounds. Where the results leave one level, whoever plays on has won it."""
    found: dict[tuple[int, str, str], MiniMatch] = {}
    games = games[(games["black"] != "") & games["status"].isin((*SCORING, "playoff"))]
    for_third = set(games.index[games["for_third"].eq(True)]) if "for_third" in games else set()
    for row, number, white, black, result, status in games[
        ["round", "white", "black", "result", "status"]
    ].itertuples():
        key = (number, min(white, black), max(white, black))
        match = found.setdefault(key, MiniMatch(number, key[1:], shape.games_in(number), for_third=row in for_third))
        (match.playoff if status == "playoff" else match.classical).append((row, white, result))
    matches, last = [found[key] for key in sorted(found)], dict[str, MiniMatch]()
    for match in matches:
        match.winner = _winner(match, rules)
    for number, group in groupby(matches, lambda match: match.round):
        stage = list(group)
        _settle_earlier(number, stage, last)
        last |= {name: match for match in stage for name in match.players}
    return matches


def _winner(match: MiniMatch, rules: Rules) -> str | None:
    lead, left = match.lead(match.classical), match.length - sum(result != PENDING for *_, result in match.classical)
    if lead and not left and match.playoff:
        raise InputError(
            f"{' and '.join(match.players)} have more than {match.length} games in round {match.round}, though they "
            "are not level. Set match_games or final_games in the rules, or remove the extra games."
        )
    if lead or left:
        return match.players[lead < 0] if abs(lead) > 2 * left else None
    return match.verdict(rules).winner


def _settle_earlier(number: int, stage: list[MiniMatch], last: dict[str, MiniMatch]) -> None:
    """Check a round's matches against the results before it, and take from them what those leave open."""
    playing, stage = set[str](), [match for match in stage if not match.for_third]
    for match in stage:
        for name in match.players:
            if name in playing:
                raise InputError(f"{name} has two opponents in round {match.round}, so this is no knockout.")
            playing.add(name)
    semi_finals = sum(match.round == number - 1 for match in last.values()) <= 4
    # Matches with a player whose last result is known go first, since they can explain the others.
    for match in sorted(stage, key=lambda match: not any(name in last and last[name].winner for name in match.players)):
        before = {name: last[name] for name in match.players if name in last}
        losers = [name for name, earlier in before.items() if earlier.loser == name]
        match.for_third = bool(losers)
        if losers and not (semi_finals and len(before) == 2 and all(m.winner != n for n, m in before.items())):
            raise InputError(
                f"{losers[0]} plays in round {match.round}, after losing in round {before[losers[0]].round}. "
                "Check the results, and that the rules have the right match_games and play-off."
            )
        if all(not earlier.winner for earlier in before.values()):
            for name, earlier in before.items():
                if earlier.other(name) in playing:
                    raise InputError(
                        f"Both {' and '.join(earlier.players)} play on after their match in round {earlier.round}, "
                        "which the games leave undecided. Add its play-off games."
                    )
        for name, earlier in before.items():
            earlier.winner = earlier.other(name) if match.for_third else name
