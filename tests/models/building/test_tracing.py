"""A fit is of the model as it was, whatever has happened since to what its declaration reads."""

import pickle

import cloudpickle
import numpy as np
import pandas as pd
import pymc as pm
import pytest
from making import all_play_all

import halfpoint as hp
from halfpoint.inference.backends import programs
from halfpoint.models.building.bound_model import reads_history, structure_on
from halfpoint.models.building.overrides import has_prior
from halfpoint.models.building.registry import find

EVENT = hp.load("candidates-2022")
TIE = hp.Normal(1, 1)


def reading(settings):
    @hp.model(name="mine", tie=hp.Normal(1, 1))
    def mine(games, tie):
        skill = pm.Normal("skill", 0, settings["spread"], dims="player")
        x = settings["edge"] + skill[games.white] - skill[games.black]
        return x / 2, tie, -x / 2

    return mine


def test_a_fit_that_came_from_the_cache_predicts_with_the_graph_that_was_fitted(round_9, monkeypatch):
    model = reading(settings := {"spread": 0.5, "edge": 0.5})
    expected = hp.fit(model, round_9, method="map").predict(round_9)
    monkeypatch.setattr(programs, "_compiled", {})  # as in a new process
    fit = hp.fit(model, round_9, method="map")
    settings["edge"] = 2.0
    pd.testing.assert_frame_equal(fit.predict(round_9), expected)
    assert hp.fit(model, round_9, method="map").predict(round_9)["p_white"].mean() > expected["p_white"].mean() + 0.1


def test_one_piece_of_work_sketches_a_body_once_and_the_next_sees_a_changed_global(round_9):
    runs, names = [], ["edge"]

    @hp.model()
    def mine(games):
        runs.append(1)
        return sum(pm.Normal(name) for name in names), 0, 0

    model = find(mine)
    for _ in range(2):
        assert has_prior(model, "edge") and not reads_history(model, round_9)
        assert structure_on(model, round_9).in_body == ["edge"]
    assert len(runs) == 2  # on stand-in labels, and on the event's
    names.append("tie")
    assert has_prior(find(model), "tie")


def test_a_what_if_refits_the_model_that_was_fitted(round_9):
    fit = hp.fit(reading(settings := {"spread": 2.0, "edge": 0.5}), round_9, method="map")
    before = hp.forecast(round_9, fit, assume="Caruana beats Duda", sims=500)
    settings["spread"] = 0.05
    after = hp.forecast(round_9, fit, assume="Caruana beats Duda", sims=500)
    assert after.about["what_if"]["update"] == "refitted" and after.table["p_win"].equals(before.table["p_win"])


def test_a_fitted_model_that_must_run_again_is_refused_if_it_has_changed(round_9):
    fit = hp.fit(reading(settings := {"spread": 0.5, "edge": 0.5}), round_9, method="map")
    strangers = all_play_all("ABCD", ["1-0"] * 6)
    assert len(fit.predict(strangers, new_players=True)) == 6
    settings["spread"] = 5.0
    for model in (fit.model, pickle.loads(cloudpickle.dumps(fit.model))):
        with pytest.raises(hp.InputError, match="no longer the model that was fitted"):
            hp.fit(model, strangers, method="map")
    with pytest.raises(hp.InputError, match="no longer the model that was fitted"):
        fit.predict(strangers, new_players=True)


def declared(tie=TIE, ends=(-3, 3), upper=None):
    @hp.model(name="mine", tie=tie)
    def mine(games, tie):
        options = {} if upper is None else {"transform": pm.distributions.transforms.Interval(None, upper)}
        return pm.Normal("edge", 0, 1, initval=-0.5, **options), tie, pm.Uniform("upset", *ends)

    return mine


@pytest.mark.parametrize(
    ("then", "edits"),
    [({}, [{"upper": 4}, {"tie": hp.Normal(-2, 0.1)}, {"ends": (-2, 4)}]), ({"upper": 4}, [{"upper": 5}])],
)
def test_an_edit_that_changes_the_posterior_is_caught_when_a_fit_is_opened(tmp_path, then, edits):
    hp.fit(declared(**then), EVENT, method="laplace", draws=20).save(path := tmp_path / "fit.nc")
    hp.load_fit(path).save(path)  # without its code
    assert hp.load_fit(path, declared(**then)).size == 80
    for now in edits:
        with pytest.raises(hp.InputError, match="has changed since"):
            hp.load_fit(path, declared(**now))


def test_a_prior_that_the_user_replaced_is_no_edit(tmp_path):
    hp.fit(declared(), EVENT, method="laplace", draws=20, priors={"tie": "Normal(0, 2)"}).save(
        path := tmp_path / "fit.nc"
    )
    assert hp.load_fit(path, declared()).about["priors"] == {"tie": "Normal(0, 2)"}


def looking_up(name):
    @hp.model(name="mine", trend=hp.Normal(0, 0.1))
    def mine(games, trend):
        pm.modelcontext(None).coords["player"].index(name)
        cuts = pm.Normal("cuts", [-1, 1], 1, transform=pm.distributions.transforms.ordered, initval=[-1, 1])
        return cuts[0], cuts[1] + trend * (games.calendar_year - 2020), 0

    return mine


def test_a_body_that_needs_real_labels_keeps_its_history_and_its_constraints(tmp_path):
    events = [all_play_all("ABCD", ["1/2"] * 6).assign(event=f"Cup {year}") for year in (2019, 2020)]
    pd.concat(events).to_csv(file := tmp_path / "games.csv", index=False)
    assert len(hp.fit(looking_up("A"), file, method="map").games) == 12
    with pytest.raises(hp.InputError, match="another prior would lose"):
        hp.fit(looking_up("A"), events[0], method="map", priors={"cuts": "Normal(0, 1)"})
    with pytest.raises(hp.InputError, match="not in tuple"):
        hp.fit(looking_up("Z"), file, method="map")


@pytest.mark.parametrize(
    "returned",
    [
        lambda games: pm.Dirichlet("rates", np.ones(3)),
        lambda games: pm.math.softmax(pm.Normal("x", shape=3) * games.rating_dif[:, None] / 100, axis=1),
        lambda games: ((1 - (draw := pm.Beta("tie", 2, 2))) * 0.6, draw, (1 - draw) * 0.4),
    ],
)
def test_chances_in_place_of_their_logarithms_are_refused(returned):
    for event in (EVENT, EVENT.after_round(0)):
        with pytest.raises(hp.InputError, match=r"return hp\.math\.log\(chances\)"):
            hp.fit(hp.model(name="mine")(returned), event, method="map")


def test_log_weights_that_happen_to_sum_to_one_are_not():
    model = hp.model(name="mine", edge=hp.Normal(0, 1))(lambda games, edge: (edge, 1, -edge))
    assert hp.fit(model, EVENT, method="map").size == 1


def test_an_earlier_fit_of_a_model_that_has_changed_is_no_prior(round_9, tmp_path):
    model = reading(settings := {"spread": 0.5, "edge": 0.5})
    (earlier := hp.fit(model, round_9, method="map")).save(path := tmp_path / "fit.nc")
    settings["spread"] = 5.0
    for given in (earlier, path):
        with pytest.raises(hp.InputError, match="changed since the earlier fit"):
            hp.fit(model, round_9, priors=given, method="map")


def test_an_edit_to_the_rounds_to_come_is_caught_too(round_9, tmp_path):
    def late(size):
        return hp.model(name="mine", tie=TIE)(lambda games, tie: (0, tie + size * (games.round >= 12), 0))

    hp.fit(late(1.0), round_9, method="map").save(path := tmp_path / "fit.nc")
    assert hp.load_fit(path, late(1.0)).size == 1
    with pytest.raises(hp.InputError, match="has changed since"):
        hp.load_fit(path, late(-3.0))
