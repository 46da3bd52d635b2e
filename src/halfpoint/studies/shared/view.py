"""What the terminal and each kind of file ask of one kind of result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from halfpoint.display.document import Block

if TYPE_CHECKING:
    from halfpoint.display.page import Picture, Widget
    from halfpoint.inference.fit import Fit


@dataclass(frozen=True)
class Plot:
    method: Callable[..., Any]  # of the result's class
    detail: str = ""  # the argument that takes what follows a colon, as in `posterior:form`
    is_a_card: bool = False  # whether it has a fixed size, and takes a `Publishing`'s title, credit and names


@dataclass(frozen=True)
class View[R]:
    document: Callable[..., list[Block]]  # given the result, and any options such as `everything`
    notices: Callable[[R], Sequence[str]]
    plots: Mapping[str, Plot] = field(default_factory=dict)  # the default first
    can_plot: Callable[[R], bool] = lambda result: True
    fit: "Callable[[R], Fit] | None" = None  # to be saved as `.nc`
    best_plots: Callable[[R], Sequence[str]] = lambda result: ()  # where the first is not the one for this result
    own_formats: Mapping[str, Callable[[R], str]] = field(default_factory=dict)  # by suffix
    whole: Mapping[str, Any] = field(default_factory=dict)  # the options under which a file leaves no row out
    for_a_page: "Callable[[R], Sequence[Block | Picture | Widget]] | None" = None  # in place of the default plots
    scripts: Sequence[str] = ()  # that those need

    def default_plots(self, result: R) -> Sequence[str]:
        """A page shows them all, and an image the first."""
        return self.best_plots(result) or list(self.plots)[:1]
