"""Which format some games have, and whether they are one event's at all. What they leave open is asked."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from halfpoint.data import limits
from halfpoint.data.basis import ask
from halfpoint.data.cleaning.extra_games import points_in_units
from halfpoint.data.cleaning.selection import ask_which_group
from halfpoint.data.cleaning.statuses import describe
from halfpoint.data.formats.format import Evidence, Reading
from halfpoint.data.formats.table import FORMATS, ask_for_a_format, format_of
from halfpoint.data.formats.teams.recognise import are_between_teams
from halfpoint.data.games import PAIR, SCORING, by_pair, count_pairs, pairings, players_in, seat_numbers, text_in
from halfpoint.data.reading.columns import each_value
from halfpoint.data.results import DRAW
from halfpoint.data.rules import Scoring, Shape, cycle_length
from halfpoint.data.speeds import CLASSICAL, speed_in_words, speeds_of
from halfpoint.system.errors import InputError, listing, plural

_AS_PHASES = """

For the whole event, give --rules such as gct-rapid-blitz. Or fill this in, and give it as event.toml with the games:

[[phase]]
name = "First"
format = "round-robin"
speed = "rapid"
rounds = 9
weight = 1     # in the total. Or else qualify = 4, if only so many go on
[[phase]]
name = "Second"
format = "double-round-robin"
speed = "blitz"\
"""
_FEWEST_LEAVERS = 1 / 3  # of the field


def recognise_untidied(games: pd.DataFrame, stated: Shape, reading: Reading) -> Shape:
    """Recognise a team event or a knockout, whose games have to be tidied in their own ways."""
    if reading.is_collection:
        return stated
    if are_between_teams(games, reading):
        return Shape(stated.format, stated.rounds, teams=True)
    players = len(players_in(games))
    if stated.format or players <= 3 or count_pairs(games) > players + 1:  # each match of a knockout puts one out
        return stated
    from halfpoint.data.formats.knockout.recognise import is_knockout

    return replace(stated, format="knockout") if is_knockout(games, stated, reading.rules) else stated


def settle(stated: Shape, evidence: Evidence, reading: Reading) -> Shape:
    """Fill in what `stated` leaves open, where the games allow one reading only."""
    if evidence.players > limits.MOST_PLAYERS:
        if stated.format:
            raise InputError(f"An event can have up to {limits.MOST_PLAYERS:,} players, not {evidence.players:,}.")
        return stated
    if _ask_about_the_field(stated, evidence, reading):
        return Shape()  # so that no game is added

    shape, may_be_one_event = stated, not reading.is_collection or evidence.players <= 2
    if not (stated.format or stated.teams) and may_be_one_event and not reading.has_gaps:
        answers = (each.recognise(evidence, stated.rounds) for each in FORMATS.values())
        shape = next(filter(None, answers), Shape(None, stated.rounds))
    if not (shape.format or shape.teams or reading.is_collection):
        byes = " In a Swiss, the odd one out of each round would have a bye's point." * (evidence.players % 2)
        subject = "These games" if len(evidence.games) else "These entries"
        ask("format", ask_for_a_format(subject, evidence.players) + byes)
    return format_of(shape).settle(shape, evidence)


def _ask_about_the_field(stated: Shape, evidence: Evidence, reading: Reading) -> bool:
    """Ask, and return True, if the games are of groups that never meet, or of a field cut down for another phase."""
    own = format_of(stated)
    if reading.is_collection or reading.has_gaps or stated.teams or own.playoffs_in_rounds:
        return False
    has_rounds_for_all = own.all_play_all and stated.rounds and not stated.rounds % cycle_length(evidence.players)
    is_one_group = reading.is_one_group or has_rounds_for_all
    if not is_one_group and ask_which_group(evidence.games, own.opponents_in_a_group):
        return True
    is_known_to_go_on = stated.format and evidence.last_round <= (stated.rounds or 0)
    return not is_known_to_go_on and _ask_about_a_smaller_field(evidence.games, bool(stated.format))


def ask_about_two_speeds(games: pd.DataFrame) -> None:
    """Ask if whole rounds are faster than others, by their clocks or their Event tags."""
    games = pairings(games)
    tags = text_in(games, "event")
    by_tag = each_value(tags, lambda tag: tag and (speed_in_words(tag) or CLASSICAL))
    for speeds in (*(speeds for _, speeds in speeds_of(games)), by_tag):
        if len(set(speeds.unique().tolist()) - {""}) < 2:
            continue
        rounds = games["round"] if games["round"].notna().all() else speeds
        by_round = speeds.groupby(rounds).agg(["first", "nunique", "size"])
        whole = (
            by_round[(by_round["nunique"] == 1) & (by_round["first"] != "")].groupby("first", sort=False)["size"].sum()
        )
        if (whole > 1).sum() > 1:
            parts = listing(plural(count, f"{speed} game") for speed, count in whole.items())
            ask(
                "phases",
                f"These games are in parts: {parts}. "
                "How do the parts score? Take one part with --event or --keep. If every game counts alike, give "
                f"--speed and --rounds.{_AS_PHASES}",
            )
            return


def ask_about_an_uneven_playoff(games: pd.DataFrame, scoring: Scoring) -> None:
    """Ask if a play-off is between players who are not level, since the table then qualified them for a phase."""
    if not (is_playoff := games["status"] == "playoff").any():
        return
    playoff, main = games[is_playoff], games[games["status"].isin(SCORING)]
    armageddons = games[games["status"] == "armageddon"]
    if scoring.armageddon and len(armageddons) < (main["result"] == DRAW).sum():
        return
    points = points_in_units(main, armageddons, scoring)
    uneven = playoff[playoff["white"].map(points).fillna(0) != playoff["black"].map(points).fillna(0)]
    if len(uneven) and len(players_in(main)) > 2:
        ask(
            "phases",
            f"{describe(uneven.iloc[0])} is no play-off of a tie, since they are not level on points. So the table "
            "leads on to another phase. For the table alone, leave out the later games. "
            f"If they are level, check the games and --rules.{_AS_PHASES}",
        )


def _ask_about_a_smaller_field(games: pd.DataFrame, has_format: bool) -> bool:
    """Ask, and return True, if much of the field stops after one round, and the rest play matches or more rounds."""
    games = pairings(games)
    if games.empty or games["round"].hasnans:
        return False
    who, names = seat_numbers(games)
    last_rounds = np.zeros(len(names), int)
    np.maximum.at(last_rounds, who, np.tile(games["round"].to_numpy(int), 2))
    stops = Counter(last_rounds[last_rounds < last_rounds.max()].tolist())
    number, leavers = stops.most_common(1)[0] if stops else (0, 0)
    if leavers < max(2, _FEWEST_LEAVERS * len(names)) or number < 3:
        return False
    later = by_pair(games[games["round"] > number])
    if later.duplicated(PAIR).any() or (later["round"].nunique() > 1 and not has_format):
        ask(
            ("phases", "format", "rounds"),
            f"After round {number}, only {len(players_in(later)):,} of the {len(names):,} players go on. "
            "For the first phase alone, leave out the later games. If the others have those rounds "
            f"still to play, give --format and --rounds.{_AS_PHASES}",
        )
        return True
    return False
