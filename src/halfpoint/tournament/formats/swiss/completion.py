"""Mend a round in which players are left over, by Edmonds's augmenting paths: so no legal pairing is missed."""

import numpy as np

from halfpoint.system.jit import compiled
from halfpoint.tournament.formats.swiss.criteria import colours_allow

_LEGAL, _ANY_COLOURS, _ANYTHING = 0, 1, 2


@compiled
def complete(field: np.ndarray, met: np.ndarray, order: np.ndarray, mate: np.ndarray) -> None:
    """Pair everyone in `order`, changing the lowest boards that will do. `len(field)` stands for the bye.

    If no legal pairing exists, the limits on colour go first, and then those on rematches and second byes.
    """
    nodes = order[::-1].copy()
    if len(order) % 2:
        nodes = np.append(nodes, np.int32(len(field)))
    for leniency in (_LEGAL, _ANY_COLOURS, _ANYTHING):
        for root in nodes:
            reach = 4
            while mate[root] < 0 and reach < 2 * len(nodes) + 4:
                _augment(root, _lowest(nodes, reach, mate), field, met, leniency, mate)
                reach *= 2


@compiled
def _lowest(nodes: np.ndarray, reach: int, mate: np.ndarray) -> np.ndarray:
    """The first so many nodes with their partners, and all that have none."""
    chosen = mate < 0
    for node in nodes[:reach]:
        chosen[node] = True
        if mate[node] >= 0:
            chosen[mate[node]] = True
    return nodes[chosen[nodes]]


@compiled
def _may_meet(a: int, b: int, field: np.ndarray, met: np.ndarray, leniency: int) -> bool:
    if leniency == _ANYTHING:
        return True
    if max(a, b) == len(field):
        return not field[min(a, b)].had_bye
    return not met[a, b] and (leniency == _ANY_COLOURS or colours_allow(field[a], field[b]))


@compiled
def _augment(root: int, nodes: np.ndarray, field: np.ndarray, met: np.ndarray, leniency: int, mate: np.ndarray) -> None:
    """Search outwards for a path from `root` to another free node, shrinking each odd cycle to its base."""
    parent, base = np.full(len(mate), -1), np.arange(len(mate))
    outer, queue = np.zeros(len(mate), np.bool_), [np.int64(root)]
    outer[root], head = True, 0
    while head < len(queue):
        near = queue[head]
        head += 1
        for far in nodes:
            if base[near] == base[far] or mate[near] == far or not _may_meet(near, far, field, met, leniency):
                continue
            if outer[far]:
                stem, inside = _cycle(near, far, parent, base, mate)
                for node in nodes:
                    if inside[base[node]]:
                        base[node] = stem
                        if not outer[node]:
                            outer[node] = True
                            queue.append(np.int64(node))
            elif parent[far] < 0:
                parent[far] = near
                if mate[far] < 0:
                    end = np.int64(far)
                    while end >= 0:
                        onward = mate[parent[end]]
                        mate[end], mate[parent[end]] = parent[end], end
                        end = onward
                    return
                outer[mate[far]] = True
                queue.append(np.int64(mate[far]))


@compiled
def _cycle(a: int, b: int, parent: np.ndarray, base: np.ndarray, mate: np.ndarray) -> tuple[int, np.ndarray]:
    """Where the paths from `a` and `b` to the root join, and the bases on the cycle, now linked both ways."""
    above, node = np.zeros(len(mate), np.bool_), base[a]
    while mate[node] >= 0:
        above[node], node = True, base[parent[mate[node]]]
    above[node], stem = True, base[b]
    while not above[stem]:
        stem = base[parent[mate[stem]]]
    inside = np.zeros(len(mate), np.bool_)
    for node, across in ((np.int64(a), np.int64(b)), (np.int64(b), np.int64(a))):
        while base[node] != stem:
            inside[base[node]] = inside[base[mate[node]]] = True
            parent[node], across = across, mate[node]
            node = parent[across]
    return stem, inside
