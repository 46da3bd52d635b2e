"""What is shown of the zoo, and of one model."""

from collections.abc import Iterable
from typing import Any

from halfpoint.display.document import Block, Heading, Table, Verbatim
from halfpoint.models.building.bound_model import sketch
from halfpoint.models.building.design import sources_of
from halfpoint.models.building.model import Model, priors_as_text
from halfpoint.system.errors import listing


def model_record(model: Model) -> dict[str, Any]:
    structure = sketch(model)
    return {
        "name": model.name,
        "priors": priors_as_text(model),
        "in_body": {name: structure.variables[name].text for name in structure.in_body},
        "needs": sources_of(structure.needs),
        "maths": model.maths,
    }


def zoo_document(models: Iterable[Model]) -> list[Block]:
    rows = [(model.name, model.maths.partition("\n")[0]) for model in models]
    return [
        Table(("Model", "What it is"), rows, (0, 1)),
        "`halfpoint models NAME` shows the maths and the priors.",
    ]


def model_document(model: Model) -> list[Block]:
    structure = sketch(model)
    texts = {**{name: structure.variables[name].text for name in structure.in_body}, **priors_as_text(model)}
    rows = [(name, texts[name], ", ".join(each.dims)) for name, each in structure.variables.items() if name in texts]
    return [
        Heading(model.name),
        *(Verbatim(part) if part.startswith(" ") else " ".join(part.split()) for part in model.maths.split("\n\n")),
        Table(("Parameter", "Prior", "One for each"), rows, (0, 1, 2)),
        f"Columns needed: {listing([*sources_of(structure.needs), 'result'])}."
        + " An event's speed, year, kind and players move these priors, as `fit --all` shows." * bool(model.follows),
    ]
