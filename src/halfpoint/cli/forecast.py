"""The commands that play an event out: `forecast`, `tournaments` and `site`."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import halfpoint as hp
from halfpoint.cli import options
from halfpoint.cli.options import OUTPUT, SIMULATING, Fitting, Source, assignments, given, option
from halfpoint.cli.output import Json, Output
from halfpoint.cli.printout_cache import Invocation, keep_printout, print_again
from halfpoint.cli.registry import command
from halfpoint.display.document import Table
from halfpoint.display.terminal import for_the_terminal, say
from halfpoint.publish.options import Publishing, short_names_from
from halfpoint.system.errors import InputError, listing
from halfpoint.system.notices import collecting, to_check

if TYPE_CHECKING:
    from halfpoint.data.event import Event
    from halfpoint.inference.fit import Fit
    from halfpoint.models import Model
    from halfpoint.studies.forecast.result import Forecast

LIVE, PAGE = "During play", "To publish"

Saved = Annotated[Path | None, option("--fit", "FILE", SIMULATING, "Use a saved fit, or PyMC's draws with --model.")]


@dataclass(frozen=True)
class Live:
    engine: Annotated[str | None, option("--engine", "PATH", LIVE, "A UCI engine, for games that have no eval.")] = None
    chances: Annotated[
        list[str] | None, option("--chances", "'A-B=W,D,L'", LIVE, "As in 'Caruana-Nepo=0.7,0.3,0'.")
    ] = None
    watching: Annotated[bool, option("--watch", None, LIVE, "Forecast again whenever anything changes.")] = False
    interval: Annotated[float | None, option("--interval", "SECONDS", LIVE, "How often --watch looks.")] = None
    day: Annotated[Path | None, option("--day", "FILE.csv", LIVE, "Where --watch keeps the odds as they move.")] = None

    def settings(self) -> dict[str, Any]:
        return given(engine=self.engine, chances=assignments("--chances", "A-B=WIN,DRAW,LOSS", self.chances) or None)


@dataclass(frozen=True)
class Page:
    title: Annotated[str | None, option("--title", "TEXT", PAGE, "In place of the event's name.")] = None
    credit: Annotated[str | None, option("--credit", "TEXT", PAGE, "A line that says whose forecast it is.")] = None
    surnames: Annotated[bool, option("--short-names", None, PAGE, "Cut names such as 'Ding, Liren' at the comma.")] = (
        False
    )
    short: Annotated[list[str] | None, option("--short", "NAME", PAGE, "As in 'Nepo', or 'Vachier=MVL'.")] = None
    url: Annotated[str | None, option("--url", "ADDRESS", PAGE, "Where the page will be, for a link's preview.")] = None
    embed: Annotated[Path | None, option("--embed", "FILE.html", PAGE, "Also write a compact page.")] = None
    ledger: Annotated[
        Path | None, option("--ledger", "FILE.csv", PAGE, "Add this forecast to a record of what was published.")
    ] = None

    def publishing(self, **more: Any) -> Publishing:
        names = short_names_from(self.short or ())
        return Publishing(
            self.title or "", self.credit or "", self.surnames, url=self.url or "", ledger=self.ledger, **names, **more
        )


@command
def forecast(
    source: Source,
    fitting: Fitting,
    output: Output,
    live: Live,
    page: Page,
    after_round: options.AfterRound = None,
    models: Annotated[
        list[str] | None, option("--model", "NAME|FILE.py:NAME", options.FITTING, "Give several to stack them.")
    ] = None,
    method: options.Method = None,
    sims: options.Sims = None,
    saved: Saved = None,
    assume: Annotated[list[str] | None, option("--if", "TEXT", SIMULATING, "As in 'Caruana beats Nepo'.")] = None,
    top: options.Top = None,
    goal: options.Goal = None,
    outcomes: Annotated[
        bool, option("--outcomes", None, options.REWARDS, "Add ratings, norms and board medals.")
    ] = False,
    players: Annotated[list[str] | None, option("--player", "NAME", OUTPUT, "Show what this player needs.")] = None,
) -> None:
    """Forecast how an event will end."""
    flags = tuple(locals().items())
    _check_flags(live, page, output, is_a_what_if=bool(assume))
    if len(models or ()) > 1 and any(path.suffix.lower() == ".nc" for path in output.out or ()):
        raise InputError("A stack has several fits, so it can't be saved as one. Save each with `halfpoint fit`.")
    invocation = Invocation(flags, [*source.source, *filter(None, [source.rules, source.careers, *(models or ())])])
    only_prints = not (
        output.out or page.embed or page.ledger or live.watching or live.engine or saved or fitting.priors
    )
    if print_again(key := invocation.key() if only_prints else None):
        return None

    fitter = _Fitter.of(models or [], saved, fitting.settings() | given(method=method), source)
    arguments = (
        given(assume=assume, top=top, goal=goal, outcomes=outcomes, sims=sims, seed=fitting.seed) | live.settings()
    )
    printer = _Printer(
        output, page.publishing(everything=output.everything, live=live.watching), page.embed, players or ()
    )

    def load(fetched: Sequence[Any] = ()) -> "Event":
        return replace(source, source=[*source.source, *fetched]).load(after_round, fitter.models * bool(source.event))

    if live.watching:
        return _watch(source.source, load, live, fitter, arguments, printer)
    printer.begin(event := load())
    _check_arguments(event, arguments)
    text = printer.show(result := hp.forecast(event, fitter.fit_to(event), **arguments))
    if key and key == invocation.key():  # or else a file changed while it was read
        keep_printout(key, [(kind, message) for message, kind in printer.told.items()], text, result.made_at)
    return None


@command
def tournaments(
    source: Source,
    fitting: Fitting,
    output: Output,
    after_round: options.AfterRound = None,
    model: options.ModelName = None,
    method: options.Method = None,
    sims: Annotated[int | None, option("--sims", "N", SIMULATING, "Tournaments to simulate (default 10,000).")] = None,
    saved: Saved = None,
    top: options.Top = None,
) -> None:
    """Simulate the rest of an event, and keep every tournament: give --out FILE.nc."""
    from halfpoint.studies.tournaments import SIMS, check_fits_in_memory, simulated

    fitter = _Fitter.of([model] if model else [], saved, fitting.settings() | given(method=method), source)
    event = source.load(after_round, fitter.models * bool(source.event))
    check_fits_in_memory(event, sims or SIMS)
    (fit,) = fitter.fit_to(event)
    say("Warning", fit.diagnostics["warnings"])
    output.report(simulated(event, fit, **given(sims=sims, seed=fitting.seed, top=top)))


@command
def site(
    path: Annotated[Path, typer.Argument(metavar="FILE.toml", help="The site's title, and its events.")],
    folder: Annotated[Path, option("--out", "FOLDER", OUTPUT, "Where the site is built.")],
    as_json: Json = False,
) -> None:
    """Build a static site: a page for each event, an index, and the record of what was published."""
    built = hp.site(path, folder)
    say("Notice", built.notices)
    if as_json:
        print(
            json.dumps({"folder": str(built.folder), "events": built.table.reset_index().to_dict("records")}, indent=2)
        )
    else:
        print(for_the_terminal([Table(("Page", "State"), list(built.table["state"].items()), (0, 1))]))
    for page in built.failed:
        kept = "keeps its last good page" if (built.folder / f"{page}.html").exists() else "has no page yet"
        say("Error", [f"{page} {kept}. {built.table.at[page, 'message']}"])
    if built.failed:
        raise typer.Exit(1)


def _watch(
    sources: list[str],
    load: Callable[..., "Event"],
    live: Live,
    fitter: "_Fitter",
    arguments: Mapping[str, Any],
    printer: "_Printer",
) -> None:
    from halfpoint.publish.watch.live import LiveForecasts
    from halfpoint.publish.watch.loop import interval_for, watch

    forecasts = LiveForecasts(fitter.fit_to, arguments, live.day)

    def publish(event: "Event") -> None:
        printer.begin(event)
        with collecting() as lapsed:
            forecasts.drop_what_has_lapsed(event)
        printer.tell("Notice", lapsed)
        printer.show(forecasts.of(event))

    with suppress(KeyboardInterrupt):
        watch(sources, load, publish, interval_for(sources, live.interval), every_move=bool(live.engine))
    say("Stopped", ["the last forecast stands."])


def _check_flags(live: Live, page: Page, output: Output, is_a_what_if: bool) -> None:
    if page.embed:
        if page.embed.suffix.lower() != ".html":
            raise InputError("--embed needs a file of its own that ends in .html.")
        Output(out=[page.embed]).check("forecast")
    if page.ledger:
        from halfpoint.publish.ledger import check_ledger

        check_ledger(page.ledger, is_a_what_if)
    if live.day or "day" in (output.plot or ()):
        if not live.watching:
            raise InputError("The day's odds are kept only under --watch.")
        if is_a_what_if:
            raise InputError("The day's odds are real ones, so they can't be kept with --if.")


def _check_arguments(event: "Event", arguments: Mapping[str, Any]) -> None:
    """A slip in the words should not wait for the fit."""
    from halfpoint.tournament.settings import SIMS, SimSettings

    SimSettings.for_event(event, arguments.get("sims", SIMS), 0, arguments.get("top"), arguments.get("goal"))
    if assumed := arguments.get("assume"):
        from halfpoint.tournament.what_if import assuming

        assuming(event, assumed)


@dataclass(frozen=True)
class _Fitter:
    """Fits the models to an event; or, with none, opens a saved fit."""

    models: "list[Model]"
    settings: Mapping[str, Any]  # the other arguments of `fit`, or of `load_fit`

    @classmethod
    def of(cls, models: list[str], saved: Path | None, settings: dict[str, Any], source: Source) -> "_Fitter":
        from halfpoint.studies.shared.arguments import DEFAULT_MODEL, models_with

        priors = settings.pop("priors", None)
        if not saved:
            return cls(models_with(models or DEFAULT_MODEL, priors), settings)
        if len(models) > 1:
            raise InputError("--fit opens one model's fit. To stack several, leave it out.")
        unused = [*(name for name in settings if name != "seed"), *["careers"] * bool(source.careers and not models)]
        if unused:
            flags = listing(f"--{name.replace('_', '-')}" for name in unused)
            raise InputError(f"{flags} can't change a saved fit. Leave out --fit to fit again.")
        return cls([], {"path": saved, "model": next(iter(models), None), "priors": priors})

    def fit_to(self, event: "Event") -> "list[Fit]":
        from halfpoint.studies.shared.forecastable import check_forecastable

        if not self.models:
            return [hp.load_fit(games=event, **self.settings)]
        for model in self.models:
            check_forecastable(model, event)
        return [hp.fit(model, event, **self.settings) for model in self.models]


@dataclass
class _Printer:
    """Shows each forecast, and each notice once however many forecasts have it."""

    output: Output
    how: Publishing
    embed: Path | None
    players: Sequence[str]
    told: dict[str, str] = field(default_factory=dict)  # the kind of each message

    def tell(self, kind: str, messages: Iterable[str]) -> None:
        wanted = dict.fromkeys(messages) if self.output.everything else to_check(messages)
        say(kind, new := [message for message in wanted if message not in self.told])
        self.told |= dict.fromkeys(new, kind)

    def begin(self, event: "Event") -> None:
        """Before the fit: ask any question, with nothing before it; or else give the notices and check the names."""
        from halfpoint.studies.shared.field import find_ranked
        from halfpoint.tournament.simulate import check_playable

        if event.questions:
            check_playable(event)
        self.tell("Notice", event.notices)
        for player in self.players:
            find_ranked(player, event)
        self.how.names(event.as_ranked.players)

    def show(self, forecast: "Forecast") -> str:
        from halfpoint.studies.forecast.json_view import rooting_as_dict

        self.tell("Notice", forecast.notices)
        self.tell("Warning", forecast.about["diagnostics"]["warnings"])
        names = list(map(forecast.named, self.players))
        how, rooting = replace(self.how, players=names), rooting_as_dict(forecast, names)
        timed = {"with_time": True} if how.live and not how.everything else {}
        if not how.ledger:
            return self.output.show(forecast, rooting, how, self.embed, players=names, **timed)
        from halfpoint.publish.ledger import append, since_published

        text = self.output.show(since_published(forecast, how.ledger), rooting, how, self.embed, players=names, **timed)
        append(how.ledger, forecast)
        say("Wrote", [str(how.ledger)])
        return text
