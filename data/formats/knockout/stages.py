"""A knockout's stages: one round for each, from whatever numbers, names or order its games have."""

import re
from collections.abc import Iterable
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import combinations

import pandas as pd

from halfpoint.data.formats.knockout.lengths import stage_lengths
from halfpoint.data.games import PAIR, by_pair, last_round, players_in, playing_order, seats, text_in
from halfpoint.data.reading.columns import ISO_DATE, each_value
from halfpoint.data.reading.headers import EXTRA_GAMES, STAGE_BY_SIZE
from halfpoint.data.rules import Shape
from halfpoint.system.errors import InputError, for_the_shell
from halfpoint.system.notices import remark

_SIZES = (16, 32, 64, 128, 256)
_NOT_OF_THE_NAME = re.compile(rf"{EXTRA_GAMES}|\b(?:game|match|g)(?=\W*\d)|(?<=\w\W)[a-h]\b|[\W\d]")


def with_stages_numbered(games: pd.DataFrame) -> pd.DataFrame:
    """Number the named stages, after any numbered ones: by date, or else the larger first.

    Unchanged if a pair has neither.
    """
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
    """Give each pair the stage after its players' last, by date or else as listed, if no game has a round."""
    if games["round"].notna().any():
        return games
    dates, paired = text_in(games, "date"), by_pair(games)[PAIR]
    in_order = paired.loc[dates.sort_values(kind="stable").index] if dates.str.fullmatch(ISO_DATE).all() else paired
    pairs = in_order.drop_duplicates().itertuples(index=False, name=None)
    return games.assign(round=_stages_in_turn(paired, ((pair, 1) for pair in pairs)))


def _stages_in_turn(games: pd.DataFrame, openings: Iterable[tuple[tuple[str, str], int]]) -> pd.Series:
    """Each game's stage: the one after its players' last. `openings` has the pairs in the order of play, each with
    the stage that it takes if neither has played before."""
    stage_of_pair, last_stage_of = {}, dict[str, int]()
    for pair, opening in openings:
        before = [last_stage_of[name] for name in pair if name in last_stage_of]
        stage_of_pair[pair] = max(before) + 1 if before else opening
        last_stage_of |= {name: stage_of_pair[pair] for name in pair if name}
    pairs = games[PAIR].itertuples(index=False, name=None)
    return pd.Series([stage_of_pair[pair] for pair in pairs], games.index, "Int64")


def _stage_name(label: str) -> str:
    """Without the game's number, the match's letter, or a word for its play-off."""
    size = re.search(rf"{STAGE_BY_SIZE}|^round \d+", label.lower())
    return size[0] if size else _NOT_OF_THE_NAME.sub("", label.lower())


def refuse_two_spellings(games: pd.DataFrame) -> None:
    """Stop if two like names have the same opponent in one round."""
    facing = seats(
        games.assign(white_other=games["black"], black_other=games["white"]), own=["other"], shared=["round"]
    )
    facing = facing[facing["name"] != ""].drop_duplicates(["round", "name", "other"])
    for others in (
        facing[facing.duplicated(["round", "name"], keep=False)].groupby(["round", "name"])["other"].agg(list)
    ):
        for one, other in combinations(others[:5], 2):
            if SequenceMatcher(None, one, other).ratio() > 0.85 and not re.search(r"\d", one):
                raise InputError(
                    f"'{one}' and '{other}' have the same opponent in one round of a knockout. "
                    f"If they are one player, add --alias {for_the_shell(f'{other}={one}')}."
                )


def with_games_numbered(games: pd.DataFrame) -> pd.DataFrame:
    """Number a pair's games by date, where the round gives only the stage, or the stage and a board."""
    if games["round"].isna().any():
        raise InputError(
            "Some games have no round, which a knockout needs: its stage, such as Final or 3, or 3.1 with the game."
        )
    games = by_pair(games)
    whites_of_one_part = games[games["_part"] != ""].groupby(["round", *PAIR, "_part"])["white"].nunique()
    if (whites_of_one_part > 1).any():  # so the part is a board
        games = games.assign(_part="")
    dated = "date" in games and games["date"].str.fullmatch(ISO_DATE).all()
    in_order = games.sort_values("date", kind="stable") if dated else games
    numbers = in_order.groupby(["round", *PAIR]).cumcount() + 1
    return games.assign(_part=games["_part"].mask(games["_part"] == "", numbers.astype("str")))


def as_stages(games: pd.DataFrame, stated: Shape, players: int) -> tuple[pd.DataFrame, Shape]:
    """Give each stage a round, mark the play-offs, and fill in the final's round and the mini-matches' lengths."""
    first = 1
    if len(games):
        games = _with_a_round_for_each_stage(games)
        first = int(games["round"].min())
    final = first + (players - 1).bit_length() - 1
    if stated.rounds not in (None, final):
        raise InputError(
            f"A knockout of {players:,} players from round {first} ends in round {final}, not {stated.rounds}. "
            "If players with byes are missing, add them."
        )
    unlabelled = games[(games["status"] != "playoff") & (games["black"] != "")]
    if 0 < len(stated.stage_games) <= final - first:
        raise InputError(f"match_games gives {len(stated.stage_games)} lengths, for {final - first + 1} stages.")
    shape = replace(stated, rounds=final)
    if not stated.match_games and not stated.stage_games:
        known = unlabelled[unlabelled["round"] < final] if stated.final_games else unlabelled
        shape = replace(shape, stage_games=stage_lengths(known, range(first, final + 1)))

    after_the_classical = unlabelled.groupby(PAIR).cumcount() >= unlabelled["round"].map(shape.games_in)
    is_playoff = after_the_classical.reindex(games.index, fill_value=False)
    return games.assign(status=games["status"].mask(is_playoff, "playoff")), shape


def _with_a_round_for_each_stage(games: pd.DataFrame) -> pd.DataFrame:
    games = games.iloc[playing_order(games)]
    repeated_bye = (games["black"] == "") & games.duplicated(["white", "black"])
    games = games[~repeated_bye]
    stages = stages_of(games)
    if (stages != games["round"]).any():
        remark("rounds", "The rounds were renumbered, so that each is one stage of the knockout.")
    return games.assign(round=stages, status=games["status"].replace("armageddon", "playoff"))


def stages_of(games: pd.DataFrame) -> pd.Series:
    """Each game's stage: the one after its players' last.

    Some sources give each day of a match a round, and the match for third place one of its own.
    """
    first_rounds = games.groupby(PAIR)["round"].min().sort_values(kind="stable")
    if games.drop_duplicates(["round", *PAIR])[
        "round"
    ].is_unique:  # they count the games or the matches straight through
        return _stages_in_turn(games, ((pair, 1) for pair in first_rounds.index))
    without_gaps = first_rounds.rank(method="dense").astype(int) + int(first_rounds.min()) - 1
    return _stages_in_turn(games, without_gaps.items())
