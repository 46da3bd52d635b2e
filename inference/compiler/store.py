"""Compile each model once: for this process, and where that is safe, for this machine."""

import json
import sys
import threading
from dataclasses import asdict

from halfpoint.data import cache
from halfpoint.data.progress import announce
from halfpoint.inference.compiler.program import Program, Routine, free_parameters, parameters
from halfpoint.models.declaration import Model
from halfpoint.models.priors import FAMILIES
from halfpoint.models.signature import signature

_programs: dict[str, Program] = {}
_compiling = threading.RLock()  # a cluster's worker runs tasks on several threads


def program_for(model: Model, jacobian: bool = True) -> Program:
    """The model's program, which serves every prior of the same families."""
    supports = {FAMILIES[prior.family].support for prior in free_parameters(model).values()}
    jacobian = jacobian or supports <= {"real"}
    structure = [
        (name, prior.family, prior.dims, [isinstance(value, tuple) for _, value in prior.arguments])
        for name, prior in parameters(model).items()
    ]
    key = cache.digest(_identity(model), structure, jacobian, sys.version)
    with _compiling:
        _load_or_compile(key, model, jacobian)
    return _programs[key]


def _load_or_compile(key: str, model: Model, jacobian: bool) -> None:
    if key not in _programs and (kept := cache.fetch(key)):
        parts = json.loads(kept)
        needs = tuple(parts.pop("needs"))
        _programs[key] = Program(
            needs, **{name: Routine(tuple(part["data"]), part["code"]) for name, part in parts.items()}
        )
    if key not in _programs:
        announce(f"Compiling {model.name}; this takes a few seconds.")
        from halfpoint.inference.compiler.graphs import compile_model

        _programs[key] = compile_model(model, jacobian)
        if _programs[key].is_source:
            cache.keep(key, json.dumps(asdict(_programs[key])).encode())


def fingerprint(model: Model) -> str | None:
    """A digest of what the model computes, and of its priors. None if it runs code that can't be written down."""
    if not program_for(model).is_source:
        return None
    return cache.digest(_identity(model), sys.version, model.name, dict(model.priors), model.players)


def _identity(model: Model) -> str:
    """From the function's code if that tells all; otherwise from the graph that it builds, which needs PyTensor."""
    if found := signature(model.log_weights):
        return found
    from halfpoint.models.builder import graph_text

    return graph_text(model)
