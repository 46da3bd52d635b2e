"""Every model of the zoo passes simulation-based calibration.

`pytest tests/models/test_calibration.py --full-calibration` uses NUTS, and many more simulated data sets.
"""

import numpy as np
import pytest
from making import all_play_all, match_of

import halfpoint as hp


def schedule(model):
    games = match_of(0, 24, 0) if model.players == 2 else all_play_all("ABCD", ["1/2"] * 24, cycles=4)
    rng = np.random.default_rng(0)
    ratings = dict(zip(["A", "B", "C", "D"], [1550, 1500, 1420, 1600], strict=True))
    extras = {f"{side}_rating": games[side].map(ratings) for side in ("white", "black")}
    extras |= {"turns": rng.integers(5, 30, 24), "time_control": rng.choice(["60+0", "180+2"], 24)}
    extras |= {"ply": rng.integers(1, 100, 24), "eval": rng.normal(size=24), "white_clock": 900, "black_clock": 600}
    extras |= {"date": (np.datetime64("2020-06-01") + 60 * games["round"].to_numpy() // 2).astype(str)}
    return hp.load(games.assign(**extras, opening_name=rng.choice(["Slav", "Ruy"], 24)), rounds=games["round"].max())


@pytest.mark.parametrize("name", hp.models())
@pytest.mark.long
def test_ranks_are_uniform(name, request):
    runs, method = (300, "nuts") if request.config.getoption("--full-calibration") else (25, "metropolis")
    result = hp.calibrate(name, schedule(hp.models(name)), runs, method=method, draws=50)
    assert result.table["p_value"].min() * len(result.table) > 0.002
