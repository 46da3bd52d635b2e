"""Players who have no game in a round of a Swiss: the odd one out, those who sat it out, and those who have left."""

from collections.abc import Iterator

import pandas as pd

from halfpoint.data.as_read import EventAsRead
from halfpoint.data.basis import ask
from halfpoint.data.formats.withdrawals import forfeited
from halfpoint.data.games import (
    SCORING,
    half_points,
    last_round,
    numbers_in,
    pairings,
    players_in,
    seats,
    text_in,
    with_half_points,
)
from halfpoint.data.results import BY_HALVES, WHITE
from halfpoint.system.errors import listing, plural
from halfpoint.system.notices import notify, remark

MOST_ABSENT = 0.15  # of the field; with more missing from the last round, its list of games is unfinished
LEADING = 0.1  # of the field
_LICHESS_TAGS = ("studyname", "chaptername", "broadcastname", "broadcasturl", "gameurl")

type Seat = tuple[int, str]  # a round, and a player


def last_paired(games: pd.DataFrame) -> int:
    return last_round(pairings(games))


def with_unlisted_byes(as_read: EventAsRead, games: pd.DataFrame) -> pd.DataFrame:
    """Give a bye to the one player whom a round leaves out, if the file lists no byes and the rules allow it."""
    shape = as_read.shape
    if as_read.seeding.numbered or shape.of_matches or (games["black"] == "").any() or games["round"].hasnans:
        return games
    paired = pairings(games)[["round", "white", "black", "result"]]
    byes = dict(_odd_ones_out(paired.assign(round=shape.pairing_of(paired["round"])), as_read.withdrawals.named))
    if not byes:
        return games
    rounds = paired["round"].drop_duplicates().to_frame()
    rows = rounds.assign(white=shape.pairing_of(rounds["round"]).map(byes)).dropna().astype({"white": "str"})
    named = listing((f"{name} in round {number}" for number, name in rows.itertuples(index=False)), 6)
    notify("byes", f"The file lists no byes, so the odd one out of a round is taken to have had it: {named}.")
    rows = rows.assign(black="", result=WHITE, status="unplayed", allocated=True, colours_known=True)
    return pd.concat([games, *[rows] * shape.games_a_round], ignore_index=True)


def _odd_ones_out(games: pd.DataFrame, withdrawn: tuple[str, ...]) -> Iterator[Seat]:
    """The bye goes to a low scorer, and to nobody twice. Someone who never returns has left, and had none."""
    last_seen, last = seats(games, shared=["round"]).groupby("name")["round"].max().to_dict(), last_round(games)
    had_one = list[str]()
    for number, of_round in games.groupby("round"):
        still_in = {name for name, own in last_seen.items() if own >= number - (number == last)}
        left_out = still_in - players_in(of_round) - set(withdrawn if number == last else ())
        if len(left_out) != 1 or (name := min(left_out)) in had_one:
            continue
        scores = half_points(games[games["round"] < number]).reindex(sorted(still_in - set(had_one)), fill_value=0)
        if scores[name] <= scores.median():
            yield number, name
            had_one.append(name)


def attendance_in(games: pd.DataFrame) -> pd.DataFrame:
    """A row for each player in each game or bye: the `round`, their `name`, and whether they stayed `away`."""
    games = with_half_points(games[games["status"].isin((*SCORING, "due", "absent"))])
    games = games.assign(white_opponent=games["black"], black_opponent=games["white"])
    rows = seats(games, own=["half_points", "opponent"], shared=["round", "status"])
    rows["away"] = ~rows["status"].isin(("played", "pending")) & (rows["half_points"] == 0)
    return rows[rows["name"] != ""]


def _last_seen(attendance: pd.DataFrame) -> pd.Series:
    return attendance[~attendance["away"]].groupby("name")["round"].max()


def with_absences(as_read: EventAsRead, games: pd.DataFrame) -> pd.DataFrame:
    """Add an `absent` row for each round that a player missed, and for each to come of a player who has left."""
    players, attendance, paired = as_read.roster, attendance_in(games), last_paired(games)
    if attendance["round"].isna().any() or paired * len(players) > 100 * max(len(attendance), 1000):
        return games
    seated = set(zip(attendance["round"].tolist(), attendance["name"].tolist(), strict=True))
    whole = _last_whole_round(as_read, seated, paired)

    missed = [(number, name) for number in range(1, whole + 1) for name in players if (number, name) not in seated]
    gaps = _gaps(as_read, attendance, missed, whole)
    if (points := as_read.withdrawals.absence) is not None:
        games = _with_gaps_scored(games, gaps, points)
        missed, gaps = [seat for seat in missed if not points or seat not in gaps], set()
    elif missed:
        _ask_about_gaps(games, gaps)
        latest_first = sorted(missed, key=lambda seat: -seat[0])
        notify(
            "byes", _missed_matches(latest_first) if as_read.shape.of_matches else _missed_notice(games, latest_first)
        )

    gone, named = _seem_to_have_left(as_read, attendance, whole), as_read.withdrawals.named
    for name in named:
        remark("withdrawals", f"{name} withdrew. Their results stand, and they are not paired again.")
    to_come = range(whole + 1, (as_read.shape.rounds or paired) + 1)
    missed += [(number, name) for name in (*gone, *named) for number in to_come if (number, name) not in seated]
    return _with_absent_rows(forfeited(games, named), missed, gaps)


def _with_absent_rows(games: pd.DataFrame, missed: list[Seat], gaps: set[Seat]) -> pd.DataFrame:
    if not missed:
        return games
    absences = pd.DataFrame(missed, columns=["round", "white"]).astype({"round": "Int64"})
    absences = absences.assign(black="", result="0-0", status="absent", colours_known=True)
    if gaps:
        absences["unscored"] = [seat in gaps for seat in missed]  # they may have had points for it
    return pd.concat([games, absences], ignore_index=True)


def _gaps(as_read: EventAsRead, attendance: pd.DataFrame, missed: list[Seat], whole: int) -> set[Seat]:
    """The missed rounds that may have scored: those before a player's last game, and the latest, straight after it."""
    if as_read.seeding.numbered or as_read.shape.of_matches:  # their byes are listed, or have been worked out
        return set()
    last_seen = _last_seen(attendance).drop(list(as_read.withdrawals.named), errors="ignore").to_dict()
    return {(number, name) for number, name in missed if number - (number == whole) <= last_seen.get(name, -1)}


def _with_gaps_scored(games: pd.DataFrame, gaps: set[Seat], share: float) -> pd.DataFrame:
    if not gaps or not share:
        return games
    byes = pd.DataFrame(sorted(gaps), columns=["round", "white"]).astype({"round": "Int64"})
    byes = byes.assign(black="", result=BY_HALVES[round(2 * share), 0], status="unplayed", colours_known=True)
    return pd.concat([games, byes], ignore_index=True)


def _ask_about_gaps(games: pd.DataFrame, gaps: set[Seat]) -> None:
    """Only where half-point byes would put someone in the lead do they move the odds much."""
    if not 0 < len({name for _, name in gaps}) <= len(players_in(games)) / 2:  # or else whole rounds are missing
        return
    scores = half_points(games[games["status"].isin(("played", "unplayed"))]).drop("", errors="ignore")
    owed = pd.Series([name for _, name in gaps]).value_counts()
    with_byes = (scores.reindex(owed.index) + owed).dropna().sort_index()
    if len(with_byes) and with_byes.max() >= scores.max():
        name = with_byes.idxmax()
        number = max(number for number, own in gaps if own == name)
        ask(
            "absences",
            f"{name} has no game or bye in round {number}, and with half a point for it would be in the lead. If such "
            "rounds were half-point byes, give --absence 0.5. If they scored nothing, give --absence 0.",
        )


def _last_whole_round(as_read: EventAsRead, seated: set[Seat], paired: int) -> int:
    """The last round that is paired, unless so many are missing from it that its list must be unfinished."""
    players, shape = as_read.roster, as_read.shape

    def newly_missing(number: int) -> list[str]:
        expected = [name for name in players if number == 1 or (number - 1, name) in seated]
        return [name for name in expected if (number, name) not in seated]

    *before, unlisted = [newly_missing(number) for number in range(1, paired + 1)] or [[]]
    # Where nobody but an odd one out has been missing before, two more missing are a game that has not ended.
    usual = max([len(players) % 2, *map(len, before)])
    are_few = len(unlisted) <= (usual + 1 if usual <= 1 else max(usual, MOST_ABSENT * len(players)))
    if are_few and not (len(unlisted) > 1 and _seem_to_be_playing(unlisted, as_read.games, paired)):
        return paired
    notify(
        "schedule",
        f"Round {paired} lists no {shape.encounter} for {plural(len(unlisted), shape.side)}, so each simulation "
        f"pairs them. If they sat it out, add each as a {shape.encounter} against 'bye', with its points.",
    )
    return paired - 1


def _seem_to_be_playing(unlisted: list[str], games: pd.DataFrame, number: int) -> bool:
    """The leaders don't stay away: two of them, or one whom a win would put first.

    Nor do teams, where the round's other matches lack boards too.
    """
    finished = games[games["status"].isin(("played", "unplayed"))]
    scores = half_points(finished[finished["round"] < number]).drop("", errors="ignore")
    leaders = scores.index[scores.rank(method="max", ascending=False) <= LEADING * len(scores)]
    could_lead = scores.reindex(unlisted).max() + 2 >= half_points(finished).max()
    lacks_boards = numbers_in(games[games["round"] == number], "partly_listed").any()
    return bool(leaders.isin(unlisted).sum() > 1 or could_lead or lacks_boards)


def _seem_to_have_left(as_read: EventAsRead, attendance: pd.DataFrame, whole: int) -> list[str]:
    withdrawals, length = as_read.withdrawals, as_read.shape.rounds
    if withdrawals.rule == "ignore" or (length and whole >= length):
        return []
    last_seen = _last_seen(attendance).to_dict()
    missed = 2 * as_read.shape.rounds_a_pairing
    gone = [
        name for name in as_read.roster if whole - last_seen.get(name, 0) >= missed and name not in withdrawals.named
    ]
    if gone:
        notify(
            "withdrawals",
            f"Taken to have withdrawn, having missed the last two rounds: {listing(gone, 6)}. "
            "--withdrawal ignore pairs them again.",
        )
    return gone


def _missed_notice(games: pd.DataFrame, missed: list[Seat]) -> str:
    site = text_in(games, "site").str.contains("lichess.org", regex=False).any()
    why = (
        "This Lichess file seems to lack byes, which Lichess drops, so some points are probably missing"
        if site or any(tag in games for tag in _LICHESS_TAGS)
        else "If those were byes, forfeits or games still in play, their points are missing"
    )
    return (
        f"No game or bye is listed for {plural(len({name for _, name in missed}), 'player')} in some rounds, which "
        f"score nothing: {listing((f'{name} in round {number}' for number, name in missed), 4)}. {why}. "
        "Give --absence, add each as a game against 'bye', or use the arbiter's TRF file."
    )


def _missed_matches(missed: list[Seat]) -> str:
    return (
        f"No match is listed for {plural(len({name for _, name in missed}), 'team')} in some rounds, which score "
        f"nothing: {listing((f'{name} in round {number}' for number, name in missed), 4)}. "
        "If those were byes or defaults, list them under `matches` in an event file."
    )


def why_scores_unknown(games: pd.DataFrame) -> str:
    """Say why the scores can't be known, or "".

    A player who is missing from one round and back in a later one had a bye, which the file lacks.
    """
    absent = games[games["status"] == "absent"]
    came_back = absent["round"] < absent["white"].map(_last_seen(attendance_in(games)))
    return "it lacks its byes, so the scores are not known" if came_back.any() else ""
