"""Whether the games are those of matches between teams."""

import pandas as pd

from halfpoint.data.shape import pairings


def is_team_event(games: pd.DataFrame) -> bool:
    """Some sites put each player's federation in the team tags, so those count only where teams meet as teams."""
    if "eventtype" in games and games["eventtype"].astype("str").str.contains("team", case=False).any():
        return True
    if "white_team" not in games or "black_team" not in games:
        return False
    games = pairings(games).dropna(subset="round")
    seats = (
        pd.concat(
            pd.DataFrame({"round": games["round"], "player": games[own], "team": games[f"{own}_team"]}).assign(
                against=games[f"{other}_team"]
            )
            for own, other in (("white", "black"), ("black", "white"))
        )
        .replace("", None)
        .dropna()
    )
    teams = seats.groupby(["round", "team"])
    together = (teams["player"].transform("nunique") > 1) & (teams["against"].transform("nunique") == 1)
    return len(games) >= 4 and bool((together & (seats["team"] != seats["against"])).sum() >= 0.8 * 2 * len(games))
