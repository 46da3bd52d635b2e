"""`--if "Caruana beats Nepo"`: a result in words, as the game that it would be."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce

import pandas as pd

from halfpoint.data.cleaning.spelling import find_player
from halfpoint.data.cleaning.statuses import describe, why_none_is_to_come
from halfpoint.data.event import Event
from halfpoint.data.formats.playoff import Verdict
from halfpoint.data.games import colours_swapped, games_between
from halfpoint.data.ledger import ledger
from halfpoint.data.phases.event import PhasedEvent
from halfpoint.data.results import DRAW, PENDING, RESULTS, VERB
from halfpoint.data.so_far.names import ASSUMED
from halfpoint.system.errors import InputError, plural
from halfpoint.system.notices import Notice, collecting, notify, remark
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.formats.teams.what_if import is_between_teams, teams_of, with_match_assumed

_SENTENCE = re.compile(
    rf"(?i)\s*(?P<first>.+?)\s+{VERB}\s+(?P<second>.+?)(?:\s+(?:with|as) (?P<colour>white|black))?"
    r"(?:\s+(?:in|on) (?:the |an? |their )?"
    r"(?:(?P<armageddon>armageddon)(?: game)?|(?P<playoff>play[- ]?offs?|tie[- ]?breaks?)(?P<one_game> game)?))?\s*"
)
_LONGEST_PLAYOFF = 50  # games

type InAll = Callable[[Event], Event]  # from one table, the whole event that it is a part of


@dataclass(frozen=True)
class _Assumption:
    text: str
    first: str
    second: str
    outcome: int  # for the first: 0 a win, 1 a draw, 2 a loss
    colour: str  # the first's, or ""

    @property
    def seats(self) -> list[str]:
        return [self.second, self.first] if self.colour == "black" else [self.first, self.second]

    def result(self, white: str) -> str:
        return RESULTS[self.outcome if white == self.first else 2 - self.outcome]


def assuming(event: Event, results: Sequence[str]) -> Event:
    """The event with results such as "Caruana beats Nepo" entered, each for that pair's next game of its kind."""
    if event.phases:
        return reduce(_in_its_phase, results, event)
    if event.shape.teams:
        format_of(event).check(event)  # or its teams would be taken for unknown players
    of_teams = [text for text in results if is_between_teams(text, event)]
    games = event.games
    with collecting() as notices:
        for text in (text for text in results if text not in of_teams):
            games = _with_result(event, games, text)
    event = _as_whole(event, games, [*event.notices, *notices])
    for text in of_teams:
        event = with_match_assumed(event, text)
    return event


def _in_its_phase(event: Event, text: str) -> Event:
    """That is the first in which these two have such a game to come. A play-off comes after the latest."""
    assert isinstance(event, PhasedEvent)
    pair = sides_of(text, event)
    tables = [table for table in event.tables if set(pair) <= set(table.players)]
    refusal = InputError(f"'{text}': no game between {' and '.join(pair)} is listed.")
    for table in tables[-1:] if _words_of(text)["playoff"] else tables:
        try:
            with collecting() as notices:
                games = _with_result(table, table.games, text, partial(event.with_table, table))
        except InputError as error:
            refusal = error
        else:
            return event.with_table(table, _as_whole(table, games, [*table.notices, *notices]))
    if undrawn := [phase.name for phase in event.phases if not phase.groups]:
        raise InputError(
            f"{refusal} If it is a game of {undrawn[0]}, first list that phase's opening pairings, with the result *, "
            "in a file that its [[phase]] names as games."
        )
    raise refusal


def _with_result(event: Event, games: pd.DataFrame, text: str, in_all: InAll = lambda event: event) -> pd.DataFrame:
    words, (first, second) = _words_of(text), sides_of(text, event)
    outcome = 0 if words["wins"] else 1 if words["draws"] else 2
    assumed = _Assumption(text, first, second, outcome, (words["colour"] or "").lower())
    if words["armageddon"] and event.rules.scoring.armageddon:
        return _with_armageddon(_as_whole(event, games), assumed)
    if words["playoff"] or words["armageddon"]:
        return _with_playoff(
            _as_whole(event, games), assumed, bool(words["one_game"]), bool(words["armageddon"]), in_all
        )
    return _with_game(games, assumed)[0]


def _words_of(text: str) -> re.Match[str]:
    if not (words := _SENTENCE.fullmatch(text)):
        raise InputError(
            f"Can't read '{text}'. Write 'A beats B', 'A draws B' or 'A loses to B', "
            "and if need be 'in armageddon' or 'in the play-off'."
        )
    return words


def sides_of(text: str, event: Event) -> list[str]:
    if is_between_teams(text, event):
        return teams_of(text, event)
    return [find_player(_words_of(text)[part], event.players) for part in ("first", "second")]


def results_between(event: Event, pair: Sequence[str], text: str = "") -> int:
    """For a what-if about an armageddon, a draw is not yet a result."""
    games = games_between(event.as_ranked.games if set(pair) <= event.squads.keys() else event.games, *pair)
    is_open = games["result"] == PENDING
    if event.rules.scoring.armageddon and (words := _SENTENCE.fullmatch(text)) and words["armageddon"]:
        is_open |= (games["result"] == DRAW) & (games["status"] != "armageddon")
    return int((~is_open).sum())


def _as_whole(event: Event, games: pd.DataFrame, notices: Sequence[Notice] = ()) -> Event:
    """The schedule is fixed as it stands, or a result from a later round would make others seem to have withdrawn."""
    as_read = replace(
        event.as_read,
        roster=event.players,
        games=games,
        notices=tuple(notices),
        stated_ratings=dict(event.ratings.dropna()),
        stated_rapid_ratings=event.rapid_ratings,
        background=event.background,
        is_whole=True,
    )
    return Event(as_read, event.files)


def _with_game(games: pd.DataFrame, assumed: _Assumption) -> tuple[pd.DataFrame, Hashable]:
    """And the game's label."""
    between = games_between(games[games["status"] == "pending"], *assumed.seats)
    if assumed.colour:
        between = between[(between["white"] == assumed.seats[0]) | ~between["colours_known"]]
    if between.empty:
        hint = " For a play-off, add 'in the play-off'." if (games["status"] == "playoff").any() else ""
        raise InputError(
            f"'{assumed.text}': no such game between {assumed.first} and {assumed.second} "
            f"is listed as still to be played.{why_none_is_to_come(games, assumed.first, assumed.second)}{hint}"
        )

    row, games = between.index[0], games.copy()
    if not games.loc[row, "colours_known"]:
        if games.loc[row, "white"] != assumed.seats[0]:
            games = colours_swapped(games, games.index.to_series() == row)
        if not assumed.colour:
            notify(
                "what-if",
                f"The colours in '{assumed.text}' are not known, so {assumed.first} has White. "
                "Add 'with Black' if not.",
            )
    result = assumed.result(games.loc[row, "white"])
    games.loc[row, ["result", "status", "colours_known"]] = [result, "played", True]
    games[ASSUMED] = (games.index == row) | games.get(ASSUMED, pd.Series(False, games.index)).eq(True)
    remark("what-if", f"Assumed: {describe(games.loc[row])} ends {result}.")
    return games, row


def _with_armageddon(event: Event, assumed: _Assumption) -> pd.DataFrame:
    """Of a drawn game that awaits it; or else of their next game, which is then drawn."""
    if assumed.outcome == 1:
        raise InputError(f"'{assumed.text}': an armageddon has a winner, since a draw counts for Black. Say who.")
    games, scored = event.games, ledger(event)
    awaiting = games_between(scored[scored["waiting"] & (scored["status"] != "pending")], *assumed.seats)
    games, row = (games, awaiting.index[0]) if len(awaiting) else _with_game(games, replace(assumed, outcome=1))
    drawn = games.loc[row]
    remark(
        "what-if",
        f"Assumed: {assumed.second if assumed.outcome else assumed.first} wins the armageddon of {describe(drawn)}.",
    )
    return _with_extra(
        games, "armageddon", drawn["round"], drawn["white"], drawn["black"], assumed.result(drawn["white"])
    )


def _with_playoff(
    event: Event, assumed: _Assumption, one_game: bool, in_armageddon: bool, in_all: InAll
) -> pd.DataFrame:
    """One game of it; or else every game that these two have left, which are drawn if the armageddon is to decide."""
    stages = event.rules.playoff or in_all(event).rules.playoff
    if in_armageddon and (assumed.outcome == 1 or not any(stage.decisive == "armageddon" for stage in stages)):
        raise InputError(f"'{assumed.text}': these rules have no armageddon, or it needs a winner. Check --rules.")
    games, pair, count = event.games, {assumed.first, assumed.second}, 0
    while count < (1 if one_game or assumed.outcome == 1 else _LONGEST_PLAYOFF):
        whole = in_all(_as_whole(event, games))
        verdict = format_of(whole).playoff(whole, pair)
        if not verdict or not _have_a_game(verdict, pair):
            break
        theirs = games_between(games, *pair)
        listed = theirs[(theirs["status"] == "playoff") & (theirs["result"] == PENDING)]
        white, black = listed[["white", "black"]].iloc[0] if len(listed) else assumed.seats
        is_drawn = in_armageddon and not (verdict.stages and verdict.stages[0].decisive)
        number = theirs["round"].max() if format_of(event).stages else pd.NA
        games, count = (
            _with_extra(games, "playoff", number, white, black, DRAW if is_drawn else assumed.result(white)),
            count + 1,
        )
    if not count:
        raise InputError(
            f"'{assumed.text}': no play-off game between {assumed.first} and {assumed.second} is due. "
            "First assume the results of all the games and armageddons before it, each with its own --if."
        )
    remark("what-if", f"Assumed: {assumed.text}, which takes {plural(count, 'play-off game')}.")
    return games


def _have_a_game(verdict: Verdict, pair: set[str]) -> bool:
    if any(len(pair.intersection(match.left)) == 1 for match in verdict.matches or ()):
        return False
    in_a_scored_stage = bool(verdict.to_play)
    return pair <= set(verdict.left) and (pair in map(set, verdict.to_play) or not in_a_scored_stage)


def _with_extra(games: pd.DataFrame, status: str, number: object, white: str, black: str, result: str) -> pd.DataFrame:
    """In the place of such a game that is listed with no result, or else after all the others."""
    listed = games[(games["status"] == status) & (games["result"] == PENDING)]
    listed = listed[(listed["white"] == white) & (listed["black"] == black)]
    if len(listed):
        return games.assign(result=games["result"].mask(games.index == listed.index[0], result))
    row = {"round": pd.array([number], "Int64"), "white": white, "black": black, "result": result, "status": status}
    return pd.concat([games, pd.DataFrame(row | {"colours_known": True})], ignore_index=True)
