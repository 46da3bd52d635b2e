"""Events of several phases, against every ending of small ones and against the real ones' known answers."""

from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pandas as pd
import pytest
from making import RESULTS, KnownOdds, all_play_all, long_but_for, simulate, table, within_sampling_error

import halfpoint as hp
from halfpoint.tournament.goals.short_forms import goal_from_text
from halfpoint.tournament.what_if import assuming

SIMS = 40_000
SIX = list("ABCDEF")
GROUPS = "1 A B 1-0; 2 B C *; 3 C A *; 1 D E 1/2-1/2; 2 E F 0-1; 3 F D *"
GROUPS_AND_FINAL = """
[[phase]]
name = "Groups"
games = "groups.csv"
format = "round-robin"
groups = [["A", "B", "C"], ["D", "E", "F"]]
qualify = 1
[[phase]]
name = "Final"
"""
RAPID_AND_BLITZ = """
[[phase]]
name = "Rapid"
games = "rapid.csv"
speed = "rapid"
format = "round-robin"
weight = 2
[[phase]]
name = "Blitz"
games = "blitz.csv"
speed = "blitz"
format = "round-robin"
"""


def written(folder, text, **tables):
    for name, games in tables.items():
        (table(games) if isinstance(games, str) else games).to_csv(folder / f"{name}.csv", index=False)
    (folder / "event.toml").write_text(text)
    return hp.load(folder / "event.toml")


def endings(games, chances):
    """Each way that these games can end: its chance, and the points."""
    rows = list(games.itertuples())
    for results in product(*[RESULTS if game.result == "*" else [game.result] for game in rows]):
        p, points = 1.0, Counter()
        for game, result in zip(rows, results, strict=True):
            p *= chances[game.white, game.black][RESULTS.index(result)] if game.result == "*" else 1
            weight, score = getattr(game, "weight", 1), 1 - RESULTS.index(result) / 2
            points.update({game.white: weight * score, game.black: weight * (1 - score)})
        yield p, points


def leaders(points, among):
    best = max(points[name] for name in among)
    return [name for name in among if points[name] == best]


@pytest.mark.parametrize("final", ['format = "match"\nrounds = 2', 'format = "knockout"\nmatch_games = 2'])
def test_groups_and_a_final_equal_every_ending(tmp_path, final):
    event, odds = written(tmp_path, GROUPS_AND_FINAL + final, groups=GROUPS), KnownOdds.random(SIX, draws=3)
    wins, reaches = defaultdict(float), defaultdict(float)
    for chances in odds.draws:
        for p, points in endings(table(GROUPS), chances):
            pairs = list(product(leaders(points, "ABC"), leaders(points, "DEF")))
            for first, second in pairs:
                share = p / len(pairs) / odds.size
                reaches[first] += share
                reaches[second] += share
                for q, score in endings(table(f"1 {first} {second} *; 2 {second} {first} *"), chances):
                    for name in (level := leaders(score, [first, second])):
                        wins[name] += share * q / len(level)
    forecast = simulate(event, odds, SIMS)
    assert within_sampling_error(forecast.table.loc[SIX, "p_win"], [wins[name] for name in SIX], SIMS)
    assert within_sampling_error(forecast.stages.loc[SIX, "Final"], [reaches[name] for name in SIX], SIMS)
    assert forecast.table.loc[["E", "A"], "status"].tolist() == ["eliminated", "open"]


def test_a_later_phase_has_the_posterior_draw_of_the_first(tmp_path):
    """Under one draw the earlier letter always wins, and under the other the later. So only A and F can be champion."""
    draws = [
        {(a, b): np.eye(3)[2 * (is_beaten(a, b))] for a in SIX for b in SIX} for is_beaten in (str.__gt__, str.__lt__)
    ]
    unplayed = table(GROUPS).assign(result="*")
    event = written(tmp_path, GROUPS_AND_FINAL + 'format = "double-round-robin"', groups=unplayed)
    chances = simulate(event, KnownOdds(draws), 1000).table["p_win"]
    assert chances[chances > 0].to_dict() == {"A": 0.5, "F": 0.5}


def test_real_pairings_overrule_the_table(tmp_path):
    over = GROUPS.replace("*", "1/2-1/2")
    event = written(
        tmp_path, GROUPS_AND_FINAL + 'format = "match"\nrounds = 1\ngames = "final.csv"', groups=over, final="1 C F *"
    )
    chances = simulate(event, KnownOdds.constant(SIX, [0.5, 0.2, 0.3]), SIMS).table["p_win"]
    assert within_sampling_error(chances[["C", "F", "A"]], [0.6, 0.4, 0], SIMS)


def test_weighted_phases_equal_every_ending(tmp_path):
    rapid, blitz = all_play_all(SIX[:4], ["1-0", "0-1", "1/2-1/2", "1-0"]), all_play_all(SIX[:4], [])
    event, odds = written(tmp_path, RAPID_AND_BLITZ, rapid=rapid, blitz=blitz), KnownOdds.random(SIX[:4])
    wins, expected = defaultdict(float), defaultdict(float)
    for chances in odds.draws:
        for p, points in endings(pd.concat([rapid.assign(weight=2), blitz.assign(weight=1)]), chances):
            for name in SIX[:4]:
                wins[name] += p / odds.size * (name in (level := leaders(points, SIX[:4]))) / len(level)
                expected[name] += p / odds.size * points[name]
    found = simulate(event, odds, SIMS).table.loc[SIX[:4]]
    assert within_sampling_error(found["p_win"], list(wins.values()), SIMS)
    assert found["expected_points"].tolist() == pytest.approx(list(expected.values()), abs=0.04)


@pytest.mark.parametrize("seed", range(6))
def test_what_is_proved_on_a_total_holds_in_every_ending(tmp_path, seed):
    rng = np.random.default_rng(seed)
    rapid, blitz = (all_play_all(SIX[:4], rng.choice(RESULTS, count)) for count in (6, 4 - 2 * (seed % 2)))
    event = written(tmp_path, RAPID_AND_BLITZ.replace("weight = 2", "") + "weight = 1.5", rapid=rapid, blitz=blitz)
    odds = KnownOdds.constant(SIX[:4], [1 / 3] * 3)
    games = pd.concat([rapid.assign(weight=1), blitz.assign(weight=1.5)])
    possible = [leaders(points, SIX[:4]) for _, points in endings(games, odds.draws[0])]
    for name, status in simulate(event, odds, 50).table["status"].items():
        assert (status == "eliminated") == all(name not in level for level in possible)
        assert (status == "clinched") == all(level == [name] for level in possible)


def test_a_what_if_goes_to_the_first_phase_with_such_a_game_and_then_to_the_play_off(tmp_path):
    rules = 'rules.playoff = [{ speed = "blitz", games = 2 }]\n'
    event = written(tmp_path, rules + RAPID_AND_BLITZ.replace("weight = 2", ""), rapid="1 A B *", blitz="1 B A *")
    once = assuming(event, ["A beats B"])
    assert once.games.query("status == 'played'")["phase"].tolist() == ["Rapid"]
    decided = assuming(once, ["B beats A", "B beats A in the play-off"])
    assert simulate(decided, KnownOdds.random("AB"), 100).table["p_win"].to_dict() == {"B": 1, "A": 0}


def test_the_simulated_games_add_up_to_the_points(tmp_path):
    import xarray as xr

    event = written(tmp_path, GROUPS_AND_FINAL + 'format = "double-round-robin"', groups=GROUPS)
    chances = xr.DataArray(np.full((6, 6, 3), 1 / 3), {"white": SIX, "black": SIX}, ("white", "black", "outcome"))
    sims = hp.tournaments(event, chances, sims=50)
    for at, name in enumerate(sims["player"].values):
        scores = sims["result"].where(sims["white_player"] == at).sum("game")
        scores += (1 - sims["result"]).where(sims["black_player"] == at).sum("game")
        assert (scores == sims["points"].sel(player=name)).all()


@pytest.mark.parametrize(
    ("text", "tables", "message"),
    [
        (
            RAPID_AND_BLITZ,
            {"rapid": all_play_all("ABCD", RESULTS * 2), "blitz": all_play_all("ABC", RESULTS)},
            "^D played in Rapid",
        ),
        (
            RAPID_AND_BLITZ,
            {"rapid": all_play_all("ABC", RESULTS), "blitz": all_play_all("ABX", RESULTS)},
            "^X played in Blitz.*lacks C",
        ),
        (
            GROUPS_AND_FINAL.replace("qualify = 1", "qualify = 2") + 'format = "match"',
            {"groups": GROUPS},
            "sends on 4.*Final can hold only 2",
        ),
        (GROUPS_AND_FINAL, {"groups": GROUPS}, "Final has no games yet, so it needs its format"),
    ],
)
def test_phases_that_do_not_fit_together_are_named(tmp_path, text, tables, message):
    with pytest.raises(hp.InputError, match=message):
        written(tmp_path, text, **tables)


def test_an_unclear_split_prints_an_event_file():
    games = pd.concat([all_play_all("ABCD", RESULTS * 2).assign(event=tag) for tag in ("Day X", "Day Y", "Day Z")])
    with pytest.raises(hp.InputError, match=r'(?s)not clear.*\[\[phase\]\]\nname = "Rapid".*weight = 2'):
        hp.load(games, rules="gct-rapid-blitz")


def zagreb(shared, **options):
    return hp.load([shared / f"stages/gct-zagreb-2022/{name}.csv" for name in ("blitz", "rapid")], **options)


def grand_prix(shared, leg):
    return hp.load(sorted((shared / "stages/fide-grand-prix-2022").glob(f"leg{leg}-*")))


@pytest.mark.parametrize("rules", [None, "gct-rapid-blitz"])
def test_zagreb(shared, rules):
    expected = pd.read_csv(shared / "stages/gct-zagreb-2022/expected.csv", index_col="player")
    standings = hp.standings(zagreb(shared, rules=rules))
    found = standings.by_phase.assign(total=standings.table["points"]).loc[expected.index]
    assert found.to_numpy().tolist() == expected[["rapid", "blitz", "total"]].to_numpy().tolist()


def test_one_file_is_split_by_its_time_controls(shared):
    parts = (
        pd.read_csv(shared / f"stages/gct-zagreb-2022/{name}.csv").assign(event="Zagreb", time_control=clock)
        for name, clock in (("rapid", "1500+10"), ("blitz", "300+2"))
    )
    event = hp.load(pd.concat(parts).drop(columns="date"), rules="gct-rapid-blitz")
    assert hp.standings(event).table["points"].head(2).tolist() == [22.5, 22]


@pytest.mark.long
@pytest.mark.parametrize(
    ("leg", "finalists", "others"),
    [
        (1, ["Nakamura,Hi", "Aronian,L"], {"Rapport,R", "Dominguez Perez,L"}),
        (2, ["Rapport,R", "Andreikin,D"], {"Giri,A", "Vachier Lagrave,M"}),
        (3, ["So,W", "Nakamura,Hi"], {"Mamedyarov,S", "Tabatabaei,M"}),
    ],
)
def test_the_grand_prix(shared, leg, finalists, others):
    standings = hp.standings(grand_prix(shared, leg))
    assert (list(standings.table.index[:2]), set(standings.table.index[2:4])) == (finalists, others)
    assert {pool.table.index[0] for pool in standings.of_phases["Pools"]} == {*finalists, *others}


def test_the_winners_of_pools_meet_in_order(shared):
    """After the pools of leg 2, Andreikin of pool A is to meet Giri of pool B, so just one of them is in the final."""
    event = grand_prix(shared, 2).after_round(6)
    forecast = simulate(event, KnownOdds.random(event.players), 500)
    assert forecast.stages.loc[["Andreikin,D", "Giri,A"], "final"].sum() == pytest.approx(1)
    assert (forecast.table["status"] == "open").sum() == 4


@pytest.mark.parametrize(
    "case",
    long_but_for(
        [("zagreb", 9), ("grand-prix", 3), ("grand-prix", 7)],
        [*product(["zagreb"], range(28)), *product(["grand-prix"], range(9))],
    ),
)
def test_a_cut_event_is_the_file_that_ended_there(shared, case):
    name, number = case
    whole = zagreb(shared) if name == "zagreb" else grand_prix(shared, 2)
    cut, odds = whole.after_round(number), KnownOdds.random(whole.players)
    for draw in odds.draws:  # colours must not count, since only the whole file has those of the later rounds
        draw |= {(a, b): (draw[a, b] + draw[b, a][::-1]) / 2 for a, b in draw}
    assert cut.games.query("status in ('played', 'playoff')")["round"].le(number).all()
    forecast = simulate(cut, odds, 2000)
    assert forecast.table["p_win"].sum() == pytest.approx(1)
    if number:
        rows = whole.games.query("status in ('played', 'playoff') and round <= @number")
        live = rows[["event", "date", "white", "black", "result", "white_rating", "black_rating", "round"]]
        if case == ("grand-prix", 1):  # one round doesn't show who is in which group
            with pytest.raises(hp.InputError, match="4 groups"):
                hp.load(live, rules=whole.rules.name)
            return
        again = simulate(hp.load(live, rules=whole.rules.name), odds, 2000).table.loc[forecast.table.index]
        assert again["points"].tolist() == forecast.table["points"].tolist()
        assert abs(again["p_win"] - forecast.table["p_win"]).max() < 0.07


@pytest.mark.long
def test_each_speed_has_its_own_draw_rate_and_form_carries_over(shared, tmp_path):
    event = zagreb(shared).after_round(9)
    fit, blitz = hp.fit("davidson", event, method="laplace"), event.games.query("phase == 'Blitz'")
    drawn = {speed: fit.chances(blitz.assign(phase_speed=speed))[:, 1].mean() for speed in ("rapid", "blitz")}
    assert drawn["rapid"] > drawn["blitz"] + 0.1

    def blitz_score(fit):
        return fit.chances(blitz[blitz["white"] == "Van Foreest, Jorden"])[:, 0].mean()

    assert blitz_score(fit) > blitz_score(hp.fit("davidson", event.after_round(0), method="laplace")) + 0.02
    fit.save(tmp_path / "fit.nc")
    assert blitz_score(hp.load_fit(tmp_path / "fit.nc")) == pytest.approx(blitz_score(fit))


def test_the_world_blitz_from_a_swiss_to_its_unfinished_final(shared):
    """The Swiss is simulated, since its games are not at hand."""
    knockout = pd.read_csv(shared / "stages/world-blitz-2024-knockout/knockout.csv")
    players = [*pd.unique(knockout["white"]), *(f"Filler {letter}" for letter in "ABCDEFGHIJKL")]
    swiss = all_play_all(players, ["1/2-1/2"] * 130).query("round <= 13").assign(event="World Blitz 2024")
    event = hp.load([swiss, knockout], rules="world-blitz-knockout-2024")
    forecast = simulate(event, KnownOdds.constant(players, [0.4, 0.2, 0.4]), 2000)
    assert set(forecast.table.query("status == 'open'").index) == {"Carlsen, Magnus", "Nepomniachtchi, Ian"}
    assert 0 < forecast.table["p_win"].iloc[1] <= forecast.table["p_win"].iloc[0] < 1
    early = simulate(event.after_round(11), KnownOdds.constant(players, [0.4, 0.2, 0.4]), 200).stages.sum()
    assert early.round(6).to_dict() == {"Swiss": 20, "Knockout": 8, "semi-final": 4, "final": 2}


RAPID = "1 A D 1-0; 1 C B 0-1; 2 C A 0-1; 2 B D 1-0; 3 A B 1-0; 3 D C 0-1"
BLITZ = RAPID.replace("A B 1-0", "A B 0-1")
TWO_GROUPS = "1 A B 1-0; 2 B C 1-0; 3 C A 0-1; 1 D E 1-0; 2 E F 1-0; 3 F D 0-1"
INTO_A_KNOCKOUT = """
[[phase]]
name = "Groups"
games = "groups.csv"
format = "round-robin"
qualify = 2
[[phase]]
name = "Finals"
format = "knockout"
match_games = 2
"""


def test_games_after_the_last_phase_are_the_play_off_on_the_total(tmp_path):
    games = {"rapid": RAPID, "blitz": f"{BLITZ}; 4 B A 0-1; 5 A B 1-0"}
    found = hp.standings(written(tmp_path, RAPID_AND_BLITZ.replace("weight = 2", ""), **games)).table
    assert found.loc[["A", "B"], ["points", "rank"]].to_numpy().tolist() == [[5, 1], [5, 2]]
    with pytest.raises(hp.InputError, match="not level on the total"):
        written(tmp_path, RAPID_AND_BLITZ, **games)


def test_a_play_off_for_a_lower_place_on_the_total_is_played_out(tmp_path):
    blitz = RAPID.replace("D C 0-1", "D C 1-0") + "; TB D C 1-0; TB C D *"
    text = "rules = {playoff = [{games = 2, draw_rate = 0.4}]}" + RAPID_AND_BLITZ.replace("weight = 2", "")
    event = written(tmp_path, text, rapid=RAPID, blitz=blitz)
    found = simulate(event, KnownOdds.constant("ABCD", [0.2, 0.6, 0.2]), SIMS, top=3).table
    assert within_sampling_error(found.loc["D", "p_top"], 0.85, SIMS)


def test_a_groups_play_off_for_second_place_is_played_out(tmp_path):
    groups = TWO_GROUPS.replace("B C 1-0", "B C 1/2") + "; TB C B 1-0; TB B C *"
    text = INTO_A_KNOCKOUT.replace("qualify", "rules = {playoff = [{games = 2, draw_rate = 0.4}]}\nqualify")
    stages = simulate(written(tmp_path, text, groups=groups), KnownOdds.constant(SIX, [0.2, 0.6, 0.2]), SIMS).stages
    assert within_sampling_error(stages.loc[["B", "C"], "Finals"], [0.15, 0.85], SIMS)
    assert list(stages)[-2:] == ["Finals", "Finals' final"]


def test_a_stand_in_is_named_with_the_qualifier(tmp_path):
    event = written(tmp_path, INTO_A_KNOCKOUT + 'games = "ko.csv"', groups=TWO_GROUPS, ko="1.1 A F *; 1.1 D B *")
    assert "Finals has F, who did not qualify, and lacks E, who qualified" in " ".join(hp.standings(event).notices)


def test_groups_under_way_ask_for_a_key_that_settles_them(tmp_path):
    games = "1 A B 1-0; 1 C D 1-0; 2 A C 1-0; 2 B D 1-0; 1 E F 1-0; 1 G H 1-0; 2 E G 1-0; 2 F H 1-0"
    (question,) = written(tmp_path, INTO_A_KNOCKOUT, groups=games).questions
    assert "groups = 2" in question and "groups = 1" in question and "--group" not in question
    for count in (1, 2):
        event = written(tmp_path, INTO_A_KNOCKOUT.replace("qualify", f"groups = {count}\nqualify"), groups=games)
        assert (len(event.phases[0].groups), list(event.questions)) == (count, [])


@pytest.mark.parametrize("key", ["", "groups = 2\n"])
def test_an_entry_lists_column_gives_the_groups(tmp_path, key):
    players = pd.DataFrame({"Name": SIX, "Rating": range(2500, 1900, -100), "Group": list("111222")})
    event = written(tmp_path, INTO_A_KNOCKOUT.replace("qualify", f"{key}qualify"), groups=players)
    assert ["".join(sorted(group.players)) for group in event.phases[0].groups] == ["ABC", "DEF"]


def test_a_what_if_in_a_phase_with_no_pairings_says_to_list_them(tmp_path):
    with pytest.raises(hp.InputError, match="If it is a game of Finals, first list"):
        assuming(written(tmp_path, INTO_A_KNOCKOUT, groups=TWO_GROUPS), ["A beats E"])


def test_points_in_hand_clinch_a_goal_in_an_event_of_stages(tmp_path):
    event = written(tmp_path, INTO_A_KNOCKOUT, groups=TWO_GROUPS)
    assert goal_from_text("points>=2", event).statuses(event)[:2] == ["clinched", "open"]
    assert goal_from_text("points<2", event).statuses(event)[:2] == ["eliminated", "open"]
