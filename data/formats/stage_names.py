"""A knockout's stages that have no numbers: only names, such as "Quarterfinals" or "QF.2", or nothing at all."""

import re
from collections.abc import Iterable

import pandas as pd

from halfpoint.data.games import PAIR, by_pair, last_round, players_in, text_in
from halfpoint.data.reading.columns import ISO_DATE, each_value
from halfpoint.data.reading.headers import EXTRA_GAMES, STAGE_BY_SIZE

_SIZES = (16, 32, 64, 128, 256)
_NOT_OF_THE_NAME = re.compile(rf"{EXTRA_GAMES}|\b(?:game|match|g)(?=\W*\d)|(?<=\w\W)[a-h]\b|[\W\d]")


def with_stages_numbered(games: pd.DataFrame) -> pd.DataFrame:
    """Named stages follow any numbered ones: by date, or else the larger first. Unchanged if a pair has neither."""
    if games["round"].dropna().isin(_SIZES).all():  # "R16" has been read as round 16
        games = games.assign(round=pd.Series(pd.NA, games.index, "Int64"))
    paired = by_pair(games)
    pair = [paired[column] for column in PAIR]
    rounds = games["round"].fillna(games["round"].groupby(pair).transform("max"))
    names = each_value(games["_label"], _stage_name)
    names = names.mask(names == "").groupby(pair).transform("first")[rounds.isna()]
    if names.hasnans:
        return games

    dates = text_in(games, "date")
    is_dated = dates.str.fullmatch(ISO_DATE).all()

    def lateness(name: str) -> tuple[str, int]:
        rows = names.index[names == name]
        return dates[rows].min() if is_dated else "", -len(players_in(games.loc[rows]))

    numbers = {name: at for at, name in enumerate(sorted(names.unique(), key=lateness), last_round(games) + 1)}
    return games.assign(round=rounds.fillna(names.map(numbers)).astype("Int64"))


def with_stages_by_order(games: pd.DataFrame) -> pd.DataFrame:
    """Where no game has a round, a pair's stage is the one after its players' last, by date or else as listed."""
    if games["round"].notna().any():
        return games
    dates, paired = text_in(games, "date"), by_pair(games)[PAIR]
    in_order = paired.loc[dates.sort_values(kind="stable").index] if dates.str.fullmatch(ISO_DATE).all() else paired
    pairs = in_order.drop_duplicates().itertuples(index=False, name=None)
    return games.assign(round=stages_in_turn(paired, ((pair, 1) for pair in pairs)))


def stages_in_turn(games: pd.DataFrame, openings: Iterable[tuple[tuple[str, str], int]]) -> pd.Series:
    """Each game's stage: the one after its players' last. `openings` has the pairs in the order of play, each with
    the stage that it takes if neither has played before."""
    stage_of_pair, last_stage_of = {}, dict[str, int]()
    for pair, opening in openings:
        earlier = [last_stage_of[name] for name in pair if name in last_stage_of]
        stage_of_pair[pair] = max(earlier) + 1 if earlier else opening
        last_stage_of |= {name: stage_of_pair[pair] for name in pair if name}
    pairs = games[PAIR].itertuples(index=False, name=None)
    return pd.Series([stage_of_pair[pair] for pair in pairs], games.index, "Int64")


def _stage_name(label: str) -> str:
    """Without the game's number, the match's letter, or a word for its play-off."""
    size = re.search(rf"{STAGE_BY_SIZE}|^round \d+", label.lower())
    return size[0] if size else _NOT_OF_THE_NAME.sub("", label.lower())
