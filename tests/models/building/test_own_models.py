import pickle

import numpy as np
import pytest
from scipy.special import softmax

import halfpoint as hp

SOURCE = """
import halfpoint as hp

@hp.model(skill=hp.Normal(0, 1, dims="player"), tie=hp.Normal(0, 2))
def my_own(games, skill, tie):
    gap = skill[games.white] - skill[games.black]
    return gap / 2, tie, -gap / 2
"""
FORECAST = ("forecast", "candidates-2022", "--after-round", 9, "--sims", 200, "--json")


def test_a_model_in_a_file_is_fitted_saved_and_forecast(cli, tmp_path):
    file, saved = tmp_path / "models.py", tmp_path / "fit.nc"
    file.write_text(SOURCE)
    first = cli(*FORECAST, "--model", f"{file}:my_own", "--method", "map", "--out", saved).json
    assert first["players"][0]["name"] == "Ian Nepomniachtchi"
    assert cli(*FORECAST, "--fit", saved, "--model", file).json["players"] == first["players"]

    assert len(hp.load_fit(saved).table) == 9
    assert "add --model" in cli(*FORECAST, "--fit", saved).err
    file.write_text(SOURCE.replace("gap / 2", "gap / 30"))
    assert "has changed" in cli(*FORECAST, "--fit", saved, "--model", file).err


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("skill[games.white]", "skil[games.white]", "line 6: NameError"),
        ("return gap", "return (gap", "line 7: SyntaxError"),
        ("gap / 2, tie, -gap / 2", "gap, -gap", "three log-weights"),
        ("games, skill, tie", "games, skill", "one argument for each prior"),
        ("tie, -", "tie * games.rest_days, -", "rest_days"),
        ("tie, -", "hp.math.log(tie - 1), -", "no probability"),
    ],
)
def test_a_faulty_model_is_explained(cli, tmp_path, old, new, cause):
    (tmp_path / "mine.py").write_text(SOURCE.replace(old, new))
    ran = cli(*FORECAST, "--model", tmp_path / "mine.py")
    assert (ran.code, cause in ran.err) == (2, True), ran.err


def test_many_operations_translate_and_predict_as_numpy_does(round_9):
    @hp.model(slope=hp.Normal(0, 1, dims=("versus_white", "outcome")), cut=hp.HalfNormal(1, dims="outcome"))
    def varied(games, slope, cut):
        x = hp.math.stack([games.rating_dif / 100, hp.math.tanh(games.white_rating / 2800)], axis=1)
        return x @ slope + hp.math.sigmoid(hp.math.cumsum(cut)) * hp.math.maximum(cut[0], 0.1)

    fit = hp.fit(varied, round_9)
    assert fit.diagnostics["route"] == "native"
    slope, cut = (fit.idata.posterior[name].values[0, 7] for name in ("slope", "cut"))
    games = round_9.games
    x = np.stack([(games.white_rating - games.black_rating) / 100, np.tanh(games.white_rating / 2800)], axis=1)
    expected = softmax(x @ slope + max(cut[0], 0.1) / (1 + np.exp(-np.cumsum(cut))), axis=1)
    assert fit.chances(games)[:, :, 7] == pytest.approx(expected)


def test_a_model_may_read_rounds_and_numbered_categories(tmp_path, round_9):
    def declared(late):
        @hp.model(edge=hp.Normal(0, 1, dims="hall"))
        def halls(games, edge):
            return edge[games.hall] * (1 + late * (games.round > 7)), 0, 0

        return halls

    event = hp.load(round_9.games.assign(hall=[0, 5] * 28))
    fit = hp.fit(declared(1), event, method="map")
    fit.save(tmp_path / "fit.nc")
    back = hp.load_fit(tmp_path / "fit.nc", declared(1))
    assert hp.forecast(event, back, sims=99).table.equals(hp.forecast(event, fit, sims=99).table)
    with pytest.raises(hp.InputError, match="has changed"):
        hp.load_fit(tmp_path / "fit.nc", declared(2))


def test_a_function_that_names_the_zoo_can_be_sent_to_a_worker():
    assert pickle.loads(pickle.dumps(hp.models)) is hp.models
