"""From whatever the user named to one table of text, and a description of the event."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Protocol, runtime_checkable

import pandas as pd

from halfpoint.data.reading.columns import from_dataframe
from halfpoint.data.reading.description import Description, Entrant
from halfpoint.data.reading.headers import REQUIRED, missing_columns, with_columns
from halfpoint.data.reading.paths import files_in, is_own_table, may_hold_games, read_path, together
from halfpoint.data.reading.readers import holds_games
from halfpoint.data.reading.settings import read_toml
from halfpoint.data.sources.builtin import BUILT_IN
from halfpoint.system.errors import InputError, listing

_SAY_WHICH = 'Say which they are, as in columns={"white": "Home", "black": "Away", "result": "Score"}.'
_OF_AN_EVENT = {"games", "players", "squads"}

type Source = str | os.PathLike[str] | pd.DataFrame


@dataclass(frozen=True, eq=False)
class Gathered:
    rows: pd.DataFrame
    described: Description
    label: str  # for messages, and for an event that has no name
    files: tuple[Path, ...]
    fetched: "tuple[Fetched, ...]" = ()  # for the phases, which name their own sources


@runtime_checkable
class Fetched(Protocol):
    """Games that have already come from an address, such as a broadcast that is being followed."""

    @property
    def address(self) -> str: ...

    def tables(self) -> list[pd.DataFrame]: ...


def gather(given: Sequence[Source | Fetched | Description], columns: Mapping[str, str | int] | None = None) -> Gathered:
    """Read every source, and whatever an event file among them names. A `Description` stands for such a file."""
    fetched = {each.address: each for each in given if isinstance(each, Fetched)}
    named = [each for each in given if not isinstance(each, Fetched | Description)]
    described, sources = _with_event_file(named)
    for stated in (each for each in given if isinstance(each, Description)):
        described, sources = stated, [*stated.games, *sources]
    with with_columns({**described.options.get("columns", {}), **(columns or {})} if sources else {}):
        tables = [table for source in sources or [pd.DataFrame(columns=REQUIRED)] for table in _read(source, fetched)]
    if not tables:
        raise InputError(f"{listing(sources)} holds a result that halfpoint saved, not games.")
    headers = [header for table in tables if (header := table.attrs.pop("described", None))]
    files = _files([*named, *sources, _rules_file(described)])
    return Gathered(
        together(tables, _label(sources)),
        _with_header(described, headers),
        _label(sources),
        files,
        (*fetched.values(),),
    )


def addresses_in(sources: Sequence[str]) -> list[str]:
    """The web addresses that reading these sources would ask for."""
    described, others = _with_event_file(sources)
    return list(filter(_is_address, dict.fromkeys(map(str, [*described.all_games, *others]))))


def files_behind(name: str) -> tuple[Path, ...]:
    """Each file that a source may stand for: itself, those that an event file names, or those in and below a folder."""
    path = Path(name).expanduser()
    if os.path.isdir(path):  # noqa: PTH112 (never raises)
        within = (each for each in path.glob("[!.]*") if each.suffix == ".toml" or _is_inner_folder(each))
        return *_files([path]), *(file for each in within for file in files_behind(str(each)))
    if path.suffix.lower() == ".toml" and path.is_file() and _is_an_event_file(path):
        described = _read_event_file(path)
        return path, *_files([*described.all_games, _rules_file(described)])
    return (path,)


def _is_address(source: str) -> bool:
    return bool(re.match(r"(?i)https?://|(?:www\.)?lichess\.org/", source.strip()))


def _read_event_file(path: Path) -> Description:
    from halfpoint.data.sources.event_file import read_event_file

    return read_event_file(path)


def _is_inner_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _is_an_event_file(path: Path) -> bool:
    """Rules and priors may lie beside the event files."""
    table = read_toml(path)
    phases = table["phase"] if isinstance(table.get("phase"), list) else []
    return any(isinstance(each, dict) and each.keys() & _OF_AN_EVENT for each in (table, *phases))


def _rules_file(described: Description) -> Path | None:
    return getattr(described.options.get("rules"), "file", None)


def events_in(folder: Path) -> Iterator[Path]:
    """Each event's file, here and in the folders within. An event file stands for the files of games that it names."""
    event_files = list(filter(_is_an_event_file, sorted(folder.glob("*.toml"))))
    named = {Path(games).resolve() for file in event_files for games in _read_event_file(file).all_games}
    yield from event_files
    yield from (file for file in files_in(folder) if holds_games(file.name) and file.resolve() not in named)
    for inner in sorted(folder.glob("[!.]*/")):
        if inner.resolve() not in named:
            yield from events_in(inner)


def _with_event_file(named: Sequence[Source]) -> tuple[Description, list[Source]]:
    """What an event file among the sources says, and all the sources of games."""
    for source in named:
        if not isinstance(source, str | os.PathLike | pd.DataFrame):
            raise InputError(f"Games come from a name, a path, a URL or a DataFrame, not from {type(source).__name__}.")
    names = ["" if isinstance(source, pd.DataFrame) else str(source) for source in named]
    event_files = [name for name in names if name.lower().endswith(".toml")]
    others = [source for source, name in zip(named, names, strict=True) if name not in event_files]
    if len(event_files) > 1:
        raise InputError("Give one event file at most.")
    if not event_files:
        return Description(), others
    described = _read_event_file(Path(event_files[0]).expanduser())
    return described, [*described.games, *others]


def _read(source: Source, fetched: Mapping[str, Fetched]) -> list[pd.DataFrame]:
    if isinstance(source, pd.DataFrame):
        from halfpoint.data.reading.tables.layouts import column_names, in_the_usual_layout

        table = in_the_usual_layout(from_dataframe(source, column_names(list(map(str, source)), (), "The DataFrame")))
        if missing := missing_columns(table.columns):
            raise InputError(
                f"The DataFrame has no column for: {listing(missing)}. It has: {listing(source)}. {_SAY_WHICH}"
            )
        return [table]
    if isinstance(source, str) and source in BUILT_IN:
        return [BUILT_IN[source]()]
    if str(source) in fetched:
        return fetched[str(source)].tables()
    if _is_address(str(source)):
        from halfpoint.data.sources.addresses import read_address

        return read_address(str(source))
    if os.path.exists(path := Path(source).expanduser()) and str(source):  # noqa: PTH110 (never raises)
        return read_path(path, str(source))
    raise InputError(f"There is no file {source}. The built-in data sets are {listing(BUILT_IN)}.")


def _with_header(described: Description, headers: Sequence[Description]) -> Description:
    """With whatever TRF files or a crosstable add, if they are all of one event. The event file has the last word."""
    if len({header.name for header in headers}) != 1:
        return described
    latest, stated = headers[-1], {entrant.name: entrant for entrant in described.entrants}
    only_amends = stated.keys() < {entrant.name for entrant in latest.entrants} or not stated
    return replace(
        described,
        entrants=tuple(_amended(one, stated.get(one.name, one)) for one in latest.entrants)
        if only_amends
        else described.entrants,
        header=latest.header,
        title=latest.name,
        numbered=latest.numbered and only_amends,
        white_first=latest.white_first,
        began=described.began or latest.began,
        clock=latest.clock,
        squads=replace(
            described.squads if described.squads.members else latest.squads,
            fixtures=(*latest.squads.fixtures, *described.squads.fixtures),
            adjustments=latest.squads.adjustments,
        ),
        teams=latest.teams if described.teams is None else described.teams,
        unranked=latest.unranked,
        lists_only_people=not only_amends,
    )


def _amended(listed: Entrant, stated: Entrant) -> Entrant:
    return replace(listed, **{key: value for key, value in asdict(stated).items() if value})


def _files(sources: Iterable[object]) -> tuple[Path, ...]:
    paths = [Path(source).expanduser().absolute() for source in sources if isinstance(source, str | os.PathLike)]
    files = [file for path in paths for file in (may_hold_games(path) if os.path.isdir(path) else [path])]  # noqa: PTH112
    return tuple(file for file in dict.fromkeys(files) if os.path.isfile(file) and not is_own_table(file))  # noqa: PTH113


def _label(sources: Sequence[Source]) -> str:
    if len(sources) != 1 or isinstance(sources[0], pd.DataFrame):
        return "Games"
    if not _is_address(str(sources[0])):
        return Path(sources[0]).name
    from halfpoint.data.sources.download import without_secrets

    return without_secrets(str(sources[0]))
