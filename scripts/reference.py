"""Write docs/commands.md from the commands' help, and docs/python.md from the docstrings.

python scripts/reference.py
"""

import inspect
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.main import get_command

import halfpoint as hp
from halfpoint.cli.main import program

DOCS = Path(__file__).resolve().parents[1] / "docs"
MARK = "<!-- Made by scripts/reference.py. Edit the source, and run that. -->"

# The members that are public, by class.
MEMBERS = {
    "Event": "name format rounds players ratings rapid_ratings speed careers games counts notices basis questions "
    "true_values phases tables squads reached after_round",
    "Fit": "table idata diagnostics model method seed players games about notices versions predict save size "
    "chances take",
    "Forecast": "table final_points ranks stages first_place games matches stakes title_given_points winning_score "
    "p_playoff equal_players weights by_model outcomes is_over after_round made_at rooting path event sims about "
    "notices",
    "Model": "name priors needs maths with_priors to_pymc",
    "Standings": "table crosstable norms teams by_phase",
    "SeasonOdds": "table by_leg by_place",
    "Timeline": "table odds",
    "Check": "table",
    "Sensitivity": "table findings psense tipping",
    "Elicitation": "priors table unstated warnings",
    "Exploration": "numbers shares correlations",
    "Comparison": "table findings",
    "Backtest": "table calibration by_event",
    "Calibration": "table ranks passed",
    "Ratings": "table history fit",
    "Careers": "table",
    "Match": "p_win p_tie p_loss games_needed",
    "Site": "table failed notices",
}


def commands_page() -> Iterator[str]:
    commands: dict[str, Any] = get_command(program()).commands  # type: ignore[attr-defined]
    yield "# Commands"
    yield "`halfpoint COMMAND --help` prints the same. [Output](output.md) describes what the commands write."
    users, shared = defaultdict[tuple[str, str], list[str]](list), defaultdict[str, list[tuple[str, str]]](list)
    for name, command in commands.items():
        for option in _options(command):
            users[_described(option)].append(name)
    for name, command in commands.items():
        arguments = [each for each in command.params if each not in _options(command)]
        yield f"## {name}"
        yield f"    halfpoint {name} {' '.join(each.metavar for each in arguments)}".rstrip()
        yield " ".join([command.help, *(f"`{each.metavar}`: {each.help}" for each in arguments)])
        own = [each for each in map(_described, _options(command)) if len(users[each]) < 3]
        yield from [_table(own)] if own else []
        common = [each for each in _options(command) if len(users[_described(each)]) >= 3]
        for each in common:
            panel = shared[each.rich_help_panel or "Other"]
            panel += [_described(each)] * (_described(each) not in panel)
        if flags := ", ".join(f"`{each.opts[0]}`" for each in common):
            yield f"It takes these [shared options](#shared-options): {flags}."
    yield "## Shared options"
    for heading, options in shared.items():
        yield from (f"### {heading}", _table(options))


def _options(command: Any) -> list[Any]:
    return [each for each in command.params if each.opts[0].startswith("--")]


def _described(option: Any) -> tuple[str, str]:
    return f"`{option.opts[0]} {'' if option.is_flag else option.metavar or ''}".rstrip() + "`", option.help


def _table(rows: list[tuple[str, str]]) -> str:
    lines = [("Option", "Meaning"), ("---", "---"), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def python_page() -> Iterator[str]:
    public = {name: getattr(hp, name) for name in hp.__all__}
    functions = {name: each for name, each in public.items() if inspect.isfunction(each) and name.islower()}
    classes = {name: each for name, each in public.items() if name[0].isupper()}
    yield "# Python"
    yield (
        "`import halfpoint as hp`. The names on this page are public, and later releases keep them. Wherever a "
        "function takes games, it takes an `Event` or anything that `load` does. Arguments mean what the "
        "[flags](commands.md) of the same names do. Every result has `record` and `to_dict()`, and shows its answer "
        "in Jupyter."
    )
    yield "## Functions"
    for name, function in functions.items():
        yield from (f"### {name}", f"    hp.{name}{_signature(function)}", *_docstring(function))
        returned = inspect.signature(function).return_annotation
        returned = getattr(sys.modules[function.__module__], returned, None) if isinstance(returned, str) else returned
        if getattr(returned, "__name__", "") in MEMBERS:
            classes.setdefault(returned.__name__, returned)
            yield f"It returns [`{returned.__name__}`](#class-{returned.__name__.lower()})."
    yield from ("### models", "`hp.models()` is the zoo by name, and `hp.models(name)` one `Model`.")
    yield from ("### math", "`hp.math` is `pytensor.tensor`, for use inside a model.")
    yield "## Classes"
    for name in MEMBERS:
        yield from _class(name, classes.pop(name))
    errors = {name: each for name, each in classes.items() if inspect.isclass(each)}
    yield "## Priors"
    families = ", ".join(f"`{name}`" for name in classes if name not in errors)
    yield f"These are the [families](models.md#priors): {families}."
    yield "## Errors"
    yield "\n".join(f"- `{name}`: {each.__doc__}" for name, each in errors.items())


def _class(name: str, kind: type) -> Iterator[str]:
    yield from (f"### Class {name}", *_docstring(kind))
    described, plain = [], []
    for member in [*MEMBERS[name].split(), *(each for each in dir(kind) if each.startswith("plot_"))]:
        found = inspect.getattr_static(kind, member, None)
        assert found is not None or member in getattr(kind, "__dataclass_fields__", ()), f"{name} has no {member}"
        call = member + (
            _signature(found).replace("self, ", "").replace("self", "") if inspect.isfunction(found) else ""
        )
        is_code = inspect.isfunction(found) or hasattr(found, "fget") or hasattr(found, "func")
        if not inspect.isfunction(found) and re.search(rf"`{member}`|\b{member}(, \w+)* : ", kind.__doc__ or ""):
            continue
        if text := is_code and inspect.getdoc(found):
            described.append(f"- `{call}`: {' '.join(text.partition(chr(10) * 2)[0].split())}")
        else:
            plain.append(f"`{call}`")
    yield from filter(None, ["\n".join(described), plain and f"It also has {', '.join(plain)}."])


def _signature(function: Any) -> str:
    """Without annotations, which an editor shows."""
    own = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in own.parameters.values()]
    return str(own.replace(parameters=bare, return_annotation=own.empty))


def _docstring(thing: Any) -> Iterator[str]:
    """Its paragraphs. NumPy's lists of parameters and attributes become Markdown's."""
    text = inspect.cleandoc(thing.__doc__ or "")
    for paragraph in [] if text.startswith(f"{thing.__name__}(") else filter(None, text.split("\n\n")):
        if not (found := re.match(r"\w+\n-+\n", paragraph)):
            yield paragraph
            continue
        entries = (" ".join(each.split()).partition(" : ") for each in re.split(r"\n(?=\S)", paragraph[found.end() :]))
        yield "\n".join(f"- `{names.replace(', ', '`, `')}`: {meaning}" for names, _, meaning in entries)


def pages() -> dict[str, str]:
    made = {"commands.md": commands_page(), "python.md": python_page()}
    return {name: "\n\n".join([MARK, *blocks]) + "\n" for name, blocks in made.items()}


if __name__ == "__main__":
    for name, text in pages().items():
        (DOCS / name).write_text(text, "utf-8")
