"""Norms against model-labelled cases, and against a search of every set of games that a player may keep."""

from collections import Counter
from fractions import Fraction
from itertools import combinations
from math import floor

import numpy as np
import pandas as pd
import pytest
from making import KnownOdds, all_play_all, game, loaded, simulate

import halfpoint as hp
from halfpoint.tournament.outcomes import norm_rules
from halfpoint.tournament.outcomes.elo import DP

RESULT_OF = {"1": "1-0", "0.5": "1/2-1/2", "0": "0-1", "+": "+/-", "H": "1/2-0"}


def as_event(case, card):
    """One player's games. In a round-robin the others draw among themselves."""
    people = (
        card.dropna(subset="opponent").set_index("opponent").rename(columns=lambda name: name.removeprefix("opponent_"))
    )
    people.loc[case.player, ["elo", "fed", "sex"]] = [str(case.rating), case.federation, case.sex]
    if case.system == "swiss":
        games = pd.DataFrame({"round": card["round"], "white": case.player, "black": card["opponent"].fillna("bye")})
        games["result"] = card["result"].map(RESULT_OF)
    else:
        games = all_play_all([case.player, *people.index[:-1]], []).assign(result="1/2-1/2")
        swapped = games["black"] == case.player
        games.loc[swapped, ["white", "black"]] = games.loc[swapped, ["black", "white"]].to_numpy()
        own = games["white"] == case.player
        games.loc[own, "result"] = games["black"][own].map(people["result"]).map(RESULT_OF)
    columns = {
        f"{side}_{name}": games[side].map(people[name])
        for side in ("white", "black")
        for name in ("elo", "title", "fed", "sex")
    }
    rules = {"norms": {"exempt": "NED"}} if case.system == "national-championship" else None
    shape = (
        {"format": "swiss", "rounds": len(card), "absence": 0} if case.system == "swiss" else {"format": "round-robin"}
    )
    return hp.load(games.assign(**columns), rules=rules, careers="none", **shape)


def test_the_seventeen_cases(shared):
    cases = pd.read_csv(shared / "stages/norms/expected.csv").fillna("")
    assert len(cases) == 17
    for case in cases.itertuples():
        standings = hp.standings(as_event(case, pd.read_csv(shared / f"stages/norms/{case.case}.csv", dtype=str)))
        assert standings.table.loc[case.player, "norms"] == case.all_norms.split(), case.case
        own = standings.norms.set_index(["player", "norm"]).loc[case.player, case.title]
        figures = ["games", "points", "opponents_mean", "performance"]
        assert own[figures].tolist() == [getattr(case, name) for name in figures], case.case
        assert bool(own["fails"]) == (case.norm == "no")


def is_a_gm_norm(games):
    """Each game is a rating, a title, a federation and half-points. The player's own federation is 0."""
    ratings, titles, federations, halves = map(list, zip(*games, strict=True))
    count, by_federation = len(games), Counter(federations)
    ratings[ratings.index(min(ratings))] = max(min(ratings), 2200)
    mean, share = floor(Fraction(sum(ratings), count) + Fraction(1, 2)), Fraction(sum(halves), 2 * count)
    return (
        mean >= 2380
        and share >= Fraction(35, 100)
        and mean + DP[floor(100 * share + Fraction(1, 2))] >= 2600
        and titles.count("GM") >= max(3, count / 3)
        and sum(map(bool, titles)) >= count / 2
        and len(by_federation.keys() - {0}) >= 2
        and by_federation[0] <= floor(count * Fraction(3, 5))
        and max(by_federation.values()) <= floor(count * Fraction(2, 3))
    )


def by_search(games):
    for last in range(9, len(games) + 1):
        wins = [at for at in range(last) if games[at][3] == 2]
        for dropped in (some for count in range(last - 8) for some in combinations(wins, count)):
            if is_a_gm_norm([each for at, each in enumerate(games[:last]) if at not in dropped]):
                return True
    return False


@pytest.mark.parametrize("is_compiled", [False, pytest.param(True, marks=pytest.mark.long)])
def test_every_choice_of_games_is_tried(is_compiled):
    judge = norm_rules.judge
    if is_compiled:
        from halfpoint.tournament.outcomes.norm_kernel import judge
    rng, players, lanes = np.random.default_rng(1), 60, 1500
    ratings, federations = rng.integers(2100, 2700, players), rng.choice(4, players, p=[0.5, 0.3, 0.1, 0.1])
    titles, federations[0] = rng.choice(["GM", "IM", ""], players, p=[0.35, 0.2, 0.45]), 0
    bits = np.array([norm_rules.TITLE_BITS.get(title, 0) for title in titles])
    field = norm_rules.Entrants(ratings, bits, federations, np.full(players, 127), np.full(players, 9))
    opponents = rng.integers(1, players, (1, 12, lanes), np.int32)
    halves = rng.choice(np.array([2, 2, 2, 1, 1, 0], np.int8), opponents.shape)
    found = judge(np.array([0]), opponents, halves, norm_rules.NORMS["GM"], field, norm_rules.Terms(9, True))[0] == 0
    cards = [
        list(zip(ratings[own].tolist(), titles[own], federations[own], scores.tolist(), strict=True))
        for own, scores in zip(opponents[0].T, halves[0].T, strict=True)
    ]
    assert found.tolist() == list(map(by_search, cards))
    assert 50 < sum(map(is_a_gm_norm, cards)) < found.sum() - 50


def closed_event(results, without=()):
    """A is rated 2400, and the other nine are grandmasters of 2500 from as many countries."""
    games = all_play_all("ABCDEFGHIJ", [])
    own = [at for at, pair in enumerate(zip(games["white"], games["black"], strict=True)) if "A" in pair]
    games["result"] = "1/2"
    games.loc[own, "result"] = [{"1": "1-0", "=": "1/2", "0": "0-1", "*": "*"}[each] for each in results]
    traits = {
        "elo": lambda name: 2400 if name == "A" else 2500,
        "title": lambda name: "GM" * (name != "A"),
        "federation": lambda name: name * 3,
    }
    named = {
        f"{side}_{trait}": games[side].map(value) for side in ("white", "black") for trait, value in traits.items()
    }
    return games.assign(**named).drop(columns=list(without))


@pytest.mark.parametrize("without", ["title", "federation"])
def test_with_no_titles_or_federations_a_performance_is_never_called_a_norm(without, cli, tmp_path):
    closed_event("111=====*", without=[f"white_{without}", f"black_{without}"]).to_csv(file := tmp_path / "games.csv")
    words = [
        file,
        "--format",
        "round-robin",
        "--model",
        "base-rate",
        "--method",
        "map",
        "--sims",
        500,
        "--goal",
        "norm:GM",
    ]
    found = cli("forecast", *words, "--json").json
    (own,) = (player for player in found["players"] if player["name"] == "A")
    assert own["p_norm"] == {} and own["p_norm_performance"]["GM"] == own["p_goal"] > 0
    assert any("only the performance" in notice for notice in found["notices"])
    assert "GM norm" not in cli("forecast", *words).out
    own = hp.standings(closed_event("111======", without=[f"white_{without}", f"black_{without}"])).table.loc["A"]
    assert (own["norms"], own["norm_performances"]) == ([], ["GM", "IM"])


def test_the_score_needed_and_what_is_proved():
    forecast = hp.forecast(
        hp.load(closed_event("11=====**"), format="round-robin"), "base-rate", goal="norm:GM", sims=2000
    )
    norms = forecast.outcomes.norms.set_index("norm")
    assert norms["needs"].to_dict() == {"GM": 1.5, "IM": 0}  # 6 of 9 is 2625, and 4 of 9 is 2420
    assert list(norms.loc["GM", "p_fails"]) == ["performance"]
    assert forecast.table["status_goal"].value_counts().to_dict() == {"ineligible": 9, "open": 1}
    for results, status in (("1111==1**", "clinched"), ("0=======*", "eliminated")):
        assert (
            hp.forecast(
                hp.load(closed_event(results), format="round-robin"), "base-rate", goal="norm:GM", sims=10
            ).table["status_goal"]["A"]
            == status
        )
    assert hp.standings(closed_event("1111==1**")).table.loc["A", "norms"] == []  # every round must be played


def test_a_round_robin_ignores_an_unrated_player_who_scores_nothing():
    games = closed_event("111======")
    for side, result in (("white", "0-1"), ("black", "1-0")):
        games.loc[games[side] == "J", ["result", f"{side}_elo"]] = [result, None]
    assert hp.standings(games).norms.set_index(["player", "norm"]).loc[("A", "GM"), "games"] == 8


def test_titles_and_federations_from_pgn_trf_and_an_event_file(tmp_path):
    from halfpoint.data.credentials import credentials_of

    def of_ann(event):
        return credentials_of(event, event.players).loc["Ann", ["title", "federation", "sex"]].tolist()

    pgn = game(1, "Ann", "Bob", "1-0", WhiteTitle="WIM", WhiteCountry="ned")
    line = "001 {:4} {}{:>3} {:33} 2200 {} {:11} {:10}  0.0    1  {:4} {} {}\n".format
    trf = line(1, "w", "wm", "Ann", "NED", "", "", 2, "w", 1) + line(2, "m", "", "Bob", "GER", "", "", 1, "b", 0)
    toml = 'players = { Ann = { title = "wim", federation = "NED" }, Bob = {} }\nformat = "match"\nrounds = 2'
    for text, name in ((pgn, "a.pgn"), (trf, "a.trf"), (toml, "a.toml")):
        assert of_ann(loaded(tmp_path, text, name)) == ["WIM", "NED", "f"]
    with pytest.raises(hp.InputError, match="title must be one of GM"):
        loaded(tmp_path, toml.replace("wim", "boss"), "a.toml")


def test_a_player_who_leaves_a_round_robin_makes_no_norm():
    names = ["Ann", *"BCDEFGHIJKL"]
    games = all_play_all(names, ["1/2-1/2"] * 54)
    for side, win in (("white", "1-0"), ("black", "0-1")):
        games.loc[(games[side] == "Ann") & (games["round"] <= 3), "result"] = win
        games[f"{side}_elo"], games[f"{side}_title"] = 2550, np.where(games[side] == "Ann", "IM", "GM")
        games[f"{side}_fed"] = games[side]
    left = hp.load(games, withdrawn=["Ann"])
    assert hp.standings(left).table.loc["Ann", "norms"] == []
    odds = KnownOdds.constant(names, [0.3, 0.4, 0.3])
    assert simulate(left, odds, 200, goal="norm:GM").table.loc["Ann", ["p_goal", "status_goal"]].tolist() == [
        0,
        "eliminated",
    ]
    assert simulate(hp.load(games), odds, 200, goal="norm:GM").table.loc["Ann", "p_goal"] > 0.5


def test_annulled_games_count_for_ratings_and_norms():
    games = closed_event("111======")
    leaver = next(name for name in games[games["round"] == 1].iloc[0][["white", "black"]] if name != "A")
    games = games[(games["round"] <= 3) | ((games["white"] != leaver) & (games["black"] != leaver))]
    annulled, standing = (
        hp.standings(hp.load(games, format="round-robin", withdrawn=[leaver], withdrawal=rule)).table
        for rule in ("annul", "forfeit")
    )
    columns = ["rating_change", "performance", "norms"]
    assert leaver not in annulled.index
    assert "GM" in annulled.loc["A", "norms"]
    pd.testing.assert_frame_equal(annulled[columns], standing.loc[annulled.index, columns])
