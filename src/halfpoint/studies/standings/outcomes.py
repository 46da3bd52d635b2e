"""What the results so far come to: rating changes, performances, norms, prizes and places on each board."""

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import seats
from halfpoint.system.notices import pass_on, remark
from halfpoint.tournament.outcomes.norms import may_lack_the_title
from halfpoint.tournament.outcomes.prizes import as_it_stands, prizes_won
from halfpoint.tournament.outcomes.reckoning import Reckoner

MOST_CELLS = 5_000_000  # players, times the games of the busiest


def is_rated(event: Event) -> bool:
    """A collection of games is no one event, and teams have no rating of FIDE's."""
    if event.as_read.is_collection or event.shape.of_matches or not event.ratings.count() or event.games.empty:
        return False
    if event.background.faster:  # each phase's standings have its own
        return False
    return len(event.players) * seats(event.games)["name"].value_counts().max() <= MOST_CELLS


def personal_outcomes(event: Event) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Columns by player, and a table of norms."""
    reckoner = Reckoner(event)
    so_far, norms = reckoner.so_far, reckoner.norms.so_far
    table = reckoner.ratings.k.assign(rating_change=so_far.rating_change[:, 0], performance=so_far.performance[:, 0])
    reached = norms[norms["reached"]]
    for column, own in (("norms", reached["checked_in_full"]), ("norm_performances", ~reached["checked_in_full"])):
        titles = reached[own].groupby("player")["norm"].agg(list).to_dict()
        table[column] = [titles.get(name, []) for name in table.index]
    if reckoner.boards is not None:
        place = so_far.places_on_boards[0][:, 0]
        ranks = pd.Series(place + 1, table.index, "Int64").where(place < len(place))
        table = table.assign(board=reckoner.boards, board_rank=ranks)

    hopeful = table.index.get_indexer(reached["player"][may_lack_the_title(reached, event)])
    pass_on(reckoner.rating_notices())
    for notice in reckoner.norm_notices(hopeful):  # nobody has asked about norms yet
        remark(notice.kind, str(notice))
    return table, norms


def prizes_as_it_stands(event: Event) -> pd.Series:
    return pd.Series(prizes_won(event.rules, *as_it_stands(event))[:, 0], event.players)
