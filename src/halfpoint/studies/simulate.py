"""`halfpoint.simulate`: games with known parameters, to see whether a fit finds them again."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats.table import format_of
from halfpoint.data.games import KNOWN_ONLY_AFTERWARDS, PAIR, by_pair, played
from halfpoint.data.load import Loadable
from halfpoint.data.reading.true_values import Truth
from halfpoint.data.results import RESULTS
from halfpoint.inference import runner
from halfpoint.inference.fit import Fit
from halfpoint.inference.true_values import true_values
from halfpoint.models import Model
from halfpoint.models.building.bound_model import bind, structure_on
from halfpoint.studies.choices import Priors, for_a_study, models_with
from halfpoint.studies.history import event_for
from halfpoint.system.errors import InputError, plural, whole_number
from halfpoint.tournament.formats import table as tournament_formats

MARK = "(simulated)"


def simulate(
    model: Model | str,
    games: Loadable,
    values: Mapping[str, Any] | pd.Series | None = None,
    seed: int = runner.SEED,
    *,
    priors: Priors = None,
) -> Event:
    """Play every game of a schedule or a table afresh. The event that comes back has the `true_values`.

    Parameters
    ----------
    values : for any parameters, a number, an array or a Series; or for one label, as in `{"form[Ding]": 50}`. The
        rest are drawn from the prior.
    """
    if not isinstance(values, Mapping | pd.Series | None):
        raise InputError('values must be a dict, such as {"white_edge": 50}.')
    (chosen,), seed = models_with([model], priors), whole_number("seed", seed, 0, 2**63 - 1)
    event = event_for([chosen], games)
    chosen = for_a_study(chosen, event)
    rng, schedule = np.random.default_rng([seed, 3]), _as_if_played(event, structure_on(chosen, event).needs)
    replayed = (schedule["status"] == "played").to_numpy()
    if not replayed.any():
        raise InputError(f"{event.name} lists no game to simulate.")

    bound, rows = bind(chosen, event.with_only(schedule, everyone=True)), played(schedule)
    given = {} if values is None else dict(values.items())
    truth = {name: value[None, None] for name, value in true_values(bound, rows, given, rng).items()}
    known = Fit(bound, "given", seed, truth, rows, {})
    schedule.loc[replayed, "result"] = np.array(RESULTS)[known.replayed(rng).ravel()]
    names, numbers = known.flat()
    return _as_event(event, schedule, Truth(chosen.name, seed, dict(zip(names, numbers.ravel().tolist(), strict=True))))


def _as_if_played(event: Event, needs: tuple[str, ...]) -> pd.DataFrame:
    """Byes and forfeits stay. What followed from the real results goes: play-offs, and how each game ended."""
    games = event.games
    games = games[~games["status"].isin(("armageddon", "playoff"))].reset_index(drop=True)
    to_play = games["status"].isin(("played", "pending"))
    games = games.assign(status=games["status"].mask(to_play, "played"), colours_known=True)
    return games.drop(columns=[name for name in KNOWN_ONLY_AFTERWARDS if name not in needs], errors="ignore")


def _as_event(real: Event, games: pd.DataFrame, truth: Truth) -> Event:
    name, notices = f"{real.name.removesuffix(MARK).strip()} {MARK}", [truth.notice]
    has_events = "event" in games and not real.format and games["event"].replace("", None).nunique() > 1
    games = games.assign(event=games["event"].astype("str").fillna("") + f" {MARK}" if has_events else name)
    if extra := int(real.games["status"].isin(("armageddon", "playoff")).sum()):
        notices.append(f"Left out {plural(extra, 'play-off or armageddon game')}, which the real results led to.")
    ratings = dict(real.ratings.dropna())
    is_knockout = bool(real.format) and tournament_formats.format_of(real).stages is not None
    has_mini_matches = by_pair(played(games).dropna(subset="round")).duplicated(["round", *PAIR]).any()
    if is_knockout or (has_mini_matches and not real.format):
        notices.append("Other winners might have met other opponents, so these are plain games, without their rounds.")
        rows = played(games).assign(round=pd.array([None] * len(played(games)), "Int64"))
        plain = replace(real.with_only(rows, everyone=True).as_read, name=name, history=None)
        return Event(replace(plain, notices=tuple(notices), stated_ratings=ratings, truth=truth), real.files)
    if format_of(real.shape).paired_by_results:
        notices.append("The pairings are the real ones, and do not follow from the simulated results.")
    shape = {"format": real.format, "rounds": real.rounds} if real.format else {}
    truth = replace(truth, shape={key: value for key, value in shape.items() if value})
    changes: dict[str, Any] = {
        "name": name,
        "roster": real.players,
        "games": games,
        "notices": tuple(notices),
        "truth": truth,
    }
    changes["background"] = real.with_only(games).as_read.background  # which holds whether the real one was over
    return Event(replace(real.as_read, **changes, stated_ratings=ratings, is_whole=True), real.files)
