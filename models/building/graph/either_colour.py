"""The chances of a game whose colours are not known, as an all-play-all grid gives it.

The listed White had White with probability one half, so the result's chance is the mean of the two ways round:

    P(first wins) = (P(White wins | first has White) + P(Black wins | second has White)) / 2
"""

from collections.abc import Callable, Mapping, Sequence

import pytensor.tensor as pt
from pytensor.graph.basic import clone_get_equiv
from pytensor.graph.traversal import truncated_graph_inputs

from halfpoint.models.priors.by_pymc import Tensor


def under_either_colour(
    weights: Tensor, read: Mapping[str, Tensor], column: Callable[[str], Tensor], parameters: Sequence[Tensor]
) -> Tensor:
    """New log-weights (game, outcome), from the model's own and the columns that it has `read`."""
    swaps = {own: other for name, own in list(read.items()) if (other := _for_other_side(name, column)) is not None}
    swapped = with_swaps(weights, swaps, parameters)

    as_listed, reversed_ = (pt.special.log_softmax(each, axis=1) for each in (weights, swapped))
    known = column("colours_known") > 0.5
    outcomes = [(as_listed[:, outcome], reversed_[:, 2 - outcome]) for outcome in range(3)]
    return pt.stack([pt.switch(known, own, pt.logaddexp(own, other)) for own, other in outcomes], axis=1)


def with_swaps(weights: Tensor, swaps: Mapping[Tensor, Tensor], parameters: Sequence[Tensor]) -> Tensor:
    """The same log-weights of other columns, and of the very same parameters."""
    unchanged = [*truncated_graph_inputs([weights], list(swaps)), *parameters]
    memo = {variable: variable for variable in unchanged} | dict(swaps)
    return clone_get_equiv(list(memo), [weights], copy_inputs=False, copy_orphans=False, memo=memo)[weights]


def _for_other_side(name: str, column: Callable[[str], Tensor]) -> Tensor | None:
    if name == "rating_dif":
        return -column(name)
    side, underscore, trait = name.partition("_")
    other = {"white": "black", "black": "white"}.get(side)
    return column(other + underscore + trait) if other else None
