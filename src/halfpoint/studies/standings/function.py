"""`halfpoint.standings`."""

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import seats
from halfpoint.data.ledger import ledger
from halfpoint.data.load import Loadable, as_event
from halfpoint.studies.shared.field import notify_of_rules
from halfpoint.studies.standings.outcomes import is_rated, personal_outcomes, prizes_as_it_stands
from halfpoint.studies.standings.result import Standings
from halfpoint.system.notices import Notice, collecting, pass_on
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.ranking.cards import extra_halves_of, totals
from halfpoint.tournament.ranking.places import by_points


def standings(event: Loadable) -> Standings:
    """Rank the players of an `Event`, or of anything that `load` takes, on the results so far."""
    event = as_event(event)
    of_teams = standings(event.as_ranked) if event.has_matches else None
    with collecting() as notices:
        pass_on(event.notices)
        table = _ranked(event)
        table, norms = _with_outcomes(event, table)
        pass_on(of_teams.notices if of_teams else ())
        pass_on([*event.career_notices, *event.rating_notices])
        pass_on(Notice(question.kind, f"Open: {question}") for question in event.questions)
    if len(careers := event.careers):
        table = table.join(careers[["career", "style", "form"]].round({"style": 2, "form": 0}))
    if not of_teams:
        return Standings(event, table, tuple(notices), norms)
    team_of = {name: team for team, members in event.squads.items() for name in members}
    return Standings(event, table.assign(team=table.index.map(team_of)), tuple(dict.fromkeys(notices)), norms, of_teams)


def _ranked(event: Event) -> pd.DataFrame:
    if not event.shape.teams:
        notify_of_rules(event)
    table = format_of(event).rank(event, _on_points(event).assign(split_by=None, order=0))
    return table.sort_index().sort_values(["rank", "order"], kind="stable").drop(columns="order")


def _with_outcomes(event: Event, table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    if event.rules.prizes and not event.shape.teams:
        table = table.assign(prize=prizes_as_it_stands(event, table))
    if not is_rated(event):
        return table, None
    columns, norms = personal_outcomes(event)
    return table.join(columns), norms


def _on_points(event: Event) -> pd.DataFrame:
    games, names = ledger(event), pd.Index(event.players, name="name")
    points = totals(games, event.players)
    columns = {"rank": by_points(points[:, None])[:, 0] + 1, "points": points / event.rules.scoring.per_point}
    if event.shape.of_matches:
        halves = seats(games[~games["waiting"]], own=["halves"]).groupby("name")["halves"].sum()
        columns["game_points"] = (halves.reindex(names, fill_value=0) + extra_halves_of(games, event.players)) / 2
    return pd.DataFrame(columns | {"rating": event.ratings.to_numpy()}, names)
