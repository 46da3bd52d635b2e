"""To PyTensor, `a == b` asks whether two symbols are the same object. So `games.round == 14` is quietly False."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

from pytensor.tensor import TensorVariable

from halfpoint.models.priors.by_pymc import ONE_AT_A_TIME
from halfpoint.system.errors import InputError


@contextmanager
def refusing_equals_in(file: str) -> Iterator[None]:
    """For code in that file alone, and only while a body runs."""

    def is_same(self: TensorVariable, other: object) -> bool:
        comparer = sys._getframe(2)  # noqa: SLF001 (the documented way)
        if comparer.f_code.co_filename == file and other is not None:
            raise InputError(
                "== and != don't compare the values of symbols. Write hp.math.eq(a, b), or hp.math.neq(a, b)."
            )
        return self is other

    with (
        ONE_AT_A_TIME,
        patch.object(TensorVariable, "__eq__", lambda self, other: is_same(self, other) or NotImplemented),
        patch.object(TensorVariable, "__ne__", lambda self, other: not is_same(self, other)),
    ):
        yield
