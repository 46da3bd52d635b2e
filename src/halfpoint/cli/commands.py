"""The commands, but for those in `forecast.py`. Each reads its flags, calls its verb and shows the result."""

import json
from pathlib import Path
from typing import Annotated

import typer

import halfpoint as hp
from halfpoint.cli import options
from halfpoint.cli.options import (
    FITTING,
    GAMES,
    Fitting,
    PriorOptions,
    Source,
    WorkerOptions,
    assignments,
    given,
    option,
    whole_numbers,
)
from halfpoint.cli.output import Json, Output
from halfpoint.cli.registry import command
from halfpoint.display.terminal import for_the_terminal, say
from halfpoint.system.errors import InputError

HELD_OUT = "Held-out games"


@command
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
    chosen = options.models_named(model)
    event, settings = source.load(after_round, chosen), fitting.settings() | given(method=method)
    output.tell(event.notices)
    fitted = hp.fit(
        chosen[0],
        event,
        log_likelihood=log_likelihood,
        log_prior=log_prior,
        predictive=predictive,
        **settings,
    )
    output.tell(fitted.notices)
    say("Warning", fitted.diagnostics["warnings"])
    output.show(fitted, {"notices": [*event.notices, *fitted.notices]})


@command
def standings(source: Source, output: Output, after_round: options.AfterRound = None) -> None:
    """Show what was read: the crosstable, the counts of games, and every notice."""
    result = hp.standings(source.load(after_round))
    output.show(result)
    output.tell(result.notices)


@command
def match(
    output: Output,
    win: Annotated[float, typer.Option(metavar="P", help="The chance of winning one game.")],
    loss: Annotated[float, typer.Option(metavar="P", help="The chance of losing one game.")],
    games: Annotated[int, typer.Option(metavar="N", help="The length of the match.")],
    target: Annotated[list[float] | None, typer.Option(metavar="P", help="Find the length won this often.")] = None,
) -> None:
    """Work out the exact chances in a match of independent games."""
    output.show(hp.match(win, loss, games, target or ()))


@command
def models(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="A built-in name, or FILE.py:NAME.")] = None,
    as_json: Json = False,
) -> None:
    """List the models, or show one's maths, priors and columns."""
    from halfpoint.models.building.registry import built_in, find
    from halfpoint.studies.fit.models_view import model_document, model_record, zoo_document

    chosen = [find(name)] if name else list(built_in().values())
    if as_json:
        print(json.dumps({"models": list(map(model_record, chosen))}, indent=2))
    else:
        print(for_the_terminal(model_document(chosen[0]) if name else zoo_document(chosen)))


@command
def check(
    source: Source,
    fitting: Fitting,
    output: Output,
    after_round: options.AfterRound = None,
    model: options.ModelName = None,
    method: options.Method = None,
) -> None:
    """Show what the prior expects of an event, and whether the posterior can replay it."""
    chosen = options.models_named(model)
    event = source.load(after_round, chosen)
    output.tell(event.notices)
    fitted = hp.fit(chosen[0], event, **fitting.settings(), **given(method=method))
    output.tell(fitted.notices)
    say("Warning", fitted.diagnostics["warnings"])
    output.show(hp.check(event, fitted, seed=fitted.seed))


@command
def careers(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="PGN files or tables, or folders of them.")],
    output: Output,
    players: Annotated[
        str | None, option("--players", "FILE", options.GAMES, "Years of birth: a table, or FIDE's rating list.")
    ] = None,
) -> None:
    """Turn an archive of games into priors of each player's style and form."""
    result = hp.careers(paths, players=players)
    output.report(result)


@command
def compare(
    source: Source,
    fitting: Fitting,
    workers: WorkerOptions,
    output: Output,
    after_round: options.AfterRound = None,
    models: options.ModelNames = None,
    methods: options.Methods = None,
    vary: options.Vary = None,
    splits: Annotated[int | None, option("--splits", "K", HELD_OUT, "How many splits (default 5).")] = None,
    share: Annotated[float | None, option("--test-share", "P", HELD_OUT, "Held out in each (default 0.2).")] = None,
    forward: Annotated[bool, option("--forward", None, HELD_OUT, "Hold out the latest games.")] = False,
    sizes: Annotated[list[str] | None, option("--train-size", "N,N", HELD_OUT, "Learn from so few games.")] = None,
    loo: Annotated[bool, option("--loo", None, HELD_OUT, "Use PSIS leave-one-out instead of splits.")] = False,
) -> None:
    """Score models and methods on games that they have not seen."""
    if loo and (splits or share):
        raise InputError("--loo holds out each game in turn, so it takes neither --splits nor --test-share.")
    found = options.models_named(models)
    chosen = given(
        models=found, methods=methods, splits=splits, test_share=share, train_size=whole_numbers("--train-size", sizes)
    )
    result = hp.compare(
        source.load(after_round, found),
        vary=options.patterns(vary),
        forward=forward,
        loo=loo,
        **chosen,
        **fitting.settings(),
        **workers.settings(),
    )
    output.report(result)


@command
def backtest(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Events, or folders of them.")],
    fitting: Fitting,
    workers: WorkerOptions,
    output: Output,
    models: options.ModelNames = None,
    method: Annotated[str | None, option("--method", "NAME", FITTING, options.method_help("laplace"))] = None,
    sims: Annotated[int | None, option("--sims", "N", FITTING, "Tournaments for each round (default 10,000).")] = None,
    rules: Annotated[
        str | None, option("--rules", "PRESET|FILE", GAMES, "For every event, whose winner they then decide.")
    ] = None,
    speed: options.Speed = None,
    careers: options.Careers = None,
) -> None:
    """Replay events round by round, and score each model's forecasts."""
    result = hp.backtest(
        list(map(str, paths)),
        **given(models=models, method=method, sims=sims, rules=rules, speed=speed, careers=careers),
        **fitting.settings(),
        **workers.settings(),
    )
    output.report(result)


@command
def timeline(
    source: Source,
    fitting: Fitting,
    workers: WorkerOptions,
    output: Output,
    after_round: options.AfterRound = None,
    model: options.ModelName = None,
    method: options.Method = None,
    sims: options.Sims = None,
    top: options.Top = None,
    goal: options.Goal = None,
) -> None:
    """Show each player's odds after every round, from what was known then."""
    found = options.models_named(model)
    chosen = given(model=found[0], method=method, sims=sims, top=top, goal=goal)
    result = hp.timeline(source.load(after_round, found), **chosen, **fitting.settings(), **workers.settings())
    output.report(result)


@command
def season(
    path: Annotated[Path, typer.Argument(metavar="FILE.toml", help="The season's legs, and its tour points.")],
    fitting: Fitting,
    output: Output,
    model: options.ModelName = None,
    method: options.Method = None,
    sims: options.Sims = None,
    top: options.Top = None,
) -> None:
    """Add up the tour points of several legs, and give each player's chance of winning and of qualifying."""
    chosen = given(model=options.models_named(model)[0], method=method, sims=sims, top=top)
    output.report(hp.season(path, **chosen, **fitting.settings()))


@command
def sensitivity(
    source: Source,
    fitting: Fitting,
    workers: WorkerOptions,
    output: Output,
    vary: options.Vary = None,
    parameters: Annotated[bool, option("--parameters", None, FITTING, "Report those in place of the odds.")] = False,
    power_scale: Annotated[
        bool, option("--power-scale", None, FITTING, "Reweight one fit instead of refitting.")
    ] = False,
    scaled: Annotated[list[str] | None, option("--scaled", "PRIOR", FITTING, "One for --power-scale to scale.")] = None,
    tipping: Annotated[str | None, option("--tipping", "PRIOR", FITTING, "Find where the favourite changes.")] = None,
    threshold: Annotated[float | None, option("--threshold", "P", FITTING, "Or where their odds cross this.")] = None,
    rounds_after: Annotated[list[str] | None, option("--after-round", "N,N", GAMES, "One or more rounds.")] = None,
    models: options.ModelNames = None,
    methods: options.Methods = None,
    sims: options.Sims = None,
    top: options.Top = None,
    goal: options.Goal = None,
) -> None:
    """Show how much the odds, or the coefficients, depend on the prior."""
    found = options.models_named(models)
    chosen = given(models=found, methods=methods, sims=sims, after_round=whole_numbers("--after-round", rounds_after))
    result = hp.sensitivity(
        source.load(models=found),
        vary=options.patterns(vary),
        parameters=parameters,
        power_scale=power_scale,
        scaled=options.separated(scaled),
        tipping=tipping,
        threshold=threshold,
        top=top,
        goal=goal,
        **chosen,
        **fitting.settings(),
        **workers.settings(),
    )
    output.report(result)


@command
def explore(
    source: Source,
    output: Output,
    predictors: Annotated[list[str] | None, option("--column", "NAME", GAMES, "A predictor; give one or more.")] = None,
    after_round: options.AfterRound = None,
) -> None:
    """Show the outcomes against each predictor, and the predictors' correlations."""
    result = hp.explore(source.load(after_round), options.separated(predictors))
    output.report(result)


@command
def elicit(
    source: Source,
    priors: PriorOptions,
    output: Output,
    statements: Annotated[list[str], option("--say", "TEXT", FITTING, "As in 'draws between 45% and 70%'.")],
    model: options.ModelName = None,
    seed: options.Seed = None,
) -> None:
    """Turn statements about chess into priors."""
    chosen = options.models_named(model)
    result = hp.elicit(chosen[0], source.load(models=chosen), statements, **given(priors=priors.read(), seed=seed))
    output.report(result)
    say("Warning", result.warnings)


@command
def simulate(
    source: Source,
    priors: PriorOptions,
    output: Output,
    values: Annotated[list[str] | None, option("--value", "NAME=X", FITTING, "As in 'form[Ding]=50'.")] = None,
    model: options.ModelName = None,
    seed: options.Seed = None,
) -> None:
    """Play some games afresh under known parameters."""
    from halfpoint.models.priors.text import parse_numbers
    from halfpoint.studies.simulate import Games

    numbers = {name: parse_numbers(text) for name, text in assignments("--value", "NAME=X", values).items()}
    chosen = options.models_named(model)
    event = hp.simulate(chosen[0], source.load(models=chosen), numbers, **given(priors=priors.read(), seed=seed))
    output.tell(event.notices)
    output.show(Games(event))


@command
def calibrate(
    source: Source,
    fitting: Fitting,
    workers: WorkerOptions,
    output: Output,
    model: options.ModelName = None,
    method: options.Method = None,
    runs: Annotated[int | None, option("--runs", "N", FITTING, "Events to simulate and fit (default 200).")] = None,
) -> None:
    """Check that a method recovers a model's posterior, on simulated games."""
    chosen, settings = options.models_named(model), given(method=method, runs=runs) | fitting.settings()
    output.report(hp.calibrate(chosen[0], source.load(models=chosen), **settings, **workers.settings()))


@command
def ratings(
    source: Source,
    fitting: Fitting,
    output: Output,
    model: Annotated[str, option("--model", "NAME|FILE.py:NAME", FITTING, "By default through-time.")] = "through-time",
    method: Annotated[str | None, option("--method", "NAME", FITTING, options.method_help("laplace"))] = None,
    players: Annotated[list[str] | None, option("--player", "NAME", options.OUTPUT, "Whose history to show.")] = None,
) -> None:
    """Rate the players from their results, today and through time."""
    from halfpoint.studies.ratings.function import HISTORY_MODEL

    event, settings = source.load(models=options.models_named(HISTORY_MODEL)), given(method=method, players=players)
    result = hp.ratings(event, model, **settings, **fitting.settings())
    output.report(result)
    say("Warning", result.about["diagnostics"]["warnings"])
