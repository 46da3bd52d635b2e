"""What a forecast rests on: each fact's source, and a question wherever the games allow two ordinary readings."""

import pickle
import re
import shlex

import pandas as pd
import pytest
from leagues import boards
from making import GAMES, all_play_all, event, game, games, loaded, match_of, points_of, table

import halfpoint as hp
from halfpoint.system.notices import Weight
from halfpoint.tournament.odds import possible_games

QUICK = ("--model", "base-rate", "--method", "map", "--sims", 400, "--json")
SIX = "ABCDEF"
FIRST_WINS = ["1-0", "1/2", "1/2"] * 10  # so that A wins every game of the first cycle


def sources(event):
    return dict(zip(event.basis["fact"], event.basis["source"], strict=True))


def asked(event):
    return " ".join(event.questions)


def in_play(rows, count):
    return rows.assign(result=[*rows["result"][:-count], *"*" * count])


def postponed():
    rows = all_play_all(SIX, FIRST_WINS[:12]).query("result != '*'")
    return rows[~((rows["round"] > 2) & rows.eq("A").any(axis=1))]


def two_groups():
    return pd.concat([all_play_all(names, FIRST_WINS) for names in ("ABCD", "EFGH")])


def with_armageddons():
    return table("1 A B 1/2; 1 C D 1-0; 2 A C 1-0; 2 B D 1-0; 1armageddon A B 0-1")


# The games, any flags, and a flag for each reading.
OPEN = {
    "a match with its last game in play": (in_play(match_of(4, 2, 0), 1), "", ["--rounds 6", "--rounds 12"]),
    "a match with today's and tomorrow's": (in_play(match_of(5, 2, 0), 2), "", ["--rounds 7", "--rounds 12"]),
    "a match that would be won before its two to come": (
        in_play(match_of(3, 3, 0), 2),
        "",
        ["--rounds 6", "--rounds 12"],
    ),
    "two cycles among four": (all_play_all("ABCD", FIRST_WINS, cycles=2), "", ["--rounds 6", "--rounds 9"]),
    "a whole cycle": (all_play_all(SIX, FIRST_WINS), "", ["--format round-robin", "--format double-round-robin"]),
    "a cycle's last round in play": (
        all_play_all(SIX, FIRST_WINS[:12]),
        "",
        ["--format round-robin", "--format double-round-robin"],
    ),
    "three cycles": (all_play_all("ABCD", FIRST_WINS, cycles=3), "", ["--rounds 9", "--rounds 12"]),
    "two missed rounds": (postponed(), "--format round-robin", ["--withdrawn 'A'", "--withdrawal ignore"]),
    "two groups": (two_groups(), "--format round-robin", ["--group 'A'", "--group '*'"]),
    "two groups of teams": (
        boards("1 A B 11; 2 B C 1=; 3 C A 00; 1 D E 11; 2 E F 1=; 3 F D 00"),
        "--rules league",
        ["--group 'A'", "--group '*'"],
    ),
    "armageddons": (with_armageddons(), "--format round-robin", ["--rules norway-chess", "--rules default"]),
    "a final of two games": (
        table("1.1 A D 1-0; 1.2 D A 1/2; 1.1 B C 1-0; 1.2 C B 1/2; 2.1 A B 1-0; 2.2 B A 1/2"),
        "--format knockout",
        ["--match-games 2", "--match-games 2,4"],
    ),
    "a final of four games": (
        table(
            "1.1 A D 1-0; 1.2 D A 1/2; 1.3 A D 1/2; 1.4 D A 1/2; 1.1 B C 1-0; 1.2 C B 1/2; 1.3 B C 1/2; 1.4 C B 1/2; "
            "2.1 A B 1-0; 2.2 B A 1/2; 2.3 A B 1/2; 2.4 B A 1/2"
        ),
        "--format knockout",
        ["--match-games 4", "--match-games 4,6"],
    ),
    "a leader with a round unlisted": (
        table("1 A B 1-0; 1 C D 1/2; 1 E F 1/2; 2 C E 1/2; 2 D F 1/2; 3 A C 1-0; 3 B D 1/2; 3 F E 1/2"),
        "--format swiss --rounds 4",
        ["--absence 0.5", "--absence 0"],
    ),
}


@pytest.mark.parametrize("case", OPEN)
def test_a_forecast_asks_with_a_flag_for_each_reading_and_each_flag_gives_another_event(cli, tmp_path, case):
    rows, flags, readings = OPEN[case]
    rows.to_csv(file := tmp_path / "games.csv", index=False)
    given = (file, *shlex.split(flags))
    ran = cli("forecast", *given)
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert all(flag.replace("--rounds 12", "--rounds") in ran.err for flag in readings)

    standings = cli("standings", *given, "--json").json
    assert standings["questions"][0] in ran.err and f"Open: {standings['questions'][0]}" in standings["notices"]
    first, second = (cli("standings", *given, *shlex.split(flag), "--json").json for flag in readings)
    assert first["questions"] == second["questions"] == []
    assert "open" not in {fact["source"] for fact in first["basis"] + second["basis"]}
    assert any(first[key] != second[key] for key in ("players", "counts"))


def test_the_answer_moves_the_odds(cli, tmp_path):
    rows, _, readings = OPEN["a whole cycle"]
    rows.to_csv(file := tmp_path / "games.csv", index=False)
    single, double = (cli("forecast", file, *shlex.split(flag), *QUICK).json["players"][0] for flag in readings)
    assert single["p_win"] == 1 > double["p_win"]


@pytest.mark.parametrize(
    ("rows", "options", "expected"),
    [
        (in_play(match_of(1, 7, 0), 2), {}, ("match", 8, "file")),
        (all_play_all(SIX, FIRST_WINS[:9]), {}, ("round-robin", 5, "file")),
        (all_play_all(SIX, FIRST_WINS, cycles=2).head(18), {}, ("double-round-robin", 10, "inferred")),
        (all_play_all("ABCDEFGHIJKLMN", FIRST_WINS * 4), {}, ("round-robin", 13, "inferred")),
        (match_of(4, 2, 0).assign(EventRounds=12), {}, ("match", 12, "file")),
        (match_of(4, 2, 0).assign(EventRounds=12), {"rounds": 14}, ("match", 14, "given")),
        (all_play_all(SIX, FIRST_WINS), {"rules": "candidates"}, ("double-round-robin", 10, "given")),
        (two_groups(), {"format": "round-robin", "rounds": 7}, ("round-robin", 7, "given")),
    ],
)
def test_what_has_one_ordinary_reading_goes_straight_through(rows, options, expected):
    read = hp.load(rows, **options)
    assert (read.format, read.rounds, sources(read)["rounds"], read.questions) == (*expected, ())


def test_a_large_field_may_play_twice_at_blitz():
    assert "double" in asked(hp.load(all_play_all("ABCDEFGHIJKLMN", FIRST_WINS * 4), speed="blitz"))


def test_a_trfs_header_comes_before_a_preset_and_after_a_rules_file(request):
    trf = request.path.with_name("cases") / "trf-unknown-result.trf"
    found = [hp.load(trf, rules=rules) for rules in (None, "grand-swiss", {"rounds": 7})]
    assert [(each.rounds, sources(each)["rounds"]) for each in found] == [(3, "file"), (3, "file"), (7, "given")]


def test_until_it_is_answered_nobody_forfeits_and_no_game_joins_two_groups():
    assert hp.load(postponed(), format="round-robin").counts["unplayed"] == 0
    assert hp.load(two_groups(), format="round-robin").counts["pending"] == 0
    assert points_of(hp.load(two_groups(), group="G")).keys() == set("EFGH")


def test_listed_forfeits_or_a_long_absence_need_no_question():
    rows = all_play_all("ABCDEFGH", ["1/2"] * 28)
    is_his = rows.eq("A").any(axis=1) & (rows["round"] > 2)
    forfeits = rows.assign(result=rows["result"].mask(is_his, "-/+")).query("round <= 4")
    for listed in (forfeits, rows[~is_his]):
        read = hp.load(listed, format="round-robin")
        assert ("A" in read.players, read.questions) == (False, ())


def test_a_question_survives_the_trip_to_a_worker():
    (question,) = pickle.loads(pickle.dumps(hp.load(match_of(1, 1, 0)).as_read)).notices
    assert (question.about, question.kind, question.weight) == (("rounds",), "rounds", Weight.QUESTION)
    assert "how long" in question


@pytest.mark.parametrize(
    ("rows", "length"),
    [
        (match_of(0, 11, 1), 12),
        (match_of(0, 7, 4), 14),
        (match_of(1, 4, 0), None),
        (in_play(match_of(1, 5, 0), 1), None),
    ],
)
def test_looking_back_takes_the_file_as_whole_unless_the_games_say_otherwise(rows, length):
    then = hp.load(rows).after_round(3)
    assert (then.rounds, bool(then.questions), "Looking back" in " ".join(then.notices)) == (
        length,
        not length,
        bool(length),
    )


def test_a_timeline_of_a_whole_cycle_says_what_it_takes_it_for():
    timeline = hp.timeline(all_play_all("ABCD", FIRST_WINS), "base-rate", method="map", sims=10)
    assert timeline.odds[3]["A"] == 1 and "a round-robin of 3 rounds" in " ".join(timeline.notices)


ROUND_ROBIN = all_play_all(SIX, FIRST_WINS)
SEMI_FINALS = "{0} A D 0-1; {0} D A 1/2; {0} B C 1-0; {0} C B 1/2"
PHASES = {
    "a knockout called a play-off": pd.concat([ROUND_ROBIN, table(SEMI_FINALS.format("play-off"))]),
    "a knockout in more rounds": pd.concat([ROUND_ROBIN, table("6 A D 0-1; 7 D A 1/2; 6 B C 1-0; 7 C B 1/2")]),
    "a final after a Swiss": table(
        "1 A E 1-0; 1 B F 1-0; 1 C G 1-0; 1 D H 1-0; 2 A C 1-0; 2 B D 1-0; 2 E G 1-0; 2 F H 1-0; "
        "3 A B 1-0; 3 C F 1-0; 3 D E 1-0; 3 G H 1-0; 4 A B 0-1; 5 B A 1/2"
    ),
    "two time controls": all_play_all("ABCD", FIRST_WINS, cycles=2).assign(TimeControl=["1500+10"] * 6 + ["180+2"] * 6),
}


@pytest.mark.parametrize("case", PHASES)
def test_an_event_of_several_phases_is_asked_for_its_event_file(case):
    read = hp.load(PHASES[case].astype(str))
    with pytest.raises(hp.InputError, match=r"\[\[phase\]\]"):
        hp.forecast(read)
    assert hp.standings(read).table["points"].sum() >= 12


def test_so_is_one_whose_parts_the_user_has_joined():
    parts = [
        all_play_all("ABCD", FIRST_WINS, cycles).assign(event=f"Harbour {speed}")
        for speed, cycles in (("Rapid", 1), ("Blitz", 2))
    ]
    assert "How do the parts score" in asked(hp.load(pd.concat(parts), event="Rapid + Blitz"))


SEVEN = "1 A D 1-0; 1 E B 1/2; 1 C F 1-0; 2 G A 1-0; 2 B C 1/2; 2 D E 1/2; 3 C G 1/2; 3 A B 1-0; 3 F E 1/2"


def test_the_odd_one_out_of_a_swiss_had_the_bye():
    rows, ratings = table(SEVEN), {name: 2200 - 50 * at for at, name in enumerate("ABCDEFG")}
    rated = rows.assign(white_elo=rows["white"].map(ratings), black_elo=rows["black"].map(ratings))
    for read in (hp.load(rows, format="swiss", rounds=3), hp.load(rated)):
        assert (read.format, [points_of(read)[name] for name in "GFD"]) == ("swiss", [2.5, 1.5, 1.5])
    assert points_of(hp.load(rows, format="swiss", rules={"scoring": {"bye": 0.5}}))["G"] == 2


def test_but_a_leader_never_has_it():
    read = event(SEVEN + "; 4 A C 1/2; 4 B F 1/2; 4 E D 1/2", format="swiss", rounds=4)
    assert points_of(read)["G"] == 2.5 and "--absence" in asked(read)


@pytest.mark.parametrize(("absence", "status"), [(None, "open"), (0, "eliminated"), (1, "open")])
def test_a_round_that_may_have_been_won_by_default_eliminates_nobody(absence, status):
    rows = "1 A B 1-0; 1 C D 1-0; 2 A C 1-0; 2 E B 1-0; 2 F D 1/2; 3 A F 1-0; 3 E C 1-0; 3 B D 1/2"  # E has 2, and A 3
    read = event(rows, format="swiss", rounds=3, absence=absence)
    assert hp.forecast(read, hp.fit("base-rate", read, method="map"), sims=10).table["status"]["E"] == status


def drawn(rows, share):
    results = ["1/2" if at % 10 < 10 * share else ("1-0", "0-1")[at % 2] for at in range(len(rows))]
    return rows.assign(result=results, white_elo=2750, black_elo=2750)


@pytest.mark.parametrize(
    ("rounds_a_day", "draws", "speed"),
    [(9, 0.3, "blitz"), (5, 0.5, "rapid"), (1, 0.3, "classical"), (18, 0.3, "blitz"), (18, 0.7, "classical")],
)
def test_the_speed_follows_the_rounds_in_a_day(rounds_a_day, draws, speed):
    rows = drawn(all_play_all("ABCDEFGHIJ", [], cycles=2), draws)
    read = hp.load(rows.assign(date=[f"2024-03-{1 + (number - 1) // rounds_a_day:02}" for number in rows["round"]]))
    assert (read.speed, sources(read)["speed"]) == (speed, "inferred")


@pytest.mark.parametrize(
    ("control", "clock", "speed"),
    [
        ("60+1", "0:01:00", "blitz"),
        ("60+1", "", "blitz"),
        ("120+0", "0:02:00", "blitz"),
        ("120+0", "2:00:00", "classical"),
        ("60+30", "1:00:30", "classical"),
        ("", "0:03:00", "blitz"),
        ("", "0:25:00", "rapid"),
        ("", "0:00:00", "classical"),
    ],
)
def test_the_clocks_say_whether_a_time_control_counts_seconds(tmp_path, control, clock, speed):
    moves = f"1. e4 {{[%clk {clock}]}} e5" if clock else "1. e4 e5"
    assert loaded(tmp_path, games(GAMES, moves=moves, TimeControl=control)).speed == speed


def test_a_name_with_both_speeds_is_asked_about(tmp_path):
    assert "--speed blitz" in asked(loaded(tmp_path, game(*GAMES[0], Event="Harbour Rapid & Blitz"), rounds=2))


@pytest.mark.parametrize(
    ("left", "right", "winner"),
    [
        ("Černý", "Bílý", "Bob"),
        ("Sötét", "Világos", "Bob"),
        ("Siyah", "Beyaz", "Bob"),
        ("Μαύρα", "Λευκά", "Bob"),
        ("Чёрные", "Белые", "Bob"),
        ("Biały", "Czarny", "Ann"),
        ("Heim", "Gast", "Ann"),
        ("Hráč 1", "Hráč 2", "Ann"),
        ("Nyeusi", "Nyeupe", None),
    ],
)
def test_a_foreign_header_says_who_has_white_or_is_asked_about(tmp_path, left, right, winner):
    read = loaded(tmp_path, f"Kolo;{left};Výsledek;{right}\n1;Ann;1-0;Bob\n2;Bob;0-1;Ann\n", "a.csv", rounds=2)
    assert points_of(read)[winner or "Ann"] == 2 and bool(re.search("Call those", asked(read))) == (not winner)


@pytest.mark.parametrize(
    ("names", "opponent"),
    [
        (["Arden", "Brill", "Corvo", "Dunn"], 1),
        (["Zoe Arden", "Al Brill", "Cy Corvo", "Bo Dunn"], 1),
        (["D", "A", "C", "B"], 3),
    ],
)
def test_the_alphabet_is_no_seeding(tmp_path, names, opponent):
    players = ", ".join(f'"{name}" = {rating}' for name, rating in zip(names, (2780, 2450, 2500, 2770), strict=True))
    rows = loaded(tmp_path, f'rules = "world-cup"\nplayers = {{ {players} }}', "cup.toml").games
    assert set(rows["black"][rows["white"] == names[0]]) == {names[opponent]}


@pytest.mark.parametrize(("column", "written"), [("white_extra_points", "-2"), ("White extra points", "−2,0")])
def test_extra_points_need_only_one_sides_column(column, written):
    rows = table("1 A B 1-0; 2 A B 1-0; 3 B A 0-1").assign(**{column: [written, "", ""]})
    assert points_of(hp.load(rows)) == {"A": 1, "B": 0}
    with pytest.raises(hp.InputError, match="extra points 'two'"):
        hp.load(rows.assign(**{column: "two"}))


def test_a_teams_penalty_counts_in_the_table_and_in_a_forecast(shared, tmp_path):
    text = (shared / "teams/etcc-2025-open.trf").read_text()
    plain = hp.standings(loaded(tmp_path, text, "a.trf")).teams[["match_points", "game_points"]]
    read = loaded(tmp_path, f"299    -2.0  -1.5  003    1\n{text}", "a.trf")
    change = hp.standings(read).teams[plain.columns] - plain
    assert change[change.any(axis=1)].to_dict("index") == {"Armenia": {"match_points": -2, "game_points": -1.5}}
    assert hp.standings(read).teams["game-points"]["Armenia"] == plain["game_points"]["Armenia"] - 1.5
    assert hp.forecast(read, hp.fit("base-rate", read, method="map"), sims=10).table["expected_points"]["Armenia"] == 7
    assert "adjusted" not in " ".join(read.after_round(2).notices)


def test_an_event_cut_at_its_latest_round_is_still_asked_about():
    read = hp.load(all_play_all(SIX, FIRST_WINS))
    assert read.after_round(5).questions and not read.after_round(4).questions


def test_boards_missing_from_the_latest_round_are_in_play_if_they_could_turn_the_match():
    others = "; ".join(f"1 {one} {other} 1111" for one, other in ("CD", "EF", "GH", "IJ"))
    pending = [
        hp.load(boards(f"1 A B {results}; {others}"), format="swiss", rounds=1).as_ranked.counts["pending"]
        for results in ("===", "111")
    ]
    assert pending == [1, 0]


def test_a_contender_missing_from_the_last_round_with_one_other_is_still_playing():
    rows = table("1 A B 1-0; 1 C D 1-0; 1 E F 1/2; 2 A C 1/2; 2 E B 1-0; 3 A D 1/2; 3 B F 1/2")
    assert "Round 3 lists no game for 2 players" in " ".join(hp.load(rows, format="swiss", rounds=3).notices)


def test_the_first_games_of_a_known_event_are_not_its_field():
    first_two = hp.load("candidates-2022").games.head(2).assign(event="FIDE Candidates 2022")
    assert "more players than these 4" in asked(hp.load(first_two, rules="candidates"))


def test_a_bullet_clock_counts_seconds():
    assert hp.load(match_of(2, 2, 0).assign(TimeControl="60+0", Event="Club bullet")).speed == "blitz"


def test_a_flag_that_is_offered_can_be_pasted():
    question = asked(hp.load(postponed().replace("A", "O'Kelly"), format="round-robin"))
    assert shlex.split(re.search(r"--withdrawn .*?'\.", question)[0][:-1]) == ["--withdrawn", "O'Kelly"]


def test_a_length_is_kept_only_from_a_file_that_listed_it_and_has_not_outgrown_it():
    listed = hp.load(in_play(match_of(1, 5, 0), 2))
    assert hp.load(match_of(1, 5, 0)).with_length_of(listed).rounds == 6
    assert hp.load(match_of(1, 6, 0)).with_length_of(listed).questions
    final = OPEN["a final of two games"][0]
    assert hp.load(final, format="knockout").with_length_of(hp.load(final.head(4), format="knockout")).questions


def test_a_rating_from_the_careers_holds_in_games_that_are_only_simulated():
    read = hp.load(table("1 Carlsen,Magnus Caruana,Fabiano 1/2").assign(date="2021.06.01"), rounds=4)
    assert possible_games(read, read.players[:1], read.players[1:])["white_rating"].item() > 2800
