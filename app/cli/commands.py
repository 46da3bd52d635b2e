"""The commands. Each imports what it needs when it runs, so that the light ones start at once."""

from typing import Annotated

import typer

from halfpoint.cli import options
from halfpoint.cli.options import FITTING, Fitting, Source, given, option
from halfpoint.cli.output import Output, say


def fit(
    source: Source,
    fitting: Fitting,
    output: Output,
    after_round: options.AfterRound = None,
    model: options.ModelName = None,
    method: options.Method = None,
    log_likelihood: Annotated[bool, option("--log-likelihood", None, FITTING, "Save it for each game.")] = False,
    log_prior: Annotated[bool, option("--log-prior", None, FITTING, "Save it for each parameter.")] = False,
) -> None:
    """Fit a model, and show its parameters."""
    from halfpoint.report.fit import fit_document
    from halfpoint.studies import fit as study
    from halfpoint.studies.forecast import DEFAULT_MODEL

    output.check(".nc")
    event, settings = source.load(after_round), fitting.settings() | given(method=method)
    say("Notice", event.notices)
    fitted = study.fit(model or DEFAULT_MODEL, event, log_likelihood=log_likelihood, log_prior=log_prior, **settings)
    say("Warning", fitted.diagnostics["warnings"])
    output.show(fitted.to_dict() | {"notices": list(event.notices)}, fit_document(fitted), fitted)


def standings(
    source: Source, output: Output, after_round: options.AfterRound = None, everything: options.Everything = False
) -> None:
    """Show what was read: the crosstable, the counts of games, and every notice."""
    from halfpoint.report.standings import standings_document
    from halfpoint.tournament.standings import standings_of

    output.check()
    result = standings_of(source.load(after_round))
    output.show(result.to_dict(), standings_document(result, everything))
    say("Notice", result.notices)


def match(
    output: Output,
    win: Annotated[float, typer.Option(metavar="P", help="The chance of winning one game.")],
    loss: Annotated[float, typer.Option(metavar="P", help="The chance of losing one game.")],
    games: Annotated[int, typer.Option(metavar="N", help="The length of the match.")],
    target: Annotated[list[float] | None, typer.Option(metavar="P", help="Find the length won this often.")] = None,
) -> None:
    """Work out the exact chances in a match of independent games."""
    from halfpoint.report.match import match_document
    from halfpoint.tournament.exact_match import match

    output.check()
    result = match(win, loss, games, target or ())
    output.show(result.to_dict(), match_document(result))


def models(
    output: Output,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="A built-in name, or FILE.py:NAME.")] = None,
) -> None:
    """List the models, or show one's maths, priors and columns."""
    from halfpoint.models.registry import built_in, find
    from halfpoint.report.fit import model_document, model_record, zoo_document

    output.check()
    found = [find(name)] if name else list(built_in().values())
    output.show({"models": list(map(model_record, found))}, model_document(found[0]) if name else zoo_document(found))
