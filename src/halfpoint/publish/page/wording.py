"""A fan's words for a forecast's goals, statuses and rounds."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from math import isnan
from typing import Any

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats.knockout.mini_matches import MiniMatch
from halfpoint.data.squads import in_points
from halfpoint.display.chances import percent
from halfpoint.publish.options import Publishing
from halfpoint.studies.forecast.result import Forecast
from halfpoint.tournament.formats.knockout.stages import matches_of
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.goals.goal import Goal, status_words
from halfpoint.tournament.goals.places import as_qualifying

_STAGES = {2: "Final", 4: "Semi-finals", 8: "Quarter-finals"}


def for_readers(forecast: Forecast) -> Forecast:
    """The same forecast, whose top places are said to qualify. Between teams they are medals, or just places."""
    if "top" not in forecast.by_goal or (forecast.event.has_matches and not forecast.event.rules.top):
        return forecast
    top = forecast.by_goal["top"]
    goal = as_qualifying(top.goal)
    return replace(forecast, by_goal={**forecast.by_goal, "top": replace(top, goal=goal)})


def chance_in_words(forecast: Forecast, name: str, goal: Goal) -> str:
    p = forecast.table.at[name, goal.chance]
    return status_words(goal).get(forecast.status_of(name, goal)) or percent(p, forecast.sims, forecast.is_over)


def title_of(event: Event, how: Publishing) -> str:
    """An event that has no name of its own goes by its file's, whose suffix is of no use to a reader."""
    return how.title or next((file.stem for file in event.files if file.name == event.name), event.name)


def stage_name(players: int) -> str:
    return _STAGES.get(players, f"Last {players}")


def round_name(event: Event, number: int) -> str:
    return _named_rounds(event).get(number, f"Round {number}")


def round_of(event: Event, game: Mapping[str, Any]) -> str:
    """Or "" if it is not known."""
    if pd.isna(game["round"]):
        return ""
    name = round_name(event, game["round"])
    is_for_third = name == _STAGES[2] and any(
        each.for_third and {*each.players} == {game["white"], game["black"]} for each in knockout_matches(event)
    )
    return "Third place" if is_for_third else name


def knockout_in(event: Event) -> Event | None:
    """The event itself, or its last phase, once that has its bracket."""
    tables = event.phases[-1].groups if event.phases else [event]
    return tables[0] if len(tables) == 1 and len(tables[0].as_read.seeding.bracket) > 1 else None


@lru_cache(2)
def knockout_matches(event: Event) -> list[MiniMatch]:
    return matches_of(knockout) if (knockout := knockout_in(event)) else []


@lru_cache(4)
def _named_rounds(event: Event) -> dict[int, str]:
    """Those of a knockout by their stage, and those of another phase by its name."""
    parts = [(phase.events[0], phase.rounds_before, phase.rounds, phase.name) for phase in event.phases]
    names = {}
    for table, before, rounds, phase in parts or [(event, 0, event.rounds or 0, "")]:
        for number in range(1, rounds + 1):
            if format_of(table).stages:
                names[before + number] = stage_name(2 ** (rounds - number + 1))
            elif phase:
                names[before + number] = phase if rounds == 1 else f"{phase}, round {number}"
    return names


def in_a_sentence(event: Event, number: int) -> str:
    """As in "after round 5", or "after the semi-finals"."""
    name = round_name(event, number)
    is_a_stage = name in _STAGES.values() or name.removeprefix("Last ").isdigit()
    return f"the {name.lower()}" if is_a_stage else name.lower() if name == f"Round {number}" else name


def moment(forecast: Forecast) -> str:
    """Where the event stands, for the head of the page."""
    event, over, begun = forecast.as_played, forecast.after_round, forecast.round_begun
    if over is None or begun is None or not _named_rounds(event):
        return forecast.stage
    if begun != over:
        return f"{round_name(event, begun)}: under way"
    if over and format_of(event).awaits_deciders(event):
        return f"{round_name(event, over)}: tie-breaks to finish"
    if over < max(_named_rounds(event)) and not forecast.is_over:
        return f"Next: {round_name(event, over + 1)}"
    return f"After {in_a_sentence(event, over)}"


def points_in_words(points: float) -> str:
    """Such as 6½."""
    return "" if isnan(points) else in_points(2 * points) if points >= 0 and points % 0.5 == 0 else f"{points:g}"
