"""The first screen: the odds of the goal with their change, and the games in play."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from halfpoint.data.games import SIDES, half_points
from halfpoint.data.results import CHANCES, PENDING
from halfpoint.data.squads import in_points
from halfpoint.display.chances import percent
from halfpoint.display.legend import Legend
from halfpoint.display.page import Widget
from halfpoint.publish.page.changes import changes_of
from halfpoint.publish.page.content import PageContent
from halfpoint.publish.page.leads import above_the_odds, below_the_odds
from halfpoint.publish.page.wording import chance_in_words, points_in_words
from halfpoint.studies.forecast.games_view import eval_of, matches_under_way
from halfpoint.studies.forecast.odds_view import the_rest
from halfpoint.studies.forecast.result import Forecast
from halfpoint.system.errors import listing, plural
from halfpoint.tournament.goals.goal import QUALIFYING, Goal

MOST_BARS, BARS_OF_MANY, COMPACT_BARS, FAVOURITES = 10, 8, 6, 4
MOST_BOARDS = 7
WITHOUT_PICKS = Widget("aside", {"text": "This part is without your picks."})


_DOUBTS = {  # by the kind of caution
    "fit": "The model was not fitted to just these games, so the odds may be off.",
    "ratings": "Some ratings are missing or in doubt, so the odds may be off.",
    "outcomes": "Some players have no rating, so rating changes and performances are rough.",
}


def top(content: PageContent, legend: Legend, compact: bool) -> Widget:
    forecast, (changes, since) = content.forecast, changes_of(content)
    names, others = _leaders(forecast, compact), [goal for goal in forecast.goals if goal is not forecast.goal]
    points, has_points = (
        content.standings.as_ranked.table["points"],
        forecast.ranked_on_points and len(forecast.table) > 2,
    )
    rows = [
        bar(forecast, legend, name)
        | _change(changes.get(name, 0))
        | {
            "points": points_in_words(counted := forecast.table.at[name, "points"])
            + "*" * bool(forecast.real_event and counted != points[name]),
            "others": [chance_in_words(forecast, name, goal) for goal in others],
        }
        for name in names
    ]
    notes = list(_state(forecast, legend))
    if any(row["change"] for row in rows):
        notes.append(f"Arrows are the change {since}, in percentage points.")
    boards = _in_play(forecast)
    shown = boards.head(3 if compact else MOST_BOARDS)
    unshown = f" {plural(len(boards) - len(shown), 'more game')} in play." if len(boards) > len(shown) else ""
    return Widget(
        "top",
        {
            "cautions": list(dict.fromkeys(_cautions(forecast, legend))),
            "above": above_the_odds(content, legend, compact),
            "below": [] if compact else below_the_odds(content, legend),
            "heading": f"The chance of {forecast.goal.words}",
            "columns": {"points": has_points, "goal": _column(forecast.goal), "others": list(map(_column, others))},
            "rows": rows,
            "note": " ".join(notes) + the_rest(forecast, len(names)),
            "boards": [_board(game, legend) for game in shown.to_dict("records")],
            "boards_note": f"The eval is in pawns, for White.{unshown}",
        },
    )


def _column(goal: Goal) -> str:
    return "Qualify" if goal.heading == QUALIFYING else goal.heading


def _leaders(forecast: Forecast, compact: bool) -> list[str]:
    """A bracket needs the room, so a knockout has only its favourites."""
    if len(forecast.table) <= (BARS_OF_MANY if compact else MOST_BARS) and forecast.ranked_on_points:
        return in_page_order(forecast)
    count = (
        COMPACT_BARS if compact else BARS_OF_MANY if forecast.ranked_on_points or forecast.event.phases else FAVOURITES
    )
    return in_page_order(forecast)[:count]


def in_page_order(forecast: Forecast) -> list[str]:
    """Of those who are sure of the goal, the favourite for the title comes first."""
    if forecast.is_over:
        return list(forecast.in_order)
    return list(forecast.table.sort_values([forecast.goal.chance, "p_win"], ascending=False, kind="stable").index)


def bar(forecast: Forecast, legend: Legend, name: str) -> dict[str, Any]:
    p, text = forecast.table.at[name, forecast.goal.chance], chance_in_words(forecast, name, forecast.goal)
    return {"name": legend.name(name), "p": p, "text": text, "colour": legend.colour(name)}


def _cautions(forecast: Forecast, legend: Legend) -> Iterator[str]:
    if assumed := forecast.about.get("what_if", {}).get("assumed", ()):
        yield f"What if {' and '.join(assumed)}? These odds assume it, as do points with *. It has not happened."
    if by_hand := [
        legend.in_text(f"{game.white} - {game.black}") for game in forecast.games.itertuples() if game.by_hand
    ]:
        yield f"The forecaster has set the chances in {listing(by_hand, 4)} by hand. The odds and arrows include that."
    yield from (_DOUBTS.get(caution.kind, "These odds are rough.") for caution in forecast.cautions)
    if forecast.about["diagnostics"]["warnings"]:
        yield "The model's own checks gave a warning, so the odds may be off."


def _state(forecast: Forecast, legend: Legend) -> Iterator[str]:
    event = forecast.event
    if not forecast.is_over:
        yield forecast.remaining.capitalize() + (
            ", with the assumed results counted." if _counts_assumed(forecast) else "."
        )
    elif unplayed := event.counts["pending"]:
        yield f"It is decided, with {plural(unplayed, 'game')} left unplayed."
    else:
        points = forecast.table.loc[forecast.in_order[:3], "points"]
        scores = listing(f"{legend.name(name)} {points_in_words(own)}" for name, own in points.items())
        yield f"Final points: {scores}." if forecast.ranked_on_points else "Every game has been played."
    if under_way := matches_under_way(forecast):
        yield legend.in_text(under_way)
    if forecast.round_begun != forecast.after_round and len(forecast.games) and not forecast.games["in_play"].any():
        yield "Any game under way counts as if it had not begun."
    if forecast.is_over and forecast.ranked_on_points and forecast.p_playoff:
        finished = event.games[(event.games["status"] == "playoff") & (event.games["result"] != PENDING)]
        score = listing(f"{legend.name(name)} {in_points(own)}" for name, own in half_points(finished).items())
        verb = "ended" if forecast.table["p_win"].max() == 1 else "stands at"
        yield f"The play-off for first place {verb} {score}." if score else "First place goes to a play-off."


def _counts_assumed(forecast: Forecast) -> bool:
    return bool(forecast.real_event and forecast.real_event.as_ranked.counts != forecast.event.as_ranked.counts)


def _change(change: float) -> dict[str, str]:
    points = round(100 * change)
    arrow, direction = ("▲", "up") if points > 0 else ("▼", "down")
    return {"change": f"{arrow}{abs(points)}" if points else "", "direction": direction}


def _in_play(forecast: Forecast) -> pd.DataFrame:
    """Those of the players, or the teams, with the best chances come first."""
    games, chances = forecast.games[forecast.games["in_play"]], forecast.table[forecast.goal.chance]
    sides = ("white_team", "black_team") if forecast.event.has_matches else ("white", "black")
    at_stake = games[sides[0]].map(chances).astype(float) + games[sides[1]].map(chances).astype(float)
    return games.loc[at_stake.sort_values(ascending=False, kind="stable").index]


def _board(game: dict[str, Any], legend: Legend) -> dict[str, Any]:
    def player(side: str) -> str:
        team = game.get(f"{side}_team")
        return legend.name(game[side]) + (f" ({legend.name(team)})" if team else "")

    chances = [game[name] for name in CHANCES]
    return {
        "pairing": " - ".join(map(player, SIDES)),
        "eval": eval_of(game),
        "move": (game["ply"] + 1) // 2,
        "chances": chances,
        "odds": ", ".join(f"{side} {percent(p)}" for side, p in zip(("White", "draw", "Black"), chances, strict=True)),
    }
