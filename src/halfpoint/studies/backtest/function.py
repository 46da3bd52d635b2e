"""`halfpoint.backtest`: replay events round by round, and score what each model would have said."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from halfpoint.data.careers.draw_rate import doubt_about_speed
from halfpoint.data.careers.estimates import read_estimates
from halfpoint.data.event import Event, with_background
from halfpoint.data.games import played
from halfpoint.data.history import as_one, with_history
from halfpoint.data.load import Loadable
from halfpoint.inference.record import provenance_of
from halfpoint.inference.settings import DRAWS, SEED
from halfpoint.models import Model
from halfpoint.models.building.bound_model import reads_history
from halfpoint.models.building.event_defaults import with_event_defaults
from halfpoint.studies.backtest import scores
from halfpoint.studies.backtest.events import load_events, replayable
from halfpoint.studies.backtest.replay import BASELINES, Replay, baselines, replay
from halfpoint.studies.backtest.result import Backtest
from halfpoint.studies.shared.arguments import (
    DEFAULT_MODEL,
    Models,
    Priors,
    as_recorded,
    fit_settings,
    models_with,
    read_priors,
)
from halfpoint.studies.shared.forecastable import check_model, check_own_columns, pairs_in_simulations
from halfpoint.studies.shared.refitting import prior_notices, with_labels_resolved
from halfpoint.studies.shared.tasks import Task, Workers, run_tasks
from halfpoint.system.errors import InputError, listing, plural
from halfpoint.system.notices import collecting, notify, pass_on, remark
from halfpoint.tournament.settings import SimSettings


def backtest(
    events: Loadable | Sequence[Loadable],
    models: Models = DEFAULT_MODEL,
    *,
    method: str = "laplace",
    priors: Priors = None,
    draws: int | None = None,
    sims: int = 10_000,
    seed: int = SEED,
    chains: int | None = None,
    tune: int | None = None,
    step: float | None = None,
    target_accept: float | None = None,
    jobs: int = 1,
    scheduler: Any = None,
    speed: str | None = None,
    careers: Any = None,
    rules: Any = None,
) -> Backtest:
    """Forecast every round of some events from the rounds before it, beside two baselines.

    Parameters
    ----------
    events : `Event`s, files, or folders in which each file is an event. An unfinished one has only its games scored.
    priors : a dict or a TOML file. A table named `davidson` also sets the ratings-only baseline, and one
        named `constant` the constant rates.
    draws : in each chain. By default 250 for `laplace`, whose draws are independent, and 1,000 for a sampler.
    speed, careers, rules : for every event, as `load` takes them. With no rules, the winner is judged on points.
    """
    if draws is None:
        draws = 250 if method == "laplace" else DRAWS
    (fitting,) = fit_settings(method, draws, seed, chains=chains, tune=tune, step=step, target_accept=target_accept)
    simulating, given = SimSettings(sims, seed), read_priors(priors)
    chosen = models_with(models, given)
    if clash := [model.name for model in chosen if model.name in BASELINES]:
        raise InputError(f"'{clash[0]}' is the name of a baseline, which is always included.")

    given_events = [with_background(event, speed, careers) for event in load_events(events, rules)]
    with collecting() as notices:
        replayed = _prepared_for(chosen, replayable(given_events))
        chosen = [with_labels_resolved(model, replayed) for model in chosen]
        tasks = [
            Task(replay, model, event, (fitting, simulating, rules is not None))
            for event in replayed
            for model in (*chosen, *baselines(given.stated, event))
        ]
        results = run_tasks(tasks, "Replaying events", Workers(jobs, scheduler))
        _notify_of_warnings(tasks, results, replayed, method)

    everyone = [*chosen, *baselines(given.stated, replayed[0])]
    scored = scores.of_replays(results, [model.name for model in everyone], [event.name for event in replayed])
    of_the_events = {
        "rules": None if rules is None else replayed[0].rules.name,
        "speed": speed,
        "careers": None if careers is None else str(careers)[:200],
    }
    provenance = provenance_of(everyone, replayed, [method], **as_recorded([fitting], sims=sims, **of_the_events))
    files = (*provenance.files, *(file for event in given_events for file in event.files))
    about = {"method": method, "draws": draws, "sims": simulating.sims, "seed": seed}
    return Backtest(len(replayed), *scored, about, tuple(notices), replace(provenance, files=files))


def _prepared_for(models: Sequence[Model], events: list[Event]) -> list[Event]:
    """Check that the models can forecast the events. Each gets the others' earlier games, if a model reads those."""
    for model in models:
        check_model(model, events[0].after_round(0))
        for event in events:
            check_own_columns(model, event, simulated=pairs_in_simulations(event))
    pass_on(prior_notices([model for model in models if model.earlier_fit], events))
    if any(with_event_defaults(model, events[0]).event_defaults for model in models):
        _notify_of_backgrounds(events)
    followers = [model.name for model in models if reads_history(model, events[0])]
    if len(events) == 1 or not followers:
        return events
    remark("history", f"In each event, {listing(followers)} also learnt from these events' earlier games.")
    collection = as_one(events)
    return [with_history(event, collection) for event in events]


def _notify_of_warnings(tasks: Sequence[Task], results: Sequence[Replay], events: Sequence[Event], method: str) -> None:
    warned = Counter[str]()
    for task, result in zip(tasks, results, strict=True):
        warned[task.model.name] += result["warned"]
    fits = plural(sum(played(event.games)["round"].nunique() for event in events), "fit")
    mend = "more --draws" if method == "nuts" else "--method nuts"
    for name, count in (+warned).items():
        notify("fit", f"{name} warned in {count} of {fits}; try {mend}.")


def _notify_of_backgrounds(events: Sequence[Event]) -> None:
    """In place of what each fit would say."""
    speeds = Counter(event.speed for event in events)
    remark("speed", f"The events' speeds: {listing(f'{count:,} {speed}' for speed, count in speeds.items())}.")
    known, players = sum(len(event.careers) for event in events), sum(len(event.players) for event in events)
    remark("careers", f"Careers from before each event were found for {known:,} of their {plural(players, 'player')}.")
    if undated := [event.name for event in events if not event.as_read.background.began]:
        notify("careers", f"No careers are used without a date, which these lack: {listing(undated, 3)}.")
    if doubted := [e.name for e in events if doubt_about_speed(e.games, e.speed, e.careers, read_estimates())]:
        notify("speed", f"The draws of {listing(doubted, 3)} contradict the speed. Check it with `halfpoint fit`.")
