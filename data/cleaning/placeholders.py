"""What only looks like a player: a dummy that gives byes, or the heading of a chapter."""

from collections.abc import Collection

import pandas as pd

from halfpoint.data.cleaning.statuses import examples
from halfpoint.data.games import (
    SIDES,
    half_points,
    last_round,
    players_in,
    seats,
    text_in,
    with_half_points,
)
from halfpoint.data.reading.cells import is_surely_a_bye, may_be_a_bye
from halfpoint.data.reading.columns import NAMELESS
from halfpoint.data.results import DRAW, PENDING, WHITE
from halfpoint.system.errors import for_the_shell, listing, plural
from halfpoint.system.notices import notify


def find_placeholders(games: pd.DataFrame, people: Collection[str]) -> set[str]:
    """Find the names that stand for no player: by what they are called, or by what no person does.

    `people` are known to be real.
    """
    names = [name for name in players_in(games) if name.lower() not in NAMELESS]
    real = {*people, *_surely_people(games, "white"), *_surely_people(games, "black")}
    certain = {name for name in names if is_surely_a_bye(name)}
    likely = {name for name in names if name not in real and may_be_a_bye(name)} - certain

    if real.issuperset(names) and not any(map(may_be_a_bye, names)):
        return set()
    others = games[~_has_any_of(games, certain | likely)] if certain or likely else games
    only_black = set(names) - real - set(games["white"].unique()) - certain - likely
    shown, doubtful = _given_away(others, only_black) if only_black else (set(), set())
    unrated = set(names) - real - certain - likely
    oddly_named = {name for name in real if may_be_a_bye(name)} - set(people)
    if (unrated | oddly_named) & _scoreless(others[others["round"].notna()]):
        shown |= _never_there(others, unrated)
        doubtful |= _without_a_point(others, unrated, oddly_named)
    if likely | shown:
        notify(
            "byes",
            f"Taken to stand for no opponent: {listing(map(repr, sorted(likely | shown)), 6)}. "
            "If that is a player, give them a rating.",
        )
    for name in sorted(doubtful - shown)[:3]:
        notify("byes", f"'{name}' has never scored. If that is nobody, add --alias {for_the_shell(f'{name}=bye')}.")
    return certain | likely | shown


def _surely_people(games: pd.DataFrame, side: str) -> list[str]:
    """Those on this side who have a rating, a move or a FIDE id."""
    is_person = games[f"{side}_rating"].notna().to_numpy() | games["_moves"].to_numpy(bool, na_value=False)
    if f"{side}_fide_id" in games:
        is_person |= text_in(games, f"{side}_fide_id").str.contains("[1-9]").to_numpy()
    return list(games[side].array[is_person].unique().tolist())


def _has_any_of(games: pd.DataFrame, names: set[str]) -> pd.Series:
    return games["white"].isin(names) | games["black"].isin(names)


def _scoreless(games: pd.DataFrame) -> set[str]:
    totals = half_points(games)
    return set(totals.index[totals.to_numpy() == 0].tolist())


def _given_away(games: pd.DataFrame, suspects: set[str]) -> tuple[set[str], set[str]]:
    """Of unrated names that never move and never have White: those that are nobody, and those that may be."""
    theirs = games["black"].isin(suspects) & (games["result"] != PENDING)
    rows, real = games[theirs], games[~games["black"].isin(suspects)]
    if rows.empty or real.empty:
        return set(), set()
    by_name = rows["black"].astype("category")
    count, always_loses = by_name.groupby(by_name).size(), (rows["result"] == WHITE).groupby(by_name).all()

    # Nobody plays twice in a round, unless the rounds mean nothing.
    slot = [name for name in ("event", "round") if name in games]
    in_rounds = rows.dropna(subset="round").drop_duplicates([*slot, "white", "black"])
    doubled = in_rounds["black"][in_rounds.duplicated([*slot, "black"])]
    plays_twice = count.index.isin(doubled) & (len(doubled) > 0 and _rounds_hold(games, slot, suspects))

    # A bye's result is one number, where a game's has two.
    one_score = rows["_one_score"].groupby(by_name).all()
    telling = (rows["result"] != DRAW) | ((real["result"] == DRAW).any() and not real["_one_score"].any())
    games_have_two = ~real["_one_score"] | (real["result"] == DRAW)
    is_alone_in_it = (count > 1) | (not real["_one_score"].any())
    scored_alone = one_score & telling.groupby(by_name).any() & games_have_two.all() & is_alone_in_it

    # A person who lost every game would have had White in some, and a rating or moves like the others.
    stands_out = real["_moves"].fillna(False).any() or real["black_rating"].notna().all()
    whites = games["white"].value_counts()
    colours_alternate = set(whites.index[whites >= 3].tolist()) <= set(games["black"].tolist())
    only_loses = always_loses & (count >= 3) & colours_alternate
    is_shown = plays_twice | scored_alone | (only_loses & stands_out)
    return set(count.index[is_shown]), set(count.index[only_loses & ~is_shown])


def _rounds_hold(games: pd.DataFrame, slot: list[str], suspects: set[str]) -> bool:
    sat = seats(games.dropna(subset="round").drop_duplicates([*slot, "white", "black"]), shared=slot)
    return not sat[~sat["name"].isin(suspects)].duplicated([*slot, "name"]).any()


def _never_there(games: pd.DataFrame, suspects: set[str]) -> set[str]:
    """A name with either colour, as the odd seat of a Berger table has: three rounds pass, and it never plays."""
    theirs = _has_any_of(games, suspects)
    real = games[~theirs & (games["result"] != PENDING)]
    if not theirs.any() or real.empty:
        return set()
    has_moves = real["_moves"].fillna(False).any()
    if not (has_moves or (len(suspects) == 1 and real[["white_rating", "black_rating"]].notna().all(axis=None))):
        return set()
    past = with_half_points(games[theirs & (games["round"] < last_round(real)).fillna(False)])
    sat = seats(past, own=["half_points"], shared=["_unplayed", "_moves"])
    forfeits = (sat["half_points"] == 0) & (sat["_unplayed"] | sat["_moves"].notna())
    absent = (sat["half_points"].isna() | forfeits).groupby(sat["name"]).agg(["all", "size"])
    return suspects.intersection(absent.index[absent["all"] & (absent["size"] >= 3)], _scoreless(games))


def _without_a_point(games: pd.DataFrame, unrated: set[str], oddly_named: set[str]) -> set[str]:
    """Those who may be nobody, or else a beginner or an absentee: after three rounds, they have no move and no point.

    Each has never played, or is the only one with no rating, or is rated but has a name such as Dummy.
    """
    suspects = unrated | oddly_named
    latest = last_round(games[games["result"] != PENDING])
    theirs = _has_any_of(games, suspects)
    so_far = with_half_points(games[theirs & (games["round"] <= latest).fillna(False)])
    sat = seats(so_far, own=["half_points"], shared=["_unplayed", "_moves"])
    names, rounds = sat["name"], sat["name"].value_counts().to_dict()
    with_a_game = set(names[sat["half_points"].notna() & ~sat["_unplayed"]].unique())
    with_a_point_or_move = set(names[(sat["half_points"] > 0) | sat["_moves"].fillna(False)].unique())
    idle = {name for name in suspects - with_a_point_or_move if rounds.get(name, 0) >= 3}
    return idle if len(unrated) == 1 else idle - (with_a_game - oddly_named)


def without_chapters(games: pd.DataFrame) -> pd.DataFrame:
    """Drop a PGN's records that only head its chapters.

    A heading has a name that is unrated and never plays, and it has no place among the rounds.
    """
    if not (in_pgn := games["_moves"].notna()).any():
        return games
    moves, finished = games["_moves"].fillna(False).astype(bool), games["result"] != PENDING
    is_real = (finished & (moves | ~in_pgn | (not moves.any()))) | (moves & games["round"].notna())
    suspects = in_pgn & ~is_real & (games["black"] != "")
    if not suspects.any() or not is_real.any():
        return games

    if not (headings := _out_of_place(games, games[is_real], suspects)).any():
        return games
    notify(
        "games",
        f"Skipped what seems to be {plural(headings.sum(), 'heading')}: {examples(games[headings], most=3)}. "
        "If those are players, give them ratings.",
    )
    return games[~headings].reset_index(drop=True)


def _out_of_place(games: pd.DataFrame, real: pd.DataFrame, suspects: pd.Series) -> pd.Series:
    """Which suspects have an unknown name, and lack the round, the event or the other games that `real` ones have."""
    people = players_in(real) | set(seats(games, own=["rating"]).dropna()["name"].tolist())
    white_unknown, black_unknown = (~games[side].isin(people) for side in SIDES)
    any_unknown, both_unknown = white_unknown | black_unknown, white_unknown & black_unknown
    if not (suspects := suspects & any_unknown).any():
        return suspects

    is_pending = games["result"] == PENDING
    lacks_round = games["round"].isna() & (real["round"].notna().mean() > 0.5)
    lacks_event = _is_blank(games, "event") & (not _is_blank(real, "event").any())
    # Two people would have had other opponents by now.
    named_once = seats(games).groupby("name").size().eq(1)
    alone = games["white"].map(named_once) & games["black"].map(named_once)
    left_behind = alone & is_pending & (len(real) >= len(players_in(real)))
    return suspects & ((lacks_round & (is_pending | both_unknown)) | (both_unknown & (lacks_event | left_behind)))


def _is_blank(games: pd.DataFrame, column: str) -> pd.Series:
    return text_in(games, column).isin(("", "?"))
