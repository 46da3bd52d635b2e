"""What is shown of simulated games."""

from itertools import islice

from halfpoint.data.games import played
from halfpoint.data.results import RESULTS
from halfpoint.display.document import Block, Heading, Table, figure
from halfpoint.display.spreadsheet import as_csv
from halfpoint.report.view import View
from halfpoint.results.games import Games
from halfpoint.system.errors import plural

SHOWN_VALUES = 60


def games_document(games: Games) -> list[Block]:
    event, truth = games.event, games.event.as_read.truth
    counts = played(event.games)["result"].value_counts().reindex(RESULTS, fill_value=0)
    blocks: list[Block] = [
        Heading(f"{event.name}: {plural(counts.sum(), 'game')}"),
        Table(("White wins", "Draws", "Black wins"), [[f"{count:,}" for count in counts]], ()),
    ]
    if truth:
        rows = [(name, figure(value)) for name, value in islice(truth.values.items(), SHOWN_VALUES)]
        blocks.append(Table((f"Parameter of {truth.model}", "True value"), rows))
        if len(truth.values) > SHOWN_VALUES:
            blocks.append(f"{len(truth.values) - SHOWN_VALUES:,} more values are in --json.")
    return [*blocks, "--out FILE.csv writes the games for any other command to read, with the true values."]


GAMES = View[Games](
    games_document, lambda games: games.event.notices, own_formats={".csv": lambda games: as_csv(games.table, None)}
)
