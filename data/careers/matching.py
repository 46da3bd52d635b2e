"""Which of an event's players have a career in the table."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pandas as pd

from halfpoint.data.as_read import EventAsRead
from halfpoint.data.cleaning.spelling import Spelling, words
from halfpoint.data.games import SIDES, fide_ids, seats

RATINGS_APART = 200  # at most, between a player and a row that has only their name in common...
APART_A_YEAR = 50  # ...and more for each year of the row's age, or of the growth that its form shows


def matched(players: pd.DataFrame, rows: pd.DataFrame, by_name_alone: bool = False) -> pd.DataFrame:
    """Find the rows of those who have one, under their names in the event.

    `players` has each one's `fide_id` and `rating`, by name. `rows` has one for each person, as of the event. A player
    with no rating is matched only `by_name_alone`.
    """
    rows = rows.reset_index(drop=True)
    names, ids = list(map(_unnumbered, rows["name"].tolist())), rows["fide_id"].tolist()
    by_id = {fide_id: at for at, fide_id in enumerate(ids) if fide_id}
    tolerance = RATINGS_APART + APART_A_YEAR * (rows["years"] + (rows["form"] > 0)).to_numpy()
    ratings, index = rows["rating"].to_numpy(), _by_word(names, map(_unnumbered, players.index.tolist()))

    def by_name(name: str, fide_id: str, rating: float) -> list[int]:
        spelling = Spelling.of(_unnumbered(name))
        near = sorted({at for reading in spelling.readings for word in reading for at in index.get(word, ())})
        if not (by_name_alone and np.isnan(rating)):
            near = [at for at in near if abs(ratings[at] - rating) <= tolerance[at]]
        fitting = (at for at in near if not (fide_id and ids[at]))
        return [at for at in fitting if spelling.could_be(Spelling.of(names[at]))]

    sure, likely = {}, {}
    columns = (players[column].tolist() for column in ("fide_id", "rating", "id_is_fides"))
    for name, fide_id, rating, id_is_fides in zip(players.index.tolist(), *columns, strict=True):
        at = by_id.get(fide_id)
        if at is not None and (id_is_fides or set(words(name)) & set(words(names[at]))):
            sure[name] = at
        elif len(readings := by_name(name, fide_id if id_is_fides else "", rating)) == 1:
            likely[name] = readings[0]
    claims = Counter([*sure.values(), *likely.values()])
    found = sure | {name: at for name, at in likely.items() if claims[at] == 1}
    in_order = [name for name in players.index if name in found]
    return rows.iloc[np.array([found[name] for name in in_order], int)].set_axis(pd.Index(in_order, dtype="str"))


def identities(as_read: EventAsRead, ratings: pd.Series) -> pd.DataFrame:
    """Gather each player's `fide_id` and `rating`, for `matched`.

    A column such as `white_id` may hold FIDE's ids or someone else's. Only a player's first game counts.
    """
    games, stated = as_read.games, as_read.background.fide_ids
    in_games = {}
    if any(f"{side}_{kind}" in games for side in SIDES for kind in ("fide_id", "account")):
        sat = seats(
            games.assign(**{f"{side}_id": fide_ids(games, side, or_any_id=True) for side in SIDES}),
            own=["id"],
            shared=["round"],
        )
        first_games = sat.sort_values(["round", "game"], kind="stable")
        in_games = first_games.drop_duplicates("name").set_index("name")["id"].to_dict()
    names = ratings.index.tolist()
    ids = pd.array([stated.get(name, in_games.get(name, "")) for name in names], "str")
    id_is_fides = np.array([name in stated for name in names], bool) | ("white_fide_id" in games)
    return pd.DataFrame({"fide_id": ids, "rating": ratings.array, "id_is_fides": id_is_fides}, ratings.index)


def _unnumbered(name: str) -> str:
    """Databases tell namesakes apart by a digit, as in Li Chao2. Here the ratings do."""
    return name[:-1] if name[-1:].isdigit() and name[-2:-1].islower() else name


def _by_word(names: list[str], wanted: Iterable[str]) -> dict[str, list[int]]:
    """The rows under each word of the wanted names."""
    clues = {word for name in wanted for reading in Spelling.of(name).readings for word in reading if len(word) > 1}
    index = defaultdict(list)
    for at, name in enumerate(names):
        for word in clues.intersection(_words_in(name)):
            index[word].append(at)
    return index


@lru_cache(2**16)
def _words_in(name: str) -> tuple[str, ...]:
    return words(name) if name.isascii() else (*words(name), *words(name, spelt_out=True))
