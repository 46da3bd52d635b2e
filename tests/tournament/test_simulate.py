"""The simulator against brute force."""

from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pytest
from making import RESULTS, KnownOdds, all_play_all, event, match_of, simulate, within_sampling_error
from scipy import stats

import halfpoint as hp
from halfpoint.tournament.ranking.places import refine

SIMS = 200_000


def enumerate_finishes(event, odds):
    """Every way that the pending games can go, as (probability, final points)."""
    games, start = event.games, Counter()
    for game in games[games.status == "played"].itertuples():
        start[game.white] += 1 - RESULTS.index(game.result) / 2
        start[game.black] += RESULTS.index(game.result) / 2
    pending = list(games[games.status == "pending"].itertuples())
    for draw, outcomes in product(odds.draws, product(range(3), repeat=len(pending))):
        p, points = 1 / odds.size, {name: start[name] for name in event.players}
        for left, game, outcome in zip(range(len(pending), 0, -1), pending, outcomes, strict=True):
            chance = draw[game.white, game.black][outcome]
            p *= chance if game.colours_known else (chance + draw[game.black, game.white][2 - outcome]) / 2
            if event.format != "match" or abs(points[game.white] - points[game.black]) <= left:
                points[game.white] += 1 - outcome / 2
                points[game.black] += outcome / 2
        yield p, points


EVENTS = {
    "single": lambda: hp.load(all_play_all("ABCDE", ["1-0", "1/2", "0-1", "1/2"])),
    "double": lambda: hp.load(all_play_all("ABC", ["1-0"], cycles=2)),
    "colours undrawn": lambda: event("1 A B 1-0; 1 C D 1/2", format="round-robin"),
    "match": lambda: hp.load(match_of(1, 1, 0), rounds=8),
}


@pytest.mark.parametrize("kind", EVENTS)
def test_it_agrees_with_enumeration(kind):
    event = EVENTS[kind]()
    odds = KnownOdds.random(event.players)
    scores, ranks, groups = defaultdict(float), defaultdict(float), defaultdict(float)
    for p, points in enumerate_finishes(event, odds):
        groups[frozenset(name for name in points if points[name] == max(points.values()))] += p
        for name, own in points.items():
            scores[name, own] += p
            ahead, level = sum(own < v for v in points.values()), sum(own == v for v in points.values())
            for rank in range(ahead + 1, ahead + level + 1):
                ranks[name, rank] += p / level

    forecast = simulate(event, odds, SIMS)
    for table, exact in ((forecast.final_points, scores), (forecast.ranks, ranks)):
        found = table.stack()
        assert within_sampling_error(found, [exact[key] for key in found.index], SIMS)
    found = {frozenset(row.players): row.p for row in forecast.first_place.itertuples()}
    assert within_sampling_error([found.get(group, 0) for group in groups], list(groups.values()), SIMS)
    for name, row in forecast.table.iterrows():
        exact = [groups[frozenset([name])], sum(p for group, p in groups.items() if name in group), ranks[name, 1]]
        assert within_sampling_error([row.p_outright, row.p_first_or_shared, row.p_win], exact, SIMS)


@pytest.mark.parametrize("players", [3, 8, 35])
def test_points_and_places_are_conserved(players):
    names = [f"P{number}" for number in range(players)]
    forecast = simulate(hp.load(all_play_all(names, ["1-0"])), KnownOdds.random(names), 999)
    assert forecast.table["expected_points"].sum() == pytest.approx(players * (players - 1) / 2)
    assert forecast.ranks.sum(axis=0).to_numpy() == pytest.approx(1)
    assert forecast.ranks.sum(axis=1).to_numpy() == pytest.approx(1)
    assert forecast.first_place["p"].sum() == pytest.approx(1)


def test_one_draw_holds_for_a_whole_tournament():
    always = [dict.fromkeys(product("AB", repeat=2), chances) for chances in ([1, 0, 0], [0, 0, 1])]
    forecast = simulate(event("1 A B *; 2 A B *; 3 A B *; 4 A B *"), KnownOdds(always), 1000)
    assert forecast.final_points.loc["A", [0, 3]].tolist() == [0.5, 0.5]


def test_iid_match_forecasts_with_the_dirichlet_multinomial():
    event = hp.load(match_of(2, 3, 1), rounds=18)
    counts = np.array([(w, 12 - w - loss, loss) for w in range(13) for loss in range(13 - w)])
    ahead = counts[:, 0] - counts[:, 2] + 1 > 0
    exact = stats.dirichlet_multinomial([3, 4, 2], 12).pmf(counts)[ahead].sum()
    plug_in = stats.multinomial(12, [3 / 9, 4 / 9, 2 / 9]).pmf(counts)[ahead].sum()
    ann = hp.forecast(event, "iid-match").table.loc["Ann"]
    assert abs(ann.p_outright - exact) < 4 * ann.p_outright_se < abs(plug_in - exact)


@pytest.mark.long
def test_the_stated_error_is_the_spread_between_runs():
    event = hp.load(match_of(2, 3, 1), rounds=18)
    runs = [
        hp.forecast(
            event, hp.fit("iid-match", event, method="metropolis", seed=seed), sims=20_000, seed=seed
        ).table.loc["Ann"]
        for seed in range(16)
    ]
    assert 0.55 < np.std([run.p_win for run in runs], ddof=1) / np.mean([run.p_win_se for run in runs]) < 1.5


@pytest.mark.parametrize("players", [5, 60])
def test_refine_counts_those_strictly_ahead(players):
    first, second = np.random.default_rng(0).integers(3, size=(2, players, 20))
    place = refine(refine(np.zeros(first.shape, np.int16), first), second)
    assert (place == stats.rankdata(-(first * 3 + second), "min", axis=0) - 1).all()


def test_a_decided_match_has_nothing_left_to_play():
    forecast = simulate(hp.load(match_of(4, 7, 0), rounds=14), KnownOdds.random(["Ann", "Bob"]), 100)
    assert (len(forecast.games), forecast.table["expected_points"].tolist()) == (0, [7.5, 3.5])


def test_scored_rests_in_an_odd_field_favour_nobody():
    games, odds = "1 A B 1-0; 1 C D 1/2; 2 A C 0-1; 2 E B 1-0", KnownOdds.random("ABCDE")
    plain, scored = (event(text, format="round-robin") for text in (games, f"{games}; 1 E BYE 1-0; 2 D BYE 1-0"))
    plain, scored = (simulate(each, odds).table.sort_index() for each in (plain, scored))
    assert (scored["points"] - plain["points"]).tolist() == [0, 0, 0, 1, 1]
    assert (scored["expected_points"] - plain["expected_points"]).to_numpy() == pytest.approx(1, abs=0.02)
