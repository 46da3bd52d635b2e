import numpy as np
import pytest
from making import table

import halfpoint as hp

GAMES = table("1 A B 1-0; 1 C D 0-1; 2 A C 1/2; 2 B D 1-0; 3 A D 1-0; 3 B C *").assign(
    hall=["x", "x", "y", "x", "", "y"], heat=[10, 20, 30, 40, None, 99], noise=[1, 2, 3, 4, 5, 6]
)


def test_figures_worked_by_hand():
    result = hp.explore(GAMES, ["heat", "hall", "noise"])
    heat = result.numbers.query("column == 'heat'").set_index("outcome")
    assert heat[["games", "mean"]].to_numpy().tolist() == [[2, 25], [1, 30], [1, 20]]
    shares = result.shares.set_index("category")[["games", "share_white", "share_draw", "share_black"]]
    assert shares.loc[["x", "y", "(none)"]].to_numpy() == pytest.approx(
        np.array([[3, 2 / 3, 0, 1 / 3], [1, 0, 1, 0], [1, 1, 0, 0]])
    )
    assert result.correlations.loc["heat", "noise"] == pytest.approx(1)
    assert "1 game with no heat" in " ".join(result.notices)


def test_rare_categories_are_counted_together_and_hindsight_is_named(cli):
    found = cli("explore", "lichess-simulated", "--json").json
    assert (len(found["shares"]), sum(row["games"] for row in found["shares"])) == (12, found["games"])
    assert "of no use to a forecast: turns" in " ".join(found["notices"])
    assert "Did you mean 'turns'" in cli("explore", "lichess-simulated", "--column", "trns").err


def test_a_slip_in_a_column_of_numbers_is_named():
    games = hp.load("lichess-simulated").games.head(100).assign(heat=["n.a.", *map(str, range(99))])
    result = hp.explore(games, "heat")
    assert (result.numbers["games"].sum(), "missing: n.a." in " ".join(result.notices)) == (99, True)
