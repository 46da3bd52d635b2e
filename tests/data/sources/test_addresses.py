"""Against servers on loopback that follow Lichess's documented API."""

import gzip
import zlib

import pyarrow
import pytest
from making import serving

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
