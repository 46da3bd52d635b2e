"""What is shown of ratings."""

import pandas as pd

from halfpoint.display.document import Block, Heading, Table
from halfpoint.studies.ratings.result import Ratings
from halfpoint.studies.shared.view import Plot, View, method_note
from halfpoint.system.errors import plural

SHOWN = 20


def ratings_document(ratings: Ratings, everything: bool = False) -> list[Block]:
    table = ratings.table if everything else ratings.active.head(SHOWN)
    rows = [
        (name, *_figures(row), f"{row['games']:,}", "" if pd.isna(day := row["last_played"]) else f"{day:%Y-%m-%d}")
        for name, row in table.iterrows()
    ]
    note = "Strength is in Elo points, with 0 for the average player of these games."
    if len(table) < len(ratings.table):
        note += " These are the strongest who played in the last two years."
    blocks: list[Block] = [
        Heading(f"Ratings{ratings.as_of and f' on {ratings.as_of}'}, from {plural(len(ratings.fit.games), 'game')}"),
        Table(("Player", "Strength", "95% interval", "Games", "Last played"), rows),
        note,
    ]
    for name in ratings.players if ratings.has_history else ():
        own = ratings.history[ratings.history["player"] == name]
        by_year = own.groupby(own["date"].dt.year).tail(1)
        lines = [(f"{row['date']:%Y-%m-%d}", *_figures(row)) for _, row in by_year.iterrows()]
        blocks.append(Table((f"{name}, at each year's last game", "Strength", "95% interval"), lines, least=len(lines)))
    return [*blocks, method_note(ratings.about)]


def _figures(row: pd.Series) -> tuple[str, str]:
    interval = "" if pd.isna(row["sd"]) else f"{round(row['lower_95']):+d} to {round(row['upper_95']):+d}"
    return f"{round(row['strength']):+d}", interval


VIEW = View[Ratings](
    ratings_document,
    {"history": Plot(Ratings.plot_history), "today": Plot(Ratings.plot_today)},
    notices=lambda ratings: [*ratings.notices, *ratings.about["diagnostics"]["warnings"]],
    has_more_rows=True,
    netcdf=lambda ratings, path: ratings.fit.save(path),
    best_plots=lambda ratings: ["history", "today"] if ratings.has_history else ["today"],
)
