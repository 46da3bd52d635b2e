"""Knockouts against the exact recursion over a small bracket."""

from collections import Counter
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest
from making import KnownOdds, event, simulate, table, within_sampling_error

import halfpoint as hp
from halfpoint.data.careers.estimates import RATING_OF_AN_UNRATED_FIELD, read_estimates
from halfpoint.tournament.formats.knockout.stages import matches_of

SIMS = 100_000
RAPID = dict(zip("ABCDEF", (2700, 2600, 2750, 2500, 2650, 2550), strict=True))
RULES = """[rules]
format = "knockout"
match_games = 2
third_place = true
playoff = [{ games = 2, draw_rate = 0.4 }, { decisive = "armageddon", draw_rate = 0.4 }]
"""


def described(tmp_path, text, games=None, rules=RULES, **options):
    (tmp_path / "cup.toml").write_text(f"{text}\n{rules}")
    return hp.load([tmp_path / "cup.toml", *([table(games)] if games else [])], **options)


def seeded(tmp_path, games=None):
    players = ", ".join(f"{name} = {{ rapid_rating = {rating} }}" for name, rating in RAPID.items())
    return described(tmp_path, f"players = {{ {players} }}", games)


def playoff(a, b, lead=0, games=2):
    expected = 1 / (1 + 10 ** ((RAPID[b] - RAPID[a]) / 400))
    if not games:
        return expected if lead == 0 else lead > 0
    draw = 0.4 * 4 * expected * (1 - expected)
    steps = {1: expected - draw / 2, 0: draw, -1: 1 - expected - draw / 2}
    return sum(p * playoff(a, b, lead + step, games - 1) for step, p in steps.items())


def exact_ranks(odds, known):
    """Each player's chance of finishing in the top 1, 2, 3 and 4, for seeds A to F."""
    found = pd.DataFrame(0.0, list(RAPID), [1, 2, 3, 4])
    for draw in odds.draws:

        @cache
        def beats(a, b, draw=draw):
            if (a, b) in known or (b, a) in known:
                return known[a, b](draw) if (a, b) in known else 1 - known[b, a](draw)
            leads = Counter()
            for first, second in product(range(3), repeat=2):
                leads[second - first] += draw[a, b][first] * draw[b, a][second]
            return leads[1] + leads[2] + leads[0] * playoff(a, b)

        def play(a, b):
            return [(a, b, beats(a, b)), (b, a, beats(b, a))]

        for (upper, _, p), (lower, _, q) in product(play("D", "E"), play("C", "F")):
            for (a, c, r), (b, d, s) in product(play("A", upper), play("B", lower)):
                for (first, second, t), (third, fourth, u) in product(play(a, b), play(c, d)):
                    for rank, name in enumerate((first, second, third, fourth), 1):
                        found.loc[name, rank:] += p * q * r * s * t * u / odds.size
    return found


@pytest.mark.parametrize(
    ("games", "known"),
    [
        (None, {}),
        ("1.1 E D 1-0", {("E", "D"): lambda draw: 1 - draw["D", "E"][0] * playoff("D", "E")}),
        (
            "1.1 D E 1/2; 1.2 E D 1/2; 1.3 D E 0-1; 1.1 F C 1-0; 1.2 C F 1/2",
            {("D", "E"): lambda draw: playoff("D", "E", -1, 1), ("F", "C"): lambda draw: 1},
        ),
    ],
    ids=["before the start", "after one game", "during a play-off"],
)
def test_the_chances_of_each_stage_are_the_recursions(tmp_path, games, known):
    odds = KnownOdds.random(RAPID, draws=2)
    forecast, expected = simulate(seeded(tmp_path, games), odds, SIMS), exact_ranks(odds, known)
    assert within_sampling_error(forecast.ranks.cumsum(axis=1).sort_index()[[1, 2, 3, 4]], expected, SIMS)
    assert within_sampling_error(forecast.stages.sort_index()[["final", "semi-final"]], expected[[2, 4]], SIMS)
    assert (forecast.table["p_outright"] == forecast.table["p_win"]).all()


def test_a_mini_match_stops_once_it_is_decided(tmp_path):
    cup = described(tmp_path, 'bracket = ["A", "B"]', rules="rules = { match_games = 4 }")
    odds = KnownOdds([{("A", "B"): [1, 0, 0], ("B", "A"): [0, 0, 1], ("A", "A"): [0, 1, 0], ("B", "B"): [0, 1, 0]}])
    assert simulate(cup, odds, 40).table["expected_points"].tolist() == [3, 0]


FIRST = "1.1 A B 1-0; 1.2 B A 1/2; 1.1 C D 1/2; 1.2 D C 1/2; 1.1 E F 0-1; 1.2 F E 1-0; 1.1 G H 1-0; 1.2 H G 0-1"
SEMIS = "; 2.1 A F 1/2; 2.2 F A 1/2; 2.3 A F 1/2; 2.4 F A 1/2; 2.5 A F 1/2; 2.1 D G 1-0; 2.2 G D 1/2"
LAST = "; 3.1 F D 1-0; 3.2 D F 1/2; 3.1 A G 0-1; 3.2 G A 1/2"


def test_a_finished_knockout_is_recognised_and_ranked_by_how_far_each_got():
    cup = event(FIRST + SEMIS + LAST, match_games=2, rules={"playoff": [{"games": 2}, {"decisive": "armageddon"}]})
    assert (cup.format, cup.rounds, cup.counts["playoff"]) == ("knockout", 3, 3)
    assert hp.standings(cup).table["rank"].to_dict() == {"F": 1, "D": 2, "G": 3, "A": 4} | dict.fromkeys("BCEH", 5)
    final = simulate(cup, KnownOdds.random("ABCDEFGH"), 40).table
    assert final["status"].tolist() == ["clinched"] + ["eliminated"] * 7 and final.index[:4].tolist() == list("FDGA")


@pytest.mark.parametrize("rounds", [lambda text: text[0], lambda text: str(5 * int(text[0]) + int(text[2]) - 5)])
def test_rounds_may_name_only_the_stage_or_each_day(rounds):
    games = table(FIRST + SEMIS + LAST)
    rules = {"format": "knockout", "playoff": [{"games": 2}, {"decisive": "armageddon"}]}
    usual, other = (hp.load(each, rules=rules) for each in (games, games.assign(round=games["round"].map(rounds))))
    pd.testing.assert_frame_equal(hp.standings(usual).table, hp.standings(other).table)


def test_a_cut_keeps_the_bracket_but_no_later_result():
    upset = FIRST.replace("1.1 A B 1-0", "1.1 A B 0-1") + SEMIS.replace("A", "B")
    odds = KnownOdds.random("ABCDEFGH")
    first, second = (simulate(event(games).after_round(0), odds, 2000) for games in (FIRST + SEMIS, upset))
    pd.testing.assert_frame_equal(first.table, second.table)
    assert first.stages.loc[list("ABEF"), "final"].sum() == pytest.approx(1) and set(first.games["round"]) == {1}


def test_an_unsettled_bracket_is_asked_for_and_one_name_a_match_settles_it(tmp_path):
    with pytest.raises(hp.InputError, match="don't settle the bracket"):
        hp.forecast(event(FIRST, match_games=2))
    table(FIRST).to_csv(tmp_path / "games.csv", index=False)
    cup = described(tmp_path, 'games = "games.csv"\nbracket = ["A", "G", "C", "E"]')
    assert cup.games.query("status == 'pending'")[["round", "white", "black"]].values.tolist() == [
        [2, "A", "G"],
        [2, "G", "A"],
    ]
    fit = hp.fit("base-rate", cup, method="map")
    after = hp.forecast(cup, fit, assume=["G beats A", "G draws A"], sims=200)
    assert after.table["status"]["A"] == "eliminated" and after.stages["final"]["G"] == 1


@pytest.mark.parametrize(
    ("text", "games", "message"),
    [
        ('bracket = ["A", "B", "C"]', None, "power of two"),
        ('bracket = ["A", "B", "bye", "bye"]', None, "Two byes"),
        ('bracket = ["A", "B", "C", "D", "E", "F", "G", "H"]', FIRST + SEMIS, "A and F meet in round 2"),
        ('players = ["A", "B", "C", "D", "E", "F", "G", "H"]', FIRST, "A and B meet in round 1"),
        ('players = ["A", "B", "C", "D", "E", "F", "G", "H"]', FIRST + "; 2.1 B F 1-0", "B plays in round 2, after"),
    ],
)
def test_a_bracket_that_cant_be_right_is_refused(tmp_path, text, games, message):
    with pytest.raises(hp.InputError, match=message):
        hp.forecast(described(tmp_path, text, games))


@pytest.mark.long
def test_the_world_cup(shared, tmp_path):
    cup = hp.load(file := shared / "wild/chesscom_world_cup_2025_byes.pgn")
    assert (cup.format, len(cup.players), len(matches_of(cup))) == ("knockout", 206, 78)
    with pytest.raises(hp.InputError, match="bracket"):
        hp.forecast(cup)
    invented = [*cup.games.query("black == ''")["white"], *(match.players[0] for match in matches_of(cup))]
    cup = described(tmp_path, f"games = '{file}'\nbracket = {invented}", rules='rules = "world-cup"')
    forecast = hp.forecast(cup, hp.fit("davidson", cup, method="map"), sims=1000)
    assert np.allclose(forecast.stages.sum(), [206, 128, 64, 32, 16, 8, 4, 2])
    assert (
        forecast.table["p_top"].sum() == pytest.approx(3) and forecast.table["status"]["Abugenda, Nagi"] == "eliminated"
    )


EVEN = KnownOdds.constant("ABCDEFGH", [0.25, 0.5, 0.25])
FOUR = "1.1 A B 1/2; 1.2 B A 1/2; 1.1 C D 1/2; 1.2 D C 1/2"


def test_with_no_rules_one_play_off_game_decides_nothing():
    cup = event("1.1 A B 1/2; 1.2 B A 1/2; 1.3 A B 0-1; 1.4 B A *", format="knockout")
    found = simulate(cup, EVEN, 40_000).table
    draw = read_estimates().defaults["davidson"]["rapid"].curve.chances(0, RATING_OF_AN_UNRATED_FIELD)[1]
    assert found["status"]["A"] == "open" and within_sampling_error(found["p_win"]["A"], (1 - draw) / 4, 40_000)
    assert hp.standings(cup).crosstable.loc["A", 1].endswith("(0-1)")


def test_a_final_longer_than_the_rules_say_must_be_declared():
    games = "1.1 A B 1-0; 1.2 B A 1/2; 1.3 A B *; 1.4 B A *"
    with pytest.raises(hp.InputError, match="final_games"):
        event(games, rules="world-cup")
    found = simulate(event(games, rules={"format": "knockout", "final_games": 4}), EVEN, 40_000).table
    assert within_sampling_error(found["p_win"]["B"], 1 / 16 + 1 / 4 / 2, 40_000)


def test_boards_and_game_numbers_are_not_taken_for_each_other():
    games = table("1.2 A B 1/2; 1.2 B A 1/2; 1.1 A B 1/2; 1.1 B A 1/2; 1.1 A B 1/2; 1.1 B A 0-1")
    dated = hp.load(games.assign(date=["2025.11.01", "2025.11.02", *["2025.11.03"] * 4]), rules="world-cup")
    named = games.drop(columns="round").assign(event=[f"Round 1 | Game {n}" for n in range(1, 7)])
    for cup in (dated, hp.load(named, rules="world-cup")):
        assert cup.games["status"].tolist() == ["played"] * 2 + ["playoff"] * 4
        assert hp.standings(cup).table["rank"].to_dict() == {"A": 1, "B": 2}


def test_the_final_shows_who_won_the_semi_finals_and_who_plays_for_third():
    found = simulate(event(FOUR + "; 2.1 B C *", rules="world-cup"), EVEN, 400)
    assert found.stages["final"].sort_index().tolist() == [0, 1, 1, 0] and len(found.games) == 4


def test_someone_who_withdraws_loses_every_match():
    found = simulate(event(FOUR, rules="world-cup", withdrawn="A"), EVEN, 400)
    assert found.ranks.loc["A", 4] == 1 and found.table["status"]["A"] == "eliminated"


def test_whoever_is_drawn_against_two_who_withdrew_goes_through():
    found = simulate(
        event(FOUR.replace("1.2 B A 1/2", "1.2 B A *"), rules="world-cup", withdrawn=["A", "B"]), EVEN, 400
    )
    assert found.table["p_win"][["C", "D"]].sum() == pytest.approx(1)


def test_somebody_must_be_left_to_win():
    with pytest.raises(hp.InputError, match="nobody can win"):
        simulate(event(FOUR, rules="world-cup", withdrawn=list("ABCD")), EVEN, 400)


def test_a_short_bracket_is_checked_too(tmp_path):
    with pytest.raises(hp.InputError, match="apart"):
        hp.forecast(described(tmp_path, 'bracket = ["A", "D", "F", "G"]', FIRST + SEMIS))


def mini_match(stage, winner, loser, marks):
    """`marks` are the first player's, who begins with White."""
    results = {"1": ("1-0", "0-1"), "=": ("1/2", "1/2"), "0": ("0-1", "1-0"), "*": ("*", "*")}
    sides = [f"{winner} {loser}", f"{loser} {winner}"]
    return "; ".join(f"{stage}.{n + 1} {sides[n % 2]} {results[mark][n % 2]}" for n, mark in enumerate(marks))


def test_matches_that_end_early_or_grow_longer_are_ranked_by_exit():
    first = [("A", "H", "11="), ("D", "E", "1==="), ("B", "G", "====1="), ("C", "F", "111")]
    rest = [(2, "A", "D", "1=1"), (2, "B", "C", "0=11"), (3, "A", "B", "==1===")]
    cup = event("; ".join([*(mini_match(1, *match) for match in first), *(mini_match(*match) for match in rest)]))
    assert (cup.format, cup.counts["playoff"], cup.counts["pending"]) == ("knockout", 2, 0)
    assert hp.standings(cup).table["rank"][list("ABCDH")].tolist() == [1, 2, 3, 3, 5]


def test_rules_give_each_stage_its_length():
    semi_finals = f"{mini_match(1, 'A', 'D', '1=')}; {mini_match(1, 'B', 'C', '11')}"
    cup = event(f"{semi_finals}; {mini_match(2, 'A', 'B', '1=')}", rules={"format": "knockout", "match_games": [2, 4]})
    assert within_sampling_error(simulate(cup, EVEN, 40_000).table["p_win"]["B"], 1 / 16 + 1 / 4 / 2, 40_000)
    with pytest.raises(hp.InputError, match="1 lengths, for 2 stages"):
        event(semi_finals, rules={"format": "knockout", "match_games": [2]})


def test_two_spellings_in_one_mini_match_are_merged_or_asked_about():
    first = "; ".join(mini_match(1, *pair, "1=") for pair in (("Gukesh,D", "B"), "CD", "EF", ("Kharlov", "H")))
    rows = table(f"{first}; {mini_match(2, 'Gukesh,D', 'C', '11')}; {mini_match(2, 'E', 'Kharlov', '11')}")
    rows.loc[1, "black"] = "Gukesh, Dommaraju"
    assert (hp.load(rows).format, len(hp.load(rows).players)) == ("knockout", 8)
    rows.loc[7, "black"] = "Karlov"
    with pytest.raises(hp.InputError, match=r"--alias 'Kharlov=Karlov'"):
        hp.load(rows)


def test_a_game_that_a_decided_match_never_needed_is_not_pending():
    assert event(mini_match(1, "A", "B", "111*"), rules={"format": "knockout", "match_games": 4}).counts["pending"] == 0
