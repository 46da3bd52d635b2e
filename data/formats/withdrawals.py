"""Players who leave an event, and what becomes of their games."""

from collections.abc import Sequence

import pandas as pd

from halfpoint.data.bulletin import Bulletin
from halfpoint.data.games import SCORING, SIDES, games_of
from halfpoint.data.results import BLACK, WHITE
from halfpoint.system.errors import plural


def after_withdrawals(
    bulletin: Bulletin, games: pd.DataFrame, gone: Sequence[str], notices: list[str]
) -> tuple[tuple[str, ...], pd.DataFrame]:
    """The players who stay in the standings, and the games, where the schedule is fixed in advance."""
    players, rule = bulletin.roster, bulletin.withdrawals.rule
    for name in gone:
        theirs = games[games["status"].isin(SCORING) & games_of(games, name)]
        played, scheduled = (theirs["status"] == "played").sum(), (theirs["black"] != "").sum()
        annul = rule == "annul" or (rule != "forfeit" and played < scheduled / 2)
        if annul:
            players, games = tuple(player for player in players if player != name), _annulled(games, name)
        named = name in bulletin.withdrawals.named
        how, choices = (
            ("withdrew", "annul or forfeit") if named else ("seems to have withdrawn", "annul, forfeit or ignore")
        )
        why = "As asked" if rule in ("annul", "forfeit") else "By FIDE's rule"
        what = "all their results are annulled" if annul else "their results stand and the rest are forfeited"
        notices.append(
            f"{name} {how} after {played} of {plural(scheduled, bulletin.shape.encounter)}. {why}, {what}. "
            f"--withdrawal {choices} overrules this."
        )
    return players, forfeited(games, gone)


def forfeited(games: pd.DataFrame, gone: Sequence[str]) -> pd.DataFrame:
    """The games with all these players' pending ones lost by default. Between two of them, both lose."""
    if not gone:
        return games
    white_loses, black_loses = ((games["status"] == "pending") & games[side].isin(gone) for side in SIDES)
    result = games["result"].mask(white_loses, BLACK).mask(black_loses, WHITE).mask(white_loses & black_loses, "0-0")
    return games.assign(result=result, status=games["status"].mask(white_loses | black_loses, "unplayed"))


def _annulled(games: pd.DataFrame, name: str) -> pd.DataFrame:
    theirs = games["status"].isin((*SCORING, "armageddon")) & games_of(games, name)
    never_played = theirs & (games["status"] == "pending")
    return games.assign(status=games["status"].mask(theirs, "annulled"))[~never_played]
