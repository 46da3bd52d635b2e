"""What is shown of a sensitivity study."""

from itertools import repeat

from halfpoint.display.chances import title_chance
from halfpoint.display.document import Block, Heading, Table, figure
from halfpoint.studies.sensitivity.result import Sensitivity
from halfpoint.studies.shared.view import Plot, View

SHOWN_COLUMNS = 5
SHOWN_QUANTITIES = 20


def sensitivity_document(study: Sensitivity) -> list[Block]:
    wide, goal = study.wide, study.goal
    keys = list(wide.index.names)
    cells = study.table.groupby(keys, sort=False)
    leaders = wide.iloc[:, : SHOWN_COLUMNS if goal else SHOWN_COLUMNS + 3]
    columns = {key.replace("_", " ").capitalize(): list(map(str, wide.index.get_level_values(key))) for key in keys}
    if study.grid:
        labels = wide.index.to_frame(index=False)
        del columns["Prior"]
        columns |= {f"Prior of {name}": list(study.specs(labels, name).fillna("")) for name in study.grid}
    text_columns = range(len(columns))
    if not goal:
        columns |= {name: [figure(v, 3) for v in leaders[name]] for name in leaders}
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
        columns["ESS"] = [f"{ess:,.0f}" for ess in cells["min_ess"].first()[wide.index]]
    blocks: list[Block] = [
        Heading(f"The chance of {goal.words} under each prior" if goal else "Posterior means under each prior"),
        Table(list(columns), list(zip(*columns.values(), strict=True)), text_columns),
        *study.findings,
        *([f"{hidden:,} more columns are in --json."] if (hidden := wide.shape[1] - leaders.shape[1]) else []),
    ]
    if study.psense is not None:
        top = study.psense.head(SHOWN_QUANTITIES)
        rows = [(row.quantity, f"{row.prior:.3f}", f"{row.likelihood:.3f}", row.diagnosis) for row in top.itertuples()]
        blocks.append(Table(("ArviZ's psense", "To the prior", "To the likelihood", "Diagnosis"), rows, (0, 3)))
        more = f" {hidden:,} more rows are in --json." if (hidden := len(study.psense) - len(top)) else ""
        blocks.append(f"A value of 0.05 or more counts as sensitive.{more}")
    return [*blocks, "--json and --out FILE.csv hold every row, with errors and diagnostics."]


VIEW = View[Sensitivity](
    sensitivity_document,
    {"widths": Plot(Sensitivity.plot_widths, detail="prior"), "grid": Plot(Sensitivity.plot_grid, detail="player")},
    best_plots=lambda study: ["grid"] if study.grid else [],
)
