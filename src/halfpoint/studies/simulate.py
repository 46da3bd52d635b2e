"""`halfpoint.simulate`: games with known parameters, to see whether a fit finds them again."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats.table import format_of
from halfpoint.data.games import OWN_EVENT, OWN_ROUND, PAIR, SIDES, by_pair, games_digest, played
from halfpoint.data.load import Loadable
from halfpoint.data.reading.true_values import MARK, TRUTH_COLUMN, Truth
from halfpoint.data.results import RESULTS
from halfpoint.display.document import Block, Heading, Table, figure
from halfpoint.display.json_values import records
from halfpoint.display.spreadsheet import as_csv
from halfpoint.inference.fit import Fit
from halfpoint.inference.settings import SEED
from halfpoint.inference.true_values import true_values
from halfpoint.models import Model
from halfpoint.models.building.bound_model import bind, structure_on
from halfpoint.studies.shared.arguments import Priors, event_for, models_with
from halfpoint.studies.shared.refitting import for_a_study
from halfpoint.studies.shared.replays import as_if_played, replays, with_results
from halfpoint.studies.shared.result import Study
from halfpoint.studies.shared.view import View
from halfpoint.system.errors import InputError, plural, whole_number
from halfpoint.system.notices import Notice, Weight
from halfpoint.system.provenance import Provenance
from halfpoint.system.versions import versions
from halfpoint.tournament.formats import table as tournament_formats


def simulate(
    model: Model | str,
    games: Loadable,
    values: Mapping[str, Any] | pd.Series | None = None,
    seed: int = SEED,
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
    rng, whole = np.random.default_rng([seed, 3]), as_if_played(event, structure_on(chosen, event).needs)
    if not (whole.games["status"] == "played").any():
        raise InputError(f"{event.name} lists no game to simulate.")

    bound = bind(chosen, whole)
    rows, given = bound.played(whole), {} if values is None else dict(values.items())
    truth = {name: value[None, None] for name, value in true_values(bound, rows, given, rng).items()}
    known = Fit(bound, "given", seed, truth, rows, {})
    outcomes = np.concatenate([own[:, 0] for _, own in replays(whole, known, rng)])
    names, numbers = known.flat()
    values = dict(zip(names, numbers.ravel().tolist(), strict=True))
    return _as_event(event, with_results(whole, outcomes).games, Truth(chosen.name, seed, values))


def _as_event(real: Event, games: pd.DataFrame, truth: Truth) -> Event:
    name, notices = f"{real.name.removesuffix(MARK).strip()} {MARK}", [Notice("simulated", truth.notice, Weight.REMARK)]
    has_events = "event" in games and not real.format and games["event"].replace("", None).nunique() > 1
    games = games.assign(event=games["event"].astype("str").fillna("") + f" {MARK}" if has_events else name)
    if extra := int(real.games["status"].isin(("armageddon", "playoff")).sum()):
        notices.append(
            Notice(
                "simulated", f"Left out {plural(extra, 'play-off or armageddon game')}, which the real results led to."
            )
        )
    ratings = dict(real.ratings.dropna())
    is_knockout = bool(real.format) and tournament_formats.format_of(real).stages is not None
    has_mini_matches = by_pair(played(games).dropna(subset="round")).duplicated(["round", *PAIR]).any()
    if is_knockout or (has_mini_matches and not real.format):
        notices.append(
            Notice(
                "simulated",
                "Other winners might have met other opponents, so these are plain games, without their rounds.",
            )
        )
        rows = played(games).assign(round=pd.array([None] * len(played(games)), "Int64"))
        plain = replace(real.with_only(rows, everyone=True).as_read, name=name, history=None)
        return Event(replace(plain, notices=tuple(notices), stated_ratings=ratings, truth=truth), real.files)
    if format_of(real.shape).paired_by_results:
        notices.append(
            Notice("simulated", "The pairings are the real ones, and do not follow from the simulated results.")
        )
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


@dataclass(frozen=True, eq=False, repr=False)
class Games(Study):
    kind: ClassVar[str] = "simulate"

    event: Event

    @cached_property
    def table(self) -> pd.DataFrame:
        games = self.event.games
        games = games[games["status"].isin(("played", "unplayed", "pending", "annulled"))].reset_index(drop=True)
        is_forfeit = (games["status"] == "unplayed") & (games["black"] != "")
        ratings = {
            f"{side}_rating": games[f"{side}_rating"].fillna(games[side].map(self.event.ratings)) for side in SIDES
        }
        games = games.assign(
            black=games["black"].replace("", "bye"),
            result=games["result"].mask(is_forfeit, games["result"] + " forfeit"),
            **ratings,
        )
        games["round"] = games.get(OWN_ROUND, games["round"])
        games = games.drop(columns=["status", "colours_known", OWN_EVENT, OWN_ROUND], errors="ignore").dropna(
            axis=1, how="all"
        )
        if "round" not in games and "id" not in games:  # or a pair's second game could be taken for a repeat
            games["id"] = range(1, len(games) + 1)
        if "round" in games and not format_of(self.event.shape).playoffs_in_rounds:
            games["round"] = _with_parts(games)
        if (background := self.event.background).speed and not background.faster and "speed" not in games:
            games["speed"] = background.speed  # which sets the priors, and which the draws of one replay may belie
        if truth := self.event.as_read.truth:
            games[TRUTH_COLUMN] = truth.as_cells(len(games))
        return games

    @cached_property
    def provenance(self) -> Provenance:
        truth, games = self.event.as_read.truth, played(self.event.games)[["white", "black", "result"]]
        record = {
            "versions": versions(),
            "games_digest": games_digest(games),
            **({"seed": truth.seed} if truth else {}),
        }
        return Provenance(record, self.event.files)

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint simulate --json` prints."""
        truth = self.event.as_read.truth
        return {
            "event": self.event.name,
            **({"model": truth.model, "true_values": dict(truth.values)} if truth else {}),
            "games": records(self.table[[name for name in ("round", *SIDES, "result") if name in self.table]]),
            "notices": list(self.event.notices),
            "record": self.record,
        }


def _with_parts(games: pd.DataFrame) -> pd.Series:
    """The rounds; as 2.1, 2.2 and so on where two games would otherwise look like copies of one."""
    if not games[games["round"].notna() & (games["black"] != "bye")].duplicated(["round", *SIDES]).any():
        return games["round"]
    parts = by_pair(games).groupby(["round", *PAIR], dropna=False).cumcount() + 1
    return games["round"].astype("string") + "." + parts.astype("string")


SHOWN_VALUES = 60


def games_document(games: Games) -> list[Block]:
    event, truth = games.event, games.event.as_read.truth
    counts = played(event.games)["result"].value_counts().reindex(RESULTS, fill_value=0)
    blocks: list[Block] = [
        Heading(f"{event.name}: {plural(counts.sum(), 'game')}"),
        Table(("White wins", "Draws", "Black wins"), [[f"{count:,}" for count in counts]], ()),
    ]
    if truth:
        rows = [(name, figure(value)) for name, value in islice(truth.values.items(), SHOWN_VALUES)]
        blocks.append(Table((f"Parameter of {truth.model}", "True value"), rows))
        if len(truth.values) > SHOWN_VALUES:
            blocks.append(f"{len(truth.values) - SHOWN_VALUES:,} more values are in --json.")
    return [*blocks, "--out FILE.csv writes the games for any other command to read, with the true values."]


VIEW = View[Games](
    games_document,
    notices=lambda games: games.event.notices,
    own_formats={".csv": lambda games: as_csv(games.table, None)},
)
