"""What a format puts on the first screen beside the odds: a match's score, a search of a large field, or the phases."""

from typing import Any

from halfpoint.data.games import SCORING, SIDES
from halfpoint.data.results import HALVES
from halfpoint.data.squads import in_points
from halfpoint.display.chances import percent
from halfpoint.display.document import Table
from halfpoint.display.legend import Legend
from halfpoint.display.page import Part, Widget
from halfpoint.publish.page.content import PageContent
from halfpoint.publish.page.prospects import facts_of
from halfpoint.publish.page.wording import points_in_words

SEARCHED_FROM = 17  # players. A Swiss or a team event has a search whatever its size
MOST_GAMES = 28
SHOWN_IN_PHASES = 10


def above_the_odds(content: PageContent, legend: Legend, compact: bool) -> list[Part]:
    event = content.forecast.event
    if len(event.players) == 2 and not event.phases:
        return [_scoreboard(content, legend)]
    is_searched = event.has_matches or event.format == "swiss" or len(event.players) >= SEARCHED_FROM
    return [_search(content, legend)] if is_searched and not compact else []


def below_the_odds(content: PageContent, legend: Legend) -> list[Part]:
    standings = content.standings
    if not standings.of_phases:
        return []
    adds_up = not any(phase.qualify for phase in standings.event.phases)
    parts = standings.by_phase.assign(**{"": standings.table["points"]} if adds_up else {}).head(SHOWN_IN_PHASES)
    headings = [phase.name + f" ×{phase.weight:g}" * (phase.weight != 1) for phase in standings.event.phases]
    rows = [(legend.name(name), *map(points_in_words, own)) for name, *own in parts.itertuples()]
    return [
        Widget(
            "parts",
            {"heading": "Points in each phase", "table": Table(("Player", *headings, *["Total"] * adds_up), rows)},
        )
    ]


def _scoreboard(content: PageContent, legend: Legend) -> Widget:
    forecast, event = content.forecast, content.forecast.as_played.as_ranked
    names, points = list(forecast.table.index), content.standings.as_ranked.table["points"]
    games = event.games[event.games["status"].isin(SCORING)].sort_values("round", kind="stable").to_dict("records")
    first = max(sum(game["status"] != "pending" for game in games) - MOST_GAMES + 4, 0) * (len(games) > MOST_GAMES)
    strip = [_in_the_strip(at + 1, game, names) for at, game in enumerate(games)][first : first + MOST_GAMES]

    level = forecast.first_place["p"][forecast.first_place["players"].map(len) == 2].sum()
    p, what = (forecast.p_playoff, "tie-breaks") if event.rules.playoff else (level, "a level finish")
    is_settled = forecast.is_over or "clinched" in set(forecast.table["status"])
    return Widget(
        "scoreboard",
        {
            "sides": [{"name": legend.name(name), "points": points_in_words(points[name])} for name in names],
            "games": strip,
            "tiebreaks": "" if is_settled else f"Chance of {what}: {percent(p, forecast.sims)}",
        },
    )


def _in_the_strip(number: int, game: dict[str, Any], names: list[str]) -> dict[str, Any]:
    halves = dict(zip((game[side] for side in SIDES), HALVES.get(game["result"], ()), strict=False))
    marks = [in_points(halves[name]) if name in halves else "·" for name in names]
    return {"number": number, "marks": marks, "white": names.index(game["white"]) if game["colours_known"] else -1}


def _search(content: PageContent, legend: Legend) -> Widget:
    """A team is also found by its players."""
    event, facts = content.forecast.event, facts_of(content, legend)
    squads = event.squads if event.has_matches else {}
    entries = [
        {"key": name, "name": legend.name(name), "also": " ".join(squads.get(name, ())), "facts": facts[name]}
        for name in content.forecast.table.index
    ]
    return Widget("search", {"label": f"Find a {event.shape.side}", "entries": entries})
