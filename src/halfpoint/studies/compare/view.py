"""What is shown of a comparison."""

from collections.abc import Mapping, Sequence
from math import isnan
from typing import Any

from halfpoint.data.results import OUTCOMES
from halfpoint.display.chances import percent
from halfpoint.display.document import Block, Detail, Heading, Table, with_error
from halfpoint.studies.compare.result import Comparison
from halfpoint.studies.shared.view import Plot, View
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
    notes = []
    if "ess_per_second" in comparison.table:
        header.append("ESS/s")
        for row, line in zip(rows, cells, strict=True):
            line.append("" if isnan(row["ess_per_second"]) else f"{row['ess_per_second']:,.0f}")
        notes.append("ESS/s is effective draws a second, for the slowest parameter, on this machine.")
    largest = [row for row in rows if row["train_size"] == rows[-1]["train_size"] and row["method"] != "baseline"]
    return [
        Heading(f"{plural(comparison.games, 'game')}: {comparison.how}"),
        Table(header, cells, (0, 1), optional=(("White", "Draw", "Black"), "Accuracy"), least=len(cells)),
        "Log-lik is the mean for a held-out game; higher is better. Differences are paired.",
        *notes,
        _confusion(largest, "confusion", f"Held out, trained on {rows[-1]['train_size']:,}"),
        _confusion(largest, "train_confusion", "The training games"),
        Detail("Both count the games of all splits."),
        *comparison.findings,
    ]


def _confusion(rows: Sequence[Mapping[Any, Any]], key: str, title: str) -> Table:
    lines = [
        (f"{row['model']}, {row['method']}" * (actual == "white"), actual, *(f"{n:.0f}" for n in counts.values()))
        for row in rows
        for actual, counts in row[key].items()
    ]
    return Table((title, "Actual", *(f"Said {name}" for name in OUTCOMES)), lines, (0, 1), is_detail=True)


VIEW = View[Comparison](comparison_document, {"scores": Plot(Comparison.plot_scores)})
