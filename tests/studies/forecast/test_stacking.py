import arviz as az
import numpy as np
import pandas as pd
import pytest
from making import RESULTS, all_play_all, event, within_sampling_error

import halfpoint as hp


def rates(games, prior, **settings):
    return hp.fit("base-rate", games, priors={"rates": prior}, method="laplace", draws=250, **settings)


def test_the_blend_is_the_weighted_mean_of_each_models_own_odds(round_9, round_9_fit):
    fits = [round_9_fit, hp.fit("momentum", round_9, method="laplace")]
    blend = hp.forecast(round_9, fits, sims=40_000)
    own = pd.DataFrame({fit.model.name: hp.forecast(round_9, fit, sims=40_000, seed=1).table["p_win"] for fit in fits})
    assert list(blend.weights) == ["candidates", "momentum"] and sum(blend.weights.values()) == pytest.approx(1)
    assert within_sampling_error(blend.by_model, own.loc[blend.table.index], 15_000)
    assert within_sampling_error(blend.table["p_win"], blend.by_model @ pd.Series(blend.weights), 15_000)


def test_with_many_games_the_weights_are_arvizs():
    results = np.random.default_rng(0).choice(RESULTS, 1500, p=[0.5, 0.2, 0.3])
    games = hp.load(all_play_all("AB", results, cycles=1504))
    fits = [rates(games, f"Dirichlet({prior})") for prior in ("70000, 20000, 10000", "10000, 20000, 70000")]
    theirs = az.compare({at: fit.with_log_likelihood().idata for at, fit in enumerate(fits)}, round_to="none")["weight"]
    weights = hp.forecast(games, fits, sims=10).weights
    assert list(weights) == ["base-rate", "base-rate (2)"]
    assert list(weights.values()) == pytest.approx(theirs.sort_index().tolist(), abs=0.005)
    assert 0.6 < weights["base-rate"] < 0.75


@pytest.mark.parametrize(("played", "first"), [(0, 0.5), (2, 0.548)])
def test_with_few_games_the_weights_are_near_equal(played, first):
    """The second solves d/dw [2 log(0.3 + 0.15 w) + 2 log w + 2 log(1 - w)] = 0. ArviZ alone would give 1 and 0."""
    games = hp.load(all_play_all("ABCD", ["1-0"] * played))
    fits = [rates(games, f"Fixed({prior})") for prior in ([0.45, 0.3, 0.25], [0.3, 0.4, 0.3])]
    assert hp.forecast(games, fits, sims=10).weights["base-rate"] == pytest.approx(first, abs=0.003)


def test_a_stack_plays_a_swiss_and_a_what_if():
    games = event("1 A C 1-0; 1 D B 1/2; 1 E F 0-1; 2 A F *; 2 B E *; 2 C D *", format="swiss", rounds=4)
    fits = [rates(games, f"Fixed({prior})") for prior in ([0.6, 0.1, 0.3], [0.1, 0.8, 0.1])]
    before, after = (hp.forecast(games, fits, sims=20_000, assume=assumed) for assumed in ((), "B draws E"))
    weights = np.array(list(before.weights.values())) * [0.1, 0.8]  # the draw favours the drawish model
    assert within_sampling_error(after.table["p_win"], after.by_model @ (weights / weights.sum()), 8_000)


def test_fits_that_cannot_be_weighed_are_refused(round_9, round_9_fit):
    with pytest.raises(hp.InputError, match=r"fitted to different games \(36 and 20, with 20 in common"):
        hp.forecast(round_9, [round_9_fit, rates(round_9.after_round(5), "Dirichlet(1)")])
    with pytest.raises(hp.InputError, match="single estimate"):
        hp.forecast(round_9, [round_9_fit, hp.fit("base-rate", round_9, method="map")])


def test_the_command_shows_each_model_beside_the_blend(cli):
    words = ("forecast", "candidates-2022", "--after-round", 9, "--model", "candidates", "--model", "base-rate")
    found = cli(*words, "--sims", 2000, "--json").json
    assert found["weights"].keys() == found["players"][0]["p_win_by_model"].keys() == {"candidates", "base-rate"}
    assert "Title, by model" in cli(*words, "--sims", 2000).out
