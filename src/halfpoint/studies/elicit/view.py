"""What is shown of elicited priors, and the file that `--priors` reads."""

import json

from halfpoint.display.document import Block, Heading, Table, harmless
from halfpoint.studies.elicit.result import Elicitation
from halfpoint.studies.shared.view import Plot, View


def elicitation_document(result: Elicitation) -> list[Block]:
    rows = [
        (
            row["statistic"],
            *(_interval(row, kind) for kind in ("asked", "achieved", "before")),
            "yes" if row["met"] else "no",
        )
        for row in result.table.to_dict("records")
    ]
    rows += [
        (row["statistic"], "", _interval(row, "achieved"), _interval(row, "before"), "")
        for row in result.unstated.to_dict("records")
    ]
    priors = Table(("Parameter", "Prior"), list(result.priors.items()), (0, 1))
    return [
        Heading(f"Priors for {result.model}"),
        Table(("90% interval", "Asked", "Achieved", "Before", "Met"), rows),
        priors if result.priors else "The model's own priors are kept.",
        "These are intervals of the underlying rates. One event's results scatter more widely.",
        "--out FILE.toml writes the priors for --priors.",
    ]


def _interval(row: dict[str, float], kind: str) -> str:
    return f"{row[f'{kind}_lower']:.1%} to {row[f'{kind}_upper']:.1%}"


def as_toml(result: Elicitation) -> str:
    """A JSON string is a TOML one too, if it is not escaped to ASCII."""
    comments = []
    for row in result.table.to_dict("records"):
        statement = harmless(" ".join(row["statement"].split()))
        comments.append(f"# {statement}: {_interval(row, 'achieved')}{'' if row['met'] else ', not met'}")
    priors = [f"{_quoted(name)} = {_quoted(prior)}" for name, prior in result.priors.items()]
    return "\n".join([*comments, f"# {json.dumps(result.record)}", "", f"[{_quoted(result.model)}]", *priors, ""])


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


VIEW = View[Elicitation](
    elicitation_document,
    {"intervals": Plot(Elicitation.plot_intervals)},
    notices=lambda result: [*result.warnings, *result.notices],
    own_formats={".toml": as_toml},
)
