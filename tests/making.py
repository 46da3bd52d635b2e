"""Small events, posteriors and servers for the tests."""

import io
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import openpyxl
import pandas as pd
import pytest

import halfpoint as hp
from halfpoint.studies.forecast.summary import played_out
from halfpoint.tournament.settings import SimSettings

RESULTS = ("1-0", "1/2-1/2", "0-1")
# A single round-robin.
GAMES = [
    (1, "Arden, Ann", "Dunn, Di", "1-0"),
    (1, "Brill, Bob", "Cole, Cy", "1/2-1/2"),
    (2, "Dunn, Di", "Cole, Cy", "1/2-1/2"),
    (2, "Arden, Ann", "Brill, Bob", "1/2-1/2"),
    (3, "Brill, Bob", "Dunn, Di", "1-0"),
    (3, "Cole, Cy", "Arden, Ann", "1/2-1/2"),
]
POINTS = {"Arden": 2, "Brill": 2, "Cole": 1.5, "Dunn": 0.5}


def game(number, white, black, result, moves="1. e4 e5 2. Nf3", **tags):
    """As PGN."""
    tags = {"Event": "Cup", "Round": number, "White": white, "Black": black, "Result": result} | tags
    return "".join(f'[{name} "{value}"]\n' for name, value in tags.items() if value) + f"\n{moves} {result}\n\n"


def games(rows=GAMES, **tags):
    return "".join(game(*row, **tags) for row in rows)


def loaded(folder, text, name="games.pgn", **options):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return hp.load(folder / name, **options)


def as_workbook(rows):
    """Of one sheet, or of several by name."""
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, own in (rows if isinstance(rows, dict) else {"Sheet": rows}).items():
        sheet = book.create_sheet(title)
        for row in own:
            sheet.append(row)
        for cell in (cell for row in sheet for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    book.save(content)
    return content.getvalue()


def points_of(event):
    return hp.standings(event).table["points"].to_dict()


def table(text):
    """Games from lines of `round white black result`."""
    rows = [line.split() for line in text.replace(";", "\n").strip().splitlines()]
    return pd.DataFrame(rows, columns=["round", "white", "black", "result"])


def event(text, **options):
    return hp.load(table(text), **options)


def all_play_all(players, results, cycles=1):
    """A round-robin by the circle method, with results taken in turn and `*` once they run out."""
    seats, rows, results = [*players, None][: len(players) + len(players) % 2], [], iter(results)
    for number in range(cycles * (len(seats) - 1)):
        for board in range(len(seats) // 2):
            pair = (seats[board], seats[-1 - board])[:: -1 if number // (len(seats) - 1) % 2 else 1]
            if None not in pair:
                rows.append((number + 1, *pair, next(results, "*")))
        seats = [seats[0], seats[-1], *seats[1:-1]]
    return pd.DataFrame(rows, columns=["round", "white", "black", "result"])


def match_of(wins, draws, losses):
    """Ann's results against Bob, with alternating colours."""
    scores = [0] * wins + [1] * draws + [2] * losses
    rows = [
        (i + 1, "Bob", "Ann", RESULTS[2 - score]) if i % 2 else (i + 1, "Ann", "Bob", RESULTS[score])
        for i, score in enumerate(scores)
    ]
    return pd.DataFrame(rows, columns=["round", "white", "black", "result"])


@dataclass
class KnownOdds:
    """A posterior given outright: `draws[d][white, black]` is that game's three chances under draw d."""

    draws: list
    columns_read = ()

    @classmethod
    def random(cls, players, draws=2, seed=0):
        rng = np.random.default_rng(seed)
        return cls([{(a, b): rng.dirichlet([2, 2, 2]) for a in players for b in players} for _ in range(draws)])

    @classmethod
    def constant(cls, players, chances):
        return cls([{(a, b): chances for a in players for b in players}])

    @property
    def size(self):
        return len(self.draws)

    def chances(self, games):
        pairs = list(zip(games["white"], games["black"], strict=True))
        found = np.array([[draw[pair] for draw in self.draws] for pair in pairs], float)
        return found.reshape(len(pairs), self.size, 3).transpose(0, 2, 1).copy()

    def of_pairs(self, seats, rounds):
        names = seats["white"].tolist()
        table = np.array([[[draw.get((a, b), [np.nan] * 3) for draw in self.draws] for b in names] for a in names])
        return lambda white, black, draws, number, state=None: table[white, black, draws].transpose(0, 2, 1)

    def take(self, draws):
        return KnownOdds([self.draws[draw] for draw in draws])


def error_of_means(fit):
    """The Monte Carlo error of each mean in a fit's table, by ArviZ."""
    from arviz_stats.base import array_stats

    names, draws = fit.flat()
    with np.errstate(all="ignore"):
        return pd.Series(array_stats.mcse(draws, chain_axis=0, draw_axis=1), names)


def within_sampling_error(found, exact, sims, sigmas=4.5):
    exact = np.clip(np.asarray(exact, float), 0, 1)
    return bool(
        np.all(abs(np.asarray(found, float) - exact) <= sigmas * np.sqrt(exact * (1 - exact) / sims) + 2 / sims)
    )


@contextmanager
def serving():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.partition("?")[0]
            server.requests.append((path, dict(self.headers)))
            page = server.pages.get(path, [(404, {}, b"")])
            status, headers, body = (200, {}, page) if isinstance(page, bytes) else page[0]
            if isinstance(page, list) and len(page) > 1:
                page.pop(0)
            self.send_response(status)
            for name, value in ({"Content-Length": len(body) if isinstance(body, bytes) else None} | headers).items():
                if value is not None:
                    self.send_header(name, str(value))
            self.end_headers()
            for piece in [body] if isinstance(body, bytes) else iter(body.get, None):  # a queue, which None closes
                self.wfile.write(piece)

        def log_message(self, *arguments):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.pages, server.requests, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


def long_but_for(quick, cases):
    """For `parametrize`: `make test` runs the quick cases, and `make test-all` every one."""
    return [pytest.param(case, marks=[] if case in quick else [pytest.mark.long]) for case in cases]


def simulate(event, odds, sims=100_000, seed=0, **goal):
    """A forecast under any odds, with no model behind it."""
    return played_out(event, odds, SimSettings(sims, seed, **goal))


def simulated_swiss(players, played, rounds, seed=0):
    """An event whose next round is paired, between neighbours on points; and the chances that it was played under."""
    from pages import uncertain_chances

    names, rng = [f"P{at:03}x" for at in range(players)], np.random.default_rng(seed)
    chances, points, met, rows = uncertain_chances(names, draws=100), np.zeros(players), set(), []
    for number in range(1, played + 2):
        waiting = list(np.argsort(-points + rng.random(players) / 10))
        while waiting:
            first = waiting.pop(0)
            second = next((each for each in waiting if frozenset((first, each)) not in met), waiting[0])
            waiting.remove(second)
            met.add(frozenset((first, second)))
            outcome = rng.choice(3, p=chances.values[0, first, second])
            points[[first, second]] += 1 - outcome / 2, outcome / 2
            rows.append(
                (number, names[first], names[second], ["1-0", "1/2", "0-1"][outcome] if number <= played else "*")
            )
    games = pd.DataFrame(rows, columns=["round", "white", "black", "result"])
    return hp.load(games, format="swiss", rounds=rounds), chances
