"""The next round's games and some simulated tournaments, from which kept.js finds the odds under any results."""

import base64
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.results import CHANCES
from halfpoint.studies.forecast.in_play.boards import following_the_boards
from halfpoint.studies.forecast.result import Forecast
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.goals.goal import Goal
from halfpoint.tournament.ranking.certainty import Race
from halfpoint.tournament.simulation.kept import Keeper, KeptTournaments
from halfpoint.tournament.simulation.plan import FEW_BATCHES
from halfpoint.tournament.simulation.run import run_plan

FEWEST_SIMS, MOST_SIMS = 10_000, 300_000
EFFORT = 1e8  # roughly, the numbers worked through where the forecast has kept no tournaments
MOST_BYTES = 750_000  # which base 64 makes a third more
_PAIR = ["white", "black"]


def next_round_of(forecast: Forecast, goals: Sequence[Goal]) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The games, top boards first, with the `chances` of each pick; and the script's data."""
    kept, players = _kept_of(forecast), forecast.event.as_ranked.players
    rows = {goal.name: at for at, goal in enumerate(forecast.goals)}
    hopefuls = {
        goal.name: np.flatnonzero(np.unpackbits(np.bitwise_or.reduce(kept.reached[rows[goal.name]], axis=1))).tolist()
        for goal in goals
    }
    games = _games(forecast, {players[at] for own in hopefuls.values() for at in own})
    sets = 2 * len(kept.outcomes) + sum(map(len, hopefuls.values()))
    count = min(kept.size, 8 * MOST_BYTES // sets) // 32 * 32
    lanes = np.arange(count) * kept.size // count

    def as_bits(flags: np.ndarray) -> str:
        return base64.b64encode(np.packbits(flags[lanes]).tobytes()).decode()

    race = forecast.proofs.race
    return games, {
        "count": count,
        "results": [
            [as_bits(own == 0), as_bits(own == 2)] for own in kept.outcomes[games["game"].dropna().astype(int)]
        ],
        "reached": {
            name: {player: as_bits(kept.reached_by(rows[name], player)) for player in own}
            for name, own in hopefuls.items()
        },
        "race": race and _as_data(race, games),
        "passedOver": {goal.name: list(map(players.index, goal.passed_over)) for goal in goals},
    }


def _kept_of(forecast: Forecast) -> KeptTournaments:
    if forecast.kept and forecast.kept.size >= FEWEST_SIMS:
        return forecast.kept
    event = forecast.event
    plan = format_of(event).plan(event, following_the_boards(forecast.odds, event))
    sims = int(np.clip(EFFORT / plan.width / (1 if plan.fixed_pairings else 2.5), FEWEST_SIMS, MOST_SIMS))
    keeper = Keeper(forecast.goals, sims, sims)
    run_plan(plan, forecast.goals, sims, forecast.settings.seed, FEW_BATCHES, keeper.watch)
    return keeper.kept()


def _games(forecast: Forecast, hopefuls: set[str]) -> pd.DataFrame:
    """Under the labels that they have in the schedule. Those whose results were kept have the number of their `game`.

    The lowest boards of a very large round have none. They can be set if neither player ever reached a goal.
    """
    staked = forecast.stakes.drop_duplicates("game").sort_values("game")[["game", *_PAIR]].drop_duplicates(_PAIR)
    listed = forecast.pairings.drop_duplicates(_PAIR)
    others = listed[listed["round"].isin(forecast.stakes["round"].dropna()) & (listed[CHANCES].max(axis=1) < 1)]
    others = others[~others[_PAIR].isin(hopefuls).any(axis=1)]
    games = pd.concat([staked, others[_PAIR]]).drop_duplicates(_PAIR)

    schedule = forecast.event.as_ranked.games
    pending = schedule[schedule["status"] == "pending"].sort_values("round", kind="stable").drop_duplicates(_PAIR)
    games = games.merge(pending[[*_PAIR, "status"]].reset_index()).merge(listed)
    chances = [dict(zip("wdb", row, strict=True)) for row in games[CHANCES].to_numpy()]
    return games.assign(chances=chances).set_index("index")


def _as_data(race: Race, games: pd.DataFrame) -> dict[str, Any]:
    """For proofs.js. A game that a reader can set has the number of its `pick`."""
    pick_of = {label: at for at, label in enumerate(games.index)}
    rows = zip(race.waiting.index, race.who.tolist(), race.first.tolist(), race.last.tolist(), strict=True)
    return {
        "points": race.points.tolist(),
        "unpaired": race.unpaired.tolist(),
        "ways": [
            {"outcome": int(each), "score": own} for each, own in zip(race.outcome, race.scores.T.tolist(), strict=True)
        ],
        "games": [
            {"white": white, "black": black, "ways": list(range(first, last + 1)), "pick": pick_of.get(label)}
            for label, (white, black), first, last in rows
        ],
    }
