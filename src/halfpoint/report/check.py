"""What is shown of predictive checks."""

from typing import Any

from halfpoint.display.document import Block, Heading, Table
from halfpoint.report.view import Plot, View
from halfpoint.results.check import Check


def check_document(check: Check) -> list[Block]:
    def cells(row: Any) -> tuple[str, ...]:
        show = "{:.0%}".format if row.statistic in ("Draw rate", "White's score") else "{:g}".format
        return row.statistic, show(row.median), f"{show(row.lower_95)} to {show(row.upper_95)}"

    prior, posterior = (list(check.table[check.table["check"] == kind].itertuples()) for kind in ("prior", "posterior"))
    blocks: list[Block] = [
        Heading(f"What the prior of {check.model} expects of these games"),
        Table(("Simulated", "Median", "95% interval"), list(map(cells, prior))),
    ]
    if not (rates := check.table[check.table["check"] == "underlying"]).empty:
        lines = [(r.statistic, f"{r.median:.1%}", f"{r.lower_90:.1%} to {r.upper_90:.1%}") for r in rates.itertuples()]
        blocks.append(Table(("Underlying, without luck", "Median", "90% interval"), lines))
    if posterior:
        rows = [(*cells(row), f"{row.observed:g}", f"{row.p_above:.2f}") for row in posterior]
        blocks += [
            Heading("The games played, replayed under the posterior"),
            Table(("Simulated", "Median", "95% interval", "Observed", "P(above)"), rows),
            "P(above) near 0 or 1 marks something that the model can't reproduce.",
        ]
    return blocks


CHECK = View[Check](
    check_document,
    lambda check: check.notices,
    {"prior": Plot(Check.plot_prior), "posterior": Plot(Check.plot_posterior)},
)
