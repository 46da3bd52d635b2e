from dataclasses import replace

import numpy as np
import pytest
from making import KnownOdds, all_play_all, event, match_of, within_sampling_error

import halfpoint as hp
from halfpoint.tournament.simulate import simulate

LEVEL = "1 A B 1/2; 1 C D 1/2; 2 A C 1-0; 2 B D 1-0; 3 D A 0-1; 3 C B 0-1"
EQUAL = KnownOdds.constant("ABCD", [0.2, 0.6, 0.2])


def one_game(expected, draw_rate):
    draw = 4 * draw_rate * expected * (1 - expected)
    return np.array([expected - draw / 2, draw, 1 - expected - draw / 2])


def test_a_play_off_follows_rapid_ratings():
    read = replace(event(LEVEL, rules="tata-steel"), rapid_ratings={"A": 2800, "B": 2700})
    game = one_game(1 / (1 + 10 ** (-100 / 400)), 0.42)
    pair = np.convolve(game, game)
    exact = pair[:2].sum() + pair[2] * game[0] / (game[0] + game[2])
    forecast = simulate(read, EQUAL)
    assert (forecast.p_playoff, forecast.table["p_win"].sum()) == pytest.approx((1, 1))
    assert within_sampling_error(forecast.table.loc["A", "p_win"], exact, 100_000)


def test_without_them_it_follows_classical_strength():
    stronger = {("Ann", "Bob"): [0.3, 0.6, 0.1], ("Bob", "Ann"): [0.1, 0.6, 0.3]}
    odds = KnownOdds([stronger | {(name, name): [0.2, 0.6, 0.2] for name in ("Ann", "Bob")}])
    read = hp.load(match_of(1, 0, 1), rounds=2, rules={"playoff": [{"decisive": "armageddon"}]})
    assert within_sampling_error(simulate(read, odds).table.loc["Ann", "p_win"], 0.6, 100_000)


def test_many_equal_players_have_equal_chances():
    read = hp.load(all_play_all("ABCDE", ["1/2"] * 20, cycles=2), rules="candidates")
    assert within_sampling_error(
        simulate(read, KnownOdds.constant("ABCDE", [0.2, 0.6, 0.2])).table["p_win"], 0.2, 100_000
    )


@pytest.mark.parametrize(
    ("rules", "played", "p_a"),
    [
        ("tata-steel", "TB1 A B 1-0", 0.71 + 0.29 / 2),
        ("tata-steel", "TB1 A B 1/2; TB2 B A 1/2; TB3 A B 1/2; TB4 B A 1-0", 0),
        ("norway-chess", "TB1 A B 1-0; TB2 B A 1-0; TB3 B A 1/2", 1),
        ("tata-steel", "TB1 A B 1-0; TB2 B A 1/2; TB3 A B 0-1; TB4 B A 1-0", 0),
        ("default", "TB1 A B 1-0; TB2 B A 1/2", 1),
    ],
)
def test_games_already_played_count(rules, played, p_a):
    rules = {"playoff": [{"games": 2}, {"decisive": "armageddon"}]} if rules == "norway-chess" else rules
    read = event(f"{LEVEL}; {played}", rules=rules)
    assert within_sampling_error(simulate(read, EQUAL).table.loc["A", "p_win"], p_a, 100_000)
    assert hp.standings(read).table.loc[["A", "B"], "rank"].tolist() == {0: [2, 1], 1: [1, 2]}.get(p_a, [1, 1])


@pytest.mark.parametrize(
    ("file", "rules", "winner"),
    [
        ("wild/twic_candidates_2022.pgn", "candidates", "Nepo"),
        ("wild/pgnmentor_wijk_2021_playoff.pgn", "tata-steel", "Van Foreest"),
        ("wild/lichess_norway_2023_armageddon.pgn", "norway-chess", "Nakamura"),
        ("events/round-robin/candidates-2013.csv", "candidates-2013", "Carlsen"),
        ("events/match/world-championship-2021.csv", "world-championship", "Carlsen"),
    ],
)
def test_a_finished_event_has_its_real_winner(shared, file, rules, winner):
    read = hp.load(shared / file, rules=rules)
    table = simulate(read, KnownOdds.random(read.players), 1000).table
    assert (table.index[0].startswith(winner), table["p_win"].iloc[0]) == (True, 1)
