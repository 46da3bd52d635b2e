"""Arbiters' pairing sheets and crosstables, and the sites' JSON: any event in any of them reads back the same."""

import json
from contextlib import suppress
from html import escape

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from making import RESULTS, as_workbook, loaded, points_of

import halfpoint as hp

NAMES = ["Müller, Jan", "O'Kelly, Albéric", "Bye, Ola", "<b>Cy</b> & co", "=1+1", "Round, Will", "Ng", "Ed", "Flo"]
MARKS = {"1-0": "10", "1/2-1/2": "½½", "0-1": "01", "+/-": "+-", "*": ("", "")}
LANGUAGES = [
    ("Round {} on 2026/04/1{} at 15:00", "White", "Black", "Result", "Rtg", "not paired", "{}.Rd", "wb"),
    ("{}. Runde am 1{}.04.2026 um 15:00", "Name", "Name", "Ergebnis", "Elo", "nicht ausgelost", "{}.Rd", "ws"),
    ("Ronda {} el 2026/04/1{}", "Blancas", "Negras", "Resultado", "Elo", "sin emparejar", "{}.Rd", "bn"),
    ("{}. kierros 2026/04/1{}", "White", "Black", "Result", "RtgI", "ei paria", "R{}", "vm"),
    ("May 1{1} - Round {0}", "White", "Black", "Result", "Elo", "Bye (requested)", "R{}", "wb"),
]


def random_event(rng, all_play_all=False):
    """Rounds of a circle. The odd one out has a bye, and the last round may be unfinished."""
    players = rng.sample(NAMES, rng.randrange(4, 10))
    seats, rows = [*players, None][: len(players) + len(players) % 2], []
    rounds = len(seats) - 1 if all_play_all else rng.randrange(2, len(seats) - 1)
    for number in range(1, rounds + 1):
        for board in range(len(seats) // 2):
            white, black = sorted(rng.sample([seats[board], seats[-1 - board]], 2), key=lambda name: name is None)
            results = [*RESULTS, *RESULTS, "+/-", *["*"] * (number == rounds)]
            if black or not all_play_all:
                rows.append((number, white, black, rng.choice(results) if black else rng.choice(["1", "0"])))
        seats = [seats[0], seats[-1], *seats[1:-1]]
    return {name: 2400 - 50 * at for at, name in enumerate(players)}, rows


def as_pairing_sheet(ratings, rows, rng):
    heading, white, black, result, rating, nobody, *_ = rng.choice(LANGUAGES)
    sheet = [["From the Tournament-Database of Chess-Results"], ["Open 2026"], []]
    for number in sorted({row[0] for row in rows}):
        sheet += [
            [heading.format(number, number)],
            ["Bo.", "", white, rating, "Pts.", result, "Pts.", "", black, rating],
        ]
        for board, (_, one, other, score) in enumerate((row for row in rows if row[0] == number), 1):
            text = " - ".join(MARKS[score]).strip(" ") if other and score != "*" else "" if other else score
            sheet.append([board, "FM", one, ratings[one], "½", text, 0, "", other or nobody, ratings.get(other, "")])
    return [*sheet, [], ["Chess-Tournament-Results-Server: Chess-Results"]]


def as_swiss_table(ratings, rows, rng):
    *_, rating, _, column, colours = rng.choice(LANGUAGES)
    order, cells, rounds = rng.sample(list(ratings), len(ratings)), {}, range(1, rows[-1][0] + 1)
    by_place = rng.random() < 0.5
    number = {name: at for at, name in enumerate(order if by_place else ratings, 1)}
    for at, white, black, result in rows:
        cells[white, at] = f"{number[black]}{colours[0]}{MARKS[result][0]}" if black else f"-{result}"
        cells[black, at] = black and f"{number[white]}{colours[1]}{MARKS[result][1]}"
    lines = [
        [
            "" if by_place and at % 2 else number[name],
            "IM",
            name,
            ratings[name],
            "NOR",
            *(cells[name, n] for n in rounds),
            9,
        ]
        for at, name in enumerate(order)
    ]
    return [["Final ranking"], ["Rk.", "", "Name", rating, "FED", *map(column.format, rounds), "TB1"], *lines]


def as_grid(ratings, rows, rng):
    cells = {(white, black): MARKS[result][0] for _, white, black, result in rows}
    cells |= {(black, white): MARKS[result][1] for _, white, black, result in rows}
    diagonal, half = rng.choice(["*", "X", "", "—"]), rng.choice(["½", "0.5", "=", "1/2"])
    lines = [
        [at, name, ratings[name], *(cells.get((name, other), diagonal).replace("½", half) for other in ratings)]
        for at, name in enumerate(ratings, 1)
    ]
    return [["No.", "Name", "Rtg", *range(1, len(ratings) + 1)], *lines]


def as_page(sheet):
    """Inside a table that lays out the page, with a small table for each cell's flag."""
    rows = [
        "".join(f"<td><table><tr><td><div></div><td><a>{escape(str(cell))}</a>&nbsp;</table>" for cell in row)
        if len(row) > 1
        else f'<td colspan="10">{row[0]}</td>'
        for row in sheet
        if row
    ]
    table = "<table class=CRs1>" + "".join(f"\n<tr>{row}</tr>" for row in rows) + "</table>"
    return f"<!DOCTYPE html><script>'<table>'</script><table><tr><td>Menu<tr><td><h2>Open</h2>{table}</table>"


def written(sheet, rng):
    name = rng.choice(["a.csv", "a.xlsx", "a.html"])
    if name == "a.xlsx":
        return name, as_workbook(sheet)
    text = pd.DataFrame([dict(enumerate(row)) for row in sheet], dtype=object).to_csv(
        sep=rng.choice(",;\t"), index=False, header=False
    )
    return name, (as_page(sheet) if name == "a.html" else text).encode(rng.choice(["utf-8", "cp1252", "utf-16"]))


def clean(ratings, rows):
    table = pd.DataFrame(rows, columns=["round", "white", "black", "result"]).fillna("bye")
    rated = table.assign(white_elo=table["white"].map(ratings), black_elo=table["black"].map(ratings))
    return hp.load(rated, withdrawal="ignore")


def listed(event):
    games = event.as_read.games[["round", "white", "black", "result", "status", "white_rating", "black_rating"]]
    return sorted(map(str, games.values.tolist()))


@settings(max_examples=60)
@given(form=st.sampled_from([as_pairing_sheet, as_swiss_table]), rng=st.randoms(use_true_random=True))
@pytest.mark.long
def test_a_sheet_or_a_swiss_table_reads_back_the_same(tmp_path, form, rng):
    ratings, rows = random_event(rng)
    name, content = written(form(ratings, rows, rng), rng)
    read = loaded(tmp_path, content, name)
    assert listed(read) == listed(clean(ratings, rows))
    assert read.games["colours_known"][read.games["status"] == "played"].all()


@settings(max_examples=30)
@given(rng=st.randoms(use_true_random=True))
@pytest.mark.long
def test_a_grid_reads_back_the_same_but_for_rounds_and_colours(tmp_path, rng):
    ratings, rows = random_event(rng, all_play_all=True)
    name, content = written(as_grid(ratings, rows, rng), rng)
    read, expected = loaded(tmp_path, content, name), clean(ratings, rows)
    assert (read.format, read.counts, read.ratings.to_dict()) == ("round-robin", expected.counts, ratings)
    assert hp.standings(read).crosstable.equals(hp.standings(expected).crosstable)
    assert not read.games["colours_known"].any()


def as_json(ratings, rows, rng):
    def lichess(white, black, result):
        players = {
            side: {"user": {"name": name}, "rating": ratings[name]}
            for side, name in (("white", white), ("black", black))
        }
        winner = {"1-0": {"winner": "white"}, "0-1": {"winner": "black"}}.get(result, {})
        return {"status": rng.choice(["outoftime", "resign" if winner else "stalemate"]), "players": players, **winner}

    def chess_com(white, black, result):
        endings = {"1-0": ("win", "timeout"), "0-1": ("checkmated", "win")}.get(result, ["timevsinsufficient"] * 2)
        sides = zip(("white", "black"), (white, black), endings, strict=True)
        return {side: {"username": name, "rating": ratings[name], "result": ending} for side, name, ending in sides}

    if rng.random() < 0.5:
        return "".join(json.dumps(lichess(*row[1:]), ensure_ascii=False) + "\n" for row in rows)
    return json.dumps({"games": [chess_com(*row[1:]) for row in rows]}, indent=rng.choice([None, 2]))


@settings(max_examples=20)
@given(rng=st.randoms(use_true_random=True))
def test_the_sites_json_reads_back_the_same(tmp_path, rng):
    ratings, rows = random_event(rng, all_play_all=True)
    rows = [row for row in rows if row[3] in RESULTS]
    read = loaded(tmp_path, as_json(ratings, rows, rng), "games.txt").games
    assert read[["white", "black", "result"]].values.tolist() == [list(row[1:]) for row in rows]
    assert read["white_rating"].tolist() == [ratings[row[1]] for row in rows]


@settings(max_examples=120)
@given(form=st.sampled_from([as_pairing_sheet, as_swiss_table, as_grid, as_json]), rng=st.randoms(use_true_random=True))
@pytest.mark.long
def test_damage_never_gives_a_traceback(tmp_path, form, rng):
    ratings, rows = random_event(rng, all_play_all=form in (as_grid, as_json))
    made = form(ratings, rows, rng)
    name, content = ("a.json", made.encode()) if form is as_json else written(made, rng)
    at, noise = rng.randrange(len(content)), rng.choice([rng.randbytes(3), b"", b'"', b"\n", b",", b"<", b"99999"])
    with suppress(hp.InputError):
        damaged = content[:at] + rng.choice([b"", noise + content[at + rng.randrange(9) :]])
        assert sum(points_of(loaded(tmp_path, damaged, name)).values()) <= len(rows) + 1


def test_a_game_that_never_ended_or_began_has_no_result(tmp_path):
    players = {"white": {"user": {"name": "ann"}}, "black": {"aiLevel": 3}}
    states = [
        {"status": "started"},
        {"status": "aborted"},
        {"status": "noStart", "winner": "white"},
        {"status": "draw"},
    ]
    read = loaded(tmp_path, json.dumps([state | {"players": players} for state in states]), "a.json")
    assert read.games["status"].tolist() == ["pending", "unplayed", "played"]


@pytest.mark.parametrize(
    ("cells", "colours_known"),
    [
        (["2w1,3b½,-1", "1b0,-½,3w+", "-0,1w½,2b-"], True),
        (["+W2,=B3,+BYE", "-B1,=BYE,3w+", "0,=W1,2b-"], True),
        (["+ 2B,= 3N,EXE", "- 1N,-½,> 3B", "-0,= 1B,< 2N"], True),
        (["W2,D3,B", "L1,H,X3", "U,D1,F2"], False),
    ],
)
def test_the_cells_of_other_programs(tmp_path, cells, colours_known):
    lines = [f"{at},{name},{row}" for at, (name, row) in enumerate(zip("ABC", cells, strict=True), 1)]
    read = loaded(tmp_path, "\n".join(["#,Player,Rd 1,Rd 2,Rd 3", *lines]), "a.csv")
    assert (points_of(read), read.counts["played"]) == ({"A": 2.5, "B": 1.5, "C": 0.5}, 2)
    assert read.games["colours_known"].all() == colours_known


def test_a_double_grid_under_the_players_names(tmp_path):
    read = loaded(tmp_path, ",Ann,Bob,Cy,Total\nAnn,x,1 ½,0,1.5\nBob,0 ½,x,½½,1.5\nCy,1,½½,x,3\n", "a.csv")
    assert (read.format, read.counts["pending"]) == ("double-round-robin", 1)
    assert points_of(read) == {"Cy": 2, "Ann": 1.5, "Bob": 1.5} and "Cy has 3 for 2" in " ".join(read.notices)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("No,Name,1,2,3\n1,A,*,1,0\n2,B,1,*,1\n3,C,1,0,*\n", "A has '1' against B, who has '1'"),
        ("No,Name,1,2,3\n1,A,*,3,0\n2,B,0,*,1\n3,C,1,0,*\n", "can't read '3' against B"),
        ("No,Name,1,2,3\n1,A,*,1,0\n2,B,0,*,1\n", "cut short"),
        ("No,Name,1.Rd\n1,A,2w1\n2,B,1w0\n", "A has '2w1' in round 1, but B has '1w0'"),
        ("No,Name,1.Rd\n1,A,3w1\n2,B,-1\n", "nobody has that number"),
        ('{"id": 1, "players": {}}\n{"id": 2, "pla', "line 2: this is not valid JSON"),
        ('{"tour": {"name": "Cup"}}', "not games as Lichess"),
    ],
)
def test_a_fault_is_named(tmp_path, text, cause):
    with pytest.raises(hp.InputError, match=cause):
        loaded(tmp_path, text, "a.txt")


@pytest.mark.parametrize(
    "header", ["round,white,black,result", "white,black,result,white_elo,black_elo", "result,white,black"]
)
def test_a_file_cut_anywhere_in_its_last_row_is_refused_or_harmless(tmp_path, header):
    rows = [(1, "Ann", "Bobby", "1-0", 2100, 2000), (2, "Bobby", "Ann", "0-1", 2000, 2100)]
    rows.append((3, "Ann", "Bobby", "1/2-1/2", 2100, 2000))
    columns = ["round", "white", "black", "result", "white_elo", "black_elo"]
    text = pd.DataFrame(rows, columns=columns)[header.split(",")].to_csv(index=False)
    for end in range(text.rindex("\n", 0, -1) + 2, len(text)):
        try:
            read = loaded(tmp_path, text[:end], "a.csv")
        except hp.InputError as error:
            assert "cut short" in str(error) and end < len(text) - 1
        else:
            assert points_of(read) in ({"Ann": 2.5, "Bobby": 0.5}, {"Ann": 2, "Bobby": 0})
            assert set(read.ratings.dropna()) <= {2100, 2000}


def test_headings_that_are_no_rounds_are_left_alone(tmp_path):
    read = loaded(tmp_path, "white,black,result\nGroup 1\nA,B,1-0\nGroup 2\nC,D,1-0\n", "a.csv")
    assert (read.games["round"].isna().all(), len(read.players)) == (True, 4)


def test_a_heading_may_name_the_play_off(tmp_path):
    text = "white,black,result\nRound 1, Monday\nA,B,1-0\nRound 2\nB,A,1-0\nPlay-off\nA,B,0-1\n"
    assert loaded(tmp_path, text, "a.csv").games["status"].tolist() == ["played", "played", "playoff"]


def test_a_folder_of_saved_pages_is_read_without_our_own(cli, tmp_path):
    for number, row in enumerate([["A", "1-0", "B"], ["B", "0-1", "A"]], 1):
        (tmp_path / f"{number}.html").write_text(as_page([[f"Round {number}"], ["White", "Result", "Black"], row]))
    for name in ("standings.html", "standings.json"):
        assert cli("standings", tmp_path, "--out", tmp_path / name).code == 0
    assert hp.load(tmp_path).games["round"].tolist() == [1, 2]


def test_a_page_all_on_one_line_keeps_its_rounds(tmp_path):
    page = as_page([["Round 1"], ["White", "Result", "Black"], ["A", "½ - ½", "B"], ["Round 2"], ["B", "1 - 0", "A"]])
    read = loaded(tmp_path, page.replace("\n", ""), "a.html")
    assert (read.games["round"].tolist(), "UTF-8" in " ".join(read.notices)) == ([1, 2], False)


def test_a_byes_lone_score_does_not_excuse_a_cut_result(tmp_path):
    with pytest.raises(hp.InputError, match="cut short"):
        loaded(tmp_path, "round,white,black,result\n1,A,B,1-0\n1,C,bye,1\n2,B,C,1", "a.csv")


@pytest.mark.parametrize(("header", "is_read"), [("Rtng", True), ("Wertung", False)])
def test_a_crosstables_ratings_are_read_or_reported(tmp_path, header, is_read):
    read = loaded(tmp_path, f"No,Name,{header},1.Rd\n1,A,2100,2w1\n2,B,1900,1b0\n", "a.csv")
    assert (read.ratings.notna().all(), "looks like ratings" in " ".join(read.notices)) == (is_read, not is_read)


def test_a_second_rating_is_reported_where_the_first_is_lacking(tmp_path):
    text = "No,Name,RtgI,RtgN,1.Rd\n1,A,2100,2050,2w1\n2,B,{},1900,1b0\n"
    said = [" ".join(loaded(tmp_path, text.format(rating), "a.csv").notices) for rating in (0, 1950)]
    assert ["'RtgN' looks like ratings" in each for each in said] == [True, False]


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("Teilnehmer;Verein", "Lang, Eva;SK Turm Emsdetten", "Roth, Jan;SV Werder"),
        ("Titel;Hráč", "WGM;Lang, Eva", "IM;Roth, Jan"),
        ("Surname;Name", "Lang;Eva", "Roth;Jan"),
        ("Name;Vorname", "Lang;Eva", "Roth;Jan"),
    ],
)
def test_a_crosstables_names_are_not_its_clubs_or_titles(tmp_path, header, first, second):
    text = f"Nr;{header};1.Rd;2.Rd;3.Rd\n1;{first};2w1;2b½;2w½\n2;{second};1b0;1w½;1b½\n"
    assert points_of(loaded(tmp_path, text, "a.csv")) == {"Lang, Eva": 2, "Roth, Jan": 1}


@pytest.mark.parametrize(
    ("rows", "pending", "unplayed"),
    [
        ("X,1,-,½ 0,X,½,- -,½,X,½ ½,-,½,X", 2, 0),
        ("X,+,-,- -,X,-,- -,-,X,½ -,-,½,X", 4, 1),
        ("X,1,-,½ 0,X,½,1 -,½,X,½ ½,0,½,X", 0, 1),
        ("X,,-,½ ,X,½,- -,½,X,½ ½,-,½,X", 1, 2),
        ("X,1-,½-,-- 0-,X,--,1- ½-,--,X,1- --,0-,0-,X", 8, 0),
    ],
)
def test_dashes_in_a_grid_are_games_to_come_or_forfeits(tmp_path, rows, pending, unplayed):
    lines = [f"{name},{row}" for name, row in zip(["Ann", "Bob", "Cy", "Di"], rows.split(), strict=True)]
    read = loaded(tmp_path, "\n".join(["Name,1,2,3,4", *lines]), "a.csv")
    assert (read.counts["pending"], read.counts["unplayed"]) == (pending, unplayed)
    assert "a dash each" in " ".join(read.notices)


@pytest.mark.parametrize(
    "heading",
    [
        "May 2{0} - Round {0}",
        "Cup 2024 Round {}",
        "{}. Runde 14:00",
        "{} тур 12 мая",
        "23rd May, round {}",
        "{}nd round",
        "Group I, round {}",
        "Memorial XII. Round {}",
    ],
)
def test_a_day_or_a_year_in_a_heading_is_not_the_round(tmp_path, heading):
    text = f"white;black;result\n{heading.format(1)}\nA;B;1-0\n{heading.format(2)}\nB;A;1-0\n"
    assert loaded(tmp_path, text, "a.csv").games["round"].tolist() == [1, 2]


@pytest.mark.parametrize("heading", ["Runda {}", "{} тур 12 мая", "{}. forduló", "XX Open, ronda {}", "Kierros {}"])
def test_a_heading_may_number_its_round_in_roman(tmp_path, heading):
    text = f"white;black;result\n{heading.format('IV')}\nA;B;1-0\n{heading.format('V')}\nB;A;1-0\n"
    assert loaded(tmp_path, text, "a.csv").games["round"].tolist() == [4, 5]


@pytest.mark.parametrize(
    ("title", "heading"),
    [
        ("Superfinal\nFinal results", "Day {}"),
        ("Cup", "Final - Day {}"),
        ("Cup", "R{}"),
        ("Cup", "1/1{0}/2025 Day {0}"),
        ("Category XV round-robin", "Day {}"),
    ],
)
def test_a_title_or_a_date_is_no_stage_and_no_round(tmp_path, title, heading):
    text = f"{title}\nwhite;black;result\n{heading.format(1)}\nA;B;1-0\n{heading.format(2)}\nB;A;1-0\n"
    assert loaded(tmp_path, text, "a.csv").games["round"].tolist() == [1, 2]


@pytest.mark.parametrize("titles", [("Runde 1", "Runde 2"), ("1. kolo", "2. kolo"), ("1", "2")])
def test_a_sheets_name_gives_its_round(tmp_path, titles):
    sheets = {
        title: [["white", "black", "result"], [*pair, "1-0"]] for title, pair in zip(titles, ["AB", "BA"], strict=True)
    }
    assert loaded(tmp_path, as_workbook(sheets), "a.xlsx").games["round"].tolist() == [1, 2]


def test_a_cell_that_spans_rows_stands_in_each(tmp_path):
    rows = ["<th>Round<th>White<th>Black<th>Result", "<td rowspan=2>1<td>A<td>B<td rowspan=2>1-0", "<td>C<td>D"]
    page = "<table>" + "".join(f"<tr>{row}" for row in [*rows, "<td>2<td>B<td>C<td>0-1"])
    read = loaded(tmp_path, page, "a.html")
    assert (points_of(read), read.games["round"].tolist()) == ({"C": 2, "A": 1, "B": 0, "D": 0}, [1, 1, 2])


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_header_in_another_language_is_known_by_the_results_under_it(tmp_path, name):
    header = ["Masa", "", "Beyaz", "Elo'su", "Kulüp", "Sonuç", "", "Siyah", "Elo'su"]
    first, second = ["GM", "Ann", "2500"], ["IM", "Bob", "2400"]
    sheet = [["Round 1"], header, ["1", *first, "Ankara Satranç", "1 - 0", *second]]
    sheet += [["Round 2"], header, ["1", *second, "Bursa Satranç", "½ - ½", *first]]
    content = as_workbook(sheet) if name == "a.xlsx" else "".join(";".join(row) + "\n" for row in sheet)
    read = loaded(tmp_path, content, name)
    assert (points_of(read), read.ratings.to_dict()) == ({"Ann": 1.5, "Bob": 0.5}, {"Ann": 2500, "Bob": 2400})
    assert read.games["round"].tolist() == [1, 2] and "'Beyaz' as white" in " ".join(read.notices)


def test_a_players_own_log_is_not_taken_for_such_a_table(tmp_path):
    with pytest.raises(hp.InputError, match="no column for: white, black"):
        loaded(tmp_path, "Opponent,Result,Opening\nBob,1-0,French\nCy,0-1,Dutch\n", "a.csv")


def test_an_empty_month_is_no_fault(tmp_path):
    sides = {"white": {"username": "a", "result": "win"}, "black": {"username": "b", "result": "resigned"}}
    for month, games in (("01", [sides]), ("02", [])):
        (tmp_path / f"{month}.json").write_text(json.dumps({"games": games}))
    assert points_of(hp.load(tmp_path)) == {"a": 1, "b": 0}
    with pytest.raises(hp.InputError, match="holds no games"):
        hp.load(tmp_path / "02.json")


@settings(max_examples=6)
@given(rng=st.randoms(use_true_random=True))
def test_a_grid_beside_its_games_counts_each_once(tmp_path, rng):
    ratings, rows = random_event(rng, all_play_all=True)
    expected, cut = clean(ratings, rows), rng.choice([len(rows), rng.randrange(len(rows))])
    name, content = written(as_grid(ratings, rows, rng), rng)
    (tmp_path / name).write_bytes(content)
    some = pd.DataFrame(rows[:cut], columns=["round", "white", "black", "result"])
    read = hp.load([tmp_path / name, some], withdrawal="ignore")
    assert (points_of(read), read.counts) == (points_of(expected), expected.counts)
    assert read.games["colours_known"].sum() >= cut


def test_a_crosstable_that_contradicts_the_games_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("No,Name,Rd 1\n1,A,W2\n2,B,L1\n")
    game = {"round": [1], "white": ["B"], "black": ["A"]}
    assert hp.load([tmp_path / "a.csv", pd.DataFrame(game | {"result": ["0-1"]})]).counts["played"] == 1
    with pytest.raises(hp.InputError, match="disagree"):
        hp.load([tmp_path / "a.csv", pd.DataFrame(game | {"result": ["1-0"]})])


def test_a_crosstable_counts_beside_a_sheet_of_the_next_round(tmp_path):
    table = [["No", "Name", "1.Rd"], [1, "A", "2w1"], [2, "B", "1b0"]]
    book = as_workbook({"Table": table, "Round 2": [["white", "black", "result"], ["B", "A", ""]]})
    assert loaded(tmp_path, book, "a.xlsx").games["status"].tolist() == ["played", "pending"]


def test_groups_that_never_meet_are_reported_and_can_be_chosen(tmp_path):
    def sheet(a, b, c):
        return [["round", "white", "black", "result"], [1, a, b, "1-0"], [2, b, c, "1-0"], [3, c, a, "0-1"]]

    book = as_workbook({"Group A": sheet(*"ABC"), "Group B": sheet(*"DEF")})
    assert "have never met" in " ".join(loaded(tmp_path, book, "a.xlsx", format="round-robin").questions)
    assert points_of(loaded(tmp_path, book, "a.xlsx", event="Group B")) == {"D": 2, "E": 1, "F": 0}


@pytest.mark.parametrize(
    ("text", "rated"),
    [
        ("Round;White;Result;Black\n1;Ann (0);1-0;Bob (0)\n2;Bob (0);½-½;Ann (1)\n", 0),
        ("Round;White;Result;Black\n1;Ann (2100 0.0);1-0;Bob (unr. 0.0)\n2;Bob (unr. 0.0);½-½;Ann (2100 1.0)\n", 1),
        ("Round;Res;White;Res;Black\n1;1;Ann;0;Bob\n2;½;Bob;½;Ann\n", 0),
        ("Round;White;Result;Black;Winner\n1;Ann;1-0;Bob;white\n2;Bob;½-½;Ann;draw\n", 0),
        ("Runde;Teilnehmer;-;Teilnehmer;Ergebnis\n1;Ann;-;Bob;1 - 0\n2;Bob;-;Ann;½ - ½\n", 0),
        ("Pl;Nom;Elo;R 1;R 2\n1;Ann;2100 F;+ 2B;= 2N\n2;Bob;1399 E;- 1N;= 1B\n", 2),
        ("Nr;Verein;Teilnehmer;1;2\n1;Ulm;Ann;2w1;2s½\n2;Aue;Bob;1s0;1w½\n", 0),
    ],
)
def test_other_pairing_programs_layouts(tmp_path, text, rated):
    read = loaded(tmp_path, text, "a.csv")
    assert (hp.standings(read).table["points"].to_dict(), read.ratings.count()) == ({"Ann": 1.5, "Bob": 0.5}, rated)


def test_numbers_that_tell_namesakes_apart_are_kept(tmp_path):
    assert loaded(tmp_path, "white;black;result\nFish (16);Fish (17);1-0\n", "a.csv").players == (
        "Fish (16)",
        "Fish (17)",
    )


def test_a_name_whose_number_never_changes_or_has_an_alias_stays_as_written(tmp_path):
    text = "round;white;black;result\n1;Ann (2100);Bob (2000);1-0\n"
    assert loaded(tmp_path, text, "a.csv").ratings.to_dict() == {"Ann (2100)": 2100, "Bob (2000)": 2000}
    read = loaded(tmp_path, f"{text}2;Bob (2000);Ann (2105);1-0\n", "a.csv", aliases={"Ann (2105)": "Ann (2100)"})
    assert read.players == ("Ann (2100)", "Bob (2000)")
    listed = 'games = "a.csv"\nplayers = ["Ann (2100)", "Bob (2000)"]\n[aliases]\n"Ann (2105)" = "Ann (2100)"'
    assert loaded(tmp_path, listed, "a.toml").players == read.players


def test_a_guess_between_two_columns_of_names_is_said(tmp_path):
    text = "Nr;Seura;Pelaaja;1;2;3\n1;Turku;Ann;2w1;2b½;2w1\n2;Oulu;Bob;1b0;1w½;1b0\n"
    assert "from the column 'Seura'" in " ".join(loaded(tmp_path, text, "a.csv").notices)
    assert loaded(tmp_path, text.replace("Pelaaja", "Name"), "a.csv").players == ("Ann", "Bob")


def test_two_sections_on_one_sheet_are_refused_as_such(tmp_path):
    section = "Nr;Name;1;2;3\n1;{};2w1;2b½;2w1\n2;{};1b0;1w½;1b0\n"
    with pytest.raises(hp.InputError, match="several crosstables"):
        loaded(tmp_path, section.format("Ann", "Bob") + section.format("Cy", "Di"), "a.csv")


@pytest.mark.parametrize("header", ["", "Nr,Heim,Gast,Erg\n", "Nr,Heim,Gast,\n"])
@pytest.mark.parametrize("result", ["1-0", "", "draw"])
def test_columns_by_number_need_no_header(tmp_path, header, result):
    content = f"{header}1,Ann,Bob,{result}\n2,Bob,Cy,1-0\n3,Cy,Ann,0-1\n"
    read = loaded(tmp_path, content, "games.csv", columns={"round": 1, "white": 2, "black": 3, "result": 4})
    assert read.as_read.games["white"].tolist() == ["Ann", "Bob", "Cy"]


@pytest.mark.parametrize(
    ("bye", "points"), [("Freilos (1 Punkt)", 1), ("spielfrei (½ Punkt)", 0.5), ("HPB", 0.5), ("FPB", 1), ("ZPB", 0)]
)
def test_a_bye_says_its_points_in_any_language_or_by_its_initials(tmp_path, bye, points):
    content = f"round,white,black,result\n1,Ann,Bob,1-0\n1,Cy,Di,1-0\n1,Ed,{bye},\n"
    found = hp.standings(loaded(tmp_path, content, "games.csv", format="swiss", rounds=3)).table
    assert (len(found), found.loc["Ed", "points"]) == (5, points)


def test_two_columns_of_points_are_offered_as_the_scores(tmp_path):
    content = "Round,White,Pts,Black,Pts\n1,Ann,1,Bob,0\n2,Bob,0,Cy,1\n3,Cy,½,Ann,½\n"
    with pytest.raises(hp.InputError, match="white=White,black=Black,white_score=3,black_score=5"):
        loaded(tmp_path, content, "games.csv")
    read = loaded(tmp_path, content, "games.csv", columns={"white_score": 3, "black_score": 5})
    assert read.as_read.games["result"].tolist() == ["1-0", "0-1", "1/2-1/2"]


def test_scores_that_are_no_result_are_quoted_as_written(tmp_path):
    with pytest.raises(hp.InputError, match=r"the scores '3' and '0'.*--rules"):
        loaded(tmp_path, "White,White score,Black,Black score\nAnn,3,Bob,0\n", "games.csv")


@pytest.mark.parametrize(("score", "differs"), [("0 : 2", True), ("1½ : ½", False), ("0 : 0", False)])
def test_a_matchs_score_is_checked_against_its_boards(tmp_path, score, differs):
    rows = [
        "Round 1",
        f"Bo.,1,Avon,Rtg,-,2,Dale,Rtg,{score}",
        "1.1,,Ann,2100,-,,Cy,2000,1 - 0",
        "1.2,,Bob,1900,-,,Di,1800,½ - ½",
    ]
    notices = " ".join(loaded(tmp_path, "\n".join([*rows, ""]), "boards.csv").notices)
    assert ("Avon - Dale (0 : 2, by its boards 1.5 : 0.5)" in notices, "their boards" in notices) == (differs, differs)
