"""Simulated tournaments as an xarray Dataset. In a team event a `player` is a team, and a person a `member`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from halfpoint.data.event import Event
from halfpoint.data.formats import table as data_formats
from halfpoint.tournament.outcomes.reckoning import reckoner_of
from halfpoint.tournament.outcomes.sheets import real_games
from halfpoint.tournament.simulation.games import Games
from halfpoint.tournament.simulation.tally import Finish

if TYPE_CHECKING:
    from xarray import Dataset

    from halfpoint.tournament.goals.goal import Goal

type Variables = dict[str, tuple[str, np.ndarray]]  # each one's axis, and its values (axis, lane)

_WHITES_SCORE = np.array([1, 0.5, 0, np.nan], np.float32)  # by outcome, with NOT_PLAYED last
_MEANINGS = {
    "points": "final points",
    "rank": "final rank, after tie-breaks and play-offs; those who are still level have the same",
    "title": "share of the title",
    "top": "share of a place that qualifies",
    "prize": "prize money",
    "rating_change": "rating change",
    "rating": "rating after the event",
    "performance": "performance rating",
    "result": "White's score; NaN if the game is not played",
    "white_player": "White's position in the list of players",
    "black_player": "Black's position in the list of players",
}


class AsDataset:
    def __init__(self, event: Event, goals: Sequence["Goal"]) -> None:
        """Each of the `goals` is a variable too."""
        self._event, self._goals, self._reckoner, self._real = event, goals, reckoner_of(event), real_games(event)
        self._person = "member" if event.has_matches else "player"
        self._pairings_vary = event.has_matches or data_formats.format_of(event.shape).paired_by_results

    def __call__(self, finish: Finish) -> "Dataset":
        return self.labelled(self.variables(finish), self.games_in(finish))

    def games_in(self, finish: Finish) -> list[Games]:
        return [self._real, *self._reckoner.of(finish).games]

    def variables(self, finish: Finish) -> Variables:
        reckoning, norms = self._reckoner.of(finish), self._reckoner.norms
        ranked = {"points": finish.points / self._event.as_ranked.rules.scoring.per_point, "rank": finish.place + 1}
        ranked |= {goal.name: goal.reached(finish) for goal in self._goals} | {"prize": reckoning.prize}
        personal = {name: getattr(reckoning, name) for name in ("rating_change", "rating", "performance")}
        personal |= {
            f"norm_{title}": reckoning.norm(title) for title, own in norms.seekers.items() if norms.in_full[own].all()
        }

        def of_every_game(name: str, dtype: type) -> np.ndarray:
            parts = (getattr(games, name) for games in self.games_in(finish))
            return np.concatenate(
                [np.broadcast_to(part, (len(part), len(finish.playoff))) for part in parts], dtype=dtype
            )

        by_game = {"result": _WHITES_SCORE.take(of_every_game("outcome", np.int8))}
        if self._pairings_vary:
            by_game |= {f"{side}_player": of_every_game(side, np.int16) for side in ("white", "black")}
        by_axis = (("player", ranked), (self._person, personal), ("game", by_game))
        return {name: (axis, values) for axis, own in by_axis for name, values in own.items()}

    def labelled(self, variables: Mapping[str, tuple[str, np.ndarray]], games: Sequence[Games]) -> "Dataset":
        """`games` are those of any of these tournaments. A game has its players' names where they never differ."""
        import xarray as xr  # which is slow to load

        event, names = self._event, np.array([*self._event.players, ""], object)
        coords: dict[str, object] = {"player": list(event.as_ranked.players), self._person: list(event.players)}
        coords["round"] = ("game", np.concatenate([each.round for each in games]))
        for side in ("white", "black"):
            _, who = variables.get(f"{side}_player") or ("", np.concatenate([getattr(each, side) for each in games]))
            coords[side] = ("game", names[np.where(who.min(axis=1) == who.max(axis=1), who[:, 0], -1)])
        if event.has_matches:
            team_of = {name: team for team, members in event.squads.items() for name in members}
            coords["team"] = ("member", [team_of.get(name, "") for name in event.players])
        arrays = {
            name: (("sim", axis), values.T, {"long_name": _MEANINGS.get(name, f"whether a {name[5:]} norm is made")})
            for name, (axis, values) in variables.items()
        }
        return xr.Dataset(arrays, coords, {"title": f"Simulated tournaments of {event.name}"})
