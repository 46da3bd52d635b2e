"""A table of names and ratings is an event before its pairings."""

import pytest
from making import as_workbook, loaded

import halfpoint as hp

RATINGS = {"Brill, Bob": 2400, "Arden, Ann": 2500, "Dunn, Di": 2200, "Cole, Cy": 2300}
CSV = "name,rating\n" + "".join(f'"{name}",{rating}\n' for name, rating in RATINGS.items())
PAGE = (
    "<h2>Club Open 2026</h2><h2>Starting rank</h2><table class='CRs1'>"
    "<tr><th>No.</th><th></th><th>Name</th><th>FideID</th><th>FED</th><th>Rtg</th><th>Club/City</th></tr>"
    + "".join(
        f"<tr><td>{at}</td><td>FM</td><td><a href='x'>{name}</a></td><td>12345{at}</td>"
        f"<td>NED</td><td>{rating}</td><td></td></tr>"
        for at, (name, rating) in enumerate(RATINGS.items(), 1)
    )
    + "</table>"
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.csv", CSV),
        ("list.xlsx", as_workbook([["Player", "Elo"], *map(list, RATINGS.items())])),
        ("list.html", PAGE),
    ],
    ids=["csv", "workbook", "page"],
)
def test_each_kind_of_file_gives_the_players_and_all_their_games(tmp_path, name, content):
    event = loaded(tmp_path, content, name, format="double-round-robin")
    assert event.ratings.to_dict() == RATINGS
    assert event.counts["pending"] == 12


@pytest.mark.parametrize(
    ("name", "content", "meets_ann"),
    [
        ("list.csv", CSV, "Dunn, Di"),
        ("seeds.csv", 'Seed,Name,Rating\n1,"Arden, Ann",2000\n2,B,2100\n3,C,2200\n4,D,2300\n', "D"),
    ],
)
def test_a_knockout_is_seeded_by_rating_unless_the_list_has_seeds(tmp_path, name, content, meets_ann):
    games = loaded(tmp_path, content, name, format="knockout").games
    assert set(games.loc[games["white"] == "Arden, Ann", "black"]) == {meets_ann}


def test_a_known_name_gives_the_format_and_the_phases(tmp_path):
    field = "name,rating\n" + "".join(f"Player {letter},2750\n" for letter in "ABCDEFGHIJKLMNOP")
    ten = "".join(field.splitlines(keepends=True)[:11])
    assert loaded(tmp_path, ten, "list.csv", event="Superbet Rapid and Blitz 2025").counts["pending"] == 135
    pools = loaded(tmp_path, field, "list.csv", event="FIDE Grand Prix 2022").phases[0].groups
    assert pools[0].players == tuple(f"Player {letter}" for letter in "AHIP")


def test_a_list_with_no_format_is_asked_about(tmp_path):
    with pytest.raises(hp.InputError, match=r"These entries.*--format"):
        hp.forecast(loaded(tmp_path, CSV, "list.csv"))


def test_a_name_that_is_listed_twice_is_refused(tmp_path):
    with pytest.raises(hp.InputError, match="lists Cole, Cy twice"):
        loaded(tmp_path, CSV + '"Cole, Cy",2310\n', "list.csv")


def test_a_national_rating_that_goes_unused_is_named(tmp_path):
    content = "Name,EloI,EloN\nAnn,2300,2280\nBob,0,2130\nCy,0,0\n"
    notices = loaded(tmp_path, content, "list.csv", format="round-robin").notices
    assert any("no EloI for Bob, and" in each and "rating=EloN" in each for each in notices)
    assert loaded(tmp_path, content, "list.csv", columns={"rating": "EloN"}).ratings["Bob"] == 2130


def test_sections_are_one_field_only_on_request(tmp_path):
    content = "Name,Rating,Section\nAnn,2300,A\nBob,2200,A\nCy,2100,A\nDi,2000,B\nEd,1900,B\nFay,1800,B\n"

    def read(**options):
        return loaded(tmp_path, content, "list.csv", format="round-robin", **options)

    assert "3 with Ann, 3 with Di" in " ".join(read().questions)
    assert (read(group="Ed").players, read(group="*").counts["pending"]) == (("Di", "Ed", "Fay"), 15)
