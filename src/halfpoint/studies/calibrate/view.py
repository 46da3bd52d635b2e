"""What is shown of a calibration."""

from halfpoint.display.document import Block, Heading, Table
from halfpoint.studies.calibrate.result import Calibration
from halfpoint.studies.shared.view import Plot, View
from halfpoint.system.errors import listing, plural

SHOWN, SAVED = 12, 5_000  # rows


def calibration_document(result: Calibration, most: int = SHOWN) -> list[Block]:
    about, table = result.about, result.table.sort_values("p_value", kind="stable")
    rows = [
        (name, f"{p:.3f}" if p >= 0.001 else f"{p:.0e}", f"{held:.0%}") for name, p, held in table.head(most).to_numpy()
    ]
    notes = [f"{plural(about['runs'], 'run')}, each of {plural(about['games'], 'simulated game')}."]
    notes.append(
        f"Among {len(table):,} p-values some are small by chance, so one fails only under {result.least_p_value:.1g}."
    )
    if len(table) > most:
        notes.append(f"The {most} smallest are here, and --json has them all.")
    return [
        Heading(result.title),
        Table(("Parameter", "p-value", "90% interval held"), rows),
        " ".join(notes),
        _verdict(result),
    ]


def _verdict(result: Calibration) -> str:
    if result.passed:
        return "The true values rank as chance would have it. Whether the model suits real games is for `check` to say."
    warned = f" {plural(count, 'fit')} also warned." if (count := result.about["warned"]) else ""
    mend = "more --draws and --tune" + ", or --method nuts" * (result.about["method"] != "nuts")
    return f"The draws are not the posterior of {listing(result.failing, 4)}.{warned} Try {mend}."


VIEW = View[Calibration](calibration_document, {"ranks": Plot(Calibration.plot_ranks)}, whole={"most": SAVED})
