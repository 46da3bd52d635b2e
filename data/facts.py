"""An event's format, length and rules as they are stated: by the user, by the file, or by the catalogue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from halfpoint.data.basis import CATALOGUE, FILE, GIVEN, Sources, Stated
from halfpoint.data.catalogue.editions import Edition
from halfpoint.data.catalogue.rules_file import is_preset
from halfpoint.data.formats.table import format_of
from halfpoint.data.rules import Rules
from halfpoint.data.shape import Shape
from halfpoint.system.errors import InputError

type Options = Mapping[str, Any]  # under the names of the arguments of `load`


@dataclass(frozen=True)
class Facts:
    shape: Shape
    rules: Rules
    sources: Sources  # of those that anything states


def stated_facts(given: Options, in_file: Options, edition: Edition | None) -> Facts:
    """Of each fact, the first source that has it. A preset is general, so a file's own header comes before it."""
    own_rules: Rules | None = given.get("rules")
    shapes = [Stated(shape_in(given), GIVEN), Stated(shape_in(in_file), FILE)]
    if own_rules:
        shapes.insert(2 if is_preset(own_rules) else 1, Stated(own_rules.shape, GIVEN))
    if edition:
        shapes.append(Stated(edition.shape, CATALOGUE))
    shape, sources = _merged(shapes)

    all_rules = ((own_rules, GIVEN), (in_file.get("rules"), FILE), (edition and edition.rules, CATALOGUE))
    rules, source = next(((rules, source) for rules, source in all_rules if rules), (Rules(), ""))
    return Facts(shape, rules, sources | ({"rules": source} if source else {}))


def shape_in(options: Options) -> Shape:
    """It refuses a format that it doesn't know."""
    parts = {key: options[key] for key in ("format", "rounds", "rounds_a_pairing") if key in options}
    if isinstance(lengths := options.get("match_games"), list | tuple):
        if not lengths:
            raise InputError("match_games must have a length for each stage.")
        parts |= {"stage_games": tuple(lengths)} if len(lengths) > 1 else {"match_games": lengths[0]}
    elif lengths is not None:
        parts["match_games"] = lengths
    format_of(shape := Shape(**parts))
    return shape


def _merged(shapes: Sequence[Stated[Shape]]) -> tuple[Shape, dict[str, str]]:
    """A length holds only for the format that it was stated with."""
    unstated, parts, sources = Shape(), dict[str, Any](), dict[str, str]()
    for shape, source in shapes:
        if shape.format not in (None, parts.get("format", shape.format)):
            continue
        has_lengths = bool(parts.keys() & {"match_games", "stage_games"})
        for name in (each.name for each in fields(Shape)):
            if getattr(shape, name) != getattr(unstated, name) and not (has_lengths and name.endswith("_games")):
                parts.setdefault(name, getattr(shape, name))
                sources.setdefault(name, source)
    return Shape(**parts), {fact: sources[fact] for fact in ("format", "rounds") if fact in sources}
