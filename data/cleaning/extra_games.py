"""Set apart armageddon and play-off games, which decide ties but are not classical chess."""

import numpy as np
import pandas as pd

from halfpoint.data.cleaning.events import EXTRA_GAMES
from halfpoint.data.cleaning.statuses import describe
from halfpoint.data.games import SCORING, half_points, players_in, playing_order, seats
from halfpoint.data.reading.columns import ISO_DATE
from halfpoint.data.results import DRAW, PENDING
from halfpoint.data.shape import cycle_length
from halfpoint.system.errors import InputError


def mark_extra_games(games: pd.DataFrame, armageddons: bool, notices: list[str]) -> pd.DataFrame:
    """Those that a label, the rounds or the date gives away. `armageddons` is whether the rules have them."""
    labels = games["_label"].str.lower()
    labelled = labels.str.contains(EXTRA_GAMES)
    if labelled.all():  # a file of nothing but a play-off is an event of its own
        return games
    games = games.assign(status=games["status"].mask(labelled, "playoff"))
    if len(set(games["white"].unique()) | set(games["black"].unique())) <= 2 or games["round"].isna().all():
        return games

    if not labelled.any() and not games.duplicated(["white", "black"]).any():  # an armageddon repeats a pairing
        return _as_playoff(games, _late_and_doubled(games))

    key = ["round", "white", "black"]
    drawn = games[~labelled & games["result"].isin((DRAW, PENDING))]
    after_draw = _among(games, drawn, key)
    armageddon = labels.str.contains("armageddon") & after_draw
    if armageddons:
        armageddon |= after_draw & games.duplicated([*key, "_file"])
    games["status"] = games["status"].mask(armageddon, "armageddon")

    # Lichess gives the armageddons a round of their own: the drawn games again, with the same colours.
    again = _among(games.assign(round=games["round"] - 1), drawn, key).groupby(games["round"]).all()
    if own_rounds := [number for number in again.index[again] if not again.get(number - 1, False)]:
        games["status"] = games["status"].mask(games["round"].isin(own_rounds), "armageddon")
        alternate = all((number % 2 == 0) == (number in own_rounds) for number in again.index)
        shift = {n: n // 2 if alternate else sum(own <= n for own in own_rounds) for n in again.index}
        games["round"] -= games["round"].map(shift).astype("Int64")
        notices.append(
            "Rounds that hold only armageddon games were folded into the round before, and the rest renumbered."
        )
    return _as_playoff(games, _late_and_doubled(games))


def mark_surplus_games(games: pd.DataFrame, stated_rounds: int | None, cycles: int | None) -> pd.DataFrame:
    """Games between level players after the schedule has run out. `cycles` is how often all play all, if stated."""
    main, players = games["status"].isin(SCORING), len(players_in(games))
    rounds, length = games["round"].fillna(0).astype(int), cycle_length(players)
    if players == 2:
        number = rounds.where(rounds > 0, main.cumsum())
        surplus = main & (number > (stated_rounds or number.max()))
    elif end := stated_rounds or length * (cycles or 0):
        surplus = main & ((rounds > end) | ((rounds == 0) & (rounds.max() >= end)))
    else:
        surplus, pairs = pd.Series(False, games.index), players * (players - 1) // 2
        whole_cycles = main.sum() // max(pairs, 1)
        if whole_cycles and rounds.max() >= whole_cycles * length:
            surplus = main & ((rounds > whole_cycles * length) | (rounds == 0))
            if (main & ~surplus).sum() < whole_cycles * pairs:
                surplus &= False
            _refuse_if_second_cycle(games, surplus, length)
    return _as_playoff(games, surplus)


def with_playoff_in_order(games: pd.DataFrame) -> pd.DataFrame:
    """Play-off games that all have a number, such as 15.2, change places to be in its order."""
    rows = np.flatnonzero(games["status"] == "playoff")
    playoff = games.iloc[rows]
    if playoff.empty or playoff["round"].isna().any():
        return games
    order = np.arange(len(games))
    order[rows] = rows[playing_order(playoff)]
    return games.iloc[order]


def _refuse_if_second_cycle(games: pd.DataFrame, surplus: pd.Series, length: int) -> None:
    """One return game between the joint leaders is as likely the first of a new cycle as a play-off."""
    if surplus.sum() != 1 or (game := games[surplus].iloc[0])["round"] is pd.NA or game["round"] != length + 1:
        return
    first_time = not ((games["white"] == game["white"]) & (games["black"] == game["black"]) & ~surplus).any()
    if first_time and (_as_playoff(games, surplus)["status"][surplus] == "playoff").all():
        raise InputError(
            f"{describe(game)} may be a play-off or the start of a second cycle. "
            "Say which with --format round-robin or --format double-round-robin."
        )


def _among(games: pd.DataFrame, others: pd.DataFrame, key: list[str]) -> pd.Series:
    is_among = games[key].merge(others[key].drop_duplicates(), how="left", indicator=True)["_merge"] == "both"
    return is_among.set_axis(games.index)


def _late_and_doubled(games: pd.DataFrame) -> pd.Series:
    """Games from the last day, numbered as an early round in which both players had already played."""
    late = pd.Series(False, games.index)
    if "date" not in games:
        return late
    dated = games[games["date"].str.fullmatch(ISO_DATE) & games["round"].notna() & games["status"].isin(SCORING)]
    if dated.empty:
        return late
    last_day = dated["date"][dated["round"] == dated["round"].max()].min()
    before, after = (
        dated[dated["date"] < last_day],
        dated[(dated["date"] >= last_day) & (dated["round"] < dated["round"].max())],
    )
    if after.empty or before.empty:
        return late
    late_seats = seats(after, shared=["round"])
    taken = _among(late_seats, seats(before, shared=["round"]), ["round", "name"])
    return taken.groupby(late_seats["game"]).all().reindex(games.index, fill_value=False)


def _as_playoff(games: pd.DataFrame, suspects: pd.Series) -> pd.DataFrame:
    """The suspects are a play-off if the rest is over, and leaves all their players level in first place."""
    if not suspects.any():
        return games
    rest = games[games["status"].isin(SCORING) & ~suspects].drop_duplicates(
        ["round", "_part", "white", "black"] if games["round"].notna().any() else None
    )
    if rest.empty or (rest["result"] == PENDING).any():
        return games
    totals = half_points(rest)
    leaders = totals.index[totals == totals.max()]
    between_leaders = games["white"][suspects].isin(leaders) & games["black"][suspects].isin(leaders)
    whole_field_level = 2 < len(leaders) == len(totals)
    if not between_leaders.all() or whole_field_level:
        return games
    return games.assign(status=games["status"].mask(suspects, "playoff"))
