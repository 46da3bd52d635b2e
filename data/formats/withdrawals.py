"""Players who leave an event, and what becomes of their games."""

from collections.abc import Sequence

import pandas as pd

from halfpoint.data.as_read import EventAsRead
from halfpoint.data.basis import ask
from halfpoint.data.games import SCORING, SIDES, games_of, pairings, players_in, seats, with_half_points
from halfpoint.data.results import BLACK, WHITE
from halfpoint.system.errors import for_the_shell, plural
from halfpoint.system.notices import notify

MOST_POSTPONED = 4  # rounds running


def who_has_left(as_read: EventAsRead) -> list[str]:
    """Find who has left a round-robin: those named, and those who have stopped playing.

    Listed forfeits show that, and so does a long absence. After a short one the games may only be postponed, so that is
    asked. Until it is answered the player stays, unless the last round is over.
    """
    withdrawals, gone = as_read.withdrawals, set(as_read.withdrawals.named)
    for name, missed, forfeited_all in _stopped_playing(as_read):
        has_only_defaulted = forfeited_all and missed == 2 and as_read.reached == as_read.shape.rounds
        if has_only_defaulted and not withdrawals.rule:  # the arbiter has scored those games, and there are no more
            continue
        is_sure = forfeited_all or missed > MOST_POSTPONED or withdrawals.in_the_end.get(name)
        if name in gone or withdrawals.rule or is_sure:
            gone.add(name)
        elif name not in withdrawals.in_the_end:
            ask(
                "withdrawals",
                f"{name} has missed the last {missed} rounds. If they have left, give "
                f"--withdrawn {for_the_shell(name)}. If those are only postponed, give --withdrawal ignore.",
            )
            gone |= {name} if as_read.reached == as_read.shape.rounds else set()
    return [name for name in as_read.roster if name in gone]


def _stopped_playing(as_read: EventAsRead) -> list[tuple[str, int, bool]]:
    """Find whoever has missed or forfeited the last two rounds, or three where a rest is normal.

    Each comes with the number of rounds missed, and whether two of those are listed as forfeits.
    """
    games, players = pairings(as_read.games), as_read.roster
    rounds_of_results = games["round"][games["status"] != "pending"]
    if as_read.withdrawals.rule == "ignore" or rounds_of_results.empty or games["round"].isna().any():
        return []
    last = rounds_of_results.max()
    is_recent = (games["round"].to_numpy(int) >= last - 1) & (games["status"] == "played").to_numpy()
    if {name for side in SIDES for name in games[side].array[is_recent].tolist()}.issuperset(players):
        return []
    if (rounds_of_results == last).sum() < len(players) // 2 - 1:
        last -= 1  # that round is still being played

    so_far = seats(with_half_points(games[games["round"] <= last]), own=["half_points"], shared=["round", "status"])
    turned_up = (so_far["status"] != "unplayed") | (so_far["half_points"] == 2)
    last_seen = so_far[turned_up].groupby("name")["round"].max().reindex(list(players)).fillna(0)
    playing_now = players_in(games[(games["round"] > last) & (games["status"] == "played")])
    gone = set(last_seen.index[last - last_seen >= 2 + len(players) % 2]) - playing_now

    is_an_exodus = len(gone) > max(1, len(players) // 3)  # which is likelier a wrong round number
    others_lack_many = (~so_far["name"].isin(gone)).sum() < 0.6 * last * (len(players) - len(gone))
    if not gone or is_an_exodus or others_lack_many:
        return []
    forfeits = so_far["name"][so_far["round"] > so_far["name"].map(last_seen)].value_counts()
    return [(name, int(last - last_seen[name]), forfeits.get(name, 0) >= 2) for name in players if name in gone]


def after_withdrawals(
    as_read: EventAsRead, games: pd.DataFrame, gone: Sequence[str]
) -> tuple[tuple[str, ...], pd.DataFrame]:
    """Annul or forfeit the games of those who are `gone` from a fixed schedule. Returns who stays, and the games."""
    players, rule = as_read.roster, as_read.withdrawals.rule
    for name in gone:
        theirs = games[games["status"].isin(SCORING) & games_of(games, name)]
        played, scheduled = (theirs["status"] == "played").sum(), (theirs["black"] != "").sum()
        annul = rule == "annul" or (rule != "forfeit" and played < scheduled / 2)
        if annul:
            players, games = tuple(player for player in players if player != name), _annulled(games, name)
        named = name in as_read.withdrawals.named
        how, other_rules = (
            ("withdrew", "annul or forfeit") if named else ("seems to have withdrawn", "annul, forfeit or ignore")
        )
        why = "As asked" if rule in ("annul", "forfeit") else "By FIDE's rule"
        what = "all their results are annulled" if annul else "their results stand and the rest are forfeited"
        notify(
            "withdrawals",
            f"{name} {how} after {played} of {plural(scheduled, as_read.shape.encounter)}. {why}, {what}. "
            f"--withdrawal {other_rules} overrules this.",
        )
    return players, forfeited(games, gone)


def forfeited(games: pd.DataFrame, gone: Sequence[str]) -> pd.DataFrame:
    """The games with all these players' pending ones lost by default. Between two of them, both lose."""
    if not gone:
        return games
    white_loses, black_loses = ((games["status"] == "pending") & games[side].isin(gone) for side in SIDES)
    result = games["result"].mask(white_loses, BLACK).mask(black_loses, WHITE).mask(white_loses & black_loses, "0-0")
    return games.assign(result=result, status=games["status"].mask(white_loses | black_loses, "unplayed"))


def _annulled(games: pd.DataFrame, name: str) -> pd.DataFrame:
    theirs = games["status"].isin((*SCORING, "armageddon")) & games_of(games, name)
    never_played = theirs & (games["status"] == "pending")
    return games.assign(status=games["status"].mask(theirs, "annulled"))[~never_played]
