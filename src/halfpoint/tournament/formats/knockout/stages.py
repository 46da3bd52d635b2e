"""How far each player of a knockout has come."""

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats.knockout.bracket import rounds_of
from halfpoint.data.formats.knockout.mini_matches import MiniMatch, mini_matches
from halfpoint.data.results import PENDING
from halfpoint.tournament.formats.format import Stages
from halfpoint.tournament.ranking.places import by_points

_STAGE_NAMES = {2: "final", 4: "semi-final", 8: "quarter-final"}


def matches_of(event: Event) -> list[MiniMatch]:
    return mini_matches(event.games, event.shape, event.rules)


def stages_of(event: Event) -> Stages:
    bracket = event.as_read.seeding.bracket
    rounds = rounds_of(bracket, event.rounds or 0)
    sizes = [len(bracket) // 2**stage for stage in range(len(rounds))]
    names = [_STAGE_NAMES.get(size, f"last {size}") for size in sizes]

    stages_survived: dict[str, int] = {}
    for upper, lower in zip(bracket[::2], bracket[1::2], strict=True):
        stages_survived |= {upper: int(lower == ""), lower: int(upper == "")}  # a bye is a stage survived
    for match in (matches := matches_of(event)):
        if not match.for_third:
            for name in match.players:
                stages_survived[name] = match.round - rounds.start + (name == match.winner)

    furthest = {name: names[min(stages_survived[name], len(names) - 1)] for name in event.players}
    places = dict(zip(names, sizes, strict=True))
    in_reach = _places_in_reach(event, matches, {name: places[stage] for name, stage in furthest.items()})
    return Stages(places, pd.Series(furthest), in_reach)


def _places_in_reach(event: Event, matches: list[MiniMatch], among_last: dict[str, int]) -> dict[str, tuple[int, int]]:
    out = {match.loser for match in matches if match.loser}
    unbeaten = set(event.players) - out
    playing_on = unbeaten - set(event.as_read.withdrawals.named) if len(unbeaten) > 1 else unbeaten
    places = {}
    for name, size in among_last.items():
        best = size // 2 + 1 if name in out else 1 if name in playing_on else 2
        places[name] = best, 1 if playing_on == {name} else min(size, len(event.players))
    for match in matches:
        if match.for_third and match.winner:
            places |= {match.winner: (3, 3), match.other(match.winner): (4, 4)}
    return places


def ranked_by_exit(event: Event, table: pd.DataFrame) -> pd.DataFrame:
    """Those who are still in come first, and then the later that a player went out, the better."""
    decided = [match for match in matches_of(event) if match.winner]
    exits = {match.loser: match.round for match in decided if not match.for_third}
    out_in_round = pd.Series(exits, dtype="Int64").reindex(table.index)
    rounds_lasted = out_in_round.fillna(max(exits.values(), default=0) + 1).to_numpy(int)
    took_third = table.index.isin([match.winner for match in decided if match.for_third])
    merit = 2 * rounds_lasted + took_third
    return table.assign(out_in_round=out_in_round, rank=by_points(merit[:, None])[:, 0] + 1, order=-table["rating"])


def playoff_scores(event: Event) -> dict[tuple[str, int], str]:
    """Such as "(1.5-0.5)", by player and round."""
    scores = {}
    for match in matches_of(event):
        if match.playoff:
            finished, lead = sum(game.result != PENDING for game in match.playoff), match.lead(match.playoff) / 2
            first, second = (finished + lead) / 2, (finished - lead) / 2
            scores[match.players[0], match.round] = f"({first:g}-{second:g})"
            scores[match.players[1], match.round] = f"({second:g}-{first:g})"
    return scores
