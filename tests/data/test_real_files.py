"""Files as their producers wrote them. `test_quirks.py` has a small twin of each."""

import pytest
from making import check_reading

import halfpoint as hp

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
def test_the_right_reading(shared, cli, file):
    check_reading(cli, shared / file, *READINGS[file])


def test_an_unsettled_shape_is_asked_for(shared, cli, tmp_path):
    text = (shared / "wild/twic_candidates_2022_after_round5.pgn").read_text()
    (file := tmp_path / "games.pgn").write_text(text.replace("FIDE Candidates 2022", "Harbour Masters"))
    assert "--format" in cli("forecast", file).err
    for option in (("--format", "double-round-robin"), ("--rules", "candidates")):
        found = cli("forecast", file, *option, "--method", "map", "--sims", 100, "--json").json
        assert len(found["games"]) == 36
        assert set(cli("standings", file, *option, "--json").json["notices"]) <= set(found["notices"])


def test_several_events_are_listed(shared):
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
