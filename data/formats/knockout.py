"""A knockout's records as stages: a round for each, with the classical games before the play-off's."""

from collections import Counter
from dataclasses import replace

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.reading.columns import ISO_DATE
from halfpoint.data.shape import Shape, by_pair, half_points, playing_order
from halfpoint.system.errors import InputError, plural

PAIR = ["_low", "_high"]
USUAL_GAMES = 2


def is_knockout(games: pd.DataFrame) -> bool:
    """Whether the first stage leaves a power of two, and then losers drop out or pairs play mini-matches."""
    if games["round"].isna().any() or len(games) > 20 * limits.MOST_PLAYERS:
        return False
    players, games = len({*games["white"].unique(), *games["black"].unique()} - {""}), games[games["black"] != ""]
    if not 3 < players >= len(by_pair(games).drop_duplicates(PAIR)) > 1:
        return False
    games = by_pair(games.assign(round=_stages(games)))
    first, second = (games[games["round"] == games["round"].min() + later] for later in (0, 1))
    matches = first.groupby(PAIR).size()
    left, mini = players - len(matches), (matches > 1).mean() > 0.5
    if left.bit_count() != 1 or len({*first["white"], *first["black"]}) < 2 * len(matches):
        return False
    if second.empty:
        return bool(mini) and players > 4
    halves, on = half_points(first), {*second["white"], *second["black"]}
    if players == 4:  # all four may play on, two of them for third place
        return bool(mini) and len(games.drop_duplicates(PAIR)) == 3
    return len(on) == left and all(
        (a in on) != (b in on) and (halves[a] - halves[b]) * (1 if a in on else -1) >= 0 for a, b in matches.index
    )


def numbered_games(games: pd.DataFrame) -> pd.DataFrame:
    """Where the round gives only the stage, or the stage and a board, a pair's games are numbered by date."""
    if games["round"].isna().any():
        raise InputError(
            "Some games have no round, which a knockout needs: its stage, such as 3, or 3.1 with the game."
        )
    games = by_pair(games)
    if (games[games["_part"] != ""].groupby(["round", *PAIR, "_part"])["white"].nunique() > 1).any():
        games = games.assign(_part="")
    dated = "date" in games and games["date"].str.fullmatch(ISO_DATE).all()
    counted = (games.sort_values("date", kind="stable") if dated else games).groupby(["round", *PAIR]).cumcount() + 1
    return games.assign(_part=games["_part"].mask(games["_part"] == "", counted.astype("str")))


def as_stages(games: pd.DataFrame, stated: Shape, players: int, notices: list[str]) -> tuple[pd.DataFrame, Shape]:
    """The games, and the shape with the final's round and the length of a mini-match."""
    first = 1
    if len(games):
        games = games.iloc[playing_order(games)]
        games = games[(games["black"] != "") | ~games.duplicated(["white", "black"])]  # one bye, however often listed
        if ((stages := _stages(games)) != games["round"]).any():
            notices.append("The rounds were renumbered, so that each is one stage of the knockout.")
        games = games.assign(round=stages, status=games["status"].replace("armageddon", "playoff"))
        first = int(stages.min())
    own = games[(games["status"] != "playoff") & (games["black"] != "")]
    lengths = own[own["round"] < games["round"].max()].groupby(PAIR).size().tolist()
    final = first + (players - 1).bit_length() - 1
    if stated.rounds not in (None, final):
        raise InputError(
            f"A knockout of {players:,} players from round {first} ends in round {final}, not {stated.rounds}. "
            "If players with byes are missing, add them."
        )
    shape = replace(stated, rounds=final, match_games=_assumed(stated.match_games, lengths, notices))
    later = own.groupby(PAIR).cumcount() >= own["round"].map(shape.games_in)
    return games.assign(status=games["status"].mask(later.reindex(games.index, fill_value=False), "playoff")), shape


def _assumed(length: int | None, lengths: list[int], notices: list[str]) -> int:
    if length is None:
        length = Counter(sorted(lengths)).most_common(1)[0][0] if lengths else USUAL_GAMES
        notices.append(
            f"Each mini-match is taken to have {plural(length, 'classical game')}. "
            "If not, give --rules world-cup, or a rules file with match_games."
        )
    return length


def _stages(games: pd.DataFrame) -> pd.Series:
    """Some sources give each day of a match a round, and the match for third place one of its own."""
    games = by_pair(games)
    starts = games.groupby(PAIR)["round"].min().sort_values(kind="stable")
    counted = starts.rank(method="dense").astype(int) + int(starts.min()) - 1
    stages, latest = {}, dict[str, int]()
    for pair, number in counted.items():
        stages[pair] = 1 + max((latest[name] for name in pair if name in latest), default=number - 1)
        latest |= {name: stages[pair] for name in pair if name}
    return pd.Series([stages[pair] for pair in zip(games["_low"], games["_high"], strict=True)], games.index, "Int64")
