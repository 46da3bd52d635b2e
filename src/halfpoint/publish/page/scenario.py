"""The form in which a reader sets games, and the data from which its script answers."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

import pandas as pd

from halfpoint.data.event import Event
from halfpoint.data.games import PAIR, SIDES, by_pair
from halfpoint.data.ledger import ledger
from halfpoint.display.chances import whole_percent
from halfpoint.display.legend import Legend
from halfpoint.display.page import Part, Widget
from halfpoint.publish.page.next_round import next_round_of
from halfpoint.publish.page.outcome import chosen_first, outcome_of, pick_id
from halfpoint.publish.page.replay import can_be_replayed, is_a_plain_place, replay_of
from halfpoint.publish.page.wording import round_name
from halfpoint.studies.forecast.games_view import expected_rounds, pairing, result_words
from halfpoint.studies.forecast.in_play.boards import following_the_boards
from halfpoint.studies.forecast.result import Forecast
from halfpoint.system.errors import plural

TOP_BOARDS = 20
_FORM = ("outcome.js", "scenario.js")


def scenario(forecast: Forecast, legend: Legend) -> tuple[list[Part], tuple[str, ...]]:
    """The blocks, and the scripts that they need."""
    event, goals, encounter = forecast.event, chosen_first(forecast), forecast.event.shape.encounter
    if can_be_replayed(event, forecast.goal, forecast.odds):
        games, replay = replay_of(event, following_the_boards(forecast.odds, event), forecast.odds)
        data = outcome_of(forecast, list(filter(is_a_plain_place, goals)), legend, 0.001) | {"replay": replay}
        note, scripts = "Set as many as you like.", ["ranking.js", "proofs.js", "replay.js"]
    elif forecast.pairings.empty:
        return [f"No {encounter} can be set until the next round is paired."], ()
    elif forecast.stakes.empty:
        return [f"No {encounter} of the next round is still open, and later ones can't be set here."], ()
    else:
        games, kept = next_round_of(forecast, goals)
        data = outcome_of(forecast, goals, legend, 0.005) | {"kept": kept}
        note, scripts = f"Set any {encounter} of the next round.", ["proofs.js", "kept.js"]

    games = games.assign(id=_ids(games, event.as_ranked.games))
    data["games"] = [
        {"id": game["id"], "sides": [event.as_ranked.players.index(game[side]) for side in SIDES], "gains": gains}
        for game, gains in zip(games.to_dict("records"), _gains(event.as_ranked, games), strict=True)
    ]
    form = Widget("scenario", {"rounds": list(_rounds(forecast, games, legend)), "data": data})
    return [" ".join([note, *_key(forecast, games, "replay" in data)]), *expected_rounds(forecast), form], (
        *scripts,
        *_FORM,
    )


def _key(forecast: Forecast, games: pd.DataFrame, is_replayed: bool) -> Iterator[str]:
    yield "Under each result is its chance."
    if not games["colours_known"].all():
        yield "* marks colours that are not yet known: there the first result is a win for whoever is named first."
    if forecast.event.as_ranked.rules.scoring.armageddon and is_replayed:
        yield "½ W and ½ B are a draw whose armageddon is won by White or by Black."
    if forecast.event.has_matches:
        yield "Win and Loss are for the team named first."
    elif not is_replayed and by_pair(forecast.games).duplicated(PAIR).any():
        yield "Each is only the first game that those two have left."


def _ids(games: pd.DataFrame, schedule: pd.DataFrame) -> list[str]:
    meeting = schedule.sort_values("round", kind="stable").groupby(["white", "black"]).cumcount()
    return [pick_id(*key) for key in zip(games["white"], games["black"], meeting[games.index], strict=True)]


def _gains(event: Event, games: pd.DataFrame) -> Iterator[dict[str, list[float]]]:
    """What each pick adds to White's points and to Black's. A draw has its armageddon's least until that is set."""
    in_hand = (
        ledger(event, with_due=True).loc[games.index, ["white_score", "black_score"]] / event.rules.scoring.per_point
    )
    for number, so_far in zip(games["round"], in_hand.to_numpy(), strict=True):
        phases = [phase for phase in event.phases if pd.isna(number) or phase.rounds_before < number]
        scoring, weight = (
            (phases[-1].events[0].rules.scoring, phases[-1].weight) if phases else (event.rules.scoring, 1)
        )
        scores = {"w": (scoring.win, scoring.loss), "d": (scoring.draw, scoring.draw), "b": (scoring.loss, scoring.win)}
        if scoring.armageddon:
            won, lost = scoring.armageddon_win or 0, scoring.armageddon_loss or 0
            scores |= {"d": (lost, lost), "x": (won, lost), "y": (lost, won)}
        yield {
            pick: [weight * white - so_far[0], weight * black - so_far[1]] for pick, (white, black) in scores.items()
        }


def _rounds(forecast: Forecast, games: pd.DataFrame, legend: Legend) -> Iterator[dict[str, Any]]:
    def name_of(game: Mapping[str, Any]) -> str:
        return "Round not yet known" if pd.isna(game["round"]) else round_name(forecast.event, game["round"])

    for name, own in groupby(games.sort_values("round", kind="stable").to_dict("records"), name_of):
        boards = [_game(forecast, game, legend) for game in own]
        if len(boards) <= TOP_BOARDS + 2:
            yield {"name": name, "games": boards}
        else:
            yield {"name": f"{name}: the top {TOP_BOARDS} boards", "games": boards[:TOP_BOARDS]}
            yield {"name": f"{name}: {plural(len(boards) - TOP_BOARDS, 'more board')}", "games": boards[TOP_BOARDS:]}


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
