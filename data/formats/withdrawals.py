"""Players who leave an event, and what becomes of their games."""

from collections.abc import Sequence

import pandas as pd

from halfpoint.data.bulletin import Bulletin
from halfpoint.data.games import SCORING, games_of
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
        else:
            games = forfeited(games, name)
        how = "withdrew" if name in bulletin.withdrawals.named else "seems to have withdrawn"
        why = "As asked" if rule in ("annul", "forfeit") else "By FIDE's rule"
        what = "all their results are annulled" if annul else "their results stand and the rest are forfeited"
        notices.append(
            f"{name} {how} after {played} of {plural(scheduled, 'game')}. {why}, {what}. "
            "--withdrawal annul, forfeit or ignore overrules this."
        )
    return players, games


def forfeited(games: pd.DataFrame, name: str) -> pd.DataFrame:
    """The games with all this player's pending ones lost by default."""
    waiting = (games["status"] == "pending") & games_of(games, name)
    result = games["result"].mask(waiting, WHITE).mask(waiting & (games["white"] == name), BLACK)
    return games.assign(result=result, status=games["status"].mask(waiting, "unplayed"))


def _annulled(games: pd.DataFrame, name: str) -> pd.DataFrame:
    theirs = games["status"].isin((*SCORING, "armageddon")) & games_of(games, name)
    never_played = theirs & (games["status"] == "pending")
    return games.assign(status=games["status"].mask(theirs, "annulled"))[~never_played]
