"""Ratings that the file of a team event has lost, from the table of careers. Team-mates vouch for each name."""

from dataclasses import replace

import numpy as np
import pandas as pd

from halfpoint.data.bulletin import Bulletin
from halfpoint.data.careers.matching import matched
from halfpoint.data.careers.table import as_of, as_table
from halfpoint.data.estimates import read_estimates
from halfpoint.system.errors import listing, plural

MOST_UNRATED = 0.25  # of the players; with more, the file has left ratings out
OLDEST_ROW = 3  # years
MATES_APART = 250  # at most, between a rating that was found and the nearest of a team-mate's


def with_lost_ratings(bulletin: Bulletin) -> Bulletin:
    squads, background = bulletin.seeding.squads.members, bulletin.background
    if not squads or background.careers is None or not background.began:
        return bulletin
    ratings = bulletin.ratings.reindex(list(bulletin.roster))
    if ratings.isna().mean() <= MOST_UNRATED:
        return bulletin
    rows = as_of(as_table(background.careers), background.began, read_estimates().careers)
    players = pd.DataFrame({"fide_id": "", "rating": ratings, "id_is_fides": False})
    found = matched(players, rows[rows["years"] <= OLDEST_ROW], by_name_alone=True)["rating"]

    likely, vouched_for = ratings.fillna(found), dict[str, float]()
    for members in squads.values():
        known = likely.reindex(list(members)).dropna()
        for name in known.index[ratings[known.index].isna()]:
            if np.abs(known.drop(name) - known[name]).min() <= MATES_APART:
                vouched_for[name] = float(known[name])
    if not vouched_for:
        return bulletin
    strongest = (f"{name} {vouched_for[name]:.0f}" for name in sorted(vouched_for, key=vouched_for.__getitem__)[::-1])
    notice = (
        f"No rating is given for {plural(int(ratings.isna().sum()), 'player')}. For {len(vouched_for):,} the table of "
        f"careers has an earlier one under the same name, which is used: {listing(strongest, 3)}. "
        "An event file can give their real ones, and --careers none leaves them unrated."
    )
    return replace(
        bulletin, stated_ratings={**vouched_for, **bulletin.stated_ratings}, notices=(*bulletin.notices, notice)
    )
