"""Games whose colours are not known, against the mixture worked out by hand."""

import numpy as np
import pandas as pd
import pytest
from making import all_play_all, error_of_means
from scipy.special import softmax

import halfpoint as hp

pytestmark = pytest.mark.filterwarnings("ignore:.*of the games were drawn")
RATINGS = {"A": 2750, "B": 2700, "C": 2650, "D": 2500}


def games(known):
    rows = all_play_all("ABCD", ["1-0", "1-0", "1/2-1/2", "0-1", "1-0", "1-0"] * 3, cycles=3)
    return rows.assign(white_elo=rows["white"].map(RATINGS), black_elo=rows["black"].map(RATINGS), colours_known=known)


@hp.model(edge=hp.Normal(0.5, 1), slope=hp.Fixed(0.004))
def edge_only(games, edge, slope):
    lead = edge + slope * games.rating_dif
    return lead, 0, -lead


def test_the_posterior_is_that_of_the_mixture():
    rows = games(np.arange(18) < 4)
    edge, gap = np.linspace(-4, 5, 901)[:, None], 0.004 * (rows["white_elo"] - rows["black_elo"]).to_numpy()
    sign = rows["result"].map({"1-0": 1, "1/2-1/2": 0, "0-1": -1}).to_numpy()

    def chance(lead):
        return np.exp(sign * lead) / (np.exp(lead) + 1 + np.exp(-lead))

    as_listed, other_way = chance(gap + edge), chance(gap - edge)
    likelihood = np.where(rows["colours_known"], as_listed, (as_listed + other_way) / 2)
    weights = softmax(np.log(likelihood).sum(axis=1) - (edge[:, 0] - 0.5) ** 2 / 2)
    fit = hp.fit(edge_only, rows)
    assert fit.diagnostics["route"] == "native"
    assert fit.table["mean"]["edge"] == pytest.approx(weights @ edge[:, 0], abs=4 * error_of_means(fit)["edge"])


def test_which_player_is_listed_first_changes_nothing_and_the_fit_can_be_saved(tmp_path):
    rows = games(False)
    turned = rows.rename(
        columns=lambda name: name.replace("white", "*").replace("black", "white").replace("*", "black")
    )
    turned["result"] = rows["result"].replace({"1-0": "0-1", "0-1": "1-0"})
    one, other = (hp.fit("davidson", each, method="map") for each in (rows, turned))
    assert one.table["mean"].to_dict() == pytest.approx(other.table["mean"].to_dict(), abs=1e-3)
    assert one.table["mean"]["white_edge"] < hp.fit("davidson", games(True), method="map").table["mean"]["white_edge"]

    one.save(tmp_path / "fit.nc")
    pairing = pd.DataFrame({"white": ["A"], "black": ["B"], "white_elo": 2700, "black_elo": 2700})
    chances = hp.load_fit(tmp_path / "fit.nc").predict(pairing)
    assert chances.equals(one.predict(pairing)) and chances["p_white"][0] > chances["p_black"][0] + 0.05
