"""Forecasts of one event, again and again as it changes."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

from halfpoint.data.event import Event
from halfpoint.inference.fit import Fit
from halfpoint.publish.watch.changes import results_of
from halfpoint.publish.watch.odds_log import OddsLog
from halfpoint.studies.forecast.function import forecast
from halfpoint.studies.forecast.in_play.by_hand import players_of
from halfpoint.studies.forecast.result import Forecast
from halfpoint.system.notices import notify
from halfpoint.tournament.what_if import results_between, sides_of


class LiveForecasts:
    """It fits again only when a result changes, and logs the odds of each moment.

    `arguments` are those of `forecast`. A what-if or a game's given chances holds until that game ends, and doesn't
    pass to the pair's next.
    """

    def __init__(
        self, fit_to: Callable[[Event], Fit | list[Fit]], arguments: Mapping[str, Any], log: Path | None
    ) -> None:
        self._fit_to, self._arguments, self._log = fit_to, deepcopy(dict(arguments)), OddsLog(log)
        self._latest: tuple[object, Fit | list[Fit]] | None = None  # with the results that it is of
        self._results_at_first: dict[str, int] = {}  # between the two players of each what-if

    def drop_what_has_lapsed(self, event: Event) -> None:
        assumed, chances = self._arguments.get("assume", []), self._arguments.get("chances", {})
        for text in [text for text in assumed if self._has_ended(text, sides_of(text, event), event)]:
            assumed.remove(text)
            notify("what-if", f"That game has ended, so '{text}' is no longer assumed.")
        for text in [text for text in chances if self._has_ended(text, players_of(text, event.players), event)]:
            del chances[text]
            notify("what-if", f"That game has ended, so the chances of '{text}' no longer apply.")

    def of(self, event: Event) -> Forecast:
        results = results_of(event)
        if not self._latest or self._latest[0] != results:
            self._latest = results, self._fit_to(event)
        result = forecast(event, self._latest[1], **self._arguments)
        return result if result.real_event else replace(result, odds_log=self._log.with_moment(result))

    def _has_ended(self, text: str, pair: Sequence[str], event: Event) -> bool:
        count = results_between(event, pair, text)
        return self._results_at_first.setdefault(text, count) != count
