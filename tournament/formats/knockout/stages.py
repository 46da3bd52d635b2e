"""How far each player of a knockout has come, and may go."""

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.formats.bracket import rounds_of

_NAMES = {2: "final", 4: "semi-final", 8: "quarter-final"}


def stage_names(event: Event) -> dict[int, str]:
    """Each stage's name, by how many places it has, from the first stage to the final."""
    sizes = [2**power for power in range(len(event._seeding.bracket).bit_length() - 1, 0, -1)]
    return {size: _NAMES.get(size, f"last {size}") for size in sizes}


def reaching(event: Event, ranks: pd.DataFrame) -> pd.DataFrame:
    """Each player's chance of reaching each stage. To be among the last eight is to rank eighth or better."""
    chances = {name: ranks.iloc[:, :size].sum(axis=1).round(12) for size, name in stage_names(event).items()}
    return pd.DataFrame(chances, ranks.index)


def reached(event: Event) -> pd.Series:
    """The name of the furthest stage that each player is sure of."""
    names, latest = list(stage_names(event).values()), {}
    first = rounds_of(event._seeding.bracket, event.rounds or 0).start
    for at, name in enumerate(bracket := event._seeding.bracket):
        latest[name] = int(not bracket[at ^ 1])
    for match in (match for match in event._mini_matches if not match.for_third):
        latest |= {name: match.round - first + (name == match.winner) for name in match.players}
    return pd.Series({name: names[min(latest[name], len(names) - 1)] for name in event.players})


def exits(event: Event) -> tuple[pd.Series, pd.Series]:
    """The round in which each player went out, if they have; and a merit by which to rank them."""
    decided = [match for match in event._mini_matches if match.winner]
    out = {match.loser: match.round for match in decided if not match.for_third}
    rounds = pd.Series(out, dtype="Int64").reindex(list(event.players))
    third = rounds.index.isin([match.winner for match in decided if match.for_third])
    return rounds, 2 * rounds.fillna(max(out.values(), default=0) + 1).astype(int) + third
