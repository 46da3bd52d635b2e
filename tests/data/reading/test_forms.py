"""Any event, in any form, reads back the same; any damage gives a result or a clear error."""

import gzip
import io
import zipfile
from contextlib import suppress
from datetime import datetime

import pandas as pd
import pyarrow
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from making import all_play_all, as_workbook, loaded

import halfpoint as hp
from halfpoint.data import limits
from halfpoint.data.reading import streams
from halfpoint.data.reading.cells import parse_result

NAMES = ["Müller, Jan", "O'Kelly, Albéric", 'Ann "Ace" Lee', "Bye, Ola", "[red]; {x}", "=1+1", "Back\\slash"]
RESULTS = {
    "1-0": ["1-0", "1:0", "1 – 0", "White"],
    "1/2-1/2": ["1/2-1/2", "½-½", "0.5-0.5", "0,5:0,5", "=", "draw"],
    "0-1": ["0-1", "0:1", "0 - 1", "black"],
    "*": ["", "*"],
}
MOVES = [
    "1. e4 e5",
    "1.e4 {a [b]\n\n[%clk 1:00]\n} e5",
    "1. e4 ; {\ne5",
    '{\n[Event "in a comment"]} 1. d4 d5',
    "%skip {\n1. c4 c5",
]
HEADERS = [["round", "white", "black", "result"], ["Rd.", "White Player", "BLACK", " Score "]]

events = st.builds(
    all_play_all,
    st.lists(st.sampled_from(NAMES), min_size=3, max_size=6, unique=True),
    st.lists(st.sampled_from(["1-0", "1/2-1/2", "0-1"]), min_size=1, max_size=8),
)


def as_pgn(games, rng):
    between, gap = rng.choice(["\n", "\n", " ", "\n\n"]), rng.choice(["\n", "\n\n", "\n\n"])
    text = ""
    for board, game in enumerate(games.itertuples(), 1):
        tags = {
            "Event": "Cup",
            "Round": f"{game.round}.{board}",
            "White": game.white,
            "Black": game.black,
            "Result": game.result,
        }
        escaped = {name: value.replace("\\", "\\\\").replace('"', '\\"') for name, value in tags.items()}
        text += between.join(f'[{name} "{value}"]' for name, value in escaped.items())
        text += f"{gap}{rng.choice(MOVES)} {game.result}{gap}"
    return text


def as_rows(games, rng):
    rows = [
        [game.round, f" {game.white}", f"{game.black} ", rng.choice(RESULTS[game.result])]
        for game in games.itertuples()
    ]
    rows.insert(rng.randrange(len(rows)), ["", "", "", ""])
    return [*rng.choice([[], [["Club cup", "", "", ""], ["", "", "", ""]]]), rng.choice(HEADERS), *rows]


def zipped(name, content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
        archive.writestr(f"__MACOSX/._{name}", b"\0\5")
    return packed.getvalue()


def written(games, rng):
    name = rng.choice(["games.pgn", "games.pgn", "games.csv", "games.csv", "games.xlsx"])
    if name.endswith("xlsx"):
        return name, as_workbook(as_rows(games, rng))
    table = pd.DataFrame(as_rows(games, rng)).to_csv(sep=rng.choice(",;\t|"), index=False, header=False)
    text = (as_pgn(games, rng) if name.endswith("pgn") else table).replace("\n", rng.choice(["\n", "\r\n", "\r"]))
    content = text.encode(rng.choice(["utf-8", "utf-8-sig", "cp1252", "utf-16"]))
    zstd = pyarrow.compress(content, "zstd", asbytes=True)
    packings = {"": content, ".gz": gzip.compress(content), ".zip": zipped(name, content), ".zst": zstd}
    suffix = rng.choice(["", *packings])
    return name + suffix, packings[suffix]


@settings(max_examples=80)
@given(games=events, rng=st.randoms(use_true_random=True))
@pytest.mark.long
def test_any_form_reads_back_the_same(tmp_path, games, rng):
    name, content = written(games, rng)
    (tmp_path / name).write_bytes(content)
    read = hp.load(tmp_path / name).games
    assert read[list(games)].to_numpy().tolist() == games.to_numpy().tolist()
    assert set(read["status"]) <= {"played", "pending"}


@settings(max_examples=150)
@given(games=events, rng=st.randoms(use_true_random=True))
@pytest.mark.long
def test_damage_never_gives_a_traceback(tmp_path, games, rng):
    name, content = written(games, rng)
    at = rng.randrange(len(content))
    noise = rng.choice([rng.randbytes(3), b"", b'"', b"{", b"\n[", b",", b"99999999999999999999"])
    (tmp_path / name).write_bytes(content[:at] + rng.choice([b"", noise + content[at + rng.randrange(9) :]]))
    with suppress(hp.InputError):
        standings = hp.standings(tmp_path / name)
        assert standings.table["points"].sum() <= len(games) + 1
        assert len(standings.crosstable) == len(standings.table)


@given(rng=st.randoms(use_true_random=True))
@settings(max_examples=5)
def test_where_the_chunks_end_changes_nothing(tmp_path, monkeypatch, rng):
    games = all_play_all([f"P{n}" for n in range(24)], ["1-0", "0-1"] * 200)
    (tmp_path / "games.pgn").write_text(as_pgn(games, rng))
    monkeypatch.setattr(streams, "_CHUNK", rng.randrange(50, 3000))
    assert hp.load(tmp_path / "games.pgn").games[list(games)].to_numpy().tolist() == games.to_numpy().tolist()


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["+/-", "+--", "+:-", "1F-0F", "1-0 ff", "+ - -"], ("1-0", True)),
        (["-/+", "--+"], ("0-1", True)),
        (["0-0", "-/-", "---"], ("0-0", True)),
        (["1-O", "1.0-0.0", "1_0"], ("1-0", False)),
        (["1-1", "2-0", "won", "h"], None),
    ],
)
def test_results_as_people_write_them(texts, expected):
    assert [parse_result(text) for text in texts] == [expected] * len(texts)


@pytest.mark.parametrize("cell", ["01-Jan", "Jan-00", "01/02/2026", "1:00", datetime(2000, 1, 1)])
def test_a_result_turned_into_a_date_is_named(tmp_path, cell):
    (tmp_path / "games.xlsx").write_bytes(as_workbook([HEADERS[0], [1, "A", "B", cell]]))
    with pytest.raises(hp.InputError, match=r"line 2: .* looks like a date"):
        hp.load(tmp_path / "games.xlsx")


GAME = '[Event "E"]\n[Round "{0}"]\n[White "A"]\n[Black "B"]\n[Result "1-0"]\n\n1. e4 e5 {1}\n\n'


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "white,black\nA,B", "no column for: result"),
        ("a.csv", "white,black,result\nLee, Ann,B,1-0", "line 2: 4 cells"),
        ("a.csv", 'white,black,result\n"A,B,1-0\nC,D,1-0', "line 2: a quote is never closed"),
        ("a.csv", "white,black,result,white_elo\nA,B,1-0,high", "white rating 'high'"),
        ("a.csv", "white,black,result\n,A,1-0\n,B,0-1", "no games between two named"),
        ("a.csv", "white,black,result\nA,A,1-0", "both White and Black"),
        ("a.pgn", GAME.format(1, "0-1"), "moves end 0-1"),
        ("a.pgn", GAME.format(1, "1-0") + GAME.format(2, "1-0").replace('"A"', '"A'), "line 11: can't read the tag"),
        ("a.pgn", "<!DOCTYPE html>", "web page"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(hp.InputError, match=cause):
        hp.load(tmp_path / name)


@pytest.mark.parametrize("later", ["1-0", "{fine} 1-0"])
def test_an_open_comment_swallows_no_game(tmp_path, later):
    (tmp_path / "a.pgn").write_text(GAME.format(1, "{oops 1-0") + GAME.format(2, later) + GAME.format(3, later))
    event = hp.load(tmp_path / "a.pgn")
    assert (event.counts["played"], "never closed" in event.notices[0]) == (3, True)


def test_a_game_cut_off_from_its_moves_is_no_forfeit(tmp_path):
    (tmp_path / "a.pgn").write_text(GAME.format(1, "1-0") + GAME.format(2, "1-0").partition("1. e4")[0])
    event = hp.load(tmp_path / "a.pgn")
    assert (event.counts["played"], "cut short" in event.notices[0]) == (2, True)


def test_a_folder_or_a_list_is_one_event(tmp_path):
    for number in (1, 2, 10):
        (tmp_path / f"round{number}.pgn").write_text(GAME.format(number, "1-0").replace('"E"', f'"E | Round {number}"'))
    (tmp_path / "notes.md").write_text("not games")
    assert hp.load(tmp_path).games["round"].tolist() == [1, 2, 10]
    assert hp.load([tmp_path / "round1.pgn", tmp_path / "round2.pgn"]).name == "E"


def test_input_past_the_limits_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FREE_SWELLING", 2**20)
    for name, content in {"a.pgn.gz": gzip.compress(b"\n" * 2**22), "a.zip": zipped("a.pgn", b"\n" * 2**22)}.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(hp.InputError, match="swells"):
            hp.load(tmp_path / name)
    (tmp_path / "long.csv").write_bytes(b"x" * (limits.MOST_RECORD + 1))
    with pytest.raises(hp.InputError, match="limit"):
        hp.load(tmp_path / "long.csv")
    crowd = pd.DataFrame({"white": range(3000), "black": range(3000, 6000), "result": "1-0"})
    with pytest.raises(hp.InputError, match="5,000 players"):
        hp.load(crowd, format="round-robin")
    monkeypatch.setattr(limits, "MOST_GAMES", 100)
    with pytest.raises(hp.InputError, match="limit of 100 games"):
        hp.load(crowd)


MÜLLER = GAME.format(1, "1-0").replace('"A"', '"Müller"')
NEXT = GAME.format(2, "1-0").replace('"A"', '"Müller"')


@pytest.mark.parametrize(
    "content",
    [
        (MÜLLER + NEXT).encode("utf-16-le"),
        MÜLLER.encode("utf-8-sig") + NEXT.encode("cp1252"),
        (MÜLLER + NEXT).encode("cp1252") + b"\x81\x1a",
        (MÜLLER + NEXT + "{ü").encode()[:-1],
        b"\n" * 2**21 + (MÜLLER + NEXT).encode("cp1252"),
        ("\r\n" * 2**19 + MÜLLER + NEXT).encode("utf-16"),
    ],
    ids=["UTF-16 with no mark", "two encodings", "stray bytes", "cut in a letter", "late accent", "long UTF-16"],
)
def test_awkward_bytes_give_the_right_names(tmp_path, content):
    assert loaded(tmp_path, content).players == ("Müller", "B")


def test_valid_utf_8_is_read_as_that_however_odd(tmp_path):
    rows = "".join(f"<tr><td>{n}<td>A<td>½ - ½<td>B</tr>\n" for n in range(1, 200))
    page = f'<html><meta charset="windows-1252"><table><tr><td>Round<td>White<td>Result<td>Black</tr>{rows}</table>'
    assert not any("UTF-8" in notice for notice in loaded(tmp_path, page, "a.html").notices)
