from dataclasses import replace
from itertools import cycle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import RESULTS, KnownOdds, all_play_all, event, match_of, simulate, within_sampling_error

import halfpoint as hp
from halfpoint.data.results import CHANCES

LEVEL = "1 A B 1/2; 1 C D 1/2; 2 A C 1-0; 2 B D 1-0; 3 D A 0-1; 3 C B 0-1"
SURPLUS = "TB1 A B 1-0; TB2 B A 1/2; TB3 A B 0-1; TB4 B A 1-0"
EQUAL = KnownOdds.constant("ABCD", [0.2, 0.6, 0.2])


def one_game(speed, first, second):
    """By `davidson` itself, with its priors for that speed at their centres, and either colour."""
    rows = pd.DataFrame({"white": ["A", "B"], "black": ["B", "A"], "result": "*"})
    rows = hp.load(rows.assign(white_elo=[first, second], black_elo=[second, first]), speed=speed)
    as_white, as_black = hp.fit("davidson", rows, method="map").predict(rows.games)[CHANCES].to_numpy()
    return (as_white + as_black[::-1]) / 2


def test_a_play_off_follows_rapid_ratings_and_its_speeds_model():
    read = hp.Event(replace(event(LEVEL, rules="tata-steel").as_read, stated_rapid_ratings={"A": 2800, "B": 2700}))
    game = one_game("blitz", 2800, 2700)
    pair = np.convolve(game, game)
    exact = pair[:2].sum() + pair[2] * game[0] / (game[0] + game[2])
    forecast = simulate(read, EQUAL)
    assert (forecast.p_playoff, forecast.table["p_win"].sum()) == pytest.approx((1, 1))
    assert within_sampling_error(forecast.table.loc["A", "p_win"], exact, 100_000)


def test_without_them_it_follows_classical_strength():
    stronger = {("Ann", "Bob"): [0.3, 0.6, 0.1], ("Bob", "Ann"): [0.1, 0.6, 0.3]}
    odds = KnownOdds([stronger | {(name, name): [0.2, 0.6, 0.2] for name in ("Ann", "Bob")}])
    read = hp.load(match_of(1, 0, 1), rounds=2, rules={"playoff": [{"decisive": "armageddon", "draw_rate": 0.4}]})
    assert within_sampling_error(simulate(read, odds).table.loc["Ann", "p_win"], 0.6, 100_000)


def test_many_equal_players_have_equal_chances():
    read = hp.load(all_play_all("ABCDE", ["1/2"] * 20, cycles=2), rules="candidates")
    assert within_sampling_error(
        simulate(read, KnownOdds.constant("ABCDE", [0.2, 0.6, 0.2])).table["p_win"], 0.2, 100_000
    )


@pytest.mark.parametrize(
    ("rules", "played", "p_a"),
    [
        ({"playoff": [{"draw_rate": 0.42}, {"decisive": "sudden-death"}]}, "TB1 A B 1-0", 0.71 + 0.29 / 2),
        ("tata-steel", "TB1 A B 1/2; TB2 B A 1/2; TB3 A B 1/2; TB4 B A 1-0", 0),
        ("norway-chess", "TB1 A B 1-0; TB2 B A 1-0; TB3 B A 1/2", 1),
        ("tata-steel", SURPLUS, 0),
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


STAGES = [[], [{"games": 2}], [{"games": 1}, {"decisive": "sudden-death"}], [{"games": 4}, {"decisive": "armageddon"}]]


@given(st.sampled_from(STAGES), st.lists(st.sampled_from([*RESULTS, "1/2-1/2"]), min_size=1, max_size=7), st.booleans())
@pytest.mark.long
def test_a_match_and_a_knockout_judge_a_play_off_alike(stages, results, backwards):
    def read(numbers, **rules):
        games = zip(numbers, cycle(["A B", "B A"]), ["1/2", "1/2", *results])
        lines = [" ".join(game) for game in games]
        return event(";".join(lines[:2] + lines[2:][:: -1 if backwards else 1]), rules={"playoff": stages, **rules})

    match = read(["1", "2", *(f"3.{n}" for n in range(1, 8))], format="match", rounds=2)
    knockout = read([f"1.{n}" for n in range(1, 10)], format="knockout", match_games=2)
    ranks = [hp.standings(each).table["rank"].to_dict() for each in (match, knockout)]
    odds = [simulate(each, EQUAL, 4000).table.loc["A", "p_win"] for each in (match, knockout)]
    assert ranks[0] == ranks[1]
    assert odds[0] == pytest.approx(odds[1], abs=0.05)


def test_surplus_games_are_decided_by_their_total_with_a_notice():
    games = "1.1 A B 1/2; 1.2 B A 1/2; 1.3 A B 1-0; 1.4 B A 1/2; 1.5 A B 0-1; 1.6 B A 1-0"
    for standings in map(
        hp.standings, [event(games, rules="world-cup"), event(f"{LEVEL}; {SURPLUS}", rules="tata-steel")]
    ):
        assert standings.table.index[0] == "B"
        assert any("the total of those listed decides" in notice for notice in standings.notices)


def test_sudden_death_between_three_goes_on_from_the_games_played():
    games = "1 A B 1/2; 2 B C 1/2; 3 C A 1/2; TB1 A B 1/2; TB2 B A 1-0"
    found = simulate(event(games, rules={"playoff": [{"decisive": "sudden-death"}]}), EQUAL).table["p_win"]
    assert found["A"] == 0 and within_sampling_error(found[["B", "C"]], 0.5, 100_000)


def test_numbered_play_off_games_count_in_their_order_and_not_the_files():
    games = "1 A B 1/2; 2 B A 1/2; 3.3 A B 1/2; 3.2 B A 1-0; 3.1 A B 1-0"
    match = event(games, rounds=2, rules={"playoff": [{"games": 2}, {"decisive": "armageddon"}]})
    assert hp.standings(match).table["rank"].to_dict() == {"B": 1, "A": 2}


FOUR_LEVEL = "1 A B 1/2; 1 C D 1/2; 2 A C 1/2; 2 B D 1/2; 3 D A 1/2; 3 C B 1/2"
SEMI_FINALS = "TB A D 1/2; TB D A 0-1", "TB B C 0-1; TB C B 0-1; TB B C 1-0"


@pytest.mark.parametrize("rules", ["tata-steel", "default"])
@pytest.mark.parametrize(
    ("played", "chances"),
    [
        ([SEMI_FINALS[0]], [0.5, 0.25, 0.25, 0]),
        (SEMI_FINALS, [0.5, 0.5, 0, 0]),
        ([*SEMI_FINALS, "TB D C 1-0; TB A B 1/2; TB B A 0-1"], [1, 0, 0, 0]),
    ],
)
def test_a_play_off_can_be_a_knockout(rules, played, chances):
    """Rules that have none leave the games unexplained, and then they are read as one all the same."""
    read = event("; ".join([FOUR_LEVEL, *played]), rules=rules, format="round-robin")
    assert within_sampling_error(simulate(read, EQUAL, 20_000).table["p_win"].sort_index(), chances, 20_000)


def test_a_knockout_of_four_is_drawn_by_lot_and_each_match_played_as_between_two():
    ratings = {"A": 2900, "B": 2700, "C": 2700, "D": 2700}
    read = hp.Event(replace(event(FOUR_LEVEL, rules="tata-steel").as_read, stated_rapid_ratings=ratings))
    game = one_game("blitz", 2900, 2700)
    pair = np.convolve(game, game)
    wins_a_match = pair[:2].sum() + pair[2] * game[0] / (game[0] + game[2])
    assert within_sampling_error(simulate(read, EQUAL).table.loc["A", "p_win"], wins_a_match**2, 100_000)


def test_tata_steel_2024_went_to_wei_yi(shared):
    games = pd.read_csv(shared / "stages/tata-2024-playoff/playoff.csv", dtype=str)
    rows = all_play_all(sorted({*games["white"]}), cycle(["1/2"])).astype(str)
    read = hp.load(pd.concat([rows, games[rows.columns].assign(round="play-off")]), rules="tata-steel")
    standings = hp.standings(read)
    assert standings.table["rank"].to_dict().items() >= {"Wei, Yi": 1, "Giri, Anish": 2}.items()
    assert "don't fit" not in " ".join(standings.notices)


def test_only_the_best_two_may_play_off():
    rules = {"format": "round-robin", "tiebreaks": ["wins"], "playoff_players": 2, "playoff": [{"games": 2}]}
    read = event("1 A B 1-0; 1 C D 1/2; 2 A C 1/2; 2 B D 1-0; 3 D A 1-0; 3 C B 1/2", rules=rules)
    assert simulate(read, EQUAL, 2000).table["p_win"]["C"] == 0  # all have 1½, and only C has no win


def test_a_champion_keeps_the_title_in_a_tie():
    rules = {"tiebreaks": ["title-holder"], "holder": "Bob"}
    odds = KnownOdds.constant(["Ann", "Bob"], [0.2, 0.6, 0.2])
    found = simulate(hp.load(match_of(0, 1, 0), rounds=2, rules=rules), odds)
    assert within_sampling_error(found.table["p_win"]["Bob"], 0.8, 100_000)
    with pytest.raises(hp.InputError, match="Unknown player 'Cy'"):
        hp.load(match_of(0, 1, 0), rules=rules | {"holder": "Cy"})


FOR_SECOND = "1 A D 1-0; 1 B C 1/2; 2 A B 1-0; 2 C D 1-0; 3 C A 0-1; 3 D B 0-1"
THREE_FOR_SECOND = "1 A D 1-0; 1 B C 1-0; 2 A B 1-0; 2 C D 1-0; 3 C A 0-1; 3 D B 1-0"
EVEN = {"games": 2, "draw_rate": 0.4}


@pytest.mark.parametrize("shape", [{"format": "round-robin"}, {"format": "swiss", "rounds": 3}])
@pytest.mark.parametrize("tiebreaks", [[], ["black-wins"]])
def test_a_play_off_for_a_lower_place_is_played_out(shape, tiebreaks):
    """C goes through unless B wins the second game. Then lots part them, or B's win with Black does."""
    read = event(f"{FOR_SECOND}; TB1 C B 1-0; TB2 B C *", rules={"playoff": [EVEN], "tiebreaks": tiebreaks}, **shape)
    found = simulate(read, EQUAL, 20_000, top=2).table
    assert within_sampling_error(found.loc["C", "p_top"], 0.7 if tiebreaks else 0.85, 20_000)
    standings = hp.standings(read)
    assert standings.table["rank"].to_dict() == {"A": 1, "B": 2, "C": 2, "D": 4}
    assert "Place 2 awaits a play-off between B, C." in standings.notices


def test_the_losers_of_a_lower_play_off_are_placed_by_their_games():
    """C took half a point from B and D none, so D is third only by beating C."""
    games = f"{THREE_FOR_SECOND}; TB1 B C 1/2; TB2 D B 0-1; TB3 C D *"
    read = event(games, format="round-robin", rules={"playoff": [EVEN]})
    assert within_sampling_error(simulate(read, EQUAL, 20_000, top=3).table.loc["D", "p_top"], 0.3, 20_000)


def test_a_notice_names_the_second_game_that_one_play_off_game_is_taken_to_have():
    games = f"{LEVEL}; TB A B 1-0; TB C D 0-1"
    notices = [each for each in hp.standings(event(games)).notices if "1 more game" in each]
    assert [each.split(" have")[0][-4:] for each in notices] == ["A, B", "C, D"]
    assert all("playoff = [{games = 1}]" in each for each in notices)
    ranks = hp.standings(event(games, rules={"playoff": [{"games": 1}]})).table["rank"]
    assert ranks.to_dict() == {"A": 1, "B": 2, "D": 3, "C": 4}


def test_a_whole_round_between_level_players_may_be_their_play_offs():
    assert "If they are a play-off" in " ".join(event(f"{LEVEL}; 4 B A 1-0; 4 D C 1-0").questions)
