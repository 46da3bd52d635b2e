"""Against servers on loopback that follow Lichess's documented API."""

import gzip
import json
import zlib

import pyarrow
import pytest
from making import GAMES, games, serving

import halfpoint as hp
from halfpoint.data import limits
from halfpoint.data.sources import download

PGN = b'[Event "Round 1: A - B"]\n[White "A"]\n[Black "B"]\n[Result "1-0"]\n\n1. e4 e5 1-0\n'
MANY = b"\n".join(PGN.replace(b"Round 1", b"Round %d" % number) for number in range(1, 400))
TOUR = "/api/broadcast/TourTour.pgn"


@pytest.fixture
def lichess(server, monkeypatch):
    monkeypatch.setattr(download, "LICHESS", server.url)
    monkeypatch.setenv("LICHESS_TOKEN", "lip_secret")
    server.pages |= {TOUR: PGN, "/api/broadcast/-/-/RoundRnd": b'{"tour": {"id": "TourTour"}}'}
    return server


@pytest.mark.parametrize(
    "path",
    ["slugslug/TourTour", "cup/TourTour/?x=1#players", "slugslug/round-1/RoundRnd", "cup/semifina/RoundRnd/GameGame"],
)
def test_any_pasted_address_gives_the_whole_broadcast(lichess, path):
    assert hp.load(f"{lichess.url}/broadcast/{path}").counts["played"] == 1
    assert lichess.requests[-1][0] == TOUR
    assert {headers["Authorization"] for _, headers in lichess.requests} == {"Bearer lip_secret"}


def test_the_token_goes_nowhere_else(lichess, cli):
    with serving() as other:
        other.pages["/games.pgn"] = gzip.compress(PGN)
        lichess.pages[TOUR] = [(302, {"Location": f"{other.url}/games.pgn"}, b"")]
        runs = [cli("standings", url, "--json") for url in (f"{other.url}/games.pgn", lichess.url + TOUR)]
        assert [run.json["counts"]["played"] for run in runs] == [1, 1]
        assert "lip_secret" not in str(other.requests) + str(runs)


def test_a_429_is_waited_out_and_then_given_up(lichess, monkeypatch):
    waits = []
    monkeypatch.setattr(download.time, "sleep", waits.append)
    lichess.pages[TOUR] = [(429, {}, b""), (429, {"Retry-After": 90}, b""), (200, {}, PGN)]
    assert (hp.load(lichess.url + TOUR).counts["played"], waits) == (1, [60, 90])
    lichess.pages[TOUR] = [(429, {}, b"")]
    with pytest.raises(hp.InputError, match="429"):
        hp.load(lichess.url + TOUR)


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ((401, {}, b""), "LICHESS_TOKEN"),
        ((200, {"Content-Length": 2**40}, b""), "past the limit"),
        ((200, {"Content-Length": 9999}, PGN), "Can't fetch"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 2**22)), "swells"),
        ((200, {"Content-Encoding": "gzip", "Content-Length": None}, gzip.compress(MANY)[:-300]), "cut short"),
        ((200, {"Content-Length": None}, gzip.compress(MANY)[:-300]), "cut short"),
        ((200, {"Content-Length": None}, pyarrow.compress(MANY, "zstd", asbytes=True)[:-30]), "cut short"),
        ((200, {"Content-Encoding": "deflate"}, zlib.compress(PGN)[:-9]), "not asked for"),
    ],
    ids=["refused", "huge", "cut short", "swelling", "gzip in transit", "gzip file", "zstd file", "deflate"],
)
def test_a_failed_request_is_explained(lichess, monkeypatch, page, cause):
    monkeypatch.setattr(limits, "FREE_SWELLING", 2**20)
    lichess.pages[TOUR] = [page]
    with pytest.raises(hp.InputError, match=cause):
        hp.load(lichess.url + TOUR)


@pytest.mark.parametrize("content", [MANY, gzip.compress(MANY)], ids=["plain", "packed"])
def test_a_whole_file_may_be_packed_in_transit(server, content):
    server.pages["/games"] = [(200, {"Content-Encoding": "gzip", "Content-Length": None}, gzip.compress(content))]
    assert hp.load(f"{server.url}/games").counts["played"] == 399


def group_of(lichess, **tours):
    """Each tournament is its name and its games."""
    group = {"id": "GroupGrp", "tours": [{"id": key, "name": name} for key, (name, _) in tours.items()]}
    for key, (name, rows) in tours.items():
        lichess.pages[f"/api/broadcast/{key}"] = json.dumps({"tour": {"id": key}, "group": group}).encode()
        lichess.pages[f"/api/broadcast/{key}.pgn"] = games(rows, Event=name).encode()
    lichess.pages["/broadcast/cup/GroupGrp"] = [(302, {"Location": "/broadcast/cup/TourTour"}, b"")]
    lichess.pages["/broadcast/cup/TourTour"] = b"<html>"


WOMEN = [(number, f"W{white}", f"W{black}", result) for number, white, black, result in GAMES]


@pytest.mark.parametrize(
    ("names", "rows"),
    [
        (("Open | Boards 1-1", "Open | Boards 2-2"), GAMES[:2]),
        (("Open I", "Open II"), GAMES[:2]),
        (("Top", "Rest"), GAMES),
    ],
    ids=["by boards", "by numerals", "by its players"],
)
def test_an_event_that_a_group_splits_is_read_whole(lichess, names, rows):
    group_of(lichess, TourTour=(names[0], rows[::2]), TourRest=(names[1], rows[1::2]), TourWomn=("Women", WOMEN))
    event = hp.load(f"{lichess.url}/broadcast/cup/TourRest")
    assert (len(event.players), event.counts["played"]) == (4, len(rows))
    assert "also has Women" in " ".join(event.notices)


@pytest.mark.parametrize("other", [WOMEN, GAMES], ids=["other players", "the same players again"])
def test_a_groups_own_address_asks_which_event(lichess, other):
    group_of(lichess, TourTour=("Masters", GAMES), TourRest=("Second", other[:4]))
    with pytest.raises(hp.InputError, match=r"Masters.*Second|Second.*Masters"):
        hp.load(f"{lichess.url}/broadcast/cup/GroupGrp")
    assert hp.load(f"{lichess.url}/broadcast/cup/GroupGrp", event="Second").counts["played"] == 4
