"""What the user is told of the fit behind a forecast, which may have been made from other games."""

from collections import Counter

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import SIDES, played
from halfpoint.data.so_far.columns import notices_of_standings
from halfpoint.inference.fit import Fit
from halfpoint.models.building.design import is_over_time
from halfpoint.models.building.event_defaults import other_speed, unheeded
from halfpoint.studies.shared.forecastable import notify_of_constant_columns
from halfpoint.system.errors import listing, plural
from halfpoint.system.notices import Weight, notify, pass_on


def notify_of_fit(fit: Fit, event: Event) -> None:
    pass_on(dict.fromkeys([*fit.notices, *notices_of_standings(event, fit.columns_read)]))
    _notify_of_unrated(fit, event)
    if spellings := fit.design.respellings(event.players):
        pairs = listing((f"{name} = {own}" for name, own in spellings.items()), 20)
        notify("names", f"Matched to the fit's players by their spelling: {pairs}.")
    if fit.design.takes_newcomers and (new := fit.design.newcomers(event.players)):
        notify("names", f"The fit has no game of {listing(new, 8)}, so their strength comes from the prior.")
    pass_on(unheeded(fit.model, event))
    notify_of_constant_columns(fit.model, event)
    if not fit.model.earlier_fit:
        pass_on(other_speed(fit.model, event))


def _notify_of_unrated(fit: Fit, event: Event) -> None:
    unrated = event.ratings.index[event.ratings.isna()]
    if unrated.empty or "white_unrated" not in fit.structure.needs:
        return
    who = "Nobody has a rating" if len(unrated) == len(event.players) else f"No rating for {listing(unrated, 6)}"
    start = "any rated team-mates, or else from other teams" if event.has_matches else "the middle of the field"
    notify("ratings", f"{who}, so strength is learnt from the results, starting from {start}.")


def has_the_same_results(fit: Fit, event: Event) -> bool:
    """Whether the fit has seen all of the event's results and no others. If not, the user is cautioned."""
    real, fitted = results_in(played(event.games)), results_seen_by(fit, event)
    if (history := event.as_read.history) is not None and is_over_time(fit.structure.needs):
        real += results_in(history)
    if extra := (fitted - real).total():
        text = f"The fit has seen {plural(extra, 'result')} that this event doesn't have. "
        notify("fit", text + "If they are from its later rounds, this forecast looks ahead.", Weight.CAUTION)
    if unseen := (real - fitted).total():
        text = f"The fit has not seen {plural(unseen, 'result')} of this event, which count only as points."
        notify("fit", text, Weight.CAUTION)
    return not extra and not unseen


def results_seen_by(fit: Fit, event: Event) -> Counter[tuple[str, ...]]:
    """Under the event's spellings."""
    spellings = {own: name for name, own in fit.design.respellings(event.players).items()}
    return results_in(fit.games.replace(dict.fromkeys(SIDES, spellings)))


def results_in(games: pd.DataFrame) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(games[column].tolist() for column in (*SIDES, "result")), strict=True))
