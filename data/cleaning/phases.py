"""Signs that games are of several phases, whose points don't simply add up. Such an event is not forecast."""

from collections.abc import Iterator

import pandas as pd

from halfpoint.data.basis import Question
from halfpoint.data.cleaning.extra_games import points_in_units
from halfpoint.data.cleaning.statuses import describe
from halfpoint.data.games import PAIR, SCORING, by_pair, last_round, pairings, players_in, seats, text_in
from halfpoint.data.results import DRAW
from halfpoint.data.rules import Scoring
from halfpoint.data.speeds import CLASSICAL, speed_in_words, speeds_of
from halfpoint.system.errors import listing, plural

_NOT_YET = "An event of several phases can't be forecast yet"
_FEWEST_LEAVERS = 1 / 3  # of the field


def at_two_speeds(games: pd.DataFrame) -> Iterator[Question]:
    """Whole rounds are faster than others, by their clocks or their Event tags."""
    games = pairings(games)
    tags = text_in(games, "event")
    by_tag = tags.map({tag: tag and (speed_in_words(tag) or CLASSICAL) for tag in tags.unique().tolist()})
    for speeds in (*(speeds for _, speeds in speeds_of(games)), by_tag):
        if speeds[speeds != ""].nunique() < 2:
            continue
        rounds = games["round"] if games["round"].notna().all() else speeds
        by_round = speeds.groupby(rounds).agg(["first", "nunique", "size"])
        whole = (
            by_round[(by_round["nunique"] == 1) & (by_round["first"] != "")].groupby("first", sort=False)["size"].sum()
        )
        if (whole > 1).sum() > 1:
            parts = listing(plural(count, f"{speed} game") for speed, count in whole.items())
            yield Question(
                "phases",
                f"These games are in parts: {parts}. "
                f"How do the parts score? {_NOT_YET}, so take one part with --event or --keep. If every game counts "
                "alike, give --speed and --rounds.",
            )
            return


def after_the_table(games: pd.DataFrame, scoring: Scoring) -> Iterator[Question]:
    """A play-off is between players who are level. Between others, it is a phase for which the table qualified them."""
    playoff, main = games[games["status"] == "playoff"], games[games["status"].isin(SCORING)]
    armageddons = games[games["status"] == "armageddon"]
    if playoff.empty or (scoring.armageddon and len(armageddons) < (main["result"] == DRAW).sum()):
        return
    points = points_in_units(main, armageddons, scoring)
    uneven = playoff[playoff["white"].map(points).fillna(0) != playoff["black"].map(points).fillna(0)]
    if len(uneven) and len(players_in(main)) > 2:
        yield Question(
            "phases",
            f"{describe(uneven.iloc[0])} is no play-off of a tie, since they are not level on points. So the table "
            f"leads on to another phase. {_NOT_YET}: for the table alone, leave out the later games. "
            "If they are level, check the games and --rules.",
        )


def among_fewer_players(games: pd.DataFrame, has_format: bool) -> Iterator[Question]:
    """Much of the field stops after one round, and the rest play matches, or several more rounds."""
    games = pairings(games)
    if games.empty or games["round"].hasnans:
        return
    last_rounds = seats(games, shared=["round"]).groupby("name")["round"].max()
    leavers = last_rounds[last_rounds < last_round(games)].value_counts()
    if leavers.empty or leavers.iloc[0] < max(2, _FEWEST_LEAVERS * len(last_rounds)) or leavers.index[0] < 3:
        return
    number = int(leavers.index[0])
    later = by_pair(games[games["round"] > number])
    if later.duplicated(PAIR).any() or (later["round"].nunique() > 1 and not has_format):
        yield Question(
            ("phases", "format", "rounds"),
            f"After round {number}, only {len(players_in(later)):,} of the {len(last_rounds):,} players go on. "
            f"{_NOT_YET}: for the first phase alone, leave out the later games. If the others have those rounds "
            "still to play, give --format and --rounds.",
        )
