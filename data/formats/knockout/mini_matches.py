"""A knockout's games as mini-matches, and who has come through each."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

import pandas as pd

from halfpoint.data.formats.playoff import Game, Verdict, verdict_on
from halfpoint.data.games import SCORING
from halfpoint.data.results import HALVES, PENDING
from halfpoint.data.rules import Rules, Shape
from halfpoint.system.errors import InputError


@dataclass
class MiniMatch:
    round: int
    players: tuple[str, str]
    length: int  # in classical games
    classical: list[Game] = field(default_factory=list)
    playoff: list[Game] = field(default_factory=list)
    pending_rows: list[int] = field(default_factory=list)  # of its classical games, in the table that it came from
    winner: str | None = None
    for_third: bool = False

    def other(self, player: str) -> str:
        first, second = self.players
        return second if player == first else first

    @property
    def loser(self) -> str | None:
        return self.winner and self.other(self.winner)

    def verdict(self, rules: Rules) -> Verdict:
        """Where its play-off stands, if the classical games leave it level."""
        return verdict_on(self.players, rules.playoff, self.playoff)

    def lead(self, games: Sequence[Game]) -> int:
        """The first player's, in half-points. A win gains two."""
        lead = 0
        for game in games:
            white, black = HALVES.get(game.result, (0, 0))
            lead += white - black if game.white == self.players[0] else black - white
        return lead


def mini_matches(games: pd.DataFrame, shape: Shape, rules: Rules) -> list[MiniMatch]:
    """Group the games into mini-matches, in the order of the rounds.

    Where the results leave one level, whoever plays on has won it.
    """
    matches = _grouped(games, shape)
    for match in matches:
        match.winner = _winner(match, rules)
    last_match_of: dict[str, MiniMatch] = {}
    for number, group in groupby(matches, lambda match: match.round):
        stage = list(group)
        _settle_previous(number, [match for match in stage if not match.for_third], last_match_of)
        last_match_of |= {name: match for match in stage for name in match.players}
    return matches


def _grouped(games: pd.DataFrame, shape: Shape) -> list[MiniMatch]:
    games = games[(games["black"] != "") & games["status"].isin((*SCORING, "playoff"))]
    for_third = set(games.index[games["for_third"].eq(True)]) if "for_third" in games else set()
    matches: dict[tuple[int, tuple[str, str]], MiniMatch] = {}
    for row, number, white, black, result, status in games[
        ["round", "white", "black", "result", "status"]
    ].itertuples():
        players = (min(white, black), max(white, black))
        if (number, players) not in matches:
            matches[number, players] = MiniMatch(number, players, shape.games_in(number), for_third=row in for_third)
        match = matches[number, players]
        if status == "playoff":
            match.playoff.append(Game(white, black, result))
        else:
            match.classical.append(Game(white, black, result))
            match.pending_rows += [row] if result == PENDING else []
    return [matches[key] for key in sorted(matches)]


def _winner(match: MiniMatch, rules: Rules) -> str | None:
    lead = match.lead(match.classical)
    games_left = match.length - sum(game.result != PENDING for game in match.classical)
    if lead and not games_left and match.playoff:
        raise InputError(
            f"{' and '.join(match.players)} have more than {match.length} games in round {match.round}, though they "
            "are not level. Set match_games in the rules, as a list if the stages differ, or final_games; "
            "or remove the extra games."
        )
    if not lead and not games_left:
        return match.verdict(rules).winner
    leader = match.players[0] if lead > 0 else match.players[1]
    return leader if abs(lead) > 2 * games_left else None


def _settle_previous(number: int, stage: list[MiniMatch], last_match_of: dict[str, MiniMatch]) -> None:
    """Check a round's matches against the results before it, and take from them what those leave open."""
    playing = _players_of(stage)
    after_semi_finals = sum(match.round == number - 1 for match in last_match_of.values()) <= 4

    def previous_matches(match: MiniMatch) -> dict[str, MiniMatch]:
        return {name: last_match_of[name] for name in match.players if name in last_match_of}

    # Matches with a player whose last result is known go first, since they can explain the others.
    for match in sorted(stage, key=lambda match: not any(each.winner for each in previous_matches(match).values())):
        before = previous_matches(match)
        losers = [name for name, previous in before.items() if previous.loser == name]
        neither_won = len(before) == 2 and all(previous.winner != name for name, previous in before.items())
        if losers and not (after_semi_finals and neither_won):
            raise InputError(
                f"{losers[0]} plays in round {match.round}, after losing in round {before[losers[0]].round}. "
                "Check the results, and that the rules have the right match_games and play-off."
            )
        if not any(previous.winner for previous in before.values()):
            _check_one_plays_on(before, playing)
        match.for_third = bool(losers)
        for name, previous in before.items():
            previous.winner = previous.other(name) if match.for_third else name


def _players_of(stage: list[MiniMatch]) -> set[str]:
    playing: set[str] = set()
    for match in stage:
        for name in match.players:
            if name in playing:
                raise InputError(f"{name} has two opponents in round {match.round}, so this is no knockout.")
            playing.add(name)
    return playing


def _check_one_plays_on(undecided: dict[str, MiniMatch], playing: set[str]) -> None:
    for name, previous in undecided.items():
        if previous.other(name) in playing:
            raise InputError(
                f"Both {' and '.join(previous.players)} play on after their match in round {previous.round}, "
                "which the games leave undecided. Add its play-off games."
            )
