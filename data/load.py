"""`load`: from whatever the user has to an `Event`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from halfpoint.data.bulletin import Seeding
from halfpoint.data.cleaning import selection
from halfpoint.data.cleaning.events import EVERY_EVENT, choose_event, is_online
from halfpoint.data.cleaning.extra_games import mark_extra_games, mark_surplus_games, with_playoff_in_order
from halfpoint.data.cleaning.names import merge_names, with_aliases
from halfpoint.data.cleaning.ratings import checked_ratings
from halfpoint.data.cleaning.repeats import without_repeats
from halfpoint.data.cleaning.spelling import find_player
from halfpoint.data.cleaning.statuses import only_games, with_status
from halfpoint.data.event import Event
from halfpoint.data.formats.bracket import with_bracket
from halfpoint.data.formats.knockout import as_stages, is_knockout, numbered_games
from halfpoint.data.formats.mini_matches import mini_matches
from halfpoint.data.formats.teams import is_team_event
from halfpoint.data.formats.withdrawals import Withdrawals
from halfpoint.data.reading.columns import from_dataframe, place, typed
from halfpoint.data.reading.headers import REQUIRED, missing_columns
from halfpoint.data.reading.paths import files_in, read_path, together
from halfpoint.data.rules import Rules, find_rules
from halfpoint.data.shape import Shape, settle
from halfpoint.data.sources.addresses import is_address, read_address
from halfpoint.data.sources.builtin import BUILT_IN
from halfpoint.data.sources.download import shown
from halfpoint.data.sources.event_file import EventFile, read_event_file
from halfpoint.system.errors import InputError, listing
from halfpoint.system.provenance import is_own_table

type Source = str | os.PathLike[str] | pd.DataFrame


def load(
    source: Source | Sequence[Source],
    *,
    event: str | None = None,
    keep: Mapping[str, Any] | None = None,
    format: str | None = None,
    rounds: int | None = None,
    rules: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    aliases: Mapping[str, str] | None = None,
    withdrawal: str | None = None,
    withdrawn: Iterable[str] = (),
) -> Event:
    """Read games. All that is merged, dropped or assumed on the way is listed in the event's `notices`.

    Parameters
    ----------
    source : a built-in name, a file, a folder, a URL, an event's TOML file or a DataFrame; or a list of them.
    event : which event to take from a file of several, by any unambiguous part of its name; `"*"` for all.
    keep : the values to keep in some columns, such as `{"victory_status": ["mate", "draw"]}`.
    format, rounds : the event's shape, where the games don't settle it.
    rules : a preset's name, a TOML file, or a dict of the same form.
    aliases : other spellings, each with the name that it stands for.
    withdrawal : `"fide"` (the default), `"annul"`, `"forfeit"` or `"ignore"`.
    withdrawn : players who have left, though the games don't show it yet.
    """
    named = list(source) if isinstance(source, list | tuple) else [source]
    described, sources = _described(named)
    notices: list[str] = []
    games, described = _read(sources, described, notices)
    given = {"event": event, "format": format, "rounds": rounds, "rules": rules, "withdrawal": withdrawal}
    options = {**described.options, **{key: value for key, value in given.items() if value is not None}}
    in_force = find_rules(options.get("rules", Rules()))
    # A length that the rules give holds only for the format that they give.
    default = in_force.shape
    if default.format and options.get("format", default.format) != default.format:
        default = Shape()
    stated = replace(default, **{key: options[key] for key in ("format", "rounds") if key in options})

    games = typed(games, notices)
    online = is_online(games)
    games, name = choose_event(only_games(games, online, notices), options.get("event"), online, notices)
    if games.empty and not described.entrants and not described.bracket:
        raise InputError(f"{_label(sources)} holds no games between two named players.")
    games = with_aliases(with_status(games, notices), described.aliases, False, notices)
    games = with_aliases(games, aliases or {}, True, notices)
    collection = online or options.get("event") == EVERY_EVENT
    if not online:
        kept = dict.fromkeys([*described.aliases.values(), *(aliases or {}).values()], "")
        games = merge_names(
            games, kept | {entrant.name: str(entrant.fide_id) for entrant in described.entrants}, notices
        )
        if (alone := games["white"] == games["black"]).any():
            game = games.loc[alone.idxmax()]
            raise InputError(f"{place(game)}: {game['white']} is both White and Black.")
        games = mark_extra_games(games, in_force.scoring.armageddon, notices)
    if not collection:
        stated = _recognised(stated, games, in_force, notices)
    if stated.format == "knockout":
        games = without_repeats(numbered_games(games), False, True, notices)
        games, stated = as_stages(games, stated, len(_roster(games, described)), notices)
    else:
        games = games if collection or games.empty else mark_surplus_games(games, stated)
        games = with_playoff_in_order(without_repeats(games, collection, False, notices))
    if not collection:
        games = checked_ratings(games, notices)
    if keep:
        before, games = len(games), selection.keep(games, keep)
        notices.append(
            f"--keep left out {before - len(games):,} of {before:,} games, as if they had never been played."
        )

    players = _roster(games, described)
    shape = (
        stated
        if stated.teams or (collection and len(players) > 2 and not stated.format)
        else settle(stated, games, len(players), notices)
    )
    seeding = Seeding(described.numbered, described.white_first)
    if shape.format == "knockout":
        seeding = with_bracket(games, players, shape, in_force, described, notices)
    left = [*options.get("withdrawn", ()), *([withdrawn] if isinstance(withdrawn, str) else withdrawn)]
    if options.get("withdrawal") == "annul" and shape.format in ("swiss", "knockout"):
        raise InputError("In a Swiss or a knockout, the results of a player who leaves can't be annulled.")
    return Event(
        described.name or name or _label(sources),
        players,
        games.drop(columns=[name for name in games if name.startswith("_") and name != "_part"]).reset_index(drop=True),
        shape,
        tuple(notices),
        {entrant.name: entrant.rating for entrant in described.entrants if entrant.rating},
        in_force,
        Withdrawals(options.get("withdrawal", "fide"), tuple(find_player(text, players) for text in left)),
        {entrant.name: entrant.rapid_rating for entrant in described.entrants if entrant.rapid_rating},
        seeding,
        _files([*named, *sources, in_force.file, getattr(described.options.get("rules"), "file", None)]),
    )


def as_event(games: Any) -> Event:
    return games if isinstance(games, Event) else load(games)


def addresses_in(sources: list[str]) -> list[str]:
    """The web addresses that reading these sources would ask for."""
    return [source for source in _described(sources)[1] if is_address(source)]


def _described(sources: list[Any]) -> tuple[EventFile, list[Any]]:
    """What an event file among the sources says, and all the sources of games."""
    for source in sources:
        if not isinstance(source, str | os.PathLike | pd.DataFrame):
            raise InputError(f"Games come from a name, a path, a URL or a DataFrame, not from {type(source).__name__}.")
    names = ["" if isinstance(source, pd.DataFrame) else str(source) for source in sources]
    files = [at for at, name in enumerate(names) if name.lower().endswith(".toml")]
    if len(files) > 1:
        raise InputError("Give one event file at most.")
    if not files:
        return EventFile(options={"rules": "candidates"} if names == ["candidates-2022"] else {}), sources
    described = read_event_file(Path(names[files[0]]).expanduser())
    return described, [*described.games, *sources[: files[0]], *sources[files[0] + 1 :]]


def _read(sources: list[Any], described: EventFile, notices: list[str]) -> tuple[pd.DataFrame, EventFile]:
    """The games as text, and the event's description with whatever a TRF file adds to it."""
    frames = []
    for source in sources or [pd.DataFrame(columns=REQUIRED)]:
        if isinstance(source, pd.DataFrame):
            frames.append(from_dataframe(source))
            if missing := missing_columns(frames[-1].columns):
                raise InputError(f"The DataFrame has no column for: {listing(missing)}. It has: {listing(source)}.")
        elif isinstance(source, str) and source in BUILT_IN:
            frames.append(BUILT_IN[source](notices))
        elif is_address(str(source)):
            frames += read_address(str(source), notices)
        elif os.path.exists(path := Path(source).expanduser()) and str(source):  # noqa: PTH110 (never raises)
            frames += read_path(path, str(source), notices)
        else:
            raise InputError(f"There is no file {source}. The built-in data sets are {listing(BUILT_IN)}.")
    if not frames:
        raise InputError(f"{listing(sources)} holds a result that halfpoint saved, not games.")
    found = [own for frame in frames if (own := frame.attrs.pop("described", None))]
    if len({own.name for own in found}) == 1:
        own = found[-1]
        described = replace(
            described,
            entrants=described.entrants or own.entrants,
            options={**own.options, **described.options},
            numbered=not described.entrants,
            white_first=own.white_first,
        )
    return together(frames, _label(sources)), described


def _recognised(stated: Shape, games: pd.DataFrame, rules: Rules, notices: list[str]) -> Shape:
    """Knockouts and team events are told apart early, since their records are cleaned in other ways."""
    if not stated.all_play_all and is_team_event(games):
        notices.append("This is a team event. Its games can be fitted, but teams are neither ranked nor forecast.")
        return Shape(teams=True)
    if not stated.format and is_knockout(games):
        with suppress(InputError):  # it only began like one
            mini_matches(*as_stages(numbered_games(games), stated, len(_roster(games, EventFile())), []), rules)
            notices.append("Read as a knockout. If it is not, give --format.")
            return replace(stated, format="knockout")
    return stated


def _files(sources: list[Any]) -> tuple[Path, ...]:
    paths = [Path(source).expanduser().absolute() for source in sources if isinstance(source, str | os.PathLike)]
    files = [file for path in paths for file in (files_in(path) if os.path.isdir(path) else [path])]  # noqa: PTH112
    return tuple(file for file in dict.fromkeys(files) if os.path.isfile(file) and not is_own_table(file))  # noqa: PTH113


def _label(sources: list[Any]) -> str:
    if len(sources) != 1 or isinstance(sources[0], pd.DataFrame):
        return "Games"
    return shown(str(sources[0])) if is_address(str(sources[0])) else Path(sources[0]).name


def _roster(games: pd.DataFrame, described: EventFile) -> tuple[str, ...]:
    """The event file's players; or else all who have a game, in order of appearance, and the bracket's others."""
    first = pd.concat([games["white"].drop_duplicates(), games["black"].drop_duplicates()]).sort_index(kind="stable")
    found = tuple(name for name in first.unique().tolist() if name)
    listed = tuple(entrant.name for entrant in described.entrants)
    if listed and (strangers := set(found) - set(listed)):
        raise InputError(
            f"The games have players that the {'TRF' if described.numbered else 'event'} file lacks: "
            f"{listing(sorted(strangers))}. Add them to its players, or give their spellings as aliases."
        )
    return listed or (*found, *dict.fromkeys(name for name in described.bracket if name and not _among(name, found)))


def _among(text: str, players: Sequence[str]) -> bool:
    try:
        return bool(find_player(text, players))
    except InputError:
        return False
