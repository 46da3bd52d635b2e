import numpy as np
import pandas as pd
import pytest
from making import all_play_all
from scipy.special import expit

import halfpoint as hp

MODELS = ["davidson", "ordered"]


def before_play(model, white, black):
    games = pd.DataFrame({"white": ["A"], "black": ["B"], "result": "*", "white_elo": [white], "black_elo": [black]})
    return (
        hp.fit(model, games, method="laplace").predict(games).iloc[0][["p_white", "p_draw", "p_black"]].to_numpy(float)
    )


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("rating", [600, 1500, 2750, 3500, None])
def test_white_keeps_a_modest_edge_at_every_level(model, rating):
    white, draw, black = before_play(model, rating, rating)
    assert 0.02 < white - black < 0.16
    assert {1500: 0.1, 2750: 0.55}.get(rating, 0.05) < draw < {1500: 0.3}.get(rating, 0.8)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("stronger", [1800, 2800])
def test_a_gap_of_800_is_nearly_but_not_quite_decisive(model, stronger):
    as_white, as_black = before_play(model, stronger, stronger - 800), before_play(model, stronger - 800, stronger)
    assert 0.9 < as_black[2] < as_white[0] < 0.995


@pytest.mark.parametrize("model", MODELS)
def test_an_unrated_player_is_learnt_about_quickly(model):
    games = all_play_all("ABCDEF", ["1-0", "1/2", "1/2"] * 4)  # A wins every game
    rated = games.assign(white_elo=2000, black_elo=2000)
    unrated = rated.assign(white_elo=rated["white_elo"].where(games["white"] != "A"))
    events = (hp.load(table, rounds=5) for table in (rated, unrated))
    sure, unsure = (hp.forecast(event, hp.fit(model, event, method="laplace"), sims=100) for event in events)
    assert unsure.games["p_white"][0] > sure.games["p_white"][0] + 0.1
    assert "No rating for A" in unsure.notices[-1]


@pytest.mark.parametrize("model", MODELS)
def test_the_function_is_its_docstring_and_form_is_in_elo_points(model, round_9):
    fit = hp.fit(model, round_9, method="map")
    p, game = fit.table["mean"], round_9.games.iloc[-1]
    gap = game.white_rating - game.black_rating
    lead = p.slope * (gap + p.white_edge + p[f"form[{game.white}]"] - p[f"form[{game.black}]"]) * np.log(10) / 400
    usual = p.draws + p.level * ((game.white_rating + game.black_rating) / 2 - 2700) / 100
    d = usual - p.mismatch * np.tanh(gap / 200) ** 2 + p.event + p[f"style[{game.white}]"] + p[f"style[{game.black}]"]
    if model == "davidson":
        x = lead * (1 + np.exp(usual) / 2)
        expected = np.exp([x / 2, d, -x / 2]) / np.exp([x / 2, d, -x / 2]).sum()
    else:
        x, cut = lead * (2 + np.exp(usual)) ** 2 / (4 + 4 * np.exp(usual)), np.log1p(np.exp(d))
        expected = [expit(x - cut), 1 - expit(x - cut) - expit(-x - cut), expit(-x - cut)]
    assert fit.chances(round_9.games)[-1, :, 0] == pytest.approx(expected, rel=1e-5)
