"""Matches between teams, whose players are listed as individuals, and which are not forecast."""

from halfpoint.tournament.formats.format import unplayable

TEAMS = unplayable(lambda event: f"{event.name} is a team event. halfpoint forecasts only events between individuals.")
