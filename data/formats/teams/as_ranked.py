"""A team event as it is ranked: its players are the teams, and its games their matches."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from halfpoint.data.as_read import EventAsRead, Seeding
from halfpoint.data.formats.format import Format
from halfpoint.data.formats.teams.matches import matches_in
from halfpoint.data.games import EXTRA_POINTS, games_between, games_of, last_round, seats, with_half_points
from halfpoint.data.results import WHITE
from halfpoint.data.rules import Rules, Shape
from halfpoint.data.squads import EXTRA_GAME_POINTS, GAME_POINTS, LEAD_RANGE, Adjustment, Squads
from halfpoint.system.errors import InputError, listing
from halfpoint.system.notices import collecting, notify, remark


def bye_halves(rules: Rules, boards: int) -> int:
    """The game points of a team's bye, in half-points."""
    points = rules.of_teams.bye_game_points
    return 2 * boards if points is None else round(2 * points)


def as_ranked_of(event: EventAsRead, games: pd.DataFrame, ratings: pd.Series, of_matches: Format) -> EventAsRead:
    """Make the event between teams, with its whole schedule, which `of_matches` completes as it would for players."""
    squads, boards = event.seeding.squads, len(event.shape.colours)
    with collecting() as notices:
        as_ranked = _between_teams(event, _listed_matches(event, games, of_matches), ratings)
        teams, matches = of_matches.complete(as_ranked, as_ranked.games)
        matches = _with_lead_range(_with_unplayed_scored(matches, event.rules, boards), squads)
        matches = _with_adjustments(matches, squads.adjustments)
        if (matches["status"] == "pending").any() or (event.shape.rounds or 0) > last_round(matches):
            _report_short_squads(event, boards)
    return replace(as_ranked, roster=teams, games=matches.reset_index(drop=True), notices=tuple(notices), is_whole=True)


def _listed_matches(event: EventAsRead, games: pd.DataFrame, of_matches: Format) -> pd.DataFrame:
    fixtures = event.seeding.squads.fixtures
    if of_matches.all_play_all and event.rules.of_teams.match_points.bye is None:  # a rest then scores nothing
        fixtures = tuple(each for each in fixtures if each.away or each.halves or each.result)
    matches = matches_in(games, fixtures, event.shape.colours, looks_back=bool(event.background.is_over))
    return _with_unlisted_byes(matches, event) if of_matches.paired_by_results else matches


def _between_teams(event: EventAsRead, matches: pd.DataFrame, ratings: pd.Series) -> EventAsRead:
    squads = event.seeding.squads
    tiebreaks = event.rules.tiebreaks or (() if event.rules.teams else ("game-points",))
    teams_gone = tuple(name for name in event.withdrawals.named if name in squads.members)
    return EventAsRead(
        event.name,
        tuple(squads.members),
        matches,
        Shape(event.shape.format, event.shape.rounds, colours=event.shape.colours, of_matches=True),
        replace(event.rules, scoring=event.rules.of_teams.match_points, tiebreaks=tiebreaks, playoff=()),
        stated_ratings=_seeding_ratings(squads, ratings, len(event.shape.colours)),
        withdrawals=replace(event.withdrawals, named=teams_gone),
        seeding=Seeding(numbered=squads.numbered),
        background=replace(event.background, careers=None, births={}),
    )


def _report_short_squads(event: EventAsRead, boards: int) -> None:
    squads, gone = event.seeding.squads, set(event.withdrawals.named)
    short = [team for team, own in squads.members.items() if len(set(own) - gone) < boards and team not in gone]
    if listed := [team for team in short if team in squads.listed]:
        notify(
            "teams",
            f"Too few players are listed for {boards} boards, so these lose their last ones: {listing(listed, 6)}.",
        )
    if seen := [team for team in short if team not in squads.listed]:
        notify(
            "teams",
            f"Fewer than {boards} players are known for {listing(seen, 6)}. In matches to come, someone as strong as "
            "the last of them stands in. An event file can list the squads.",
        )


def _seeding_ratings(squads: Squads, ratings: pd.Series, boards: int) -> dict[str, float]:
    """The mean of a squad's best ratings, one for each board, as far as it has any."""
    known = ratings.dropna().to_dict()
    best = {
        team: sorted(known[name] for name in members if name in known)[-boards:]
        for team, members in squads.members.items()
    }
    return {team: float(np.mean(own)) for team, own in best.items() if own}


def _with_unlisted_byes(matches: pd.DataFrame, event: EventAsRead) -> pd.DataFrame:
    """Where no allocated bye is listed, a round that leaves out just one team gave it to that team, if not twice."""
    teams, byes = set(event.seeding.squads.members) - set(event.withdrawals.named), dict[int, str]()
    if event.seeding.squads.numbered:  # an arbiter's file lists them
        return matches
    for number, sides in seats(matches, shared=["round", "allocated"]).groupby("round"):
        left_out, had_one = (
            teams - set(sides["name"].tolist()),
            {*byes.values(), *matches["white"][matches["allocated"]]},
        )
        if len(left_out) == 1 and not sides["allocated"].any() and not left_out & had_one:
            byes[number] = min(left_out)
    if not byes:
        return matches
    points, halves = event.rules.of_teams.match_points, bye_halves(event.rules, len(event.shape.colours))
    notify(
        "byes",
        f"Taken to have had the bye, which the rules make {points.allocated_bye:g} in match points and {halves / 2:g} "
        f"in game points: {listing((f'{team} in round {number}' for number, team in byes.items()), 6)}.",
    )
    rows = pd.DataFrame({"round": pd.array(list(byes), "Int64"), "white": list(byes.values())})
    rows = rows.assign(black="", result=WHITE, status="unplayed", allocated=True, colours_known=True)
    return pd.concat([matches, rows], ignore_index=True)


def _with_unplayed_scored(matches: pd.DataFrame, rules: Rules, boards: int) -> pd.DataFrame:
    """A match that was won by default is won on every board, and a half-point bye is drawn on every one."""
    allocated, is_pending = matches["allocated"].eq(True), matches["status"] == "pending"
    by_result = with_half_points(matches)[["white_half_points", "black_half_points"]].fillna(0).to_numpy() * boards
    by_result[allocated, 0] = bye_halves(rules, boards)
    stated = matches[GAME_POINTS].to_numpy(float)
    is_forfeited = (~is_pending & (matches["boards_left"] > 0)).to_numpy()[:, None]  # by a team that withdrew
    halves = np.where(np.isnan(stated) | is_forfeited, by_result, stated).astype(int)
    boards_left = matches["boards_left"].astype(float).fillna(boards).where(is_pending, 0).astype(int)
    return matches.assign(**dict(zip(GAME_POINTS, halves.T, strict=True)), boards_left=boards_left, allocated=allocated)


def _with_adjustments(matches: pd.DataFrame, adjustments: Sequence[Adjustment]) -> pd.DataFrame:
    """Each stands beside its team's last finished match, and leaves that match's result as it is."""
    if not adjustments:
        return matches
    matches = matches.assign(**dict.fromkeys([*EXTRA_POINTS, *EXTRA_GAME_POINTS], 0.0))
    finished = matches[matches["status"].isin(("played", "unplayed"))]
    for each in adjustments:
        if (own := finished[games_of(finished, each.team)]).empty:
            raise InputError(f"The points of {each.team} are adjusted, but it has no result yet. Remove that 299.")
        row = own["round"].idxmax()
        side, points = int(matches.loc[row, "black"] == each.team), (each.match_points, 2 * each.game_points)
        matches.loc[row, [EXTRA_POINTS[side], EXTRA_GAME_POINTS[side]]] += np.array(points)
    changes = (f"{each.team} {each.match_points:+g} and {each.game_points:+g}" for each in adjustments)
    remark("teams", f"Some teams' match points and game points are adjusted: {listing(changes, 6)}.")
    return matches


def _with_lead_range(matches: pd.DataFrame, squads: Squads) -> pd.DataFrame:
    """How each match may still end, by the boards that are left and by any what-if."""
    lead, left = matches[GAME_POINTS[0]] - matches[GAME_POINTS[1]], 2 * matches["boards_left"]
    matches = matches.assign(least_lead=lead - left, most_lead=lead + left, assumed=False)
    for what_if in squads.assumed:
        if (row := next_match(matches, what_if.first, what_if.second)) is not None:
            is_first = matches.loc[row, "white"] == what_if.first
            least, most = (what_if.least, what_if.most) if is_first else (-what_if.most, -what_if.least)
            possible = matches.loc[row, LEAD_RANGE].tolist()
            matches.loc[row, [*LEAD_RANGE, "assumed"]] = [max(least, possible[0]), min(most, possible[1]), True]
    return matches


def next_match(matches: pd.DataFrame, first: str, second: str) -> int | None:
    """The label of these teams' next match of which nothing is assumed."""
    theirs = games_between(matches[(matches["status"] == "pending") & ~matches["assumed"]], first, second)
    return next(iter(theirs.index), None)
