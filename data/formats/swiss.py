"""A Swiss: opponents have like scores, and players come, go and sit rounds out."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from halfpoint.data.bulletin import Bulletin
from halfpoint.data.cleaning.names import probable_doubles
from halfpoint.data.cleaning.statuses import examples
from halfpoint.data.formats.format import (
    Completed,
    Evidence,
    Format,
    Notices,
    check_length,
    report_overdue,
    with_byes_to_come,
)
from halfpoint.data.formats.return_games import pairing_of, with_games_a_pairing, with_return_games
from halfpoint.data.formats.withdrawals import forfeited
from halfpoint.data.games import (
    PAIR,
    SCORING,
    by_pair,
    half_points,
    last_round,
    numbers_in,
    pairings,
    players_in,
    seats,
    with_half_points,
)
from halfpoint.data.shape import Shape, cycle_length
from halfpoint.system.errors import InputError, listing, plural

LARGEST_LIKELY_ROUND_ROBIN = 30  # players
LARGEST_LIKELY_LEAGUE = 10  # teams
MOST_ABSENT = 0.15  # of the field; with more missing from the last round, its list of games is unfinished
LEADING = 0.1  # of the field
_LICHESS_TAGS = ("studyname", "chaptername", "broadcastname", "broadcasturl", "gameurl")

type Seat = tuple[int, str]  # a round, and a player


def last_paired(games: pd.DataFrame) -> int:
    return last_round(pairings(games))


def check_rounds(games: pd.DataFrame, shape: Shape, name: str) -> None:
    """Refuse games that can't be laid out as one pairing a round for each player."""
    attendance = _attendance(games)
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


def _attendance(games: pd.DataFrame) -> pd.DataFrame:
    """A row for each player in each game or bye: the `round`, their `name`, and whether they stayed `away`."""
    games = with_half_points(games[games["status"].isin((*SCORING, "due", "absent"))])
    games = games.assign(white_opponent=games["black"], black_opponent=games["white"])
    rows = seats(games, own=["half_points", "opponent"], shared=["round", "status"])
    rows["away"] = ~rows["status"].isin(("played", "pending")) & (rows["half_points"] == 0)
    return rows[rows["name"] != ""]


def _last_seen(attendance: pd.DataFrame) -> pd.Series:
    return attendance[~attendance["away"]].groupby("name")["round"].max()


def _recognise(evidence: Evidence, rounds: int | None, notices: Notices) -> Shape | None:
    games, players, meetings = pairings(evidence.games), evidence.players, evidence.meetings
    losers_play_on = len(meetings) >= 0.9 * players
    shape = with_games_a_pairing(Shape("swiss", rounds), games) if players > 2 else Shape()
    rematches = (meetings > shape.games_a_pairing).sum()
    few_rematches = rematches <= (games["status"] == "unplayed").sum()  # a forfeited pair may meet again
    if not (players > 2 and evidence.last_round > 1 and losers_play_on and few_rematches):
        return None
    too_short_for_all = rounds is not None and rounds < cycle_length(players) * shape.rounds_a_pairing
    largest = LARGEST_LIKELY_LEAGUE if evidence.of_matches else LARGEST_LIKELY_ROUND_ROBIN
    enough_evidence = 2 if players > largest or too_short_for_all else 4
    if _likeness_of_scores(games.assign(round=pairing_of(games, shape))) <= enough_evidence:
        return None
    notices.append("Read as a Swiss, since opponents keep having like scores. If it is not, give --format.")
    return shape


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
    shape = with_games_a_pairing(shape, evidence.games)
    if shape.rounds and shape.rounds % shape.rounds_a_pairing:
        raise InputError(
            f"Each pairing takes two rounds here, so there can't be {shape.rounds}. Count every game in --rounds."
        )
    return shape


def _complete(bulletin: Bulletin, games: pd.DataFrame, notices: Notices) -> Completed:
    games = with_return_games(games, bulletin.shape, notices)
    games = _with_absences(bulletin, with_byes_to_come(games, bulletin.reached), notices)
    report_overdue(games, notices)
    return bulletin.roster, games


def _with_absences(bulletin: Bulletin, games: pd.DataFrame, notices: Notices) -> pd.DataFrame:
    """Add an `absent` row for each round that a player missed, and for each to come of a player who has left."""
    players, attendance, paired = bulletin.roster, _attendance(games), last_paired(games)
    if attendance["round"].isna().any() or paired * len(players) > 100 * max(len(attendance), 1000):
        return games
    seated = set(zip(attendance["round"], attendance["name"], strict=True))
    whole = _last_whole_round(bulletin, seated, paired, notices)
    missed = [(number, name) for number in range(1, whole + 1) for name in players if (number, name) not in seated]
    if missed:
        latest_first = sorted(missed, key=lambda seat: -seat[0])
        notices.append(
            _missed_matches(latest_first) if bulletin.shape.of_matches else _missed_notice(games, latest_first)
        )

    gone = _seem_to_have_left(bulletin, attendance, whole, notices)
    for name in bulletin.withdrawals.named:
        notices.append(f"{name} withdrew. Their results stand, and they are not paired again.")
    games = forfeited(games, bulletin.withdrawals.named)
    to_come = range(whole + 1, (bulletin.shape.rounds or paired) + 1)
    for name in (*gone, *bulletin.withdrawals.named):
        missed += [(number, name) for number in to_come if (number, name) not in seated]

    if not missed:
        return games
    absences = pd.DataFrame(missed, columns=["round", "white"]).astype({"round": "Int64"})
    absences = absences.assign(black="", result="0-0", status="absent", colours_known=True)
    return pd.concat([games, absences], ignore_index=True)


def _last_whole_round(bulletin: Bulletin, seated: set[Seat], paired: int, notices: Notices) -> int:
    """The last round that is paired, unless so many are missing from it that its list must be unfinished."""
    players, shape = bulletin.roster, bulletin.shape

    def newly_missing(number: int) -> list[str]:
        expected = [name for name in players if number == 1 or (number - 1, name) in seated]
        return [name for name in expected if (number, name) not in seated]

    *earlier, unlisted = [newly_missing(number) for number in range(1, paired + 1)] or [[]]
    # Where nobody but an odd one out has been missing before, two more missing are a game that has not ended.
    usual = max([len(players) % 2, *map(len, earlier)])
    are_few = len(unlisted) <= (usual + 1 if usual <= 1 else max(usual, MOST_ABSENT * len(players)))
    if are_few and not (len(unlisted) > 1 and _seem_to_be_playing(unlisted, bulletin.games, paired)):
        return paired
    notices.append(
        f"Round {paired} lists no {shape.encounter} for {plural(len(unlisted), shape.side)}, so each simulation "
        f"pairs them. If they sat it out, add each as a {shape.encounter} against 'bye', with its points."
    )
    return paired - 1


def _seem_to_be_playing(unlisted: list[str], games: pd.DataFrame, number: int) -> bool:
    """Two of the leaders don't stay away. Nor do teams, where the round's other matches lack boards too."""
    scores = half_points(games[games["status"].isin(("played", "unplayed")) & (games["round"] < number)])
    leaders = scores.index[scores.rank(method="max", ascending=False) <= LEADING * len(scores)]
    return leaders.isin(unlisted).sum() > 1 or numbers_in(games[games["round"] == number], "partly_listed").any()


def _seem_to_have_left(bulletin: Bulletin, attendance: pd.DataFrame, whole: int, notices: Notices) -> list[str]:
    withdrawals, length = bulletin.withdrawals, bulletin.shape.rounds
    if withdrawals.rule == "ignore" or (length and whole >= length):
        return []
    last_seen = _last_seen(attendance).reindex(list(bulletin.roster)).fillna(0)
    missed = 2 * bulletin.shape.rounds_a_pairing
    gone = [name for name in bulletin.roster if whole - last_seen[name] >= missed and name not in withdrawals.named]
    if gone:
        notices.append(
            f"Taken to have withdrawn, having missed the last two rounds: {listing(gone, 6)}. "
            "--withdrawal ignore pairs them again."
        )
    return gone


def _missed_notice(games: pd.DataFrame, missed: list[Seat]) -> str:
    site = games["site"].astype("str").str.contains("lichess.org", regex=False).any() if "site" in games else False
    why = (
        "This Lichess file seems to lack byes, which Lichess drops, so some points are probably missing"
        if site or any(tag in games for tag in _LICHESS_TAGS)
        else "If those were byes, forfeits or games still in play, their points are missing"
    )
    return (
        f"No game or bye is listed for {plural(len({name for _, name in missed}), 'player')} in some rounds, which "
        f"score nothing: {listing((f'{name} in round {number}' for number, name in missed), 4)}. {why}. "
        "Add them, a bye as a game against 'bye', or use the arbiter's TRF file."
    )


def _missed_matches(missed: list[Seat]) -> str:
    return (
        f"No match is listed for {plural(len({name for _, name in missed}), 'team')} in some rounds, which score "
        f"nothing: {listing((f'{name} in round {number}' for number, name in missed), 4)}. "
        "If those were byes or defaults, list them under `matches` in an event file."
    )


def _after_round(cut: Bulletin, whole: Bulletin, number: int) -> Bulletin:
    """Later entrants are not known yet. A file that has nothing pending does show how long the event is."""
    later_entrants = players_in(whole.games) - players_in(cut.games)
    cut = replace(cut, roster=tuple(name for name in cut.roster if name not in later_entrants))
    statuses = forfeited(whole.games, whole.withdrawals.named)["status"]
    if whole.shape.rounds or number >= whole.reached or (statuses == "pending").any():
        return cut
    return with_rounds_listed(cut, whole)


def with_rounds_listed(cut: Bulletin, whole: Bulletin) -> Bulletin:
    notice = f"The Swiss is taken to have the {whole.reached} rounds listed. If it has more, give --rounds."
    return replace(cut, shape=replace(cut.shape, rounds=whole.reached), notices=(*cut.notices, notice))


def _doubles(bulletin: Bulletin) -> list[tuple[str, str]]:
    """People do come and go, so two names must be nearly equal. An arbiter's numbered list needs no guess."""
    return [] if bulletin.seeding.numbered else probable_doubles(bulletin.games, 0.85)


def _why_scores_unknown(games: pd.DataFrame) -> str:
    """A player who is missing from one round and back in a later one had a bye, which the file lacks."""
    absent = games[games["status"] == "absent"]
    came_back = absent["round"] < absent["white"].map(_last_seen(_attendance(games)))
    return "it lacks its byes, so the scores are not known" if came_back.any() else ""


SWISS = Format(
    recognise=_recognise,
    settle=_settle,
    complete=_complete,
    after_round=_after_round,
    doubles=_doubles,
    why_scores_unknown=_why_scores_unknown,
    paired_by_results=True,
    has_unplayed_rules=True,
)
