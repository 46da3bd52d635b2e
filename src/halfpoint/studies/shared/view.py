"""What the terminal and each kind of file ask of one kind of result."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from halfpoint.display.document import Block, Detail
from halfpoint.display.record import record_in_brief
from halfpoint.system.errors import plural

if TYPE_CHECKING:
    from halfpoint.data.event import Event
    from halfpoint.display.page import Picture, Widget
    from halfpoint.display.result import Result


@dataclass(frozen=True)
class Plot:
    method: Callable[..., Any]  # of the result's class
    detail: str = ""  # the argument that takes what follows a colon, as in `posterior:form`
    is_a_card: bool = False  # whether it has a fixed size, and takes a `Publishing`'s title, credit and names


@dataclass(frozen=True)
class View[R]:
    document: Callable[..., list[Block]]  # given the result, and any options such as `everything`
    plots: Mapping[str, Plot] = field(default_factory=dict)  # the default first
    notices: Callable[[R], Sequence[str]] = attrgetter("notices")
    can_plot: Callable[[R], bool] = lambda result: True
    netcdf: Callable[[R, Path], None] | None = None  # writes a file that ends in `.nc`
    best_plots: Callable[[R], Sequence[str]] = lambda result: ()  # where the first is not the one for this result
    own_formats: Mapping[str, Callable[[R], str]] = field(default_factory=dict)  # by suffix
    whole: Mapping[str, Any] = field(default_factory=dict)  # the options under which a file leaves no row out
    for_a_page: "Callable[[R], Sequence[Block | Picture | Widget]] | None" = None  # in place of the default plots
    scripts: Sequence[str] = ()  # that those need
    brief: Callable[..., list[Block]] | None = None  # for one screen, where that is more than the document cut down
    rests_on: Callable[[R], str] = lambda result: record_in_brief(cast("Result", result).record)
    has_more_rows: bool = False  # whether `document` takes `everything`

    def default_plots(self, result: R) -> Sequence[str]:
        """A page shows them all, and an image the first."""
        return self.best_plots(result) or list(self.plots)[:1]


def view_of(verb: str) -> View[Any]:
    """The `VIEW` in the verb's file, or in the `view.py` of its folder. It is imported only now."""
    room = import_module(f"halfpoint.studies.{verb}")
    is_a_folder = hasattr(room, "__path__")
    return (import_module(f"{room.__name__}.view") if is_a_folder else room).VIEW


def method_note(about: Mapping[str, Any]) -> Detail:
    """How a fit was made, in a sentence."""
    from halfpoint.inference.backends.routes import slow_note
    from halfpoint.inference.diagnostics import EXTERNAL

    checks, note = (
        about["diagnostics"],
        f"Model {about['model']}, " + ("made elsewhere" if about["method"] == EXTERNAL else f"by {about['method']}"),
    )
    if "pareto_k" in checks:
        weighed = f"Pareto k {checks['pareto_k']:.2f}, importance efficiency {checks['importance_efficiency']:.0%}"
        note += f": {about['draws']:,} draws, {weighed}"
    elif checks["min_ess"] is not None:
        note += (
            f": {about['draws']:,} draws, smallest effective sample size {checks['min_ess']:,.0f}, "
            f"largest R-hat {checks['max_rhat']:.3f}, "
        )
        has_rate = "acceptance" in checks
        note += (
            f"acceptance rate {checks['acceptance']:.0%}" if has_rate else plural(checks["divergences"], "divergence")
        )
        note += f", typical step {checks['step']:.3g}" if "step" in checks else ""
    slow = f" {slow_note('It', checks['route'], checks['slow_because'])}" if checks.get("slow_because") else ""
    return Detail(f"{note}.{slow}")


def rests_on(event: "Event") -> Detail:
    """Each fact, and where it came from."""
    from halfpoint.data.basis import OPEN

    facts = (
        f"{fact} {'open' if source == OPEN else f'{value} ({source})'}"
        for fact, value, source in event.basis.itertuples(index=False)
    )
    return Detail(f"Basis: {', '.join(facts)}.")


_K_SOURCES = {
    "given": "the event file",
    "file": "the file of games",
    "rating": "the rating",
    "title": "the title",
    "age": "the age",
}


def k_note(sources: Iterable[object]) -> Detail:
    """Where these players' K came from, in a sentence."""
    found = set(sources)
    named = " or ".join(words for source, words in _K_SOURCES.items() if source in found)
    is_a_guess = found & {"rating", "title", "age"}
    return Detail(f"K is from {named}" + ("; FIDE's may differ, and an event file can give it." if is_a_guess else "."))


def or_blank(value: Any, form: str) -> str:
    from pandas import isna

    return "" if isna(value) else format(value, form)


def prize_form(prizes: Sequence[float]) -> str:
    """Small amounts, such as tour points or thousands, keep their decimals."""
    return ",.0f" if max(prizes, default=0) >= 1000 else ".2f"
