"""What the games themselves show: who is nobody, which records are one game, and which events are one."""

import pandas as pd
import pytest
from making import GAMES, all_play_all, event, game, games, loaded, points_of, table

import halfpoint as hp

ANN, BOB, CY, DI = "Arden, Ann", "Brill, Bob", "Cole, Cy", "Dunn, Di"
WHOLE = {"played": 6, "unplayed": 0, "pending": 0, "playoff": 0}
OTHER_MOVES = "1. d4 d5 2. c4"


def with_byes(name, scores=("1", "1", "1")):
    rows = table("1 A B 1-0; 1 C D ½-½; 2 E A 0-1; 2 B C 0-1; 3 D E 1-0; 3 A C ½-½").values.tolist()
    rows += [[number, who, name, score] for number, who, score in zip("123", "EDB", scores, strict=True)]
    return pd.DataFrame(rows, columns=["round", "white", "black", "result"])


@pytest.mark.parametrize("name", ["No player", "half-point bye", "Exempt", "Freilos", "- BYE -", "輪空", "szabadnap"])
def test_no_opponent_in_any_language_is_nobody(name):
    read = hp.load(with_byes(name, ("1", "½", "0")))
    assert points_of(read) == {"A": 2.5, "C": 2, "D": 2, "E": 1, "B": 0}
    assert (read.counts["played"], read.counts["unplayed"]) == (6, 3)


def test_whoever_plays_twice_in_a_round_is_nobody():
    read = event("1 A B 1-0; 1 C xx 1-0; 1 D xx 1/2-1/2; 2 B C 0-1; 2 D A 1-0")
    assert (set(read.players), read.counts["played"]) == (set("ABCD"), 3)


def test_a_name_that_only_loses_with_black_is_nobody_among_the_rated_and_otherwise_asked_about():
    rows = with_byes("zzz", ["1-0"] * 3)
    rated = rows.assign(white_elo=2000, black_elo=rows["black"].map(lambda name: None if name == "zzz" else 2000))
    assert "zzz" not in hp.load(rated).players
    assert "--alias 'zzz=bye'" in " ".join(hp.load(rows).notices)
    assert hp.load(rows, aliases={"zzz": "bye"}).counts["unplayed"] == 3


def with_an_odd_seat(name, loss=None):
    """A round-robin of five, in which the sixth seat has either colour, and loses or never has a result."""
    rows = all_play_all("ABCDEX", ["1/2"] * 15)
    for side, result in (("white", "0-1"), ("black", "1-0")):
        rows.loc[rows[side] == "X", ["result", side]] = [result if loss else "", name]
    return rows


@pytest.mark.parametrize("name", ["BYE, BYE", "Bye1", "Bye (full point)", "---", "Pause"])
def test_the_odd_seat_is_nobody(name):
    assert hp.load(with_an_odd_seat(name, loss=True)).counts == {
        "played": 10,
        "unplayed": 5,
        "pending": 0,
        "playoff": 0,
    }


def test_a_name_that_may_be_the_odd_seat_is_asked_about():
    never_plays, dummy = with_an_odd_seat("Tyhjä"), with_an_odd_seat("Dummy", loss=True)
    assert "--alias 'Tyhjä=bye'" in " ".join(hp.load(never_plays).notices)
    assert hp.load(never_plays, aliases={"Tyhjä": "bye"}).counts["pending"] == 0
    assert "--alias 'Dummy=bye'" in " ".join(hp.load(dummy.assign(white_elo=1000, black_elo=1000)).notices)
    assert "--alias" not in " ".join(hp.load(with_an_odd_seat("Novice", loss=True)).notices)


def test_a_match_has_armageddons_if_its_rules_do():
    rows = table("1 A B 1/2; 1armageddon A B 0-1; 2 B A 0-1")
    assert points_of(hp.load(rows, rules="norway-chess", format="match")) == {"A": 4, "B": 1.5}


def test_a_person_with_such_a_name_stays(tmp_path):
    assert "Frei" in hp.load(with_byes("Frei", ["1-0"] * 3).assign(black_elo=1500)).players
    assert "Dummy" in loaded(tmp_path, game(1, "Heron", "Dummy", "1-0")).players
    assert len(event("1 Master A 1-0; 1 Master B 1-0; 1 Master C 1/2").players) == 4


def test_a_lone_score_is_the_players_own_on_either_side():
    assert points_of(event("1 A B 1-0; 1 bye C 1"))["C"] == 1
    assert points_of(event("1 A B 0; 1 bye C 0"))["C"] == 1, "here every result is White's score"


@pytest.mark.parametrize(
    "heading",
    [
        game("?", "Round 2", "Cup", "*", moves=""),
        game("?", "Portrait", ANN, "*", moves="{Her best games}"),
        game("1", "Foreword", "Contents", "*", moves=""),
        game("", "Opening theory", "The Sicilian", "*", moves="1. e4 c5", Event="Notes"),
    ],
)
def test_a_chapter_heading_is_no_game(tmp_path, heading):
    read = loaded(tmp_path, games(GAMES[:2]) + heading + games(GAMES[2:]))
    assert (len(read.players), read.counts, read.format) == (4, WHOLE, "round-robin")


def test_newcomers_who_are_paired_are_no_heading(tmp_path):
    assert len(loaded(tmp_path, games(GAMES[:2]) + game(2, "Ed", "Flo", "*", moves="")).players) == 6


LONG = " ".join(f"{n}. N{file}3 N{file}6" for n, file in enumerate("abcdefgh" * 3, 1))


@pytest.mark.parametrize(
    "copy", [LONG, LONG[:30], LONG.replace("2.", "{good} $1 (2. d4 d5) 2.").replace("Nb3", "Nxb3+"), f"{LONG[:-3]}Kd7"]
)
def test_a_copy_may_be_annotated_shorter_or_slightly_wrong(tmp_path, copy):
    assert loaded(tmp_path, games(moves=LONG) + game(*GAMES[3], moves=copy)).counts == WHOLE


def test_a_game_with_other_moves_is_kept_where_no_round_is_free_for_it(tmp_path):
    read = loaded(tmp_path, games() + game(*GAMES[0], moves=OTHER_MOVES))
    assert (read.counts["played"], "two games in one round" in " ".join(read.notices)) == (7, True)


def test_a_mistyped_round_is_mended():
    rows = all_play_all("ABCDEF", ["1-0", "0-1", "1/2"] * 5)
    read = hp.load(rows.assign(round=rows["round"].mask(rows.index == 10, 2)))
    assert (read.games["round"].tolist(), read.format) == (rows["round"].tolist(), "round-robin")


def test_an_engine_match_in_round_one_is_numbered(tmp_path):
    text = "".join(game(1, *"AB"[:: -1 if n % 2 else 1], "1-0", moves=f"1. {'abcdef'[n]}4 e5") for n in range(6))
    read = loaded(tmp_path, text + text, rounds=10)
    assert (read.counts["played"], read.counts["pending"], read.after_round(4).counts["played"]) == (6, 4, 4)


THREE_LEVEL = "1 A D 1-0; 1 B C 1/2; 2 D C 0-1; 2 A B 1/2; 3 B D 1-0; 3 C A 1/2"


@pytest.mark.parametrize("sign", ["boards", "dates", "place in the file"])
def test_a_play_off_numbered_from_one_again_is_no_part_of_the_scores(sign):
    main, extra = table(THREE_LEVEL), table("1 A B 1-0; 2 B C 1-0; 3 C A 0-1")
    if sign == "boards":
        main["round"] += [".1", ".2"] * 3
    if sign == "dates":
        main["date"], extra["date"] = "2026.01.0" + main["round"], "2026.01.03"
    rows = pd.concat([main, extra])
    read = hp.load(rows if sign == "place in the file" else rows.sort_values("round", kind="stable"))
    assert (points_of(read), read.counts["playoff"]) == ({"A": 2, "B": 2, "C": 2, "D": 0}, 3)
    assert hp.standings(read).table["rank"]["A"] == 1 < hp.standings(read).table["rank"]["B"]


MATCH = [(n, *(ANN, BOB)[:: -1 if n % 2 else 1], "1/2-1/2") for n in range(1, 7)]


def classical(**tags):
    return "".join(game(*row, Date=f"2016.11.{10 + row[0]}", **tags) for row in MATCH)


def rapids(rounds=(1, 2), names=(ANN, BOB), **tags):
    rows = [(rounds[0], *names, "0-1"), (rounds[1], *names[::-1], "1-0")]
    return games(rows, **{"moves": OTHER_MOVES, "Date": "2016.11.18"} | tags)


@pytest.mark.parametrize(
    "playoff",
    [
        rapids(Event="Cup Rapid TB"),
        rapids(Event="Cup Rapid"),
        rapids(Event="Arden-Brill Tiebreaks 2016", Date="2016.??.??"),
        rapids(("7.1", "7.2"), ("Ann Arden", "Brill,B"), Event="WCh Rapid"),
        rapids(),
        rapids(Date=""),
        rapids(("7.1", "7.2")),
        rapids((7, 8)),
    ],
)
def test_a_matchs_play_off_is_found_however_it_is_tagged(tmp_path, playoff):
    (tmp_path / "a.pgn").write_text(classical()), (tmp_path / "b.pgn").write_text(playoff)
    in_one_file = loaded(tmp_path, classical() + playoff, event="Cup")
    for read in (in_one_file, hp.load([tmp_path / "a.pgn", tmp_path / "b.pgn"])):
        assert (read.counts["played"], read.counts["playoff"], read.rounds) == (6, 2, 6)
        assert hp.standings(read).table["rank"].to_dict() == {BOB: 1, ANN: 2}


def test_another_event_of_the_same_players_stays_apart_and_the_message_says_how_to_join_it(tmp_path):
    text = classical() + rapids(Event="Rematch", Date="2017.03.01")
    with pytest.raises(hp.InputError, match=r"--event 'Cup \+ Rematch'"):
        loaded(tmp_path, text)
    assert loaded(tmp_path, text, event="Cup").counts["playoff"] == 0
    assert loaded(tmp_path, text, event="Cup + Rematch").counts == WHOLE | {"playoff": 2}
    assert loaded(tmp_path, classical() + rapids(Event="Rapid TB 1"), event="rapid tb").counts["played"] == 2


def test_a_second_cycle_under_its_own_tag_can_be_joined(tmp_path):
    second = games([(number, black, white, result) for number, white, black, result in GAMES], Event="Return")
    read = loaded(tmp_path, games() + second, event="Cup + Return")
    assert (read.format, read.counts["played"], read.reached) == ("double-round-robin", 12, 6)


@pytest.mark.parametrize(("tag", "renumber"), [("Armageddon Cup 2026", 0), ("Cup Armageddon", 10), ("Cup", 0)])
def test_armageddons_in_a_file_of_their_own_score(tmp_path, tag, renumber):
    draws = [(n + renumber, white, black, "1-0") for n, white, black, result in GAMES if result == "1/2-1/2"]
    (
        (tmp_path / "a.pgn").write_text(games()),
        (tmp_path / "b.pgn").write_text(games(draws, moves=OTHER_MOVES, Event=tag)),
    )
    for files in ("ab", "ba"):
        read = hp.load([tmp_path / f"{name}.pgn" for name in files], rules="norway-chess")
        assert points_of(read) == {ANN: 5.5, BOB: 5.5, CY: 3.5, DI: 1.5}


def test_nobody_withdraws_from_a_file_of_armageddons(tmp_path):
    some = all_play_all("ABCDEF", ["1-0"] * 15).drop([9, 12]).values.tolist()
    read = loaded(tmp_path, games(some, Event="Armageddon"), format="round-robin")
    assert (len(read.players), read.counts["unplayed"]) == (6, 0)


def test_one_half_move_is_no_forfeit_where_no_game_has_more(tmp_path):
    assert loaded(tmp_path, games(moves="1. e4")).counts == WHOLE
    with_comment = game(*GAMES[0], moves="1. e4 {Black came at e5 o'clock}") + games(GAMES[1:])
    assert loaded(tmp_path, with_comment).counts["unplayed"] == 1


def rated(first):
    rows = all_play_all("ABCD", ["1-0"] * 6)
    ratings = {"A": first, "B": 2000, "C": 2100, "D": 1900}
    return rows.assign(white_elo=rows["white"].map(ratings), black_elo=rows["black"].map(ratings))


def test_a_rating_with_a_digit_too_many_or_too_few_names_its_player():
    with pytest.raises(hp.InputError, match="A has 21000"):
        hp.load(rated(21000))
    assert ["A at 210" in " ".join(hp.load(rated(first)).notices) for first in (210, 2100)] == [True, False]


def test_columns_that_look_like_ratings_are_reported():
    rows = rated(2100).rename(columns={"white_elo": "w_grade", "black_elo": "b_grade"}).assign(year=2024)
    assert "not read as such: w_grade, b_grade." in " ".join(hp.load(rows).notices)


def test_a_message_names_the_first_few_bad_records():
    with pytest.raises(hp.InputError, match=r"row 1: .*'won'; .*row 2: .*row 4: .*; and 2 more"):
        hp.load(all_play_all("ABCD", ["won"] * 6))


def test_an_event_file_may_rate_only_some_players(tmp_path):
    all_play_all(["Ann", "Bob", "Cy", "Di"], ["1-0"] * 6).to_csv(tmp_path / "games.csv", index=False)
    read = loaded(tmp_path, 'version = "1"\ngames = "games.csv"\nplayers = { Ann = 2100, Cy = 1900 }', "e.toml")
    assert read.ratings.fillna(0).to_dict() == {"Ann": 2100, "Cy": 1900, "Bob": 0, "Di": 0}
    with pytest.raises(hp.InputError, match="It lists Anne, who"):
        loaded(tmp_path, 'games = "games.csv"\nplayers = { Anne = 2100, Cy = 1900 }', "e.toml")


def test_a_play_offs_ratings_are_rapid_ones_and_known_only_once_it_is_played():
    rows = table("1.1 A B 1/2; 1.2 B A 1/2; 1.3 A B 1/2; 1.4 B A 1/2; 1.5 A B 1-0; 1.6 B A 0-1")
    rows = rows.assign(white_elo=[2700, 2600, 2500, 2650, 2500, 2650], black_elo=[2600, 2700, 2650, 2500, 2650, 2500])
    read = hp.load(rows, rules="world-cup")
    assert read.after_round(1).ratings.to_dict() == {"A": 2700, "B": 2600}
    assert (dict(read.rapid_ratings), dict(read.after_round(0).rapid_ratings)) == ({"A": 2500, "B": 2650}, {})


@pytest.mark.parametrize("result", ["*", "forfeit"])
def test_the_odd_seat_of_a_berger_table_is_nobody_with_either_colour(tmp_path, result):
    def record(number, white, black, _):
        if "BOŞ" not in (white, black):
            return game(number, white, black, "1/2-1/2")
        return game(number, white, black, "*" if result == "*" else "0-1" if white == "BOŞ" else "1-0", moves="")

    rows = all_play_all(["A", "B", "BOŞ", "C", "D", "E"], []).values.tolist()
    read = loaded(tmp_path, "".join(record(*row) for row in rows))
    assert (sorted(read.players), read.counts["played"], read.counts["pending"]) == (list("ABCDE"), 10, 0)


def test_an_unrated_newcomer_stays_where_results_are_one_number():
    rows = table("1 A B 0.5; 1 C Flo 1").assign(white_elo=2000, black_elo=[2000, None])
    assert hp.load(rows).counts["played"] == 2


def test_a_round_far_past_the_end_is_mended():
    rows = all_play_all("ABCDEF", ["1-0", "0-1", "1/2"] * 5)
    assert (
        hp.load(rows.assign(round=rows["round"].mask(rows.index == 7, 31)))
        .games["round"]
        .equals(hp.load(rows).games["round"])
    )


def test_faster_games_never_fill_the_gaps_of_a_slower_event(tmp_path):
    with pytest.raises(hp.InputError, match="2 events"):
        loaded(tmp_path, games(GAMES[:4]) + games(GAMES[4:], Event="Cup Blitz"))


@pytest.mark.parametrize(
    "other", [rapids(Event="Rapid TB", Date="2017.11.18"), game(1, BOB, ANN, "1-0", Event="Cup B")]
)
def test_games_of_another_year_or_of_a_full_round_are_another_event(tmp_path, other):
    with pytest.raises(hp.InputError, match="2 events"):
        loaded(tmp_path, classical() + other)


def test_nobody_has_withdrawn_where_many_games_are_missing():
    rows = all_play_all("ABCDEFGH", ["1-0"] * 28)
    some = rows[((rows["white"] != "A") | (rows["round"] < 4)) & ((rows.index % 4 < 2) | (rows["round"] == 7))]
    assert (
        hp.load(some, format="round-robin").counts["unplayed"] == 0
        and "A" in hp.load(some, format="round-robin").players
    )


def test_a_long_match_counts_the_draws_whose_armageddon_was_won():
    draws = table(";".join(f"{number} {'Ann Bob' if number % 2 else 'Bob Ann'} 1/2" for number in range(1, 27)))
    armageddons = draws.assign(result=["1-0", "0-1"] * 13, round=draws["round"] + " armageddon")
    standings = hp.standings(hp.load(pd.concat([draws, armageddons]), rules="norway-chess", format="match"))
    assert standings.table["points"].tolist() == [39, 26]
    assert standings.crosstable.to_numpy().tolist() == [["", "+0 =26 -0"], ["+0 =26 -0", ""]]


@pytest.mark.parametrize(("rounds", "kept"), [(1, 2870), (2, 2700)])
def test_later_ratings_overrule_a_first_one_only_if_it_stands_alone_and_never_in_an_earlier_round(rounds, kept):
    rows = table(";".join(f"{n} A B 1/2" for n in range(1, 7)))
    rows = rows.assign(white_elo=[2700] * rounds + [2870] * (6 - rounds), black_elo=2700)
    whole = hp.load(rows, rounds=6)
    assert (whole.games["white_rating"][0], whole.after_round(rounds).ratings["A"]) == (kept, 2700)
