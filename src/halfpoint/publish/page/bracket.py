"""A knockout's bracket, in which a reader picks winners."""

from typing import Any

import numpy as np

from halfpoint.data.event import Event
from halfpoint.data.formats.knockout.mini_matches import MiniMatch
from halfpoint.data.results import PENDING
from halfpoint.data.squads import in_points
from halfpoint.display.legend import Legend
from halfpoint.display.page import Part, Widget
from halfpoint.publish.page.outcome import chosen_first, outcome_of, pick_id
from halfpoint.publish.page.replay import is_a_plain_place
from halfpoint.publish.page.wording import stage_name
from halfpoint.studies.forecast.in_play.boards import following_the_boards
from halfpoint.studies.forecast.result import Forecast
from halfpoint.tournament.formats.knockout.stages import matches_of
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.goals.head_to_head import head_to_head

SIMS = 30_000
BYE = -1


def can_be_picked(forecast: Forecast) -> bool:
    return is_a_plain_place(forecast.goal) and not forecast.is_over


def bracket(forecast: Forecast, knockout: Event, legend: Legend) -> tuple[list[Part], tuple[str, ...]]:
    """The blocks, and the scripts that they need."""
    event, matches = forecast.event, matches_of(knockout)
    number = {name: at for at, name in enumerate(event.players)} | {"": BYE}
    slots = [number[name] for name in knockout.as_read.seeding.bracket]
    data: dict[str, Any] = {
        "slots": slots,
        "names": list(map(legend.name, event.players)),
        "keys": list(event.players),
        "withdrawn": (gone := [number[name] for name in knockout.as_read.withdrawals.named]),
        "ids": list(map(pick_id, event.players)),
        "matches": [_match(match, number) for match in matches],
        "hasThird": len(knockout.players) > 3
        and (knockout.rules.third_place or any(each.for_third for each in matches)),
    }
    stages = [stage_name(len(slots) >> stage) for stage in range(len(slots).bit_length() - 1)]
    if not can_be_picked(forecast):
        return [Widget("bracket", {"stages": stages, "bracket": data, "data": None})], ("bracket.js",)

    plan = format_of(event).plan(event, following_the_boards(forecast.odds, event))
    beats = head_to_head(plan, forecast.goals[0], slots, SIMS, forecast.settings.seed)
    beats[:, gone], beats[gone] = 1, 0
    is_out = {number[match.loser] for match in matches if match.loser and match.round < (knockout.rounds or 0) - 1}
    still_in = sorted(set(slots) - is_out - {BYE})
    thousandths = np.round(1000 * beats[np.ix_(still_in, still_in)]).astype(int)
    data |= {"stillIn": still_in, "beats": [row[:at].tolist() for at, row in enumerate(thousandths)], "sims": SIMS}
    odds = outcome_of(forecast, list(filter(is_a_plain_place, chosen_first(forecast))), legend, 0.005) | {
        "points": None
    }
    note = "Pick a winner, and they move on. Each chance is of winning that match."
    scripts = ("knockout.js", "outcome.js", "bracket.js")
    return [note, Widget("bracket", {"stages": stages, "bracket": data, "data": odds})], scripts


def _match(match: MiniMatch, number: dict[str, int]) -> dict[str, Any]:
    """Its score counts the play-off's games too."""
    finished = [game for game in (*match.classical, *match.playoff) if game.result != PENDING]
    lead = match.lead(finished) / 2
    return {
        "sides": [number[name] for name in match.players],
        "scores": [in_points(len(finished) + sign * lead) if finished else "" for sign in (1, -1)],
        "winner": number[match.winner] if match.winner else None,
    }
