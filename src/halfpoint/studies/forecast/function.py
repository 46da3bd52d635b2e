"""`halfpoint.forecast`."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import KNOWN_ONLY_AFTERWARDS, SIDES, YEAR, played
from halfpoint.data.load import Loadable, as_event
from halfpoint.inference import runner
from halfpoint.inference.backends.routes import NO_ROUTE
from halfpoint.inference.diagnostics import EXTERNAL, NO_CHAINS
from halfpoint.inference.fit import Fit
from halfpoint.inference.record import provenance_of
from halfpoint.inference.settings import SEED, FitSettings
from halfpoint.models import Model
from halfpoint.models.building.bound_model import structure_on
from halfpoint.models.building.design import sources_of
from halfpoint.models.building.event_defaults import other_speed, unheeded
from halfpoint.models.building.model import in_zoo
from halfpoint.models.building.registry import find
from halfpoint.studies.forecast.boards import following_the_boards, with_boards_priced
from halfpoint.studies.forecast.by_hand import Chances
from halfpoint.studies.forecast.previous import odds_after
from halfpoint.studies.forecast.result import Forecast
from halfpoint.studies.forecast.reweighting import LEAST_SHARE, updated
from halfpoint.studies.forecast.summary import simulate
from halfpoint.studies.shared.arguments import several
from halfpoint.studies.shared.forecastable import check_own_columns, has_games_to_pair, taken_as_constant
from halfpoint.system.errors import InputError, listing, plural
from halfpoint.system.provenance import Provenance
from halfpoint.tournament.given_odds import given_odds
from halfpoint.tournament.goals.goal import top_and_goal
from halfpoint.tournament.odds import Odds
from halfpoint.tournament.simulate import SIMS, check_playable
from halfpoint.tournament.what_if import assuming

if TYPE_CHECKING:
    from xarray import DataArray

DEFAULT_MODEL = "davidson"


def forecast(
    event: Loadable,
    fit: "Fit | Model | str | DataArray" = DEFAULT_MODEL,
    *,
    assume: str | Sequence[str] = (),
    top: int | None = None,
    sims: int = SIMS,
    seed: int = SEED,
    goal: str | None = None,
    engine: str | os.PathLike[str] | None = None,
    chances: Chances | None = None,
) -> Forecast:
    """Play out the rest of an event under the posterior.

    Parameters
    ----------
    event : an `Event`, or anything that `load` takes.
    fit : a `Fit`, or a model to fit to the event with the default settings. Or else any tool's chances, as a
        DataArray with the axes `white` and `black`, labelled by player, and `outcome`. Its other axes count draws.
    assume : results such as `"Caruana beats Nepo"`. The table then has `p_win_before` as well.
    top : adds `p_top`, the chance of finishing in so many places. Some rules set it.
    sims : how many tournaments to simulate.
    goal : `"title"` or `"top"`, which the order and the views are about. By default `"top"` if the rules set it.
    engine : a UCI engine's program, for the games in play that have no eval.
    chances : games set by hand, such as `{"Caruana-Nepo": (0.7, 0.3, 0)}`: the first player's win, draw and loss.
    """
    event, assume = with_boards_priced(as_event(event), engine, chances), several(assume)
    imagined, (top, aim) = assuming(event, assume) if assume else event, top_and_goal(event, top, goal)
    settings = {"sims": sims, "sims_seed": seed, "rules": event.rules.name, "assumed": assume or None}
    basis = (
        _from_chances(event, fit, sims, seed, settings)
        if hasattr(fit, "dims")
        else _from_fit(event, fit, sims, seed, settings)
    )

    def played_out(event: Event, odds: Odds) -> Forecast:
        return replace(simulate(event, following_the_boards(odds, event), sims, seed, top, aim), odds=odds)

    result, about, notices = played_out(event, basis.odds), basis.about, basis.notices
    previous, cautions = None, list(basis.mismatches)
    if isinstance(basis.odds, Fit) and "white_rating" in sources_of(basis.odds.structure.needs):
        cautions += event.rating_notices
    if result.round_begun and isinstance(basis.odds, Fit) and basis.may_refit:
        previous = odds_after(result.round_begun - 1, event, basis.odds, sims, seed, top)
    if assume:
        after, how = updated(basis.odds, event, imagined, basis.may_refit)
        result = _beside_the_real(played_out(imagined, after), result)
        if isinstance(after, Fit) and how["update"] == "refitted":
            about = after.about
        about["what_if"] = {"assumed": assume, **how}
        if how.get("effective_draws", basis.odds.size) < LEAST_SHARE * basis.odds.size:
            cautions.append("Few draws fit the assumed results, and these draws can't be made again here.")
    if previous is not None:
        result = replace(result, table=result.table.join(previous))
    about |= {"top": top} if top else {}
    notices = [*result.notices, *notices, *cautions]
    return replace(result, about=about, notices=tuple(notices), cautions=tuple(cautions), provenance=basis.provenance)


def _beside_the_real(imagined: Forecast, real: Forecast) -> Forecast:
    before = real.table.filter(["p_win", "status", "p_top", "status_top"]).add_suffix("_before")
    table = imagined.table.join(before)
    table.insert(table.columns.get_loc("p_win_se") + 1, "p_win_before", table.pop("p_win_before"))  # its place in a CSV
    return replace(
        imagined,
        table=table,
        real_event=real.event,
        after_round=real.after_round,
        round_begun=real.round_begun,
        awaits_deciders=real.awaits_deciders,
    )


class _Basis(NamedTuple):
    """The chances that a forecast plays with, and how they were made."""

    odds: Odds
    about: dict[str, Any]
    notices: list[str]
    provenance: Provenance
    may_refit: bool
    mismatches: Sequence[str] = ()  # between the fit's games and the event's


def _from_fit(event: Event, fit: Any, sims: int, seed: int, settings: dict[str, Any]) -> _Basis:
    if not isinstance(fit, Fit | Model | str | os.PathLike) and not callable(fit):
        raise InputError(
            f"forecast takes a Fit, a model, or a labelled DataArray of chances, not {type(fit).__name__}."
        )
    model = fit.model if isinstance(fit, Fit) else find(fit)
    check_forecastable(model, event, sims)
    if not isinstance(fit, Fit):
        fit = runner.warn(runner.run(model, event, FitSettings(seed=seed), cached=True))
    mismatches = _mismatches(event, fit)
    notices = [*fit.notices, *_unrated(event, fit), *_respelt(event, fit), *unheeded(fit.model, event)]
    notices += taken_as_constant(fit.model, event)
    notices += [] if fit.model.earlier else other_speed(fit.model, event)
    return _Basis(fit, fit.about, notices, provenance_from(fit, event, **settings), not mismatches, mismatches)


def _from_chances(event: Event, chances: Any, sims: int, seed: int, settings: dict[str, Any]) -> _Basis:
    if not hasattr(chances, "dtype"):
        raise InputError("forecast takes one DataArray of chances. For a sampler's draws of parameters, use load_fit.")
    check_playable(event, sims)
    notices: list[str] = []
    odds = given_odds(chances, event.players, notices)
    diagnostics: dict[str, Any] = {**NO_CHAINS, **NO_ROUTE, "warnings": []}
    about = {"model": str(chances.name or "given"), "priors": {}, "method": EXTERNAL, "draws": odds.size, "seed": seed}
    provenance = provenance_of([], [event], [EXTERNAL], chances_digest=odds.digest, **settings)
    return _Basis(odds, about | {"diagnostics": diagnostics}, notices, provenance, may_refit=False)


def provenance_from(fit: Fit, event: Event, **settings: Any) -> Provenance:
    """Of a study of this event under this fit, which may be of other games, or from another release."""
    own = fit.record
    made = provenance_of(
        [fit.model], [event], [fit.method], draws=own["draws"], seed=fit.seed, **fit.sampling, **settings
    )
    otherwise = {name: own[name] for name in ("games_digest", "versions") if own[name] != made.record[name]}
    return Provenance({**made.record, **({"fit": otherwise} if otherwise else {})}, (*made.files, *fit.files))


def hindsight(model: Model, event: Event) -> list[str]:
    """The columns that a model reads which are known only once a game is over."""
    return [column for column in structure_on(model, event).needs if column in KNOWN_ONLY_AFTERWARDS]


def check_forecastable(model: Model, event: Event, sims: int) -> None:
    check_model(model, event)
    check_playable(event, sims)
    check_own_columns(model, event, simulated=has_games_to_pair(event))


def check_model(model: Model, event: Event) -> None:
    if "eval" in structure_on(model, event).needs and in_zoo(model):
        raise InputError(
            f"{model.name} prices the games in play by itself. Give --model for the rest, such as 'davidson'."
        )
    if late := hindsight(model, event):
        raise InputError(
            f"{model.name} can't forecast: it needs {listing(late)}, which is known only once a game is over. "
            "Use it with `fit` to describe games, and forecast with a model such as 'davidson'."
        )


def _unrated(event: Event, fit: Fit) -> list[str]:
    unrated = event.ratings.index[event.ratings.isna()]
    if unrated.empty or "white_unrated" not in fit.structure.needs:
        return []
    who = "Nobody has a rating" if len(unrated) == len(event.players) else f"No rating for {listing(unrated, 6)}"
    start = "any rated team-mates, or else from other teams" if event.has_matches else "the middle of the field"
    return [f"{who}, so strength is learnt from the results, starting from {start}."]


def _respelt(event: Event, fit: Fit) -> list[str]:
    spellings = fit.design.respellings(event.players)
    pairs = listing((f"{name} = {own}" for name, own in spellings.items()), 20)
    return [f"Matched to the fit's players by their spelling: {pairs}."] if spellings else []


def _mismatches(event: Event, fit: Fit) -> list[str]:
    def results(games: pd.DataFrame) -> Counter[tuple[str, ...]]:
        return Counter(zip(games["white"], games["black"], games["result"], strict=True))

    spellings = {own: name for name, own in fit.design.respellings(event.players).items()}
    real, fitted = results(played(event.games)), results(fit.games.replace(dict.fromkeys(SIDES, spellings)))
    if (history := event.as_read.history) is not None and YEAR in fit.structure.needs:
        real += results(history)
    notices = []
    if extra := (fitted - real).total():
        notices.append(
            f"The fit has seen {plural(extra, 'result')} that this event doesn't have. "
            "If they are from its later rounds, this forecast looks ahead."
        )
    if unseen := (real - fitted).total():
        notices.append(f"The fit has not seen {plural(unseen, 'result')} of this event, which count only as points.")
    return notices
