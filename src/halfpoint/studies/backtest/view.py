"""What is shown of a backtest."""

from collections.abc import Mapping
from typing import Any

from halfpoint.display.chances import percent
from halfpoint.display.document import Block, Heading, Table, with_error
from halfpoint.studies.backtest.result import Backtest
from halfpoint.studies.shared.view import Plot, View
from halfpoint.system.errors import plural


def backtest_document(backtest: Backtest) -> list[Block]:
    rows = backtest.table.to_dict("records")
    scores = [
        (
            row["model"],
            with_error(row["log_loss"], row["log_loss_se"], 4),
            *(with_error(row[name], digits=4) for name in ("brier", "rps", "calibration_error")),
            with_error(row["winner_log_loss"], row["winner_log_loss_se"]),
            percent(row["coverage_95"], exact=True),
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
        Table(
            ("Model", "Log loss", "Brier", "RPS", "Calibration", "-ln P(winner)", "95% held"),
            scores,
            optional=("Calibration", "RPS", "Brier"),
            least=len(rows),
        ),
        Table(
            ("Paired", "Loss vs constant", "vs ratings-only", "Winner vs constant", "vs ratings-only"), paired, least=3
        ),
        "Lower is better, but for 95% held. Standard errors are clustered by event.",
    ]


def _paired(row: Mapping[str, Any], name: str) -> str:
    return with_error(row[name], row[f"{name}_se"], 4) if row[name] else ""


VIEW = View[Backtest](backtest_document, {"calibration": Plot(Backtest.plot_calibration)})
