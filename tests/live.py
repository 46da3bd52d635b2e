"""Lichess's export of a real event as it stood during a round, and a server that replays that round."""

import json
import queue
import re
from contextlib import contextmanager

from making import serving

MOVE = re.compile(r"\d+\.+ \S+(?: \{[^}]*\})*")


def records_of(text):
    return [f"[Event {record.strip()}" for record in text.split("[Event ")[1:]]


def cut(record, plies, evals=True):
    """The game after so many half-moves, or whole if it was over by then."""
    tags, _, movetext = record.partition("\n\n")
    moves = MOVE.findall(re.sub(r" \([^()]*\)", "", movetext))
    if plies > len(moves):
        return record
    movetext = " ".join([*moves[:plies], "*"])
    tags = re.sub(r'\[Result ".*"\]', '[Result "*"]', tags)
    return f"{tags}\n\n{movetext if evals else re.sub(r'\[%eval [^]]*\] ?', '', movetext)}"


def during(records, number, plies, evals=True, boards=4):
    """The earlier rounds, and this one after so many half-moves on each board."""
    start = (number - 1) * boards
    return records[:start] + [cut(record, plies, evals) for record in records[start : start + boards]]


def as_pgn(records):
    return "".join(f"{record}\n\n\n" for record in records).encode()


@contextmanager
def broadcasting(records, boards=4):
    """`server.show(records)` changes what is exported, and sends the games that differ down an open stream."""
    with serving() as server:
        server.shown, server.stream = [], queue.Queue()

        def show(now):
            for record in now:
                if server.shown and record not in server.shown:
                    server.stream.put(as_pgn([record]))
            server.shown = now
            server.pages["/api/broadcast/TourTour.pgn"] = as_pgn(now)
            server.pages["/api/broadcast/round/RoundRnd.pgn"] = as_pgn(now[-boards:])

        about = {"tour": {"id": "TourTour"}, "rounds": [{"id": "RoundOld", "finishedAt": 1}, {"id": "RoundRnd"}]}
        server.pages["/api/broadcast/TourTour"] = json.dumps(about).encode()
        server.pages["/api/stream/broadcast/tour/TourTour.pgn"] = [(200, {"Content-Length": None}, server.stream)]
        server.show, server.address = show, f"{server.url}/broadcast/cup/TourTour"
        show(records)
        try:
            yield server
        finally:
            server.stream.put(None)
