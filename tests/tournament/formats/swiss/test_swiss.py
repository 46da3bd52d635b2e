"""Swiss tie-breaks against FIDE's checker, and Swiss forecasts against every way that an event can go."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from making import RESULTS, KnownOdds, event, loaded, simulate, table, within_sampling_error
from pairing import exact

import halfpoint as hp
from halfpoint.data.ledger import ledger
from halfpoint.tournament.ranking.cards import deal

CODES = {"BH": "buchholz", "BH/C1": "buchholz-cut-1", "SB": "sonneborn-berger", "WIN": "wins", "WON": "games-won"}
CODES |= {"ARO": "average-rating", "ARO/C1": "average-rating-cut-1", "BPG": "black-games", "PTS": "points"}


@pytest.mark.parametrize(
    ("name", "year", "suffix"),
    [("fide_exercise_swiss", 2026, ""), ("fide_exercise_swiss", 2024, "/V2024"), ("womens_world_rapid_2024", 2026, "")],
)
def test_tie_breaks_equal_fides_checker_for_every_player(shared, name, year, suffix):
    expected = pd.read_csv(shared / f"swiss/{name}.expected.tsv", sep="\t")
    columns = {code + suffix: rule for code, rule in CODES.items() if code + suffix in expected}
    rules = {"tiebreaks": [rule for rule in columns.values() if rule != "points"], "unplayed_rules": year}
    swiss = hp.load(shared / f"swiss/{name}.trf", rules=rules)
    found = hp.standings(swiss).table.loc[list(swiss.players), list(columns.values())]
    assert len(columns) >= 3 and found.values.tolist() == expected[list(columns)].values.tolist()


def test_a_lichess_pgn_ranks_as_its_trf_does(shared):
    files = ("wild/lichess_womens_world_rapid_2024_swiss.pgn", "swiss/womens_world_rapid_2024.trf")
    pgn, trf = (hp.standings(hp.load(shared / file, rules="grand-swiss", careers="none")).table for file in files)
    assert pgn.values.tolist() == trf.values.tolist()


def test_a_forfeit_is_no_direct_encounter_and_an_unrated_player_drops_average_ratings():
    rules = {"tiebreaks": ["average-rating", "direct-encounter"]}
    standings = hp.standings(event("1 A B +/-; 1 C D 1/2; 2 A C 0-1; 2 B D 1-0", format="swiss", rules=rules))
    assert standings.table["rank"][["A", "B"]].tolist() == [2, 2]
    assert any("average-rating is dropped" in notice for notice in standings.notices)


RATINGS = dict(zip("ABCDEFG", range(2400, 1700, -100), strict=True))
RULES = {"tiebreaks": ["buchholz-cut-1", "average-rating", "sonneborn-berger"]}


def load(games):
    ratings = {f"{side}_elo": games[side].map(RATINGS) for side in ("white", "black")}
    return hp.load(games.assign(**ratings), format="swiss", rounds=3, rules=RULES)


def endings(games, odds):
    """Every way that the rest can go, paired by py4swiss: its chance under each draw, and the final standings."""
    if (pending := games[games["result"] == "*"]).empty:
        swiss, slot = load(games), int(games["round"].astype(int).max())
        if slot == 3:
            yield np.ones(odds.size), hp.standings(swiss).table
            return
        cards, names = deal(ledger(swiss), swiss.players, rounds=3)[0], [*swiss.players, "bye"]
        boards = exact(cards, slot, np.argsort(swiss.players), np.ones(len(swiss.players), bool))
        rows = "; ".join(f"{slot + 1} {names[a]} {names[b]} {'*' if b >= 0 else '1-0'}" for a, b in boards)
        yield from endings(pd.concat([games, table(rows)], ignore_index=True), odds)
        return
    chances = odds.chances(pending)
    for outcomes in product(range(3), repeat=len(pending)):
        games.loc[pending.index, "result"] = [RESULTS[outcome] for outcome in outcomes]
        for chance, final in endings(games.copy(), odds):
            yield chance * chances[range(len(pending)), outcomes].prod(axis=0), final


@pytest.mark.long
def test_a_forecast_matches_every_way_that_py4swiss_could_pair_it():
    games = table("1 A D 1-0; 1 E B 1/2; 1 C F 1-0; 1 G bye 1-0; 2 G A *; 2 B C 0-1; 2 D E 1/2; 2 F bye 1-0")
    odds, sims = KnownOdds.random(RATINGS, draws=3), 60_000
    forecast = simulate(load(games), odds, sims)
    titles, points, can_lead = 0, 0, set()
    for chance, final in endings(games, odds):
        first = final["rank"].sort_index() == 1
        titles, points = (
            titles + chance.mean() * first / first.sum(),
            points + chance.mean() * final["points"].sort_index(),
        )
        can_lead |= set(final.index[final["points"] == final["points"].max()])
    found = forecast.table.sort_index()
    assert within_sampling_error(found["p_win"], titles, sims)
    assert np.allclose(found["expected_points"], points, atol=4.5 * 0.7 / sims**0.5)
    assert set(found.index[found["status"] == "eliminated"]) == {"B", "D"} <= set(RATINGS) - can_lead


def test_status_needs_a_bound():
    games = "1 A C 1-0; 1 D B 1/2; 2 B A 0-1; 2 C D 1/2"
    for rounds, statuses in ((3, {"clinched", "eliminated"}), (4, {"open"})):
        swiss = event(games.replace("2 C D 1/2", "2 C D 0-0"), format="swiss", rounds=rounds)
        assert set(simulate(swiss, KnownOdds.constant("ABCD", [0.3, 0.4, 0.3]), 50).table["status"]) == statuses


@pytest.mark.long
def test_a_large_swiss_is_the_same_on_any_threads_and_a_what_if_is_its_stake(shared, monkeypatch):
    swiss = hp.load(shared / "events/swiss/grand-swiss-2021.csv", rules="grand-swiss").after_round(9)
    fit, tables = hp.fit("davidson", swiss, method="laplace", draws=50), []
    for threads in ("1", "3"):
        monkeypatch.setenv("HALFPOINT_THREADS", threads)
        tables.append((forecast := hp.forecast(swiss, fit, sims=4000)).table)
    pd.testing.assert_frame_equal(*tables)
    assert np.allclose(
        [tables[0]["p_win"].sum(), tables[0]["p_top"].sum(), tables[0]["expected_points"].sum()], [1, 2, 594]
    )
    stake = forecast.stakes.query("outcome == 'draw' and player == white").iloc[0]
    after = hp.forecast(swiss, fit, assume=f"{stake['white']} draws {stake['black']}", sims=4000).table
    assert within_sampling_error(after["p_win"][stake["player"]], stake["p_win"], 1300)


@pytest.mark.parametrize(
    ("began", "suffix"), [("2026/03/01", ""), ("28/02/2026", "/V2024"), ("2024.??.??", "/V2024"), ("", "")]
)
def test_the_first_day_chooses_the_rules_for_unplayed_games(shared, tmp_path, began, suffix):
    expected = pd.read_csv(shared / "swiss/fide_exercise_swiss.expected.tsv", sep="\t")["BH" + suffix]
    text = f"042 {began}\n202 BH\n" + (shared / "swiss/fide_exercise_swiss.trf").read_text()
    swiss = loaded(tmp_path, text, "a.trf")
    assert hp.standings(swiss).table["buchholz"][list(swiss.players)].tolist() == expected.tolist()


@pytest.mark.parametrize(("bye", "listed"), [(0.5, "1/2"), (0, "1")])
def test_nobody_has_a_second_bye_whatever_it_scores(bye, listed):
    """E loses every game, so only byes give them points; and with these they would always be last."""
    rows = table(f"1 A C 1-0; 1 B D 1-0; 1 E bye {listed}").assign(
        **({} if bye else {"allocated": [False, False, True]})
    )
    swiss = hp.load(rows, format="swiss", rounds=4, rules={"scoring": {"bye": bye}})
    odds = KnownOdds([{(a, b): [1, 0, 0] if a < b else [0, 0, 1] for a in "ABCDE" for b in "ABCDE"}])
    points = simulate(swiss, odds, 20).table["expected_points"]
    assert (points["E"], points["D"]) == (bye, bye + 1)


def double_swiss(second_game_in_round):
    pairs = [
        (1, "A", "C", "1-0", "0-1"),
        (1, "D", "B", "1/2", "0-1"),
        (2, "A", "D", "1/2", None),
        (2, "B", "C", "1-0", None),
    ]
    rows = []
    for number, one, other, first, second in pairs:
        labels = (f"{number}.1", f"{number}.2") if second_game_in_round else (2 * number - 1, 2 * number)
        rows += [f"{labels[0]} {one} {other} {first}", *([f"{labels[1]} {other} {one} {second}"] if second else [])]
    return event("; ".join(rows), format="swiss", rounds=3 if second_game_in_round else 6)


@pytest.mark.parametrize("second_game_in_round", [True, False])
def test_two_games_a_pairing_equal_brute_force(second_game_in_round):
    """With four players and three pairings, the last is forced: A - B and C - D, once with each colour."""
    odds, now = KnownOdds.random("ABCD", draws=1), {"A": 2.5, "B": 1.5, "C": 0, "D": 2}
    to_come, titles = ["DA", "CB", "AB", "BA", "CD", "DC"], dict.fromkeys(now, 0)
    for ending in product(range(3), repeat=len(to_come)):
        points, chance = dict(now), 1
        for (white, black), outcome in zip(to_come, ending, strict=True):
            chance *= odds.draws[0][white, black][outcome]
            points[white], points[black] = points[white] + 1 - outcome / 2, points[black] + outcome / 2
        leaders = [name for name in points if points[name] == max(points.values())]
        titles |= {name: titles[name] + chance / len(leaders) for name in leaders}
    found = simulate(double_swiss(second_game_in_round), odds, 40_000).table
    assert within_sampling_error(found["p_win"][list(titles)], list(titles.values()), 40_000)
    assert (found["status"] == "open").all()


def test_a_swiss_of_two_games_a_round_is_recognised(shared):
    rows = hp.load(shared / "swiss/womens_world_rapid_2024.trf").games.query("round <= 5")[
        ["round", "white", "black", "result"]
    ]
    back = rows.assign(white=rows["black"], black=rows["white"], result="1/2-1/2")
    swiss = hp.load(pd.concat([rows, back]), rounds=7, rules={"tiebreaks": ["buchholz-cut-1", "direct-encounter"]})
    found = simulate(swiss, KnownOdds.constant(swiss.players, [0.4, 0.3, 0.3]), 50).table
    assert (swiss.format, round(found["expected_points"].sum())) == ("swiss", 110 * 7)
