"""Which team each player of a game stands for, and whether the games then make matches."""

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.cleaning.statuses import examples
from halfpoint.data.games import SCORING, SIDES, pairings, team_seats, text_in
from halfpoint.data.reading.cells import BLANK, is_surely_a_bye
from halfpoint.data.reading.columns import each_value, tidy_name
from halfpoint.data.rules import TeamRules
from halfpoint.data.squads import TEAMS, Squads
from halfpoint.system.errors import listing, plural
from halfpoint.system.notices import notify

ASK_FOR_SQUADS = "Give the squads in an event file, or add WhiteTeam and BlackTeam to the games"


def with_teams(games: pd.DataFrame, squads: Squads) -> pd.DataFrame:
    """Give each player a team: by the game's tag, their squad, or their other games. It is "" if none says."""
    games = games.assign(**{tag: each_value(text_in(games, tag), _team_name) for tag in TEAMS}, _stray=False)
    sat = _sides(games)
    tagged = sat[sat["team"] != ""].groupby(["name", "team"]).size().sort_values(ascending=False, kind="stable")
    usual = dict(tagged.index[::-1].tolist())
    listed = {name: team for team, members in squads.members.items() for name in members}
    for side, tag in zip(SIDES, TEAMS, strict=True):
        is_doubtful = (games[tag] == "") | (games[side].isin(listed) & ~games[tag].isin(squads.members))
        games[tag] = games[tag].mask(is_doubtful, games[side].map(usual | listed)).fillna("").astype("str")
    if _have_one_colour(games):  # then the usual teams are no guide
        return games
    games = _with_slips_mended(_with_swaps_undone(games, usual | listed), usual | listed)
    _report_several_teams(games)
    return _with_strays_marked(games)


def _report_several_teams(games: pd.DataFrame) -> None:
    members = _sides(games).query("team != ''").drop_duplicates(["name", "team"])
    teams_of = members[members["name"].duplicated(keep=False)].groupby("name")["team"]
    if several := [f"{name} ({' and '.join(own)})" for name, own in teams_of]:
        notify("teams", f"These play for more than one team, going by the tags: {listing(several, 4)}.")


def _team_name(text: str) -> str:
    name = tidy_name(text).removesuffix(".0")
    return "" if name.lower() in BLANK - {"nan", "na"} or is_surely_a_bye(name) else name


def _sides(games: pd.DataFrame) -> pd.DataFrame:
    """The `team_seats` that someone fills, in the games that count."""
    sat = team_seats(games.loc[games["status"].isin(SCORING) & ~games["_stray"], ["round", *SIDES, *TEAMS]])
    return sat[sat["name"] != ""]


def _have_one_colour(games: pd.DataFrame) -> bool:
    """Whether nearly every team has the same colour on all its boards."""
    sides = _sides(games).query("team != '' and against != ''").groupby(["round", "team"])["has_black"]
    colours = sides.nunique()[sides.size() > 1]
    return bool(len(colours) and (colours == 1).mean() > 0.8)


def _with_swaps_undone(games: pd.DataFrame, usual: dict[str, str]) -> pd.DataFrame:
    """Where each of two players has the other's usual team."""
    white, black = (games[tag] for tag in TEAMS)
    is_swapped = (games["white"].map(usual) == black) & (games["black"].map(usual) == white) & (white != black)
    if is_swapped.any():
        notify(
            "teams", f"The two teams were changed round, going by who played: {examples(games[is_swapped], most=3)}."
        )
    return games.assign(white_team=white.mask(is_swapped, black), black_team=black.mask(is_swapped, white))


def _with_slips_mended(games: pd.DataFrame, usual: dict[str, str]) -> pd.DataFrame:
    """Where most of a line-up usually plays for a team that has no match that round, it is that team."""
    sat = _sides(games).dropna(subset="round")
    sat["usual"] = sat["name"].map(usual)
    line_ups = set(zip(*(sat[column].tolist() for column in ("round", "team", "against")), strict=True))
    playing, mended = {(number, team) for number, team, _ in line_ups}, dict[str, list[int]]()
    strangers = sat[(sat["usual"] != sat["team"]) & (sat["against"] != "")].dropna(subset="usual")
    for (number, team, against, own), theirs in strangers.groupby(["round", "team", "against", "usual"]):
        line_up = sat[(sat["round"] == number) & (sat["team"] == team) & (sat["against"] == against)]
        is_whole_team = len(theirs) > len(line_up) / 2 and (number, own) not in playing
        is_own_match = (number, own, against) in line_ups
        if is_whole_team or is_own_match:
            for seat in (line_up if is_whole_team else theirs).itertuples():
                games.loc[seat.game, TEAMS[seat.has_black]] = own
            mended.setdefault(f"'{team}' as {own}", []).append(number)
    if mended:
        slips = (f"{how} in round{'s' * (len(set(at)) > 1)} {listing(sorted(set(at)))}" for how, at in mended.items())
        notify("teams", f"Going by who played, some team tags were read otherwise: {'; '.join(slips)}.")
    return games


def _with_strays_marked(games: pd.DataFrame) -> pd.DataFrame:
    """A lone game, of a team that has a match against another in that round, has a wrong round or a wrong tag."""
    sat = _sides(games).dropna(subset="round").query("team != '' and against != ''")
    boards = sat.groupby(["round", "team", "against"])["name"].transform("size")
    is_stray = (boards == 1) & (boards.groupby([sat["round"], sat["team"]]).transform("max") > 1)
    games["_stray"] = games.index.isin(sat["game"][is_stray])
    if is_stray.any():
        notify(
            "teams",
            f"Counted in no match, since a team has another in that round: {examples(games[games['_stray']], most=3)}. "
            "Check the round and the teams.",
        )
    return games


def on_boards(games: pd.DataFrame) -> pd.DataFrame:
    """The games between two people that belong to a match."""
    return pairings(games[~games["_stray"]])


def why_no_matches(games: pd.DataFrame, rules: TeamRules) -> str:
    """What keeps the games from being laid out as one match a round for each team, or ""."""
    sat = _sides(games)
    if len(teamless := sat["name"][sat["team"] == ""].unique()):
        return f"no team is given for {listing(teamless, 4)}. {ASK_FOR_SQUADS}"
    if sat["round"].isna().any():
        return "some games have no round. Add their rounds"
    if (teams := sat["team"].nunique()) > limits.MOST_TEAMS:
        return f"it has {teams:,} teams, past the limit of {limits.MOST_TEAMS}"
    if len(set(rules.colours)) != 1 and _have_one_colour(games):
        return (
            "one team has White on every board. If white_team holds the home team, make it each White player's; "
            'or if the colours are really so, give colours = "W" under [teams]'
        )
    sat = sat[sat["against"] != ""]
    faults = {
        "{name} meets a team-mate in round {round}": sat["team"] == sat["against"],
        "{team} meets two teams in round {round}": sat.groupby(["round", "team"])["against"].transform("nunique") > 1,
        "{name} has two games in round {round}": sat.duplicated(["round", "team", "name"]),
    }
    for words, is_at_fault in faults.items():
        if is_at_fault.any():
            faulty = sat[is_at_fault].drop_duplicates(["round", "team"])
            return f"{examples(faulty, words.format_map, 3)}. Check the rounds and the teams" + (
                "; or if that name is nobody, add --alias 'NAME=bye'" if "two games" in words else ""
            )
    sizes = sat.groupby(["round", "team"]).size()
    if sizes.max() > (most := rules.boards or limits.MOST_BOARDS):
        number, team = sizes.idxmax()
        return f"{team} has {plural(sizes.max(), 'game')} in round {number}, on at most {most} boards. Check the rules"
    return ""
