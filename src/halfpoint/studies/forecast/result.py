"""`Forecast`: how an event may end, as labelled tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats import table as data_formats
from halfpoint.data.games import in_round_order, last_round, pairings, rounds_over_and_begun
from halfpoint.display.chances import title_chance
from halfpoint.display.plots import forecasts as plots
from halfpoint.display.plots.canvas import Axes, colours
from halfpoint.studies.forecast.json_view import forecast_as_dict
from halfpoint.studies.shared.field import contenders, find_ranked
from halfpoint.studies.shared.result import Study
from halfpoint.system.errors import InputError, plural
from halfpoint.system.notices import Notice, Weight
from halfpoint.system.provenance import Provenance
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.goals.goal import Goal
from halfpoint.tournament.goals.proofs import Proofs
from halfpoint.tournament.goals.stakes import rooting
from halfpoint.tournament.odds import Odds, by_colour
from halfpoint.tournament.settings import SimSettings
from halfpoint.tournament.simulation.kept import KeptTournaments

if TYPE_CHECKING:
    from halfpoint.studies.forecast.outcomes import Outcomes


@dataclass(frozen=True, eq=False)
class GoalResults:
    """What is known of one goal, besides its columns in `table` and `stakes`."""

    goal: Goal
    given_points: pd.DataFrame  # its chance, for a player who ends on each score
    paths: Mapping[str, pd.DataFrame]  # by name: one set of results that would do


@dataclass(frozen=True, eq=False, repr=False)
class Forecast(Study):
    """How an event may end.

    Attributes
    ----------
    table : each player's points, expected points with a 95% interval, chances of first place, and status.
        `p_win` is the chance of the title, after tie-breaks. A column ending in `_se` is a Monte Carlo error.
        Where `top` places qualify, `p_top` and `status_top` are for one of them.
    goal : what the order, the plots, `path` and `rooting` are about. `by_goal` has more on each that was counted.
    after_round, made_at : the last round that is over, and the time. `round_begun` is one more during a round.
    final_points, ranks : each player's chance of each final score, and of each rank.
    stages : in a knockout, each player's chance of reaching each stage. `table` has the `stage` reached so far.
    first_place : who finishes first on points, alone or together, likeliest first. In a knockout, the winner.
    games : the chances in each pending game, and whether it is `in_play`, with its `eval`, or set `by_hand`.
    matches : in a team event, each pending match's chances, and those of its `scores`. All else is then about the
        teams: points are match points, and a league's `table` has `p_last` and `p_bottom`.
    stakes : each player's title odds under each outcome of each game of the next round, biggest swing first.
    title_given_points : the chance of the title for a player who ends on each score.
    winning_score : the chance of each top score.
    equal_players : the chances in a game between two equal players.
    weights, by_model : where several models are stacked, the weight of each, and its own chances of the goal.
    outcomes : if they were asked for, the tables `players` and `norms`. With prizes, `table` and `stakes` have
        `expected_prize`.
    about : how the fit was made, with its diagnostics.
    """

    kind: ClassVar[str] = "forecast"

    event: Event
    settings: SimSettings
    odds: Odds
    table: pd.DataFrame
    by_goal: Mapping[str, GoalResults]  # by name, the title first
    final_points: pd.DataFrame
    ranks: pd.DataFrame
    first_place: pd.DataFrame
    winning_score: pd.Series
    p_playoff: float
    games: pd.DataFrame
    matches: pd.DataFrame | None
    stakes: pd.DataFrame
    equal_players: pd.Series
    made_at: datetime
    real_event: Event | None = None  # the event without the results that were assumed, if any were
    by_model: pd.DataFrame | None = None
    outcomes: "Outcomes | None" = None
    kept: KeptTournaments | None = None  # some of the simulated tournaments, where more would be slow to play
    odds_log: pd.DataFrame | None = None  # under --watch, the odds at each moment of the round
    notices: tuple[Notice, ...] = ()
    about: Mapping[str, Any] = field(default_factory=dict)
    provenance: Provenance = field(default_factory=Provenance)

    @property
    def sims(self) -> int:
        return self.settings.sims

    @property
    def weights(self) -> dict[str, float]:
        return dict(self.about.get("weights") or {self.about["model"]: 1.0})

    @property
    def goals(self) -> list[Goal]:
        return [each.goal for each in self.by_goal.values()]

    @property
    def of_the_goal(self) -> GoalResults:
        return self.by_goal[self.settings.goal_name]

    @property
    def goal(self) -> Goal:
        return self.of_the_goal.goal

    @property
    def title_given_points(self) -> pd.DataFrame:
        return self.by_goal["title"].given_points

    @property
    def as_played(self) -> Event:
        """The event with real results only."""
        return self.real_event or self.event

    @property
    def after_round(self) -> int | None:
        return self._rounds_over_and_begun[0]

    @property
    def round_begun(self) -> int | None:
        return self._rounds_over_and_begun[1]

    @cached_property
    def _rounds_over_and_begun(self) -> tuple[int | None, int | None]:
        """A round of matches is over with its last board, listed or not."""
        event = self.as_played
        over, begun = rounds_over_and_begun(event.games)
        if begun is None or not event.has_matches:
            return over, begun
        matches = event.as_ranked.games
        by_boards = rounds_over_and_begun(event.games[event.games["status"] != "unplayed"])[1]
        begun = max(by_boards or 0, rounds_over_and_begun(matches)[1] or 0)
        return begun - bool((matches["round"][matches["status"] == "pending"] == begun).any()), begun

    @cached_property
    def rounds_unpaired(self) -> int:
        if not data_formats.format_of(self.event.shape).paired_by_results:
            return 0
        return (self.event.rounds or 0) - last_round(pairings(self.event.as_ranked.games))

    @cached_property
    def stage_places(self) -> Mapping[str, int]:
        """In a knockout, how many players each stage has."""
        stages = format_of(self.event).stages
        return stages(self.event).places if stages else {}

    @cached_property
    def stages(self) -> pd.DataFrame:
        """To be among the last eight is to rank eighth or better."""
        reaching = {name: self.ranks.iloc[:, :size].sum(axis=1).round(12) for name, size in self.stage_places.items()}
        return pd.DataFrame(reaching, self.ranks.index)

    @property
    def cautions(self) -> list[Notice]:
        """Those of the notices that undermine the odds."""
        return [notice for notice in self.notices if notice.weight == Weight.CAUTION]

    def path(self, player: str) -> pd.DataFrame:
        """One set of results that takes this player to the goal on points, alone or shared."""
        name, goal = self.named(player), self.goal
        if name in self.of_the_goal.paths:
            return in_round_order(self.of_the_goal.paths[name])
        reasons = {
            "open": "the games to come depend on the results" if goal.places else "it is more than a place",
            "clinched": "any results will do",
            "eliminated": "there is none",
            "ineligible": "it is not open to them",
        }
        status = self.table.loc[name, goal.status]
        raise InputError(f"No way to {goal.words} can be given for {name} ({status}): {reasons[status]}.")

    def rooting(self, player: str) -> pd.DataFrame:
        """This player's chance of the goal under each result of the next round, and which to root for."""
        return rooting(self.stakes, self.named(player), self.goal, self.sims)

    def named(self, text: str) -> str:
        """The player, or in a team event the team, whose name this is or is a part of."""
        return find_ranked(text, self.event)

    @cached_property
    def proofs(self) -> Proofs:
        return Proofs(self.event.as_ranked)

    @property
    def pairings(self) -> pd.DataFrame:
        """What is listed between those who are ranked: `matches` in a team event, and otherwise `games`."""
        return self.games if self.matches is None else self.matches

    @cached_property
    def is_over(self) -> bool:
        """Whether every final score is known."""
        return self.pairings.empty and bool((self.final_points.max(axis=1) == 1).all())

    @property
    def ranked_on_points(self) -> bool:
        """Or else by the stage that each player reaches."""
        return not self.stage_places

    @property
    def remaining(self) -> str:
        """What is still to be played, in words."""
        listed = len(self.pairings)
        games, rounds = plural(listed, self.event.shape.encounter), plural(self.rounds_unpaired, "more round")
        if not self.rounds_unpaired:
            return f"{games} to play" if listed or self.is_over else "the rest of the last round to play"
        return f"{games} and {rounds} to play" if listed else f"{rounds} to play"

    @property
    def stage(self) -> str:
        """Which round it is, in words; or "" if the games have no rounds."""
        over, begun = self.after_round, self.round_begun
        if begun != over:
            return f"After round {over}, with round {begun} under way" if over else "During round 1"
        if over and format_of(self.as_played).awaits_deciders(self.as_played):
            return f"Round {over}, with {'armageddons' if self.ranked_on_points else 'play-offs'} to finish"
        return "" if over is None else f"After round {over}" if over else "Before round 1"

    @property
    def supposing(self) -> str:
        """The end of a sentence, under a what-if."""
        return f", if {' and '.join(self.about['what_if']['assumed'])}" if "what_if" in self.about else ""

    @property
    def caveat(self) -> str:
        """A sentence, for wherever the odds are shown without their notices; or ""."""
        by_hand = "Some games' chances were set by hand." * bool(self.games["by_hand"].any())
        in_doubt = "These odds may be off." * bool(self.cautions or self.about.get("diagnostics", {}).get("warnings"))
        return f"{by_hand} {in_doubt}".strip()

    @property
    def in_order(self) -> pd.Index:
        """As in `table`; or once it is over, by final rank."""
        if not self.is_over:
            return self.table.index
        return (self.ranks @ self.ranks.columns.to_numpy()).round(9).sort_values(kind="stable").index

    def status_of(self, name: str, goal: Goal | None = None) -> str:
        """By default for the chosen goal. Once every game is over, tie-breaks and play-offs settle things too."""
        goal = goal or self.goal
        p, status = self.table.at[name, goal.chance], self.table.at[name, goal.status]
        is_settled_now = self.is_over and status == "open"
        return {0: "eliminated", 1: "clinched"}.get(round(p, 9), status) if is_settled_now else status

    def heat_maps(self) -> dict[str, pd.DataFrame]:
        """`final_points` and `ranks` for the leaders, without the columns that are all but empty."""
        leaders = self.table.index[: plots.PLOTTED_PLAYERS]
        if self.ranked_on_points:
            leaders = self.table["expected_points"][leaders].sort_values(ascending=False, kind="stable").index
        points = self.final_points.loc[leaders]
        likely = points.columns[points.max() >= min(0.005, points.max(axis=None))]
        return {
            "Points": points.loc[:, likely[0] : likely[-1]],
            "Rank": self.ranks.loc[leaders].iloc[:, : plots.PLOTTED_PLAYERS],
        }

    def plot_odds(self, ax: Axes = None) -> Axes:
        """Each player's chance of the goal."""
        title = (self.event.name if self.is_over else f"{self.event.name}, with {self.remaining}") + self.supposing
        table = self.table[[self.goal.chance, self.goal.status]].set_axis(["p", "status"], axis=1)
        return plots.odds(table, contenders(self.event), title, self.goal.words, self.sims, self.is_over, ax)

    def plot_share(
        self, ax: Axes = None, title: str = "", credit: str = "", names: Mapping[str, str] | None = None
    ) -> Axes:
        """The leaders' odds and the round, as a card for a link's preview."""
        leaders, goal = self.in_order[: plots.SHARED_PLAYERS], self.goal
        colour, bars = colours(contenders(self.event), leaders), []
        for name, p in self.table.loc[leaders, goal.chance].items():
            text = title_chance(p, self.status_of(name), self.sims, self.is_over)
            bars.append(((names or {}).get(name, name), p, text, colour[name]))
        subtitle = f"{self.stage or 'Now'}: the chance of {goal.words}{self.supposing}. {self.caveat}".rstrip(". ")
        byline = " · ".join(filter(None, [f"{self.made_at.day} {self.made_at:%B %Y, %H:%M} UTC", credit]))
        return plots.share_card(bars, title or self.event.name, subtitle, byline, ax)

    def plot_day(self, ax: Axes = None) -> Axes:
        """The leaders' odds through the round, as --watch has kept them."""
        if self.odds_log is None:
            raise InputError("The plot 'day' needs --watch, which keeps the odds as they move.")
        if self.goal.chance not in self.odds_log:
            raise InputError(f"The day's odds are kept for the title and the top places, not for {self.goal.words}.")
        odds = self.odds_log.pivot_table(self.goal.chance, "player", "made_at").fillna(0)
        title = f"{self.event.name}, round {self.round_begun}" if self.round_begun else self.event.name
        return plots.through_the_day(odds, contenders(self.event), title, self.goal.words, ax)

    def plot_points(self, ax: Axes = None) -> Axes:
        """A heat map of final points."""
        return plots.heat_map(self.heat_maps()["Points"], "Chance of each final score, in percent", "Final points", ax)

    def plot_ranks(self, ax: Axes = None) -> Axes:
        """A heat map of final ranks."""
        return plots.heat_map(self.heat_maps()["Rank"], "Chance of each rank, in percent", "Final rank", ax)

    def plot_colours(self, ax: Axes = None) -> Axes:
        """P(win) against P(draw), as White and as Black, over lines of equal expected score."""
        if self.event.has_matches:
            raise InputError("The plot 'colours' is of players, and this event is between teams.")
        leaders = list(self.table.index[: plots.PLOTTED_PLAYERS - 2])
        return plots.by_colour(by_colour(self.event, self.odds, leaders), contenders(self.event), ax)

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint forecast --json` prints."""
        return forecast_as_dict(self)
