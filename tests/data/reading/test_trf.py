"""TRF files, as arbiters' programs write them."""

import gzip

import pytest
from making import KnownOdds, simulate

import halfpoint as hp

CARDS = [
    ("Müller, Jörg", 2100, ["3 w 1", "2 b =", "0000 - H"]),
    ("Bob", 2000, ["4 b +", "1 w =", "5 b"]),
    ("Cy", 0, ["1 b 0", "5 w W", "4 w"]),
    ("Di", 1800, ["2 w -", "0000 - U", "3 b"]),
    ("Ed", 1700, ["0000 - U", "3 b L", "2 w"]),
]
POINTS = {"Müller, Jörg": 1.5, "Bob": 1.5, "Cy": 1, "Di": 1, "Ed": 1}


def trf(cards=CARDS, header=("XXR 4",), encoding="utf-8", in_bytes=False):
    lines = ["012 Club open", "092 Individual: Swiss-System", *header]
    for number, (name, rating, rounds) in enumerate(cards, 1):
        name = name.ljust(33 - (len(name.encode()) - len(name) if in_bytes else 0))
        cells = "".join(f"  {other:>4} {rest:3}" for other, _, rest in (cell.partition(" ") for cell in rounds))
        lines.append(f"001 {number:4}      {name} {rating or '':4}{'':37}{cells}")
    return "\n".join(lines).encode(encoding)


def load(tmp_path, content, name="open.trf", **options):
    (tmp_path / name).write_bytes(content)
    return hp.load(tmp_path / name, **options)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("open.trf", trf()),
        ("open.txt", trf().replace(b"\n", b"\r")),
        ("open.trf", trf(encoding="cp1252").replace(b"\n", b"  \r\n")),
        ("open.trf", trf(encoding="utf-16")),
        ("open.trf", trf(in_bytes=True)),
        ("open.trf.gz", gzip.compress(trf())),
        ("open.trf", b"\n".join(reversed(trf().split(b"\n")))),
        ("open.trf", trf(header=("### TRF26", "142 4", "152 W")).replace(b"- U", b"- u").replace(b" w ", b" W ")),
    ],
    ids=["plain", "bare CR", "Windows", "UTF-16", "columns in bytes", "packed", "unsorted", "TRF26"],
)
def test_every_form_gives_the_same_event(tmp_path, name, content):
    event = load(tmp_path, content, name)
    assert (event.name, event.format, event.rounds, event.players) == ("Club open", "swiss", 4, tuple(POINTS))
    assert event.counts == {"played": 3, "unplayed": 3, "pending": 2, "playoff": 0}
    assert hp.standings(event).table["points"].to_dict() == POINTS
    assert event.ratings.fillna(0).tolist() == [2100, 2000, 0, 1800, 1700]
    assert event.games.query("status == 'due'")[["round", "white", "result"]].values.tolist() == [
        [3, "Müller, Jörg", "1/2-0"]
    ]


def test_byes_announced_in_the_header_are_due(tmp_path):
    cards = [(name, rating, rounds[:2]) for name, rating, rounds in CARDS]
    due = load(tmp_path, trf(cards, ("142 4", "XXZ 2", "240 H 004    3    5"))).games.query("status == 'due'")
    assert due[["round", "white", "result"]].values.tolist() == [
        [3, "Bob", "0-0"],
        [4, "Cy", "1/2-0"],
        [4, "Ed", "1/2-0"],
    ]


@pytest.mark.parametrize(
    ("header", "points"),
    [
        ("162  W 3.0    D 1.0", [4, 4, 3, 3, 3]),
        ("XXS W=3 D=1", [4, 4, 3, 1, 1]),  # JaVaFo's manual: the bye stays at one point
        ("XXS PAB=.5", [1.5, 1.5, 1, 0.5, 0.5]),
        ("BBW  2.0\nBBD  1.0", [3, 3, 2, 2, 2]),
    ],
)
def test_the_header_sets_the_scoring(tmp_path, header, points):
    assert hp.standings(load(tmp_path, trf(header=[header]))).table["points"][list(POINTS)].tolist() == points


def test_the_header_sets_tie_breaks_up_to_an_unknown_one(tmp_path):
    event = load(tmp_path, trf(header=["212 PTS,BH/C1,DE,TPR,SB", "XXA    1  1.0"]))
    assert event.rules.tiebreaks == ("buchholz-cut-1", "direct-encounter")
    assert all(word in " ".join(event.notices) for word in ("TPR", "accelerated"))


def test_a_total_that_differs_from_the_results_is_reported(tmp_path):
    lines = trf().decode().split("\n")
    lines[4] = lines[4][:80] + " 3.0" + lines[4][84:]
    assert any("Bob has 3.0 for 1.5" in notice for notice in load(tmp_path, "\n".join(lines).encode()).notices)


def test_namesakes_stay_apart_and_a_field_needs_no_games(tmp_path):
    event = load(tmp_path, trf([("Li, Wei", 2000, []), ("Li, Wei", 1900, []), ("Bob", 1800, [])]))
    assert event.players == ("Li, Wei (no. 1)", "Li, Wei (no. 2)", "Bob")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (trf().replace(b"1 b 0", b"1 b 1"), "line 4, round 1: .* disagrees with line 6"),
        (trf().replace(b"1 b 0", b"1 w 0"), "disagrees"),
        (trf().replace(b"1 b 0", b"1 b  "), "disagrees"),
        (trf(CARDS[:4]), "cut short"),
        (trf().replace(b"Bob      ", b"Bob\t"), "line 5: can't read this player"),
        (trf().replace(b"001    5", b"001    4"), "both have the starting number 4"),
        (trf(header=["XXR nine"]), "number of rounds"),
        (trf(header=["XXR 2"]), "past the 2 given"),
        (trf(header=["XXS WW=1 BW=1.5"]), "scores by colour"),
        (trf(header=["XXZ 9"]), "number 9"),
        (b"012 Nothing else", "no TRF file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_file_names_the_cause(tmp_path, content, message):
    with pytest.raises(hp.InputError, match=message):
        load(tmp_path, content)


EMPTY = [(name, rating, []) for name, rating, _ in CARDS[:4]]


@pytest.mark.parametrize(
    ("code", "shape", "notice"),
    [
        ("BERGER_ROUNDROBIN_G1", ("round-robin", 3), ""),
        ("BERGER_ROUNDROBIN_G2", ("double-round-robin", 6), ""),
        ("BERGER_ROUNDROBIN_G3", ("round-robin", 9), ""),
        ("FIDE_DOUBLEROUNDROBIN", ("double-round-robin", 6), ""),
        ("CUSTOM_KNOCKOUT", ("knockout", 2), ""),
        ("FIDE_SCHEVENINGEN", (None, None), "team event"),
        ("FIDE_DUTCH_BAKU", ("swiss", None), "accelerated"),
        ("FIDE_DUBOV", ("swiss", None), "Dubov"),
        ("FIDE_BURSTEIN", ("swiss", None), "Burstein"),
        ("FIDE_DOUBLESWISS", ("swiss", None), "two games"),
        ("FIDE_NEW_IDEA", ("swiss", None), "unknown here"),
    ],
)
def test_the_type_code_comes_before_the_words(tmp_path, code, shape, notice):
    event = load(tmp_path, trf(EMPTY, [f"192 {code}"]))
    assert ((event.format, event.rounds), notice in " ".join(event.notices)) == (shape, True)


@pytest.mark.parametrize(
    ("record", "changes"),
    [
        ("299          -0.5  002    2", {"Bob": -0.5}),
        ("299     0.0   1.0  000    3    4", {"Cy": 1, "Di": 1}),
        ("299 +   0.0   0.5", {"Bob": -0.5}),
        ("299 D         0.0  002    1", {"Müller, Jörg": -0.5}),
    ],
)
def test_points_are_adjusted(tmp_path, record, changes):
    event = load(tmp_path, trf(header=["XXR 3", record]))
    expected = {name: points + changes.get(name, 0) for name, points in POINTS.items()}
    assert hp.standings(event).table["points"].to_dict() == expected
    drawn = simulate(event, KnownOdds.constant(event.players, [0, 1, 0]), 10).table
    assert drawn["expected_points"].to_dict() == {name: points + 0.5 for name, points in expected.items()}


def test_a_penalty_is_not_known_before_its_round(tmp_path):
    event = load(tmp_path, trf(header=["XXR 3", "299          -0.5  002    2"]))
    assert hp.standings(event.after_round(1)).table["points"]["Bob"] == 1


def test_a_win_against_a_dummy_is_a_bye(tmp_path):
    cards = [("Ann", 2000, ["2 w 1"]), ("Bob", 1900, ["1 b 0"]), ("Cy", 1800, ["4 w 1"]), ("Frei", 0, ["3 b 0"])]
    event = load(tmp_path, trf(cards))
    assert (event.players, event.counts["played"], event.counts["unplayed"]) == (("Ann", "Bob", "Cy"), 1, 1)
