"""Play an event out, and turn the simulator's counts into a `Forecast`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats import table as data_formats
from halfpoint.data.games import in_round_order
from halfpoint.data.ledger import ledger
from halfpoint.data.results import CHANCES
from halfpoint.data.squads import BOARD, TEAMS
from halfpoint.studies.forecast.count_cache import Counts, counts_under
from halfpoint.studies.forecast.result import Forecast, GoalResults
from halfpoint.studies.shared.field import notify_of_rules
from halfpoint.system.notices import collecting
from halfpoint.system.provenance import now
from halfpoint.tournament.board_odds import how_priced
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.goals.goal import Goal
from halfpoint.tournament.goals.stakes import GAME, stakes_of
from halfpoint.tournament.odds import Odds, between_equals
from halfpoint.tournament.ranking.cards import totals
from halfpoint.tournament.settings import SimSettings
from halfpoint.tournament.simulate import check_playable, means_table
from halfpoint.tournament.simulation.kept import Keeper
from halfpoint.tournament.simulation.plan import Plan
from halfpoint.tournament.simulation.run import run_plan
from halfpoint.tournament.simulation.tally import Tally, members_of

if TYPE_CHECKING:
    from halfpoint.tournament.outcomes.tally import OutcomeTally

MOST_KEPT = 40_000


def played_out(
    event: Event, odds: Odds, settings: SimSettings, key: str | None = None, also: "OutcomeTally | None" = None
) -> Forecast:
    """With a `key`, the counts are kept in the cache. `also` is an empty tally of ratings, norms or prizes."""
    check_playable(event)
    goals, plan = list(settings.goals(event).values()), format_of(event).plan(event, odds)
    if also:
        plan = plan.keeping_games() if also.personal else plan
        tally, errors, kept = Counts(*run_plan(plan, goals, settings.sims, settings.seed, watch=also.watch))
    else:
        tally, errors, kept = counts_under(key, lambda: _counted(plan, goals, settings))
    prospects = [goal.prospects(event) for goal in goals]

    names, scores = pd.Index(event.as_ranked.players, name="name"), _possible_scores(event, tally)
    table = _table(event, tally, errors, goals, [statuses for statuses, _ in prospects])
    chosen = next(goal for goal in goals if goal.name == settings.goal_name)
    ranks = pd.DataFrame(tally.places / tally.sims, names, pd.RangeIndex(1, len(names) + 1, name="rank"))
    waiting = _priced(plan.pending.games, plan.pending.mean).assign(**plan.pending.details())
    stakes, outcomes = stakes_of(waiting.iloc[plan.pending.next], tally, names, goals), None
    if also:
        from halfpoint.studies.forecast.outcomes import with_outcomes

        table, stakes, outcomes = with_outcomes(table, stakes, also)
    table = in_order_of(chosen, table, ranks, event)
    sampled = np.flatnonzero(tally.points.any(axis=0))

    def by_score(counts: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(counts, names, scores).iloc[:, sampled[0] : sampled[-1] + 1].loc[table.index]

    times_on_score = by_score(tally.points)
    ranks = ranks.loc[table.index]
    with collecting() as of_the_rules:
        notify_of_rules(event.as_ranked)
    return Forecast(
        event=event,
        settings=settings,
        odds=odds,
        table=table.assign(**_last_places(event, ranks)),
        by_goal={
            goal.name: GoalResults(goal, by_score(counts) / times_on_score, paths)
            for goal, counts, (_, paths) in zip(goals, tally.reached_by_score, prospects, strict=True)
        },
        final_points=times_on_score / tally.sims,
        ranks=ranks,
        first_place=_first_place(event.as_ranked.players, list(table.index), tally),
        winning_score=pd.Series(tally.winning_score / tally.sims, scores)[tally.winning_score > 0],
        p_playoff=tally.playoffs / tally.sims,
        games=_to_play(*plan.pending.between_players()),
        matches=_matches(event, waiting),
        stakes=stakes.sort_values(chosen.swing, ascending=False, kind="stable", ignore_index=True),
        equal_players=pd.Series(between_equals(event, odds), CHANCES),
        made_at=now(),
        outcomes=outcomes,
        kept=kept,
        notices=tuple(
            dict.fromkeys([*event.notices, *of_the_rules, *chosen.notices, *(outcomes.notices if outcomes else ())])
        ),
    )


def _counted(plan: Plan, goals: Sequence[Goal], settings: SimSettings) -> Counts:
    """Where rounds have to be paired, tournaments are slow to play, so some are kept for a page's picks."""
    if plan.fixed_pairings or not len(plan.pending.next) or not all(goal.places for goal in goals):
        return Counts(*run_plan(plan, goals, settings.sims, settings.seed))
    keeper = Keeper(goals, settings.sims, MOST_KEPT)
    return Counts(*run_plan(plan, goals, settings.sims, settings.seed, watch=keeper.watch), keeper.kept())


def _possible_scores(event: Event, tally: Tally) -> pd.Index:
    return pd.Index(np.arange(len(tally.winning_score)) / event.as_ranked.rules.scoring.per_point, name="points")


def _table(
    event: Event, tally: Tally, errors: pd.DataFrame, goals: Sequence[Goal], statuses: Sequence[list[str]]
) -> pd.DataFrame:
    """The columns that every forecast has, the title's among them; and then those of each other goal."""
    ranked, scores, (lower, upper) = event.as_ranked, _possible_scores(event, tally), tally.interval()
    table = means_table(event, tally, errors, goals)
    for goal, own in zip(goals[1:], statuses[1:], strict=True):
        columns = {name: table.pop(name) for name in (goal.chance, f"{goal.chance}_se")}
        table = table.assign(**columns, **{goal.status: own})
    table.insert(0, "points", totals(ledger(ranked), ranked.players) / ranked.rules.scoring.per_point)
    table.insert(2, "lower_95", scores[lower])
    table.insert(3, "upper_95", scores[upper])
    table.insert(7, "status", statuses[0])
    if stages := format_of(event).stages:
        table.insert(8, "stage", stages(event).reached)
    return table


def in_order_of(goal: Goal, table: pd.DataFrame, ranks: pd.DataFrame, event: Event) -> pd.DataFrame:
    """By the goal's chance; then by expected points, or in a knockout by expected rank; then by name."""
    merit = -ranks @ np.arange(len(ranks)) if format_of(event).stages else table["expected_points"]
    table = table.assign(merit=merit).sort_index()
    return table.sort_values([goal.chance, "merit"], ascending=False, kind="stable").drop(columns="merit")


def _matches(event: Event, waiting: pd.DataFrame) -> pd.DataFrame | None:
    return in_round_order(waiting.drop(columns=list(how_priced(event.as_ranked.games)))) if event.has_matches else None


def _priced(games: pd.DataFrame, chances: np.ndarray) -> pd.DataFrame:
    games = games.reset_index(drop=True)
    columns = [*GAME, "colours_known", *([*TEAMS, BOARD] if BOARD in games else [])]
    return games[columns].assign(**dict(zip(CHANCES, chances.T, strict=True)), **how_priced(games))


def _to_play(games: pd.DataFrame, chances: np.ndarray) -> pd.DataFrame:
    """Any others await an armageddon."""
    return in_round_order(_priced(games, chances)[(games["status"] == "pending").to_numpy()])


def _last_places(event: Event, ranks: pd.DataFrame) -> dict[str, pd.Series]:
    """In a league of teams."""
    if not event.has_matches or data_formats.format_of(event.shape).paired_by_results:
        return {}
    bottom = event.rules.of_teams.bottom
    relegated = {"p_bottom": ranks.iloc[:, -bottom:].sum(axis=1).clip(upper=1)} if 1 < bottom < len(ranks) else {}
    return {"p_last": ranks.iloc[:, -1], **relegated}


def _first_place(players: tuple[str, ...], order: list[str], tally: Tally) -> pd.DataFrame:
    position = {name: at for at, name in enumerate(order)}
    rows = [([name], int(count)) for name, count in zip(players, tally.outright, strict=True) if count]
    for group, count in sorted(tally.leaders.items()):
        rows.append((sorted((players[member] for member in members_of(group)), key=position.__getitem__), count))
    table = pd.DataFrame(rows, columns=["players", "p"]).sort_values("p", ascending=False, kind="stable")
    return table.assign(p=table["p"] / tally.sims).reset_index(drop=True)
