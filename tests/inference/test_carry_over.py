"""Fitting two halves in turn is fitting the whole."""

import numpy as np
import pandas as pd
import pymc as pm
import pytest
from making import all_play_all, match_of
from pytensor.compile import Mode
from scipy import stats

import halfpoint as hp
from halfpoint.models.building.registry import built_in

CHANCES = ["p_white", "p_draw", "p_black"]


def games_for(name):
    if name == "iid-match":
        return match_of(5, 9, 2)
    if name in ("pregame", "rating", "rating-turns", "rating-turns-time"):
        return hp.load("lichess-simulated").games.head(200)
    games, rng = hp.load("candidates-2022").games, np.random.default_rng(0)
    if name == "through-time":
        return games.assign(date=[f"2022-{(number + 1) // 2:02}-{10 + number}" for number in games["round"]])
    position = {"eval": rng.normal(size=56), "ply": 50, "white_clock": 900, "black_clock": 600}
    return games.assign(**position) if name == "in-play" else games


def in_turn(model, parts, **settings):
    fit = None
    for part in parts:
        fit = hp.fit(model, part, priors=fit, **settings)
    return fit


@pytest.mark.long
@pytest.mark.parametrize("name", built_in())
def test_every_model_of_the_zoo_agrees_with_its_fit_to_the_whole(name):
    games = games_for(name)
    halves = games.iloc[: len(games) // 2], games.iloc[len(games) // 2 :]
    if name == "momentum":  # each half knows only its own standings, so they are two events
        games = games.assign(event=np.where(games["round"] <= 7, "a", "b"), round=(games["round"] - 1) % 7 + 1)
        halves, games = [hp.load(games, event=each, rounds=7) for each in "ab"], hp.load(games, event="*")
    carried, joint = (in_turn(name, parts).predict(halves[1])[CHANCES] for parts in (halves, [games]))
    assert (carried - joint).abs().max().max() < 0.02


def test_a_conjugate_posterior_carries_over_whoever_has_white_first():
    second = match_of(2, 1, 4).iloc[1:]
    later = in_turn("iid-match", [match_of(10, 23, 3), second], draws=2000)
    assert later.table["mean"].to_numpy() == pytest.approx(stats.dirichlet([12, 25, 8]).mean(), abs=0.007)
    assert "posterior in an earlier fit to 36 games" in later.notices[0] and len(later.games) == 6


@hp.model(level=hp.Normal(0, 1))
def awkward(games, level):
    """With a potential, a transform, a correlation, and a column that is both a number and an axis."""
    pm.Potential("pull", pm.logp(pm.Normal.dist(0, 20), tie := pm.Flat("tie")))
    ends = pm.Normal("ends", 0, 1, shape=2, transform=pm.distributions.transforms.ordered, initval=[-1, 1])
    mood = pm.Normal("mood", 0, 0.3, dims="round")[games.round] * games.round / 7
    return ends[1], tie + level * games.white_rating / 100 + mood, ends[0]


@pytest.mark.long
def test_three_parts_in_turn_and_through_a_file_have_the_mode_of_the_whole(tmp_path):
    games = games_for("")
    in_turn(awkward, [games.iloc[:20], games.iloc[20:40]], method="map").save(path := tmp_path / "fit.nc")
    carried = hp.fit(awkward, games.iloc[40:], method="map", priors=path)
    joint = hp.fit(awkward, games, method="map")
    pd.testing.assert_series_equal(carried.table["mean"], joint.table["mean"], atol=2e-3)
    assert hp.load_fit(path, awkward).predict(games.iloc[20:40])[CHANCES].notna().all().all()

    ours, whole = carried.model.to_pymc(games.iloc[40:]), awkward.to_pymc(games)
    point = whole.initial_point() | {"mood": np.linspace(-1, 1, 14), "level": np.array(0.1)}
    densities = [each.compile_logp(mode=Mode("py", None))(point) for each in (ours, whole)]
    assert densities[0] == pytest.approx(densities[1])


def test_other_earlier_results_are_another_fit_in_the_cache():
    today = all_play_all("ABCD", ["1/2"] * 6)
    draws = [
        in_turn("base-rate", [all_play_all("ABCD", [result] * 6), today], method="map").table["mean"]["rates[draw]"]
        for result in ("1/2", "1-0")
    ]
    assert draws[0] > 0.9 > 0.6 > draws[1]


def test_a_stated_prior_wins_and_such_a_fit_is_carried_no_further(round_9):
    earlier, eve = hp.fit("candidates", round_9, method="map"), round_9.after_round(0)
    later = hp.fit("candidates", eve, method="map", priors=[earlier, {"strength[Ding]": "Normal(3, 1)"}])
    means = later.idata.posterior["strength"].squeeze().to_pandas()
    assert means.filter(like="Ding", axis=0).to_numpy() == pytest.approx(3, abs=1e-3)
    others = ~earlier.table.index.str.contains("Ding")
    assert later.table["mean"][others].to_numpy() == pytest.approx(earlier.table["mean"][others], abs=1e-3)
    with pytest.raises(hp.InputError, match="Fit all the games together"):
        hp.fit("candidates", eve, priors=later)


@pytest.mark.parametrize(("first", "is_told"), [(16, True), (40, False)])
def test_games_that_count_twice_are_told_even_if_they_are_only_some(first, is_told):
    games = games_for("")
    notices = in_turn("base-rate", [games.iloc[:40], games.iloc[first:]], method="map").notices
    assert ("count twice" in " ".join(notices)) == is_told


def test_a_value_fixed_anew_sets_the_earlier_games_aside_but_the_same_one_does_not(round_9):
    fixed, eve = {"intercept": "Fixed(0)"}, round_9.after_round(0)
    learnt, held = (hp.fit("candidates", round_9, method="map", priors=each) for each in (None, fixed))
    again = hp.fit("candidates", eve, method="map", priors=[held, fixed])
    third = hp.fit("candidates", eve, method="map", priors=again)
    assert third.table["mean"].to_numpy() == pytest.approx(held.table["mean"], abs=1e-3)
    anew = hp.fit("candidates", eve, method="map", priors=[learnt, fixed])
    with pytest.raises(hp.InputError, match="Fit all the games together"):
        hp.fit("candidates", eve, method="map", priors=anew)
