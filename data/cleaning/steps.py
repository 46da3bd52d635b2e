"""From typed rows to one event's games: every step, in order. Each has one rule, and says what it did."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd

from halfpoint.data.cleaning import (
    byes,
    events,
    extra_games,
    names,
    placeholders,
    ratings,
    repeats,
    rounds,
    statuses,
    tags,
)
from halfpoint.data.reading.cells import is_surely_a_bye
from halfpoint.data.reading.columns import refuse
from halfpoint.data.reading.description import Description


@dataclass(frozen=True, eq=False)
class EventGames:
    """One event's games, with one name for each player."""

    games: pd.DataFrame
    name: str  # by their Event tags, or ""
    described: Description  # without any dummy among its entrants
    online: bool  # whether the games are between accounts on a server


def one_events_games(
    rows: pd.DataFrame, described: Description, wanted: str | None, aliases: Mapping[str, str]
) -> EventGames:
    """Find which rows are games, which of those are the event's, and who played them."""
    if events.is_online(rows):
        games, name = events.choose_event(byes.only_games(rows, ()), wanted, online=True)
        games = _with_aliases(statuses.with_status(games), described.aliases, aliases)
        return EventGames(games, name, described, online=True)

    rows = rounds.with_rounds_filled_down(rows)
    rows = rounds.with_rounds_from_tags(rows)

    known = [*(entrant.name for entrant in described.entrants), *described.aliases, *aliases]
    rows = names.without_numbers_after_names(rows, known)

    rows, described = byes.with_matches_listed(byes.with_byes_spelt_out(rows), described)
    bye_aliases = {alias: name for alias, name in {**described.aliases, **aliases}.items() if is_surely_a_bye(name)}
    rows = names.with_aliases(rows, bye_aliases, strict=False)
    people = [entrant.name for entrant in described.entrants if entrant.rating or described.lists_only_people]
    dummies = placeholders.find_placeholders(rows, people)
    described = described.without(dummies)
    games = byes.only_games(rows, dummies)
    games = placeholders.without_chapters(games)

    games = events.with_extra_games_labelled(games)
    if wanted != events.EVERY_EVENT:
        games = tags.with_stages_as_rounds(tags.without_own_teams(games))
    games, name = events.choose_event(games, wanted, online=False)
    games = statuses.with_status(statuses.with_moves_counted(games))

    aliases = {alias: name for alias, name in aliases.items() if alias not in bye_aliases}
    of_the_list = {one.name: aliases[one.name] for one in described.entrants if one.name in aliases}
    described = replace(
        described.renamed({**described.aliases, **aliases}), aliases={**described.aliases, **of_the_list}
    )
    aliases = {alias: name for alias, name in aliases.items() if alias not in of_the_list}
    games = _with_aliases(games, described.aliases, aliases)
    games = _with_one_name_each(games, described, aliases)
    return EventGames(games, name, described, online=False)


def in_their_places(games: pd.DataFrame, has_armageddons: bool, is_one_event: bool) -> pd.DataFrame:
    """Find which round each game is in, and which games only decide ties."""
    games = extra_games.mark_labelled_games(games)
    if not is_one_event:
        return games
    games = repeats.without_overlaps(games)
    games = rounds.with_far_round_mended(games)
    if not rounds.seats_taken_twice(games):
        return extra_games.mark_armageddons(games, has_armageddons)

    games = repeats.with_games_told_apart(games)
    games = rounds.without_a_constant_round(games)
    games = extra_games.mark_armageddons(games, has_armageddons)
    games = rounds.with_rounds_mended(games)
    return extra_games.mark_renumbered_playoff(games)


def with_ratings_checked(games: pd.DataFrame, online: bool, is_one_event: bool) -> pd.DataFrame:
    """Give each game the ratings from before it, refuse any that can't be one, and name any that go unread."""
    if online:
        games = ratings.with_ratings_before_each_game(games)
    games = ratings.without_impossible(games, is_one_event)
    ratings.report_unread(games)
    return games


def _with_aliases(games: pd.DataFrame, of_the_file: Mapping[str, str], given: Mapping[str, str]) -> pd.DataFrame:
    games = names.with_aliases(games, of_the_file, strict=False)
    return names.with_aliases(games, given, strict=True)


def _with_one_name_each(games: pd.DataFrame, described: Description, aliases: Mapping[str, str]) -> pd.DataFrame:
    chosen_spellings = dict.fromkeys([*described.aliases.values(), *aliases.values()], "")
    fide_ids = {entrant.name: str(entrant.fide_id) for entrant in described.entrants}
    games = names.merge_names(games, chosen_spellings | fide_ids)
    refuse(
        games, games["white"] == games["black"], lambda game: f"{game['white']} is both White and Black", "Correct it."
    )
    return games
