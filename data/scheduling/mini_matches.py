"""A knockout's games as mini-matches, and who has come through each."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

import pandas as pd

from halfpoint.data.errors import InputError
from halfpoint.data.results import HALVES, OUTCOMES, PENDING
from halfpoint.data.rules import Rules, Stage
from halfpoint.data.shape import SCORING, Shape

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

    def stages(self, rules: Rules) -> Sequence[Stage]:
        """The rules' play-off. If they have none and yet one has begun, its games are taken to come in pairs."""
        return rules.playoff or ((Stage(games=len(self.playoff) + len(self.playoff) % 2),) if self.playoff else ())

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
        if lead := _decisive_lead(match, match.stages(rules)):
            match.winner = match.players[lead < 0]
    for number, group in groupby(matches, lambda match: match.round):
        stage = list(group)
        _settle_earlier(number, stage, last)
        last |= {name: match for match in stage for name in match.players}
    return matches


def _decisive_lead(match: MiniMatch, stages: Sequence[Stage]) -> int:
    """The lead that has settled the match, or 0."""
    lead, left = match.lead(match.classical), match.length - sum(result != PENDING for *_, result in match.classical)
    if lead and not left and match.playoff:
        raise InputError(
            f"{' and '.join(match.players)} have more than {match.length} games in round {match.round}, though they "
            "are not level. Set match_games or final_games in the rules, or remove the extra games."
        )
    if lead or left:
        return lead if abs(lead) > 2 * left else 0
    rest = [game for game in match.playoff if game[2] in OUTCOMES]
    for stage in stages:
        if stage.decisive == "armageddon" and rest:
            return match.lead(rest[:1]) or match.lead([(*rest[0][:2], OUTCOMES[2])])  # a draw is Black's
        if stage.decisive:
            return next((lead for game in rest if (lead := match.lead([game]))), 0)
        some, rest = rest[: stage.games], rest[stage.games :]
        if (lead := match.lead(some)) or len(some) < stage.games:
            return lead if abs(lead) > 2 * (stage.games - len(some)) else 0
    return match.lead(rest)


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
