"""Files as clubs and leagues save them: each small case, and others of its kind."""

import re
from functools import cache
from pathlib import Path

import pandas as pd
import pytest
from making import RESULTS, KnownOdds, all_play_all, as_workbook, game, loaded, match_of, points_of, simulate

import halfpoint as hp
from halfpoint.data.reading.cells import parse_rating, parse_result

CASES = Path(__file__).with_name("cases")
FOUR = {"Arden": 2.5, "Corvo": 2, "Brill": 1.5, "Dunmore": 0}
LEAGUE = {"Brook": [5, 4], "Avon": [4, 4.5], "Dale": [2, 2], "Cliff": [1, 1.5]}
# Those of its counts that are not 0; and some players' points, in the order of their ranks.
LISTED = {
    "playoff-of-some.pgn": ("15 played 2 playoff", {"Arden": 4.5, "Corvo": 3, "Brill": 3}),
    "playoff-for-second.pgn": ("15 played 2 playoff", {"Arden": 4.5, "Corvo": 3, "Brill": 3}),
    "tiebreaks-as-rounds.pgn": ("6 played 2 playoff", {"Brill": 2.5, "Arden": 2}),
    "long-level-final.pgn": ("10 played 2 playoff", {"Brill": 4.5, "Arden": 4}),
    "bye-empty-name.pgn": ("9 played 3 unplayed", {"Fenwick": 1.5, "Eskel": 1, "Garro": 1}),
    "bye-no-result.csv": ("9 played 3 unplayed", {"Eskel": 1, "Fenwick": 1, "Garro": 1}),
    "bye-splits-name.csv": ("9 played 3 unplayed", {"Fenwick": 1.5, "Eskel": 1, "Garro": 1}),
    "team-bye-over-boards.csv": ("8 played", {"Brill": 2}),
    "one-move-in-table.csv": ("5 played 1 unplayed", FOUR),
    "pgn-variants.pgn": ("4 played", {"ardenm": 2.5}),
    "name-with-extras.html": ("6 played", FOUR),
    "stage-in-event-tag.pgn": ("14 played", {"Eskel": 4.5, "Brill": 4}),
    "event-per-match.pgn": ("12 played", {"Brill": 2.5}),
    "team-boards-page.html": ("12 played", {"Brill": 2.5}),
    "two-part-cells.html": ("9 played 3 unplayed", {"Arden": 2.5, "Brill": 2, "Fenwick": 1.5, "Eskel": 1, "Garro": 1}),
    "cell-spellings.csv": ("9 played", {"Arden": 2.5, "Brill": 2, "Fenwick": 2, "Corvo": 1.5, "Dunmore": 0.5}),
    "pairings-not-found.csv": ("6 played", FOUR),
    "two-score-columns.csv": ("6 played", FOUR),
    "markdown-rule.md": ("6 played", FOUR),
    "pending-as-dots.csv": ("3 played 3 pending", {"Corvo": 1.5, "Arden": 1}),
    "word-taken-for-date.csv": ("3 played 3 unplayed", {"Corvo": 2.5, "Arden": 2, "Brill": 1.5}),
    "starred-rating.csv": ("6 played", FOUR),
    "unusual-ending.pgn": ("6 played", FOUR),
    "clock-taken-for-rating.pgn": ("6 played", FOUR),
}


def counts_of(event):
    return " ".join(f"{count} {status}" for status, count in event.counts.items() if count)


def surnames(event):
    return {name.partition(",")[0]: points for name, points in points_of(event).items()}


def teams_of(event):
    return hp.standings(event).teams[["match_points", "game_points"]].T.to_dict("list")


def edited(folder, name, *changes, as_file="", **options):
    text = (CASES / name).read_text("utf-8")
    for old, new in changes:
        text, count = re.subn(old, new, text)
        assert count, old
    return loaded(folder, text, as_file or name, **options)


@pytest.mark.parametrize("name", LISTED)
def test_each_case(name):
    event, (counts, points) = hp.load(CASES / name), LISTED[name]
    assert counts_of(event) == counts
    assert [each for each in surnames(event).items() if each[0] in points] == list(points.items())
    assert not [
        notice for notice in event.notices if re.search("cut short|look like ratings|Skipped|totals differ", notice)
    ]


@pytest.mark.parametrize("name", ["event-per-match.pgn", "team-boards-page.html", "team-scores-page.html"])
def test_the_league(name):
    assert list(teams_of(hp.load(CASES / name)).items()) == list(LEAGUE.items())


def test_what_else_the_cases_must_give():
    def load(name):
        return hp.load(CASES / name)

    assert hp.standings(load("playoff-for-second.pgn")).table["rank"].head(3).tolist() == [1, 2, 3]
    assert load("tiebreaks-as-rounds.pgn").format == load("stage-in-event-tag.pgn").format == "knockout"
    assert counts_of(hp.load(CASES / "long-level-final.pgn", match_games=[2, 6])) == "10 played 2 playoff"
    assert any("Antichess, Atomic, Crazyhouse" in notice for notice in load("pgn-variants.pgn").notices)
    assert load("name-with-extras.html").ratings["Arden, Mira"] == 2110
    assert load("starred-rating.csv").ratings[["Brill", "Corvo", "Dunmore"]].tolist() == [1850, 1720, 950]
    assert not load("cell-spellings.csv").games["colours_known"].any()
    assert load("two-part-cells.html").games.query("round == 2 and black == 'Arden, Mira'")["white"].tolist() == [
        "Brill, Tomas"
    ]
    board = load("team-boards-page.html").games.query("round == 1 and black == 'Brill, Tomas'").iloc[0]
    assert board[["match_board", "black_rating", "result"]].tolist() == [2, 2045, "0-1"]
    with_byes = {"Avon": [4, 3.5], "Brook": [3, 2.5], "Dale": [2, 2.5], "Elm": [2, 2.5], "Cliff": [1, 1]}
    assert teams_of(load("team-bye-over-boards.csv")) == with_byes


def test_a_match_in_sets_is_refused():
    for source in (CASES / "match-in-sets.pgn", match_of(2, 2, 2).assign(Set=[1, 1, 2, 2, 3, 3])):
        with pytest.raises(hp.InputError, match="a match in sets can't be scored"):
            hp.load(source)


TAGS = r"\[(TimeControl|Date) .*\n"
OTHERS_OF_A_KIND = [
    ("playoff-of-some.pgn", (TAGS, "")),
    ("tiebreaks-as-rounds.pgn", (TAGS, "")),
    ("long-level-final.pgn", (r"\[TimeControl .*\n", "")),
    ("long-level-final.pgn", (r"\[Date .*\n", "")),
    ("bye-empty-name.pgn", (r'\[Black ""\]', '[Black "?"]\n[Termination "bye"]')),
    ("bye-no-result.csv", ("Full-point bye", "BYE (1)"), ("Half-point bye", "0.5 bye")),
    ("bye-no-result.csv", (r"(\w+),Full-point bye", r"1-point bye,\1"), (r"(\w+),Half-point bye", r"½ bye,\1")),
    ("bye-no-result.csv", (r",(\w+-point bye),", r",,\1")),
    ("bye-splits-name.csv", (r" \(bye\),,1", " - BYE,,1-0")),
    ("bye-splits-name.csv", (r" \(bye\),,1", " (full-point bye),,")),
    ("team-bye-over-boards.csv", (r"(\w+),,bye,,1-0", r"spielfrei,,\1,,0-1")),
    ("one-move-in-table.csv", ("PlyCount", "Moves"), (r",\d\d\n", ",1. e4 e5 2. Nf3\n"), (",1\n", ",1. e4\n")),
    ("name-with-extras.html", ("<div", "<span"), ("</div", "</span")),
    ("name-with-extras.html", (r'(Round 3(?s:.*?)sort-num"> )2', r"\g<1>7")),
    (
        "stage-in-event-tag.pgn",
        (r"Regional Cup qf(\d)", r"Quarter-final \1: Regional Cup"),
        (r"Regional Cup sf\d", "Semifinals, Regional Cup"),
    ),
    ("stage-in-event-tag.pgn", (r"qf\d", "(Viertelfinale)"), (r"sf\d", "(Halbfinale)"), (r"\[Date .*\n", "")),
    ("event-per-match.pgn", (r'Event "(\w+) v (\w+)', r'Event "County League 2026: \1 - \2')),
    ("team-boards-page.html", ("Bo[.]", "Br."), ("Rtg", "Elo"), (r"Round (\d) on", r"\1. Runde am")),
    ("team-boards-page.html", (r"(<tr><td colspan)", r"</table><table>\1")),
    ("cell-spellings.csv", (":W", ":1"), (":D", ":½"), (":L", ":0")),
    ("pairings-not-found.csv", ("White - Black", "Partie"), (" - ", " – ")),
    ("pairings-not-found.csv", ("White - Black", "Game"), (" - ", " vs ")),
    ("pairings-not-found.csv", (" - ", "-")),
    (
        "two-score-columns.csv",
        (r"(?m)^(.*),(.*),(.*),(.*),(.*)$", r"\1;\5;\3;\2;\4"),
        ("0[.]5", "0,5"),
        ("score_(\\w+)", r"\1 pts"),
    ),
    (
        "markdown-rule.md",
        (r"\| Round (.*\n)\|--:(.*\n)", ""),
        (
            r"\| (\d) (\| (?:Arden \| Dunmore|Dunmore|Brill \| Dunmore))",
            r"\n## Round \1\n\n| White | Black | Result |\n|:--|:--|:-:|\n\2",
        ),
        (r"(?m)^\| \d ", ""),
    ),
    ("pending-as-dots.csv", ("tbc", "TBA"), (r"[.]{3}", "…")),
    ("word-taken-for-date.csv", ("def-1", "Default - 1"), ("1-def", "1 - DEF")),
    ("unusual-ending.pgn", (r"1-0", "1 - 0"), ("½-½", "0.5-0.5")),
]


@cache
def as_given(name):
    return hp.load(CASES / name)


@pytest.mark.parametrize("case", OTHERS_OF_A_KIND, ids=lambda case: case[0])
def test_another_of_the_kind_gives_the_same(tmp_path, case):
    usual, other = as_given(case[0]), edited(tmp_path, *case)
    assert (counts_of(other), other.format) == (counts_of(usual), usual.format)
    assert list(points_of(other).items()) == list(points_of(usual).items())
    assert other.ratings.dropna().to_dict() == usual.ratings.dropna().to_dict()
    assert not usual.has_matches or teams_of(other) == teams_of(usual)
    assert not [notice for notice in other.notices if re.search("cut short|Skipped", notice)]


@pytest.mark.parametrize("name", ["pairings-not-found.csv", "two-score-columns.csv"])
def test_a_layout_holds_in_a_workbook_and_on_a_page(tmp_path, name):
    table = pd.read_csv(CASES / name)
    rows = [list(table), *table.to_numpy().tolist()]
    assert points_of(loaded(tmp_path, as_workbook(rows), "a.xlsx")) == FOUR
    assert points_of(loaded(tmp_path, table.to_html(index=False), "a.html")) == FOUR
    assert points_of(hp.load(table)) == FOUR


@pytest.mark.parametrize(
    ("text", "rating"),
    [
        ("~1850", 1850),
        ("e1850", 1850),
        ("1850 (est)", 1850),
        ("1850P12", 1850),
        ("* 950", 950),
        ("1850/7", 1850),
        ("18x50", -1),
        ("-5", -1),
    ],
)
def test_marks_on_a_rating(text, rating):
    assert parse_rating(text) == rating


@pytest.mark.parametrize(
    ("text", "result"), [("def-def", "0-0"), ("1-bye", "1-0"), ("½-bye", "1/2-0"), ("def - w/o", "0-1")]
)
def test_defaults(text, result):
    assert parse_result(text) == (result, True)


def test_three_play_off_for_second_place_in_a_table():
    games = all_play_all("ABCDE", ["1/2-1/2"] * 10)
    for side, win, loss in (("white", "1-0", "0-1"), ("black", "0-1", "1-0")):
        games.loc[games[side] == "E", "result"] = loss
        games.loc[games[side] == "A", "result"] = win
    playoff = pd.DataFrame([(6, "B", "C", "0-1"), (7, "C", "D", "0-1"), (8, "D", "B", "1-0")], columns=games.columns)
    event = hp.load(pd.concat([games, playoff]))
    assert hp.standings(event).table["rank"].to_dict() == {"A": 1, "D": 2, "C": 3, "B": 4, "E": 5}
    assert simulate(event, KnownOdds.random("ABCDE"), 50, top=2).table["p_top"].to_dict() == dict.fromkeys(
        "BCE", 0
    ) | dict.fromkeys("AD", 1)


@pytest.mark.parametrize("clue", ["date", "TimeControl"])
def test_a_matchs_tie_breaks_over_two_days(clue):
    games = match_of(0, 10, 1).assign(date=[f"2026-05-{day:02}" for day in (1, 2, 3, 4, 5, 6, 8, 8, 8, 9, 9)])
    games["TimeControl"] = ["5400+30"] * 6 + ["900+10"] * 5
    event = hp.load(games[["round", "white", "black", "result", clue]])
    assert (counts_of(event), event.rounds) == ("6 played 5 playoff", 6)


def test_chess960_is_chess_only_where_the_whole_event_is(tmp_path):
    def with_variants(*variants):
        rows = (game(at + 1, "Ann", "Bob", RESULTS[at], Variant=variant) for at, variant in enumerate(variants))
        return loaded(tmp_path, "".join(rows)).counts["played"]

    assert (with_variants("Chess960", "Fischerandom"), with_variants("Chess960", "", "normal")) == (2, 2)
    with pytest.raises(hp.InputError, match=r"not chess, but Atomic.*--keep"):
        with_variants("Atomic")
    assert hp.load(tmp_path / "games.pgn", keep={"variant": "Atomic"}).counts["played"] == 1


ODD = "Tag;Erster;Zweiter;Ausgang\n1;Ann;Bob;1-0\n1;Cy;Di;0-1\n"


def test_the_refusal_suggests_columns_that_then_read_the_table(tmp_path, cli):
    (tmp_path / "odd.csv").write_text(ODD)
    refusal = cli("standings", tmp_path / "odd.csv").err
    assert "Tag, Erster, Zweiter, Ausgang" in refusal
    flag = re.search(r"--columns '?([\w=,]+)", refusal)[1]
    assert flag == "white=Erster,black=Zweiter,result=Ausgang"
    assert cli("standings", tmp_path / "odd.csv", "--columns", flag).code == 0


def test_columns_in_load_and_in_an_event_file(tmp_path):
    columns, won = (
        {"white": "Zweiter", "black": "erster", "result": 4, "round": "Tag"},
        {"Bob": 1, "Cy": 1, "Ann": 0, "Di": 0},
    )
    assert points_of(loaded(tmp_path, ODD, "odd.csv", columns=columns)) == won
    assert points_of(hp.load(pd.read_csv(tmp_path / "odd.csv", sep=";"), columns=columns)) == won
    text = 'games = "odd.csv"\ncolumns = { white = "Zweiter", black = "Erster", result = "Ausgang" }'
    assert points_of(loaded(tmp_path, text, "event.toml")) == won
    swapped = hp.load(CASES / "pending-as-dots.csv", columns={"white": "black", "black": "white"})
    assert points_of(swapped)["Dunmore"] == 2
    with pytest.raises(hp.InputError, match="No table here has the columns 'Wei'"):
        hp.load(CASES / "pending-as-dots.csv", columns={"white": "Wei"})


@pytest.mark.parametrize("header", [["Rk.", "SNo", "Name", "Rtg", "Pts."], ["Rk.", "SNo", "Name", "Rtg", "TB1"]])
def test_a_ranking_is_refused_as_one(tmp_path, header):
    page = pd.DataFrame([[1, 2, "Ann", 2100, 4], [2, 1, "Bob", 2200, 3]], columns=header).to_html(index=False)
    with pytest.raises(hp.InputError, match=r"is a ranking.*Save the page of pairings"):
        loaded(tmp_path, page, "ranking.html")


def test_a_live_page_of_boards_is_forecast_and_one_of_scores_says_what_it_needs(tmp_path):
    live = edited(
        tmp_path,
        "team-boards-page.html",
        (r"(?s)(Round 3.*)", lambda part: re.sub(r">[\d½]+ [-:] [\d½]+<", "><", part[1])),
        format="round-robin",
    )
    assert counts_of(live) == "8 played 4 pending"
    assert simulate(live, KnownOdds.random(live.players), 200).table["p_win"].sum() == pytest.approx(1)
    scores = edited(
        tmp_path, "team-scores-page.html", (r"(?s)<tr><td colspan=.6.>Round 3.*</tr>", ""), format="round-robin"
    )
    with pytest.raises(hp.InputError, match="board pairings"):
        hp.forecast(scores)
