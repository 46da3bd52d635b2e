"""A forecast as the plain values that `--json` prints."""

from collections.abc import Sequence
from math import isnan
from typing import TYPE_CHECKING, Any

import pandas as pd

from halfpoint.data.games import in_round_order
from halfpoint.data.results import OUTCOMES
from halfpoint.display.json_values import records
from halfpoint.tournament.goals.stakes import GAME, rooting

if TYPE_CHECKING:
    from halfpoint.studies.forecast.outcomes import Outcomes
    from halfpoint.studies.forecast.result import Forecast

_LONGEST_PATH = 200  # games; a longer one is left out


def forecast_as_dict(forecast: "Forecast") -> dict[str, Any]:
    event, players = forecast.event, [_player(forecast, row) for row in records(forecast.table.reset_index())]
    if forecast.outcomes and not event.has_matches:
        _add_outcomes(players, forecast.outcomes)
    return {
        "event": event.name,
        "format": event.format,
        "rules": event.rules.name,
        "speed": event.speed,
        "basis": forecast.as_played.basis.to_dict("records"),
        "after_round": forecast.after_round,
        "made_at": forecast.made_at.isoformat(timespec="seconds"),
        "goal": forecast.goal.asked or forecast.goal.name,
        **forecast.about,
        "sims": forecast.sims,
        **({"players": players} if forecast.matches is None else _of_teams(players, forecast)),
        "p_playoff": forecast.p_playoff,
        "first_place": records(forecast.first_place),
        "winning_score": _by_score(forecast.winning_score),
        "games": records(forecast.games),
        "next_round": _at_stake(forecast),
        "equal_players": forecast.equal_players.to_dict(),
        "notices": list(forecast.notices),
        "record": forecast.record,
    }


def rooting_as_dict(forecast: "Forecast", names: Sequence[str]) -> dict[str, Any]:
    """What `--player` adds, for each goal."""
    return {
        goal.column("rooting"): {name: records(rooting(forecast.stakes, name, goal, forecast.sims)) for name in names}
        for goal in forecast.goals
        if names
    }


def _player(forecast: "Forecast", player: dict[str, Any]) -> dict[str, Any]:
    """From their row of the table."""
    name = player["name"]
    player["interval_95"] = [player.pop("lower_95"), player.pop("upper_95")]
    player["p_rank"] = forecast.ranks.loc[name].tolist()
    if not forecast.ranked_on_points:
        player["p_reach"] = forecast.stages.loc[name].to_dict()
    if forecast.by_model is not None:
        player[f"{forecast.goal.chance}_by_model"] = forecast.by_model.loc[name].to_dict()
    points = forecast.final_points.loc[name]
    player["p_points"] = _by_score(points[points > 0])
    for results in forecast.by_goal.values():
        has_a_path = name in results.paths and len(forecast.pairings) <= _LONGEST_PATH
        player[f"{results.goal.chance}_given_points"] = _by_score(results.given_points.loc[name])
        player[results.goal.column("path")] = records(in_round_order(results.paths[name])) if has_a_path else None
        player.setdefault("p_win_previous", None)
    return player


def _at_stake(forecast: "Forecast") -> list[dict[str, Any]]:
    """`stakes` has each game's rows together, by outcome and then by player."""
    stakes, shape = forecast.stakes, (-1, len(OUTCOMES), len(forecast.table))
    entries = records(stakes.drop_duplicates("game")[[*GAME, *(goal.swing for goal in forecast.goals)]])
    names = stakes["player"].head(len(forecast.table)).tolist()
    for column in [*(goal.chance for goal in forecast.goals), *stakes.columns.intersection(["expected_prize"])]:
        for entry, given in zip(entries, stakes[column].to_numpy().reshape(shape), strict=True):
            entry[f"{column}_if"] = {
                outcome: dict(zip(names, own.tolist(), strict=True))
                for outcome, own in zip(OUTCOMES, given, strict=True)
                if not pd.isna(own).all()
            }
    return entries


def _of_teams(teams: list[dict[str, Any]], forecast: "Forecast") -> dict[str, Any]:
    for team in teams:
        team |= {"match_points": team.pop("points")}
        team |= {f"expected_match_points{end}": team.pop(f"expected_points{end}") for end in ("", "_se")}
    players = records(forecast.outcomes.players.reset_index()) if forecast.outcomes else []
    if forecast.outcomes:
        _add_outcomes(players, forecast.outcomes)
    return {"players": players, "teams": teams, "matches": records(forecast.pairings)}


def _add_outcomes(players: list[dict[str, Any]], outcomes: "Outcomes") -> None:
    """What could be checked only in part is never under `p_norm`."""
    by_name = {player["name"]: player for player in players}
    for player in players:
        player |= {"p_norm": {}, "p_norm_performance": {}, "norm_details": {}}
        for name in ("rating_change", "performance"):
            interval = [player.pop(f"{name}_{end}_95") for end in ("lower", "upper")]
            player[f"{name}_95"] = None if None in interval else interval
    for norm in records(outcomes.norms):
        player, title = by_name[norm.pop("player")], norm.pop("norm")
        player["p_norm" if norm["checked_in_full"] else "p_norm_performance"][title] = norm.pop("p")
        player["norm_details"][title] = norm


def _by_score(chances: pd.Series) -> dict[str, float]:
    return {f"{score:g}": p for score, p in zip(chances.index, chances.tolist(), strict=True) if not isnan(p)}
