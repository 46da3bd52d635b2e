"""Forecasts from another tool's chances."""

import numpy as np
import pytest
import xarray as xr
from making import KnownOdds, event, simulate, within_sampling_error

import halfpoint as hp

EVENTS = {
    "round-robin": lambda: event("1 A B 1-0; 1 C D 1/2", rules="candidates"),
    "swiss": lambda: event("1 A B 1-0; 1 C D 1/2", format="swiss", rounds=3),
    "knockout": lambda: event("1.1 A B 1/2; 1.2 B A *; 1.1 C D 1-0; 1.2 D C *", rules="world-cup"),
}
ODDS = KnownOdds.random("ABCDE", draws=6)


@pytest.fixture
def chances():
    values = np.array([[[draw[a, b] for b in "ABCDE"] for a in "ABCDE"] for draw in ODDS.draws]).reshape(2, 3, 5, 5, 3)
    labels = {"white": list("ABCDE"), "black": list("ABCDE"), "outcome": ["white", "draw", "black"]}
    return xr.DataArray(values, labels, ("chain", "draw", "white", "black", "outcome"))


@pytest.mark.parametrize("kind", EVENTS)
def test_labels_decide_and_not_positions(chances, kind):
    shuffled = chances.isel(white=[3, 1, 4, 0, 2], outcome=[2, 0, 1]).transpose(
        "outcome", "black", "chain", "white", "draw"
    )
    found, expected = hp.forecast(EVENTS[kind](), shuffled, sims=3000, seed=1), simulate(EVENTS[kind](), ODDS, 3000, 1)
    assert np.allclose(found.ranks, expected.ranks) and list(found.table.index) == list(expected.table.index)


def test_one_table_of_chances_gives_the_exact_match():
    win, draw, loss = 0.2, 0.65, 0.15
    values = [[[np.nan] * 3, [win, draw, loss]], [[loss, draw, win], [np.nan] * 3]]
    table = xr.DataArray(
        values, {"white": ["Ann Lee", "Bob"], "black": ["Ann Lee", "Bob"]}, ("white", "black", "outcome")
    )
    forecast = hp.forecast(event("1 Lee,Ann Bob *", rounds=12), table)
    assert within_sampling_error(forecast.table.loc["Lee,Ann", "p_outright"], 0.519809, 100_000)
    assert "taken as White wins, draw, Black wins" in forecast.notices[-1]


def test_an_assumed_result_reweights_the_draws_and_every_file_can_be_written(chances, tmp_path):
    match = event("1 A B *; 2 A B *")
    forecast = hp.forecast(match, chances.thin(chain=1).expand_dims(copy=500, axis=2), assume="A beats B", sims=60_000)
    wins = np.array([draw["A", "B"][0] for draw in ODDS.draws])
    assert forecast.games["p_white"].item() == pytest.approx((wins**2).sum() / wins.sum(), abs=0.001)
    for suffix in ("html", "md", "csv", "json"):
        hp.save(forecast, tmp_path / f"odds.{suffix}")
        assert forecast.record["chances_digest"] in (tmp_path / f"odds.{suffix}").read_text()
    with pytest.raises(hp.InputError, match="given chances"):
        hp.save(forecast, tmp_path / "fit.nc")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda chances: 100 * chances, "For A - B, draw 1, .* sum to 1"),
        (np.log, "lie from 0 to 1"),
        (lambda chances: chances.where((chances["white"] != "C") | (chances["draw"] != 2)), "C - A, draw 3, .* nan"),
        (lambda chances: chances.drop_sel(black="D"), "'black' of the chances lacks D"),
        (lambda chances: chances.assign_coords(white=list("ABCDA")), "no single label for A"),
        (lambda chances: chances.drop_vars("white"), "has no labels"),
        (lambda chances: chances.rename(white="player"), "lack white"),
        (lambda chances: chances.assign_coords(outcome=["loss", "draw", "win"]), "Label the axis 'outcome'"),
        (lambda chances: chances.to_dataset(name="p"), "one DataArray"),
        (lambda chances: chances.values, "not ndarray"),
    ],
)
def test_what_is_not_a_table_of_chances_is_refused(chances, change, cause):
    with pytest.raises(hp.InputError, match=cause):
        hp.forecast(EVENTS["round-robin"](), change(chances), sims=10)
