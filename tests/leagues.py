"""Small team events for the tests. Team A has the players A1, A2 and so on."""

import pandas as pd
from making import RESULTS

import halfpoint as hp

LETTERS = dict(zip("1=0*", (*RESULTS, "*"), strict=True))
MIRRORED = dict(zip("1=0*", "0=1*", strict=True))


def boards(text, colours="WB"):
    """Games from lines such as `1 A B 1=0*`: the round, the teams, and each board's result for the first.

    A `.` leaves that board out, and `A:134` fields those players.
    """
    rows = []
    for line in text.replace(";", "\n").strip().splitlines():
        number, *sides, results = line.split()
        teams = [side.partition(":")[0] for side in sides]
        line_ups = [side.partition(":")[2] or "123456789" for side in sides]
        for board, result in enumerate(results):
            if result != ".":
                seats = [(f"{team}{own[board]}", team) for team, own in zip(teams, line_ups, strict=True)]
                has_white = colours[board % len(colours)] == "W"
                (white, white_team), (black, black_team) = seats[:: 1 if has_white else -1]
                result = LETTERS[result if has_white else MIRRORED[result]]
                rows.append((number, white, black, result, white_team, black_team))
    return pd.DataFrame(rows, columns=["round", "white", "black", "result", "white_team", "black_team"])


def league(text, rules="league", **options):
    return hp.load(boards(text), rules=rules, **options)


def team_points(event):
    return {name: tuple(row) for name, row in hp.standings(event).teams[["match_points", "game_points"]].iterrows()}
