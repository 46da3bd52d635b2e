"""Compile each model once for this process, and keep its NumPy source for this machine."""

import threading
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from halfpoint.data.event import Event
from halfpoint.inference.backends.numpy.routine import from_json, to_json
from halfpoint.inference.density import Program, Routine
from halfpoint.models.building.bound_model import BoundModel, bind
from halfpoint.models.building.model import Model, in_zoo
from halfpoint.system import cache
from halfpoint.system.progress import announce

if TYPE_CHECKING:
    from halfpoint.inference.backends.pytensor import Graphs

_compiled: dict[object, "Compiled"] = {}
_compiling = threading.RLock()  # a cluster's worker runs tasks on several threads


class Compiled:
    """A model's programs, which serve any games and every prior of the same families.

    `quick` is our translation. The others are PyTensor's, and load it when they are first asked for.
    """

    def __init__(self, bound: BoundModel, jacobian: bool, key: str) -> None:
        self._bound, self._model, self._jacobian, self._key = bound, bound.model, jacobian, key
        self.quick = from_json(kept) if (kept := cache.fetch(key)) else self._translated()

    @property
    def as_written(self) -> Program:
        return self._graphs.as_written

    @property
    def returned(self) -> Routine:
        return self._graphs.returned

    def instead(self, why: str) -> Program:
        """PyTensor's own compiled program, in place of a translation that was found wanting."""
        return replace(self._graphs.by_pytensor, declined=why)

    @cached_property
    def _graphs(self) -> "Graphs":
        from halfpoint.inference.backends.pytensor import Graphs

        return Graphs(self._bound, self._jacobian)

    def _translated(self) -> Program:
        announce(f"Compiling {self._model.name}; this takes a few seconds.")
        from halfpoint.inference.backends import agreement
        from halfpoint.inference.backends.numpy.translate import translated

        program = translated(self._graphs)
        # The zoo is not checked at each fit, and the tests can't have seen every version of PyTensor.
        if in_zoo(self._model) and (why := agreement.on_made_up_games(self._bound, program, self.as_written)):
            return self.instead(why)
        if program.is_source:
            cache.keep(self._key, to_json(program))
        return program


def compiled_for(bound: BoundModel, jacobian: bool = True) -> Compiled:
    model, structure = bound.model, bound.structure
    untransformed = all(structure.variables[name].support == "real" for name in structure.free)
    jacobian = jacobian or untransformed or bool(structure.scales)  # scales are found by integrating, which needs it
    key = cache.digest(structure.key, jacobian)
    own_key = (key, model.log_weights)  # for a graph that runs Python code, which its text doesn't show
    with _compiling:
        if key not in _compiled and own_key not in _compiled:
            compiled = Compiled(bound, jacobian, key)
            _compiled[key if compiled.quick.is_source else own_key] = compiled
        return _compiled.get(key) or _compiled[own_key]


def fingerprint(bound: BoundModel) -> str | None:
    """A digest of what the model computes, and of its priors. None if it runs code that can't be written down."""
    return bound.digest if compiled_for(bound).quick.is_source else None


def fingerprint_on(model: Model, event: Event) -> str | None:
    return fingerprint(bind(model, event))
