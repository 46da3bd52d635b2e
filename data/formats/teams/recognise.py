"""Whether games are between teams: by their tags, or with none, by who meets whom."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from halfpoint.data import limits
from halfpoint.data.formats.format import Reading
from halfpoint.data.games import pairings, players_in, team_seats, text_in
from halfpoint.system.errors import listing
from halfpoint.system.notices import notify

FEWEST_ROUNDS, FEWEST_TEAMS, SMALLEST_TEAM = 3, 4, 3  # with less, an individual event may have the pattern by chance
LARGEST_SQUAD = 24
_NEARBY = 8  # games
_EFFORT = 10**6  # guesses times players

type Opponents = list[dict[int, int]]  # for each player, by round


def are_between_teams(games: pd.DataFrame, reading: Reading) -> bool:
    """Say whether it is a team event: by the event file or the rules, by the games' tags, or by who meets whom."""
    if reading.described.teams is not None:
        return reading.described.teams
    is_called_so = "eventtype" in games and text_in(games, "eventtype").str.contains("team", case=False).any()
    if reading.rules.teams or is_called_so or teams_meet(games):
        return True
    if mates := untagged_team_mates(games):
        notify(
            "teams",
            f"These games fall into teams, though no tags say so: {listing(mates, 4)} always meet another team "
            "together. If they are individuals after all, write `teams = false` in an event file.",
        )
    return bool(mates)


def teams_meet(games: pd.DataFrame) -> bool:
    """Say whether the team tags make matches.

    Some sites put each player's federation in the team tags, so those count only where teams meet as teams.
    """
    if "white_team" not in games or "black_team" not in games:
        return False
    games = pairings(games).dropna(subset="round")
    boards = team_seats(games).replace("", None).dropna()
    teams = boards.groupby(["round", "team"])
    together = (teams["name"].transform("nunique") > 1) & (teams["against"].transform("nunique") == 1)
    in_matches = together & (boards["team"] != boards["against"])
    return len(games) >= 4 and bool(in_matches.sum() >= 0.8 * 2 * len(games))


def untagged_team_mates(games: pd.DataFrame) -> list[str]:
    """One team's players, if the games fall into teams.

    If two players are team-mates, then so are their opponents in every round. In an individual event that soon
    makes team-mates of two who have met. In a team event it ends in squads, which have both colours in each round.
    """
    if not 2 * FEWEST_ROUNDS * SMALLEST_TEAM <= len(games) <= 20 * limits.MOST_PLAYERS:
        return []
    if len(players_in(games)) < FEWEST_TEAMS * SMALLEST_TEAM:
        return []
    games = pairings(games).dropna(subset="round")
    numbers, names = pd.factorize(games[["white", "black"]].to_numpy().ravel())
    who, rounds = numbers.reshape(-1, 2), games["round"].to_numpy(int)
    if len(set(rounds)) < FEWEST_ROUNDS or not FEWEST_TEAMS * SMALLEST_TEAM <= len(names) <= limits.MOST_PLAYERS:
        return []
    opponents: Opponents = [{} for _ in names]
    for (white, black), number in zip(who.tolist(), rounds.tolist(), strict=True):
        opponents[white].setdefault(number, black)
        opponents[black].setdefault(number, white)

    pairs = sum(map(len, opponents)) / 2
    if pairs < 0.9 * len(games) or pairs < 1.1 * len(names):  # mini-matches, or a knockout, which any guess would fit
        return []

    regular = max(range(len(names)), key=lambda player: len(opponents[player]))
    team, mates = list(range(len(names))), list[int]()
    for guess in _likely_mates(regular, who, opponents):
        shares_rounds = len(opponents[guess].keys() & opponents[regular].keys()) > 1
        if shares_rounds and team[guess] != team[regular] and (found := _squads(opponents, regular, [*mates, guess])):
            team, mates = found, [*mates, guess]
    if not mates or not _are_teams(np.array(team), who, rounds):
        return []
    return [str(name) for name, own in zip(names, team, strict=True) if own == team[regular]]


def _likely_mates(player: int, who: np.ndarray, opponents: Opponents) -> Iterator[int]:
    """Those of the games listed nearby; and everyone, in a small field or one in which many rest and return."""
    at = int(np.flatnonzero((who == player).any(axis=1))[0])
    yield from who[max(at - _NEARBY, 0) : at + _NEARBY].ravel().tolist()
    resting = np.mean([max(own) - min(own) >= len(own) for own in opponents])
    if len(opponents) <= 64 or resting > 0.25:
        yield from range(min(len(opponents), _EFFORT // len(opponents)))


def _squads(opponents: Opponents, player: int, mates: list[int]) -> list[int] | None:
    """For each player, one who stands for their team, given that these are in one. None if they can't be."""
    leader, size, meets = list(range(len(opponents))), Counter[int](), dict[int, dict[int, int]]()

    def team_of(member: int) -> int:
        while leader[member] != member:
            member = leader[member]
        return member

    joined = [(player, mate) for mate in mates]
    while joined:
        first, second = map(team_of, joined.pop())
        if first == second:
            continue
        leader[second], size[first] = first, size[first] + size[second] + 1
        own = meets.setdefault(first, dict(opponents[first]))
        for number, other in meets.get(second, opponents[second]).items():
            if team_of(other) == first or size[first] >= LARGEST_SQUAD:
                return None
            joined.append((own.setdefault(number, other), other))
    return [team_of(member) for member in range(len(opponents))]


def _are_teams(team: np.ndarray, who: np.ndarray, rounds: np.ndarray) -> bool:
    sides = pd.DataFrame({"team": team[who].ravel(), "round": rounds.repeat(2), "black": [0, 1] * len(who)})
    colours = sides.groupby(["team", "round"])["black"]
    like_a_match = (colours.transform("size") >= SMALLEST_TEAM) & colours.transform("mean").between(0.25, 0.75)
    is_apart = (team[who[:, 0]] != team[who[:, 1]]).all()
    return bool(is_apart and like_a_match.mean() >= 0.7 and len(set(team)) >= FEWEST_TEAMS)
