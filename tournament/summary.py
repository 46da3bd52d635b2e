"""From the simulator's counts to a `Forecast`."""

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.tournament.forecast import CHANCES, Forecast
from halfpoint.tournament.formats.knockout.stages import reached, reaching
from halfpoint.tournament.odds import Odds, between_equals
from halfpoint.tournament.ranking.cards import ledger, totals
from halfpoint.tournament.simulation.plan import Plan, Prospects
from halfpoint.tournament.simulation.tally import Tally
from halfpoint.tournament.stakes import GAME, stakes_of
from halfpoint.tournament.standings import rules_notices


def means_table(event: Event, tally: Tally, errors: pd.DataFrame) -> pd.DataFrame:
    table = pd.concat([pd.DataFrame(tally.means()), errors.add_suffix("_se")], axis=1)
    table[["expected_points", "expected_points_se"]] /= event.rules.scoring.per_point
    return table.set_axis(pd.Index(event.players, name="name"))


def summarise(
    event: Event, plan: Plan, prospects: Prospects, tally: Tally, errors: pd.DataFrame, odds: Odds
) -> Forecast:
    names, per_point, scored = pd.Index(event.players, name="name"), event.rules.scoring.per_point, ledger(event)
    scores = pd.Index(np.arange(plan.most_points + 1) / per_point, name="points")
    statuses, paths = prospects

    table = means_table(event, tally, errors)
    table.insert(0, "points", totals(scored, event.players) / per_point)
    for at, (name, bound) in enumerate(zip(("lower_95", "upper_95"), tally.interval(), strict=True), 2):
        table.insert(at, name, scores[bound])
    table.insert(7, "status", statuses)
    if not plan.on_points:
        table.insert(8, "stage", reached(event))
    merit = table["expected_points"] if plan.on_points else -tally.places @ np.arange(len(names))
    table = table.assign(merit=merit).sort_index().sort_values(["p_win", "merit"], ascending=False, kind="stable")
    table = table.drop(columns="merit")

    def by_player(counts: np.ndarray, columns: pd.Index) -> pd.DataFrame:
        return pd.DataFrame(counts, names, columns).loc[table.index]

    seen = np.flatnonzero(tally.points.any(axis=0))
    span = slice(seen[0], seen[-1] + 1)
    ranks = by_player(tally.places / tally.sims, pd.RangeIndex(1, len(names) + 1, name="rank"))
    times = by_player(tally.points[:, span], scores[span])
    pending = plan.pending
    games = pending.games[[*GAME, "colours_known"]].reset_index(drop=True)
    games[CHANCES] = pending.mean
    return Forecast(
        event=event,
        sims=tally.sims,
        table=table,
        final_points=times / tally.sims,
        ranks=ranks,
        stages=reaching(event, ranks),
        first_place=_first_place(event.players, list(table.index), tally),
        games=games[(pending.games["status"] == "pending").to_numpy()].sort_values(
            "round", kind="stable", ignore_index=True
        ),
        stakes=stakes_of(games.iloc[pending.next], tally.titles_by_outcome, names),
        title_given_points=by_player(tally.titles_by_score[:, span], scores[span]) / times,
        winning_score=pd.Series(tally.winning_score / tally.sims, scores)[tally.winning_score > 0],
        p_playoff=tally.playoffs / tally.sims,
        equal_players=pd.Series(between_equals(event, odds), CHANCES),
        _paths=paths,
        _odds=odds,
        notices=(*event.notices, *rules_notices(event, scored)),
    )


def _first_place(players: tuple[str, ...], order: list[str], tally: Tally) -> pd.DataFrame:
    position = {name: at for at, name in enumerate(order)}
    rows = [([name], int(count)) for name, count in zip(players, tally.outright, strict=True) if count]
    for packed, count in sorted(tally.leaders.items()):
        members = np.flatnonzero(np.unpackbits(np.frombuffer(packed, np.uint8)))
        rows.append((sorted((players[member] for member in members), key=position.__getitem__), count))
    table = pd.DataFrame(rows, columns=["players", "p"]).sort_values("p", ascending=False, kind="stable")
    return table.assign(p=table["p"] / tally.sims).reset_index(drop=True)
