"""Simulated tournaments, goals, prizes and eligibility, against every ending of small events."""

from collections import defaultdict
from itertools import product

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from leagues import boards
from making import KnownOdds, match_of, simulate, table, within_sampling_error
from pages import pick, shown

import halfpoint as hp
from halfpoint.tournament.simulation import run

SIMS = 40_000
RATINGS = {"A": 2790, "B": 2700, "C": 2690, "D": 2790}
EXPECTED = {0: 0.5, 10: 0.51, 90: 0.62, 100: 0.64}  # FIDE's table, by the difference
DP = {0: -800, 1: -273, 2: -125, 3: 0, 4: 125, 5: 273, 6: 800}  # by the half-points from three games
GAMES = "1 A B 1-0; 1 C D 1/2; 2 A C *; 2 B D *; 3 D A *; 3 B C *"
PRIZES = [5000, 2000, 1250]


def rated(games, ratings=RATINGS):
    return games.assign(white_elo=games["white"].map(ratings), black_elo=games["black"].map(ratings))


def small(**options):
    rules = {"tiebreaks": ["wins"]}
    return hp.load(rated(table(GAMES)), format="round-robin", rules=rules, careers="none", **options)


def as_array(odds, players):
    chances = [[[draw[a, b] for b in players] for a in players] for draw in odds.draws]
    labels = {"white": list(players), "black": list(players), "outcome": ["white", "draw", "black"]}
    return xr.DataArray(chances, labels, ("draw", "white", "black", "outcome"))


ODDS = KnownOdds.random("ABCD")
CHANCES = as_array(ODDS, "ABCD")


@pytest.fixture(scope="module")
def endings():
    """A row for each ending and player, with its chance `p`."""
    pairs, rows = [line.split()[1:3] for line in GAMES.split(";")], []
    for ending in product(range(3), repeat=4):
        p = np.mean(
            [
                np.prod([draw[tuple(pair)][way] for pair, way in zip(pairs[2:], ending, strict=True)])
                for draw in ODDS.draws
            ]
        )
        cards = defaultdict(list)
        for (white, black), way in zip(pairs, (0, 1, *ending), strict=True):
            cards[white].append((RATINGS[black], 1 - way / 2))
            cards[black].append((RATINGS[white], way / 2))
        keys = {
            name: (sum(score for _, score in card), sum(score == 1 for _, score in card))
            for name, card in cards.items()
        }
        for name, card in cards.items():
            own, points = RATINGS[name], keys[name][0]
            expected = sum(
                EXPECTED[abs(own - other)] if own >= other else 1 - EXPECTED[other - own] for other, _ in card
            )
            row = {"player": name, "p": p, "first_game": ending[0], "points": points}
            row |= {
                "rating_change": round(10 * (points - expected), 1),
                "rank": 1 + sum(key > keys[name] for key in keys.values()),
            }
            row["performance"] = int(np.mean([other for other, _ in card]) + 0.5) + DP[2 * points]
            row["tiebreak"] = share(PRIZES, keys[name], keys.values())
            row["equal"] = share(PRIZES, points, [key[0] for key in keys.values()])
            row["hort"] = (row["tiebreak"] + row["equal"]) / 2
            row["qualifies"] = name != "A" and share([1, 1], keys[name], [keys[other] for other in "BCD"])
            rows.append(row)
    return pd.DataFrame(rows)


def share(prizes, own, everyone):
    ahead, level = sum(other > own for other in everyone), list(everyone).count(own)
    return sum(prizes[ahead : ahead + level]) / level


def mean(endings, values):
    return (endings["p"] * values).groupby(endings["player"]).sum() / endings.groupby("player")["p"].sum()


def test_each_distribution_is_that_of_every_ending(endings):
    found = hp.tournaments(small(prizes=PRIZES, prize_sharing="hort"), CHANCES, sims=SIMS)
    for variable, column in (
        *((name, name) for name in ("points", "rank", "rating_change", "performance")),
        ("prize", "hort"),
    ):
        exact = endings.groupby(["player", endings[column].round(6)])["p"].sum()
        counts = found[variable].round(6).to_series().groupby("player").value_counts(normalize=True)
        assert set(counts.index) <= set(exact.index), variable
        assert within_sampling_error(counts.reindex(exact.index, fill_value=0), exact, SIMS), variable


def test_each_tournament_is_played_under_its_own_draw():
    sure = KnownOdds([KnownOdds.constant("ABCD", way).draws[0] for way in np.eye(3)])
    found = hp.tournaments(small(), as_array(sure, "ABCD"), sims=100)
    assert (found["result"][:, 2:] == 1 - found["draw"] / 2).all() and set(found["draw"].values) == {0, 1, 2}
    assert found["white"].values.tolist() == list("ACABDB")


@pytest.mark.parametrize("sharing", ["equal", "hort", "tiebreak"])
def test_expected_prizes_and_what_a_game_is_worth(endings, sharing):
    found = hp.forecast(small(prizes=PRIZES, prize_sharing=sharing), CHANCES, sims=SIMS)
    error = abs(found.table["expected_prize"] - mean(endings, endings[sharing]))
    assert (error < 4.5 * 2500 / SIMS**0.5).all() and found.table["expected_prize"].sum() == pytest.approx(sum(PRIZES))
    drawn, given = endings[endings["first_game"] == 1], found.stakes.query("white == 'A' and outcome == 'draw'")
    error = abs(given.set_index("player")["expected_prize"] - mean(drawn, drawn[sharing]))
    assert (error < 4.5 * 2500 / (SIMS * given["p_outcome"].iloc[0]) ** 0.5).all()


def test_horts_own_example():
    games = rated(table("1 A B 1-0; 1 C D 1-0; 2 A C 0-1; 2 B D 1-0; 3 D A 0-1; 3 B C 1-0"), RATINGS | {"C": 2680})
    event = hp.load(
        games, format="round-robin", rules={"tiebreaks": ["average-rating"], "prizes": PRIZES, "prize_sharing": "hort"}
    )
    assert hp.standings(event).table["prize"].tolist() == [3875, 2375, 2000, 0]


def test_the_outcomes_of_a_forecast(endings):
    found = hp.forecast(small(), CHANCES, sims=SIMS, outcomes=True).table
    assert found["expected_rating_change"].sort_index().to_numpy() == pytest.approx(
        mean(endings, endings["rating_change"]), abs=4.5 * 7 / SIMS**0.5
    )
    for name, own in endings.groupby("player"):
        below = own.groupby("rating_change")["p"].sum().cumsum()
        interval = found.loc[name, ["rating_change_lower_95", "rating_change_upper_95"]]
        for bound, level in zip(interval, (0.025, 0.975), strict=True):
            assert (below >= level - 0.004).idxmax() <= bound <= (below >= level + 0.004).idxmax()
    assert "rating_change" not in hp.forecast(small(), CHANCES, sims=10).table


@pytest.mark.parametrize(
    ("goal", "reached"),
    [
        ("points>=2", lambda e: e["points"] >= 2),
        ("Points ≥ 1½", lambda e: e["points"] >= 1.5),
        ("rank=2", lambda e: e["rank"] == 2),
        ("rating>=2800", lambda e: e["player"].map(RATINGS) + e["rating_change"] >= 2799.5),
        ("rating change < -5", lambda e: e["rating_change"] < -5),
        (lambda t: (t.performance > 2800) & (t.title == 0), lambda e: (e["performance"] > 2800) & (e["rank"] > 1)),
        (lambda t: t.points.sel(player="B") >= 1, lambda e: (e["points"] >= 1) & (e["player"] == "B")),
        (lambda t: t.result.isel(game=2) == 1, lambda e: e["first_game"] == 0),
    ],
)
def test_any_goal_and_its_stakes(endings, goal, reached):
    found = hp.forecast(small(), CHANCES, sims=SIMS, goal=goal)
    assert within_sampling_error(found.table["p_goal"].sort_index(), mean(endings, reached(endings)), SIMS)
    won, given = endings[endings["first_game"] == 0], found.stakes.query("white == 'A' and outcome == 'white'")
    assert within_sampling_error(given["p_goal"], mean(won, reached(won)), SIMS * given["p_outcome"].iloc[0])


def test_only_a_goal_that_is_proved_is_clinched():
    def statuses(goal):
        return hp.forecast(small(), CHANCES, sims=100, goal=goal).table["status_goal"].sort_index().tolist()

    assert statuses("points>=1") == ["clinched", "open", "open", "open"]
    assert statuses("points>2") == ["open", "eliminated", "open", "open"]
    assert statuses(lambda t: t.points >= 0) == ["open"] * 4


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("__import__('os').getcwd()", "Can't read the goal .* 'points>=7'"),
        ("points", "Put a comparison in quotes"),
        ("prize>5", "--prizes"),
        ("norm:GM", "fewer than 6 players"),
        (lambda t: t.points, "true or false"),
        (lambda t: t.points.mean("sim") > 1, "by sim and player"),
        (7, "A goal is text"),
    ],
)
def test_a_goal_that_cannot_be_used_says_what_would_do(goal, message):
    with pytest.raises(hp.InputError, match=message):
        hp.forecast(small(), CHANCES, sims=10, goal=goal)


@pytest.mark.parametrize("uses_numba", [False, True])
def test_places_pass_down(endings, uses_numba, monkeypatch):
    monkeypatch.setattr(run, "WORTH_NUMBA", 0 if uses_numba else np.inf)
    found = hp.forecast(small(ineligible="A"), CHANCES, sims=SIMS, top=2)
    assert within_sampling_error(found.table["p_top"].sort_index(), mean(endings, endings["qualifies"]), SIMS)
    assert (found.goal.name, found.table.loc["A", "status_top"]) == ("top", "ineligible")


def test_a_place_that_has_passed_down_is_proved():
    games = table("1 A B 1-0; 1 C D 1/2; 2 A C 1-0; 2 B D 1-0; 3 B C 1-0; 3 D A *")
    found = hp.forecast(hp.load(games, format="round-robin", ineligible=["A"]), CHANCES, sims=100).table
    assert found["status_top"].sort_index().tolist() == ["ineligible", "clinched", "eliminated", "eliminated"]


def knockout(tmp_path, games="1 A D 1-0; 1 B C *", rules="third_place = true", **options):
    text = f'bracket = ["A", "D", "B", "C"]\n[rules]\nformat = "knockout"\nmatch_games = 1\n{rules}'
    (tmp_path / "cup.toml").write_text(text)
    return hp.load([tmp_path / "cup.toml", rated(table(games))], careers="none", **options)


def test_places_pass_down_in_a_knockout(tmp_path):
    even = KnownOdds.constant("ABCD", [0.5, 0, 0.5])
    found = simulate(knockout(tmp_path, ineligible=["A"]), even, SIMS, top=2, goal="top").table.sort_index()
    assert within_sampling_error(found["p_top"], [0, 0.75, 0.75, 0.5], SIMS)
    found = simulate(knockout(tmp_path, "1 A D 1-0; 1 B C 1-0", ineligible=["A"]), even, 100, top=1, goal="top").table
    assert found["status_top"].sort_index().tolist()[:2] == ["ineligible", "clinched"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--ineligible", "Nobody"], "Unknown player 'Nobody'.*Choose from: .*Caruana"),
        (["--prizes", "50,000,30,000"], "commas only between them"),
        (["--prizes", "100,200"], "from the first place down"),
        (["--prize-sharing", "fair"], "equal, hort, tiebreak"),
    ],
)
def test_slips_in_the_flags(cli, flags, message):
    assert pd.Series([" ".join(cli("forecast", "candidates-2022", *flags).err.split())]).str.contains(message).item()


def in_every_format(name, tmp_path):
    if name == "teams":
        games = boards("1 A:12 B 1=; 1 C D =0; 2 C A:13 0*; 2 B D **")
        players = sorted({*games["white"], *games["black"]})
        rules = {"format": "round-robin", "teams": {"medal_games": 2}}
        return hp.load(
            rated(games, {each: 2400 + 20 * at for at, each in enumerate(players)}), rules=rules, careers="none"
        )
    if name == "match":
        return hp.load(rated(match_of(2, 1, 0), {"Ann": 2700, "Bob": 2650}), rounds=6, careers="none")
    if name == "swiss":
        games = rated(
            table("1 A D 1-0; 1 E B 1/2; 1 C F 0-1; 2 F A *; 2 B C *; 2 D E *"), RATINGS | {"E": 2500, "F": 2600}
        )
        return hp.load(games, format="swiss", rounds=4, careers="none")
    return knockout(tmp_path) if name == "knockout" else small()


@pytest.mark.parametrize("name", ["round-robin", "match", "swiss", "knockout", "teams"])
def test_the_games_add_up_and_the_means_are_the_forecasts(name, tmp_path):
    event = in_every_format(name, tmp_path)
    chances, sims = as_array(KnownOdds.random(event.players), event.players), 20_000
    found, forecast = hp.tournaments(event, chances, sims=sims), hp.forecast(event, chances, sims=sims, seed=1)
    assert within_sampling_error(
        found["title"].mean("sim").to_series()[forecast.table.index], forecast.table["p_win"], sims / 2
    )

    for one in (found.isel(sim=at) for at in range(0, sims, 4001)):
        names = np.array(event.players)
        white, black = (
            names[one[f"{side}_player"]] if f"{side}_player" in one else one[side].values for side in ("white", "black")
        )
        games = pd.DataFrame({"white": white, "black": black, "score": one["result"]}).dropna()
        scores = pd.concat([games.groupby("white")["score"].sum(), (1 - games["score"]).groupby(games["black"]).sum()])
        if name != "teams":
            assert scores.groupby(level=0).sum().to_dict() == one["points"].to_series().to_dict()
        games["result"] = games.pop("score").map({1: "1-0", 0.5: "1/2", 0: "0-1"})
        real = hp.standings(
            hp.load(rated(games, event.ratings).assign(round=range(1, len(games) + 1)), careers="none")
        ).table
        for column in ("rating_change", "performance"):
            assert one[column].to_series()[real.index].tolist() == real[column].tolist()


def test_a_team_what_if_keeps_its_score_board_by_board(tmp_path):
    event = in_every_format("teams", tmp_path)
    chances = as_array(KnownOdds.constant(event.players, [0.3, 0.4, 0.3]), event.players)
    found = hp.forecast(event, chances, assume="B beats D 2-0", sims=4000, outcomes=True)
    plain = hp.forecast(event, chances, sims=4000, outcomes=True, seed=2).outcomes.players
    gain = found.outcomes.players["expected_rating_change"] - plain["expected_rating_change"]
    assert gain[["B1", "B2", "D1", "D2"]].tolist() == pytest.approx([5, 5, -5, -5], abs=0.56)
    assert plain.groupby("board")["p_board_gold"].sum()[[1, 2]].tolist() == pytest.approx([1, 1])
    assert plain.loc["A3", "p_board_gold"] == pytest.approx(2 / 7, abs=0.033)  # the reserve needs a second game
    with pytest.raises(hp.InputError, match="a goal is a team's"):
        hp.forecast(event, chances, goal="rating>2500")


def test_they_are_saved_whole_and_too_many_are_refused(cli, tmp_path, round_9, round_9_fit):
    words = ["candidates-2022", "--after-round", 9, "--model", "candidates"]
    assert cli("tournaments", *words, "--sims", 500, "--out", tmp_path / "sims.nc").code == 0
    made = hp.tournaments(round_9, round_9_fit, sims=500)
    hp.save(made, tmp_path / "again.nc")
    for file in ("sims.nc", "again.nc"):
        xr.testing.assert_equal(xr.load_dataset(tmp_path / file), made)
    assert (made["chain"].max(), made["draw"].max()) == (3, 992)
    assert "Ask for " in cli("tournaments", *words, "--sims", 10**12).err


def test_a_function_is_never_answered_from_the_cache():
    event, least = small(), [0]

    def enough(t):
        return t.points >= least[0]

    def chance():
        return hp.timeline(event, "base-rate", method="map", sims=50, goal=enough).table["p_goal"].mean()

    assert chance() == 1
    least[0] = 9
    assert chance() == 0


def test_sensitivity_follows_the_goal(round_9):
    settings = {"methods": "laplace", "sims": 20_000, "goal": "points>=8"}
    study = hp.sensitivity(round_9, "candidates", {"strength": ["Normal(0, 0.2)"]}, **settings)
    fit = hp.fit("candidates", round_9, method="laplace", priors={"strength": "Normal(0, 0.2)"})
    expected = hp.forecast(round_9, fit, sims=20_000, goal="points>=8").table["p_goal"]
    assert study.wide.iloc[0][expected.index].tolist() == pytest.approx(expected.tolist())
    assert "at least 8 points" in study.findings[0] and "at least 8 points" in study.plot_widths().get_ylabel()
    scaled = hp.sensitivity(round_9, "candidates", power_scale=True, **settings)
    assert scaled.table.query("power == 1").groupby("player")["p_goal"].mean().sum() == pytest.approx(
        expected.sum(), abs=0.3
    )


@pytest.mark.long
def test_the_page_passes_places_down(visit):
    page = visit(hp.forecast(small(ineligible="A", prizes=PRIZES), CHANCES, sims=2000, outcomes=True))
    assert (
        page.get_by_text("The chance of the qualifying place").count() and page.locator("#outcomes table").count() == 2
    )
    pick(page, "B - D", "b")
    assert shown(page)["A"] == "can't qualify"
