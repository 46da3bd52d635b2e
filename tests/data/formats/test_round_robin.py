import random

import pandas as pd
import pytest
from making import all_play_all, event

import halfpoint as hp
from halfpoint.data.formats import berger


def test_the_berger_table_is_fides():
    rounds = berger.table(8)
    assert {pair for pair in rounds if rounds[pair] == 1} == {(1, 8), (2, 7), (3, 6), (4, 5)}
    assert {pair for pair in rounds if rounds[pair] == 2} == {(8, 5), (6, 4), (7, 3), (1, 2)}


@pytest.mark.parametrize("players", [5, 6, 9, 14])
def test_two_rounds_give_the_whole_berger_schedule(players):
    names = random.Random(players).sample([f"P{n}" for n in range(players)], players)
    pairs = berger.table(players + players % 2).items()
    whole = {(r, names[a - 1], names[b - 1]) for (a, b), r in pairs if max(a, b) <= players}
    played = pd.DataFrame(sorted(game for game in whole if game[0] <= 2), columns=["round", "white", "black"])
    games = hp.load(played.assign(result="1-0"), format="round-robin").games
    assert set(games[["round", "white", "black"]].itertuples(index=False)) == whole


def test_colours_are_left_undrawn_where_no_table_fits():
    read = hp.load(all_play_all("ABCDEF", ["1-0"] * 9).head(9), format="round-robin")
    assert read.games.query("status == 'pending'")["colours_known"].tolist() == [False] * 6
    assert "drawn in each simulation" in read.notices[0]


def test_a_gap_in_a_past_round_is_reported_without_a_table():
    games = all_play_all("ABCDEF", ["1-0"] * 15)
    assert "in round 2" in hp.load(games.drop(4)).notices[-1]


def test_a_format_that_the_games_contradict_is_refused():
    with pytest.raises(hp.InputError, match="meet 2 times"):
        event("1 A B 1-0; 2 B A 1-0; 3 A C 1-0", format="round-robin")


EVENT_FILE = """
name = "Club cup"
format = "double-round-robin"
players = [{ name = "Lee, Ann", rating = 2100 }, { name = "Bob", rating = 1900 }, "Cy"]
[aliases]
Robert = "Bob"
"""


def test_an_event_file_before_and_after_the_first_game(tmp_path):
    file = tmp_path / "cup.toml"
    file.write_text(EVENT_FILE)
    before = hp.load(file)
    assert (before.name, before.counts["pending"], before.ratings["Bob"]) == ("Club cup", 6, 1900)
    assert hp.forecast(before, hp.fit("base-rate", before, method="map")).table["p_win"].sum() == pytest.approx(1)

    file.write_text('games = "games.csv"\n' + EVENT_FILE)
    (tmp_path / "games.csv").write_text("white,black,result\nAnn Lee,Robert,1-0\n")
    assert hp.load(file).games.iloc[0][["white", "black", "white_rating"]].tolist() == ["Lee, Ann", "Bob", 2100]
    (tmp_path / "games.csv").write_text("white,black,result\nAnn Lee,Zed,1-0\n")
    with pytest.raises(hp.InputError, match="event file lacks: Zed"):
        hp.load(file)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format", "fromat", "Did you mean 'format'"),
        ("2100", '"high"', "rating must be"),
        ('"Cy"', "Cy", "not valid TOML"),
    ],
)
def test_a_faulty_event_file_is_explained(tmp_path, old, new, cause):
    (tmp_path / "cup.toml").write_text(EVENT_FILE.replace(old, new))
    with pytest.raises(hp.InputError, match=cause):
        hp.load(tmp_path / "cup.toml")


@pytest.mark.parametrize(
    "options", [{"withdrawal": "forfeit", "format": "round-robin"}, {"format": "swiss", "rounds": 2}]
)
def test_two_who_have_both_withdrawn_both_lose_their_game(options):
    games = event("1 A B 1-0; 1 C D 1-0; 2 A C *; 2 B D *", withdrawn=["B", "D"], **options).games
    assert games.query("white == 'B' and black == 'D'")[["result", "status"]].values.tolist() == [["0-0", "unplayed"]]
