"""Qualifying as the goal, what is proved, what-ifs beyond the classical games, and the change since the last round."""

import re
import tomllib
from itertools import product

import numpy as np
import pandas as pd
import pytest
from making import KnownOdds, all_play_all, event, simulate, table, within_sampling_error

import halfpoint as hp
from halfpoint.display.terminal import Screen, as_text
from halfpoint.publish.files import document
from halfpoint.studies.forecast import previous

LAST_ROUND = "1 A D 1-0; 1 B C 1-0; 2 A B 1-0; 2 C D 1/2; 3 A C *; 3 D B *"  # A 2, B 1, C and D a half
NORWAY = {"rules": "norway-chess", "format": "round-robin"}
RATES = {"rates": "Fixed([0.3, 0.5, 0.2])"}


def forecast(read, **options):
    return hp.forecast(read, hp.fit("base-rate", read, method="map", priors=RATES), sims=4000, **options)


def text(found, **options):
    return as_text(document(found, **options), Screen(300))


def test_the_chance_of_a_place_under_each_result_equals_enumeration():
    read, odds, sims = event(LAST_ROUND, format="round-robin"), KnownOdds.random("ABCD", draws=1), 60_000
    shares = np.zeros((3, 3, 4))
    for first, second in product(range(3), repeat=2):
        points = np.array([2 + 1 - first / 2, 1 + second / 2, 0.5 + first / 2, 0.5 + 1 - second / 2])
        shares[first, second] = np.clip(
            (2 - (points > points[:, None]).sum(1)) / (points == points[:, None]).sum(1), 0, 1
        )
    p_first, p_second = odds.draws[0]["A", "C"], odds.draws[0]["D", "B"]
    found = simulate(read, odds, sims, top=2, goal="top")
    given = (
        found.stakes.query("white == 'D'")
        .pivot(index="outcome", columns="player", values="p_top")
        .loc[["white", "draw", "black"]]
    )
    assert within_sampling_error(
        found.table["p_top"].sort_index(), np.einsum("f,s,fsp->p", p_first, p_second, shares), sims
    )
    assert within_sampling_error(given, np.einsum("f,fsp->sp", p_first, shares), sims * p_second[:, None])
    assert (found.by_goal["top"].given_points * found.final_points).sum(axis=1).to_numpy() == pytest.approx(
        found.table["p_top"]
    )


def test_rules_that_say_how_many_qualify_make_that_the_goal():
    read = event(LAST_ROUND, format="round-robin", rules={"top": 2})
    top, title = forecast(read), forecast(read, goal="title")
    assert (top.goal.name, top.stakes["white"].iloc[0], title.stakes["white"].iloc[0]) == ("top", "D", "A")
    assert top.table.loc["D", ["status", "status_top"]].tolist() == ["eliminated", "open"]
    assert top.rooting("D")["root_for"].iloc[0] == "white" and title.rooting("D")["root_for"].isna().all()
    assert top.path("D").set_index("white")["result"]["D"] == "1-0"
    assert "top 2" in top.plot_odds().get_xlabel()

    def by_name(found):
        keys = found.to_dict()
        return {each["name"]: each for each in keys["players"]}, {each["white"]: each for each in keys["next_round"]}

    assert by_name(top) == by_name(title), "the JSON's keys mean the same under either goal"
    timeline = hp.timeline(read, "base-rate", method="map", priors=RATES, sims=500)
    assert timeline.odds.sum().tolist() == pytest.approx([2] * 3)
    with pytest.raises(hp.InputError, match="--top K"):
        forecast(event(LAST_ROUND, format="round-robin"), goal="top")


@pytest.mark.parametrize("options", [{}, {"top": 2, "goal": "top"}, {"assume": "A beats C", "top": 2}])
def test_what_is_proved_never_prints_as_a_bound(options):
    shown = text(
        forecast(event(LAST_ROUND.replace("2 C D 1/2", "2 C D 1-0"), format="round-robin"), **options),
        everything=True,
        players=list("ABCD"),
    )
    assert "<0." not in shown and ">99" not in shown and " 0%" in shown


@pytest.mark.parametrize(
    ("games", "rules", "line"),
    [
        ("1 A B 1/2; 2 B A 1/2; 3 A B 1/2; 4 B A *", {"format": "match", "rounds": 4}, r"1\.5 +[\d.]+% +0%"),
        ("1 A C 1-0; 1 B D 1-0; 2 D A 0-1; 2 C B 0-1; 3 A B 1/2; 3 C D *", {"rounds": 3}, "[AB] = [AB] +100%"),
        ("1 A C 1-0; 1 B D 1-0; 2 D A 0-1; 2 C B 0-1; 3 A B 1/2; 3 C D *", {"rounds": 3}, "play-off: 100%"),
        ("1 A C 1-0; 1 B D 1-0; 2 D A 1/2; 2 C B 0-1; 3 A B *; 3 C D 1/2", {"rounds": 3}, "play-off: 0%"),
    ],
)
def test_a_lost_match_and_a_tie_for_first_are_proved(games, rules, line):
    shown = text(forecast(event(games, rules=rules | {"playoff": [{"games": 2}]})), players=["A"])
    assert re.search(line.replace(" ", r"\s"), shown)


def test_what_is_only_unlikely_still_prints_as_a_bound():
    read = event(LAST_ROUND, format="round-robin")
    rare = hp.fit("base-rate", read, method="map", priors={"rates": "Fixed([0.5, 0.4999999, 0.0000001])"})
    assert ">99" in text(hp.forecast(read, rare, sims=1000))


@pytest.mark.parametrize(
    ("more", "third_place", "expected"),
    [
        ("", True, "open open open open"),
        ("; 2.1 A C 1-0", False, "clinched open clinched open"),
        ("; 2.1 A C *; 2.1 B D 0-1", True, "clinched eliminated clinched clinched"),
    ],
)
def test_a_knockouts_places_are_proved(more, third_place, expected):
    rules = {"format": "knockout", "match_games": 1, "third_place": third_place, "top": 3}
    found = forecast(
        event(("1.1 A B 1-0; 1.1 C D 1-0" if more else "1.1 A B *; 1.1 C D *") + more, rules=rules)
    ).table.sort_index()
    assert " ".join(found["status_top"]) == expected
    assert found["p_top"][found["status_top"] == "clinched"].tolist() == pytest.approx([1] * expected.count("clinched"))


def test_an_armageddon_can_be_assumed():
    read = hp.load(all_play_all("ABCD", ["1/2-1/2"]), rules="norway-chess")  # A - D is drawn, and B - C to come
    points = forecast(read, assume=["D beats A in armageddon", "B loses to C in the armageddon"]).table["points"]
    assert points.sort_index().tolist() == [1, 1, 1.5, 1.5]
    with pytest.raises(hp.InputError, match="has a winner"):
        forecast(read, assume="A draws D in armageddon")


@pytest.mark.parametrize(
    ("games", "rules", "said"),
    [
        ("1 A B 1/2; 2 B A 1/2", {"format": "match", "rounds": 2}, ["B beats A in the play-off"]),
        ("1 A B 1/2; 2 B A *", {"format": "match", "rounds": 2}, ["A draws B", "A loses to B in tie-breaks"]),
        ("1 A C 1-0; 2 B C 1-0; 3 A B 1/2", {"rounds": 3}, ["B beats A in armageddon"]),
        (
            "1.1 A B 1/2; 1.2 B A 1/2; 1.3 A B 1-0",
            {"format": "knockout", "match_games": 2},
            ["B beats A in the playoff"],
        ),
    ],
)
def test_a_play_off_can_be_assumed(games, rules, said):
    stages = [{"games": 2}, {"decisive": "armageddon"}]
    found = forecast(event(games, rules=rules | {"playoff": stages}), assume=said)
    assert found.table["p_win"]["B"] == 1 and 0 < found.table["p_win_before"]["B"] < 1
    assert ">99" not in text(found)


def test_one_game_of_a_play_off_decides_nothing_and_none_can_be_assumed_early():
    rules = {"format": "match", "rounds": 2, "playoff": [{"games": 2}, {"decisive": "armageddon"}]}
    assert (
        0.6
        < forecast(event("1 A B 1/2; 2 B A 1/2", rules=rules), assume="B beats A in a play-off game").table["p_win"][
            "B"
        ]
        < 0.95
    )
    with pytest.raises(hp.InputError, match="First assume the results"):
        forecast(event("1 A B 1/2; 2 B A *", rules=rules), assume="B beats A in the play-off")


def first_stage(pairs):
    games = table("; ".join(f"1.1 {pair[0]} {pair[1]} 1-0; 1.2 {pair[1]} {pair[0]} 1/2" for pair in pairs.split()))
    return games.assign(
        **{f"{side}_elo": [2800 - 10 * (ord(name) - ord("A")) for name in games[side]] for side in ("white", "black")}
    )


def test_a_live_knockout_takes_the_seeding_that_fits():
    found = forecast(hp.load(first_stage("AH BG CF ED"), format="knockout", match_games=2))
    assert {frozenset(pair) for pair in found.games[["white", "black"]].to_numpy()} == {
        frozenset("AE"),
        frozenset("BC"),
    }
    assert "seeding by rating" in " ".join(found.notices)


def test_failing_that_it_prints_an_event_file_that_works(tmp_path):
    games = first_stage("AB CD EF HG")
    with pytest.raises(hp.InputError, match="fit no seeding") as refusal:
        forecast(hp.load(games, format="knockout", match_games=2))
    (tmp_path / "event.toml").write_text(printed := str(refusal.value).partition("\n\n")[2])
    assert tomllib.loads(printed) == {"bracket": ["A", "C", "E", "H"]}
    assert len(forecast(hp.load([tmp_path / "event.toml", games], format="knockout", match_games=2)).games) == 4


@pytest.mark.parametrize(("model", "number"), [("davidson", 9), ("candidates", 1)], ids=["reweighted", "refitted"])
def test_the_change_is_since_the_forecast_of_the_round_before(model, number):
    whole = hp.load("candidates-2022")
    now, then = (hp.forecast(whole.after_round(each), model, top=2) for each in (number, number - 1))
    for goal in ("p_win", "p_top"):
        error = np.hypot(now.table[f"{goal}_previous_se"], then.table[f"{goal}_se"])
        assert (abs(now.table[f"{goal}_previous"] - then.table[goal]) <= 4.5 * error + 0.002).all()
    keys = now.to_dict()
    assert (keys["after_round"], pd.Timestamp(keys["made_at"]).year) == (number, 2027)
    assert f"After round {number}. Made 2027-01-15 08:00 UTC." in text(now)


@pytest.mark.parametrize(
    ("games", "options", "stage"),
    [
        ("1 A B 1/2; 1 C D 1-0", NORWAY, "Round 1, with armageddons to finish"),
        ("1 A B 0-1; 1 C D 1-0", NORWAY, "After round 1"),
        ("1 A B 1/2; 1 B A 1/2; 1 C D 1-0; 1 D C 0-1", {"rules": "world-cup"}, "Round 1, with play-offs to finish"),
        ("1 A B 1-0; 1 B A 1/2; 1 C D 1-0; 1 D C 0-1", {"rules": "world-cup"}, "After round 1"),
    ],
)
def test_a_round_is_not_over_before_its_deciders(games, options, stage):
    assert forecast(event(games, **options)).stage == stage


def test_forfeits_that_are_known_in_advance_begin_no_round():
    read = hp.load(all_play_all("ABCDEF", ["1-0"] * 9), withdrawn="F", format="round-robin")
    assert read.counts["unplayed"] == 2 and forecast(read).stage == "After round 3"


def test_no_play_off_is_proved_however_many_armageddons_remain():
    rows = all_play_all("ABCDEFG", ["1/2"] * 21)  # A and B win all but their own game, which can't leave them level
    has_white, has_black = rows["white"].isin(["A", "B"]), rows["black"].isin(["A", "B"])
    rows["result"] = np.select([has_white & has_black, has_white, has_black], ["*", "1-0", "0-1"], "1/2")
    assert "play-off: 0%" in text(forecast(hp.load(rows, **NORWAY)))


def test_the_round_before_is_kept_but_never_stale(monkeypatch):
    def before(**options):
        read = event(LAST_ROUND, format="round-robin", **options)
        return hp.forecast(read, hp.fit("base-rate", read), sims=4000).table["p_win_previous"]

    first, under_other_rules = before(), before(rules={"scoring": {"win": 3, "draw": 1}})
    monkeypatch.setattr(previous, "_worked_out", None)
    assert before().equals(first) and not first.equals(under_other_rules)
