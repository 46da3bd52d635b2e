"""Names that stand for nobody, and the byes that their rows are."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from halfpoint.data.cleaning.statuses import examples
from halfpoint.data.games import SIDES, colours_swapped, half_points, last_round, seats, with_half_points
from halfpoint.data.reading.columns import NAMELESS, each_value, place
from halfpoint.data.reading.nobody import is_surely_nobody, means_nobody
from halfpoint.data.results import BY_HALVES, DRAW, HALVES, PENDING, WHITE
from halfpoint.system.errors import for_the_shell, listing, plural

NOBODY = "bye"


def find_placeholders(games: pd.DataFrame, people: Collection[str], notices: list[str]) -> set[str]:
    """By what they are called, or by what no person does. `people` are known to be real."""
    sat = seats(games.assign(**_signs_of_a_person(games)), own=["is_person"], shared=["_moves"])
    names = [name for name in sat["name"].unique().tolist() if name.lower() not in NAMELESS]
    real = {*people, *sat["name"][sat["is_person"] | sat["_moves"].fillna(False)].unique()}
    certain = {name for name in names if is_surely_nobody(name)}
    likely = {name for name in names if name not in real and means_nobody(name)} - certain

    others = games[~games["white"].isin(certain | likely) & ~games["black"].isin(certain | likely)]
    only_black = set(names) - real - set(games["white"].unique()) - certain - likely
    shown, doubtful = _given_away(others, only_black) if only_black else (set(), set())
    unrated = set(names) - real - certain - likely
    shown |= _never_there(others, unrated)
    doubtful |= _without_a_point(others, unrated, {name for name in real if means_nobody(name)} - set(people))
    if likely | shown:
        notices.append(
            f"Taken to stand for no opponent: {listing(map(repr, sorted(likely | shown)), 6)}. "
            "If that is a player, give them a rating."
        )
    for name in sorted(doubtful - shown)[:3]:
        notices.append(
            f"'{name}' has never scored. If that is nobody, add --alias {for_the_shell(f'{name}={NOBODY}')}."
        )
    return certain | likely | shown


def _signs_of_a_person(games: pd.DataFrame) -> dict[str, pd.Series]:
    def has_id(side: str) -> pd.Series | bool:
        column = f"{side}_fide_id"
        return games[column].astype("str").str.contains("[1-9]", na=False) if column in games else False

    return {f"{side}_is_person": games[f"{side}_rating"].notna() | has_id(side) for side in SIDES}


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
    nobody = plays_twice | scored_alone | (only_loses & stands_out)
    return set(count.index[nobody]), set(count.index[only_loses & ~nobody])


def _rounds_hold(games: pd.DataFrame, slot: list[str], suspects: set[str]) -> bool:
    sat = seats(games.dropna(subset="round").drop_duplicates([*slot, "white", "black"]), shared=slot)
    return not sat[~sat["name"].isin(suspects)].duplicated([*slot, "name"]).any()


def _never_there(games: pd.DataFrame, suspects: set[str]) -> set[str]:
    """A name with either colour, as the odd seat of a Berger table has: three rounds pass, and it never plays."""
    theirs = games["white"].isin(suspects) | games["black"].isin(suspects)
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
    scoreless = half_points(games).loc[lambda total: total == 0].index
    return suspects.intersection(absent.index[absent["all"] & (absent["size"] >= 3)], scoreless)


def _without_a_point(games: pd.DataFrame, unrated: set[str], oddly_named: set[str]) -> set[str]:
    """Those who may be nobody, or else a beginner or an absentee: after three rounds, they have no move and no point.

    Each has never played, or is the only one with no rating, or is rated but has a name such as Dummy.
    """
    suspects = unrated | oddly_named
    if not suspects or games["round"].isna().all():
        return set()
    latest = last_round(games[games["result"] != PENDING])
    theirs = games["white"].isin(suspects) | games["black"].isin(suspects)
    so_far = with_half_points(games[theirs & (games["round"] <= latest).fillna(False)])
    sat = seats(so_far, own=["half_points"], shared=["_unplayed", "_moves"])
    sat["has_played"] = sat["half_points"].notna() & ~sat["_unplayed"]
    cards = sat.groupby("name").agg(
        rounds=("game", "size"), points=("half_points", "sum"), played=("has_played", "any"), moved=("_moves", "any")
    )
    stands_out = ~cards["played"] | cards.index.isin(oddly_named) | (len(unrated) == 1)
    return suspects.intersection(
        cards.index[(cards["rounds"] >= 3) & (cards["points"] == 0) & ~cards["moved"] & stands_out]
    )


def only_games(games: pd.DataFrame, placeholders: Collection[str], notices: list[str]) -> pd.DataFrame:
    """Drop what is no game. A bye is kept with its player as White, and nobody ("") as Black."""
    in_a_table, finished = games["_moves"].isna(), games["result"] != PENDING
    blank, bye = {}, {}
    for side in SIDES:
        blank[side] = each_value(games[side], lambda name: name.lower() in NAMELESS, bool)
        bye[side] = games[side].isin(placeholders)
        # An empty cell in a table can stand for a bye. A question mark is somebody unknown.
        if not blank[side].all():
            bye[side] |= blank[side] & (games[side] != "?") & in_a_table & finished
    absent = {side: blank[side] | bye[side] for side in SIDES}
    is_bye = (bye["white"] & ~absent["black"]) | (bye["black"] & ~absent["white"])
    skipped = (absent["white"] | absent["black"]) & ~(is_bye & finished)

    # A row that holds only spaces is not worth a notice, and neither is a dummy's own bye.
    spaces = (games["white"] + games["black"] + games["_label"].str.strip() == "") & in_a_table & ~finished
    if (said := skipped & ~spaces & ~(games["white"].isin(placeholders) & bye["black"])).any():
        notices.append(
            f"Skipped {plural(said.sum(), 'record')} without two players: {examples(games[said], place, 3)}."
            + (" A bye needs its points as the result, such as 1-0." if (said & is_bye).any() else "")
        )
    by_whites_score = (games["_one_score"] & (games["result"] != DRAW) & ~is_bye & ~skipped).any()
    if by_whites_score:
        notices.append("A result given as one number was read as White's score: 1 a win, 0.5 a draw, 0 a loss.")
    games, listed_second, is_bye = games[~skipped], bye["white"][~skipped], is_bye[~skipped]
    if is_bye.any():
        games = _as_byes(games, is_bye, listed_second, by_whites_score)
    return games.reset_index(drop=True)


def _as_byes(games: pd.DataFrame, is_bye: pd.Series, listed_second: pd.Series, by_whites_score: bool) -> pd.DataFrame:
    """One number is the player's own points, unless the table gives White's score for its games too."""
    side = listed_second & (~games["_one_score"] | by_whites_score)
    points = [HALVES[result][at] for result, at in zip(games["result"][is_bye], side[is_bye], strict=True)]
    games = colours_swapped(games, listed_second)
    games.loc[is_bye, "result"] = [BY_HALVES[halves, 0] for halves in points]
    games.loc[is_bye, ["black", "black_rating", "_unplayed"]] = ["", np.nan, True]
    return games
