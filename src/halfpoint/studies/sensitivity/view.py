"""What is shown of a sensitivity study."""

from itertools import repeat
from math import isnan

from halfpoint.display.chances import title_chance
from halfpoint.display.document import Block, Detail, Heading, Table, figure
from halfpoint.studies.sensitivity.result import Sensitivity
from halfpoint.studies.shared.view import Plot, View

SHOWN_COLUMNS = 5
SHOWN_QUANTITIES = 20


def sensitivity_document(study: Sensitivity, with_words: bool = False) -> list[Block]:
    label_of = study.in_words if with_words else str
    wide, goal = study.wide, study.goal
    keys = list(wide.index.names)
    cells = study.table.groupby(keys, sort=False)
    leaders = wide.iloc[:, : SHOWN_COLUMNS if goal else SHOWN_COLUMNS + 3]
    columns = {key.replace("_", " ").capitalize(): list(map(str, wide.index.get_level_values(key))) for key in keys}
    if study.grid:
        labels = wide.index.to_frame(index=False)
        del columns["Prior"]
        columns |= {f"Prior of {label_of(name)}": list(study.specs(labels, name).fillna("")) for name in study.grid}
    text_columns = range(len(columns))
    if not goal:
        widths = study.table.pivot_table("sd", keys, "parameter", dropna=False).reindex(wide.index)
        columns |= {label_of(name): list(map(_with_sd, leaders[name], widths[name])) for name in leaders}
    else:
        statuses = study.table.pivot_table("status", keys, "player", "first").loc[wide.index]
        columns |= {
            name: list(map(title_chance, leaders[name], statuses[name], repeat(study.about["sims"])))
            for name in leaders
        }
        columns["Largest ±"] = [f"{error:.2%}" for error in cells[f"{goal.chance}_se"].max()[wide.index]]
    if "pareto_k" in study.table:
        checks = cells[["pareto_k", "reliable"]].first().loc[wide.index]
        columns["Pareto k"] = [f"{k:.2f}" + ("" if good else " refit") for k, good in checks.itertuples(index=False)]
    elif study.table["min_ess"].notna().all():
        columns["Effective draws" if with_words else "ESS"] = [
            f"{ess:,.0f}" for ess in cells["min_ess"].first()[wide.index]
        ]
    blocks: list[Block] = [
        Heading(
            f"The chance of {goal.words} under each prior" if goal else "Posterior means, ± one sd, under each prior"
        ),
        Table(
            list(columns),
            list(zip(*columns.values(), strict=True)),
            text_columns,
            optional=[label_of(name) if not goal else name for name in leaders.columns[:1:-1]],
        ),
        *study.findings,
        *(
            [Detail(f"{hidden:,} more columns are in the JSON.")]
            if (hidden := wide.shape[1] - leaders.shape[1])
            else []
        ),
    ]
    if study.psense is not None:
        top = study.psense.head(SHOWN_QUANTITIES)
        rows = [
            (label_of(row.quantity), f"{row.prior:.3f}", f"{row.likelihood:.3f}", row.diagnosis)
            for row in top.itertuples()
        ]
        blocks.append(Table(("ArviZ's psense", "To the prior", "To the likelihood", "Diagnosis"), rows, (0, 3)))
        more = f" {hidden:,} more rows are in the JSON." if (hidden := len(study.psense) - len(top)) else ""
        blocks.append(f"A value of 0.05 or more counts as sensitive.{more}")
    blocks += _glossary(study) if with_words else []
    return [*blocks, Detail("--json and --out FILE.csv hold every row, with errors and diagnostics.")]


def _with_sd(mean: float, sd: float) -> str:
    return figure(mean, 3) + ("" if isnan(sd) else f" ± {figure(sd, 2)}")


def _glossary(study: Sensitivity) -> list[Block]:
    varied = [name for each in study.table["varied"].unique() for name in each.split(" and ")]
    names = dict.fromkeys(name.partition("[")[0] for name in [*varied, *study.table.get("parameter", ())])
    rows = [(name, study.in_words(name), f"{meaning}.") for name in names if (meaning := study.meaning_of(name))]
    return [Table(("Parameter", "In words", "What it is"), rows, (0, 1, 2))] if rows else []


VIEW = View[Sensitivity](
    sensitivity_document,
    {"widths": Plot(Sensitivity.plot_widths, detail="prior"), "grid": Plot(Sensitivity.plot_grid, detail="player")},
    whole={"with_words": True},
    best_plots=lambda study: ["grid"] if study.grid else [],
)
