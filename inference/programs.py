"""Compile each model once for this process, and keep its NumPy source for this machine."""

import json
import threading
from dataclasses import asdict, replace
from functools import cached_property
from typing import TYPE_CHECKING

from halfpoint.data.event import Event
from halfpoint.inference import judge
from halfpoint.inference.compiler.program import Program, Routine
from halfpoint.models.blueprint import Blueprint, blueprint_of
from halfpoint.models.declared import Declared, in_zoo, stated_priors
from halfpoint.models.earlier_games import numbers_of_earlier
from halfpoint.system import cache
from halfpoint.system.progress import announce

if TYPE_CHECKING:
    from halfpoint.inference.compiler.graphs import Graphs

_compiled: dict[object, "Compiled"] = {}
_compiling = threading.RLock()  # a cluster's worker runs tasks on several threads


class Compiled:
    """A model's programs, which serve any games and every prior of the same families.

    `quick` is our translation. The others are PyTensor's, and load it when they are first asked for.
    """

    def __init__(self, blueprint: Blueprint, jacobian: bool, key: str) -> None:
        self._blueprint, self._model, self._jacobian, self.key = blueprint, blueprint.model, jacobian, key
        self.quick = self._from_cache() or self._translated()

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
        from halfpoint.inference.compiler.graphs import Graphs

        return Graphs(self._blueprint, self._jacobian)

    def _from_cache(self) -> Program | None:
        if not (kept := cache.fetch(self.key)):
            return None
        parts = json.loads(kept)
        declined = parts.pop("declined")
        routines = {name: Routine(tuple(part["data"]), part["code"]) for name, part in parts.items() if part}
        return Program(**routines, declined=declined)

    def _translated(self) -> Program:
        announce(f"Compiling {self._model.name}; this takes a few seconds.")
        program = self._graphs.translated()
        # The zoo is not judged at each fit, and the tests can't have seen every version of PyTensor.
        if in_zoo(self._model) and (why := judge.on_made_up_games(self._blueprint, program, self.as_written)):
            return self.instead(why)
        if program.is_source:
            cache.keep(self.key, json.dumps(asdict(program)).encode())
        return program


def compiled_for(blueprint: Blueprint, jacobian: bool = True) -> Compiled:
    model, layout = blueprint.model, blueprint.layout
    untransformed = all(layout.variables[name].support == "real" for name in layout.free)
    jacobian = jacobian or untransformed or bool(layout.scales)  # scales are found by integrating, which needs it
    key = cache.digest(layout.key, jacobian)
    own_key = (key, model.log_weights)  # for a graph that runs Python code, which its text doesn't show
    with _compiling:
        if key not in _compiled and own_key not in _compiled:
            compiled = Compiled(blueprint, jacobian, key)
            _compiled[key if compiled.quick.is_source else own_key] = compiled
        return _compiled.get(key) or _compiled[own_key]


def fingerprint(blueprint: Blueprint) -> str | None:
    """A digest of what the model computes, and of its priors. None if it runs code that can't be written down."""
    compiled, model = compiled_for(blueprint), blueprint.model
    if not compiled.quick.is_source:
        return None
    return cache.digest(compiled.key, model.name, stated_priors(model), model.players, _earlier_part(blueprint))


def _earlier_part(blueprint: Blueprint) -> list[bytes]:
    numbers = numbers_of_earlier(blueprint.model, blueprint.design, blueprint.layout.needs)
    return [value.tobytes() for value in numbers.values()]


def fingerprint_on(model: Declared, event: Event) -> str | None:
    return fingerprint(blueprint_of(model, event))
