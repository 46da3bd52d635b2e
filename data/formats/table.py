"""The formats by name, and the questions that are put to each in turn."""

from collections.abc import Mapping

import pandas as pd

from halfpoint.data import limits
from halfpoint.data.basis import Question
from halfpoint.data.cleaning.groups import ask_which_group
from halfpoint.data.cleaning.phases import among_fewer_players
from halfpoint.data.formats.format import Evidence, Format, Reading
from halfpoint.data.formats.knockout import KNOCKOUT
from halfpoint.data.formats.match import MATCH
from halfpoint.data.formats.round_robin import DOUBLE_ROUND_ROBIN, ROUND_ROBIN
from halfpoint.data.formats.swiss import SWISS
from halfpoint.data.formats.teams.format import TEAM_LEAGUE, TEAM_SWISS
from halfpoint.data.shape import Shape, cycle_length
from halfpoint.system.errors import InputError, unknown

FORMATS: Mapping[str, Format] = {
    "round-robin": ROUND_ROBIN,
    "double-round-robin": DOUBLE_ROUND_ROBIN,
    "match": MATCH,
    "swiss": SWISS,
    "knockout": KNOCKOUT,
}
_UNSETTLED = Format()


def format_of(shape: Shape) -> Format:
    if shape.teams:
        return TEAM_SWISS if shape.format == "swiss" else TEAM_LEAGUE
    if shape.format is None:
        return _UNSETTLED
    if shape.format not in FORMATS:
        raise unknown("format", shape.format, FORMATS)
    return FORMATS[shape.format]


def recognise_untidied(games: pd.DataFrame, stated: Shape, reading: Reading) -> Shape:
    if reading.is_collection:
        return stated
    formats = (TEAM_LEAGUE, *(() if format_of(stated).all_play_all else FORMATS.values()))
    answers = (each.recognise_untidied(games, stated, reading) for each in formats)
    return next(filter(None, answers), stated)


def settle(stated: Shape, evidence: Evidence, reading: Reading) -> Shape:
    """Fill in what `stated` leaves open, where the games allow one reading only."""
    if evidence.players > limits.MOST_PLAYERS:
        if stated.format:
            raise InputError(f"An event can have up to {limits.MOST_PLAYERS:,} players, not {evidence.players:,}.")
        return stated
    if questions := _ask_if_one_field(stated, evidence, reading):
        reading.notices.extend(questions)
        return Shape()  # so that no game is added
    shape = stated
    is_unsettled, may_be_one_event = format_of(stated) is _UNSETTLED, not reading.is_collection or evidence.players <= 2
    if is_unsettled and may_be_one_event and not reading.has_gaps:
        answers = (each.recognise(evidence, stated.rounds, reading.notices) for each in FORMATS.values())
        shape = next(filter(None, answers), Shape(None, stated.rounds))
    if format_of(shape) is _UNSETTLED and not reading.is_collection:
        byes = " In a Swiss, the odd one out of each round would have a bye's point." * (evidence.players % 2)
        reading.notices.append(Question("format", ask_for_a_format("These games", evidence.players) + byes))
    return format_of(shape).settle(shape, evidence, reading.notices)


def ask_for_a_format(games: str, players: int) -> str:
    return (
        f"{games} ({players:,} players) don't settle what kind of event it is. "
        f"Say which with --format ({', '.join(FORMATS)}), or with --rules that set one."
    )


def _ask_if_one_field(stated: Shape, evidence: Evidence, reading: Reading) -> list[Question]:
    """Whether the games are of groups that never meet, or of a field that is cut down for another phase."""
    own = format_of(stated)
    if reading.is_collection or reading.has_gaps or stated.teams or own.playoffs_in_rounds:
        return []
    has_rounds_for_all = own.all_play_all and stated.rounds and not stated.rounds % cycle_length(evidence.players)
    is_one_group = reading.is_one_group or has_rounds_for_all
    groups = [] if is_one_group else list(ask_which_group(evidence.games, own.opponents_in_a_group))
    is_known_to_go_on = stated.format and evidence.last_round <= (stated.rounds or 0)
    return groups or ([] if is_known_to_go_on else list(among_fewer_players(evidence.games, bool(stated.format))))
