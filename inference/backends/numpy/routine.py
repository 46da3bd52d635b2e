"""A routine as NumPy source, and a whole program of them as text for the cache."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any, ClassVar

import numpy as np

from halfpoint.inference.backends.numpy import runtime
from halfpoint.inference.density import Order, Program, Run


@dataclass(frozen=True)
class NumpyRoutine:
    is_source: ClassVar[bool] = True

    data: Sequence[str]
    code: str

    def bind(self, data: Mapping[str, Any], example: Sequence[np.ndarray], order: Order = "C") -> Run:
        values = [np.asarray(data[name])[..., None] for name in self.data]
        with np.errstate(all="ignore"):
            return _load(self.code)(order, *values, *(parameter[..., :1] for parameter in example))


def to_json(program: Program) -> bytes:
    return json.dumps(asdict(program)).encode()


def from_json(text: bytes) -> Program:
    parts = json.loads(text)
    declined = parts.pop("declined")
    return Program(**{name: NumpyRoutine(**part) for name, part in parts.items() if part}, declined=declined)


@cache
def _load(source: str) -> Callable[..., Run]:
    space = {**vars(runtime), "inf": np.inf, "nan": np.nan}
    exec(source, space)
    return space["bind"]
