"""The `forecast` command."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from halfpoint.cli import options
from halfpoint.cli.options import OUTPUT, SIMULATING, Fitting, Source, assignments, given, option
from halfpoint.cli.output import Output, say
from halfpoint.publish.options import Publishing, short_names_from
from halfpoint.publish.watch.loop import Lapsing, interval_for, results_of, watch
from halfpoint.system.errors import InputError, listing

if TYPE_CHECKING:
    from halfpoint.data.event import Event
    from halfpoint.inference.fit import Fit
    from halfpoint.studies.forecast.result import Forecast

LIVE, PAGE = "During play", "To publish"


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

    def publishing(self, **more: Any) -> Publishing:
        names = short_names_from(self.short or ())
        return Publishing(self.title or "", self.credit or "", self.surnames, url=self.url or "", **names, **more)


def forecast(
    source: Source,
    fitting: Fitting,
    output: Output,
    live: Live,
    page: Page,
    after_round: options.AfterRound = None,
    model: options.ModelName = None,
    method: options.Method = None,
    sims: options.Sims = None,
    saved: Annotated[
        Path | None, option("--fit", "FILE", SIMULATING, "Use a saved fit, or PyMC's draws with --model.")
    ] = None,
    assume: Annotated[list[str] | None, option("--if", "TEXT", SIMULATING, "As in 'Caruana beats Nepo'.")] = None,
    top: options.Top = None,
    goal: options.Goal = None,
    players: Annotated[list[str] | None, option("--player", "NAME", OUTPUT, "Show what this player needs.")] = None,
    everything: options.Everything = False,
) -> None:
    """Forecast how an event will end."""
    from halfpoint.publish.watch.odds_log import Day
    from halfpoint.studies.fit.function import fit
    from halfpoint.studies.forecast import function as study
    from halfpoint.studies.forecast.result import Forecast
    from halfpoint.studies.shared.arguments import models_with
    from halfpoint.studies.standings.result import find_ranked
    from halfpoint.tournament.goals.goal import top_and_goal
    from halfpoint.tournament.simulate import check_playable
    from halfpoint.tournament.what_if import assuming

    output.check(Forecast)
    if page.embed:
        if page.embed.suffix.lower() != ".html":
            raise InputError("--embed needs a file of its own that ends in .html.")
        Output(out=[page.embed]).check(Forecast)
    how = page.publishing(everything=everything, live=live.watching)
    settings = fitting.settings() | given(method=method)
    if saved:
        _check_unused([*settings, *["careers"] * bool(source.careers and not model)])
    if (live.day or "day" in (output.plot or ())) and not live.watching:
        raise InputError("The day's odds are kept only under --watch.")
    if (live.day or "day" in (output.plot or ())) and assume:
        raise InputError("The day's odds are real ones, so they can't be kept with --if.")
    chosen = None if saved else models_with(model or study.DEFAULT_MODEL, settings.pop("priors", None))[0]
    asked = given(assume=assume, top=top, goal=goal, sims=sims, seed=fitting.seed) | live.settings()
    day, said = Day(live.day) if live.watching else None, set[str]()
    lapsing = Lapsing()
    fits: list[tuple[object, Fit]] = []  # the latest, with the results that it is of

    def tell(kind: str, messages: Iterable[str]) -> None:
        say(kind, new := [message for message in dict.fromkeys(messages) if message not in said])
        said.update(new)

    def fit_to(event: "Event") -> "Fit":
        if chosen:
            study.check_forecastable(chosen, event, study.SIMS if sims is None else sims)
            return fit(chosen, event, **settings)
        from halfpoint.studies.fit.loading import load_fit  # xarray is slow to load

        return load_fit(saved or "", model, games=event, priors=settings.get("priors"))

    def publish(event: "Event") -> None:
        if event.questions:  # one short message, with nothing before it
            check_playable(event, 1)
        tell("Notice", event.notices)
        # A slip in the words should not wait for the fit.
        names, _ = [find_ranked(player, event) for player in players or ()], top_and_goal(event, top, goal)
        how.names(event.as_ranked.players)
        if live.watching:
            tell("Notice", lapsing.drop_from(asked, event))
        if asked.get("assume"):
            assuming(event, asked["assume"])
        results = results_of(event) if live.watching else None
        if not fits or fits[0][0] != results:
            fits[:] = [(results, fit_to(event))]
        result = study.forecast(event, fits[0][1], **asked)
        result = replace(result, day=day.with_moment(result)) if day and not result.real_event else result
        tell("Notice", result.notices)
        tell("Warning", result.about["diagnostics"]["warnings"])
        output.show(
            result,
            _rooting(result, names),
            replace(how, players=names),
            page.embed,
            everything=everything,
            players=names,
        )

    def load(fetched: Sequence[Any] = ()) -> "Event":
        return replace(source, source=[*source.source, *fetched]).load(
            after_round, [chosen] if chosen and source.event else []
        )

    if not live.watching:
        return publish(load())
    with suppress(KeyboardInterrupt):
        watch(source.source, load, publish, interval_for(source.source, live.interval), every_move=bool(live.engine))
    return say("Stopped", ["the last forecast stands."])


def _check_unused(names: Iterable[str]) -> None:
    if unused := [f"--{name.replace('_', '-')}" for name in names if name not in ("seed", "priors")]:
        raise InputError(f"{listing(unused)} can't change a saved fit. Leave out --fit to fit again.")


def _rooting(forecast: "Forecast", names: Sequence[str]) -> dict[str, Any]:
    """For the JSON, in which `rooting` is always about the title."""
    from halfpoint.display.json_values import records
    from halfpoint.tournament.goals.stakes import rooting

    goals = dict(zip(("rooting", "rooting_top"), forecast.goals, strict=False))
    return {
        key: {name: records(rooting(forecast.stakes, name, goal, forecast.sims)) for name in names}
        for key, goal in goals.items()
        if names
    }
