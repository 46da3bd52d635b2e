"""What a saved fit of format 1 left unsaid. Its model was named priors alone, of which only a sigma was learnt."""

from halfpoint.models.building.model import Model, parameters
from halfpoint.models.building.structure import Structure, Variable


def structure_of(model: Model) -> Structure:
    """Enough to show the fit. Once it has its model's code, it gets the rest."""
    variables = {}
    for name, prior in parameters(model).items():
        if prior.non_centred:
            variables[f"{name}_offset"] = Variable("auxiliary", prior.dims, free=True)
        is_fixed = prior.family == "Fixed"
        variables[name] = Variable(
            "fixed" if is_fixed else "parameter", prior.dims, not (is_fixed or prior.non_centred)
        )
    return Structure("", (), variables)
