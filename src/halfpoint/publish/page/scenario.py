"""The form in which a reader sets games, and the data from which its script answers."""

import hashlib
from collections.abc import Mapping
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.games import PAIR, by_pair
from halfpoint.data.results import CHANCES, OUTCOMES
from halfpoint.display.chances import whole_percent
from halfpoint.display.legend import Legend
from halfpoint.display.page import Part, Widget
from halfpoint.publish.page.content import Picks, Replay
from halfpoint.publish.page.top import bar
from halfpoint.studies.forecast.games_view import expected_rounds, pairing, result_words
from halfpoint.studies.forecast.result import Forecast
from halfpoint.system.errors import plural
from halfpoint.tournament.ranking.certainty import Race

LEAST_SHOWN = {Replay: 0.001, Picks: 0.005}
MOST_MEMBERS = 40
SCRIPTS = {
    Replay: ("ranking.js", "proofs.js", "replay.js", "scenario.js"),
    Picks: ("proofs.js", "lookup.js", "scenario.js"),
}
_SETTLED = ("clinched", "eliminated")


def scenario(forecast: Forecast, scenarios: Picks | Replay, legend: Legend) -> list[Part]:
    as_ranked, goal = forecast.event.as_ranked, forecast.goal
    if isinstance(scenarios, Replay):
        games, shown, engine = scenarios.games, list(forecast.table.index), {"replay": scenarios.data}
        note = "Set as many as you like. Each result also tells the model something about its players."
    else:
        games, shown = _with_chances(forecast, scenarios), _members(forecast, scenarios)
        engine, note = _looked_up(forecast, scenarios, games, shown), _why_not_the_rest(forecast, scenarios, shown)
    games = games.assign(id=_ids(games, as_ranked.games))
    table = forecast.table.loc[list(as_ranked.players)]
    data = {
        "games": games["id"].tolist(),
        "places": goal.places,
        "least": LEAST_SHOWN[type(scenarios)],
        "chances": table[goal.chance].round(5).tolist(),
        "statuses": ["" if status == "open" else status for status in table[goal.status]],
        **engine,
    }
    in_order = games.sort_values("round", kind="stable").to_dict("records")
    rounds = [
        {"name": name, "games": [_game(forecast, game, legend) for game in own]}
        for name, own in groupby(in_order, _round)
    ]
    rows = [bar(forecast, legend, name) | {"number": as_ranked.players.index(name)} for name in shown]
    key = f"Under each result is its chance, and the list has the chance of {goal.words}."
    if not games["colours_known"].all():
        key += " * marks colours that are not yet known: there the first result is a win for whoever is named first."
    if as_ranked.rules.scoring.armageddon and isinstance(scenarios, Replay):
        key += " ½ W and ½ B are a draw whose armageddon is won by White or by Black."
    if forecast.event.has_matches:
        key += " Win and Loss are for the team named first."
    elif isinstance(scenarios, Picks) and by_pair(forecast.games).duplicated(PAIR).any():
        key += " Each is only the first game that those two have left."
    return [
        f"{note} {key}",
        *expected_rounds(forecast),
        Widget("scenario", {"rounds": rounds, "rows": rows, "data": data}),
    ]


def why_nothing_can_be_set(forecast: Forecast) -> str:
    encounter = forecast.event.shape.encounter
    if forecast.pairings.empty:
        return f"No {encounter} can be set until the next round is paired."
    return f"No {encounter} of the next round is still open, and later ones can't be set here."


def _ids(games: pd.DataFrame, schedule: pd.DataFrame) -> list[str]:
    """By the players and which of their games it is, so that a link still holds after later rounds."""
    meeting = schedule.sort_values("round", kind="stable").groupby(["white", "black"]).cumcount()
    keys = zip(games["white"], games["black"], meeting[games.index], strict=True)
    return ["g" + hashlib.sha256(repr(key).encode()).hexdigest()[:8] for key in keys]


def _round(game: Mapping[str, Any]) -> str:
    return "Round not yet known" if pd.isna(game["round"]) else f"Round {game['round']}"


def _game(forecast: Forecast, game: Mapping[str, Any], legend: Legend) -> dict[str, Any]:
    labels = dict(zip("wdb", result_words(forecast), strict=True)) | {"x": "½ W", "y": "½ B"}
    awaits_armageddon = game["status"] != "pending"
    choices = [
        {"value": pick, "label": labels[pick], "chance": whole_percent(p)}
        for pick in ("xy" if awaits_armageddon else "wdxyb")
        if (p := game["chances"].get(pick, 0)) > 1e-9
    ]
    name = legend.in_text(pairing(game)) + (": the armageddon" if awaits_armageddon else "")
    return {"id": game["id"], "pairing": name, "choices": [*choices, {"value": "", "label": "Any", "chance": ""}]}


def _with_chances(forecast: Forecast, picks: Picks) -> pd.DataFrame:
    """Under the labels that they have in the schedule."""
    schedule, key = forecast.event.as_ranked.games, ["white", "black"]
    pending = schedule[schedule["status"] == "pending"].sort_values("round", kind="stable").drop_duplicates(key)
    games = (
        picks.games[key].merge(pending[[*key, "status"]].reset_index()).merge(forecast.pairings.drop_duplicates(key))
    )
    chances = [dict(zip("wdb", row, strict=True)) for row in games[CHANCES].to_numpy()]
    return games.assign(chances=chances).set_index("index")


def _members(forecast: Forecast, picks: Picks) -> list[str]:
    """Those to whom some combination gives a chance worth showing."""
    with np.errstate(invalid="ignore"):  # a combination that was never drawn
        given = pd.DataFrame(picks.odds.joint / picks.odds.chance[:, None], columns=forecast.event.as_ranked.players)
    best = given.max()[forecast.table.index]
    chosen = set(best[best >= LEAST_SHOWN[Picks]].nlargest(MOST_MEMBERS).index)
    return [
        name for at, name in enumerate(forecast.table.index) if name in chosen or len(best) <= MOST_MEMBERS or at < 8
    ]


def _looked_up(forecast: Forecast, picks: Picks, games: pd.DataFrame, shown: list[str]) -> dict[str, Any]:
    members = [forecast.event.as_ranked.players.index(name) for name in shown]
    rows = np.column_stack([picks.odds.chance, picks.odds.variance, picks.odds.joint[:, members]])
    race = forecast.proofs.race if forecast.goal.places else None
    race = race and race.without(map(forecast.event.as_ranked.players.index, forecast.goal.passed_over))
    return {
        "combinations": [[float(f"{x:.4g}") or 0 for x in row] for row in rows],
        "members": members,
        **({"race": _as_data(race, games)} if race else {"settled": _settled_by_each(forecast, games, shown)}),
    }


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


def _settled_by_each(forecast: Forecast, games: pd.DataFrame, shown: list[str]) -> list[list[dict[int, str]]]:
    """By game and outcome, the statuses that it proves, where the players are not ranked on points."""
    players = forecast.event.as_ranked.players
    still_open = [name for name in shown if forecast.table.loc[name, forecast.goal.status] == "open"]

    def proved(game: Mapping[str, Any], outcome: str) -> dict[int, str]:
        proofs = forecast.proofs.given(game, outcome)
        return {
            players.index(name): status
            for name in still_open
            for p, status in zip((1, 0), _SETTLED, strict=True)
            if forecast.goal.is_proved(proofs, p, name)
        }

    return [[proved(game, outcome) for outcome in OUTCOMES] for game in games.to_dict("records")]


def _why_not_the_rest(forecast: Forecast, picks: Picks, shown: list[str]) -> str:
    shape, hidden = forecast.event.shape, len(forecast.table) - len(shown)
    note = (
        f"The odds were simulated beforehand for the {plural(len(picks.games), shape.encounter)} with most at stake. "
        f"No others can be set, since {picks.why}."
    )
    return note + (f" The list leaves out {plural(hidden, shape.side)} with the least hope." if hidden else "")
