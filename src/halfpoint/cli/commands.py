"""The commands. Each imports what it needs when it runs, so that the light ones start at once."""

import json
from typing import Annotated

import typer

from halfpoint.cli import options
from halfpoint.cli.options import FITTING, Fitting, Source, given, option
from halfpoint.cli.output import Json, Output, print_blocks, say


def fit(
    source: Source,
    fitting: Fitting,
    output: Output,
    after_round: options.AfterRound = None,
    model: options.ModelName = None,
    method: options.Method = None,
    log_likelihood: Annotated[bool, option("--log-likelihood", None, FITTING, "Save it for each game.")] = False,
    log_prior: Annotated[bool, option("--log-prior", None, FITTING, "Save it for each parameter.")] = False,
    predictive: Annotated[bool, option("--predictive", None, FITTING, "Save prior draws, and replays.")] = False,
) -> None:
    """Fit a model, and show its parameters."""
    from halfpoint.studies.fit import function as study

    output.check(study.Fit)
    chosen = options.models_named(model)
    event, settings = source.load(after_round, chosen), fitting.settings() | given(method=method)
    say("Notice", event.notices)
    fitted = study.fit(
        chosen[0],
        event,
        log_likelihood=log_likelihood,
        log_prior=log_prior,
        predictive=predictive,
        **settings,
    )
    say("Notice", fitted.notices)
    say("Warning", fitted.diagnostics["warnings"])
    output.show(fitted, {"notices": [*event.notices, *fitted.notices]})


def standings(
    source: Source, output: Output, after_round: options.AfterRound = None, everything: options.Everything = False
) -> None:
    """Show what was read: the crosstable, the counts of games, and every notice."""
    from halfpoint.studies.standings.result import Standings, standings_of

    output.check(Standings)
    result = standings_of(source.load(after_round))
    output.show(result, everything=everything)
    say("Notice", result.notices)


def match(
    output: Output,
    win: Annotated[float, typer.Option(metavar="P", help="The chance of winning one game.")],
    loss: Annotated[float, typer.Option(metavar="P", help="The chance of losing one game.")],
    games: Annotated[int, typer.Option(metavar="N", help="The length of the match.")],
    target: Annotated[list[float] | None, typer.Option(metavar="P", help="Find the length won this often.")] = None,
) -> None:
    """Work out the exact chances in a match of independent games."""
    from halfpoint.studies.match import Match, match

    output.check(Match)
    output.show(match(win, loss, games, target or ()))


def models(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="A built-in name, or FILE.py:NAME.")] = None,
    as_json: Json = False,
) -> None:
    """List the models, or show one's maths, priors and columns."""
    from halfpoint.models.building.registry import built_in, find
    from halfpoint.studies.fit.view import model_document, model_record, zoo_document

    chosen = [find(name)] if name else list(built_in().values())
    if as_json:
        print(json.dumps({"models": list(map(model_record, chosen))}, indent=2))
    else:
        print_blocks(model_document(chosen[0]) if name else zoo_document(chosen))


def check(
    source: Source,
    fitting: Fitting,
    output: Output,
    after_round: options.AfterRound = None,
    model: options.ModelName = None,
    method: options.Method = None,
) -> None:
    """Show what the prior expects of an event, and whether the posterior can replay it."""
    from halfpoint.studies.check import Check, check
    from halfpoint.studies.fit.function import fit

    output.check(Check)
    chosen = options.models_named(model)
    event = source.load(after_round, chosen)
    say("Notice", event.notices)
    fitted = fit(chosen[0], event, **fitting.settings(), **given(method=method))
    say("Notice", fitted.notices)
    say("Warning", fitted.diagnostics["warnings"])
    output.show(check(event, fitted, seed=fitted.seed))


def careers(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="PGN files or tables, or folders of them.")],
    output: Output,
    players: Annotated[
        str | None, option("--players", "FILE", options.GAMES, "Years of birth: a table, or FIDE's rating list.")
    ] = None,
) -> None:
    """Turn an archive of games into priors of each player's style and form."""
    from halfpoint.studies.careers import Careers, careers

    output.check(Careers)
    result = careers(paths, players=players)
    say("Notice", result.notices)
    output.show(result)
