"""Mend a round in which players are left over, by Edmonds's augmenting paths: so no legal pairing is missed."""

import numpy as np

from halfpoint.system.jit import compiled, subroutine
from halfpoint.tournament.formats.swiss.criteria import colours_allow

_LEGAL, _ANY_COLOURS, _ANYTHING = range(3)

# A player, or the bye, in the tree of alternating paths that the search grows.
_NODE = np.dtype(
    [
        ("parent", np.int64),
        ("base", np.int64),  # of the odd cycle into which it has been shrunk
        ("is_outer", np.bool_),  # an even number of steps from the root
        ("is_marked", np.bool_),  # by the step in hand
    ],
    align=True,
)


@compiled
def complete(field: np.ndarray, met: np.ndarray, order: np.ndarray, mate: np.ndarray) -> None:
    """Pair everyone in `order`, changing the lowest boards that will do. `len(field)` stands for the bye.

    If no legal pairing exists, the limits on colour go first, and then those on rematches and second byes.
    """
    count, tree = len(order) + len(order) % 2, np.empty(len(mate), _NODE)
    nodes, lowest, queue = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count, np.int64)
    for at in range(count):
        nodes[at] = order[-1 - at] if at < len(order) else len(field)
    for leniency in range(_LEGAL, _ANYTHING + 1):
        for root in nodes:
            reach = 4
            while mate[root] < 0 and reach < 2 * count + 4:
                size = _gather_lowest(nodes, reach, mate, tree, lowest)
                _augment(root, lowest[:size], field, met, leniency, mate, tree, queue)
                reach *= 2


@subroutine
def _gather_lowest(nodes: np.ndarray, reach: int, mate: np.ndarray, tree: np.ndarray, lowest: np.ndarray) -> int:
    """Write into `lowest` the first so many nodes with their partners, and all that have none. Returns how many."""
    for node in nodes:
        tree[node].is_marked = mate[node] < 0
    for node in nodes[:reach]:
        if mate[node] >= 0:
            tree[node].is_marked = tree[mate[node]].is_marked = True
    size = 0
    for node in nodes:
        if tree[node].is_marked:
            lowest[size], size = node, size + 1
    return size


@subroutine
def _may_meet(a: int, b: int, field: np.ndarray, met: np.ndarray, leniency: int) -> bool:
    if leniency == _ANYTHING:
        return True
    if max(a, b) == len(field):
        return not field[min(a, b)].had_bye
    return not met[a, b] and (leniency == _ANY_COLOURS or colours_allow(field[a], field[b]))


@subroutine
def _augment(
    root: int,
    nodes: np.ndarray,
    field: np.ndarray,
    met: np.ndarray,
    leniency: int,
    mate: np.ndarray,
    tree: np.ndarray,
    queue: np.ndarray,
) -> None:
    """Search outwards for a path from `root` to another free node, shrinking each odd cycle to its base."""
    for node in nodes:
        tree[node].parent, tree[node].base, tree[node].is_outer = -1, node, node == root
    queue[0], head, tail = root, 0, 1
    while head < tail:
        near, head = queue[head], head + 1
        for far in nodes:
            if tree[near].base == tree[far].base or mate[near] == far or not _may_meet(near, far, field, met, leniency):
                continue
            if tree[far].is_outer:
                stem = _mark_cycle(near, far, nodes, mate, tree)
                for node in nodes:
                    if tree[tree[node].base].is_marked:
                        tree[node].base = stem
                        if not tree[node].is_outer:
                            tree[node].is_outer, queue[tail], tail = True, node, tail + 1
            elif tree[far].parent < 0:
                tree[far].parent = near
                if mate[far] < 0:
                    _swap_along_path(far, mate, tree)
                    return
                tree[mate[far]].is_outer, queue[tail], tail = True, mate[far], tail + 1


@subroutine
def _swap_along_path(end: int, mate: np.ndarray, tree: np.ndarray) -> None:
    while end >= 0:
        parent = tree[end].parent
        onward = mate[parent]
        mate[end], mate[parent], end = parent, end, onward


@subroutine
def _mark_cycle(a: int, b: int, nodes: np.ndarray, mate: np.ndarray, tree: np.ndarray) -> int:
    """Mark the bases on the cycle that `a` and `b` close, and link it both ways. Returns where it joins the tree."""
    stem = _common_base(a, b, nodes, mate, tree)
    for node in nodes:
        tree[node].is_marked = False
    for node, across in ((a, b), (b, a)):
        while tree[node].base != stem:
            tree[tree[node].base].is_marked = tree[tree[mate[node]].base].is_marked = True
            tree[node].parent, across = across, mate[node]
            node = tree[across].parent
    return stem


@subroutine
def _common_base(a: int, b: int, nodes: np.ndarray, mate: np.ndarray, tree: np.ndarray) -> int:
    """Where the paths from `a` and from `b` to the root join."""
    for node in nodes:
        tree[node].is_marked = False
    above, stem = tree[a].base, tree[b].base
    while mate[above] >= 0:
        tree[above].is_marked, above = True, tree[tree[mate[above]].parent].base
    tree[above].is_marked = True
    while not tree[stem].is_marked:
        stem = tree[tree[mate[stem]].parent].base
    return stem
