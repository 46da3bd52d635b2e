"""A team event: its games are between players, and its Swiss or round-robin between teams."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.as_read import EventAsRead, Seeding
from halfpoint.data.cleaning.repeats import without_repeats
from halfpoint.data.cleaning.selection import ask_which_group
from halfpoint.data.cleaning.spelling import find_player
from halfpoint.data.cleaning.statuses import examples
from halfpoint.data.formats.format import Completed, Evidence, Format, Reading
from halfpoint.data.formats.table import FORMATS, TEAM_FORMATS
from halfpoint.data.formats.teams.as_ranked import as_ranked_of
from halfpoint.data.formats.teams.boards import SET_BOARDS, in_board_order, with_boards
from halfpoint.data.formats.teams.matches import matches_in
from halfpoint.data.formats.teams.tags import ASK_FOR_SQUADS, on_boards, why_no_matches, with_teams
from halfpoint.data.formats.withdrawals import forfeited
from halfpoint.data.games import games_of, pairings, players_in, rounds_over_and_begun, team_seats
from halfpoint.data.rules import Scoring, Shape
from halfpoint.data.squads import TEAMS, Fixture, Squads
from halfpoint.system.errors import InputError, listing
from halfpoint.system.notices import collecting, notify, pass_on, remark

OF_MATCHES = {name: FORMATS[name] for name in TEAM_FORMATS}


def _as_ranked(as_read: EventAsRead, games: pd.DataFrame, ratings: pd.Series) -> EventAsRead:
    return as_ranked_of(as_read, games, ratings, OF_MATCHES.get(as_read.shape.format or "", Format()))


def _tidy(games: pd.DataFrame, stated: Shape, reading: Reading) -> tuple[pd.DataFrame, Shape]:
    """Its shape has colours only if the games make matches."""
    rules = reading.rules.of_teams
    is_a_rest = (games["black"] == "") & (games["result"] == "0-0")
    games = without_repeats(games[~is_a_rest])
    with collecting() as mended:
        tagged = with_teams(games, reading.described.squads)
    if why := _why_unranked(tagged, stated, reading):
        return games.assign(_unranked=why), Shape(teams=True)
    pass_on(mended)
    games, colours = with_boards(tagged, rules, reading.described.squads)
    squads = _squads(games, colours, reading)
    evidence = Evidence(_matches(games, squads.fixtures, colours), len(squads.members), of_matches=True)
    shape = _shape_of_matches(stated, evidence, reading)
    if not reading.rules.teams:
        notify(
            "teams",
            "This is a team event. With no rules for teams, a match scores 2, 1 or 0, and "
            f"{listing(reading.rules.tiebreaks) or 'game points'} break ties. Try --rules olympiad, "
            "or --rules league if all play all once.",
        )
    if not shape.format:
        notify(
            "teams", "The matches don't show whether this is a Swiss or a league, so no bye is assumed. Give --format."
        )
    return games, Shape(shape.format, shape.rounds, teams=True, colours=colours)


def _matches(games: pd.DataFrame, fixtures: Sequence[Fixture], colours: str) -> pd.DataFrame:
    """Lay the matches out in silence. What there is to say of them is said when they are ranked."""
    with collecting():
        return matches_in(games, fixtures, colours)


def _why_unranked(games: pd.DataFrame, stated: Shape, reading: Reading) -> str:
    if stated.format and stated.format not in OF_MATCHES:
        return f"teams can play only a Swiss or a round-robin here, not a {stated.format}"
    if reading.rules.scoring != Scoring():
        return "a board must score 1, ½ or 0. Match points go under [teams] in the rules"
    if games.empty and not reading.described.squads.members:
        return "it lists no team"
    return reading.described.unranked or why_no_matches(games, reading.rules.of_teams)


def _shape_of_matches(stated: Shape, evidence: Evidence, reading: Reading) -> Shape:
    shape = Shape(stated.format, stated.rounds, of_matches=True)
    least = OF_MATCHES[stated.format or "swiss"].opponents_in_a_group
    if not reading.is_one_group and ask_which_group(evidence.games, least, "team"):
        return Shape(of_matches=True)
    if not stated.format:
        answers = (each.recognise(evidence, stated.rounds) for each in OF_MATCHES.values())
        shape = replace(next(filter(None, answers), shape), of_matches=True)
    if shape.format == "round-robin" and not shape.rounds and evidence.meetings.max() == 2:
        shape = replace(shape, format="double-round-robin")
    return OF_MATCHES[shape.format].settle(shape, evidence) if shape.format else shape


def _squads(games: pd.DataFrame, colours: str, reading: Reading) -> Squads:
    listed = reading.described.squads
    members = in_board_order(games, listed)
    if len(members) > limits.MOST_TEAMS:
        raise InputError(f"An event can have up to {limits.MOST_TEAMS} teams, not {len(members):,}.")
    home_has_black = reading.rules.of_teams.colours.startswith("B") and not listed.numbered
    fixtures = [_checked(each, list(members), len(colours)) for each in listed.fixtures]
    _refuse_clashes(fixtures, games)
    fixtures = [each.reversed() if home_has_black else each for each in fixtures]
    return replace(listed, members=members, fixtures=tuple(fixtures), listed=listed.members)


def _checked(fixture: Fixture, teams: list[str], boards: int) -> Fixture:
    home, away = (name and find_player(name, teams, "team") for name in (fixture.home, fixture.away))
    match = f"The match {fixture.home} - {fixture.away} of round {fixture.round}"
    if not home or home == away:
        raise InputError(f"{match} needs two teams.")
    if sum(fixture.halves or ()) > 2 * boards:
        raise InputError(f"{match} has a score that no {boards} boards can give. If there are more, {SET_BOARDS}.")
    return replace(fixture, home=home, away=away)


def _refuse_clashes(fixtures: list[Fixture], games: pd.DataFrame) -> None:
    if not fixtures:
        return
    opponents = {(side.round, side.team): side.against for side in team_seats(on_boards(games)).itertuples()}
    for each in fixtures:
        for team, other in ((each.home, each.away), (each.away, each.home)):
            if team and (known := opponents.setdefault((each.round, team), other)) != other:
                raise InputError(
                    f"{team} is listed against both {known or 'the bye'} and {other or 'the bye'} in round "
                    f"{each.round}. Correct the match or the games."
                )


def _seeding(games: pd.DataFrame, players: tuple[str, ...], shape: Shape, reading: Reading) -> Seeding:
    if shape.colours:
        return Seeding(squads=_squads(games, shape.colours, reading))
    why = next(iter(games["_unranked"]), "") or reading.described.unranked or f"it lists no match. {ASK_FOR_SQUADS}"
    notify("teams", f"This is a team event, whose games can be fitted. But its teams can't be ranked: {why}.")
    return Seeding(unsettled=why)


def _complete(as_read: EventAsRead, games: pd.DataFrame) -> Completed:
    """The matches still to come belong to `as_ranked`. Their games are not known."""
    named, squads = as_read.withdrawals.named, as_read.seeding.squads.members
    leaving = [name for name in named if name in as_read.roster]
    begun = rounds_over_and_begun(games)[1] if leaving else None
    for name in leaving:
        theirs = games_of(games, name) & (games["status"] == "pending")
        is_later = theirs & (games["round"] > (begun or 0)).fillna(False)
        forfeits = f" They forfeit {examples(games[theirs & ~is_later])}." if (theirs & ~is_later).any() else ""
        remark("withdrawals", f"{name} withdrew, and is left out of later line-ups.{forfeits}")
        games = games[~is_later]
    return as_read.roster, forfeited(games, [player for name in named for player in squads.get(name, [name])])


def _after_round(cut: EventAsRead, whole: EventAsRead, number: int) -> EventAsRead:
    """Line-ups are known for the next round only. A league knows all its fixtures, and a Swiss the next round's."""
    games = cut.games[
        (cut.games["round"] <= number + 1) & ((cut.games["round"] <= number) | (cut.games["black"] != ""))
    ]
    cut, squads = replace(cut, games=games.reset_index(drop=True)), whole.seeding.squads
    if not whole.shape.colours:
        return cut
    matches = _matches(whole.games, squads.fixtures, whole.shape.colours)
    all_are_known = OF_MATCHES[whole.shape.format or "swiss"].all_play_all
    to_come = matches[(matches["round"] > number) & ((matches["round"] == number + 1) | all_are_known)]
    fixtures = [each for each in squads.fixtures if each.round <= number + (not each.away)]
    fixtures += [Fixture(each.round, each.white, each.black) for each in pairings(to_come).itertuples()]
    adjustments = tuple(each for each in squads.adjustments if (each.round or whole.reached) <= number)
    members = _squads_then(cut.games, whole)
    squads = replace(squads, members=members, fixtures=tuple(fixtures), adjustments=adjustments)
    unseen = players_in(whole.games) - players_in(cut.games) - {name for own in members.values() for name in own}
    roster = tuple(name for name in cut.roster if name not in unseen)
    return replace(cut, roster=roster, seeding=replace(cut.seeding, squads=squads))


def _squads_then(games: pd.DataFrame, whole: EventAsRead) -> dict[str, tuple[str, ...]]:
    """As they were listed, or as these games show them. A team that had not been seen has its first line-up."""
    squads = whole.seeding.squads
    members = in_board_order(games, Squads(squads.listed))
    for team in squads.members.keys() - members.keys():
        own = whole.games[whole.games[TEAMS].eq(team).any(axis=1)]
        members[team] = in_board_order(own[own["round"] == own["round"].min()], Squads())[team]
    return {team: members[team] for team in squads.members}


def _length_if_whole(as_read: EventAsRead) -> int | None:
    if not as_read.shape.format:
        return None
    matches = _matches(as_read.games, as_read.seeding.squads.fixtures, as_read.shape.colours)
    return None if (matches["status"] == "pending").any() else as_read.shape.rounds or as_read.reached


TEAM_LEAGUE = Format(
    tidy=_tidy,
    seeding=_seeding,
    complete=_complete,
    after_round=_after_round,
    as_ranked=_as_ranked,
    length_if_whole=_length_if_whole,
    why_unnamed="it is a team event whose matches or format are not settled",
)
TEAM_SWISS = replace(TEAM_LEAGUE, paired_by_results=True, has_unplayed_rules=True)
