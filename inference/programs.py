"""Compile each model once for this process, and keep its NumPy source for this machine."""

import json
import threading
from dataclasses import asdict, replace
from functools import cached_property
from typing import TYPE_CHECKING

from halfpoint.inference import judge
from halfpoint.inference.compiler.program import Program, Routine
from halfpoint.models.declaration import Model
from halfpoint.models.parameters import free_parameters, parameters
from halfpoint.models.priors import FAMILIES
from halfpoint.models.registry import in_zoo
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

    def __init__(self, model: Model, jacobian: bool, key: str) -> None:
        self._model, self._jacobian, self.key = model, jacobian, key
        self.quick = self._from_cache() or self._translated()

    @property
    def as_written(self) -> Program:
        return self._graphs.as_written

    def instead(self, why: str) -> Program:
        """PyTensor's own compiled program, in place of a translation that was found wanting."""
        return replace(self._graphs.by_pytensor, declined=why)

    @cached_property
    def _graphs(self) -> "Graphs":
        from halfpoint.inference.compiler.graphs import Graphs

        return Graphs(self._model, self._jacobian)

    def _from_cache(self) -> Program | None:
        if not (kept := cache.fetch(self.key)):
            return None
        parts = json.loads(kept)
        needs, declined = tuple(parts.pop("needs")), parts.pop("declined")
        routines = {name: Routine(tuple(part["data"]), part["code"]) for name, part in parts.items()}
        return Program(needs, **routines, declined=declined)

    def _translated(self) -> Program:
        announce(f"Compiling {self._model.name}; this takes a few seconds.")
        program = self._graphs.translated()
        # The zoo is not judged at each fit, and the tests can't have seen every version of PyTensor.
        if in_zoo(self._model) and (why := judge.on_made_up_games(self._model, program, self.as_written)):
            return self.instead(why)
        if program.is_source:
            cache.keep(self.key, json.dumps(asdict(program)).encode())
        return program


def compiled_for(model: Model, jacobian: bool = True) -> Compiled:
    supports = {FAMILIES[prior.family].support for prior in free_parameters(model).values()}
    jacobian = jacobian or supports <= {"real"}
    structure = [
        (name, prior.family, prior.dims, [isinstance(value, tuple) for _, value in prior.arguments])
        for name, prior in parameters(model).items()
    ]
    key = cache.digest(_identity(model), structure, jacobian)
    own_key = (key, model.log_weights)  # for a graph that runs Python code, which its text doesn't show
    with _compiling:
        if key not in _compiled and own_key not in _compiled:
            compiled = Compiled(model, jacobian, key)
            _compiled[key if compiled.quick.is_source else own_key] = compiled
        return _compiled.get(key) or _compiled[own_key]


def columns_needed(model: Model) -> tuple[str, ...]:
    """As `Model.needs`, but for the zoo without loading PyTensor."""
    return compiled_for(model).quick.needs


def fingerprint(model: Model) -> str | None:
    """A digest of what the model computes, and of its priors. None if it runs code that can't be written down."""
    compiled = compiled_for(model)
    if not compiled.quick.is_source:
        return None
    return cache.digest(compiled.key, model.name, dict(model.priors), model.players)


def _identity(model: Model) -> str:
    """Every key covers the zoo's source, so there a name will do. Any other model is known by its graph."""
    if in_zoo(model):
        return f"{model.log_weights.__module__}.{model.log_weights.__qualname__}"
    from halfpoint.models.builder import graph_text

    return graph_text(model)
