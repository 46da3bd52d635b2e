"""What is shown of a forecast's games: their chances, what hangs on them, and what one player needs."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from halfpoint.data.games import MATE, last_round
from halfpoint.data.results import CHANCES, OUTCOMES, RESULTS
from halfpoint.data.squads import in_points
from halfpoint.display.chances import percent, title_chance
from halfpoint.display.document import Block, Heading, Table
from halfpoint.studies.forecast.result import Forecast
from halfpoint.system.errors import listing
from halfpoint.tournament.goals.stakes import FEWEST, GAME, LARGE_FIELD

SHOWN_GAMES = 8
SHOWN_SCORES = 3
SHOWN_UNDER_WAY = 4
COLOURS_UNKNOWN = "* Colours are not known, so 1-0 is a win for whoever is named first."
TOO_RARE = "? is a result that came up too seldom to say."

type Game = Mapping[str, Any]


def next_round(
    forecast: Forecast, most: int | None, name_of: Callable[[int], str] = "Round {}".format, movers: int = 2
) -> list[Block]:
    """Each game's chances, and under them the odds of the players whom it moves most."""
    goal, rows, listed = forecast.goal, [], []
    for _, stakes in list(forecast.stakes.groupby("game", sort=False))[:most]:
        listed.append(game := _game_of(forecast, stakes))
        swing, by_player = stakes[goal.swing].iloc[0], stakes.groupby("player", sort=False)
        rows.append((pairing(game), *_chances(game), f"{swing:.1%}"))
        moved = (by_player[goal.chance].max() - by_player[goal.chance].min()).nlargest(movers)
        noise = by_player[f"{goal.chance}_se"].max()[moved.index]
        for name in moved.index[(moved >= 0.01) & (moved > 5 * noise) & (swing > 0)]:
            rows.append((f"  {goal.short} for {name}", *given_each_outcome(forecast, stakes, name), ""))
    if not rows:
        return []
    first, last = forecast.stakes["round"].agg(["min", "max"])
    rounds = "Next" if pd.isna(last) else name_of(int(last)) if first == last else f"Rounds {first:.0f} to {last:.0f}"
    notes = [f"Swing is how much of the chance of {goal.words} a {forecast.event.shape.encounter} is expected to move."]
    if forecast.event.has_matches:
        notes.append("Win and Loss are for the team named first, which has White on board 1.")
    if any("?" in row for row in rows):
        notes.append(TOO_RARE)
    return [Table((rounds, *result_words(forecast), "Swing"), rows), " ".join(notes), *_keys(pd.DataFrame(listed))]


def games(forecast: Forecast, everything: bool) -> list[Block]:
    listed = forecast.games if everything else forecast.games.head(SHOWN_GAMES)
    rows = [(_round(game), pairing(game), *_chances(game)) for game in listed.to_dict("records")]
    return [Table(("Round", "Game", "1-0", "Draw", "0-1"), rows, (1,), pinned=(1,)), *_keys(listed)] if rows else []


def matches(forecast: Forecast, everything: bool) -> list[Block]:
    """Between teams: the next round's matches that matter most, or all that are listed."""
    if forecast.matches is None or forecast.matches.empty:
        return []
    listed = forecast.matches
    if not everything and len(forecast.stakes):
        listed = forecast.stakes[GAME].drop_duplicates().merge(listed).drop_duplicates(GAME)
    rows = [
        (
            _round(match),
            pairing(match),
            *_chances(match),
            ", ".join(f"{_in_halves(score)} ({p:.0%})" for score, p in list(match["scores"].items())[:SHOWN_SCORES]),
        )
        for match in listed.head(None if everything else SHOWN_GAMES).to_dict("records")
    ]
    return [Table(("Round", "Match", *result_words(forecast), "Likeliest scores"), rows, (1, 5), pinned=(1,))]


def matches_under_way(forecast: Forecast) -> str:
    """Between teams, a sentence with the scores so far of those with the best chances; or ""."""
    if forecast.matches is None:
        return ""
    begun, chances = forecast.matches.query("white_points + black_points > 0"), forecast.table[forecast.goal.chance]
    best_first = sorted(begun.itertuples(), key=lambda match: -chances[match.white] - chances[match.black])
    scores = [
        f"{match.white} {in_points(2 * match.white_points)}-{in_points(2 * match.black_points)} {match.black}"
        for match in best_first
    ]
    return f"Under way: {listing(scores, SHOWN_UNDER_WAY)}." if scores else ""


def expected_rounds(forecast: Forecast) -> list[str]:
    """A note, if the games have been put in rounds that the source doesn't list yet."""
    event = forecast.as_played
    listed = last_round(event.as_read.games)
    if (
        event.has_matches
        or not forecast.ranked_on_points
        or len(event.players) <= 2
        or last_round(forecast.games) <= listed
    ):
        return []
    since = f" after round {listed}" if listed else ""
    return [f"No pairings were given{since}, so those rounds are in the usual order. The organisers' may differ."]


def result_words(forecast: Forecast) -> tuple[str, str, str]:
    return ("Win", "Draw", "Loss") if forecast.event.has_matches else ("1-0", "Draw", "0-1")


def _in_halves(score: str) -> str:
    return "-".join(in_points(2 * float(side)) for side in score.split("-"))


def one_player(forecast: Forecast, name: str) -> list[Block]:
    goal, own = forecast.goal, forecast.table.loc[name]
    chance = title_chance(own[goal.chance], own[goal.status], forecast.sims, forecast.is_over)
    heading = Heading(f"{name}: {chance}" + ("" if goal is forecast.goals[0] else f" for {goal.words}"))
    if own[goal.status] != "open":
        return [heading]
    return [heading, *rooting(forecast, name), outlook(forecast, name), *path(forecast, name)]


def outlook(forecast: Forecast, name: str, written: Callable[[float], str] = "{:g}".format) -> Table:
    return _from_each_score(forecast, name, written) if forecast.ranked_on_points else _stages_ahead(forecast, name)


def rooting(forecast: Forecast, name: str, only_clear: bool = False) -> list[Block]:
    games = forecast.rooting(name)
    stakes_of = forecast.stakes[forecast.stakes["player"] == name].groupby(["white", "black"])
    shown = (games.dropna(subset="root_for") if only_clear or len(games) > SHOWN_GAMES else games).head(SHOWN_GAMES)
    rows = [
        (
            pairing(game),
            *given_each_outcome(forecast, stakes_of.get_group((game["white"], game["black"])), name),
            " or ".join(_in_words(forecast, game, way) for way in game["root_for"].split(" or "))
            if pd.notna(game["root_for"])
            else "",
        )
        for game in shown.to_dict("records")
    ]
    header = (f"{forecast.goal.heading} odds after", *result_words(forecast), "Root for")
    key = [TOO_RARE] if any("?" in row for row in rows) else []
    return [Table(header, rows, (0, 4)), *key] if rows else []


def _in_words(forecast: Forecast, game: Game, outcome: str) -> str:
    """A result; or between teams, its winner."""
    if outcome == "draw":
        return outcome
    return game[outcome] if forecast.event.has_matches else RESULTS[OUTCOMES.index(outcome)]


def _from_each_score(forecast: Forecast, name: str, written: Callable[[float], str]) -> Table:
    goal, proofs, rows = forecast.goal, forecast.proofs, []
    by_score = forecast.of_the_goal.given_points
    for score, p in forecast.final_points.loc[name].items():
        if p * forecast.sims >= FEWEST:
            given = by_score.loc[name, score]
            reached = percent(p, forecast.sims, proofs.points(p, name, score))
            rows.append(
                (
                    written(score),
                    reached,
                    percent(given, p * forecast.sims, goal.is_proved(proofs, given, name, score)),
                )
            )
    return Table(("Final points", "Chance", f"{goal.heading} from there"), rows)


def _stages_ahead(forecast: Forecast, name: str) -> Table:
    ahead = forecast.stages.loc[name, forecast.table.loc[name, "stage"] :].iloc[1:]
    rows = [
        (f"the {stage}", percent(p, forecast.sims, forecast.proofs.within(p, name, forecast.stage_places[stage])))
        for stage, p in ahead.items()
    ]
    return Table(("Reaches", "Chance"), rows)


def path(forecast: Forecast, name: str) -> list[Block]:
    goal = forecast.goal
    if name not in forecast.of_the_goal.paths or (games := forecast.path(name)).empty:
        return []
    if len(forecast.table) > LARGE_FIELD:  # most games are between players who can't matter
        contending = forecast.table.index[forecast.table[goal.status] != "eliminated"]
        games = games[games["white"].isin(contending) | games["black"].isin(contending)]
    rows = [
        (
            _round(game),
            pairing(game),
            _in_words(forecast, game, OUTCOMES[RESULTS.index(game["result"])])
            + (f", {side} prevails" if pd.notna(side := game.get("armageddon")) else ""),
        )
        for game in games.to_dict("records")
    ]
    return [Table(("Round", f"One way to finish {goal.finish} on points", "Result"), rows, (1, 2), pinned=())]


def given_each_outcome(forecast: Forecast, stakes: pd.DataFrame, name: str) -> list[str]:
    """From one game's rows."""
    goal, own, cells = forecast.goal, stakes[stakes["player"] == name].set_index("outcome"), []
    for outcome in OUTCOMES:
        p, times = own.loc[outcome, goal.chance], own.loc[outcome, "p_outcome"] * forecast.sims
        is_proved = p in (0, 1) and goal.is_proved(forecast.proofs.given(own.iloc[0], outcome), p, name)
        cells.append(percent(p, times, is_proved) if times >= FEWEST or is_proved else "?")
    return cells


def _game_of(forecast: Forecast, stakes: pd.DataFrame) -> Game:
    games, (white, black) = forecast.pairings, stakes[["white", "black"]].iloc[0]
    return games[(games["white"] == white) & (games["black"] == black)].iloc[0].to_dict()


def _chances(game: Game) -> list[str]:
    is_exact = min(game[name] for name in CHANCES) == 0
    return [percent(game[name], exact=is_exact) for name in CHANCES]


def _round(game: Game) -> str:
    return "" if pd.isna(game["round"]) else str(game["round"])


def pairing(game: Game) -> str:
    text = f"{game['white']} - {game['black']}" + ("" if game.get("colours_known", True) else " *")
    if game.get("in_play"):
        return f"{text} (move {(game['ply'] + 1) // 2}, {eval_of(game)})"
    if game.get("assumed") is True:
        return f"{text} (assumed)"
    if game.get("white_points") or game.get("black_points"):
        return f"{text} (at {in_points(2 * game['white_points'])}-{in_points(2 * game['black_points'])})"
    return f"{text} (by hand)" if game.get("by_hand") else text


def eval_of(game: Game) -> str:
    return f"{game['eval']:+z.1f}" if abs(game["eval"]) < MATE else "+M" if game["eval"] > 0 else "-M"


def _keys(listed: pd.DataFrame) -> list[Block]:
    live = "A game with a move and an eval, in pawns for White, is in play, and priced by its position."
    notes = {COLOURS_UNKNOWN: not listed["colours_known"].all(), live: "in_play" in listed and listed["in_play"].any()}
    return [note for note, applies in notes.items() if applies]
