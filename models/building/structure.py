"""What a `pymc.Model` says of itself, as plain data: all that the runner and a saved fit know of a declaration."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from halfpoint.models.priors.axes import Coords
from halfpoint.models.priors.families import Prior

type Role = Literal[
    "parameter",  # learnt, and read by predictions
    "fixed",  # given, and read by predictions
    "derived",  # a `pm.Deterministic`
    "auxiliary",  # kept for PyMC's sake and left out of tables: offsets, parts of a prior, a value for each game
]
type Support = Literal["real", "positive", "unit", "simplex", "zero-sum", "other"]


@dataclass(frozen=True)
class Variable:
    role: Role
    dims: tuple[str, ...] = ()  # an axis with no name is called as ArviZ calls it: `cuts_dim_0`
    free: bool = False  # whether it is among the `pm.Model`'s free variables
    support: Support = "other"
    parents: tuple[str, ...] = ()  # the free variables on which its prior depends
    text: str = ""  # its distribution, if the body declares it
    tied_axes: int = 0  # how many of its last axes have no prior for one entry by itself, as under a sum to zero
    bounds: tuple[float, ...] = ()  # the least and the most that it can be, if it has fixed ends
    in_potential: bool = False  # whether a potential has a say in its prior
    replaceable: bool = False  # whether a `Prior` could take its place in the body


@dataclass(frozen=True)
class Structure:
    # A digest of all that the model computes, apart from the games and its priors' numbers. After it come the addresses
    # of any Python functions in the graph.
    key: str
    needs: tuple[str, ...]  # the columns that it reads
    variables: Mapping[str, Variable]
    axes: tuple[str, ...] = ()  # the columns of categories that the body names as axes
    coords: Coords = field(default_factory=dict)  # the axes that the body adds itself
    scales: tuple[str, ...] = ()  # the free variables that set the spread of others
    widths: tuple[str, ...] = ()  # the fixed parameters that do
    constrained: tuple[str, ...] = ()  # the variables whose transform the body has chosen
    potentials: tuple[str, ...] = ()  # terms of the log density besides the priors and the games
    generative: bool = True  # whether drawing each variable in turn gives the prior
    prior_reads_games: bool = False
    learns: bool = False  # whether a transform in its body learns from the fitted games
    offsets: tuple[str, ...] = ()  # the free variables that the body multiplies by a learnt scale

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Structure":
        """From what `dataclasses.asdict` and JSON made of one."""
        variables = {name: Variable(**_with_tuples(each)) for name, each in fields["variables"].items()}
        known = {name: value for name, value in fields.items() if name != "check"}  # empty, in some saved fits
        return replace(cls(**_with_tuples(known)), variables=variables, coords=_with_tuples(fields["coords"]))

    def has_same_graph(self, other: "Structure") -> bool:
        """Whether they compute the same, even if the body makes new functions each time that it runs."""
        return self.key.split()[:1] == other.key.split()[:1]

    def named(self, *roles: Role) -> list[str]:
        return [name for name, variable in self.variables.items() if variable.role in roles]

    @property
    def free(self) -> list[str]:
        return [name for name, variable in self.variables.items() if variable.free]

    @property
    def inputs(self) -> list[str]:
        """The variables from which a game's chances follow."""
        return self.named("parameter", "fixed")

    @property
    def given(self) -> list[str]:
        """The variables from which the log prior follows."""
        return [name for name, each in self.variables.items() if each.free or each.role in ("parameter", "fixed")]

    @property
    def densities(self) -> list[str]:
        """The terms of the log prior."""
        return [*self.named("parameter"), *self.potentials]

    @property
    def reported(self) -> list[str]:
        return self.named("parameter", "fixed", "derived")

    @property
    def in_body(self) -> list[str]:
        """The parameters that the body declares with PyMC."""
        return [name for name, variable in self.variables.items() if variable.text]


def _with_tuples(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}


def is_a_width(name: str, prior: Prior, structure: Structure) -> bool:
    """Whether it is a fixed number that sets the spread of one of the body's variables."""
    return prior.family == "Fixed" and name in structure.widths and prior.limits[0] > 0
