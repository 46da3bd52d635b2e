"""The approximation of the Dutch system, against real pairings, py4swiss, and a search of every pairing."""

from dataclasses import replace
from itertools import combinations, islice

import numpy as np
import pytest
from pairing import approximate, exact

import halfpoint as hp
from halfpoint.data.ledger import ledger
from halfpoint.tournament.formats.swiss.history import history_before
from halfpoint.tournament.formats.swiss.pairing import pair_players
from halfpoint.tournament.ranking.cards import Cards, deal


def cards_of(event):
    return deal(ledger(event, with_due=True), event.players, rounds=event.rounds)[0]


def test_it_gives_javafos_sample_the_exact_engines_pairing(shared):
    cards = cards_of(hp.load(shared / "swiss/gros_2010.trf"))
    expected = np.loadtxt(shared / "swiss/gros_2010.round5.txt", int, skiprows=1) - 1
    found = approximate(cards, 4, np.arange(52), ~cards.counted[:, 4, 0])
    assert len(set(found) & set(map(tuple, expected.tolist()))) >= 0.9 * len(expected)


def test_it_finds_most_real_boards_of_a_large_swiss(shared):
    cards, real, found = cards_of(hp.load(shared / "swiss/womens_world_rapid_2024.trf")), set(), set()
    for slot in range(1, 6):
        real |= {(slot, own, cards.opponent[own, slot, 0]) for own in np.flatnonzero(~cards.black[:, slot, 0])}
        found |= {(slot, *board) for board in approximate(cards, slot, np.arange(110), np.ones(110, bool))}
    assert len(real & found) >= 0.9 * len(real)


def rounds_of(players, rounds, seed):
    """Play a simulated Swiss, yielding the cards and the boards before each round."""
    rng = np.random.default_rng(seed)
    cards = Cards(*(np.zeros((players, rounds, 1), kind) for kind in (np.int32, np.int16, bool, bool, bool)))
    cards = replace(cards, opponent=cards.opponent - 1)
    for slot in range(rounds):
        yield cards, slot, (boards := approximate(cards, slot, np.arange(players), np.ones(players, bool)))
        for white, black in boards:
            cards.score[white, slot] = score = rng.integers(3) if black >= 0 else 2
            if black >= 0:
                cards.opponent[[white, black], slot, 0], cards.played[[white, black], slot] = (black, white), True
                cards.score[black, slot], cards.black[black, slot] = 2 - score, True


def test_it_agrees_with_py4swiss_on_most_boards():
    same = [
        board in boards
        for seed in range(4)
        for cards, slot, boards in rounds_of(41, 7, seed)
        for board in exact(cards, slot, np.arange(41), np.ones(41, bool))
    ]
    assert np.mean(same) > 0.85


def test_each_of_many_tournaments_is_paired_as_it_would_be_alone():
    """They share their first two rounds, which are read once, and each takes over the working space of the last."""
    start, shared, _ = next(islice(rounds_of(21, 8, 0), 2, None))
    cards, seeds, rng = start.in_lanes(12), np.arange(21), np.random.default_rng(0)
    for slot in range(shared, 8):
        pairs = pair_players(history_before(slot, cards, seeds, shared), seeds, np.ones(12, bool), 2)
        for lane in range(12):
            alone = approximate(cards.only(np.array([lane])), slot, seeds, np.ones(21, bool))
            assert list(zip(*pairs[..., lane], strict=True)) == alone[:-1]
        cards.score[:, slot], score = 2, rng.integers(3, size=pairs.shape[1:])
        cards.write_games(slot, pairs, np.array([score, 2 - score]))


def legal(cards, slot, white, black):
    """FIDE's absolute criteria, as they stand before the last round."""
    if black < 0:
        return cards.played[white, :slot].all()
    for own, colour in ((white, False), (black, True)):
        colours = [*cards.black[own, :slot][cards.played[own, :slot]], colour]
        if abs(2 * sum(colours) - len(colours)) > 2 or colours[-3:] == [colour] * 3:
            return False
    return black not in cards.opponent[white, :slot]


def can_pair(cards, slot, players):
    return not players or any(
        (legal(cards, slot, players[0], other) or (other >= 0 and legal(cards, slot, other, players[0])))
        and can_pair(cards, slot, [rest for rest in players[1:] if rest != other])
        for other in players[1:]
    )


@pytest.mark.parametrize("players", [5, 6, 7, 8, 10, 11])
def test_a_round_is_legal_whenever_any_pairing_is(players):
    tight = 0
    for seed in range(40):
        for cards, slot, boards in rounds_of(players, players + 1, seed):
            assert sorted(own for board in boards for own in board) == [-1] * (players % 2) + list(range(players))
            if not can_pair(cards, slot, [*range(players), *[-1] * (players % 2)]):
                break
            assert all(legal(cards, slot, *board) for board in boards)
            tight += sum(b not in cards.opponent[a, :slot] for a, b in combinations(range(players), 2)) <= players
    assert tight  # some of those rounds had hardly any choice left
