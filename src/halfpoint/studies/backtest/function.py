"""`halfpoint.backtest`: replay events round by round, and score what each model would have said."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.careers.draw_rate import doubt_about_speed
from halfpoint.data.careers.estimates import read_estimates
from halfpoint.data.event import Event, with_background
from halfpoint.data.formats import table as data_formats
from halfpoint.data.formats.teams.as_ranked import team_rules
from halfpoint.data.games import outcomes, played
from halfpoint.data.history import as_one, with_history
from halfpoint.data.load import Loadable, load
from halfpoint.data.results import CHANCES
from halfpoint.data.rules import Rules, Scoring
from halfpoint.data.sources.gather import events_in
from halfpoint.inference import runner
from halfpoint.inference.methods.table import Sampling, sampling_for
from halfpoint.inference.record import provenance_of
from halfpoint.inference.settings import DRAWS, SEED, FitSettings
from halfpoint.models import Fixed, Model
from halfpoint.models.building.bound_model import reads_history
from halfpoint.models.building.event_defaults import with_event_defaults
from halfpoint.models.building.registry import find
from halfpoint.models.priors.widths import centre
from halfpoint.studies.backtest import scores
from halfpoint.studies.backtest.result import Backtest
from halfpoint.studies.forecast.function import DEFAULT_MODEL, check_model
from halfpoint.studies.shared.arguments import (
    Models,
    Priors,
    for_a_study,
    methods_of,
    models_with,
    prior_notices,
    read_priors,
    settled,
    several,
)
from halfpoint.studies.shared.forecastable import check_own_columns, pairs_in_simulations
from halfpoint.studies.shared.tasks import Task, run_tasks
from halfpoint.studies.standings.result import standings_of
from halfpoint.system.cache import digest
from halfpoint.system.errors import InputError, listing, plural, whole_number
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.simulate import check_playable
from halfpoint.tournament.simulation.run import run_plan

BASELINES = ("constant", "ratings-only")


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
    (method,), given = methods_of(method), read_priors(priors)
    sampling = sampling_for([method], chains=chains, tune=tune, step=step, target_accept=target_accept)[method]
    if draws is None:
        draws = 250 if method == "laplace" else DRAWS
    chosen = models_with(models, given)
    if clash := [model.name for model in chosen if model.name in BASELINES]:
        raise InputError(f"'{clash[0]}' is the name of a baseline, which is always included.")
    distinct, notices = dict[str, Event](), list[str]()
    given_events = [with_background(event, speed, careers) for event in load_events(events, rules)]
    for event in given_events:
        event = _as_scheduled(event, notices)
        key = digest(event.games[["round", "white", "black", "result"]])
        if reason := "it was given twice" if key in distinct else _unfit(event):
            notices.append(f"Left out {event.name}: {reason}.")
        else:
            distinct[key] = event
    replayed = list(distinct.values())
    if unfinished := [event.name for event in replayed if not _is_finished(event)]:
        notices.append(f"Only the games so far are scored, and no winner, in {listing(unfinished, 3)}.")
    if noticed := [event.name for event in replayed if event.notices]:
        notices.append(f"`halfpoint standings` shows what was merged, dropped or assumed in {listing(noticed, 3)}.")
    if not replayed:
        raise InputError(f"There is no event to replay. {listing(notices, 3)}")
    for model in chosen:
        check_model(model, replayed[0].after_round(0))
        for event in replayed:
            check_own_columns(model, event, simulated=pairs_in_simulations(event))
    notices += prior_notices([model for model in chosen if model.earlier], replayed)
    notices += _background_notices(chosen, replayed)
    followers = [model.name for model in chosen if reads_history(model, replayed[0])]
    if len(replayed) > 1 and followers:
        collection = as_one(replayed)
        replayed = [with_history(event, collection) for event in replayed]
        notices.append(f"In each event, {listing(followers)} also learnt from these events' earlier games.")

    models_only = [settled(model, replayed) for model in chosen]
    chosen = models_only + baselines(given.stated, replayed[0])
    settings = {"method": method, "draws": draws, "sims": whole_number("sims", sims, 1, 10**10), "seed": seed}
    tasks = [
        Task(replay, model, event, settings | {"sampling": sampling, "by_rules": rules is not None})
        for event in replayed
        for model in (*models_only, *baselines(given.stated, event))
    ]
    tables: dict[str, list[pd.DataFrame]] = {"games": [], "winner": [], "players": []}
    warned = dict.fromkeys((model.name for model in chosen), 0)
    for at, (task, result) in enumerate(zip(tasks, run_tasks(tasks, "Replaying events", jobs, scheduler), strict=True)):
        warned[task.model.name] += result["warned"]
        for name, parts in tables.items():
            parts.append(pd.DataFrame(result[name]).assign(model=task.model.name, event=at // len(chosen)))
    games, winner, players = (pd.concat(parts, ignore_index=True) for parts in tables.values())
    fits = sum(played(event.games)["round"].nunique() for event in replayed)
    mend = "more --draws" if method == "nuts" else "--method nuts"
    notices += [f"{name} warned in {n} of {plural(fits, 'fit')}; try {mend}." for name, n in warned.items() if n]

    games = pd.concat([games, scores.of_games(games[CHANCES].to_numpy(), games["outcome"].to_numpy())], axis=1)
    measures = {"log_loss": games, "brier": games, "rps": games, "winner_log_loss": winner, "coverage_95": players}
    measures = {name: rows if len(rows) else games.head(0).assign(**{name: 0.0}) for name, rows in measures.items()}
    table = pd.concat(
        [scores.against_baselines(rows, name, list(warned), BASELINES) for name, rows in measures.items()], axis=1
    )
    by_event = pd.concat([rows.groupby(["event", "model"])[name].mean() for name, rows in measures.items()], axis=1)
    by_event = by_event.rename(index=lambda at: replayed[at].name, level="event").reset_index()
    calibration = scores.calibration(games)
    table["calibration_error"] = scores.calibration_error(calibration)
    counts = len(replayed), len(games) // len(chosen)
    provenance = provenance_of(
        chosen,
        replayed,
        [method],
        draws=draws,
        seed=seed,
        sims=sims,
        rules=None if rules is None else replayed[0].rules.name,
        speed=speed,
        careers=None if careers is None else str(careers)[:200],
        **sampling,
    )
    provenance = replace(
        provenance, files=(*provenance.files, *(file for event in given_events for file in event.files))
    )
    return Backtest(*counts, table.reset_index(), calibration, by_event, settings, tuple(notices), provenance)


def load_events(sources: Loadable | Sequence[Loadable], rules: Any = None) -> Iterable[Event]:
    for source in [sources] if isinstance(sources, pd.DataFrame) else several(sources):
        if isinstance(source, Event) and rules is not None:
            raise InputError("An Event has its rules already. Give them to `load`, or give `backtest` the file.")
        if isinstance(source, str | os.PathLike) and (folder := Path(source).expanduser()).is_dir():
            yield from (load(file, rules=rules) for file in events_in(folder))
        else:
            yield source if isinstance(source, Event) else load(source, rules=rules)


def _is_finished(event: Event) -> bool:
    event_format = data_formats.format_of(event.shape)
    if event_format.paired_by_results and event.reached < (event.rounds or event.reached + 1):
        return False
    return not event.as_ranked.counts["pending"] or event_format.is_decided(event.as_read)


def _unfit(event: Event) -> str:
    event_format = data_formats.format_of(event.shape)
    if not event.format:
        return event_format.why_unnamed
    if not event.counts["played"]:
        return "it has no result yet"
    if played(event.games)["round"].isna().any():
        return "some games have no round"
    if not _is_finished(event):
        return ""
    if why := event_format.why_scores_unknown(event.games):
        return why
    try:
        for number in (0, event.reached - 1):
            check_playable(event.after_round(number), 1)
    except InputError as error:
        return str(error).partition("\n")[0].rstrip(".")
    return ""


def _as_scheduled(event: Event, notices: list[str]) -> Event:
    """As its players knew it beforehand. A finished event has no careers unless it has a date."""
    whole = event if data_formats.format_of(event.shape).paired_by_results and not event.rounds else event.as_whole()
    if whole is not event and (whole.rounds or 0) > event.reached:
        notices.append(f"{event.name} is taken to have been of {whole.rounds} games, and won early.")
    as_read = whole.as_read
    return Event(replace(as_read, background=replace(as_read.background, is_over=True)), event.files)


def _background_notices(models: Sequence[Model], events: Sequence[Event]) -> list[str]:
    """In place of what each fit would say."""
    if not any(with_event_defaults(model, events[0]).event_defaults for model in models):
        return []
    speeds = Counter(event.speed for event in events)
    known, players = (sum(map(len, each)) for each in zip(*((e.careers, e.players) for e in events), strict=True))
    notices = [
        f"The events' speeds: {listing(f'{count:,} {speed}' for speed, count in speeds.items())}.",
        f"Careers from before each event were found for {known:,} of their {plural(players, 'player')}.",
    ]
    if undated := [event.name for event in events if not event.as_read.background.began]:
        notices.append(f"No careers are used without a date, which these lack: {listing(undated, 3)}.")
    if doubted := [e.name for e in events if doubt_about_speed(e.games, e.speed, e.careers, read_estimates())]:
        notices.append(f"The draws of {listing(doubted, 3)} contradict the speed. Check it with `halfpoint fit`.")
    return notices


def baselines(priors: Any, event: Event) -> list[Model]:
    """At the event's speed, and knowing no careers."""
    rates = Fixed(read_estimates().rates[event.speed])
    constant = find("base-rate").with_priors({"rates": rates, **priors.get("constant", {})})
    davidson = for_a_study(find("davidson").with_priors(priors.get("davidson")), with_background(event, careers="none"))
    centres = {name: centre(prior) for name, prior in davidson.priors.items()}
    return [
        replace(model, name=name)
        for model, name in zip((constant, replace(davidson, by_label={}).with_priors(centres)), BASELINES, strict=True)
    ]


def replay(
    model: Model,
    event: Event,
    method: str,
    draws: int,
    sims: int,
    seed: int,
    sampling: Sampling,
    by_rules: bool = False,
) -> dict[str, Any]:
    """Events differ in their tie-breaks, so unless `by_rules`, the winner is judged on points alone."""
    on_points = format_of(event).stages is None and not by_rules
    if on_points:
        lacks_armageddons = event.rules.scoring.armageddon and not (event.games["status"] == "armageddon").any()
        scoring = Scoring() if lacks_armageddons else event.rules.scoring
        event = event.under(Rules(scoring=scoring, teams=team_rules(event.rules) if event.has_matches else None))
    table, is_finished = standings_of(event).as_ranked.table, _is_finished(event)
    final = table["points"]
    won = final == final.max() if on_points else table["rank"] == 1
    result: dict[str, Any] = {"games": [], "winner": [], "players": [], "warned": 0}
    for number, games in played(event.games).groupby("round"):
        so_far = event.after_round(number - 1)
        fit = runner.run(for_a_study(model, so_far), so_far, FitSettings(method, draws, seed, sampling))
        result["warned"] += bool(fit.diagnostics["warnings"])
        chances = fit.chances(_as_listed(so_far, games)).mean(axis=2)
        rows = zip(chances.tolist(), outcomes(games).tolist(), strict=True)
        result["games"] += [dict(zip(CHANCES, p, strict=True), outcome=outcome) for p, outcome in rows]
        if not is_finished:
            continue

        tally, _ = run_plan(format_of(so_far).plan(so_far, fit), sims, seed, batches=1)
        seats = pd.Index(so_far.as_ranked.players).get_indexer(final.index)
        shares = (tally.places[seats, 0] + 0.5) / (sims + len(seats) / 2)  # a winner never sampled is not impossible
        result["winner"].append({"winner_log_loss": -np.log(shares[won]).mean()})
        lower, upper = (bound[seats] / event.as_ranked.rules.scoring.per_point for bound in tally.interval())
        held = ((lower <= final) & (final <= upper))[seats >= 0]  # a late entrant was not forecast
        result["players"] += [{"coverage_95": float(each)} for each in held]
    return result


def _as_listed(so_far: Event, games: pd.DataFrame) -> pd.DataFrame:
    """The next round's games as they were listed beforehand, without a trace of how they went."""
    key = ["round", "white", "black"]
    pending = so_far.games.query("status == 'pending'").drop_duplicates(key)
    return games[key].merge(pending, on=key, how="left")
