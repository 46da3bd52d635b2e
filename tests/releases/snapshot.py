"""What a release promises: its public names, flags and output keys, and files that it saved.

    python tests/releases/snapshot.py COMMIT

Run with that commit installed, this writes `tests/releases/COMMIT/`, which is never edited afterwards.
"""

import contextlib
import dataclasses
import functools
import inspect
import io
import json
import re
import shlex
import sys
import tempfile
import warnings
from pathlib import Path

import pandas as pd
from typer.main import get_command

import halfpoint as hp
from halfpoint.cli.main import main, program

HERE = Path(__file__).parent
INPUTS = HERE / "inputs"
QUICK = "--method laplace --draws 25"
ROUND_3 = f"candidates-2022 --after-round 3 {QUICK}"
COMMANDS = [
    f"forecast {ROUND_3} --sims 500 --top 2 --if 'Ding beats Caruana' --player Ding --priors priors.toml",
    f"forecast club.toml {QUICK} --sims 500",
    f"forecast cup.toml {QUICK} --sims 500",
    f"forecast open.csv --rules grand-swiss --rounds 3 {QUICK} --sims 500",
    f"forecast match.csv --rules world-championship {QUICK} --sims 500",
    "standings club.toml",
    "standings cup.toml",
    "standings open.csv --rules grand-swiss",
    "fit candidates-2022 --model rating --draws 50",
    "fit candidates-2022 --model rating --method metropolis --draws 50",
    "fit candidates-2022 --model rating --method map",
    f"check {ROUND_3}",
    f"timeline {ROUND_3} --sims 200",
    f"sensitivity {ROUND_3} --sims 200 --vary 'form=Normal(0, {{10, 50}})'",
    f"sensitivity {ROUND_3} --sims 200 --model candidates --power-scale",
    "sensitivity lichess-simulated --model rating --method map --vary 'intercept=Normal(0, {1, 5})'",
    f"compare candidates-2022 --model rating --method map {QUICK} --splits 2",
    f"compare candidates-2022 --model rating {QUICK} --loo",
    f"backtest finished.toml {QUICK} --sims 200",
    "match --win 0.2 --loss 0.15 --games 12 --target 0.75",
    "models",
]
BY_SCORE = ("p_points", "p_win_given_points", "winning_score")  # their keys are whatever scores were sampled

# Each saved fit's model, games and settings.
FITS = {
    "base-rate": ("base-rate", "candidates", {"method": "metropolis", "priors": {"rates": "Dirichlet(2, 5, 1)"}}),
    "candidates": ("candidates", "candidates", {"log_likelihood": True, "log_prior": True}),
    "davidson": ("davidson", "candidates", {"method": "laplace"}),
    "iid-match": ("iid-match", "match", {}),
    "ordered": ("ordered", "candidates", {"method": "map"}),
    "pregame": ("pregame", "online", {"method": "laplace"}),
    "rating": ("rating", "online", {"method": "map"}),
    "rating-turns": ("rating-turns", "online", {}),
    "rating-turns-time": ("rating-turns-time", "online", {"method": "laplace"}),
    "own-skills": (f"{INPUTS}/mine.py:skills", "candidates", {}),
    "own-walk": (f"{INPUTS}/mine.py:walk", "candidates", {"method": "laplace"}),
    "own-pairs": (f"{INPUTS}/mine.py:pairs", "candidates", {"method": "map"}),
}


@functools.cache
def games_of(kind):
    """The games to fit, and those to predict, which take in rounds and openings that the fit never saw."""
    if kind == "online":
        games = hp.load("lichess-simulated").games
        return hp.load(games.head(40)), hp.load(games.head(60))
    event = hp.load("candidates-2022").after_round(11) if kind == "candidates" else hp.load(INPUTS / "match.csv")
    return event, event


def what_a_fit_says(fit, games):
    about = {key: fit.about[key] for key in ("model", "priors", "method", "draws", "seed")}
    chances = fit.predict(games, new_players=True)[["p_white", "p_draw", "p_black"]]
    return {
        "about": about | {"players": list(fit.players), "groups": sorted(fit.idata.children), "games": len(fit.games)},
        "means": fit.table["mean"].to_dict(),
        "chances": chances.to_numpy().ravel().tolist(),
    }


def what_an_event_says(file):
    event = hp.load(INPUTS / file)
    table = hp.standings(event).table.reset_index()
    return {
        "about": [event.name, event.format, event.rounds, event.counts, dict(event.rapid_ratings)],
        "games": event.games[["round", "white", "black", "result", "status"]].to_csv(lineterminator="\n"),
        "standings": {column: table[column].to_json() for column in table},
    }


def python_names():
    """Each public function and member, with the arguments of those that take any."""
    event = hp.load("candidates-2022").after_round(2)
    quick = {"draws": 10, "sims": 20}
    fit = hp.fit("base-rate", event, method="map")
    results = {
        "Event": event,
        "Model": fit.model,
        "Fit": fit,
        "Forecast": hp.forecast(event, fit, sims=20),
        "standings()": hp.standings(event),
        "check()": hp.check(event, fit),
        "match()": hp.match(0.2, 0.1, 2),
        "timeline()": hp.timeline(event, "base-rate", method="map", **quick),
        "sensitivity()": hp.sensitivity(event, "base-rate", {"rates": "Dirichlet(2)"}, methods="map", **quick),
        "compare()": hp.compare(event, "base-rate", "map", splits=1),
        "backtest()": hp.backtest(INPUTS / "finished.toml", "base-rate", method="map", **quick),
    }
    found = {name: _arguments(getattr(hp, name)) for name in hp.__all__}
    for label, result in results.items():
        members = {*dir(type(result)), *(field.name for field in dataclasses.fields(result))}
        for name in sorted(name for name in members if not name.startswith("_")):
            found[f"{label}.{name}"] = _arguments(getattr(type(result), name, None))
    return found


def _is_public(name, reference):
    member = name.rpartition(".")[2]
    return member.startswith("plot_") or re.search(rf"`{member}\b", reference)


def _arguments(function):
    if not inspect.isfunction(function):
        return []
    return [
        [name, argument.kind.name, None if argument.default is argument.empty else repr(argument.default)]
        for name, argument in inspect.signature(function).parameters.items()
    ]


def flags():
    """For each command and flag: whether it is required, is a switch, and can be repeated."""
    return {
        f"{name} {flag}": [option.required, getattr(option, "is_flag", False), option.multiple]
        for name, command in get_command(program()).commands.items()
        for option in command.params
        for flag in option.opts
    }


def output_of(command, folder):
    """The command's JSON, and the columns of its CSV."""
    table, printed = Path(folder, "table.csv"), io.StringIO()
    words = [*shlex.split(command), "--json", *([] if command == "models" else ["--out", str(table)])]
    with contextlib.chdir(INPUTS), contextlib.redirect_stdout(printed), contextlib.suppress(SystemExit):
        main(words)
    return json.loads(printed.getvalue()), [] if command == "models" else list(pd.read_csv(table))


def keys_of(value, path=""):
    """The path to every value that is not null, with its kind."""
    if isinstance(value, dict):
        by_score = path.endswith(BY_SCORE)
        inner = (keys_of(item, f"{path}.{'*' if by_score else key}") for key, item in value.items())
        return {f"{path}: object"}.union(*inner)
    if isinstance(value, list):
        return {f"{path}: list"}.union(*(keys_of(item, f"{path}[]") for item in value if isinstance(item, dict)))
    kinds = {str: "text", bool: "boolean", int: "number", float: "number"}
    return set() if value is None else {f"{path}: {kinds[type(value)]}"}


def write(folder):
    folder.mkdir()
    fits, outputs = {}, {}
    for name, (model, kind, settings) in FITS.items():
        fitted, predicted = games_of(kind)
        fit = hp.fit(model, fitted, draws=10, **settings)
        fit.save(folder / f"{name}.nc")
        fits[name] = what_a_fit_says(fit, predicted)
    with tempfile.TemporaryDirectory() as scratch:
        for command in COMMANDS:
            printed, columns = output_of(command, scratch)
            outputs[command] = {"keys": sorted(keys_of(printed)), "columns": columns}
    events = {file: what_an_event_says(file) for file in ("club.toml", "cup.toml")}
    reference = (HERE.parents[1] / "docs" / "python.md").read_text()
    python = {name: arguments for name, arguments in python_names().items() if _is_public(name, reference)}
    parts = {"fits": fits, "events": events, "python": python, "flags": flags(), "outputs": outputs}
    for name, part in parts.items():
        lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in part.items())
        (folder / f"{name}.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    write(HERE / sys.argv[1])
