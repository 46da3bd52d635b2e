"""What is shown of a fit, and of a model."""

from collections.abc import Iterable
from functools import partial
from textwrap import dedent

import numpy as np
import pandas as pd

from halfpoint.display.document import Block, Detail, Heading, Table, Verbatim, figure
from halfpoint.display.page import Picture
from halfpoint.inference.fit import Fit
from halfpoint.inference.glossary import in_words, meaning_of
from halfpoint.inference.summaries import changing_over_time, is_idle, prior_and_posterior
from halfpoint.models.building.model import priors_as_text
from halfpoint.studies.shared.view import Plot, View, method_note
from halfpoint.system.errors import listing, plural

SHOWN_PARAMETERS, SAVED_PARAMETERS = 17, 5_000
CURVES_A_PLOT, MOST_PLOTS = 8, 4


def fit_document(fit: Fit, everything: bool = False, with_words: bool = False) -> list[Block]:
    table, sampled = _some_of_each(fit, everything), fit.size > 1
    columns = {
        "Parameter": list(table.index),
        **({"In words": [in_words(fit.model, name) for name in table.index]} if with_words else {}),
        "Mean" if sampled else "Mode": [figure(v) for v in table["mean"]],
    }
    if sampled:
        columns["SD"] = [figure(v, 3) for v in table["sd"]]
        columns["95% interval"] = _intervals(table["lower_95"], table["upper_95"], 3)
    if "true_value" in table:
        columns["True value"] = [figure(v) for v in table["true_value"]]
    if "odds_ratio" in table:
        columns["Odds ratio"] = [figure(v, 5) for v in table["odds_ratio"]]
        if sampled:
            columns["Its 95% interval"] = _intervals(table["odds_ratio_lower_95"], table["odds_ratio_upper_95"], 5)
    blocks: list[Block] = [
        Heading(
            f"{fit.model.name}, fitted to {plural(len(fit.games), 'game')}{fit.event_name and f' of {fit.event_name}'}"
        ),
        Table(
            list(columns),
            list(zip(*columns.values(), strict=True)),
            (0, 1) if with_words else (0,),
            optional=("Its 95% interval", "SD"),
        ),
    ]
    if len(fit.table) > len(table):
        blocks.append(f"{len(fit.table) - len(table):,} more parameters are not shown.")
    if fit.games.empty:
        blocks.append("No game has been played, so this is the prior.")
    if "odds_ratio" in table:
        blocks.append("An odds ratio multiplies that outcome's odds against a White win, for one unit more.")
    if any("result" in variable.dims for variable in fit.structure.variables.values()):
        blocks.append(f"Wins and losses are those of {fit.players[0]}.")
    if not sampled:
        blocks.append(Detail("A single estimate has no intervals. For those, use --method nuts."))
    return [*blocks, method_note(fit.about)]


def _some_of_each(fit: Fit, everything: bool) -> pd.DataFrame:
    """The first rows of every parameter, so that a long one doesn't crowd out those after it."""
    sizes = {name: fit.draws[name][0, 0].size for name in fit.structure.reported}
    places = np.concatenate([np.arange(size) + is_idle(fit, name) * len(fit.table) for name, size in sizes.items()])
    return fit.table.iloc[
        np.sort(places.argsort(kind="stable")[: SAVED_PARAMETERS if everything else SHOWN_PARAMETERS])
    ]


def fit_explained(fit: Fit) -> list[Block | Picture]:
    """What each parameter means, the formula, and the largest parameter's curves a few at a time."""
    structure, priors = fit.structure, priors_as_text(fit.model)

    def described(name: str) -> str:
        variable, meaning = structure.variables[name], meaning_of(fit.model, name)
        prior, each = priors.get(name, variable.text), " and ".join(variable.dims)
        sentences = [meaning, each and f"One for each {each}", prior and f"Prior: {prior}"]
        return " ".join(f"{sentence}." for sentence in sentences if sentence)

    parameters = Table(("Parameter", "What it is"), [(name, described(name)) for name in structure.reported], (0, 1))
    maths = [Verbatim(dedent(part)) if part.startswith(" ") else part for part in fit.model.maths.split("\n\n")]
    blocks: list[Block | Picture] = [Heading("The model"), *maths, parameters]
    if by_label := sorted({name.partition("[")[0] for name in priors if "[" in name}):
        blocks.append(f"Some entries of {listing(by_label)} have priors of their own, which the JSON lists.")
    if fit.size == 1:
        return blocks
    blocks.append(Heading("What the games taught"))
    if changing_over_time(fit):
        return [*blocks, Picture("Each player's strength over time", fit.plot_strength)]
    name, curves = prior_and_posterior(fit, None)
    size = max(
        [each for each in range(CURVES_A_PLOT - 2, CURVES_A_PLOT + 1) if not len(curves) % each] or [CURVES_A_PLOT]
    )
    for start in range(0, len(curves), size)[:MOST_PLOTS]:
        draw = partial(fit.draw_curves, name, curves, range(start, start + size))
        blocks.append(Picture(f"The prior and the posterior of {in_words(fit.model, name)}", draw))
    hidden = len(curves) - size * MOST_PLOTS
    key = "Grey is the prior, and blue what the games make of it. Where they agree, the games said little."
    return [*blocks, key + (f" The other {hidden:,} entries are in the table, and not drawn." if hidden > 0 else "")]


def _intervals(lower: Iterable[float], upper: Iterable[float], digits: int) -> list[str]:
    pairs = ((figure(low, digits), figure(high, digits)) for low, high in zip(lower, upper, strict=True))
    return [f"{low} to {high}" if low else "" for low, high in pairs]


VIEW = View[Fit](
    fit_document,
    notices=lambda fit: [*fit.notices, *fit.diagnostics["warnings"]],
    plots={
        "posterior": Plot(Fit.plot_posterior, detail="parameter"),
        "ratings": Plot(Fit.plot_ratings),
        "strength": Plot(Fit.plot_strength, detail="parameter"),
        "trace": Plot(Fit.plot_trace, detail="parameter"),
    },
    can_plot=lambda fit: fit.size > 1,
    netcdf=lambda fit, path: fit.save(path),
    whole={"everything": True, "with_words": True},
    has_more_rows=True,
    for_a_page=lambda fit: [*fit_explained(fit), Heading("The estimates")],
    best_plots=lambda fit: ["strength"] if changing_over_time(fit) else [],
)
