"""How close the simulator's Swiss pairing comes to py4swiss, an exact engine for the Dutch system.

    python benchmarks/pairing.py FILE --after-round N [--rules R] [--sims N]

It plays the rest of the event twice on the same dice, once with each pairer. Every round that py4swiss pairs is
also given to the approximation, to count the boards on which they agree.
"""

import argparse
import tempfile
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from py4swiss.engines import DutchEngine
from py4swiss.trf import TrfParser

import halfpoint as hp
from halfpoint.data.ledger import ledger
from halfpoint.tournament.formats.swiss.format import starting_list
from halfpoint.tournament.formats.swiss.history import history_before
from halfpoint.tournament.formats.swiss.pairing import pair_players
from halfpoint.tournament.odds import possible_games
from halfpoint.tournament.ranking.cards import Cards, deal
from halfpoint.tournament.ranking.field import Field
from halfpoint.tournament.ranking.order import rank

Boards = list[tuple[int, int]]  # White and Black, or -1 for a bye


def approximate(cards: Cards, slot: int, seeds: np.ndarray, free: np.ndarray) -> Boards:
    pairs = pair_players(history_before(slot, cards, seeds), seeds[free[seeds]], np.array([True]), 2)[..., 0]
    byes = np.setdiff1d(np.flatnonzero(free), pairs)
    return [*map(tuple, pairs.T.tolist()), *((own, -1) for own in byes.tolist())]


def exact(cards: Cards, slot: int, seeds: np.ndarray, free: np.ndarray) -> Boards:
    """py4swiss's pairing of one tournament's cards, top board first."""
    number, lines = np.argsort(seeds) + 1, ["012 Simulated", f"XXR {cards.score.shape[1]}", "XXC white1"]
    for own in seeds:
        line = (
            f"001 {number[own]:4}      Player".ljust(80) + f"{cards.score[own, :slot].sum() / 2:4.1f} {number[own]:4}"
        )
        for past in range(slot):
            other, score = cards.opponent[own, past, 0], cards.score[own, past, 0]
            letter = ("0=1" if cards.played[own, past, 0] else "-=+" if other >= 0 else "ZHU")[score]
            line += (
                f"  {number[other]:4} {'wb'[int(cards.black[own, past, 0])]} {letter}"
                if other >= 0
                else f"  0000 - {letter}"
            )
        lines.append(line + ("" if free[own] else "  0000 - Z"))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "event.trf").write_text("\n".join(lines) + "\n")
        boards = DutchEngine.generate_pairings(TrfParser.parse(path))
    return [(int(seeds[board.white - 1]), int(seeds[board.black - 1]) if board.black else -1) for board in boards]


def both_ways(event: hp.Event, fit: hp.Fit, seed: int) -> tuple[np.ndarray, list[tuple[bool, bool, bool]]]:
    """Each pairer's title shares; and whether each exact board is a top five, matched, and in its colours."""
    games, count, rng = ledger(event, with_due=True), len(event.players), np.random.default_rng(seed)
    (known, _), seeds = deal(games, event.players, finished=True, rounds=event.rounds), starting_list(event)
    waiting = deal(games, event.players, rounds=event.rounds)[0].counted != known.counted
    everyone = possible_games(event, np.repeat(event.players, count), np.tile(event.players, count))
    chances = fit.take(rng.integers(fit.size, size=1)).chances(everyone).reshape(count, count, 3).cumsum(axis=2)
    dice, titles, matched = rng.random(known.score.shape[:2]), [], []
    for pairer in (approximate, exact):
        cards = deepcopy(known)
        for slot in range(known.score.shape[1]):
            listed = np.flatnonzero(waiting[:, slot, 0] & ~known.black[:, slot, 0])
            boards = list(zip(listed, known.opponent[listed, slot, 0], strict=True))
            if (free := ~known.counted[:, slot, 0]).any():
                boards = pairer(cards, slot, seeds, free)
                ours = set(approximate(cards, slot, seeds, free))
                found = [
                    (at < 5, board in ours or board[::-1] in ours, board in ours) for at, board in enumerate(boards)
                ]
                matched += found if pairer is exact else []
            for white, black in boards:
                if black < 0:
                    cards.score[white, slot] = 2
                    continue
                # The higher seed's die decides, so their luck is the same whoever they meet.
                first = min(white, black, key=seeds.tolist().index)
                lost = (
                    (dice[white, slot] if first == white else 1 - dice[black, slot]) > chances[white, black, :2]
                ).sum()
                for own, other, score in ((white, black, 2 - lost), (black, white, lost)):
                    cards.opponent[own, slot], cards.score[own, slot] = other, score
                    cards.black[own, slot], cards.played[own, slot] = own == black, True
        won = rank(replace(cards, counted=np.ones_like(cards.counted)), Field.of(event, swiss=True), None)[0][:, 0] == 0
        titles.append(won / won.sum())
    return np.array(titles), matched


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--after-round", type=int, required=True)
    parser.add_argument("--rules")
    parser.add_argument("--sims", type=int, default=400)
    asked = parser.parse_args()
    event = hp.load(asked.file, rules=asked.rules).after_round(asked.after_round)
    fit = hp.fit("davidson", event, method="laplace", draws=250)
    runs = Parallel(-1)(delayed(both_ways)(event, fit, seed) for seed in range(asked.sims))
    titles, (top, paired, coloured) = np.array([run[0] for run in runs]), np.concatenate([run[1] for run in runs]).T
    print(f"{len(top):,} boards: {paired.mean():.1%} matched, {coloured.mean():.1%} with their colours, ", end="")
    print(f"{paired[top].mean():.1%} of the top five.")
    moved = titles[:, 0] - titles[:, 1]
    table = {"approximate": titles[:, 0].mean(0), "exact": titles[:, 1].mean(0), "moved": moved.mean(0)}
    table = pd.DataFrame(table | {"se": moved.std(0) / len(moved) ** 0.5}, event.players)
    print(table.loc[abs(table["moved"]).nlargest(5).index].round(4))
