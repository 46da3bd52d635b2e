"""What is shown of a comparison."""

from halfpoint.data.results import OUTCOMES
from halfpoint.display.chances import percent
from halfpoint.display.document import Block, Heading, Table, with_error
from halfpoint.report.view import Plot, View
from halfpoint.results.comparison import Comparison
from halfpoint.system.errors import plural


def comparison_document(comparison: Comparison) -> list[Block]:
    rows = comparison.table.to_dict("records")
    header = ["Model", "Method", "Trained on", "Log-lik", "Against best", "White", "Draw", "Black", "Accuracy"]
    cells = [
        [
            *(row["model"], row["method"], f"{row['train_size']:,}"),
            with_error(row["log_lik"], row["se"]),
            with_error(row["vs_best"], row["vs_best_se"], 4) if row["vs_best"] else "best",
            *(with_error(row[f"log_lik_{name}"]) for name in OUTCOMES),
            percent(row["accuracy"], exact=True),
        ]
        for row in rows
    ]
    if "max_pareto_k" in comparison.table:
        header.append("Largest k")
        for row, line in zip(rows, cells, strict=True):
            line.append(with_error(row["max_pareto_k"], digits=2))
    largest = [row for row in rows if row["train_size"] == rows[-1]["train_size"] and row["method"] != "baseline"]
    confusion = [
        (
            f"{row['model']}, {row['method']}" if actual == "white" else "",
            actual,
            *(f"{n:.0f}" for n in counts.values()),
        )
        for row in largest
        for actual, counts in row["confusion"].items()
    ]
    return [
        Heading(f"{plural(comparison.games, 'game')}: {comparison.how}"),
        Table(header, cells, (0, 1)),
        "Log-lik is the mean for a held-out game, overall and by outcome; higher is better. Differences are paired.",
        Table(
            (f"All splits, trained on {rows[-1]['train_size']:,}", "Actual", *(f"Said {name}" for name in OUTCOMES)),
            confusion,
            (0, 1),
        ),
        *comparison.findings,
    ]


COMPARISON = View[Comparison](
    comparison_document, lambda comparison: comparison.notices, {"scores": Plot(Comparison.plot_scores)}
)
