"""The first screen: the odds of the goal with their change, and the games in play."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from halfpoint.data.games import SIDES, half_points
from halfpoint.data.results import CHANCES, PENDING
from halfpoint.data.squads import in_points
from halfpoint.display.chances import percent, title_chance
from halfpoint.display.legend import Legend
from halfpoint.display.page import Widget
from halfpoint.studies.forecast.games_view import eval_of, matches_under_way
from halfpoint.studies.forecast.result import Forecast
from halfpoint.studies.forecast.view import changes_since, the_rest
from halfpoint.system.errors import listing, plural

MOST_BARS, BARS_OF_MANY, COMPACT_BARS = 10, 8, 6
MOST_BOARDS = 7
WITHOUT_PICKS = Widget("aside", {"text": "This part is without your picks."})


def top(forecast: Forecast, legend: Legend, contents: Sequence[tuple[str, str]], compact: bool) -> Widget:
    count = COMPACT_BARS if compact else BARS_OF_MANY
    names = forecast.in_order[: None if len(forecast.table) <= (BARS_OF_MANY if compact else MOST_BARS) else count]
    changes, since = _changes(forecast)
    rows = [bar(forecast, legend, name) | _change(changes.get(name, 0)) for name in names]
    notes = list(_state(forecast, legend))
    if any(row["change"] for row in rows):
        notes.append(f"Arrows are the change {since}, in percentage points.")
    boards = _in_play(forecast)
    shown = boards.head(3 if compact else MOST_BOARDS)
    unshown = f" {plural(len(boards) - len(shown), 'more game')} in play." if len(boards) > len(shown) else ""
    content = {
        "cautions": list(_cautions(forecast, legend)),
        "heading": f"The chance of {forecast.goal.words}",
        "rows": rows,
        "note": " ".join(notes) + the_rest(forecast, len(names)),
        "warnings": forecast.about["diagnostics"]["warnings"],
        "boards": [_board(game, legend) for game in shown.to_dict("records")],
        "boards_note": f"The eval is in pawns, for White.{unshown}",
        "contents": contents,
    }
    return Widget("top", content)


def bar(forecast: Forecast, legend: Legend, name: str) -> dict[str, Any]:
    p = forecast.table.loc[name, forecast.goal.chance]
    text = title_chance(p, forecast.status_of(name), forecast.sims, forecast.is_over)
    return {"name": legend.name(name), "p": p, "text": text, "colour": legend.colour(name)}


def _cautions(forecast: Forecast, legend: Legend) -> Iterator[str]:
    if assumed := forecast.about.get("what_if", {}).get("assumed", ()):
        yield f"What if {' and '.join(assumed)}? These odds assume it, and it has not happened."
    if by_hand := [
        legend.in_text(f"{game.white} - {game.black}") for game in forecast.games.itertuples() if game.by_hand
    ]:
        yield f"The forecaster has set the chances in {listing(by_hand, 4)} by hand. The odds and arrows include that."
    yield from forecast.cautions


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
        scores = listing(f"{legend.name(name)} {own:g}" for name, own in points.items())
        yield f"Final points: {scores}." if forecast.ranked_on_points else "Every game has been played."
    if under_way := matches_under_way(forecast):
        yield legend.in_text(under_way)
    if forecast.round_begun != forecast.after_round and len(forecast.games) and not forecast.games["in_play"].any():
        yield "Any game under way is priced as if it had not begun."
    if forecast.is_over and forecast.ranked_on_points and forecast.p_playoff:
        finished = event.games[(event.games["status"] == "playoff") & (event.games["result"] != PENDING)]
        score = listing(f"{legend.name(name)} {in_points(own)}" for name, own in half_points(finished).items())
        verb = "ended" if forecast.table["p_win"].max() == 1 else "stands at"
        yield f"The play-off for first place {verb} {score}." if score else "First place goes to a play-off."


def _counts_assumed(forecast: Forecast) -> bool:
    return bool(forecast.real_event and forecast.real_event.as_ranked.counts != forecast.event.as_ranked.counts)


def _changes(forecast: Forecast) -> tuple[pd.Series, str]:
    if forecast.real_event:
        return changes_since(forecast, "_before"), "from the real odds"
    if f"{forecast.goal.chance}_previous" not in forecast.table:
        return pd.Series(dtype=float), ""
    return changes_since(forecast, "_previous").dropna(), f"since before round {forecast.round_begun}"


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
