"""A panel for each player or team: their games, what they need, and what the model has learnt of them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from halfpoint.data.games import SCORING, SIDES, armageddon_winners
from halfpoint.data.results import CHANCES, HALVES, PENDING
from halfpoint.data.squads import GAME_POINTS, in_points
from halfpoint.display.chances import whole_percent
from halfpoint.display.document import Heading, Table
from halfpoint.display.legend import Legend
from halfpoint.display.page import Part, Widget, fold
from halfpoint.publish.page.content import PageContent
from halfpoint.publish.page.history import in_detail
from halfpoint.publish.page.prospects import facts_of, what_the_round_means, what_they_need
from halfpoint.publish.page.top import WITHOUT_PICKS
from halfpoint.publish.page.traits import KEY, traits_of
from halfpoint.publish.page.wording import points_in_words, round_of
from halfpoint.studies.forecast import games_view
from halfpoint.studies.forecast.result import Forecast

MOST_IN_FULL = 30
LONGEST_PATH = 100  # games; with more to come, one set of results says nothing
LEAST_IN_FULL = 0.002  # of the goal, in a larger field

type Row = tuple[str, ...]


def follow(content: PageContent, legend: Legend, asked: Sequence[str]) -> list[Part]:
    forecast, side = content.forecast, content.forecast.event.shape.side
    table, games, traits = forecast.table, _games_by_player(content, legend), traits_of(content, legend)
    facts = facts_of(content, legend)
    hopes = table[forecast.goal.chance]
    in_full = {*asked, *hopes.index[(hopes >= LEAST_IN_FULL) | (len(table) <= MOST_IN_FULL)][:MOST_IN_FULL]}
    detailed = {*in_detail(forecast), *in_full}
    header = (
        "Opponent",
        "Rd",
        "Board 1" if forecast.event.has_matches else "Colour",
        "Result",
        "Win",
        "Draw",
        "Loss",
    )
    panels = [
        {
            "key": name,
            "name": legend.name(name),
            "asked": name in asked,
            "first": name == (asked[0] if asked else table.index[0]),
            "columns": [
                [
                    Heading(legend.name(name)),
                    Widget("facts", {"facts": facts[name]}),
                    *_hopes(forecast, name, legend, name in in_full),
                    *(traits.get(name, ()) if name in detailed else ()),
                ],
                [
                    Heading("Their matches" if forecast.event.has_matches else "Their games"),
                    Table(header, games[name]) if games[name] else "None is listed yet.",
                ]
                if name in detailed
                else [],
            ],
        }
        for name in sorted(table.index, key=lambda name: legend.name(name).casefold())
    ]
    notes = ["A finished game has the odds that it was given before its round."] if content.past else []
    notes += games_view.expected_rounds(forecast)
    notes += [KEY] * bool(traits)
    return [WITHOUT_PICKS, Widget("follow", {"label": side.capitalize(), "panels": panels}), " ".join(notes)]


def _hopes(forecast: Forecast, name: str, legend: Legend, in_full: bool) -> list[Part]:
    if forecast.status_of(name) != "open" or forecast.is_over or not in_full:
        return []
    rooting = games_view.rooting(forecast, name, only_clear=True)
    path = legend.shortened(games_view.path(forecast, name)) if len(forecast.pairings) <= LONGEST_PATH else []
    outlook = games_view.outlook(forecast, name, points_in_words)
    sentences = [*what_they_need(forecast, name), *what_the_round_means(forecast, name, bool(rooting))]
    return [
        *([Widget("list", {"lines": sentences})] if sentences else []),
        *([outlook] if any(row[1] != "0%" for row in outlook.rows) else []),
        *legend.shortened(rooting),
        *([fold("One set of results that would do", path)] if path else []),
    ]


def _games_by_player(content: PageContent, legend: Legend) -> dict[str, list[Row]]:
    forecast, rows = content.forecast, defaultdict[str, list[Row]](list)
    games, real = forecast.event.as_ranked.games, forecast.as_played.as_ranked.games
    games = games.assign(imagined=games["status"] != real["status"].reindex(games.index))
    games = games.assign(prevailed=armageddon_winners(games), is_cancelled=forecast.is_over)
    chances = defaultdict[tuple[object, ...], list[list[float]]](list)
    for table in ([content.past.game_odds] if content.past else []) + [forecast.pairings]:
        for game in table.to_dict("records"):
            chances[_key(game)].append([game[name] for name in CHANCES])

    is_shown = games["status"].isin(SCORING) | ((games["status"] == "playoff") & (games["result"] != PENDING))
    for game in games[is_shown].sort_values("round", kind="stable").to_dict("records"):
        is_priced = (
            game["status"] in ("played", "pending")
            and not game["imagined"]
            and game.get("assumed") is not True
            and chances[_key(game)]
        )
        odds = list(map(whole_percent, chances[_key(game)].pop(0))) if is_priced else [""] * 3
        for at, side in enumerate(SIDES):
            opponent = legend.name(game[SIDES[1 - at]]) or "Bye"
            colour = side.capitalize() if game["colours_known"] and game["black"] else ""
            number = round_of(forecast.event, game).removeprefix("Round ")
            rows[game[side]].append((opponent, number, colour, _result(game, at), *odds[:: -1 if at else 1]))
    return rows


def _key(game: Mapping[str, Any]) -> tuple[object, ...]:
    return game["white"], game["black"], None if pd.isna(game["round"]) else int(game["round"])


def _result(game: Mapping[str, Any], side: int) -> str:
    score = (
        "-".join(in_points(game[name]) for name in GAME_POINTS[:: -1 if side else 1]) if "least_lead" in game else ""
    )
    if game["status"] == "pending":
        so_far = f"at {score}" if score not in ("", "0-0") else ""
        return "assumed" if game.get("assumed") is True else "not played" if game["is_cancelled"] else so_far
    if score:
        return score
    mark = in_points(HALVES[game["result"]][side])
    if game["status"] == "playoff":
        mark += ", play-off"
    elif game["prevailed"]:
        mark += ", then won" if game["prevailed"] == SIDES[side] else ", then lost"
    return f"{mark}, assumed" if game["imagined"] else f"{mark}, unplayed" if game["status"] == "unplayed" else mark
