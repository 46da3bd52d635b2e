"""`halfpoint.standings`."""

from dataclasses import replace

import pandas as pd

from halfpoint.data.event import Event, without_playoff
from halfpoint.data.load import Loadable, as_event
from halfpoint.studies.shared.field import notify_of_rules
from halfpoint.studies.standings.outcomes import is_rated, personal_outcomes, prizes_as_it_stands
from halfpoint.studies.standings.result import Standings
from halfpoint.system.notices import Notice, collecting, pass_on
from halfpoint.tournament.formats.table import ranked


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
    if event.phases:
        return _with_phases(Standings(event, table, tuple(notices), norms))
    if not of_teams:
        return Standings(event, table, tuple(notices), norms)
    team_of = {name: team for team, members in event.squads.items() for name in members}
    return Standings(event, table.assign(team=table.index.map(team_of)), tuple(dict.fromkeys(notices)), norms, of_teams)


def _with_phases(whole: Standings) -> Standings:
    """A phase that only adds to a total breaks no ties of its own, and the play-off is not its own either."""
    event, of_phases = whole.event, {}
    for phase, following in zip(event.phases, [*event.phases[1:], None], strict=True):
        decides = phase.qualify or (phase.seats and not following)
        of_phases[phase.name] = [standings(group if decides else without_playoff(group)) for group in phase.groups]
    awaited = [
        Notice(each.kind, f"{own.event.name}: {each}", each.weight)
        for tables in of_phases.values()
        for own in tables
        for each in own.notices
        if each.kind == "play-off" and each not in (*own.event.notices, *whole.notices)
    ]
    return replace(whole, of_phases=of_phases, notices=(*whole.notices, *awaited))


def _ranked(event: Event) -> pd.DataFrame:
    if not event.shape.teams:
        notify_of_rules(event)
    return ranked(event).sort_index().sort_values(["rank", "order"], kind="stable").drop(columns="order")


def _with_outcomes(event: Event, table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    if event.rules.prizes and not event.shape.teams:
        table = table.assign(prize=prizes_as_it_stands(event))
    if not is_rated(event):
        return table, None
    columns, norms = personal_outcomes(event)
    return table.join(columns), norms
