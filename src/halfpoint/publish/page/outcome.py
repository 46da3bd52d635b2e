"""The list of odds that follows a reader's picks, whether those are of games or of a bracket."""

import hashlib
from collections.abc import Sequence
from typing import Any

from halfpoint.display.legend import Legend
from halfpoint.publish.page.top import in_page_order
from halfpoint.publish.page.wording import chance_in_words
from halfpoint.studies.forecast.result import Forecast
from halfpoint.tournament.goals.goal import Goal, status_words


def outcome_of(forecast: Forecast, goals: Sequence[Goal], legend: Legend, least: float) -> dict[str, Any]:
    """For outcome.js. Players are numbered by the roster, and a chance under `least` is shown only as that bound."""
    players = forecast.event.as_ranked.players
    table = forecast.table.loc[list(players)]
    return {
        "least": least,
        "keys": list(players),
        "names": list(map(legend.name, players)),
        "colours": list(map(legend.colour, players)),
        "order": list(map(table.index.get_loc, in_page_order(forecast))),
        "points": table["points"].tolist() if forecast.ranked_on_points or forecast.event.phases else None,
        "goals": [
            {
                "name": goal.name,
                "heading": f"The chance of {goal.words}",
                "places": goal.places,
                "words": status_words(goal),
                "chances": table[goal.chance].round(5).tolist(),
                "statuses": ["" if status == "open" else status for status in table[goal.status]],
                "texts": [chance_in_words(forecast, name, goal) for name in players],
            }
            for goal in goals
        ],
    }


def chosen_first(forecast: Forecast) -> list[Goal]:
    return sorted(forecast.goals, key=lambda goal: goal is not forecast.goal)


def pick_id(*key: object) -> str:
    """By names, and never by position, so that a link still holds after the page is made again."""
    return "g" + hashlib.sha256(repr(key).encode()).hexdigest()[:8]
