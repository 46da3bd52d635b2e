"""A knockout: a round for each stage, in which a pair's classical games come before their play-off."""

import pandas as pd

from halfpoint.data.as_read import EventAsRead
from halfpoint.data.cleaning.repeats import without_repeats
from halfpoint.data.cleaning.selection import roster_of
from halfpoint.data.formats.format import Completed, Format, Reading, report_overdue, with_byes_to_come
from halfpoint.data.formats.knockout.bracket import seeding_of, with_games_due
from halfpoint.data.formats.knockout.mini_matches import mini_matches
from halfpoint.data.formats.knockout.stages import (
    as_stages,
    refuse_two_spellings,
    with_games_numbered,
    with_stages_by_order,
    with_stages_numbered,
)
from halfpoint.data.formats.withdrawals import forfeited
from halfpoint.data.rules import Shape
from halfpoint.system.notices import remark


def _tidy(games: pd.DataFrame, stated: Shape, reading: Reading) -> tuple[pd.DataFrame, Shape]:
    if games["round"].hasnans:
        games = with_stages_by_order(with_stages_numbered(games))
        remark("rounds", "The knockout's stages were numbered in order.")
    refuse_two_spellings(games)
    games = without_repeats(with_games_numbered(games), knockout=True)
    return as_stages(games, stated, len(roster_of(games, reading.described)))


def _complete(as_read: EventAsRead, games: pd.DataFrame) -> Completed:
    decided = [match for match in mini_matches(games, as_read.shape, as_read.rules) if match.winner]
    games = games.drop([row for match in decided if not match.playoff for row in match.pending_rows])  # never needed
    games = with_byes_to_come(games, as_read.reached)
    games = with_games_due(games, as_read.shape, as_read.rules, as_read.seeding.bracket)
    for name in as_read.withdrawals.named:
        remark("withdrawals", f"{name} withdrew, and forfeits every match to come.")
    games = forfeited(games, as_read.withdrawals.named)
    report_overdue(games)
    return as_read.roster, games


KNOCKOUT = Format(
    tidy=_tidy,
    seeding=seeding_of,
    complete=_complete,
    paired_by_results=True,
    playoffs_in_rounds=True,
    scores_by_pairing=True,
)
