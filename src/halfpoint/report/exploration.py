"""What is shown of the outcomes against each predictor."""

from halfpoint.display.document import Block, Heading, Table, figure, with_error
from halfpoint.report.view import Plot, View
from halfpoint.results.exploration import Exploration
from halfpoint.system.errors import plural


def exploration_document(result: Exploration) -> list[Block]:
    blocks: list[Block] = [Heading(f"{result.event}: {plural(result.games, 'game')}")]
    if not result.numbers.empty:
        rows = [
            (
                row["column"] * (row["outcome"] == "white"),
                row["outcome"],
                f"{row['games']:,}",
                *(figure(row[name]) for name in ("mean", "sd", "q25", "median", "q75")),
            )
            for row in result.numbers.to_dict("records")
        ]
        blocks.append(Table(("Predictor", "Outcome", "Games", "Mean", "SD", "25%", "Median", "75%"), rows, (0, 1)))
    for column, own in result.shares.groupby("column", sort=False) if not result.shares.empty else ():
        lines = [
            (row.category, f"{row.games:,}", *(f"{p:.1%}" for p in (row.share_white, row.share_draw, row.share_black)))
            for row in own.itertuples()
        ]
        blocks.append(Table((str(column), "Games", "White wins", "Draws", "Black wins"), lines))
    if len(result.correlations) > 1:
        cells = [
            (name, *(with_error(round(r, 2) + 0, digits=2) for r in row))
            for name, row in result.correlations.iterrows()
        ]
        blocks.append(Table(("Correlation", *result.correlations.columns), cells))
    return blocks


def _plots_with_data(result: Exploration) -> list[str]:
    has = {"numbers": len(result.numbers), "shares": len(result.shares), "correlations": len(result.correlations) > 1}
    return [name for name, has_data in has.items() if has_data]


EXPLORATION = View[Exploration](
    exploration_document,
    lambda result: result.notices,
    {
        "numbers": Plot(Exploration.plot_numbers, detail="column"),
        "shares": Plot(Exploration.plot_shares, detail="column"),
        "correlations": Plot(Exploration.plot_correlations),
    },
    best_plots=_plots_with_data,
)
