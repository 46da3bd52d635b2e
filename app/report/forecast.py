"""What is shown of a forecast, a section a function."""

from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import Any

import pandas as pd

from halfpoint.data.cleaning.spelling import find_player
from halfpoint.data.results import CHANCES, OUTCOMES
from halfpoint.display.chances import percent, title_chance
from halfpoint.display.document import Block, Heading, Table
from halfpoint.inference.fit import Fit
from halfpoint.report.fit import method_note
from halfpoint.report.view import Plot, View
from halfpoint.system.errors import InputError, plural
from halfpoint.tournament.forecast import Forecast

SHOWN_PLAYERS = 20
SHOWN_GROUPS = 5
SHOWN_GAMES = 8
SHOWN_STAGES = 5
FEWEST = 100  # simulated tournaments behind a conditional chance that is worth printing


def forecast_document(forecast: Forecast, everything: bool = False, players: Sequence[str] = ()) -> list[Block]:
    blocks = [
        Heading(f"{forecast.event.name}: {state(forecast)}"),
        *odds(forecast, everything),
        *first_place(forecast, everything),
    ]
    blocks += next_round(forecast, everything)
    if everything or forecast.stakes.empty:
        blocks += games(forecast, everything)
    if everything:
        blocks += distributions(forecast)
    for player in players:
        blocks += one_player(forecast, find_player(player, forecast.event.players))
    blocks += method(forecast)
    if not everything:
        blocks.append("--all shows every player, game and distribution; --player NAME, what one player needs.")
    return blocks


def state(forecast: Forecast) -> str:
    played = plural(forecast.event.counts["played"], "game")
    supposing = f", if {' and '.join(forecast.about['what_if']['assumed'])}" if "what_if" in forecast.about else ""
    return f"{played} played, {forecast.remaining}{supposing}"


def odds(forecast: Forecast, everything: bool) -> list[Block]:
    table, over = forecast.table if everything else forecast.table.head(SHOWN_PLAYERS), forecast.is_over
    columns, sims = {"Player": list(table.index)}, forecast.sims
    if "p_win_before" in table:
        columns["Before"] = [percent(p, sims) for p in table["p_win_before"]]
    columns["Wins"] = [
        title_chance(p, status, sims, over) for p, status in zip(table["p_win"], table["status"], strict=True)
    ]
    columns["±"] = [f"{error:.2%}" if error >= 0.00005 else "" for error in table["p_win_se"]]
    if "p_top" in table:
        columns[f"Top {forecast.about['top']}"] = list(
            map(percent, table["p_top"], repeat(sims), _top_is_settled(forecast, table))
        )
    if not forecast.ranked_on_points:
        return _with_stages(forecast, table, columns, everything)
    for name, column in (("Outright", "p_outright"), ("1st or tied", "p_first_or_shared")):
        columns[name] = [
            percent(p, sims, over or status != "open") for p, status in zip(table[column], table["status"], strict=True)
        ]
    columns["Points"] = [f"{points:g}" for points in table["points"]]
    columns["Expected"] = [f"{points:.2f}" for points in table["expected_points"]]
    columns["95% interval"] = [
        f"{low:g} to {high:g}" for low, high in zip(table["lower_95"], table["upper_95"], strict=True)
    ]

    rules = forecast.event.rules
    ties = (
        f"under the {rules.name} rules"
        if rules.tiebreaks or rules.playoff or forecast.event.counts["playoff"]
        else "with a shared first split evenly"
    )
    note = f"Wins is the title, {ties}; ± is its Monte Carlo error. Outright and 1st or tied are on points."
    if rules.playoff:
        note += (
            f" Chance of a play-off: {percent(forecast.p_playoff, sims, over or 'clinched' in set(table['status']))}."
        )
    if forecast.rounds_unpaired:
        note += f" {forecast.pairing_note}"
    return _odds_table(forecast, columns, note)


def _top_is_settled(forecast: Forecast, table: pd.DataFrame) -> list[bool]:
    if forecast.ranked_on_points:
        return [forecast.is_over or status == "clinched" for status in table["status"]]
    return list((table["status"] != "open") | (table["stage"].map(forecast.stage_places) <= forecast.about["top"]))


def _with_stages(
    forecast: Forecast, table: pd.DataFrame, columns: dict[str, list[str]], everything: bool
) -> list[Block]:
    """A knockout's odds: a column for each stage that is not yet settled, the final first."""
    stages, names = forecast.stages.loc[table.index], list(forecast.stages)
    sure = forecast.table["stage"].map(names.index)
    unsettled = names[min(sure[forecast.table["status"] != "eliminated"], default=0) + 1 :]
    for name in unsettled[::-1][: None if everything else SHOWN_STAGES]:
        columns[name.capitalize()] = [
            "in"
            if sure[player] >= names.index(name)
            else "out"
            if status == "eliminated"
            else percent(p, forecast.sims)
            for player, p, status in zip(table.index, stages[name], table["status"], strict=True)
        ]
    rules = forecast.event.rules
    ties = f"under the {rules.name} rules" if rules.playoff else "with level matches decided by lot"
    return _odds_table(
        forecast,
        columns,
        f"Wins is the title, {ties}; ± is its Monte Carlo error. A stage's column is the chance of reaching it.",
    )


def _odds_table(forecast: Forecast, columns: dict[str, list[str]], note: str) -> list[Block]:
    rest = forecast.table.iloc[len(columns["Player"]) :]
    if len(rest):
        share = (
            "are out"
            if (rest["status"] == "eliminated").all()
            else f"share {percent(rest['p_win'].sum(), forecast.sims)}"
        )
        note += f" {plural(len(rest), 'more player')} {share}."
    return [Table(list(columns), list(zip(*columns.values(), strict=True))), note]


def first_place(forecast: Forecast, everything: bool) -> list[Block]:
    if not forecast.ranked_on_points:
        return []
    sure = forecast.is_over or "clinched" in set(forecast.table["status"])
    groups = forecast.first_place.head(20 if everything else SHOWN_GROUPS)
    likely = forecast.winning_score[forecast.winning_score >= 0.005]
    scores = ", ".join(f"{score:g} ({percent(p, forecast.sims, forecast.is_over)})" for score, p in likely.items())
    rows = [(" = ".join(row.players), percent(row.p, forecast.sims, sure)) for row in groups.itertuples()]
    return [
        Table(("First on points", "Chance"), rows),
        *([f"Winning score: {scores}."] if 0 < len(likely) < 25 else []),
    ]


def next_round(forecast: Forecast, everything: bool) -> list[Block]:
    """Each game's chances, and under them the title odds of the two players whom it moves most."""
    rows = []
    for _, game in list(forecast.stakes.groupby("game", sort=False))[: None if everything else SHOWN_GAMES]:
        first = game.iloc[0]
        same = forecast.games[
            (forecast.games["white"] == first["white"]) & (forecast.games["black"] == first["black"])
        ].iloc[0]
        rows.append((_pairing(same), *(percent(same[name]) for name in CHANCES), f"{first['swing']:.1%}"))
        given = pd.DataFrame(game["p_win"].to_numpy().reshape(3, -1).T, game["player"].iloc[: len(game) // 3])
        moved = (given.max(axis=1) - given.min(axis=1)).nlargest(2)
        times = _times_by_outcome(forecast, game)
        noise = game.groupby("player")["p_win_se"].max()[moved.index]
        for name in moved.index[(moved >= 0.01) & (moved > 5 * noise) & (first["swing"] > 0)]:
            rows.append(
                (
                    f"  title for {name}",
                    *map(_conditional, given.loc[name], times),
                    "",
                )
            )
    if not rows:
        return []
    number = forecast.stakes["round"].max()
    blocks: list[Block] = [
        Table(("Next" if pd.isna(number) else f"Round {number}", "1-0", "Draw", "0-1", "Swing"), rows),
        "Swing is how much of the title a game is expected to move.",
    ]
    return blocks + _colour_note(forecast.games)


def games(forecast: Forecast, everything: bool) -> list[Block]:
    listed = forecast.games if everything else forecast.games.head(SHOWN_GAMES)
    rows = [
        (_round(game), _pairing(game), *(percent(game[name]) for name in CHANCES)) for game in listed.to_dict("records")
    ]
    return [Table(("Round", "Game", "1-0", "Draw", "0-1"), rows, (1,)), *_colour_note(listed)] if rows else []


def distributions(forecast: Forecast) -> list[Block]:
    blocks: list[Block] = []
    for name, table in (
        ("Final rank", forecast.ranks.iloc[:, :SHOWN_PLAYERS]),
        ("Final points", forecast.final_points),
    ):
        rows = [
            (str(player), *(percent(p, forecast.sims, forecast.is_over) for p in row))
            for player, row in table.iterrows()
        ]
        blocks.append(Table((name, *(f"{column:g}" for column in table)), rows))
    return blocks


def one_player(forecast: Forecast, name: str) -> list[Block]:
    own = forecast.table.loc[name]
    blocks: list[Block] = [
        Heading(f"{name}: {title_chance(own['p_win'], own['status'], forecast.sims, forecast.is_over)}")
    ]
    if own["status"] != "open":
        return blocks
    rooting = forecast.rooting(name)
    times = {
        f"{white} - {black}": _times_by_outcome(forecast, stakes)
        for (white, black), stakes in forecast.stakes.groupby(["white", "black"])
    }
    marks = {"white": "1-0", "draw": "draw", "black": "0-1", "or": "or"}
    rows = [
        (
            _pairing(game),
            *map(_conditional, (game[f"if_{o}"] for o in OUTCOMES), times[_pairing(game)]),
            " ".join(marks[w] for w in game["root_for"].split()) if pd.notna(game["root_for"]) else "",
        )
        for game in (rooting.dropna(subset="root_for") if len(rooting) > SHOWN_GAMES else rooting)
        .head(SHOWN_GAMES)
        .to_dict("records")
    ]
    if rows:
        blocks.append(Table(("Title odds after", "1-0", "Draw", "0-1", "Root for"), rows, (0, 4)))
    reach, title_odds = forecast.final_points.loc[name], forecast.title_given_points.loc[name]
    rows = [
        (f"{score:g}", percent(p, forecast.sims, forecast.is_over), percent(title_odds[score], p * forecast.sims))
        for score, p in reach.items()
        if p * forecast.sims >= FEWEST
    ]
    if forecast.ranked_on_points:
        blocks.append(Table(("Final points", "Chance", "Title from there"), rows))
    else:
        ahead = forecast.stages.loc[name, own["stage"] :].iloc[1:]
        blocks.append(
            Table(("Reaches", "Chance"), [(f"the {stage}", percent(p, forecast.sims)) for stage, p in ahead.items()])
        )
    if name in forecast.paths and len(path := forecast.path(name)):
        results = path["result"] + (
            path["armageddon"].fillna("").map(lambda side: side and f", {side} prevails")
            if "armageddon" in path
            else ""
        )
        rows = [
            (_round(game), _pairing(game), result)
            for game, result in zip(path.to_dict("records"), results, strict=True)
        ]
        blocks.append(Table(("Round", "One way to finish first on points", "Result"), rows, (1, 2)))
    return blocks


def method(forecast: Forecast) -> list[Block]:
    white, draw, black = map(percent, forecast.equal_players)
    note = f"{method_note(forecast.about)} {plural(forecast.sims, 'simulated tournament')}."
    if what_if := forecast.about.get("what_if"):
        note += f" The posterior was {what_if['update']} for the assumed results."
    return [f"Between two equal players: White wins {white}, draw {draw}, Black wins {black}.", note]


def _times_by_outcome(forecast: Forecast, stakes: pd.DataFrame) -> list[float]:
    """How many of the simulations had each outcome of one game."""
    return list(stakes.drop_duplicates("outcome")["p_outcome"] * forecast.sims)


def _conditional(p: float, times: float) -> str:
    return percent(p, times) if times >= FEWEST else "?"


def _round(game: Mapping[str, Any]) -> str:
    return "" if pd.isna(game["round"]) else str(game["round"])


def _pairing(game: Mapping[str, Any]) -> str:
    return f"{game['white']} - {game['black']}" + ("" if game.get("colours_known", True) else " *")


def _colour_note(listed: pd.DataFrame) -> list[Block]:
    note = "* The colours are not known, so 1-0 is a win for the player named first, with either."
    return [] if listed["colours_known"].all() else [note]


def _fit_behind(forecast: Forecast) -> Fit:
    if not isinstance(forecast.odds, Fit):
        raise InputError("Can't write the fit: this forecast was made from given chances.")
    if forecast.real_event:
        raise InputError("Can't write the fit: a saved one holds real results only. Leave out --if.")
    return forecast.odds


FORECAST = View[Forecast](
    forecast_document,
    notices=lambda forecast: [*forecast.notices, *forecast.about["diagnostics"]["warnings"]],
    plots={
        "odds": Plot(Forecast.plot_odds),
        "points": Plot(Forecast.plot_points),
        "ranks": Plot(Forecast.plot_ranks),
        "colours": Plot(Forecast.plot_colours),
    },
    fit=_fit_behind,
)
