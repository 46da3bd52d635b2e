"""What is shown of a table of careers."""

from halfpoint.display.document import Block, Heading, Table
from halfpoint.display.spreadsheet import as_csv
from halfpoint.report.view import View
from halfpoint.results.careers import Careers
from halfpoint.system.errors import plural

SHOWN = 5  # at each end


def careers_document(careers: Careers) -> list[Block]:
    table = careers.table
    latest = table[table["date"] == table["date"].max()].sort_values("style", ascending=False, kind="stable")
    ends = latest if len(latest) <= 2 * SHOWN else latest.iloc[[*range(SHOWN), *range(-SHOWN, 0)]]
    rows = [
        (row.name, str(row.rating), f"{row.style:+.2f} ± {row.style_sigma:.2f}", f"{row.form:+d}")
        for row in ends.itertuples()
    ]
    return [
        Heading(
            f"Careers of {plural(table['player'].nunique(), 'player')}, from {plural(careers.games, 'classical game')}"
        ),
        Table(("Player", "Elo", "Style", "Form"), rows, (0,)),
        f"These draw most and least, as of {table['date'].max()}. Style is in log odds of a draw, and form is what age "
        f"adds in Elo points. The table has {plural(len(table), 'row')}, from {table['date'].min()} on.",
        "Only --out careers.csv saves all of it, and --careers careers.csv uses it.",
    ]


CAREERS = View[Careers](
    careers_document, lambda careers: careers.notices, own_formats={".csv": lambda careers: as_csv(careers.table, None)}
)
