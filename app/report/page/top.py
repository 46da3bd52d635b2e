"""The first screen: the odds of the goal with their change, and the games in play."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from halfpoint.data.results import CHANCES
from halfpoint.display.chances import percent, title_chance
from halfpoint.display.page import Widget
from halfpoint.report.forecast import the_rest
from halfpoint.report.page.cast import Cast
from halfpoint.report.stakes import eval_of
from halfpoint.system.errors import plural
from halfpoint.tournament.forecast import Forecast

MOST_BARS, BARS_OF_MANY, COMPACT_BARS = 10, 8, 6
MOST_BOARDS = 7


def top(forecast: Forecast, cast: Cast, contents: Sequence[tuple[str, str]], compact: bool) -> Widget:
    count = COMPACT_BARS if compact else BARS_OF_MANY
    names = forecast.table.index[: None if len(forecast.table) <= (BARS_OF_MANY if compact else MOST_BARS) else count]
    changes, since = changes_in(forecast)
    rows = [bar(forecast, cast, name) | _change(changes.get(name)) for name in names]
    note = f"{forecast.remaining.capitalize()}." if not forecast.is_over else "Every game has been played."
    note += f" Arrows are the change {since}, in percentage points." if any(row["change"] for row in rows) else ""
    boards = _in_play(forecast)
    shown = boards.head(3 if compact else MOST_BOARDS)
    assumed = forecast.about.get("what_if", {}).get("assumed", ())
    content = {
        "supposing": f"What if {' and '.join(assumed)}? These odds assume it, and it has not happened." * bool(assumed),
        "heading": f"The chance of {forecast.goal.words}",
        "rows": rows,
        "note": note + the_rest(forecast, len(names)),
        "boards": [_board(game, cast) for game in shown.to_dict("records")],
        "boards_note": "The eval is in pawns, for White."
        + (f" {plural(len(boards) - len(shown), 'more game')} in play." if len(boards) > len(shown) else ""),
        "contents": contents,
    }
    return Widget("top", content)


def bar(forecast: Forecast, cast: Cast, name: str) -> dict[str, Any]:
    p, status = forecast.table.loc[name, [forecast.goal.chance, forecast.goal.status]]
    text = title_chance(p, status, forecast.sims, forecast.is_over)
    return {"name": cast.name(name), "p": p, "text": text, "colour": cast.colour(name)}


def changes_in(forecast: Forecast) -> tuple[pd.Series, str]:
    """In each player's chance of the goal; and since when."""
    table, chance = forecast.table, forecast.goal.chance
    if forecast.real_event:
        return table[chance] - table[f"{chance}_before"], "from the real odds"
    if f"{chance}_previous" not in table:
        return pd.Series(dtype=float), ""
    return (table[chance] - table[f"{chance}_previous"]).dropna(), f"since before round {forecast.round_begun}"


def _change(change: float | None) -> dict[str, str]:
    points = round(100 * (change or 0))
    arrow, direction = ("▲", "up") if points > 0 else ("▼", "down")
    return {"change": f"{arrow}{abs(points)}" if points else "", "direction": direction}


def _in_play(forecast: Forecast) -> pd.DataFrame:
    """Those of the players, or the teams, with the best chances come first."""
    games, chances = forecast.games[forecast.games["in_play"]], forecast.table[forecast.goal.chance]
    sides = ("white_team", "black_team") if forecast.event.has_matches else ("white", "black")
    at_stake = games[sides[0]].map(chances).astype(float) + games[sides[1]].map(chances).astype(float)
    return games.loc[at_stake.sort_values(ascending=False, kind="stable").index]


def _board(game: dict[str, Any], cast: Cast) -> dict[str, Any]:
    chances = [game[name] for name in CHANCES]
    return {
        "pairing": f"{cast.name(game['white'])} - {cast.name(game['black'])}",
        "eval": eval_of(game),
        "move": (game["ply"] + 1) // 2,
        "chances": chances,
        "odds": ", ".join(f"{side} {percent(p)}" for side, p in zip(("White", "draw", "Black"), chances, strict=True)),
    }
