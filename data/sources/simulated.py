"""`lichess-simulated`: games drawn from Thanh-Thuy Dau's published logit, for a classroom with no network."""

import numpy as np
import pandas as pd

from halfpoint.data.reading.columns import from_dataframe
from halfpoint.system.notices import notify

SIMULATED_GAMES = 4515  # as in the study
SIMULATION_SEED = 1


def simulated_games() -> pd.DataFrame:
    notify("source", "These games are simulated from published coefficients. Nobody played them.")
    return from_dataframe(simulated_lichess())


def simulated_lichess() -> pd.DataFrame:
    """A table with Lichess's columns. Only the ratings, `turns` and the clock bear on the results."""
    rng = np.random.default_rng(SIMULATION_SEED)
    level, gap = rng.normal(1600, 260, SIMULATED_GAMES), rng.normal(8, 220, SIMULATED_GAMES)
    white_rating, black_rating = np.round(level + gap / 2), np.round(level - gap / 2)
    turns = np.ceil(rng.gamma(3.3, 18.5, SIMULATED_GAMES))
    minutes = rng.choice([5, 8, 10, 15, 20, 30], SIMULATED_GAMES, p=[0.15, 0.08, 0.5, 0.15, 0.06, 0.06])

    rating_dif = white_rating - black_rating
    # The clock's term comes from the study's second model. Centred, it leaves the first one's intercept true.
    draw = -4.2553 - 0.0028 * rating_dif + 0.0244 * turns + 0.0002 * 60 * (minutes - minutes.mean())
    black = -0.0445 - 0.0044 * rating_dif - 0.0006 * turns
    noisy = np.stack([np.zeros(SIMULATED_GAMES), draw, black]) + rng.gumbel(
        size=(3, SIMULATED_GAMES)
    )  # the largest is a softmax draw

    white_id = rng.integers(500, size=SIMULATED_GAMES)
    black_id = (white_id + rng.integers(1, 500, size=SIMULATED_GAMES)) % 500
    return pd.DataFrame(
        {
            "event": "Simulated Lichess games",
            "rated": True,
            "turns": turns,
            "winner": np.array(["white", "draw", "black"])[noisy.argmax(axis=0)],
            "increment_code": [
                f"{m}+{s}" for m, s in zip(minutes, rng.choice([0, 0, 5, 10], SIMULATED_GAMES), strict=True)
            ],
            "white_id": [f"simulated-{number}" for number in white_id],
            "white_rating": white_rating,
            "black_id": [f"simulated-{number}" for number in black_id],
            "black_rating": black_rating,
            "opening_name": [f"Simulated opening {number}" for number in rng.geometric(0.15, SIMULATED_GAMES)],
        }
    )
