"""Games that are paired within a simulation get the chances that they would have if they were listed."""

import numpy as np
import pandas as pd
import pytest

import halfpoint as hp
from halfpoint.inference import lanes, runner
from halfpoint.inference.backends.numpy import runtime
from halfpoint.tournament.odds import possible_games


@hp.model(by_round=hp.Normal(0, 1, dims="round"), skill=hp.Normal(0, 1, dims="player"))
def by_round(games, by_round, skill):
    return skill[games.white] + games.rating_dif / 100, by_round[games.round], skill[games.black]


@hp.model(skill=hp.Normal(0, 1, dims=("outcome", "player")))
def sliced(games, skill):
    return (skill[:, games.white] - skill[::-1, games.black]).T


def compared(model, event):
    fit, names = runner.from_prior(model, event, 20, 1), np.array(event.players)
    white, black = np.random.default_rng(0).integers(len(names), size=(2, 5, 6))
    draws = np.array([0, 0, 3, 7, 7, 19])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lanes, "_GAMES_AT_ONCE", 8)  # so that the lanes come in uneven blocks
        found = fit.of_pairs(possible_games(event, names, names), [11, 12])(white, black, draws, 12)
    games = possible_games(event, names[white.ravel()], names[black.ravel()]).assign(round=12)
    listed = fit.chances(games).reshape(5, 6, 3, -1)
    for lane, draw in enumerate(draws):
        assert found[..., lane] == pytest.approx(listed[:, lane, :, draw])


@pytest.mark.parametrize("name", ["base-rate", "candidates", "davidson", "drift", "ordered", "pooled", "rating"])
def test_the_zoo_is_quick(name, round_9, capsys):
    compared(hp.models(name), round_9)
    assert "a draw at a time" not in capsys.readouterr().err


@pytest.mark.parametrize(("model", "is_slow"), [(by_round, False), (sliced, True)])
def test_a_users_model(model, is_slow, round_9, capsys):
    compared(model, round_9)
    assert ("a draw at a time" in capsys.readouterr().err) == is_slow


def test_a_quick_form_that_differs_is_dropped(round_9, capsys):
    @hp.model(skill=hp.Normal(0, 1.5, dims="player"))
    def mistranslated(games, skill):
        return skill[games.white] * 1.0625, 0, skill[games.black]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runtime, "pick", lambda values, index: values[index, 0])
        compared(mistranslated, round_9)
    assert "a draw at a time" in capsys.readouterr().err


def test_an_unpaired_round_of_a_swiss_has_its_own_number():
    @hp.model(edge=hp.Fixed(0))
    def only_draws_at_the_end(games, edge):
        return edge, 40 * (games.round - 2.5), 0

    games = pd.DataFrame({"round": 1, "white": list("ACEG"), "black": list("BDFH"), "result": "1-0"})
    event = hp.load(games, format="swiss", rounds=3)
    forecast = hp.forecast(event, hp.fit(only_draws_at_the_end, event, method="map"), sims=2000)
    assert forecast.final_points.loc["A", [1.5, 2.5]].tolist() == pytest.approx([0.5, 0.5], abs=0.05)
