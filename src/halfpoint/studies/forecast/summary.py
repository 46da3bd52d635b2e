"""From the simulator's counts to a `Forecast`."""

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats import table as data_formats
from halfpoint.data.formats.teams.as_ranked import team_rules
from halfpoint.data.games import in_round_order, last_round, pairings, rounds_over_and_begun
from halfpoint.data.results import CHANCES
from halfpoint.data.squads import BOARD, TEAMS
from halfpoint.studies.forecast.result import Forecast
from halfpoint.studies.standings.result import rules_notices
from halfpoint.system.errors import whole_number
from halfpoint.system.provenance import now
from halfpoint.tournament.board_odds import how_priced
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.goals.goal import TITLE, Goal
from halfpoint.tournament.goals.stakes import GAME, stakes_of
from halfpoint.tournament.odds import Odds, between_equals
from halfpoint.tournament.ranking.cards import ledger, totals
from halfpoint.tournament.simulate import SIMS, check_playable, means_table
from halfpoint.tournament.simulation.plan import Plan
from halfpoint.tournament.simulation.run import run_plan
from halfpoint.tournament.simulation.tally import Tally, members_of


def summarise(
    event: Event, plan: Plan, tally: Tally, errors: pd.DataFrame, odds: Odds, top: int, goal: Goal
) -> Forecast:
    event_format, as_ranked = format_of(event), event.as_ranked
    scored, names, per_point = (
        ledger(as_ranked),
        pd.Index(as_ranked.players, name="name"),
        as_ranked.rules.scoring.per_point,
    )
    scores = pd.Index(np.arange(plan.most_points + 1) / per_point, name="points")
    statuses, paths = event_format.prospects(event, 1)
    statuses_top, paths_top = event_format.prospects(event, top) if top else ([], {})
    stages = event_format.stages(event) if event_format.stages else None

    table, (lower, upper) = means_table(event, tally, errors), tally.interval()
    if top:  # after the columns that every forecast has
        table = table.assign(
            p_top=table.pop("p_top").clip(upper=1), p_top_se=table.pop("p_top_se"), status_top=statuses_top
        )
    table.insert(0, "points", totals(scored, as_ranked.players) / per_point)
    table.insert(2, "lower_95", scores[lower])
    table.insert(3, "upper_95", scores[upper])
    table.insert(7, "status", statuses)
    if stages:
        table.insert(8, "stage", stages.reached)
    merit = -tally.places @ np.arange(len(names)) if stages else table["expected_points"]
    table = table.assign(merit=merit).sort_index().sort_values([goal.chance, "merit"], ascending=False, kind="stable")

    def by_player(counts: np.ndarray, columns: pd.Index) -> pd.DataFrame:
        return pd.DataFrame(counts, names, columns).loc[table.index]

    sampled = np.flatnonzero(tally.points.any(axis=0))
    span = slice(sampled[0], sampled[-1] + 1)
    times_on_score = by_player(tally.points[:, span], scores[span])
    ranks = by_player(tally.places / tally.sims, pd.RangeIndex(1, len(names) + 1, name="rank"))
    # To be among the last eight is to rank eighth or better.
    stage_places = stages.places if stages else {}
    reaching = {stage: ranks.iloc[:, :places].sum(axis=1).round(12) for stage, places in stage_places.items()}

    if event.has_matches and not _is_paired_by_results(event):
        table = table.assign(**_last_places(ranks, team_rules(event.rules).bottom))

    waiting = _priced(plan.pending.games, plan.pending.mean).assign(**plan.pending.details())
    after_round, round_begun = _rounds_over_and_begun(event)
    return Forecast(
        event=event,
        sims=tally.sims,
        table=table.drop(columns="merit"),
        final_points=times_on_score / tally.sims,
        ranks=ranks,
        stages=pd.DataFrame(reaching, ranks.index),
        first_place=_first_place(as_ranked.players, list(table.index), tally),
        games=_to_play(*plan.pending.between_players()),
        matches=in_round_order(waiting.drop(columns=list(how_priced(as_ranked.games)))) if event.has_matches else None,
        stakes=stakes_of(waiting.iloc[plan.pending.next], tally, names, goal),
        title_given_points=by_player(tally.titles_by_score[:, span], scores[span]) / times_on_score,
        top_given_points=by_player(tally.top_by_score[:, span], scores[span]) / times_on_score if top else None,
        winning_score=pd.Series(tally.winning_score / tally.sims, scores)[tally.winning_score > 0],
        p_playoff=tally.playoffs / tally.sims,
        equal_players=pd.Series(between_equals(event, odds), CHANCES),
        paths=paths,
        paths_top=paths_top,
        top=top,
        goal=goal,
        after_round=after_round,
        round_begun=round_begun,
        awaits_deciders=event_format.awaits_deciders(event),
        made_at=now(),
        odds=odds,
        stage_places=stage_places,
        rounds_unpaired=_rounds_unpaired(event),
        pairing_note=event_format.pairing_note,
        notices=(*event.notices, *rules_notices(as_ranked, scored)),
    )


def _priced(games: pd.DataFrame, chances: np.ndarray) -> pd.DataFrame:
    games = games.reset_index(drop=True)
    columns = [*GAME, "colours_known", *([*TEAMS, BOARD] if BOARD in games else [])]
    return games[columns].assign(**dict(zip(CHANCES, chances.T, strict=True)), **how_priced(games))


def _to_play(games: pd.DataFrame, chances: np.ndarray) -> pd.DataFrame:
    """Any others await an armageddon."""
    return in_round_order(_priced(games, chances)[(games["status"] == "pending").to_numpy()])


def _last_places(ranks: pd.DataFrame, bottom: int) -> dict[str, pd.Series]:
    relegated = {"p_bottom": ranks.iloc[:, -bottom:].sum(axis=1).clip(upper=1)} if 1 < bottom < len(ranks) else {}
    return {"p_last": ranks.iloc[:, -1], **relegated}


def _rounds_over_and_begun(event: Event) -> tuple[int | None, int | None]:
    """A round of matches is over with its last board, listed or not."""
    over, begun = rounds_over_and_begun(event.games)
    if begun is None or not event.has_matches:
        return over, begun
    matches = event.as_ranked.games
    by_boards = rounds_over_and_begun(event.games[event.games["status"] != "unplayed"])[1]
    begun = max(by_boards or 0, rounds_over_and_begun(matches)[1] or 0)
    return begun - bool((matches["round"][matches["status"] == "pending"] == begun).any()), begun


def _is_paired_by_results(event: Event) -> bool:
    return data_formats.format_of(event.shape).paired_by_results


def _rounds_unpaired(event: Event) -> int:
    return (event.rounds or 0) - last_round(pairings(event.as_ranked.games)) if _is_paired_by_results(event) else 0


def _first_place(players: tuple[str, ...], order: list[str], tally: Tally) -> pd.DataFrame:
    position = {name: at for at, name in enumerate(order)}
    rows = [([name], int(count)) for name, count in zip(players, tally.outright, strict=True) if count]
    for group, count in sorted(tally.leaders.items()):
        rows.append((sorted((players[member] for member in members_of(group)), key=position.__getitem__), count))
    table = pd.DataFrame(rows, columns=["players", "p"]).sort_values("p", ascending=False, kind="stable")
    return table.assign(p=table["p"] / tally.sims).reset_index(drop=True)


def simulate(event: Event, odds: Odds, sims: int = SIMS, seed: int = 0, top: int = 0, goal: Goal = TITLE) -> Forecast:
    check_playable(event, sims)
    plan = format_of(event).plan(event, odds)
    tally, errors = run_plan(plan, sims, whole_number("seed", seed, 0, 2**63 - 1), top=top)
    return summarise(event, plan, tally, errors, odds, top, goal)
