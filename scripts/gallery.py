"""Write docs/models/, a page for each model of the zoo, from its declaration and from docs/track-record.md.

python scripts/gallery.py

A declaration's docstring has its summary, its maths, and a last paragraph that begins "Pick it".
"""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pymc.model_graph import ModelGraph

import halfpoint as hp
from halfpoint.inference import runner
from halfpoint.models.building.bound_model import sketch
from halfpoint.models.building.design import sources_of
from halfpoint.studies.shared.expectations import Expectations

DOCS = Path(__file__).parents[1] / "docs"
PRIOR_DRAWS = 2000
MADE_BY = "<!-- Made by scripts/gallery.py. Edit the model's declaration, and run that. -->"


def example_for(model: hp.Model) -> tuple[hp.Event, str]:
    """Some games that the model can read, and words for them."""
    games, needs = hp.load("candidates-2022").games, set(sources_of(model.needs))
    games["date"] = (np.datetime64("2022-06-16") + games["round"].to_numpy(int) * 9 // 7).astype(str)
    if model.players == 2:
        return hp.load(
            games[games["white"].isin(pair := games.iloc[0][["white", "black"]]) & games["black"].isin(pair)]
        ), "a match"
    if "eval" in needs:
        level = {"ply": 60, "eval": 0.1, "white_clock": 1800, "black_clock": 1800}
        return hp.load(games.assign(**level)), "a level position at move 30 in the 2022 Candidates"
    if needs & {"turns", "move_time"}:
        return hp.load(hp.load("lichess-simulated").games.head(300)), "simulated online games"
    return hp.load(games), "the 2022 Candidates"


def graph_of(model: hp.Model, event: hp.Event) -> str:
    """PyMC's own graph, with the games' columns as one node, and each set of offsets as part of its variable."""
    variables = sketch(model).variables
    parents = ModelGraph(model.to_pymc(event)).make_compute_graph()
    lines = ["flowchart TD", '    games[("games")] --> observed(["result"])']
    for name, variable in variables.items():
        if variable.role != "auxiliary":
            label = f"{name}[{', '.join(variable.dims)}]" if variable.dims else name
            lines += [f'    {name}_["{label}"]']
    for child, own in sorted(parents.items()):
        shown = sorted(name for name in own if name in variables and variables[name].role != "auxiliary")
        lines += [f"    {name}_ --> {child}{'_' * (child != 'observed')}" for name in shown]
    return "\n".join(["```mermaid", *lines, "```"])


def what_the_prior_expects(model: hp.Model, event: hp.Event, words: str) -> str:
    expectations = Expectations(model, event)
    rates = expectations.under(runner.from_prior(model, event, PRIOR_DRAWS, seed=0), expectations.quantities)
    rows = [
        f"| {name} | {median:.0%} | {lower:.0%} to {upper:.0%} |"
        for name, (median, lower, upper) in rates.quantile([0.5, 0.05, 0.95]).T.iterrows()
    ]
    return "\n".join([f"Of {words}, before any result:\n", "| Rate | Median | 90% interval |", "|---|---|---|", *rows])


def track_record(name: str) -> Iterator[str]:
    """A line for each section of the track record that names the model, with its first row there."""
    for section in (DOCS / "track-record.md").read_text().split("\n## ")[1:]:
        heading, _, text = section.partition("\n")
        if f"`{name}`" not in text or heading.startswith("Where"):
            continue
        anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        figures = next(figures_in(text, name), "")
        yield f"- [{heading}](../track-record.md#{anchor}){figures and f': {figures}'}."


def figures_in(text: str, name: str) -> Iterator[str]:
    for table in re.findall(r"(?m)(?:^\|.*\n?)+", text):
        header, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in table.splitlines())
        for row in rows:
            if (at := next((at for at, cell in enumerate(row) if cell.startswith(f"`{name}`")), None)) is not None:
                pairs = list(zip(header, row, strict=True))[at + 1 : at + 3]
                yield "; ".join(f"{title[0].lower()}{title[1:]} {cell}" for title, cell in pairs if cell)


def parts_of(model: hp.Model) -> tuple[str, str, str]:
    """Its summary, its maths, and when to pick it."""
    summary, *maths, advice = model.maths.split("\n\n")
    if not advice.startswith("Pick it"):
        raise SystemExit(f"The docstring of {model.name} needs a last paragraph that begins 'Pick it'.")
    return summary, "\n\n".join(maths), " ".join(advice.split())


def source_of(model: hp.Model) -> str:
    """Without the docstring, which the page has already."""
    file = Path(inspect.getfile(model.log_weights)).name
    code = re.sub(r'(?s)    """.*?"""\n', "", inspect.getsource(model.log_weights), count=1)
    return f"From [`models/{file}`](../../models/{file}).\n\n```python\n{code}```"


def page_of(model: hp.Model) -> str:
    (summary, maths, advice), (event, words) = parts_of(model), example_for(model)
    sections = {
        "The maths": maths,
        "The source": source_of(model),
        "The graph": graph_of(model, event),
        "What its prior expects": what_the_prior_expects(model, event, words),
        "Track record": "\n".join(track_record(model.name)) or "It has not been scored.",
    }
    body = (f"## {heading}\n\n{text}" for heading, text in sections.items())
    return "\n\n".join([MADE_BY, f"# `{model.name}`", summary, advice, *body]) + "\n"


def index() -> str:
    rows = [
        f"| [`{name}`]({name}.md) | {parts[0]} | {parts[2]} |"
        for name, model in hp.models().items()
        for parts in [parts_of(model)]
    ]
    lead = "Each page has the maths, the source, the graph, what the prior expects and the track record."
    table = "\n".join(["| Model | What it is | When to pick it |", "|---|---|---|", *rows])
    return f"{MADE_BY}\n\n# The zoo\n\n{lead}\n\n{table}\n"


def pages() -> dict[str, str]:
    return {"README.md": index()} | {f"{name}.md": page_of(model) for name, model in hp.models().items()}


if __name__ == "__main__":
    (DOCS / "models").mkdir(exist_ok=True)
    for file, text in pages().items():
        (DOCS / "models" / file).write_text(text)
