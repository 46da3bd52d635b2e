"""Whether a player's games make a title norm (FIDE's Handbook, B.01, 1.4).

These functions are plain Python that numba can compile, which `norm_kernel.py` does for many cards. A set of
a card's games is a whole number with a bit for each.
"""

from typing import NamedTuple

import numpy as np

from halfpoint.tournament.outcomes.elo import mean_rounded, performance_of

GM, IM, WGM, WIM, FM_OR_WFM = 1, 2, 4, 8, 16
TITLE_BITS = {
    "GM": GM,
    "IM": IM,
    "WGM": WGM,
    "WIM": WIM,
    "FM": FM_OR_WFM,
    "WFM": FM_OR_WFM,
}  # a CM's counts for nothing
NO_FEDERATION = -1
MOST_TO_CHOOSE_FROM = 24  # games. With more, all must count

GAMES, SCORE, PERFORMANCE, OPPONENTS_RATING, TITLE_HOLDERS, EQUAL_TITLES, FEDERATIONS = (1 << bit for bit in range(7))
CONDITIONS = {
    GAMES: "games",
    SCORE: "score",
    PERFORMANCE: "performance",
    OPPONENTS_RATING: "opponents' rating",
    TITLE_HOLDERS: "title holders",
    EQUAL_TITLES: "opponents with the title",
    FEDERATIONS: "federations",
}
OF_THE_PERFORMANCE = GAMES | SCORE | PERFORMANCE | OPPONENTS_RATING
NO_WAY = -1


class Norm(NamedTuple):
    performance: int
    least_mean: int  # of the opponents' ratings
    floor: int  # to which the lowest of them is raised
    equal_titles: int  # which a third of the opponents must hold. Their holders need no such norm


NORMS = {
    "GM": Norm(2600, 2380, 2200, GM),
    "IM": Norm(2450, 2230, 2050, GM | IM),
    "WGM": Norm(2400, 2180, 2000, GM | IM | WGM),
    "WIM": Norm(2250, 2030, 1850, GM | IM | WGM | WIM),
}


class Entrants(NamedTuple):
    """Arrays by player."""

    rating: np.ndarray
    title: np.ndarray  # its bit
    federation: np.ndarray  # a number, or NO_FEDERATION
    checked: np.ndarray  # the conditions that apply, and that can be checked
    fewest_games: np.ndarray  # if none is ignored


class Terms(NamedTuple):
    fewest_games: int
    may_ignore: bool  # wins, and the games after a norm is reached. Not where the pairings were fixed beforehand


class Card(NamedTuple):
    """One player's games, in order, at the start of each array."""

    player: int
    games: int
    opponent: np.ndarray
    half_points: np.ndarray
    by_federation: np.ndarray  # zeros, as room to count in


def is_among(game: int, games: int) -> bool:
    return game < MOST_TO_CHOOSE_FROM and games >> game & 1 == 1


def sums(card: Card, ignored: int, norm: Norm, field: Entrants) -> tuple[int, int, int]:
    """Of the games that count: how many they are, the half-points, and the opponents' ratings."""
    games, half_points, total, lowest = 0, 0, 0, norm.floor
    for game in range(card.games):
        if not is_among(game, ignored):
            rating = field.rating[card.opponent[game]]
            games, half_points, total = games + 1, half_points + card.half_points[game], total + rating
            lowest = min(lowest, rating)
    return games, half_points, total + norm.floor - lowest


def performance_fails(card: Card, ignored: int, norm: Norm, field: Entrants) -> int:
    games, half_points, total = sums(card, ignored, norm, field)
    if games == 0:
        return GAMES
    return (
        GAMES * (games < field.fewest_games[card.player])
        | SCORE * (100 * half_points < 35 * 2 * games)
        | PERFORMANCE * (performance_of(total, half_points, games) < norm.performance)
        | OPPONENTS_RATING * (mean_rounded(total, games) < norm.least_mean)
    )


def mix_fails(card: Card, ignored: int, norm: Norm, field: Entrants) -> int:
    """The conditions on the opponents' titles and federations."""
    if not field.checked[card.player] & ~OF_THE_PERFORMANCE:
        return 0
    own, games, holders, equals, others, compatriots, most = field.federation[card.player], 0, 0, 0, 0, 0, 0
    for game in range(card.games):
        if not is_among(game, ignored):
            title, federation = field.title[card.opponent[game]], field.federation[card.opponent[game]]
            games, holders, equals = games + 1, holders + int(title != 0), equals + int(title & norm.equal_titles != 0)
            if federation != NO_FEDERATION:
                others += int(federation != own and card.by_federation[federation] == 0)
                compatriots += int(federation == own)
                card.by_federation[federation] += 1
                most = max(most, card.by_federation[federation])
    for game in range(card.games):
        card.by_federation[field.federation[card.opponent[game]]] = 0
    return field.checked[card.player] & (
        TITLE_HOLDERS * (2 * holders < games)
        | EQUAL_TITLES * (3 * equals < max(games, 9))
        | FEDERATIONS * (others < 2 or 5 * compatriots > 3 * games or 3 * most > 2 * games)
    )


def way_to_ignore(card: Card, norm: Norm, field: Entrants, terms: Terms) -> int:
    """Games without which the rest make the norm, or NO_WAY. They are any wins, and all from some game on."""
    if not terms.may_ignore or card.games > MOST_TO_CHOOSE_FROM:
        return NO_WAY
    for last in range(card.games, terms.fewest_games - 1, -1):
        later, weakest, wins = (1 << card.games) - (1 << last), 0, 0
        for game in range(last):
            wins |= int(card.half_points[game] == 2) << game
        for dropped in range(last - terms.fewest_games + 1):
            # No other wins leave a better performance than the weakest do, but they may leave a better mix.
            if not performance_fails(card, later | weakest, norm, field):
                if not mix_fails(card, later | weakest, norm, field):
                    return later | weakest
                found = any_wins_to_drop(card, later, wins, dropped, norm, field)
                if found != NO_WAY:
                    return found
            if weakest == wins:
                break
            weakest |= weakest_of(card, wins & ~weakest, field)
    return NO_WAY


def weakest_of(card: Card, games: int, field: Entrants) -> int:
    weakest, lowest = 0, 10**6
    for game in range(card.games):
        if is_among(game, games) and field.rating[card.opponent[game]] < lowest:
            weakest, lowest = 1 << game, field.rating[card.opponent[game]]
    return weakest


def any_wins_to_drop(card: Card, later: int, wins: int, count: int, norm: Norm, field: Entrants) -> int:
    """Try every set of so many wins."""
    some = wins if count else 0
    while some:
        size, rest = 0, some
        while rest and size <= count:
            size, rest = size + 1, rest & (rest - 1)
        ignored = later | some
        if size == count and not (
            mix_fails(card, ignored, norm, field) or performance_fails(card, ignored, norm, field)
        ):
            return ignored
        some = (some - 1) & wins
    return NO_WAY


def fails(card: Card, norm: Norm, field: Entrants, terms: Terms) -> int:
    """0 if it is a norm; or else the conditions that all the games together fail."""
    failed = performance_fails(card, 0, norm, field) | mix_fails(card, 0, norm, field)
    return failed if failed and way_to_ignore(card, norm, field, terms) == NO_WAY else 0


def judge(
    players: np.ndarray, opponent: np.ndarray, half_points: np.ndarray, norm: Norm, field: Entrants, terms: Terms
) -> np.ndarray:
    """What `fails` for each of these players in each lane, from their sheets (player, slot, lane)."""
    _, slots, lanes = half_points.shape
    failed = np.zeros((len(players), lanes), np.uint8)
    opponents, scores = np.zeros(slots, np.int64), np.zeros(slots, np.int64)
    room = np.zeros(field.federation.max() + 2, np.int64)
    for row in range(len(players)):
        for lane in range(lanes):
            games, own_lane = 0, min(lane, opponent.shape[2] - 1)
            for slot in range(slots):
                opponents[games], scores[games] = opponent[row, slot, own_lane], half_points[row, slot, lane]
                games += int(opponents[games] >= 0)
            failed[row, lane] = fails(Card(players[row], games, opponents, scores, room), norm, field, terms)
    return failed
