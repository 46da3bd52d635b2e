"""Where a player stands and what they need. Each sentence states what is proved, or quotes what was measured."""

from collections.abc import Iterator
from math import ceil

from halfpoint.data.games import SIDES
from halfpoint.display.chances import percent
from halfpoint.display.legend import Legend
from halfpoint.publish.page.content import PageContent
from halfpoint.publish.page.wording import (
    chance_in_words,
    knockout_matches,
    points_in_words,
    round_of,
    stage_name,
)
from halfpoint.studies.forecast.games_view import given_each_outcome
from halfpoint.studies.forecast.result import Forecast
from halfpoint.tournament.goals.stakes import FEWEST

type Facts = list[tuple[str, str]]  # each a label and its value


def facts_of(content: PageContent, legend: Legend) -> dict[str, Facts]:
    """Each player's rank, points, next opponent and chances."""
    forecast, table = content.forecast, content.standings.as_ranked.table
    is_shared, opponents, facts = table["rank"].duplicated(keep=False), _next_opponents(forecast, legend), {}
    for name in forecast.table.index:
        own = [("Rank", f"{table.at[name, 'rank']}{'=' * bool(is_shared[name])} of {len(table)}")]
        if "stage" in forecast.table and not forecast.event.phases:
            own = [("Reached", stage_name(forecast.stage_places[forecast.table.at[name, "stage"]]))]
        else:
            own.append(
                ("Match points" if forecast.event.has_matches else "Points", points_in_words(table.at[name, "points"]))
            )
        if name in opponents:
            own.append(("Next", opponents[name]))
        elif forecast.rounds_unpaired and (forecast.ranked_on_points or forecast.status_of(name) == "open"):
            own.append(("Next", "no opponent yet"))
        facts[name] = [*own, *((goal.heading, chance_in_words(forecast, name, goal)) for goal in forecast.goals)]
    return facts


def _next_opponents(forecast: Forecast, legend: Legend) -> dict[str, str]:
    opponents: dict[str, str] = {}
    for match in knockout_matches(forecast.event):
        if not match.winner and not match.pending_rows:
            opponents |= {name: f"{legend.name(match.other(name))} (tie-breaks)" for name in match.players}
    for game in forecast.pairings.to_dict("records"):
        when = [round_of(forecast.event, game) or "in some round"]
        for side, other in (SIDES, SIDES[::-1]):
            colour = [f"with {side.capitalize()}"] * (game["colours_known"] and not forecast.event.has_matches)
            details = ", ".join(when + colour)
            opponents.setdefault(game[side], legend.name(game[other]) + f" ({details})" * bool(details))
    return opponents


def what_they_need(forecast: Forecast, name: str) -> Iterator[str]:
    """For a player whose goal is still open."""
    goal, race = forecast.goal, forecast.proofs.race
    if not race or not goal.places:
        return
    times = forecast.final_points.loc[name] * forecast.sims
    given = forecast.of_the_goal.given_points.loc[name][times >= FEWEST]

    def ending_on(score: float) -> str:
        chance = percent(given[score], times[score])
        return f"Ending on {points_in_words(score)} leaves their chance of {goal.words} at {chance}."

    sure = _least_that_is_sure(forecast, name)
    likely = [score for score in given.index if (given.loc[score:] >= 0.5).all() and (sure is None or score < sure)]
    if likely:
        yield ending_on(likely[0])
    elif sure is None and given.max() > 0:
        yield ending_on(given.idxmax())
    if sure is not None:
        more = " or more" if sure < _most_that_is_possible(forecast, name) else ""
        yield f"Ending on {points_in_words(sure)}{more} makes sure of {goal.words}, whatever the others do."


def _most_that_is_possible(forecast: Forecast, name: str) -> float:
    event, race = forecast.event.as_ranked, forecast.proofs.race
    assert race
    return race.bounds()[1][event.players.index(name)] / event.rules.scoring.per_point


def _least_that_is_sure(forecast: Forecast, name: str) -> float | None:
    """Of the scores that they can end on, from the top down."""
    race, scoring = forecast.proofs.race, forecast.event.as_ranked.rules.scoring
    assert race
    least, most = (int(each[forecast.event.as_ranked.players.index(name)]) for each in race.bounds())
    times, given, sure = forecast.final_points.loc[name], forecast.of_the_goal.given_points.loc[name], None
    for score in (units / scoring.per_point for units in range(most, least - 1, -1)):
        if given.get(score, 1) < 1 - 1e-9 or not forecast.goal.is_proved(forecast.proofs, 1, name, score):
            break
        sure = score if times.get(score, 0) > 0 or score * scoring.per_point == most else sure
    return sure


def what_the_round_means(forecast: Forecast, name: str, has_clear_stakes: bool) -> Iterator[str]:
    """For a player who has a game in it."""
    goal, own = forecast.goal, forecast.stakes[forecast.stakes["player"] == name]
    theirs = own[(own["white"] == name) | (own["black"] == name)]
    if (theirs := theirs[theirs["game"] == theirs["game"].min()]).empty:
        return
    after = given_each_outcome(forecast, theirs, name)[:: 1 if theirs["white"].iloc[0] == name else -1]
    results = zip(after, ("a win", "a draw", "a loss"), strict=True)
    if chances := ", ".join(f"{chance} after {result}" for chance, result in results if chance != "?"):
        yield f"Their next {forecast.event.shape.encounter} leaves their chance of {goal.words} at {chances}."
    if not has_clear_stakes and (own["p_outcome"] * forecast.sims >= FEWEST).all():
        most = max(ceil(100 * abs(own[goal.chance] - forecast.table.at[name, goal.chance]).max()), 1)
        yield f"No one result of the next round moves that chance by more than {most} in 100."
