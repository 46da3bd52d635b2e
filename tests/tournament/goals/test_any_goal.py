"""A goal that is only a function, and a line in the table, is served by all that serves the title."""

from itertools import product

import numpy as np
import pytest
from making import KnownOdds, event, simulate, within_sampling_error
from pages import as_chances, pick, shown

import halfpoint as hp
from halfpoint.tournament.goals.table import GOALS

GAMES = "1 A B 1-0; 1 C D 1/2; 2 A C 1/2; 2 B D 1-0; 3 D A *; 3 B C *"
SIMS = 40_000


def by_enumeration(odds, first_outcome=None):
    """The chance of more than 1½ points for A, B, C and D, under one draw's odds."""
    (chances,), total = odds.draws, np.zeros(4)
    for first, second in product(range(3) if first_outcome is None else [first_outcome], range(3)):
        points = np.array([1.5 + first / 2, 2 - second / 2, 1 + second / 2, 1.5 - first / 2])
        total += (chances["D", "A"][first] if first_outcome is None else 1) * chances["B", "C"][second] * (points > 1.5)
    return total


def test_its_odds_and_stakes_are_those_of_every_ending(plus_score):
    read = event(GAMES, format="round-robin")
    odds = KnownOdds.random(read.players, draws=1)
    found = simulate(read, odds, SIMS, goal=plus_score)
    assert within_sampling_error(found.table["p_plus"].sort_index(), by_enumeration(odds), SIMS)
    assert found.table["p_plus"].is_monotonic_decreasing
    assert set(found.table["status_plus"]) == {"open"}  # D can't get there, but nothing has proved it
    if_drawn = found.stakes.query("white == 'D' and outcome == 'draw'").set_index("player")
    assert within_sampling_error(if_drawn["p_plus"], by_enumeration(odds, 1), SIMS * if_drawn["p_outcome"].iloc[0])
    assert found.of_the_goal.given_points.loc["B"].dropna().to_dict() == {1: 0, 1.5: 0, 2: 1}
    with pytest.raises(hp.InputError, match="No way to a plus score"):
        found.path("B")


def test_the_command_the_timeline_and_the_page_follow_it(plus_score, cli, visit, tmp_path):
    read = event(GAMES, format="round-robin")
    read.games[["round", "white", "black", "result"]].to_csv(file := tmp_path / "games.csv", index=False)
    words = [
        file,
        "--format",
        "round-robin",
        "--model",
        "base-rate",
        "--method",
        "map",
        "--sims",
        SIMS,
        "--goal",
        "plus",
    ]
    white, draw, black = hp.fit("base-rate", read, method="map").table["mean"]
    exact = by_enumeration(KnownOdds.constant("ABCD", [white, draw, black]))

    found = cli("forecast", *words, "--player", "B", "--json", "--out", tmp_path / "page.html").json
    players = sorted(found["players"], key=lambda player: player["name"])
    assert within_sampling_error([player["p_plus"] for player in players], exact, SIMS)
    assert {"p_plus_previous", "p_plus_given_points", "p_win"} <= players[0].keys()
    assert found["rooting_plus"]["B"][0]["root_for"] == "white"
    rows = sorted(cli("timeline", *words, "--json").json["rows"], key=lambda row: row["player"])
    last = [row["p_plus"] for row in rows if row["after_round"] == 2]
    assert within_sampling_error(last, exact, SIMS)

    page = visit(tmp_path / "page.html")
    assert page.get_by_text("The chance of a plus score").count()
    pick(page, "B - C", "w")
    assert as_chances(shown(page))["B"] > 0.99


def test_a_goal_goes_by_its_key_and_takes_no_other_columns_name(plus_score, monkeypatch):
    read = event(GAMES, format="round-robin")
    monkeypatch.setitem(GOALS, "ahead", GOALS[plus_score])
    assert "p_ahead" in simulate(read, KnownOdds.random(read.players), 10, goal="ahead").table
    monkeypatch.setitem(GOALS, "last", GOALS[plus_score])
    with pytest.raises(ValueError, match="p_last already"):
        simulate(read, KnownOdds.random(read.players), 10, goal="last")
