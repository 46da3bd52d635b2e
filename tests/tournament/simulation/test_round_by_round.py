"""Forecasts from a model that reads the standings, against exact enumeration under the fit's own draws."""

from collections import defaultdict
from itertools import product

import numpy as np
import pandas as pd
import pytest
from making import RESULTS, all_play_all, event, table, within_sampling_error

import halfpoint as hp
from halfpoint.data.history import with_history
from halfpoint.data.results import CHANCES
from halfpoint.data.so_far.columns import with_standings, with_standings_throughout
from halfpoint.data.so_far.names import POINTS
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.simulation.kept import Keeper
from halfpoint.tournament.simulation.run import run_plan

SIMS = 60_000


def log_weights(k, points, behind, last, rounds_left, is_last):
    x = 0.4 + k * (2 * last[0] - 1.5 * last[1]) + 0.5 * (points[0] - 1.2 * points[1])
    return x / 2, 0.3 - 1.2 * behind[0] + 0.5 * behind[1] + 0.2 * rounds_left + is_last, -x / 2


@hp.model(k=hp.Normal(1, 0.7))
def moody(games, k):
    own = [[games.so_far[f"{side}_{name}"] for side in ("white", "black")] for name in ("points", "behind", "last")]
    return log_weights(k, *own, games.so_far.rounds_left, hp.math.eq(games.so_far.rounds_left, 0))


def fitted(games):
    fit = hp.fit(moody, games, method="laplace", draws=100)
    return fit, fit.draws["k"].ravel()


def chances(k, pair, points, last, rounds_left, leader=None):
    """(outcome, draw)"""
    own, leader = [points[name] for name in pair], max(points.values()) if leader is None else leader
    weights = log_weights(
        k, own, [leader - p for p in own], [last[name] for name in pair], rounds_left, not rounds_left
    )
    weights = np.exp(np.broadcast_arrays(*weights))
    return weights / weights.sum(axis=0)


def after(points, last, pairs, outcomes):
    points, last = dict(points), dict(last)
    for (white, black), outcome in zip(pairs, outcomes, strict=True):
        points[white], points[black] = points[white] + 1 - outcome / 2, points[black] + outcome / 2
        last[white], last[black] = (1 - outcome) / 2, (outcome - 1) / 2
    return points, last


def endings(k, games, either_colour=False):
    """Each way in which the listed games can end: its chance, the final points, and the outcome of each game."""
    players, last_round = sorted({*games["white"], *games["black"]}), games["round"].max()
    paths = [(np.ones(len(k)), dict.fromkeys(players, 0), dict.fromkeys(players, 0), ())]
    for number, own in games.groupby("round"):
        pairs, longer = list(zip(own["white"], own["black"], strict=True)), []
        options = [range(3) if result == "*" else [RESULTS.index(result)] for result in own["result"]]
        for (p, points, last, so_far), outcomes in product(paths, product(*options)):
            for pair, outcome, result in zip(pairs, outcomes, own["result"], strict=True):
                each = chances(k, pair, points, last, last_round - number)[outcome]
                other = chances(k, pair[::-1], points, last, last_round - number)[2 - outcome]
                p = p * (1 if result != "*" else (each + other) / 2 if either_colour else each)
            longer.append((p, *after(points, last, pairs, outcomes), so_far + outcomes))
        paths = longer
    return [(p.mean(), points, outcomes) for p, points, _, outcomes in paths]


def titles(ends):
    total = defaultdict(float)
    for p, points, _ in ends:
        leaders = [name for name in points if points[name] == max(points.values())]
        for name in points:
            total[name] += p * (name in leaders) / len(leaders)
    return pd.Series(total) / sum(p for p, *_ in ends)


def agrees(forecast, exact, sims=SIMS):
    return within_sampling_error(forecast.table["p_win"][exact.index], exact, sims)


@pytest.fixture(scope="module")
def after_round_3():
    games = all_play_all("ABCD", ["1-0", "1/2-1/2", "0-1", "1-0", "1/2-1/2", "0-1"], cycles=2)
    fit, k = fitted(loaded := hp.load(games))
    return games, loaded, fit, endings(k, games)


def test_the_state_before_each_fitted_game():
    text = "1 A B 1-0; 1 C D 1/2; 1 E bye 1-0; 2 A E 0-1; 2 B C +-; 2 D bye 1/2; 3 E D 1/2; 3 A C 1-0; 3 B bye 1-0"
    columns = {f"{side}_{name}": None for name in ("points", "behind", "last") for side in ("white", "black")}
    games = hp.fit(moody, event(text, format="swiss", rounds=4), method="map").games
    assert games[[f"{name} so far" for name in [*columns, "rounds_left"]]].to_numpy().tolist() == [
        [0, 0, 0, 0, 0, 0, 3],
        [0, 0, 0, 0, 0, 0, 3],
        [1, 1, 0, 0, 0.5, 0, 2],
        [2, 1, 0, 1, 0.5, 0, 1],
        [1, 0.5, 1, 1.5, -0.5, 0, 1],  # C's forfeit is no game
    ]


def test_a_collection_has_standings_for_each_of_its_events():
    one, two = (all_play_all("ABCD", results * 3) for results in (["1-0", "1/2"], ["0-1", "0-1"]))
    both = pd.concat([one.assign(event="Open", date="2020-05-01"), two.assign(event="Cup", date="2021-05-01")])
    apart = [hp.fit(moody, hp.load(each, format="round-robin"), method="map").games for each in (one, two)]
    together = hp.fit(moody, hp.load(both, event="*"), method="map")
    assert together.games.to_numpy().tolist() == pd.concat(apart).to_numpy().tolist()
    assert "every event is taken to be here in full" in together.notices[0]


def test_a_round_robin_and_the_chances_of_its_later_games(after_round_3):
    _, loaded, fit, ends = after_round_3
    forecast = hp.forecast(loaded, fit, sims=SIMS)
    assert agrees(forecast, titles(ends))
    by_game = sum(p * np.eye(3)[list(outcomes[6:])] for p, _, outcomes in ends)
    assert within_sampling_error(forecast.games[CHANCES], by_game, 20_000)
    assert abs(fit.predict(loaded)[CHANCES].to_numpy()[6:] - by_game).max() > 0.05  # as the standings are now


@pytest.mark.parametrize("row", [6, 10])
def test_a_what_if_is_the_conditional_chance_whichever_its_round(after_round_3, row):
    games, loaded, fit, ends = after_round_3
    forecast = hp.forecast(loaded, fit, assume=f"{games['black'][row]} beats {games['white'][row]}", sims=SIMS)
    given = [end for end in ends if end[2][row] == 2]
    assert forecast.about["what_if"]["update"] == "reweighted"
    assert agrees(forecast, titles(given), SIMS // 4)
    by_game = sum(p * np.eye(3)[list(outcomes)] for p, _, outcomes in given) / sum(p for p, *_ in given)
    assert within_sampling_error(forecast.games[CHANCES], np.delete(by_game, row, 0)[6:], 5_000)


def test_a_pages_picks_allow_for_a_postponed_game():
    games = all_play_all("ABCD", ["1-0", "1/2-1/2", "0-1", "1-0", "1/2-1/2", "*", "1-0", "0-1"], cycles=2)
    fit, k = fitted(loaded := hp.load(games, withdrawal="ignore"))
    ends, plan = endings(k, games), format_of(loaded).plan(loaded, fit)
    forecast = hp.forecast(loaded, fit, sims=SIMS)
    assert agrees(forecast, titles(ends))
    assert plan.pending.games["round"].iloc[plan.pending.next].tolist() == [3, 5, 5]
    run_plan(plan, [forecast.goal], SIMS, seed=0, watch=(keeper := Keeper([forecast.goal], SIMS, SIMS)).watch)
    kept = keeper.kept()
    given = [[kept.reached_by(0, at)[kept.outcomes[1] == outcome].mean() for at in range(4)] for outcome in range(3)]
    exact = [titles([end for end in ends if end[2][8] == outcome])[list(loaded.players)] for outcome in range(3)]
    assert within_sampling_error(np.array(given), exact, np.bincount(kept.outcomes[1]).min())


def test_colours_that_are_not_drawn():
    games = all_play_all("ABCD", ["1-0", "0-1"])
    fit, k = fitted(loaded := hp.load(games.assign(colours_known=games["result"] != "*")))
    assert not loaded.games["colours_known"].all()
    assert agrees(hp.forecast(loaded, fit, sims=SIMS), titles(endings(k, games, either_colour=True)))


def test_a_match():
    games = table("1 A B 1-0; 2 B A 1/2-1/2; 3 A B *; 4 B A *; 5 A B *; 6 B A *").astype({"round": int})
    fit, k = fitted(loaded := hp.load(games.head(2), format="match", rounds=6))
    assert agrees(hp.forecast(loaded, fit, sims=SIMS), titles(endings(k, games)))


def test_a_swiss_whose_last_round_is_paired_in_the_simulation():
    """With four players, the third round can be paired in only one way, and the colours so far settle its own."""
    games = table("1 A C 1-0; 1 D B 1/2-1/2; 2 A D *; 2 C B *; 3 B A *; 3 D C *").astype({"round": int})
    fit, k = fitted(loaded := hp.load(games.head(4), format="swiss", rounds=3))
    by_colours = [games, games.assign(white=[*"ADACBC"], black=[*"CBDBAD"])]
    forecast = hp.forecast(loaded, fit, sims=SIMS)
    exact = [sum(p * pd.Series(points) for p, points, _ in endings(k, each)) for each in by_colours]
    found = forecast.table["expected_points"]
    assert found[["A", "B"]].to_numpy() == pytest.approx(exact[0][["A", "B"]].to_numpy(), abs=0.015)
    assert found["C"] + found["D"] == pytest.approx(exact[1]["C"] + exact[1]["D"], abs=0.02)


def test_in_a_knockout_each_match_has_its_own_standings():
    text = "1.1 A D 1-0; 1.2 D A *; 1.1 B C 0-1; 1.2 C B 1/2-1/2"
    fit, k = fitted(loaded := event(text, format="knockout", match_games=2))

    def final(pair, last):
        wins = 0
        for first, second in product(range(3), repeat=2):
            for one, other in (pair, pair[::-1]):
                points = dict.fromkeys(pair, 0)
                p = chances(k, (one, other), points, last, 1)[first]
                points, now = after(points, last, [(one, other)], [first])
                p = p * chances(k, (other, one), points, now, 0)[second]
                points, _ = after(points, now, [(other, one)], [second])
                wins += p * (np.sign(points[pair[0]] - 1) + 1) / 4
        return wins

    exact = defaultdict(float)
    for outcome, p in enumerate(chances(k, "DA", {"A": 1, "D": 0}, {"A": 0.5, "D": -0.5}, 0)):
        last = {"D": (1 - outcome) / 2, "A": (outcome - 1) / 2, "C": 0}
        for name, through in ({"A": 1} if outcome else {"A": 0.5, "D": 0.5}).items():
            exact[name] += (p * through * final((name, "C"), last)).mean()
    assert agrees(hp.forecast(loaded, fit, sims=SIMS), pd.Series(exact))


def test_simulated_games_follow_their_own_standings():
    @hp.model(k=hp.Fixed(40))
    def unstoppable(games, k):
        x = k * (games.so_far.white_last - games.so_far.black_last)
        return x, -k, -x

    schedule = hp.load(table(";".join(f"{n + 1} {'A B' if n % 2 else 'B A'} 1/2" for n in range(8))), rounds=8)
    for seed in (0, 1):
        assert sorted(hp.standings(hp.simulate(unstoppable, schedule, seed=seed)).table["points"]) == [0, 8]


@pytest.mark.parametrize(
    ("games", "message"),
    [
        (all_play_all("ABCD", ["1-0"] * 6).drop(columns="round"), "needs the order of the games"),
        (table("1 A B 1-0; 2 B A 1-0"), "Give it with --rounds"),
    ],
)
def test_what_the_standings_lack_is_named(games, message):
    with pytest.raises(hp.InputError, match=message):
        hp.fit("momentum", games, method="map")


def test_held_out_games_keep_their_own_standings():
    read = hp.load("candidates-2022")
    model = hp.models("momentum").with_priors(dict.fromkeys(("streak", "chasing", "last_round"), "Fixed(0)"))
    scores = hp.compare(read, ["davidson", model], methods="map", splits=2).table.set_index("model")["log_lik"]
    assert scores["momentum"] == pytest.approx(scores["davidson"], abs=1e-4)


def test_one_earlier_event_of_a_collection_has_standings():
    games = [
        all_play_all("ABCD", ["1-0", "1/2", "0-1"] * 2).assign(event=f"Cup {year}", date=f"{year}-01-01")
        for year in (2020, 2021)
    ]
    both = hp.load(pd.concat(games), event="*")
    later = with_history(hp.load(games[1], format="round-robin"), both)
    history = with_standings_throughout(later, POINTS).as_read.history
    assert history[POINTS[0]].tolist() == with_standings(later, POINTS).games[POINTS[0]].tolist()
