"""A column of the user's own keeps its values, and is used for a game to come only if it can be known by then."""

import numpy as np
import pandas as pd
import pytest
from making import all_play_all, table
from scipy.special import expit

import halfpoint as hp
from halfpoint import math
from halfpoint.data.own_columns import kind_of

RATINGS = dict(zip("ABCDEF", (2700, 2650, 2500, 2450, 2300, 2100), strict=True))
RESULTS = ["1-0", "1/2", "0-1", "1/2"] * 8


def with_columns(rows):
    white, black, number = rows["white"].map(RATINGS), rows["black"].map(RATINGS), rows["round"].astype(int)
    return rows.assign(
        white_elo=white,
        black_elo=black,
        white_age=white / 100,
        black_age=black / 100,
        gap=white - black,
        rivals=(white * black) % 7,
        rest=number % 2,
        pace=number * 1.5,
        white_run=(number * white) % 7,
        black_run=(number * black) % 7,
    )


def test_what_a_column_is_fixed_for_shows_only_in_repeats():
    once, twice = (hp.load(with_columns(all_play_all("ABCDEF", RESULTS, cycles=cycles))).games for cycles in (1, 2))
    columns = ["white_age", "gap", "rest", "rivals", "white_run"]
    assert [kind_of(once, column) for column in columns] == ["player", "player", "round", "game", "game"]
    assert [kind_of(twice, column) for column in columns] == ["player", "player", "round", "pair", "game"]


def reading(lead, **settings):
    return hp.model(name="mine", slope=hp.Fixed(1), **settings)(lambda games, slope: (slope * lead(games), 0, 0))


@pytest.mark.parametrize(
    "study",
    [
        lambda event, model: hp.forecast(event.after_round(3), hp.fit(model, event.after_round(3)), sims=20),
        lambda event, model: hp.timeline(event, model, sims=20, method="map"),
        lambda event, model: hp.backtest(event, model, sims=20, method="map"),
        lambda event, model: hp.compare(event, model, "map", forward=True, splits=1),
    ],
    ids=["forecast", "timeline", "backtest", "forward"],
)
def test_a_column_that_may_hold_results_needs_the_models_word(study):
    event = hp.load(with_columns(all_play_all("ABCDEF", RESULTS)), format="round-robin")
    with pytest.raises(hp.InputError, match=r"column 'white_run'.*known_ahead=\[\"run\"\]"):
        study(event, reading(lambda games: games.white_run - games.black_run))
    assert len(study(event, reading(lambda games: games.white_run - games.black_run, known_ahead=["run"])).table)


def swiss():
    rows = table("1 A D 1/2; 1 E B 1/2; 1 C F 1/2; 2 D B 1/2; 2 F E 1/2; 2 C A 1/2; 3 A E 1/2; 3 B C 1/2; 3 F D 1/2")
    return hp.load(with_columns(rows), format="swiss", rounds=5)


@pytest.mark.parametrize("event", [swiss, lambda: candidates()])
def test_a_column_that_follows_from_the_players_is_looked_up_for_pairings_and_play_offs(event):
    own, built_in = (
        hp.forecast(event(), hp.fit(reading(lead), event(), method="map"), sims=2000).table["p_win"]
        for lead in (lambda games: games.gap / 100, lambda games: games.rating_dif / 100)
    )
    pd.testing.assert_series_equal(own, built_in)


def candidates():
    return hp.load(with_columns(all_play_all("ABCDEF", ["1/2"] * 27, cycles=2)), rules="candidates")


@pytest.mark.parametrize("column", ["rest", "white_run"])
def test_no_other_is_held_fixed_in_a_simulated_pairing(column):
    with pytest.raises(hp.InputError, match=f"column '{column}', which a game that is not yet paired"):
        hp.forecast(swiss(), reading(lambda games: games[column], known_ahead=column), sims=20)


def rounds_in_many_ways(own, mood):
    from_a_table, rearranged = math.as_tensor(np.arange(5.0) / 7)[own - 1], mood[own[:, None]] + own[:, None] / 5
    return 1.0 * (own >= 4) - math.log(own) + math.eq(own, 2) + from_a_table + rearranged[:, 0]


@pytest.mark.parametrize(
    ("column", "written", "expected"),
    [
        ("round", rounds_in_many_ways, lambda own: (own >= 4) - np.log(own) + (own == 2) + (own - 1) / 7 + own / 5),
        (
            "pace",
            lambda own, mood: (own - 2) ** 2 / 10 - math.switch(own > 3, own, 0) / 4,
            lambda own: (own - 2) ** 2 / 10 - own * (own > 3) / 4,
        ),
    ],
)
def test_a_column_keeps_its_values_when_it_is_an_axis_too(column, written, expected):
    @hp.model(mood=hp.Fixed(0, dims=column), tie=hp.Normal(0, 1e-9))
    def mine(games, mood, tie):
        return written(games[column], mood) + mood[games[column]], tie - np.log(2), -np.log(2)

    event = hp.load(with_columns(all_play_all("ABCDEF", RESULTS)))
    fit, right = hp.fit(mine, event, method="map"), expit(expected(event.games[column].to_numpy(float)))
    assert fit.predict(event)["p_white"].to_numpy() == pytest.approx(right)
    built = mine.to_pymc(event)
    chances = built.replace_rvs_by_values([built["observed"].owner.inputs[-1]])[0]
    assert chances.eval({built.value_vars[0]: 0.0}, mode="FAST_COMPILE")[:, 0] == pytest.approx(right)


def test_a_round_keeps_its_number_in_a_simulated_pairing():
    @hp.model(mood=hp.Fixed(0, dims="round"))
    def white_wins_the_last(games, mood):
        return 40.0 * (games.round >= 5) + mood[games.round], 20, 0

    fit = hp.fit(white_wins_the_last, swiss(), method="map")
    assert hp.forecast(swiss(), fit, sims=50).winning_score.idxmax() == 3


@pytest.mark.parametrize(
    "lead", [lambda g: g.round == 3, lambda g: g.round % 2 != 0, lambda g: g.white_age == g.black_age]
)
def test_pythons_equals_is_refused_and_not_quietly_false(lead):
    with pytest.raises(hp.InputError, match=r"line \d+.*hp\.math\.eq\(a, b\)"):
        hp.fit(reading(lambda games: 1.0 * lead(games)), swiss(), method="map")
    assert (math.scalar() == 3) is False


@pytest.mark.parametrize(
    "index", [lambda own: own - 1, lambda own: math.switch(own > 3, 3, own), lambda own: (own / 2).astype(int)]
)
def test_an_index_into_an_axis_is_not_worked_out_from_its_column(index):
    model = hp.model(name="mine", mood=hp.Normal(0, 1, dims="round"))(
        lambda games, mood: (mood.cumsum()[index(games.round)], 0, 0)
    )
    with pytest.raises(hp.InputError, match=r"roll\(variable, 1\)\[games.round\]"):
        hp.fit(model, swiss(), method="map")


def test_games_added_to_a_live_file_get_their_players_columns_and_a_constant_is_told():
    whole = with_columns(all_play_all("ABCDEF", RESULTS)).assign(heat=0)
    live = hp.load(whole.head(6), format="round-robin")
    assert (live.games["black_age"] == live.games["black"].map(RATINGS) / 100).all()
    found = hp.forecast(live, hp.fit(reading(lambda games: games.heat + games.white_age / 30), live), sims=20)
    assert "'heat', which is 0" in " ".join(found.notices)


def test_a_lead_in_a_pairs_history_is_fixed_for_that_pair():
    rows = with_columns(all_play_all("ABCDEF", RESULTS, cycles=2))
    assert kind_of(hp.load(rows.assign(lead=np.tanh(rows["gap"] / 200))).games, "lead") == "pair"
