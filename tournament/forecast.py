"""`Forecast`: the simulator's counts, as labelled tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.plain import records
from halfpoint.data.shape import SCORING
from halfpoint.tournament.cards import deal
from halfpoint.tournament.formats.plan import Plan
from halfpoint.tournament.tally import Tally

CHANCES = ["p_white", "p_draw", "p_black"]


@dataclass(frozen=True, eq=False, repr=False)
class Forecast:
    """How an event may end.

    Attributes
    ----------
    table : each player's points, expected points with a 95% interval, and chances of first place.
        A column ending in `_se` is a Monte Carlo standard error.
    final_points, ranks : each player's chance of each final score, and of each rank.
    first_place : who finishes first on points, alone or together, likeliest first.
    games : the chances in each pending game.
    equal_players : the chances in a game between two equal players.
    about : how the fit was made, with its diagnostics.
    """

    event: Event
    sims: int
    table: pd.DataFrame
    final_points: pd.DataFrame
    ranks: pd.DataFrame
    first_place: pd.DataFrame
    games: pd.DataFrame
    equal_players: pd.Series
    notices: tuple[str, ...] = ()
    about: Mapping[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        shown = self.table[["points", "expected_points", "p_outright", "p_first_or_shared", "p_win"]]
        return "\n".join([f"<Forecast of {self.event.name!r}>", shown.round(4).to_string(), *self.notices])

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint forecast --json` prints."""
        players = records(self.table.reset_index())
        for player, ranks, scores in zip(players, self.ranks.to_numpy(), self.final_points.to_numpy(), strict=True):
            player["interval_95"] = [player.pop("lower_95"), player.pop("upper_95")]
            player["p_rank"] = ranks.tolist()
            player["p_points"] = {f"{s:g}": float(p) for s, p in zip(self.final_points, scores, strict=True) if p}
        return {
            "event": self.event.name,
            "format": self.event.format,
            **self.about,
            "sims": self.sims,
            "players": players,
            "first_place": records(self.first_place),
            "games": records(self.games),
            "equal_players": self.equal_players.to_dict(),
            "notices": list(self.notices),
        }


def summarise(event: Event, plan: Plan, tally: Tally, errors: pd.DataFrame, equals: np.ndarray) -> Forecast:
    names, unit = pd.Index(event.players, name="name"), 0.5
    scores = np.arange(plan.most_points + 1) * unit
    spread = tally.points / tally.sims
    lower, upper = (scores[bound] for bound in tally.interval())
    means = pd.DataFrame(tally.means())
    for figures in (means, errors):
        figures["expected_points"] *= unit
    now = deal(event.games[event.games["status"].isin(SCORING)], event.players)[0].points[:, 0] * unit
    table = pd.concat([means, errors.add_suffix("_se")], axis=1).set_axis(names)
    table.insert(0, "points", now)
    table.insert(2, "lower_95", lower)
    table.insert(3, "upper_95", upper)
    table = table.sort_index().sort_values(["p_win", "expected_points"], ascending=False, kind="stable")

    reached = np.flatnonzero(spread.any(axis=0))
    span = slice(reached[0], reached[-1] + 1)
    final_points = pd.DataFrame(spread[:, span], names, pd.Index(scores[span], name="points"))
    ranks = pd.DataFrame(tally.places / tally.sims, names, pd.RangeIndex(1, len(names) + 1, name="rank"))
    games = plan.pending.games[["round", "white", "black", "colours_known"]].reset_index(drop=True)
    games[CHANCES] = plan.pending.mean
    return Forecast(
        event,
        tally.sims,
        table,
        final_points.loc[table.index],
        ranks.loc[table.index],
        _first_place(event.players, list(table.index), tally),
        games.sort_values("round", kind="stable", ignore_index=True),
        pd.Series(equals, CHANCES),
        event.notices,
    )


def _first_place(players: tuple[str, ...], order: list[str], tally: Tally) -> pd.DataFrame:
    position = {name: at for at, name in enumerate(order)}
    rows = [([name], int(count)) for name, count in zip(players, tally.outright, strict=True) if count]
    for packed, count in tally.leaders.items():
        members = np.flatnonzero(np.unpackbits(np.frombuffer(packed, np.uint8)))
        rows.append((sorted((players[member] for member in members), key=position.__getitem__), count))
    table = pd.DataFrame(rows, columns=["players", "p"]).sort_values("p", ascending=False, kind="stable")
    return table.assign(p=table["p"] / tally.sims).reset_index(drop=True)
