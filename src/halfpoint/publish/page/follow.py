"""A panel for each player or team: their games, what they need, and what the model has learnt of them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import floor, log10
from typing import Any

import pandas as pd

from halfpoint.data.games import SCORING, SIDES, armageddon_winners, played, players_in
from halfpoint.data.results import CHANCES, HALVES, PENDING
from halfpoint.data.squads import GAME_POINTS, in_points
from halfpoint.display.chances import whole_percent
from halfpoint.display.document import Heading, Table
from halfpoint.display.legend import Legend
from halfpoint.display.page import Part, Widget, fold
from halfpoint.inference.fit import Fit
from halfpoint.publish.page.content import PageContent
from halfpoint.publish.page.top import WITHOUT_PICKS, bar
from halfpoint.studies.fit.glossary import meaning_of
from halfpoint.studies.forecast import games_view
from halfpoint.studies.forecast.result import Forecast
from halfpoint.tournament.goals.stakes import FEWEST

MOST_IN_FULL = 30
LONGEST_PATH = 100  # games; with more to come, one set of results says nothing
LEAST_IN_FULL = 0.002  # of the goal, in a larger field

type Row = tuple[str, ...]


def follow(content: PageContent, legend: Legend, asked: Sequence[str]) -> list[Part]:
    forecast, side = content.forecast, content.forecast.event.shape.side
    table, games, traits = forecast.table, _games_by_player(content, legend), _traits(content, legend)
    hopes = table[forecast.goal.chance]
    in_full = {*asked, *hopes.index[(hopes >= LEAST_IN_FULL) | (len(table) <= MOST_IN_FULL)][:MOST_IN_FULL]}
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
                [*_hopes(forecast, name, legend, name in in_full), *traits.get(name, ())],
                [
                    Heading("Their matches" if forecast.event.has_matches else "Their games"),
                    Table(header, games[name]) if games[name] else "None is listed yet.",
                ],
            ],
        }
        for name in sorted(table.index, key=lambda name: legend.name(name).casefold())
    ]
    notes = ["A finished game has the odds that it was given before its round."] if content.past else []
    notes += games_view.expected_rounds(forecast)
    notes += _key_to_traits(content, bool(traits))
    return [WITHOUT_PICKS, Widget("follow", {"label": side.capitalize(), "panels": panels}), " ".join(notes)]


def _hopes(forecast: Forecast, name: str, legend: Legend, in_full: bool) -> list[Part]:
    is_open = forecast.status_of(name) == "open"
    chance = bar(forecast, legend, name)["text"] + (f" for {forecast.goal.words}" if is_open else "")
    heading = Heading(f"{legend.name(name)}: {chance}")
    if not is_open or forecast.is_over:
        return [heading]
    if not in_full:
        return [heading, "Too few simulations end so well to say what they need."]
    rooting = games_view.rooting(forecast, name, only_clear=True)
    path = legend.shortened(games_view.path(forecast, name)) if len(forecast.pairings) <= LONGEST_PATH else []
    return [
        heading,
        *_needs(forecast, name),
        games_view.outlook(forecast, name),
        *legend.shortened(
            rooting if rooting or forecast.stakes.empty else ["No result of the next round clearly helps."]
        ),
        *([fold("One set of results that would do", path)] if path else []),
    ]


def _needs(forecast: Forecast, name: str) -> list[str]:
    """How many points would do. That presumes a goal which more points bring nearer."""
    if not forecast.ranked_on_points or not forecast.goal.places:
        return []
    given, reached = forecast.of_the_goal.given_points.loc[name], forecast.final_points.loc[name]
    least = given.index[given > 0].min()
    given = given[reached * forecast.sims >= FEWEST][::-1].cummin()[::-1]
    have, words = f"They have {forecast.table.loc[name, 'points']:g}", forecast.goal.words
    if forecast.real_event:
        have += " without the assumed results" if forecast.event.has_matches else " with the assumed results"
    likely, nearly_sure = (given.index[given >= chance].min() for chance in (0.5, 0.9))
    if pd.isna(likely):
        lowest = (
            f"The least that was enough in any simulation is {least:g}" if least >= 0 else "No simulation got there"
        )
        return [f"{have}, and need others' help for {words}. {lowest}."]
    text = f"{have}. Ending on {likely:g} gives at least an even chance of {words}"
    return [text + ("." if pd.isna(nearly_sure) or nearly_sure == likely else f", and {nearly_sure:g} over 90%.")]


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
            number = "" if pd.isna(game["round"]) else str(game["round"])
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


def _traits(content: PageContent, legend: Legend) -> dict[str, list[Part]]:
    """A team has each of its players' first trait."""
    event, traits = content.forecast.event, content.traits
    traits = traits[(traits["parameter"] != "unrated") | traits["player"].map(event.ratings).isna()]
    traits = traits[traits["player"].isin(players_in(played(event.games)))]
    reach = traits.groupby("parameter")[["prior", "posterior"]].apply(lambda own: max(map(abs, own.to_numpy().sum())))
    by_player = defaultdict[str, list[dict[str, Any]]](list)
    for row in traits.itertuples():
        width = reach[row.parameter] or 1
        spans = [
            (round(50 + 50 * low / width, 1), round(50 * (high - low) / width, 1))
            for low, _, high in (row.prior, row.posterior)
        ]
        (_, before, _), (low, now, high) = ([_signed(x, width) for x in own] for own in (row.prior, row.posterior))
        text = f"was {before}, is now {now} (likely {low} to {high})"
        by_player[row.player].append({"label": row.parameter.capitalize(), "text": text, "spans": spans})
    if event.has_matches:
        by_player = defaultdict(
            list,
            {
                team: [
                    row | {"label": f"{legend.name(name)}: {row['label'].lower()}"}
                    for name in members
                    for row in by_player[name][:1]
                ]
                for team, members in event.squads.items()
            },
        )
    return {
        name: [Heading("What the games have taught"), Widget("traits", {"rows": rows})]
        for name, rows in by_player.items()
        if rows
    }


def _signed(value: float, reach: float) -> str:
    """To a hundredth or so of the scale's `reach`, since the rest is the sampler's noise."""
    digits = 1 - floor(log10(reach / 2))
    return f"{rounded:+.{max(digits, 0)}f}" if (rounded := round(value, digits)) else "0"


def _key_to_traits(content: PageContent, has_traits: bool) -> list[str]:
    fit = content.forecast.odds
    if not has_traits or not isinstance(fit, Fit):
        return []
    names = dict.fromkeys(name.partition("[")[0] for name in content.traits["parameter"])
    if content.forecast.event.has_matches:
        names = dict.fromkeys(list(names)[:1])
    if not content.forecast.event.ratings.hasnans:
        names.pop("unrated", None)
    meanings = [
        f"{name.capitalize()} is {meaning[0].lower()}{meaning[1:]}."
        for name in names
        if (meaning := meaning_of(fit.model, name))
    ]
    return ["The upper bar is the prior, from before the event, and the lower one is now; each holds 80%.", *meanings]
