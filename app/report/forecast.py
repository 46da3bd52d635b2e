"""What is shown of a forecast."""

import pandas as pd

from halfpoint.data.errors import plural
from halfpoint.report.document import Block, Heading, Table, percent
from halfpoint.report.fit import method_note
from halfpoint.tournament.forecast import CHANCES, Forecast

SHOWN_GROUPS = 6
SHOWN_GAMES = 24


def forecast_document(forecast: Forecast, everything: bool = False) -> list[Block]:
    counts = forecast.event.counts
    title = f"{forecast.event.name}: {plural(counts['played'], 'game')} played, {len(forecast.games):,} to play"
    blocks = [
        Heading(title),
        *odds(forecast),
        *first_place(forecast, everything),
        *games(forecast, everything),
    ]
    if everything:
        blocks += distributions(forecast)
    white, draw, black = map(percent, forecast.equal_players)
    return [
        *blocks,
        f"Between two equal players: White wins {white}, draw {draw}, Black wins {black}.",
        f"{method_note(forecast.about)} {plural(forecast.sims, 'simulated tournament')}.",
    ]


def odds(forecast: Forecast) -> list[Block]:
    over = forecast.games.empty
    rows = [
        (
            str(row.Index),
            f"{row.points:g}",
            f"{row.expected_points:.2f}",
            f"{row.lower_95:g} to {row.upper_95:g}",
            *(percent(p, over) for p in (row.p_outright, row.p_first_or_shared, row.p_win)),
            f"{row.p_win_se:.2%}" if row.p_win_se >= 0.00005 else "",
        )
        for row in forecast.table.itertuples()
    ]
    header = ("Player", "Points", "Expected", "95% interval", "Outright", "1st or tied", "Wins", "±")
    return [
        Table(header, rows),
        "Wins splits a shared first evenly, and ± is its Monte Carlo standard error.",
    ]


def first_place(forecast: Forecast, everything: bool) -> list[Block]:
    groups = forecast.first_place.head(50 if everything else SHOWN_GROUPS)
    rows = [(" = ".join(row.players), percent(row.p, forecast.games.empty)) for row in groups.itertuples()]
    return [Table(("First on points", "Chance"), rows)]


def games(forecast: Forecast, everything: bool) -> list[Block]:
    shown = forecast.games if everything else forecast.games.head(SHOWN_GAMES)
    if shown.empty:
        return []
    rows = [
        (
            "" if pd.isna(game["round"]) else str(game["round"]),
            game["white"] + ("" if game["colours_known"] else " *"),
            game["black"],
            *(percent(game[name]) for name in CHANCES),
        )
        for game in shown.to_dict("records")
    ]
    blocks: list[Block] = [Table(("Round", "White", "Black", "1-0", "Draw", "0-1"), rows, (1, 2))]
    if not shown["colours_known"].all():
        blocks.append("* The colours are not known, so 1-0 is a win for the player named first, with either.")
    if hidden := len(forecast.games) - len(shown):
        blocks.append(f"--all shows {plural(hidden, 'more game')}.")
    return blocks


def distributions(forecast: Forecast) -> list[Block]:
    blocks: list[Block] = []
    for title, table in (("Final rank", forecast.ranks), ("Final points", forecast.final_points)):
        rows = [(str(name), *(percent(p, forecast.games.empty) for p in row)) for name, row in table.iterrows()]
        blocks.append(Table((title, *(f"{column:g}" for column in table)), rows))
    return blocks
