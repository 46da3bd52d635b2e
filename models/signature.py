"""Text that changes whenever what a model's function computes could, found without running it."""

import dis
import hashlib
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from halfpoint.models.declaration import Model

_PURE_MODULES = ("math", "halfpoint.models.math", "pytensor.tensor", "pymc.math")
_PURE_BUILTINS = {"abs", "all", "any", "bool", "dict", "enumerate", "float", "int", "len", "list", "max", "min"}
_PURE_BUILTINS |= {"pow", "range", "reversed", "round", "slice", "sorted", "sum", "tuple", "zip"}


class _Opaque(Exception):
    pass


def signature(function: Any) -> str | None:
    """The function's code, with every constant and helper that it reaches. None if it may reach anything else,
    such as a file, or a module of the user's."""
    try:
        return _describe(function, (), ())
    except (_Opaque, ValueError):
        return None


def _describe(value: Any, attributes: tuple[str, ...], within: tuple[Any, ...]) -> str:
    match value:
        case None | bool() | int() | float() | str() | bytes() | np.generic() | slice():
            return repr(value)
        case _ if value is Ellipsis:
            return "..."
        case tuple() | list():
            return f"[{','.join(_describe(item, attributes, within) for item in value)}]"
        case dict():
            return _describe(list(value.items()), attributes, within)
        case np.ndarray() if value.dtype != object:
            return f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
        case Model():
            return _describe([value.log_weights, repr(value.priors)], (), within)
        case ModuleType() if _is_pure(value, attributes):
            return value.__name__
        case CodeType():
            return _describe([value.co_code, value.co_consts, value.co_names, value.co_varnames], (), within)
        case FunctionType() if value not in within:
            names, used = _names(value.__code__)
            if any(name not in value.__globals__ and name not in _PURE_BUILTINS for name in names):
                raise _Opaque
            reached = {name: value.__globals__.get(name) for name in names}
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            parts = [value.__code__, value.__defaults__, value.__kwdefaults__, cells, reached, vars(value)]
            return _describe(parts, used, (*within, value))
    raise _Opaque


def _is_pure(module: ModuleType, attributes: tuple[str, ...]) -> bool:
    if module.__name__ in ("halfpoint", "pymc"):
        return set(attributes).isdisjoint(set(dir(module)) - {"math"})
    return module.__name__ in _PURE_MODULES and "random" not in attributes


def _names(code: CodeType) -> tuple[list[str], tuple[str, ...]]:
    """The globals that code reads, and every name that it uses."""
    instructions = list(dis.get_instructions(code))
    if any(instruction.opname == "IMPORT_NAME" for instruction in instructions):
        raise _Opaque
    names, used = [one.argval for one in instructions if one.opname == "LOAD_GLOBAL"], code.co_names
    for inner in (constant for constant in code.co_consts if isinstance(constant, CodeType)):
        more, also = _names(inner)
        names, used = names + more, used + also
    return names, used
