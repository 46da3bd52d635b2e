"""Compile each model once."""

from collections.abc import Hashable

from halfpoint.data.cache import digest
from halfpoint.data.progress import announce
from halfpoint.inference.compiler.program import Program, free_parameters, parameters
from halfpoint.models.declaration import Model
from halfpoint.models.priors import FAMILIES

_programs: dict[Hashable, Program] = {}


def program_for(model: Model, jacobian: bool = True) -> Program:
    """The model's program, which serves every prior of the same families."""
    supports = {FAMILIES[prior.family].support for prior in free_parameters(model).values()}
    jacobian = jacobian or supports <= {"real"}
    structure = tuple(
        (name, prior.family, prior.dims, tuple(isinstance(value, tuple) for _, value in prior.arguments))
        for name, prior in parameters(model).items()
    )
    key = (model.log_weights, structure, jacobian)
    if key not in _programs:
        announce(f"Compiling {model.name}; this takes a few seconds.")
        from halfpoint.inference.compiler.graphs import compile_model

        _programs[key] = compile_model(model, jacobian)
    return _programs[key]


def fingerprint(model: Model) -> str | None:
    """A digest of just what the model computes, and of its priors. None if that can't be written down."""
    program = program_for(model)
    if not all(isinstance(routine.code, str) for routine in (program.logp, program.constrain, program.log_chances)):
        return None
    return digest(program.logp, program.constrain, program.log_chances, model.name, dict(model.priors), model.players)
