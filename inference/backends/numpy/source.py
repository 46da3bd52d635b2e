"""NumPy source as it is being written: one assignment for each value, in two functions.

def bind(order, v0, v1):    # the data, then an example of each parameter
    v2 = ...                # what depends on the data alone is worked out once
    def run(v1):
        v3 = ...            # what varies with the parameters
        return [v3]
    return run
"""

import re
from collections.abc import Iterable, Sequence

import numpy as np

_NAME = re.compile(r"\bv\d+\b")


class Untranslatable(Exception):
    """The message names what the translator has no rule for."""


class Source:
    def __init__(self, data: int, parameters: int, indices_vary: bool = False) -> None:
        self.indices_vary = indices_vary  # whether each parameter value comes with games of its own
        self.inputs = [f"v{number}" for number in range(data + parameters)]
        self._parameters = self.inputs[data:]
        self._varying = set(self._parameters)
        self._name_of_code: dict[str, str] = {}  # so that nothing is computed twice

    def let(self, code: str, fixed: bool = False) -> str:
        """Assign the code to a name. `fixed` marks what reads only the shape of anything that varies."""
        if _NAME.fullmatch(code):
            return code
        name = self._name_of_code.setdefault(code, f"v{len(self.inputs) + len(self._name_of_code)}")
        if not fixed and self._varying.intersection(_NAME.findall(code)):
            self._varying.add(name)
        return name

    def varies(self, name: str) -> bool:
        return name in self._varying

    def constant(self, value: object) -> str:
        if value is None:
            return "None"
        array = np.asarray(value)[..., None]
        return self.let(f"np.array({array.ravel().tolist()}, '{array.dtype}').reshape({array.shape})")

    def index(self, name: str) -> str:
        """A size or an index: the value without its last axis."""
        if self.varies(name):
            raise Untranslatable("an index that depends on a parameter")
        return self.let(f"{name}[..., 0][()]")

    def text(self, results: Sequence[str]) -> str:
        in_run = self._assignments(results, only_varying=True)
        read_by_run = {name for code in [*results, *in_run.values()] for name in _NAME.findall(code)}
        in_bind = self._assignments(read_by_run - self._varying, only_varying=False)
        return "\n".join(
            [
                f"def bind(order, {', '.join(self.inputs)}):",
                *(f"    {name} = {code}" for name, code in in_bind.items()),
                f"    def run({', '.join(self._parameters)}):",
                *(f"        {name} = {code}" for name, code in in_run.items()),
                f"        return [{', '.join(results)}]",
                "    return run",
            ]
        )

    def _assignments(self, results: Iterable[str], only_varying: bool) -> dict[str, str]:
        """The code of each name that the results depend on, in the order that it was written."""
        wanted, assignments = set(results), {}
        for code, name in reversed(self._name_of_code.items()):
            if name in wanted and (self.varies(name) or not only_varying):
                assignments[name] = code
                wanted.update(_NAME.findall(code))
        return dict(reversed(assignments.items()))
