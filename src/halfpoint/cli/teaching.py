"""The commands that come before a fit: looking at the games, choosing priors, and making games up."""

from typing import Annotated

from halfpoint.cli import options
from halfpoint.cli.options import FITTING, GAMES, PriorOptions, Source, assignments, given, option
from halfpoint.cli.output import Output, say

Seed = Annotated[int | None, option("--seed", "N", FITTING, "The default is fixed.")]


def explore(
    source: Source,
    output: Output,
    columns: Annotated[list[str] | None, option("--column", "NAME", GAMES, "A predictor; give one or more.")] = None,
    after_round: options.AfterRound = None,
) -> None:
    """Show the outcomes against each predictor, and the predictors' correlations."""
    from halfpoint.studies.explore import Exploration, explore

    output.check(Exploration)
    result = explore(source.load(after_round), [name.strip() for text in columns or () for name in text.split(",")])
    say("Notice", result.notices)
    output.show(result)


def elicit(
    source: Source,
    priors: PriorOptions,
    output: Output,
    statements: Annotated[list[str], option("--say", "TEXT", FITTING, "As in 'draws between 45% and 70%'.")],
    model: options.ModelName = None,
    seed: Seed = None,
) -> None:
    """Turn statements about chess into priors."""
    from halfpoint.studies.elicit.function import elicit
    from halfpoint.studies.elicit.result import Elicitation

    output.check(Elicitation)
    chosen = options.models_named(model)
    result = elicit(chosen[0], source.load(models=chosen), statements, **given(priors=priors.read(), seed=seed))
    say("Notice", result.notices)
    output.show(result)
    say("Warning", result.warnings)


def simulate(
    source: Source,
    priors: PriorOptions,
    output: Output,
    values: Annotated[list[str] | None, option("--value", "NAME=X", FITTING, "As in 'form[Ding]=50'.")] = None,
    model: options.ModelName = None,
    seed: Seed = None,
) -> None:
    """Play some games afresh under known parameters."""
    from halfpoint.models.priors.text import parse_numbers
    from halfpoint.studies.simulate import Games, simulate

    output.check(Games)
    numbers = {name: parse_numbers(text) for name, text in assignments("--value", "NAME=X", values).items()}
    chosen = options.models_named(model)
    event = simulate(chosen[0], source.load(models=chosen), numbers, **given(priors=priors.read(), seed=seed))
    say("Notice", event.notices)
    output.show(Games(event))
