from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import halfpoint as hp


def test_the_riddler():
    match = hp.match(0.2, 0.15, 12, [0.75, 0.9, 0.99])
    assert (match.p_win, match.p_tie, match.p_loss) == pytest.approx((0.519809, 0.186987, 0.293204), abs=1e-6)
    assert match.games_needed == {0.75: 82, 0.9: 248, 0.99: 773}


@given(st.integers(0, 20), st.integers(0, 20), st.integers(1, 400))
def test_it_equals_convolution(a, b, games):
    win, loss = min(a, b) / 20, abs(a - b) / 20
    margins = reduce(np.convolve, [[loss, 1 - win - loss, win]] * games)
    match = hp.match(win, loss, games)
    exact = (np.sum(margins[games + 1 :]), margins[games], np.sum(margins[:games]))
    assert (match.p_win, match.p_tie, match.p_loss) == pytest.approx(exact, abs=1e-11)


def test_the_shortest_match_is_found_though_longer_ones_can_be_worse():
    assert hp.match(0.6, 0.4, 2, [0.6, 0.64]).games_needed == {0.6: 1, 0.64: 3}
    assert hp.match(0.15, 0.2, 2, [0.2]).games_needed == {0.2: 2}


@pytest.mark.parametrize(
    ("win", "loss", "target", "why"),
    [
        (0.15, 0.2, 0.75, "not the stronger"),
        (0.2, 0.2, 0.5, "equal players"),
        (0.2, 0.1, 1, "always fail"),
        (0, 0, 0.1, "not the stronger"),
        (0.2, 0.19999, 0.99, "normal approximation"),
    ],
)
def test_a_target_out_of_reach_is_explained(win, loss, target, why):
    match = hp.match(win, loss, 12, [target])
    assert match.games_needed == {target: None}
    assert why in match.notices[0]
