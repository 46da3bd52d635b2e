"""Ratings that the file of a team event has lost, from the table of careers. Team-mates vouch for each name."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from halfpoint.data.bulletin import Bulletin
from halfpoint.data.careers.matching import matched
from halfpoint.data.careers.table import as_of, as_table
from halfpoint.data.estimates import read_estimates
from halfpoint.data.games import SIDES
from halfpoint.system.errors import listing, plural

MOST_UNRATED = 0.25  # of the players; with more, the file has left ratings out
OLDEST_ROW = 3  # years
MATES_APART = 250  # at most, between a rating that was found and the nearest of a team-mate's
MOST_FALLEN = 300  # since that row; a rating that is lower still is a namesake's


def with_lost_ratings(bulletin: Bulletin) -> Bulletin:
    squads, background = bulletin.seeding.squads.members, bulletin.background
    if not squads or background.careers is None or not background.began:
        return bulletin
    ratings = bulletin.ratings.reindex(list(bulletin.roster))
    if ratings.isna().mean() <= MOST_UNRATED:
        return bulletin
    rows = as_of(as_table(background.careers), background.began, read_estimates().careers)
    players = pd.DataFrame({"fide_id": "", "rating": np.nan, "id_is_fides": False}, ratings.index)
    earlier = matched(players, rows[rows["years"] <= OLDEST_ROW], by_name_alone=True)["rating"].reindex(ratings.index)

    has_fallen = (earlier - ratings > MOST_FALLEN) & ~ratings.index.isin(list(bulletin.stated_ratings))
    likely = ratings.mask(has_fallen).fillna(earlier)
    lost, mistaken = dict[str, float](), dict[str, float]()
    for members in squads.values():
        known = likely.reindex(list(members)).dropna()
        for name in known.index[ratings[known.index].isna() | has_fallen[known.index]]:
            mates = known.drop(name)
            if _is_near(known[name], mates) and not _is_near(ratings[name], mates):
                (mistaken if has_fallen[name] else lost)[name] = float(known[name])
    return _with_ratings(bulletin, ratings, lost, mistaken) if lost or mistaken else bulletin


def _is_near(rating: float, mates: pd.Series) -> bool:
    return bool(mates.between(rating - MATES_APART, rating + MATES_APART).any())


def _with_ratings(
    bulletin: Bulletin, given: pd.Series, lost: Mapping[str, float], mistaken: Mapping[str, float]
) -> Bulletin:
    def strongest_first(found: Mapping[str, float]) -> list[str]:
        return sorted(found, key=found.__getitem__, reverse=True)

    found = [f"{name} {lost[name]:.0f}" for name in strongest_first(lost)]
    changed = [f"{name} {mistaken[name]:.0f} for {given[name]:.0f}" for name in strongest_first(mistaken)]
    notice = f"No rating is given for {plural(int(given.isna().sum()), 'player')}. "
    if found:
        notice += f"For {len(found):,} the table of careers has an earlier one under the same name, which is used: "
        notice += f"{listing(found, 3)}. "
    if changed:
        notice += "Ratings far below both the player's career and their team-mates are taken for a namesake's, "
        notice += f"and the career's is used: {listing(changed, 6)}. "
    notice += "An event file can give their real ones, and --careers none leaves them as they are."

    games = bulletin.games
    blanked = {f"{side}_rating": games[f"{side}_rating"].mask(games[side].isin(list(mistaken))) for side in SIDES}
    return replace(
        bulletin,
        games=games.assign(**blanked),
        stated_ratings={**lost, **mistaken, **bulletin.stated_ratings},
        notices=(*bulletin.notices, notice),
    )
