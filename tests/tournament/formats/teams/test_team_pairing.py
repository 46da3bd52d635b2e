import numpy as np
import pytest

from halfpoint.tournament.formats.swiss.history import history_before
from halfpoint.tournament.formats.teams.pairing import pair_teams
from halfpoint.tournament.ranking.cards import Cards


def cards_of(teams, rounds, lanes=1):
    blank = np.zeros((teams, rounds, lanes), bool)
    return Cards(np.full(blank.shape, -1, np.int32), blank.astype(np.int16), blank.copy(), blank.copy(), ~blank, blank)


def paired(cards, slot):
    teams, _, lanes = cards.score.shape
    return pair_teams(history_before(slot, cards, np.arange(teams)), np.arange(teams), np.ones(lanes, bool))


def pairs_after(points, met=()):
    """Teams are numbered from 1 by seed. Each of `met` is a past match, with White first, that scored nothing."""
    cards = cards_of(len(points), len(met) + 2)
    cards.away[:], cards.score[:, 0, 0] = True, points
    for slot, (white, black) in enumerate(met, 1):
        cards.opponent[[white - 1, black - 1], slot, 0] = black - 1, white - 1
        cards.played[[white - 1, black - 1], slot], cards.black[black - 1, slot] = True, True
    pairs = paired(cards, len(met) + 1)[..., 0] + 1
    byes = {(own, 0) for own in range(1, len(points) + 1) if own not in pairs}
    return {(min(pair), max(pair)) for pair in pairs.T.tolist()} | byes


@pytest.mark.parametrize(
    ("points", "met", "expected"),
    [
        # The top half meets the bottom half, and the lowest has the bye.
        ([0] * 7, [], {(1, 4), (2, 5), (3, 6), (7, 0)}),
        # The first tries N+1 to 2N, and then N downwards.
        ([0] * 6, [(1, 4)], {(1, 5), (2, 4), (3, 6)}),
        ([0] * 6, [(1, 4), (5, 1), (1, 6)], {(1, 3), (2, 5), (4, 6)}),
        # From above the lowest floats to the highest; from below the highest floats to the lowest.
        ([4, 4, 4, 2, 2, 2, 2, 0, 0, 0], [], {(1, 2), (3, 4), (5, 6), (7, 8), (9, 10)}),
        ([4, 4, 4, 2, 2, 2, 2, 0, 0, 0], [(3, 4)], {(1, 2), (3, 5), (4, 6), (7, 8), (9, 10)}),
        # Another floats if the rest could not be paired.
        ([4, 4, 4, 2, 2, 2], [(1, 2)], {(1, 3), (2, 4), (5, 6)}),
        # Below the median the search is mirrored: the last tries N down to 1.
        ([2] * 8 + [0] * 6, [(14, 11)], {(1, 5), (2, 6), (3, 7), (4, 8), (10, 14), (11, 13), (9, 12)}),
        # Two that have had White twice don't meet, unless that would add floaters.
        ([2] * 4 + [0] * 4, [(1, 5), (1, 6), (3, 7), (3, 8)], {(1, 4), (2, 3), (6, 8), (5, 7)}),
        ([2] * 2 + [0] * 4, [(1, 3), (1, 4), (2, 5), (2, 6)], {(1, 2), (3, 5), (4, 6)}),
    ],
)
def test_worked_examples_of_the_rules(points, met, expected):
    assert pairs_after(points, met) == expected


@pytest.mark.parametrize(("teams", "rounds"), [(9, 5), (12, 6), (41, 9), (188, 11)])
def test_random_events_have_no_rematch_and_no_second_bye(teams, rounds):
    cards, rng = cards_of(teams, rounds, 40), np.random.default_rng(teams)
    for slot in range(rounds):
        pairs, points = paired(cards, slot), rng.integers(3, size=(teams // 2, 40))
        cards.score[:, slot] = 1
        cards.write_games(slot, pairs, np.array([points, 2 - points]))
        assert (cards.played[:, slot].sum(axis=0) == teams - teams % 2).all()
    assert (np.diff(np.sort(cards.opponent, axis=1), axis=1) > 0).all()
