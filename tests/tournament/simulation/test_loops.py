from dataclasses import replace

import numpy as np
import pytest
from making import KnownOdds, all_play_all, event, simulate, within_sampling_error
from scipy import stats

import halfpoint as hp
from halfpoint.tournament.simulation import kernels, numba_loops, run
from halfpoint.tournament.simulation.loops import NUMPY_LOOPS

NORWAY = {"win": 3, "draw": 1, "armageddon_win": 1.5, "armageddon_loss": 1}
EVENTS = {
    "candidates": lambda: hp.load("candidates-2022").after_round(5),
    "shared places": lambda: hp.load(all_play_all("ABCDEFGHIJK", ["1-0"])),
    "armageddon, colours undrawn": lambda: event(
        "1 A B 1/2; 1 C D 1-0", format="round-robin", rules={"scoring": NORWAY, "tiebreaks": ["koya", "black-wins"]}
    ),
    "match": lambda: event("1 A B 1-0", rules="world-championship"),
}


@pytest.mark.parametrize("kind", EVENTS)
def test_given_the_same_dice_the_kernels_count_as_numpy_does(kind, monkeypatch, plus_score):
    read = EVENTS[kind]()
    odds = KnownOdds.random(read.players, draws=5)
    plain = simulate(read, odds, 4000, top=2, goal=plus_score)
    monkeypatch.setattr(numba_loops, "NUMBA_LOOPS", replace(numba_loops.NUMBA_LOOPS, roll=NUMPY_LOOPS.roll))
    monkeypatch.setattr(run, "WORTH_NUMBA", 0)
    quick = simulate(read, odds, 4000, top=2, goal=plus_score)
    for name in ("ranks", "final_points", "winning_score"):
        assert np.allclose(getattr(quick, name), getattr(plain, name), equal_nan=True), name
    for goal in ("title", "top", plus_score):
        assert np.allclose(quick.by_goal[goal].given_points, plain.by_goal[goal].given_points, equal_nan=True), goal
    assert quick.first_place.equals(plain.first_place)
    ours, theirs = (
        each.stakes.sort_values("game", kind="stable")[["p_win", "p_top", "p_plus"]] for each in (quick, plain)
    )
    assert np.allclose(ours, theirs, equal_nan=True)


def test_the_kernels_dice_are_fair_and_independent():
    lanes, rng = 400_000, np.random.default_rng(0)
    thresholds = np.tile((np.array([0.2, 0.5, 0.9]) * 2**32).astype(np.uint32)[None, :, None], (56, 1, 1))
    ways = kernels.ways(rng.integers(2**32, size=(2, lanes), dtype=np.uint32), thresholds, np.zeros(lanes, int))
    assert within_sampling_error([(ways == way).mean(axis=1) for way in range(4)], [[0.2], [0.3], [0.4], [0.1]], lanes)
    assert abs(np.corrcoef(ways) - np.eye(56)).max() < 5 / np.sqrt(lanes)
    assert within_sampling_error(
        np.bincount((ways == 0).sum(axis=0), minlength=57) / lanes, stats.binom(56, 0.2).pmf(range(57)), lanes
    )


def test_a_seed_gives_the_same_counts_on_any_number_of_threads(monkeypatch):
    read, found = EVENTS["candidates"](), []
    monkeypatch.setattr(run, "WORTH_NUMBA", 0)
    for threads in "125":
        monkeypatch.setenv("HALFPOINT_THREADS", threads)
        found.append(simulate(read, KnownOdds.random(read.players), 50_000).to_dict())
    assert found[0] == found[1] == found[2]
