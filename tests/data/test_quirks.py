"""Each producer's quirks: first in small invented files, which never skip, and then in real ones."""

from pathlib import Path

import pandas as pd
import pytest
from making import GAMES, POINTS, game, games

import halfpoint as hp

CASES = Path(__file__).with_name("cases")


def check_reading(path, players, counts, points, notice):
    """`counts` are of played, unplayed, pending and play-off games. `points` are by a part of the name."""
    found = hp.standings(hp.load(path)).to_dict()
    assert (len(found["players"]), tuple(found["counts"].values())) == (players, counts)
    for part, expected in points.items():
        assert [player["points"] for player in found["players"] if part in player["name"]] == [expected]
    assert notice in " ".join(found["notices"])


def as_lichess(number, white, black, result):
    """The round is only in the Event tag, and from round 2 the names come given name first."""
    white, black = (" ".join(name.split(", ")[::-1]) if number > 1 else name for name in (white, black))
    return game("", white, black, result, Event=f"Round {number}: {white} - {black}")


def with_armageddon_rounds():
    """Each round is followed by one that holds its drawn games again, which White wins."""
    classical = [(2 * number - 1, *rest) for number, *rest in GAMES]
    again = [(number + 1, white, black, "1-0") for number, white, black, result in classical if result == "1/2-1/2"]
    return games(sorted(classical + again))


PLAYOFF = [(4, "Arden, Ann", "Brill, Bob", "1/2-1/2"), (5, "Brill, Bob", "Arden, Ann", "1-0")]
FORFEITS = games(GAMES[:4]) + game(*GAMES[4], moves="") + game(*GAMES[5])
FIFTH_LEAVES = "1 A B 1-0; 1 C D 1/2; 1 E F 0-1; 2 B C 1/2; 2 D E 1-0; 3 A C 1-0; 3 B E 1/2; 4 D A 0-1; 4 C E 1-0"
ENGINES = [(1 + n // 2, *("Heron", "Ibis")[:: -1 if n % 2 else 1], "1-0" if n < 4 else "*") for n in range(6)]
CUP = [("1.1", "A", "B", "1-0"), ("1.2", "B", "A", "0-1"), ("1.1", "C", "D", "0-1"), ("1.2", "D", "C", "1/2-1/2")]

# the text; players; played, unplayed, pending and play-off games; some points; a notice
TWINS = {
    "round and board": (
        games((f"{row[0]}.{at + 1}", *row[1:]) for at, row in enumerate(GAMES)),
        4,
        (6, 0, 0, 0),
        POINTS,
        "",
    ),
    "two spellings": (
        "".join(as_lichess(*row) for row in GAMES),
        4,
        (6, 0, 0, 0),
        POINTS,
        "'Ann Arden' into 'Arden, Ann'",
    ),
    "a missing game": (games(GAMES[:1] + GAMES[2:]), 4, (5, 0, 1, 0), {"Brill": 1.5}, "Brill, Bob in round 1"),
    "live": (games(GAMES[:4]) + games((*row[:3], "*") for row in GAMES[4:]), 4, (4, 0, 2, 0), {"Arden": 1.5}, ""),
    "a moveless loss": (FORFEITS, 4, (5, 1, 0, 0), POINTS, "1 forfeit"),
    "a repeat": (games() + game(*GAMES[2]), 4, (6, 0, 0, 0), POINTS, "1 duplicate"),
    "a play-off": (games() + games(PLAYOFF), 4, (6, 0, 0, 2), POINTS, "2 play-off"),
    "armageddon rounds": (with_armageddon_rounds(), 4, (6, 0, 0, 4), POINTS, "4 armageddon"),
    "a withdrawal": (
        games(row.split() for row in f"{FIFTH_LEAVES}; 5 B D 1/2; 5 E A 1/2".split(";")),
        5,
        (10, 0, 0, 0),
        {"A": 3.5, "E": 1},
        "F seems",
    ),
    "an engine match": (games(ENGINES), 2, (4, 0, 2, 0), {"Heron": 2}, ""),
    "a cup with byes": (
        games(CUP + [("1.1", name, "bye", "1-0") for name in "EF"]),
        6,
        (4, 2, 0, 0),
        {"A": 2},
        "2 byes",
    ),
}


@pytest.mark.parametrize("quirk", TWINS)
def test_the_right_reading(tmp_path, quirk):
    text, *reading = TWINS[quirk]
    (tmp_path / "games.pgn").write_text(text)
    check_reading(tmp_path / "games.pgn", *reading)


# Written after faults that were reported in other chess software.
FAULTS = {
    "double-forfeit.pgn": (6, (0, 2, 1, 0), {"Cy": 0.5, "Ann": 0, "Di": 0}, ""),
    "forfeit.pgn": (2, (1, 1, 0, 0), {"Ann": 1.5, "Bob": 0.5}, ""),
    "comment-then-blank-line.pgn": (4, (1, 1, 0, 0), {"Bob": 1}, ""),
    "no-blank-line.pgn": (4, (2, 0, 0, 0), {"Di": 1}, ""),
    "accents.pgn": (2, (2, 0, 0, 0), {"Blübaum": 1.5, "Kvaløy": 0.5}, "Kvaloy"),
    "near-names.csv": (4, (4, 0, 0, 0), {"Hao": 2, "Anna": 1.5, "Mariya": 0.5, "Yue": 0}, ""),
    "bye.pgn": (3, (1, 1, 0, 0), {"Ann": 1, "Cy": 1, "Ola": 0}, ""),
    "spreadsheet-cp1252.csv": (4, (3, 1, 2, 0), {"Müller": 1.5, "Novák": 1, "Roux": 1, "Åsa": 0.5}, "1252"),
    "not-paired.csv": (8, (9, 6, 0, 0), {"Arden": 2.5, "Brill": 2.5, "Hollis": 0.5, "Garro": 0}, "6 byes"),
    "pairing-sheet-swiss.csv": (7, (5, 4, 0, 0), {"Cy": 2, "Gus": 0.5, "Flo": 0, "Ed": 1}, "from its headings"),
    "pairing-sheet-names.csv": (4, (2, 2, 2, 0), {"Lee": 2, "Novak": 1.5}, "from its headings"),
    "round-headings.csv": (6, (15, 0, 0, 0), {"Arden": 5}, "from its headings"),
    "round-once.csv": (4, (6, 0, 0, 0), {"Cy": 2.5}, "the round above"),
    "crosstable.csv": (6, (9, 0, 0, 0), {"Arden": 2.5, "Corvo": 1.5, "Eskel": 1, "Falk": 0.5}, ""),
    "lichess.ndjson": (2, (2, 0, 0, 0), {"ann": 1.5}, ""),
    "chesscom.json": (2, (2, 0, 0, 0), {"ann": 1}, "after the game"),
    "tiebreak-event.pgn": (2, (4, 0, 0, 2), {"Brill": 2}, "as the play-off"),
    "stray-event.pgn": (4, (6, 0, 0, 0), {"Arden": 3}, "as part of"),
    "knockout-lengths.pgn": (8, (21, 0, 0, 4), {"Arden": 7.5}, "[2, 4, 6]"),
    "false-duplicate.pgn": (4, (24, 0, 0, 0), {"Arden": 12}, "in round 1 to round 7"),
    "all-round-one.pgn": (3, (8, 0, 0, 0), {"Heron": 7}, "no rounds"),
    "heading-records.pgn": (4, (6, 0, 0, 0), {"Arden": 3}, "1 heading"),
    "odd-round.pgn": (2, (4, 0, 0, 0), {"Arden": 3}, ""),
    "one-move-forfeit.pgn": (2, (3, 1, 0, 0), {"Arden": 3}, "1 forfeit"),
    "armageddon-only.pgn": (4, (8, 0, 0, 0), {"Dunmore": 1}, "all armageddon"),
    "trf-spare-round.trf": (5, (4, 2, 0, 0), {"Arden": 2}, ""),
    "trf-unknown-result.trf": (5, (3, 2, 1, 0), {"Arden": 1}, ""),
    "trf-dummy-player.trf": (4, (4, 0, 0, 0), {"Arden": 2}, ""),
    "trf-team-bye.trf": (4, (4, 0, 0, 0), {"Arden": 2}, "team event"),
}


@pytest.mark.parametrize("file", FAULTS)
def test_the_faults_of_other_software_are_not_ours(file):
    check_reading(CASES / file, *FAULTS[file])


def test_armageddon_rounds_score_under_their_rules(tmp_path):
    (tmp_path / "games.pgn").write_text(with_armageddon_rounds())
    table = hp.standings(hp.load(tmp_path / "games.pgn", rules="norway-chess")).table
    assert table["points"].sort_index().tolist() == [3 + 1.5 + 1, 1.5 + 1 + 3, 1 + 1 + 1.5, 0 + 1.5 + 0]


def test_several_events_are_listed(tmp_path):
    (tmp_path / "week.pgn").write_text(games() + games(ENGINES, Event="Cup of Engines") + games(CUP, Event="Open"))
    with pytest.raises(hp.InputError, match=r"3 events.*'Open' \(4 games\).*--event"):
        hp.load(tmp_path / "week.pgn")
    with pytest.raises(hp.InputError, match="fits 2"):
        hp.load(tmp_path / "week.pgn", event="cu")
    assert [len(hp.load(tmp_path / "week.pgn", event=name).players) for name in ("cup", "engines", "*")] == [4, 2, 10]


def test_an_unsettled_shape_is_asked_for(cli, tmp_path):
    (tmp_path / "games.pgn").write_text(games(GAMES[:4]))
    assert "--format" in cli("forecast", tmp_path / "games.pgn").err
    found = cli(
        "forecast", tmp_path / "games.pgn", "--rules", "candidates", "--method", "map", "--sims", 9, "--json"
    ).json
    assert len(found["games"]) == 8
    standings = hp.standings(hp.load(tmp_path / "games.pgn", rules="candidates"))
    assert set(standings.notices) <= set(found["notices"])


def test_two_tie_breaks_may_name_different_winners():
    def ranked(tiebreak):
        return hp.standings(hp.load(CASES / "direct-encounter-or-sb.csv", rules={"tiebreaks": [tiebreak]})).table

    assert ranked("direct-encounter").index[0] == "A"
    assert ranked("sonneborn-berger")["sonneborn-berger"].head(2).to_dict() == {"B": 7.5, "A": 7.25}


def test_a_playoff_follows_the_leaders_under_the_events_own_scoring():
    """Ann and Bob are level on 3-1-0 points, though Bob is ahead in half-points."""
    wins = [(1, "Ann", "Di"), (2, "Ann", "Cy"), (3, "Ed", "Ann"), (4, "Bob", "Ann"), (6, "Ann", "Bob")]
    draws = [(1, "Bob", "Cy"), (2, "Di", "Ed"), (3, "Bob", "Di"), (4, "Cy", "Ed"), (5, "Cy", "Di"), (5, "Bob", "Ed")]
    rows = [(*each, "1-0") for each in wins] + [(*each, "1/2-1/2") for each in draws]
    games = pd.DataFrame(sorted(rows), columns=["round", "white", "black", "result"])
    event = hp.load(games, format="round-robin", rules={"scoring": {"win": 3, "draw": 1}})
    assert event.counts["playoff"] == 1


# players; played, unplayed, pending and play-off games; some points; a notice
READINGS = {
    "wild/twic_candidates_2022.pgn": (8, (56, 0, 0, 0), {"Nepo": 9.5}, ""),
    "wild/lichess_candidates_2022.pgn": (8, (56, 0, 0, 0), {"Nepo": 9.5}, "'Liren Ding' into 'Ding, Liren'"),
    "wild/twic_candidates_2022_after_round5.pgn": (8, (20, 0, 36, 0), {"Nepo": 3.5}, ""),
    "wild/pgnmentor_candidates_2022_55_games.pgn": (8, (55, 0, 1, 0), {}, "Nakamura,Hi in round 12"),
    "wild/chesscom_tata_2026_live.pgn": (14, (49, 0, 42, 0), {"Abdusattorov": 5.5}, ""),
    "wild/twic_wijk_2022_forfeits.pgn": (14, (87, 4, 0, 0), {"Carlsen": 9.5}, "4 forfeits"),
    "wild/pgnmentor_wijk_2006_duplicate.pgn": (14, (91, 0, 0, 0), {"Anand": 9, "Topalov": 9}, "1 duplicate"),
    "wild/pgnmentor_wijk_2021_playoff.pgn": (14, (91, 0, 0, 3), {"Foreest": 8.5, "Giri": 8.5}, "3 play-off"),
    "wild/pgnmentor_norway_2018_withdrawal.pgn": (9, (36, 0, 0, 0), {"Caruana": 5}, "Ding Liren seems"),
    "wild/lichess_norway_2023_armageddon.pgn": (10, (45, 0, 0, 29), {}, "29 armageddon"),
    "wild/cutechess_sprt.pgn": (2, (80, 3, 27, 0), {}, ""),
    "wild/lichess_womens_world_rapid_2024_swiss.pgn": (110, (605, 0, 0, 0), {"Koneru": 8.5}, ""),
    "wild/chesscom_world_cup_2025_byes.pgn": (206, (149, 57, 0, 0), {}, "50 byes"),
    "wild/chessforge_world_cup_2025_tags.pgn": (206, (412, 50, 0, 255), {"Sindarov": 9.5}, "The world-cup rules"),
}


@pytest.mark.parametrize("file", READINGS)
def test_real_files_are_read_rightly(shared, file):
    check_reading(shared / file, *READINGS[file])


@pytest.mark.long
def test_a_real_weeks_events_are_listed(shared):
    file = shared / "wild/twic_weekly_multi_event.pgn"
    with pytest.raises(hp.InputError, match=r"5 events.*Chebanenko Memorial' \(45 games\).*--event"):
        hp.load(file)
    with pytest.raises(hp.InputError, match="fits 2"):
        hp.load(file, event="lindores")
    sizes = {"cheban": 45, "prelim": 66, "final 8": 24, "not a gm": 20, "blitz": 77, "*": 232}
    assert {name: len(hp.load(file, event=name).games) for name in sizes} == sizes


def test_berger_tables_predict_real_schedules(shared):
    whole = hp.load(shared / "events/round-robin/candidates-2022.csv").games
    rebuilt = hp.load(whole[whole["round"] <= 7], format="double-round-robin").games
    columns = ["round", "white", "black"]
    assert set(rebuilt[columns].itertuples(index=False)) == set(whole[columns].itertuples(index=False))


def test_the_world_cups_rapid_ratings_stay_rapid(shared):
    cup = hp.load(shared / "wild/chessforge_world_cup_2025_tags.pgn", rules="world-cup")
    for then in (cup, cup.after_round(4), cup.after_round(6)):
        assert (then.ratings["Esipenko, Andrey"], then.rapid_ratings["Esipenko, Andrey"]) == (2681, 2626)


def test_norways_two_files_are_one_event(shared):
    files = sorted(shared.glob("wild/pgntours_norway_2025_*.zip"))
    points = hp.standings(hp.load(files, rules="norway-chess")).table["points"]
    assert points[["Carlsen, Magnus", "Caruana, Fabiano", "Wei, Yi"]].tolist() == [16, 15.5, 9.5]


def test_the_grand_swiss_of_2021_has_its_own_tie_breaks(shared):
    table = hp.standings(hp.load(shared / "events/swiss/grand-swiss-2021.csv", rules="grand-swiss")).table
    assert [name.partition(",")[0] for name in table.index[:3]] == ["Firouzja", "Caruana", "Oparin"]
    assert table["split_by"].iloc[1] == "buchholz-cut-1"
