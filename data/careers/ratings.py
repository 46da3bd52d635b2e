"""Ratings that a file lacks, from the table of careers; and ratings that the careers put in doubt."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from halfpoint.data.as_read import EventAsRead
from halfpoint.data.careers.estimates import read_estimates
from halfpoint.data.careers.matching import identities, matched
from halfpoint.data.careers.table import as_table, careers_on
from halfpoint.system.errors import listing, plural
from halfpoint.system.notices import Weight, notify

MOST_UNRATED = 0.25  # of the players; with more, the file has left ratings out
OLDEST_ROW = 3  # years
PEERS_APART = 250  # at most, between a rating that was found and that of a peer who vouches for it
ENOUGH_PEERS = 5
FAR_FROM_CAREER = 300
DRIFT = 25  # the standard deviation of an adult's change of rating in a year, in the shipped table


def ratings_from_careers(as_read: EventAsRead) -> pd.DataFrame:
    """Find a `rating`, and its `doubt`, for each unrated player whom the careers surely know.

    In a team event whose file has lost many ratings, one far below both the career and the team-mates is a namesake's.
    """
    ratings = as_read.ratings.reindex(list(as_read.roster))
    rows = _careers_by_name(as_read, ratings.index)
    if rows.empty:
        return pd.DataFrame({"rating": [], "doubt": []}, dtype=float)
    found = rows.loc[_whose_to_take(as_read, ratings, rows)].sort_values("rating", ascending=False, kind="stable")
    if len(found):
        notify("ratings", _found_notice(found["rating"], ratings))
    # A junior's rating moves by about their form each year. A row's rating is half a year old on average.
    doubt = (DRIFT + found["form"].clip(lower=0)) * np.sqrt(found["years"] + 0.5)
    return pd.DataFrame({"rating": found["rating"], "doubt": doubt.round()}, dtype=float)


def _whose_to_take(as_read: EventAsRead, ratings: pd.Series, careers: pd.DataFrame) -> list[str]:
    """Choose the players whose career's rating is vouched for: by a FIDE id, or by their team-mates or the field."""
    squads, are_left_out = as_read.seeding.squads.members, bool(ratings.isna().mean() > MOST_UNRATED)
    has_fallen = (careers["rating"].reindex(ratings.index) - ratings > FAR_FROM_CAREER) & bool(squads and are_left_out)
    has_fallen &= ~ratings.index.isin(list(as_read.stated_ratings))
    given, likely = ratings.to_dict(), ratings.mask(has_fallen).fillna(careers["rating"]).to_dict()
    has_id = careers["by_id"][(has_fallen | ratings.isna())[careers.index]].to_dict()  # of those in doubt

    lost, mistaken = list[str](), list[str]()
    for group in squads.values() or [as_read.roster]:
        # Among the rated, to have no rating is itself a sign of a weak player, so it takes more peers to outweigh it.
        needed = (len(group) - 1) / 2
        if are_left_out:
            needed = 1 if squads else min(needed, ENOUGH_PEERS)
        names, of_group = np.array(group), np.array([likely.get(name, np.nan) for name in group])
        for name in filter(set(group).__contains__, has_id):
            peers = of_group[names != name]
            if np.isnan(given[name]):
                lost += [name] if has_id[name] or _near(likely[name], peers) >= needed else []
            elif _near(likely[name], peers) and not _near(given[name], peers):
                mistaken.append(name)
    return list(dict.fromkeys([*lost, *mistaken]))


def report_doubted_ratings(as_read: EventAsRead, ratings: pd.Series, unconfirmed: Sequence[str]) -> None:
    """Name the ratings far from that of a career under the same name, where the career's would suit the field."""
    if not unconfirmed or (doubted := ratings.reindex(list(unconfirmed)).dropna()).empty:
        return
    rows = _careers_by_name(as_read, doubted.index)
    gaps = rows["rating"] - doubted[rows.index]
    suspects = [
        f"{name} at {doubted[name]:.0f}, whose career is {abs(gap):.0f} {'higher' if gap > 0 else 'lower'} ({own:.0f})"
        for (name, gap), own in zip(gaps.items(), rows["rating"], strict=True)
        if abs(gap) > FAR_FROM_CAREER and _near(own, ratings.drop(name))
    ]
    if suspects:
        check = "Check these ratings, which are used as given. Each may be a slip, or a namesake's"
        notify("ratings", f"{check}: {listing(suspects, 4)}.", Weight.CAUTION)


def ratings_by_name(names: pd.Index, careers: Path | pd.DataFrame, day: date) -> pd.Series:
    """Look up the rating that each of these names had on that day, where only one career fits it."""
    players = pd.DataFrame({"fide_id": "", "rating": np.nan, "id_is_fides": False}, names)
    return _recent(players, careers, day)["rating"]


def _careers_by_name(as_read: EventAsRead, names: pd.Index) -> pd.DataFrame:
    """By FIDE id, or by a name that only one recent career has, whatever the rating."""
    background, players = as_read.background, identities(as_read, pd.Series(np.nan, names))
    assert background.careers is not None
    rows = _recent(players, background.careers, background.began or as_table(background.careers)["date"].max())
    own_ids = players["fide_id"].to_dict()
    by_id = [fide_id != "" and fide_id == own_ids[name] for name, fide_id in rows["fide_id"].items()]
    return rows.assign(by_id=np.array(by_id, bool))


def _recent(players: pd.DataFrame, careers: Path | pd.DataFrame, day: date) -> pd.DataFrame:
    rows = careers_on(careers, day, read_estimates().careers)
    return matched(players, rows[rows["years"] <= OLDEST_ROW], by_name_alone=True)


def _near(rating: float, peers: pd.Series | np.ndarray) -> int:
    return int(((peers >= rating - PEERS_APART) & (peers <= rating + PEERS_APART)).sum())


def _found_notice(found: pd.Series, given: pd.Series) -> str:
    is_lost = given[found.index].isna()
    notice = f"No rating is given for {plural(int(given.isna().sum()), 'player')}. "
    if is_lost.any():
        lost = listing((f"{name} {rating:.0f}" for name, rating in found[is_lost].items()), 3)
        notice += (
            f"For {is_lost.sum():,} the table of careers has an earlier one, which is used with its doubt: {lost}. "
        )
    if not is_lost.all():
        changed = listing((f"{name} {rating:.0f} for {given[name]:.0f}" for name, rating in found[~is_lost].items()), 6)
        notice += "Ratings far below both the player's career and their team-mates are taken for a namesake's, "
        notice += f"and the career's is used: {changed}. "
    return notice + "An event file can give their real ones, and --careers none leaves them as they are."
