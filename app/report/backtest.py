"""What is shown of a comparison, and of a backtest."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from halfpoint.display.chances import percent
from halfpoint.display.document import Block, Heading, Table
from halfpoint.system.errors import plural

_OUTCOMES = ("white", "draw", "black")


def comparison_document(comparison: Any) -> list[Block]:
    rows = comparison.table.to_dict("records")
    header = ["Model", "Method", "Trained on", "Log-lik", "Against best", "White", "Draw", "Black", "Accuracy"]
    cells = [
        [
            *(row["model"], row["method"], f"{row['train_size']:,}"),
            _with_error(row["log_lik"], row["se"]),
            _with_error(row["vs_best"], row["vs_best_se"], 4) if row["vs_best"] else "best",
            *(_with_error(row[f"log_lik_{name}"]) for name in _OUTCOMES),
            percent(row["accuracy"], exact=True),
        ]
        for row in rows
    ]
    if "max_pareto_k" in comparison.table:
        header.append("Largest k")
        for row, line in zip(rows, cells, strict=True):
            line.append(_with_error(row["max_pareto_k"], digits=2))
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
            (f"All splits, trained on {rows[-1]['train_size']:,}", "Actual", *(f"Said {name}" for name in _OUTCOMES)),
            confusion,
            (0, 1),
        ),
        *comparison.findings,
    ]


def backtest_document(backtest: Any) -> list[Block]:
    rows = backtest.table.to_dict("records")
    scores = [
        (
            row["model"],
            _with_error(row["log_loss"], row["log_loss_se"], 4),
            *(_with_error(row[name], digits=4) for name in ("brier", "rps", "calibration_error")),
            _with_error(row["winner_log_loss"], row["winner_log_loss_se"]),
            f"{row['coverage_95']:.1%}",
        )
        for row in rows
    ]
    paired = [
        (
            row["model"],
            *(
                _paired(row, f"{measure}_vs_{base}")
                for measure in ("log_loss", "winner_log_loss")
                for base in ("constant", "ratings_only")
            ),
        )
        for row in rows
    ]
    return [
        Heading(f"{plural(backtest.games, 'game')} in {plural(backtest.events, 'event')}, replayed round by round"),
        Table(("Model", "Log loss", "Brier", "RPS", "Calibration", "-ln P(winner)", "95% held"), scores),
        Table(("Paired", "Loss vs constant", "vs ratings-only", "Winner vs constant", "vs ratings-only"), paired),
        "Lower is better, but for 95% held. Standard errors are clustered by event.",
    ]


def _paired(row: Mapping[str, Any], name: str) -> str:
    return _with_error(row[name], row[f"{name}_se"], 4) if row[name] else ""


def _with_error(value: float, error: float | None = None, digits: int = 3) -> str:
    return "" if pd.isna(value) else f"{value:.{digits}f}" + ("" if pd.isna(error) else f" ± {error:.{digits}f}")
