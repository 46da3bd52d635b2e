"""Players who leave a round-robin, and what becomes of their games."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from halfpoint.data.results import BLACK, WHITE
from halfpoint.data.shape import SCORING, Shape, pairings
from halfpoint.system.errors import plural, unknown

RULES = ("fide", "annul", "forfeit", "ignore")


@dataclass(frozen=True)
class Withdrawals:
    rule: str = "fide"
    named: tuple[str, ...] = ()  # whom the user says has left

    def __post_init__(self) -> None:
        if self.rule not in RULES:
            raise unknown("withdrawal rule", self.rule, RULES)

    def find(self, games: pd.DataFrame, players: Sequence[str], shape: Shape) -> list[str]:
        """Who has missed or forfeited the last two rounds, or three where a round of rest is normal."""
        games = pairings(games)
        results = games["round"][games["status"] != "pending"].dropna()
        if self.rule == "ignore" or not shape.all_play_all or results.empty or games["round"].isna().any():
            return list(self.named)
        last = results.max()
        if (results == last).sum() < len(players) // 2 - 1:
            last -= 1  # that round is still being played
        due = games[games["round"] <= last]
        seen = pd.concat(
            due["round"][(due["status"] != "unplayed") | (due["result"] == win)].groupby(due[side]).max()
            for side, win in (("white", WHITE), ("black", BLACK))
        )
        latest = seen.groupby(level=0).max().reindex(list(players)).fillna(0)
        playing = games[(games["round"] > last) & (games["status"] == "played")]
        gone = latest.index[last - latest >= 2 + len(players) % 2].difference([*playing["white"], *playing["black"]])
        if len(gone) > max(1, len(players) // 3):  # that is a wrong round number, not an exodus
            gone = gone[:0]
        return [name for name in players if name in gone or name in self.named]

    def apply(self, games: pd.DataFrame, name: str, notices: list[str]) -> tuple[pd.DataFrame, bool]:
        """The games once this player has left, and whether the player stays in the standings."""
        theirs = games["status"].isin(SCORING) & ((games["white"] == name) | (games["black"] == name))
        played, total = (theirs & (games["status"] == "played")).sum(), (theirs & (games["black"] != "")).sum()
        waiting = theirs & (games["status"] == "pending")
        annul = self.rule == "annul" or (self.rule != "forfeit" and played < total / 2)
        why = "As asked" if self.rule in ("annul", "forfeit") else "By FIDE's rule"
        what = "all their results are annulled" if annul else "their results stand and the rest are forfeited"
        notices.append(
            f"{name} {'withdrew' if name in self.named else 'seems to have withdrawn'} after {played} of "
            f"{plural(total, 'game')}. {why}, {what}. --withdrawal annul, forfeit or ignore overrules this."
        )
        if annul:
            armageddons = (games["status"] == "armageddon") & ((games["white"] == name) | (games["black"] == name))
            return games.assign(status=games["status"].mask(theirs | armageddons, "annulled"))[~waiting], False
        return forfeited(games, name), True


def forfeited(games: pd.DataFrame, name: str) -> pd.DataFrame:
    """The games with all this player's pending ones lost by default."""
    waiting = (games["status"] == "pending") & ((games["white"] == name) | (games["black"] == name))
    result = games["result"].mask(waiting, WHITE).mask(waiting & (games["white"] == name), BLACK)
    return games.assign(result=result, status=games["status"].mask(waiting, "unplayed"))
