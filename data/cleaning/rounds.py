"""Rounds that are left out, mistyped or meaningless. Nobody plays twice in a round, which shows all three."""

import re

import numpy as np
import pandas as pd

from halfpoint.data.cleaning.statuses import describe
from halfpoint.data.games import PAIR, SCORING, SIDES, by_pair, games_of, players_in, seats, text_in
from halfpoint.data.reading.columns import ISO_DATE, each_value
from halfpoint.system.errors import listing, plural
from halfpoint.system.notices import notify, remark

_IN_TAGS = [re.compile(rf"(?i)\b{word}[\s-]*(\d{{1,5}})\b") for word in ("round", "game")]  # the first that is there
_MOST_SLIPS = 5


def with_rounds_filled_down(games: pd.DataFrame) -> pd.DataFrame:
    """Fill in the rounds of a table that gives each only on its first row, as merged cells do."""
    in_table, blank = games["_moves"].isna(), games["_label"].str.strip() == ""
    if not (in_table & blank).any() or not (in_table & ~blank).any():
        return games
    for file, rows in games[in_table].groupby("_file", sort=False):
        unlabelled = blank[rows.index]
        if not unlabelled.any() or unlabelled.iloc[0] or rows["_label"][~unlabelled].duplicated().any():
            continue
        first_row = rows.index.to_series().mask(unlabelled).ffill().astype(int)
        merged = [name for name in ("round", "_label", "date") if name in rows and _is_empty(rows[name][unlabelled])]
        filled = rows.assign(**{name: rows[name][first_row].array for name in merged})
        if _each_plays_once(filled):
            games = games.copy()
            games.loc[rows.index, merged] = filled[merged]
            remark("rounds", f"In {file}, rows with no round were given the round above them.")
    return games


def _is_empty(column: pd.Series) -> bool:
    return bool((column.astype("str").fillna("").str.strip() == "").all())


def _each_plays_once(games: pd.DataFrame) -> bool:
    """Or twice, against one opponent, in a larger field than two. A name that never has White may be nobody."""
    games = games[games["round"].notna() & (games["white"] != "")]
    if len(players_in(games)) > 2:
        games = by_pair(games).drop_duplicates(["round", *PAIR])
    sat = seats(games, shared=["round"])
    return not sat[sat["name"].isin(games["white"])].duplicated(["round", "name"]).any()


def with_rounds_from_tags(games: pd.DataFrame) -> pd.DataFrame:
    """Take missing rounds from the Event tag or the address.

    Lichess often leaves Round out, and names the round in other tags.
    """
    if not (rounds := games["round"]).hasnans:
        return games

    def number(text: str) -> int | None:
        return next((int(matches[-1]) or None for pattern in _IN_TAGS if (matches := pattern.findall(text))), None)

    for column in ("event", "broadcasturl", "gameurl", "studyname"):
        if column in games and rounds.hasnans:
            rounds = rounds.fillna(each_value(text_in(games, column), number, "Int64"))
    if filled := int(rounds.notna().sum() - games["round"].notna().sum()):
        remark("rounds", f"The round of {plural(filled, 'game')} was taken from the Event tag or the address.")
    return games.assign(round=rounds)


def seats_taken_twice(games: pd.DataFrame) -> int:
    """How often someone plays again in one round. Games that have none count as one round."""
    numbers = games["round"].fillna(0).tolist()
    sat = [seat for side in SIDES for seat in zip(numbers, games[side].tolist(), strict=True) if seat[1]]
    return len(sat) - len(set(sat))


def without_a_constant_round(games: pd.DataFrame) -> pd.DataFrame:
    """Drop a round that every game has.

    Engines' runs may have Round 1 throughout. A match is then numbered in order, and anything else not at all.
    """
    main = games[games["status"].isin(SCORING) & (games["black"] != "")]
    if main["round"].nunique(dropna=False) != 1 or main["round"].isna().any() or main["_part"].nunique() > 1:
        return games
    has_moves = main["_moves"].fillna(False).astype(bool)
    game = main["_game"].where(has_moves, -1 - np.arange(len(main)))  # with no moves, each row is a game
    if len(players_in(main)) == 2:
        if game.nunique() <= (2 if has_moves.any() else 4):
            return games
        rounds, how = pd.Series(pd.factorize(game)[0] + 1, main.index, "Int64"), "numbered in the order of the file"
    else:
        opponents = seats(by_pair(main).drop_duplicates(PAIR))["name"].value_counts()
        with_several = games["white"].map(opponents).gt(1) | games["black"].map(opponents).gt(1)
        if with_several[main.index].mean() < 0.9:
            return games
        rounds, how = pd.Series(pd.NA, main.index, "Int64"), "read as having no rounds"
    notify("rounds", f"Every game is in round {main['round'].iloc[0]}, so they were {how}.")
    return games.assign(
        round=games["round"].mask(games.index.isin(main.index), rounds), _game=game.reindex(games.index, fill_value=0)
    )


def with_rounds_mended(games: pd.DataFrame) -> pd.DataFrame:
    """Move a game whose players both have another in its round to the one round in which neither has any."""
    is_main = games["status"].isin(SCORING) & games["round"].notna()
    distinct = by_pair(games[is_main]).drop_duplicates(["round", *PAIR, "_game"])
    sat = seats(distinct, shared=["round"])
    doubled = sat.duplicated(["round", "name"], keep=False) & (sat["name"] != "")
    suspects = distinct[doubled.groupby(sat["game"]).all()]
    if not 0 < len(suspects) <= min(2 * _MOST_SLIPS, max(2, len(distinct) / 4)):
        return games

    moved = []
    for _, rivals in suspects.groupby(["round", *PAIR]):
        main = games[is_main]
        busy = main["round"][games_of(main, rivals["white"].iloc[0]) | games_of(main, rivals["black"].iloc[0])]
        gap = _only_gap(set(busy), main["round"])
        if gap is None:
            continue
        row = _nearest(rivals, gap)
        moved.append(f"{describe(games.loc[row])} to round {gap}")
        games = games.copy()
        games.loc[row, ["round", "_game"]] = [gap, 0]
    if moved:
        notify(
            "rounds",
            f"Nobody plays twice in a round, so a game was moved to the round that its players lack: {listing(moved)}.",
        )
    return games


def with_far_round_mended(games: pd.DataFrame) -> pd.DataFrame:
    """Move a lone game far past all the others, as 31 is for 3, to the one round that its players lack."""
    is_main = games["status"].isin(SCORING).to_numpy() & games["round"].notna().to_numpy()
    numbers = np.sort(games["round"].to_numpy(int, na_value=0)[is_main])
    if len(numbers) < 4 or numbers[-1] - numbers[-2] < 3:
        return games
    main = games[is_main]
    row, rest = main["round"].idxmax(), main[main["round"] < numbers[-1]]
    busy = rest["round"][games_of(rest, main["white"][row]) | games_of(rest, main["black"][row] or "?")]
    if (gap := _only_gap(set(busy), rest["round"])) is None:
        return games
    notify("rounds", f"Moved {describe(games.loc[row])} to round {gap}, which is the one that its players lack.")
    return games.assign(round=games["round"].mask(games.index == row, gap))


def _only_gap(busy: set[int], rounds: pd.Series) -> int | None:
    first, last = int(rounds.min()), int(rounds.max())
    return next(n for n in range(first, last + 1) if n not in busy) if last - first == len(busy) else None


def _nearest(rivals: pd.DataFrame, gap: int) -> int:
    """Which of a pair's games belongs to that round: by their dates, or else by where they stand in the file."""
    dates = text_in(rivals, "date")
    in_order = dates.sort_values(kind="stable") if dates.str.fullmatch(ISO_DATE).all() else dates
    return int(in_order.index[-1 if gap > rivals["round"].iloc[0] else 0])
