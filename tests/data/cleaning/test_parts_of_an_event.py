"""Stages with names, other Event tags, and play-offs: the same games give the same event however they are labelled."""

import pandas as pd
import pytest
from making import GAMES, event, game, games, loaded, points_of, table

import halfpoint as hp

# D wins, though A scores most. Each stage is its winners and losers, and a match's results for the winner.
STAGES = [
    [("A", "H", "11"), ("B", "G", "1="), ("C", "F", "==1="), ("D", "E", "===1")],
    [("A", "B", "11"), ("D", "C", "=1")],
    [("D", "A", "==1=")],
]


def knockout(labels):
    rows = []
    for label, matches in zip(labels, STAGES, strict=True):
        for winner, loser, results in matches:
            for at, mark in enumerate(results):
                white, black, win = (loser, winner, "0-1") if at % 2 else (winner, loser, "1-0")
                rows.append((label.format(at + 1), white, black, win if mark == "1" else "1/2-1/2"))
    return pd.DataFrame(rows, columns=["round", "white", "black", "result"])


def is_the_knockout(read):
    order = list(hp.standings(read).table.index[:2])
    return (read.format, read.rounds, read.counts["played"], read.counts["playoff"], order) == (
        "knockout", 3, 14, 6, ["D", "A"],
    )  # fmt: skip


@pytest.mark.parametrize(
    "labels",
    [
        ["Quarterfinals", "Semifinals", "Final"],
        ["Round of 8", "Round of 4", "Final, game {}"],
        ["1.{}", "SF.{}", "F.{}"],
        ["R32", "R16", "F"],
        ["1/4", "1/2", "Финал"],
        ["Viertelfinale G{}", "Halbfinale G{}", "Finale G{}"],
    ],
)
def test_a_knockouts_stages_may_have_names(labels):
    rows = knockout(labels)
    latest_first = pd.concat([stage for _, stage in rows.groupby(rows.index // 12)][::-1])
    assert is_the_knockout(hp.load(rows)) and is_the_knockout(hp.load(latest_first, format="knockout"))


def test_or_have_nothing_but_their_order():
    assert is_the_knockout(hp.load(knockout(["", "", ""])))


def test_or_be_headings(tmp_path):
    stages = knockout(["1/4 final", "Semi-finals", "Final"]).groupby("round", sort=False)
    text = "".join(f"{name}\n" + rows.iloc[:, 1:].to_csv(header=False, index=False) for name, rows in stages)
    assert is_the_knockout(loaded(tmp_path, f"white,black,result\n{text}", "a.csv"))


@pytest.mark.parametrize("wanted", [None, "Cup + The final"])
def test_or_the_final_an_event_tag_of_its_own(wanted):
    rows = knockout(["1.{}", "2.{}", "{}"])
    rows["event"] = ["Cup"] * 16 + ["The final"] * 4
    assert is_the_knockout(hp.load(rows, event=wanted))


@pytest.mark.parametrize("labels", [["1.{}", "2.{}", "3.{}"], ["1.{}", "{}", "{}"]])
def test_or_each_stage_a_tag_of_its_own(labels):
    assert is_the_knockout(hp.load(knockout(labels).assign(event=["Cup"] * 12 + ["Semis"] * 4 + ["A final"] * 4)))


def test_or_each_match():
    rows = knockout(["1.{}", "1.{}", "1.{}"]).assign(event=["Cup"] * 12 + ["SF1"] * 2 + ["SF2"] * 2 + ["F"] * 4)
    assert is_the_knockout(hp.load(rows.assign(date=["2024-01-01"] * 12 + ["2024-01-02"] * 4 + ["2024-01-03"] * 4)))


@pytest.mark.parametrize(("pair", "date"), [("A E", "2024-01-06"), ("A D", "2024-01-02")])
def test_a_match_that_is_earlier_or_has_a_beaten_player_is_no_later_stage(pair, date):
    first_stage = knockout(["1.{}", "2.{}", "3.{}"]).head(12).assign(event="Cup", date="2024-01-05")
    match = table(f"1 {pair} 1-0; 2 {pair[::-1]} 1-0").assign(event="Friendly", date=date)
    assert "Left out 2 games" in " ".join(hp.load(pd.concat([first_stage, match]), event="Cup").notices)


@pytest.mark.parametrize("label", ["Third place play-off", "3rd place"])
def test_matches_may_have_letters_and_one_be_for_third_place(label):
    rows = knockout(["Quarterfinal", "Semifinal", "Final"])
    rows.loc[:11, "round"] += [f" {letter}" for letter in "AABBCCCCDDDD"]
    read = hp.load(pd.concat([rows, table("4 B C 0-1; 4 C B 1/2").assign(round=label)]))
    assert hp.standings(read).table["rank"].to_dict() == {"D": 1, "A": 2, "C": 3, "B": 4} | dict.fromkeys("EFGH", 5)


def test_a_stray_tag_on_the_leaders_game_makes_no_play_off():
    rows = table("1 A D 1-0; 1 B C 1-0; 2 C D 1/2; 2 A B 1-0")
    rows = rows.assign(event=["Cup"] * 3 + ["Cup (live)"], date="2024-01-0" + rows["round"])
    read = hp.load(rows, format="round-robin")
    assert (points_of(read)["A"], read.counts["playoff"]) == (2, 0)


@pytest.mark.parametrize("later", [1, 4])
def test_nor_does_another_tag_on_a_level_match(later):
    rows = table(";".join(f"{n} {'A B' if n % 2 else 'B A'} 1/2" for n in range(1, 5 + later)))
    rows = rows.assign(event=["Match"] * 4 + ["FIDE Title"] * later, date="2024-01-0" + rows["round"])
    assert hp.load(rows, rounds=12).counts == {"played": 4 + later, "unplayed": 0, "pending": 8 - later, "playoff": 0}


@pytest.mark.parametrize(("level", "playoff"), [(5, 0), (4, 2)])
def test_two_games_in_a_day_are_a_play_off_only_after_an_even_number(level, playoff):
    rows = table(";".join(f"{n} {'A B' if n % 2 else 'B A'} 1/2" for n in range(1, level + 3)))
    read = hp.load(rows.assign(date=[f"2024-01-0{min(n, level + 1)}" for n in range(1, level + 3)]))
    assert read.counts["playoff"] == playoff and ("--rounds" in " ".join(read.notices)) == bool(playoff)


@pytest.mark.parametrize("tag", ["Cup 2024 ({}. Runde)", "Cup 2024, ronda {}", "Cup 2024 R{}"])
def test_an_event_tag_may_hold_the_round(tmp_path, tag):
    read = loaded(tmp_path, "".join(game(*row, Event=tag.format(str(row[0])[0])) for row in GAMES))
    assert (read.name, read.counts) == ("Cup 2024", loaded(tmp_path, games()).counts)


def test_a_play_off_of_a_field_that_drew_every_game_is_no_armageddons():
    pairs = ["1 A B", "1 C D", "2 A C", "2 D B", "3 D A", "3 B C"]
    drawn, decided = (table(";".join(f"{pair} {result}" for pair in pairs)) for result in ("1/2", "1-0"))
    decided.loc[4, "result"] = "0-1"
    read = hp.load(
        pd.concat(
            [
                drawn.assign(event="GpB Cup", date="2024-01-05"),
                decided.assign(event="GpB Playoff Cup", date="2024-01-05"),
            ]
        )
    )
    assert set(read.games["status"]) == {"played", "playoff"} and hp.standings(read).table.index[0] == "A"


@pytest.mark.parametrize(("final", "winner"), [("C B 1-0; playoff B C 1/2", "C"), ("C B 0-1; playoff B C 1/2", "B")])
def test_a_ladder_is_won_in_its_last_match(final, winner):
    level = "1 A D 1-0; 1 B C 1/2; 2 D C 0-1; 2 A B 1/2; 3 B D 1-0; 3 C A 1/2"
    standings = hp.standings(event(f"{level}; playoff B A 0-1; playoff A B 0-1; playoff B A 1-0; playoff {final}"))
    assert list(standings.table.index[standings.table["rank"] == 1]) == [winner]
    assert "matches whose losers drop out" in " ".join(standings.notices)


FOR_THIRD = ["Spiel um Platz 3", "Bronze", "Petite finale", "Tercer puesto", "Match for 3rd place"]


@pytest.mark.parametrize("label", FOR_THIRD)
@pytest.mark.parametrize("in_tags", [False, True])
def test_named_semi_finals_of_one_game_make_a_knockout(label, in_tags):
    rows, stages = table("1 A D 1-0; 1 B C 1-0; 1 C D 1-0; 1 A B 0-1"), ["Halbfinale", "Halbfinale", label, "Finale"]
    rows = rows.assign(event=[f"Cup {stage}" for stage in stages]) if in_tags else rows.assign(round=stages)
    assert hp.standings(hp.load(rows)).table["rank"].to_dict() == {"B": 1, "A": 2, "C": 3, "D": 4}
    assert hp.standings(hp.load(rows.head(3))).table["rank"].to_dict() == {"A": 1, "B": 1, "C": 3, "D": 4}


def test_a_round_robin_that_is_called_a_semi_final_is_no_knockout():
    assert hp.load(table("Semifinal A D 1-0; Semifinal B C 1-0; Semifinal A B 1-0")).format != "knockout"
