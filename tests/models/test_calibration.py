"""Simulation-based calibration: parameters drawn from the prior must rank uniformly among their posterior draws.

`pytest tests/models/test_calibration.py --full-calibration` uses NUTS, and many more simulated data sets.
"""

import numpy as np
import pytest
from making import RESULTS, all_play_all, match_of
from scipy import stats

import halfpoint as hp
from halfpoint.inference import runner
from halfpoint.inference.settings import FitSettings


def schedule(model):
    games = match_of(0, 24, 0) if model.players == 2 else all_play_all("ABCD", ["1/2"] * 24, cycles=4)
    rng = np.random.default_rng(0)
    ratings = dict(zip(["A", "B", "C", "D"], [1550, 1500, 1420, 1600], strict=True))
    extras = {f"{side}_rating": games[side].map(ratings) for side in ("white", "black")}
    extras |= {"turns": rng.integers(5, 30, 24), "time_control": rng.choice(["60+0", "180+2"], 24)}
    extras |= {"ply": rng.integers(1, 100, 24), "eval": rng.normal(size=24), "white_clock": 900, "black_clock": 600}
    return hp.load(games.assign(**extras, opening_name=rng.choice(["Slav", "Ruy"], 24)))


def smallest_p_value(model, fitted_model, runs, method):
    """Uniformity of each parameter's ranks and of the log-likelihood's, corrected for their number."""
    event, rng, ranks = schedule(model), np.random.default_rng(1), []
    truths, games = runner.from_prior(model, event, runs, seed=2), event.games
    for run in range(runs):
        truth = truths.take(np.array([run]))
        outcome = (rng.random((len(games), 1)) > truth.chances(games)[:, :, 0].cumsum(axis=1)[:, :2]).sum(axis=1)
        simulated = event.with_only(games.assign(result=np.array(RESULTS)[outcome]), everyone=True)
        fit = runner.run(fitted_model, simulated, FitSettings(method, draws=50, seed=run))

        def quantities(each, outcome=outcome):
            likelihood = np.log(each.chances(games)[np.arange(len(games)), outcome]).sum(axis=0)
            return np.column_stack([each.flat(free_only=True)[1].reshape(each.size, -1), likelihood])

        ranks.append(((quantities(fit) < quantities(truth)).sum(axis=0) + rng.random()) / (fit.size + 1))
    return min(stats.kstest(column, "uniform").pvalue for column in np.transpose(ranks)) * len(ranks[0])


@pytest.mark.parametrize("name", hp.models())
@pytest.mark.long
def test_ranks_are_uniform(name, request):
    runs, method = (300, "nuts") if request.config.getoption("--full-calibration") else (25, "metropolis")
    assert smallest_p_value(hp.models(name), hp.models(name), runs, method) > 0.002


@pytest.mark.long
def test_the_check_catches_a_wrong_prior():
    model = hp.models("base-rate")
    assert smallest_p_value(model, model.with_priors({"rates": "Dirichlet(40)"}), 25, "metropolis") < 0.002
