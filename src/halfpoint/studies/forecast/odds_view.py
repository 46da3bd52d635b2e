"""The table of a forecast's odds, and what is said under it."""

from collections.abc import Callable, Collection, Mapping

import numpy as np
import pandas as pd

from halfpoint.display.chances import percent, title_chance
from halfpoint.display.document import Block, Table
from halfpoint.studies.forecast.result import Forecast
from halfpoint.system.errors import listing, plural
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.goals.goal import Goal

SHOWN_PLAYERS = 20
SHOWN_STAGES = 5

type StatusWords = Callable[[Goal], Mapping[str, str]]  # in place of `clinched` and the like


def odds(forecast: Forecast, most: int | None, in_detail: bool, words: StatusWords = lambda goal: {}) -> list[Block]:
    table, sims = forecast.table.iloc[:most], forecast.sims
    columns = {
        forecast.event.shape.side.capitalize(): list(table.index),
        **_goal_columns(forecast, table, in_detail, words),
    }
    columns |= _last_places(forecast, table)
    if not forecast.ranked_on_points:
        return _with_stages(forecast, table, columns, everything=most is None)
    shows_leaders = in_detail and forecast.goal is forecast.goals[0] and not forecast.event.has_matches
    for title, column, alone in (("Outright", "p_outright", True), ("1st or tied", "p_first_or_shared", False)):
        if shows_leaders:
            columns[title] = [
                percent(p, sims, forecast.is_over or forecast.proofs.first_on_points(p, name, alone))
                for name, p in table[column].items()
            ]
    columns["Points"] = [f"{points:g}" for points in table["points"]]
    columns["Expected"] = [f"{points:.2f}" for points in table["expected_points"]]
    columns["95% interval" if in_detail else "Likely range"] = [
        f"{low:g} to {high:g}" for low, high in zip(table["lower_95"], table["upper_95"], strict=True)
    ]

    rules = forecast.event.as_ranked.rules
    ties = (
        f"under the {rules.name} rules"
        if rules.tiebreaks or rules.playoff or forecast.event.counts["playoff"]
        else "with a shared first split evenly"
    )
    note = _goal_note(forecast, ties, columns) + (" Outright and 1st or tied are on points." if shows_leaders else "")
    if forecast.event.has_matches:
        note += " Points are match points. Where line-ups are not listed, they are drawn from the squads."
    if rules.playoff:
        is_proved = is_settled(forecast) or forecast.proofs.playoff(forecast.p_playoff)
        note += f" Chance of a play-off: {percent(forecast.p_playoff, sims, is_proved)}."
    if forecast.rounds_unpaired:
        note += f" {format_of(forecast.event).pairing_note}"
    return _odds_table(forecast, columns, note)


def _goal_columns(forecast: Forecast, table: pd.DataFrame, in_detail: bool, words: StatusWords) -> dict[str, list[str]]:
    """The goal's chance, with its error and its change; and then the other goal's."""

    def chances(goal: Goal, suffix: str = "") -> list[str]:
        pairs = zip(table[goal.chance + suffix], table[goal.status + suffix], strict=True)
        is_exact, own_words = forecast.is_over and not suffix, words(goal)
        return [own_words.get(status) or title_chance(p, status, forecast.sims, is_exact) for p, status in pairs]

    goal, columns = forecast.goal, {}
    if forecast.real_event:
        columns["Before"] = chances(goal, "_before")
    columns[goal.heading] = chances(goal)
    if in_detail:
        columns["±"] = [f"{error:.2%}" if error >= 0.00005 else "" for error in table[f"{goal.chance}_se"]]
    if _shows_change(forecast) and in_detail:
        changes = (100 * changes_since(forecast, "_previous")[table.index]).round()
        columns["Change"] = [f"{change:+.0f}" if abs(change) > 0 else "" for change in changes]
    return columns | {other.heading: chances(other) for other in forecast.goals if other.name != goal.name}


def changes_since(forecast: Forecast, then: str) -> pd.Series:
    """In each player's chance of the goal, from the column that ends so. What simulation error could explain is 0."""
    table, chance = forecast.table, forecast.goal.chance
    change, error = table[chance] - table[chance + then], table[f"{chance}_se"]
    return change.mask(abs(change) < 3 * np.hypot(error, table.get(f"{chance}{then}_se", error)), 0)


def _last_places(forecast: Forecast, table: pd.DataFrame) -> dict[str, list[str]]:
    """In a league. To be in the last places is to miss the others."""
    bottom, columns = forecast.event.rules.of_teams.bottom, {}
    for heading, column, places in ((f"Bottom {bottom}", "p_bottom", bottom), ("Last", "p_last", 1)):
        if column in table:
            others = len(forecast.table) - places
            columns[heading] = [
                percent(p, forecast.sims, forecast.proofs.within(1 - p, name, others))
                for name, p in table[column].items()
            ]
    return columns


def _shows_change(forecast: Forecast) -> bool:
    return "p_win_previous" in forecast.table and not forecast.real_event


def _goal_note(forecast: Forecast, ties: str, columns: Collection[str]) -> str:
    goal = forecast.goal
    note = f"{goal.heading} is the chance of {goal.words}{f', {ties}' if goal.places else ''}"
    note += "; ± is its Monte Carlo error." if "±" in columns else "."
    if goal.places and goal.passed_over:
        note += f" Places pass down over {listing(goal.passed_over, 6)}."
    if "Change" in columns and forecast.round_begun:
        note += f" Change is in percentage points, since before round {forecast.round_begun}."
    return note


def is_settled(forecast: Forecast) -> bool:
    return forecast.is_over or "clinched" in set(forecast.table["status"])


def _with_stages(
    forecast: Forecast, table: pd.DataFrame, columns: dict[str, list[str]], everything: bool
) -> list[Block]:
    """A knockout's odds: a column for each stage that is not yet settled, the final first."""
    stages, names = forecast.stages.loc[table.index], list(forecast.stages)
    sure = forecast.table["stage"].map(names.index)
    unsettled = names[min(sure[forecast.table["status"] != "eliminated"], default=0) + 1 :]
    for name in unsettled[::-1][: None if everything else SHOWN_STAGES]:
        columns[name[:1].upper() + name[1:]] = [
            "in"
            if sure[player] >= names.index(name)
            else "out"
            if status == "eliminated"
            else percent(p, forecast.sims)
            for player, p, status in zip(table.index, stages[name], table["status"], strict=True)
        ]
    rules = forecast.event.rules
    ties = f"under the {rules.name} rules" if rules.playoff else "with level matches decided by lot"
    note = "A stage's column is the chance of reaching it."
    if forecast.event.phases:
        columns["Points"], ties = [f"{points:g}" for points in table["points"]], "under each phase's rules"
        note += f" {format_of(forecast.event).pairing_note}" * (not forecast.event.phases[-1].groups)
    return _odds_table(forecast, columns, f"{_goal_note(forecast, ties, columns)} {note}")


def _odds_table(forecast: Forecast, columns: dict[str, list[str]], note: str) -> list[Block]:
    rows = list(zip(*columns.values(), strict=True))
    if forecast.real_event and "Points" in columns and not forecast.event.has_matches:
        note += " Points include the assumed games."
    return [Table(list(columns), rows), note + the_rest(forecast, len(rows))]


def the_rest(forecast: Forecast, shown: int) -> str:
    """A sentence on those who are not shown, if there are any."""
    rest, side = forecast.table.iloc[shown:], forecast.event.shape.side
    if rest.empty:
        return ""
    who, total = plural(len(rest), f"more {side}"), rest[forecast.goal.chance].sum()
    if (is_out := rest[forecast.goal.status].isin(("eliminated", "ineligible"))).all():
        return f" {who} {'has' if len(rest) == 1 else 'have'} no chance of {forecast.goal.words}."
    who = plural(len(rest := rest[~is_out]), f"more {side}")
    if not forecast.goal.places:
        return (
            f" The chances of {who} add up to {total:.0%}."
            if total >= 0.05
            else f" {who} {'is' if len(rest) == 1 else 'are'} not shown."
        )
    share = percent(total, forecast.sims) if total < 0.99 else f"{total:.1f} places"
    others = f", and {is_out.sum():,} {'has' if is_out.sum() == 1 else 'have'} no chance" if is_out.any() else ""
    return f" {who} {'has' if len(rest) == 1 else 'share'} {share}{others}."


def by_model(forecast: Forecast, everything: bool = False) -> list[Block]:
    """For a stack: each model's own odds, beside the blend."""
    if forecast.by_model is None:
        return []
    goal, table = forecast.goal, forecast.table if everything else forecast.table.head(SHOWN_PLAYERS // 2)
    chances = pd.concat([table[goal.chance], forecast.by_model.loc[table.index]], axis=1)
    rows = [
        (name, *(title_chance(p, table.loc[name, goal.status], forecast.sims, forecast.is_over) for p in own))
        for name, own in chances.iterrows()
    ]
    weights = ("Weight", "", *(f"{weight:.0%}" for weight in forecast.weights.values()))
    return [
        Table((f"{goal.heading}, by model", "Blend", *forecast.by_model.columns), [*rows, weights]),
        "A model's weight is by how well it foretells the games played. With few games, the weights are near equal.",
    ]
