"""A Swiss: opponents have like scores, and players come, go and sit rounds out."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from halfpoint.data.as_read import EventAsRead, median_ratings
from halfpoint.data.basis import ask
from halfpoint.data.cleaning.names import probable_doubles
from halfpoint.data.cleaning.statuses import examples
from halfpoint.data.formats.absences import attendance_in, why_scores_unknown, with_absences, with_unlisted_byes
from halfpoint.data.formats.format import (
    Completed,
    Evidence,
    Format,
    check_length,
    report_overdue,
    with_byes_to_come,
)
from halfpoint.data.games import (
    PAIR,
    SCORING,
    by_pair,
    colours_swapped,
    half_points,
    pairings,
    players_in,
)
from halfpoint.data.results import PENDING
from halfpoint.data.rules import Shape, cycle_length
from halfpoint.system.errors import InputError, plural
from halfpoint.system.notices import notify, remark

LARGEST_LIKELY_ROUND_ROBIN = 30  # players
LARGEST_LIKELY_LEAGUE = 10  # teams


def check_rounds(games: pd.DataFrame, shape: Shape, name: str) -> None:
    """Refuse games that can't be laid out as one pairing a round for each player."""
    attendance = attendance_in(games)
    if attendance["round"].isna().any():
        raise InputError(
            f"Some games of {name} have no round, which a Swiss needs. "
            "Add their rounds, or use the event's TRF file or its pairings."
        )
    seated = attendance.groupby(["round", "name"])["opponent"].agg(["size", "nunique"]).reset_index()
    if len(clashes := seated[(seated["size"] > shape.games_a_round) | (seated["nunique"] > 1)]):
        named = examples(
            clashes,
            lambda seat: (
                f"{seat['name']} has {'two' if seat['size'] == 2 else seat['size']} games in round {seat['round']}"
            ),
            4,
        )
        raise InputError(f"{named}, but a Swiss has one pairing. Check the rounds.")


def _recognise(evidence: Evidence, rounds: int | None) -> Shape | None:
    games, players, meetings = pairings(evidence.games), evidence.players, evidence.meetings
    losers_play_on = len(meetings) >= 0.9 * players
    shape = _with_games_a_pairing(Shape("swiss", rounds), games) if players > 2 else Shape()
    rematches = (meetings > shape.games_a_pairing).sum()
    few_rematches = rematches <= (games["status"] == "unplayed").sum()  # a forfeited pair may meet again
    if not (players > 2 and evidence.last_round > 1 and losers_play_on and few_rematches):
        return None
    too_short_for_all = rounds is not None and rounds < cycle_length(players) * shape.rounds_a_pairing
    largest = LARGEST_LIKELY_LEAGUE if evidence.of_matches else LARGEST_LIKELY_ROUND_ROBIN
    enough_evidence = 2 if players > largest or too_short_for_all else 4
    if _likeness_of_scores(games.assign(round=shape.pairing_of(games["round"]))) > enough_evidence:
        why = "opponents keep having like scores"
    elif _begins_like_one(games, players):
        why = "round 1 pairs the upper half with the lower"
    else:
        return None
    notify("format", f"Read as a Swiss, since {why}. If it is not, give --format.")
    return shape


def _begins_like_one(games: pd.DataFrame, players: int) -> bool:
    """Whether round 1 pairs the upper half by rating with the lower, in order. Among seven, lots do so once in 105."""
    first = games[games["round"] == 1].pipe(by_pair).drop_duplicates(PAIR)
    boards = np.sort(first[["white_rating", "black_rating"]].to_numpy(float), axis=1)
    lower, upper = boards[boards[:, 0].argsort()].T
    in_order = len(boards) >= 3 and bool((np.diff([*lower, *upper]) > 0).all())
    odd_ones = median_ratings(games).drop(list(players_in(first)), errors="ignore")
    return players >= 7 and in_order and not (odd_ones > lower[0]).any()


def _likeness_of_scores(games: pd.DataFrame) -> float:
    """By how many standard errors the gaps between opponents' scores are smaller than a fixed schedule's."""
    points, shortfall, variance = pd.Series(0, sorted(players_in(games))), 0.0, 0.0
    for _, of_round in islice(games.groupby("round"), 12):
        boards = by_pair(of_round).drop_duplicates(PAIR)
        shares = np.bincount(points) / len(points)
        scores = np.arange(len(shares))
        gap, chance = abs(scores[:, None] - scores), np.outer(shares, shares)  # between two players drawn at random
        usual_gap = (gap * chance).sum()
        real_gaps = abs(points[boards["white"]].to_numpy() - points[boards["black"]].to_numpy())
        shortfall += (usual_gap - real_gaps).sum()
        variance += len(boards) * ((gap - usual_gap) ** 2 * chance).sum()
        points += half_points(of_round).reindex(points.index, fill_value=0)
    return shortfall / variance**0.5 if variance else 0


def _settle(shape: Shape, evidence: Evidence) -> Shape:
    if shape.rounds and evidence.last_round > shape.rounds:
        games = evidence.games[evidence.games["status"].isin(SCORING)]
        late = games[(games["round"] > shape.rounds).fillna(False)]
        few = len(late) < evidence.players // 4
        mend = "If they are a play-off, write that as their round; or else correct it." if few else "Correct --rounds."
        raise InputError(
            f"The games reach round {evidence.last_round:,}, past the {shape.rounds:,} given: "
            f"{examples(late, most=3)}. {mend}"
        )
    check_length(shape, evidence)
    shape = _with_games_a_pairing(shape, evidence.games)
    if shape.rounds and shape.rounds % shape.rounds_a_pairing:
        raise InputError(
            f"Each pairing takes two rounds here, so there can't be {shape.rounds}. Count every game in --rounds."
        )
    if not shape.rounds:
        last = evidence.last_round
        if_all = f"If round {last} is the last, give --rounds {last}. If more follow, give" if last > 1 else "Give"
        ask("rounds", f"The games don't say how long the Swiss is. {if_all} its length with --rounds N.")
    return shape


def _complete(as_read: EventAsRead, games: pd.DataFrame) -> Completed:
    games = _with_return_games(with_unlisted_byes(as_read, games), as_read.shape)
    games = with_absences(as_read, with_byes_to_come(games, as_read.reached))
    report_overdue(games)
    return as_read.roster, games


def _after_round(cut: EventAsRead, whole: EventAsRead, number: int) -> EventAsRead:
    """Later entrants are not known yet."""
    later_entrants = players_in(whole.games) - players_in(cut.games)
    if number == 0 and len(later_entrants) == 1:  # the odd one out, whose bye the file lacks
        return cut
    return replace(cut, roster=tuple(name for name in cut.roster if name not in later_entrants))


def _doubles(as_read: EventAsRead) -> list[tuple[str, str]]:
    """People do come and go, so two names must be nearly equal. An arbiter's numbered list needs no guess."""
    return [] if as_read.seeding.numbered else probable_doubles(as_read.games, 0.85)


def _with_games_a_pairing(shape: Shape, games: pd.DataFrame) -> Shape:
    """As the games show it. What was stated holds while the first pairings are all that there is."""
    listed = by_pair(pairings(games).dropna(subset="round"))
    in_a_round = listed.groupby(["round", *PAIR]).size()
    first, second = (set(in_a_round[number].index) if number in in_a_round else set() for number in (1, 2))
    if first and (in_a_round[1] == 2).mean() > 0.5:
        return replace(shape, match_games=2, rounds_a_pairing=1)
    if second:
        return replace(shape, match_games=None, rounds_a_pairing=2 if len(first & second) > len(second) / 2 else 1)
    if shape.games_a_pairing > 2:
        raise InputError(f"A Swiss has one or two games for each pairing, not {shape.games_a_pairing}.")
    return shape


def _with_return_games(games: pd.DataFrame, shape: Shape) -> pd.DataFrame:
    """Add the second game of each pair that has only its first, and repeat a bye that has a round's partner."""
    if shape.games_a_pairing == 1:
        return games
    listed = by_pair(games[games["status"].isin(("played", "unplayed", "pending"))].dropna(subset="round"))
    listed = listed.assign(_pairing=shape.pairing_of(listed["round"]))
    lone = listed[~listed.duplicated(["_pairing", *PAIR], keep=False)]
    lone = lone[(lone["round"] - 1) % shape.rounds_a_pairing == 0]
    is_bye, later = lone["black"] == "", shape.rounds_a_pairing - 1

    columns = ["round", "white", "black", "colours_known"]
    returns = colours_swapped(lone.loc[~is_bye, columns]).assign(result=PENDING, status="pending")
    byes = (
        lone[is_bye & (lone["round"] == listed["round"].max())]
        .drop(columns=["_pairing", *PAIR])
        .head(len(lone) * later)
    )
    added = pd.concat([returns, byes])
    more = f" Added {plural(len(returns), 'return game')}." if len(returns) else ""
    where = "a round each" if later else "both in one round, and a bye scores as it is listed"
    remark("schedule", f"Each pairing is two games, {where}.{more}")
    return pd.concat([games, added.assign(round=added["round"] + later)], ignore_index=True) if len(added) else games


SWISS = Format(
    recognise=_recognise,
    settle=_settle,
    complete=_complete,
    after_round=_after_round,
    doubles=_doubles,
    why_scores_unknown=why_scores_unknown,
    paired_by_results=True,
    has_unplayed_rules=True,
)
