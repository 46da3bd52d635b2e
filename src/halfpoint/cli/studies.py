"""The commands that run many fits."""

from pathlib import Path
from typing import Annotated

import typer

from halfpoint.cli import options
from halfpoint.cli.options import FITTING, GAMES, Fitting, Source, Workers, assignments, given, option, whole_numbers
from halfpoint.cli.output import Output, say
from halfpoint.system.errors import InputError

HELD_OUT = "Held-out games"
ModelNames = Annotated[list[str] | None, option("--model", "NAME|FILE.py:NAME", FITTING, "Give one or more.")]
Methods = Annotated[list[str] | None, option("--method", "NAME", FITTING, options.method_help("nuts"))]
Vary = Annotated[list[str] | None, option("--vary", "'NAME=SPEC'", FITTING, "As in 'form=Normal(0, {10, 50})'.")]


def _patterns(vary: list[str] | None) -> dict[str, list[str]]:
    patterns: dict[str, list[str]] = {}
    for text in vary or ():
        ((name, pattern),) = assignments("--vary", "NAME=SPEC, as in 'strength=Normal(0, {0.2, 1})'", [text]).items()
        patterns.setdefault(name, []).append(pattern)
    return patterns


def compare(
    source: Source,
    fitting: Fitting,
    workers: Workers,
    output: Output,
    after_round: options.AfterRound = None,
    models: ModelNames = None,
    methods: Methods = None,
    vary: Vary = None,
    splits: Annotated[int | None, option("--splits", "K", HELD_OUT, "How many splits (default 5).")] = None,
    share: Annotated[float | None, option("--test-share", "P", HELD_OUT, "Held out in each (default 0.2).")] = None,
    forward: Annotated[bool, option("--forward", None, HELD_OUT, "Hold out the latest games.")] = False,
    sizes: Annotated[list[str] | None, option("--train-size", "N,N", HELD_OUT, "Learn from so few games.")] = None,
    loo: Annotated[bool, option("--loo", None, HELD_OUT, "Use PSIS leave-one-out instead of splits.")] = False,
) -> None:
    """Score models and methods on games that they have not seen."""
    from halfpoint.studies.compare.function import compare
    from halfpoint.studies.compare.result import Comparison

    output.check(Comparison)
    if loo and (splits or share):
        raise InputError("--loo holds out each game in turn, so it takes neither --splits nor --test-share.")
    found = options.models_named(models)
    chosen = given(
        models=found, methods=methods, splits=splits, test_share=share, train_size=whole_numbers("--train-size", sizes)
    )
    result = compare(
        source.load(after_round, found),
        vary=_patterns(vary),
        forward=forward,
        loo=loo,
        **chosen,
        **fitting.settings(),
        **workers.settings(),
    )
    say("Notice", result.notices)
    output.show(result)


def backtest(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Events, or folders of them.")],
    fitting: Fitting,
    workers: Workers,
    output: Output,
    models: ModelNames = None,
    method: Annotated[str | None, option("--method", "NAME", FITTING, options.method_help("laplace"))] = None,
    sims: Annotated[int | None, option("--sims", "N", FITTING, "Tournaments for each round (default 10,000).")] = None,
    rules: Annotated[
        str | None, option("--rules", "PRESET|FILE", GAMES, "For every event, whose winner they then decide.")
    ] = None,
    speed: options.Speed = None,
    careers: options.Careers = None,
) -> None:
    """Replay events round by round, and score each model's forecasts."""
    from halfpoint.studies.backtest.function import backtest
    from halfpoint.studies.backtest.result import Backtest

    output.check(Backtest)
    result = backtest(
        list(map(str, paths)),
        **given(models=models, method=method, sims=sims, rules=rules, speed=speed, careers=careers),
        **fitting.settings(),
        **workers.settings(),
    )
    say("Notice", result.notices)
    output.show(result)


def timeline(
    source: Source,
    fitting: Fitting,
    workers: Workers,
    output: Output,
    after_round: options.AfterRound = None,
    model: options.ModelName = None,
    method: options.Method = None,
    sims: options.Sims = None,
    top: options.Top = None,
    goal: options.Goal = None,
    everything: options.Everything = False,
) -> None:
    """Show each player's odds after every round, from what was known then."""
    from halfpoint.studies.timeline import Timeline, timeline

    output.check(Timeline)
    found = options.models_named(model)
    chosen = given(model=found[0], method=method, sims=sims, top=top, goal=goal)
    result = timeline(source.load(after_round, found), **chosen, **fitting.settings(), **workers.settings())
    say("Notice", result.notices)
    output.show(result, everything=everything)


def sensitivity(
    source: Source,
    fitting: Fitting,
    workers: Workers,
    output: Output,
    vary: Vary = None,
    power_scale: Annotated[
        bool, option("--power-scale", None, FITTING, "Reweight one fit instead of refitting.")
    ] = False,
    scaled: Annotated[list[str] | None, option("--scaled", "PRIOR", FITTING, "One for --power-scale to scale.")] = None,
    tipping: Annotated[str | None, option("--tipping", "PRIOR", FITTING, "Find where the favourite changes.")] = None,
    threshold: Annotated[float | None, option("--threshold", "P", FITTING, "Or where their odds cross this.")] = None,
    rounds_after: Annotated[list[str] | None, option("--after-round", "N,N", GAMES, "One or more rounds.")] = None,
    models: ModelNames = None,
    methods: Methods = None,
    sims: options.Sims = None,
) -> None:
    """Show how much the odds, or the coefficients, depend on the prior."""
    from halfpoint.studies.sensitivity.function import sensitivity
    from halfpoint.studies.sensitivity.result import Sensitivity

    output.check(Sensitivity)
    found = options.models_named(models)
    chosen = given(models=found, methods=methods, sims=sims, after_round=whole_numbers("--after-round", rounds_after))
    result = sensitivity(
        source.load(models=found),
        vary=_patterns(vary),
        power_scale=power_scale,
        scaled=[name.strip() for text in scaled or () for name in text.split(",")],
        tipping=tipping,
        threshold=threshold,
        **chosen,
        **fitting.settings(),
        **workers.settings(),
    )
    say("Notice", result.notices)
    output.show(result)
