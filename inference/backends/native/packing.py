"""Move a tape's results to addresses that are read no more, so that they all fit in the processor's cache."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import heappop, heappush

import numpy as np

from halfpoint.inference.backends.native.tape import Span, Step


class Packing:
    """The inputs stay at address 0, and constants stay where they are.

    A block is the inputs, or one step's result. Blocks that some span runs across must stay together, as a group.
    """

    def __init__(self, steps: Sequence[Step], cells: int, outputs: Span) -> None:
        self._starts = np.array([0, *(step.result.start for step in steps)])
        reads = [(when, span) for when, step in enumerate(steps, 1) for span in step.operands]
        reads = [(when, span) for when, span in [*reads, (len(steps) + 1, outputs)] if span.start >= 0 and span.length]

        last_needed, follows_on = np.arange(len(self._starts)), np.zeros(len(self._starts), bool)
        for when, span in reads:
            first, last = self._block_of(np.array([span.start, span.start + span.length - 1]))
            last_needed[first : last + 1], follows_on[first + 1 : last + 1] = when, True
        for when, step in enumerate(steps, 1):
            if step.name == "gather":
                blocks = self._block_of(step.places[step.places >= 0])
                last_needed[blocks] = np.maximum(last_needed[blocks], when)

        firsts = np.flatnonzero(~follows_on)  # of each group, which is also when it is first written
        lengths = np.diff(self._starts[firsts], append=cells)
        new_starts, self.cells = _allotted(firsts, np.maximum.reduceat(last_needed, firsts), lengths)
        self._shifts = (new_starts - self._starts[firsts])[np.cumsum(~follows_on) - 1]

    def moved(self, addresses: np.ndarray | int) -> np.ndarray:
        return np.where(np.less(addresses, 0), addresses, addresses + self._shifts[self._block_of(addresses)])

    def _block_of(self, addresses: np.ndarray | int) -> np.ndarray:
        return np.searchsorted(self._starts, addresses, "right") - 1


def _allotted(written: np.ndarray, last_needed: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, int]:
    """Where each group starts, and the room that all take. A group takes that of a finished one of its own length."""
    starts, end = [], 0
    in_use, free = list[tuple[int, int, int]](), defaultdict[int, list[int]](list)
    for now, until, length in zip(written.tolist(), last_needed.tolist(), lengths.tolist(), strict=True):
        while in_use and in_use[0][0] < now:
            _, its_length, its_start = heappop(in_use)
            free[its_length].append(its_start)
        if not free[length]:
            free[length].append(end)
            end += length
        starts.append(free[length].pop())
        heappush(in_use, (until, length, starts[-1]))
    return np.array(starts), end
