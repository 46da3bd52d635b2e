from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pandas as pd
import pytest
from leagues import boards, league
from making import KnownOdds, loaded, simulate, within_sampling_error

import halfpoint as hp
from halfpoint.publish.files import document
from halfpoint.studies.forecast.reweighting import updated
from halfpoint.tournament.formats.teams.line_ups import LineUps
from halfpoint.tournament.what_if import assuming

SIMS = 60_000
# Two boards. A has a reserve; one match is half played, one has its line-ups, and round 3 has none.
SMALL = "1 A:12 B 1=; 1 C D =0; 2 C A:13 0*; 2 B D **"
# A1 has played twice, and the others once and not yet. With a round shared evenly that is 8 : 5 : 2, and A1 is capped.
LINE_UPS = {"A": {("A1", "A2"): 5 / 7, ("A1", "A3"): 2 / 7}}


def scores_of(draw, first, second, known=()):
    """The chance of each (first's, second's) half-points. `first` has White on board 1."""
    scores = Counter()
    for results in product(range(3), repeat=2):
        p = 1.0
        for board, result in enumerate(results):
            chances = draw[second[1], first[1]][::-1] if board else draw[first[0], second[0]]
            p *= (result == known[board]) if board < len(known) else chances[result]
        scores[4 - sum(results), sum(results)] += p
    return scores


def brute_force(odds, last_round, given=lambda results: True):
    """Each team's chance of each rank, and its expected match points."""
    ranks, expected, total = defaultdict(lambda: np.zeros(4)), Counter(), 0

    def line_ups(team):
        return LINE_UPS.get(team, {(f"{team}1", f"{team}2"): 1}).items()

    for draw in odds.draws:
        matches = {
            ("A", "B"): {(3, 1): 1},
            ("C", "D"): {(1, 3): 1},
            ("C", "A"): scores_of(draw, ("C1", "C2"), ("A1", "A3"), known=[2]),
            ("B", "D"): scores_of(draw, ("B1", "B2"), ("D1", "D2")),
        }
        for pair in last_round:
            matches[pair] = Counter()
            for order, ((first, p), (second, q)) in product((1, -1), product(*map(line_ups, pair))):
                for score, chance in scores_of(draw, *(first, second)[::order]).items():
                    matches[pair][score[::order]] += p * q * chance / 2
        for ending in product(*(scores.items() for scores in matches.values())):
            results = {pair: score for pair, (score, _) in zip(matches, ending, strict=True)}
            if not (p := np.prod([chance for _, chance in ending])) or not given(results):
                continue
            table = defaultdict(lambda: np.zeros(2))
            for (first, second), (own, other) in results.items():
                table[first] += (1 + np.sign(own - other), own)
                table[second] += (1 + np.sign(other - own), other)
            keys, total = {team: tuple(row) for team, row in table.items()}, total + p
            for team, key in keys.items():
                ahead, level = sum(other > key for other in keys.values()), list(keys.values()).count(key)
                ranks[team][ahead : ahead + level] += p / level
                expected[team] += p * key[0]
    return pd.DataFrame(ranks).T / total, pd.Series(expected) / total


@pytest.mark.parametrize(
    ("assume", "given"),
    [
        ([], lambda results: True),
        (["D beats A"], lambda results: results["A", "D"][1] > 2),
        (
            ["B loses to D 0.5-1.5", "A draws D"],
            lambda results: (results["B", "D"], results["A", "D"]) == ((1, 3), (2, 2)),
        ),
    ],
)
def test_a_small_league_equals_brute_force(assume, given):
    event = hp.load(boards(SMALL), rules="league")
    odds = KnownOdds.random(event.players)
    imagined = assuming(event, assume)
    posterior, _ = updated(odds.take([0] * 500 + [1] * 500), imagined, may_refit=False)
    forecast = simulate(imagined, posterior, SIMS, top=2)
    ranks, expected = brute_force(odds, [("A", "D"), ("B", "C")], given)
    assert within_sampling_error(forecast.ranks.loc[ranks.index], ranks, SIMS)
    assert within_sampling_error(forecast.table["p_last"][ranks.index], ranks[3], SIMS)
    assert within_sampling_error(forecast.table["p_bottom"][ranks.index], ranks[2] + ranks[3], SIMS)
    assert (abs(forecast.table["expected_points"] - expected) < 4.5 * 1.5 / SIMS**0.5).all()


def test_a_matchs_scores_are_exact_and_a_won_match_is_proved():
    event = hp.load(boards(SMALL), rules="league")
    odds = KnownOdds.random(event.players, draws=1)
    matches = simulate(event, odds, 100).matches.set_index(["white", "black"])
    exact = scores_of(odds.draws[0], ("B1", "B2"), ("D1", "D2"))
    assert matches.loc[("B", "D"), "scores"] == pytest.approx(
        {f"{a / 2:g}-{b / 2:g}": p for (a, b), p in exact.items()}
    )
    assert matches.loc[("C", "A"), "p_white"] == 0

    won = league("1 A B 111; 1 C D ===; 2 A C 111; 2 B D ===; 3 A D 11*; 3 B C ***")
    assert (
        simulate(won, KnownOdds.random(won.players), 100).table["status"].tolist() == ["clinched"] + ["eliminated"] * 3
    )
    with pytest.raises(hp.InputError, match="can't happen any more"):
        assuming(won, ["D draws A"])


def test_line_ups_keep_board_order_and_follow_the_games_played():
    event = league("1 A:1234 B ====; 2 A:1235 C ====; 3 A:1345 D ====; 4 A:1234 E ====")
    samples = np.array(event.players)[LineUps(event).sample("A", 4)]
    assert all(list(line_up) == sorted(set(line_up)) for line_up in samples)
    shares = [(samples == f"A{number}").sum() / len(samples) for number in range(1, 6)]
    assert shares == pytest.approx((np.array([4, 3, 4, 3, 2]) + 0.8) / 5, abs=0.005)


def test_a_swiss_pairs_and_plays_its_last_round_as_the_real_one_would():
    """After two rounds of four teams only one pairing is left, so the Swiss is the league."""
    text = "1 A B 1=; 1 C D =0; 2 C A 0=; 2 B D =="
    swiss = hp.load(boards(text), rules={"format": "swiss", "rounds": 3, "teams": {}, "tiebreaks": ["game-points"]})
    odds = KnownOdds.random(swiss.players)
    # C has had White twice and D Black twice, so their colours are forced.
    listed = league(f"{text}; 3 D A **; 3 B C **")
    paired, known = (simulate(event, odds, SIMS).ranks.sort_index() for event in (swiss, listed))
    assert within_sampling_error(paired, known, SIMS / 2)


def test_an_event_file_before_the_first_round_with_a_bye_and_a_short_squad(tmp_path):
    squads = 'A = ["A1", "A2"]\nB = ["B1", "B2"]\nC = ["C1"]'
    rules = '{format = "swiss", rounds = 3, tiebreaks = ["game-points"], teams = {boards = 2, bye = 1}}'
    event = loaded(tmp_path, f"rules = {rules}\n[squads]\n{squads}", "event.toml")
    table = simulate(event, KnownOdds.constant(event.players, [0, 1, 0]), 200).table
    assert table["expected_points"].to_dict() == {"A": 4, "B": 4, "C": 1}


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("B beats D 3-1", "add up to 2"),
        ("B beats D 1-1", "disagree"),
        ("A beats B", "no match between A and B"),
        ("B beats Zed", "team 'Zed'"),
    ],
)
def test_a_what_if_that_cant_be(text, why):
    with pytest.raises(hp.InputError, match=why):
        assuming(hp.load(boards(SMALL), rules="league"), [text])


@pytest.mark.long
def test_every_command_takes_a_team_event(cli, shared, tmp_path):
    source = (shared / "teams/club-swiss-2025.csv", "--rounds", 7)
    quickly = ("--method", "laplace", "--draws", 50, "--sims", 2000)
    asked = ("forecast", *source, "--after-round", 5, *quickly, "--player", "Hof")
    real = cli(*asked, "--json", "--out", tmp_path / "odds.html").json
    assert sum(team["p_win"] for team in real["teams"]) == pytest.approx(1)
    assert sum(team["p_top"] for team in real["teams"]) == pytest.approx(3)
    # Two rounds of five matches and a bye each add 12 match points.
    assert sum(team["expected_match_points"] - team["match_points"] for team in real["teams"]) == pytest.approx(24)
    match = real["next_round"][0]
    imagined = cli(*asked, "--if", f"{match['white']} beats {match['black']}", "--goal", "top", "--json").json
    after = {team["name"]: team["p_win"] for team in imagined["teams"]}
    assert after == pytest.approx(match["p_win_if"]["white"], abs=0.1)
    assert "Likeliest scores" in cli(*asked, "--all").out and "PTSV SK Hof" in (tmp_path / "odds.html").read_text()

    rows = cli("timeline", *source, *quickly, "--json").json["rows"]
    assert [row["player"] for row in rows if row["after_round"] == 7 and row["p_win"] == 1] == ["PTSV SK Hof"]
    scored = hp.backtest(hp.load(source[0], rounds=7), draws=20, sims=200)
    assert scored.games == 140 and scored.table["winner_log_loss"].between(0.5, 4).all()
    standings = cli("standings", *source, "--json").json
    assert (
        standings["teams"][0].items()
        >= {"name": "PTSV SK Hof", "rank": 1, "match_points": 11, "game_points": 17.5}.items()
    )
    assert len(standings["players"]) == 47


def test_a_board_that_was_missed_once_is_not_lost_for_the_season():
    event = league("1 A B ==.; 1 C D ===")
    table = simulate(event, KnownOdds.constant(event.players, [0, 1, 0]), 100).table
    assert set(table["expected_points"]) == {3} and "stands in" in " ".join(event.notices)


def test_a_model_that_reads_the_board_gets_each_boards_own_number():
    @hp.model(sharp=hp.Fixed(30))
    def top_board_decides(games, sharp):
        """White wins on the first board, and the others are drawn."""
        return sharp * (1.5 - games.board), 0 * games.board, -sharp + 0 * games.board

    games = boards("1 A B 1==; 1 C D 1==").assign(board=[1, 2, 3] * 2)
    for rules in ("league", {"format": "swiss", "rounds": 3, "teams": {}}):
        read = hp.load(games, rules=rules)
        found = hp.forecast(read, hp.fit(top_board_decides, read, method="map"), sims=200)
        assert (found.final_points.loc[:, found.final_points.columns % 2 == 1] == 0).all(axis=None)
        assert "reads board" not in " ".join(found.notices)


def even_forecast(event, **options):
    fit = hp.fit("base-rate", event, method="map", priors={"rates": "Fixed([0.3, 0.5, 0.2])"})
    return hp.forecast(event, fit, sims=500, **options)


def test_the_boards_of_an_assumed_match_agree_with_it():
    games = even_forecast(league("1 A B **; 1 C D 1="), assume="A beats B").games
    # A wins one board and does not lose the other. It has White, and so 0.3 to win, on the first.
    first = np.array([0.3 * (0.2 + 0.5), 0.5 * 0.2, 0])
    assert games[["p_white", "p_draw", "p_black"]].iloc[0].tolist() == pytest.approx(first / first.sum())


def test_a_match_under_way_gives_its_score_and_a_later_default_begins_no_round():
    found = even_forecast(
        league("1 A B 1*; 1 C D 1=; 2 A C **; 2 B D **; 3 D A **; 3 B C **", withdrawn="D", withdrawal="forfeit")
    )
    assert found.stage == "During round 1" and "Under way: A 1-0 B." in document(found)


def test_the_key_has_the_olympiads_tie_breaks_in_order():
    _, table, key, *_ = document(hp.standings(league("1 A B 1=11; 1 C D 1===", "olympiad")))
    assert [name for name in table.header if name in ("GP", "OSB", "OBH")] == ["OSB", "GP", "OBH"]
    assert key.index("OSB is") < key.index("GP is") < key.index("OBH is")
