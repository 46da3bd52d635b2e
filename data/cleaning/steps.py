"""From typed rows to one event's games: every step, in order. Each has one rule, and says what it did."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd

from halfpoint.data.cleaning import (
    brackets,
    chapters,
    events,
    extra_games,
    moves,
    names,
    overlaps,
    placeholders,
    rounds,
    statuses,
)
from halfpoint.data.reading.columns import refuse
from halfpoint.data.reading.description import Description
from halfpoint.data.reading.nobody import is_surely_nobody


@dataclass(frozen=True, eq=False)
class Chosen:
    games: pd.DataFrame
    name: str
    described: Description  # without any dummy among its entrants
    online: bool  # whether the games are between accounts on a server


def one_events_games(
    rows: pd.DataFrame, described: Description, wanted: str | None, aliases: Mapping[str, str], notices: list[str]
) -> Chosen:
    """Which rows are games, which of those are the event's, and who played them."""
    if events.is_online(rows):
        games, name = events.choose_event(placeholders.only_games(rows, (), notices), wanted, True, notices)
        games = _with_aliases(statuses.with_status(games, notices), described.aliases, aliases, notices)
        return Chosen(games, name, described, online=True)

    rows = rounds.with_rounds_filled_down(rows, notices)
    rows = rounds.with_rounds_from_tags(rows, notices)
    known = [*(entrant.name for entrant in described.entrants), *described.aliases, *aliases]
    rows = brackets.without_numbers_after_names(rows, known, notices)

    to_nobody = {alias: name for alias, name in {**described.aliases, **aliases}.items() if is_surely_nobody(name)}
    rows = names.with_aliases(rows, to_nobody, notices, strict=False)
    people = [entrant.name for entrant in described.entrants if entrant.rating or described.lists_only_people]
    nobody = placeholders.find_placeholders(rows, people, notices)
    described = replace(described, entrants=tuple(one for one in described.entrants if one.name not in nobody))
    games = placeholders.only_games(rows, nobody, notices)
    games = chapters.without_chapters(games, notices)

    games = events.with_extra_games_labelled(games)
    games, name = events.choose_event(games, wanted, False, notices)
    games = statuses.with_status(games, notices)

    aliases = {alias: name for alias, name in aliases.items() if alias not in to_nobody}
    games = _with_aliases(games, described.aliases, aliases, notices)
    games = _with_one_name_each(games, described, aliases, notices)
    return Chosen(games, name, described, online=False)


def in_their_places(games: pd.DataFrame, has_armageddons: bool, is_one_event: bool, notices: list[str]) -> pd.DataFrame:
    """Which round each game is in, and which games only decide ties."""
    games = extra_games.mark_labelled_games(games)
    if not is_one_event:
        return games
    games = overlaps.without_overlaps(games, notices)
    games = rounds.with_far_round_mended(games, notices)
    if not rounds.seats_taken_twice(games):
        return extra_games.mark_armageddons(games, has_armageddons, notices)
    games = moves.with_games_told_apart(games)
    games = rounds.without_a_constant_round(games, notices)
    games = extra_games.mark_armageddons(games, has_armageddons, notices)
    games = rounds.with_rounds_mended(games, notices)
    return extra_games.mark_renumbered_playoff(games)


def _with_aliases(
    games: pd.DataFrame, of_the_file: Mapping[str, str], given: Mapping[str, str], notices: list[str]
) -> pd.DataFrame:
    games = names.with_aliases(games, of_the_file, notices, strict=False)
    return names.with_aliases(games, given, notices, strict=True)


def _with_one_name_each(
    games: pd.DataFrame, described: Description, aliases: Mapping[str, str], notices: list[str]
) -> pd.DataFrame:
    chosen_spellings = dict.fromkeys([*described.aliases.values(), *aliases.values()], "")
    fide_ids = {entrant.name: str(entrant.fide_id) for entrant in described.entrants}
    games = names.merge_names(games, chosen_spellings | fide_ids, notices)
    refuse(
        games, games["white"] == games["black"], lambda game: f"{game['white']} is both White and Black", "Correct it."
    )
    return games
