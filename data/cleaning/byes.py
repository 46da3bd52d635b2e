"""Byes, however they are written. A player's has "" as Black and its points as the result. A team's is a `Fixture`."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from halfpoint.data.cleaning.statuses import examples
from halfpoint.data.games import SIDES, colours_swapped, end_to_end, players_in, text_in, with_half_points
from halfpoint.data.reading.cells import bye_after_name, is_surely_a_bye, may_be_a_bye, points_of_bye
from halfpoint.data.reading.columns import NAMELESS, each_value, place, tidy_name
from halfpoint.data.reading.description import Description
from halfpoint.data.results import BLACK, BY_HALVES, DRAW, HALVES, PENDING, WHITE
from halfpoint.data.squads import TEAMS, Fixture
from halfpoint.system.errors import plural
from halfpoint.system.notices import notify, remark


def with_byes_spelt_out(games: pd.DataFrame) -> pd.DataFrame:
    """Move the word from beside the name, or from Termination, to the opponent; and its points to the result."""
    names = end_to_end(games, *SIDES).unique().tolist()
    if not any(name.lower() in NAMELESS or "bye" in name.lower() or points_of_bye(name) for name in names):
        return games
    games, ends_in_a_bye = games.copy(), each_value(text_in(games, "termination"), is_surely_a_bye, bool)
    for side, other in (SIDES, SIDES[::-1]):
        is_alone = games[other].str.lower().isin(NAMELESS) & ~games[side].str.lower().isin(NAMELESS)
        player = each_value(games[side][is_alone], lambda cell: bye_after_name(cell)[0])
        word = each_value(games[side][is_alone], lambda cell: bye_after_name(cell)[1])
        word = word.mask((word == "") & ends_in_a_bye[is_alone], text_in(games, "termination"))
        games.loc[is_alone, side], games.loc[is_alone, other] = player, word.mask(word == "", games[other])

        points = each_value(games[other][games["result"] == PENDING], points_of_bye).loc[lambda own: own != ""]
        for_the_player = points.map({WHITE: WHITE, DRAW: "1/2-0", BLACK: "0-0"})
        games.loc[points.index, "result"] = for_the_player if side == "white" else for_the_player.map(_from_black)
    return games


def _from_black(result: str) -> str:
    return BY_HALVES[HALVES[result][1], HALVES[result][0]]


def with_matches_listed(games: pd.DataFrame, described: Description) -> tuple[pd.DataFrame, Description]:
    """A match whose boards name no player is a team's bye or a default, and is kept as its score."""
    if not set(TEAMS) <= set(games):
        return games, described
    is_empty = games["round"].notna()
    for side in SIDES:
        is_empty &= each_value(games[side], lambda name: name.lower() in NAMELESS or may_be_a_bye(name), bool)
    if not is_empty.any():
        return games, described

    white, black = (each_value(text_in(games, tag), _team_or_nobody) for tag in TEAMS)
    home_has_white = white > black
    key = [games["round"], white.where(home_has_white, black), black.where(home_has_white, white)]
    is_listed = is_empty.groupby(key).transform("all").fillna(False).astype(bool) & (key[1] != "")
    scored, fixtures = with_half_points(games), []
    ours, theirs = scored["white_half_points"], scored["black_half_points"]
    halves = pd.DataFrame({"home": ours.where(home_has_white, theirs), "away": theirs.where(home_has_white, ours)})
    for (number, home, away), own in halves[is_listed].groupby([each[is_listed] for each in key]):
        score = int(own["home"].sum()), int(own["away"].sum()) * bool(away)
        fixtures.append(Fixture(int(number), home, away, None if own["home"].hasnans else score))
    squads = replace(described.squads, fixtures=(*described.squads.fixtures, *fixtures))
    return games[~is_listed].reset_index(drop=True), replace(described, squads=squads)


def _team_or_nobody(text: str) -> str:
    return "" if (name := tidy_name(text)).lower() in NAMELESS or may_be_a_bye(name) else name


def only_games(games: pd.DataFrame, placeholders: Collection[str]) -> pd.DataFrame:
    """Drop what is no game. A bye is kept with its player as White, and "" as Black."""
    names = end_to_end(games, *SIDES).unique().tolist()
    if not games["_one_score"].any() and not any(name.lower() in NAMELESS or name in placeholders for name in names):
        return games.reset_index(drop=True)

    finished = games["result"] != PENDING
    (no_white, white_is_bye), (no_black, black_is_bye) = (_empty_seats(games, side, placeholders) for side in SIDES)
    is_bye = (white_is_bye & ~no_black) | (black_is_bye & ~no_white)
    skipped = (no_white | no_black) & ~(is_bye & finished)
    if skipped.any():  # a dummy's own bye is not worth a notice
        _report_skipped(games, skipped & ~(games["white"].isin(placeholders) & black_is_bye), is_bye)

    by_whites_score = (games["_one_score"] & (games["result"] != DRAW) & ~is_bye & ~skipped).any()
    if by_whites_score:
        remark("games", "A result given as one number was read as White's score: 1 a win, 0.5 a draw, 0 a loss.")
    games, listed_second, is_bye = games[~skipped], white_is_bye[~skipped], is_bye[~skipped]
    if is_bye.any():
        games = _as_byes(games, is_bye, listed_second, by_whites_score)
    return games.reset_index(drop=True)


def _empty_seats(games: pd.DataFrame, side: str, placeholders: Collection[str]) -> tuple[pd.Series, pd.Series]:
    """Which games have no player on this side; and which of those say that it is a bye."""
    blank, bye = each_value(games[side], lambda name: name.lower() in NAMELESS, bool), games[side].isin(placeholders)
    if blank.any() and not blank.all():
        # An empty name can stand for a bye. A question mark is somebody unknown, and PGN has headings too.
        other = games[SIDES[side == "white"]]
        is_a_players = games["_moves"].isna() | (~games["_moves"].fillna(False) & other.isin(players_in(games[~blank])))
        bye |= blank & (games[side] != "?") & is_a_players.astype(bool) & (games["result"] != PENDING)
    return blank | bye, bye


def _report_skipped(games: pd.DataFrame, skipped: pd.Series, is_bye: pd.Series) -> None:
    is_blank = games["white"] + games["black"] + games["_label"].str.strip() == ""
    skipped = skipped & ~(is_blank & games["_moves"].isna() & (games["result"] == PENDING))
    if skipped.any():
        notify(
            "games",
            f"Skipped {plural(skipped.sum(), 'record')} without two players: {examples(games[skipped], place, 3)}."
            + (" A bye needs its points as the result, such as 1-0." if (skipped & is_bye).any() else ""),
        )


def _as_byes(games: pd.DataFrame, is_bye: pd.Series, listed_second: pd.Series, by_whites_score: bool) -> pd.DataFrame:
    """One number is the player's own points, unless the table gives White's score for its games too."""
    side = listed_second & (~games["_one_score"] | by_whites_score)
    points = [HALVES[result][at] for result, at in zip(games["result"][is_bye], side[is_bye], strict=True)]
    games = colours_swapped(games, listed_second)
    games.loc[is_bye, "result"] = [BY_HALVES[halves, 0] for halves in points]
    games.loc[is_bye, ["black", "black_rating", "_unplayed"]] = ["", np.nan, True]
    return games
