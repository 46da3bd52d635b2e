"""What is shown of a forecast's ratings, norms, prizes and board medals."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from halfpoint.data.results import OUTCOMES
from halfpoint.data.squads import in_points
from halfpoint.display.chances import percent, whole_percent
from halfpoint.display.document import Block, Detail, Table
from halfpoint.studies.forecast.result import Forecast
from halfpoint.studies.shared.view import k_note, or_blank, prize_form
from halfpoint.system.errors import plural
from halfpoint.tournament.goals.stakes import FEWEST
from halfpoint.tournament.outcomes.norms import may_lack_the_title

SHOWN_ROWS = 20
SHOWN_A_BOARD = 3
_SHARING = {
    "equal": "Those who are level on points share their prizes equally.",
    "hort": "Ties are paid by Hort's system: half by tie-break, and half in equal shares.",
    "tiebreak": "Prizes go by tie-break.",
}


def outcomes(forecast: Forecast, everything: bool, players: Sequence[str] = ()) -> list[Block]:
    """For the leaders, and for any `players` who were asked about."""
    shown = list(dict.fromkeys([*forecast.table.index[: None if everything else SHOWN_ROWS], *players]))
    blocks = _prizes(forecast, everything, players) if "expected_prize" in forecast.table else []
    if not (own := forecast.outcomes):
        return blocks
    if forecast.event.has_matches:
        squads, asked = forecast.event.squads, players
        teams = shown if everything else [*shown[: SHOWN_ROWS // 5], *asked]
        shown, players = (
            list(dict.fromkeys(name for team in each for name in squads[team])) for each in (teams, asked)
        )
    return [
        *_ratings(own.players.loc[shown]),
        *_norms(forecast, own.norms, everything, players),
        *(_board_medals(forecast, own.players, everything) if "board" in own.players else ()),
        *blocks,
    ]


def _ratings(players: pd.DataFrame) -> list[Block]:
    if not players["rating"].count():
        return []
    rows = [
        (
            own.Index,
            or_blank(own.rating, ".0f"),
            or_blank(own.rating_change, "+z.1f"),
            or_blank(own.expected_rating_change, "+z.1f"),
            "" if pd.isna(own.k) else f"{own.rating_change_lower_95:+z.1f} to {own.rating_change_upper_95:+z.1f}",
            or_blank(own.k, ".0f"),
            or_blank(own.expected_performance, ".0f"),
        )
        for own in players.itertuples()
    ]
    header = ("Rating change", "Rating", "So far", "Expected", "95% interval", "K", "Performance")
    return [Table(header, rows), "Performance is the one expected at the end.", k_note(players["k_source"])]


def _norms(forecast: Forecast, norms: pd.DataFrame, everything: bool, players: Sequence[str]) -> list[Block]:
    """Those that hang in the balance are shown before those that are made, or all but."""
    hopes = norms[(norms["p"] >= 0.005) & may_lack_the_title(norms, forecast.event)]
    hopes = hopes.sort_values("p", key=lambda p: p > 0.995, kind="stable")
    listed = norms if everything else norms[norms.index.isin(hopes.index[:SHOWN_ROWS]) | norms["player"].isin(players)]
    listed = listed.sort_values("norm", key=lambda titles: "norm:" + titles != forecast.goal.asked, kind="stable")
    blocks: list[Block] = []
    for in_full, own in listed.groupby("checked_in_full", sort=False):
        header = (
            "Norms" if in_full else "Performances, not norms",
            "Title",
            "Chance",
            "Needs",
            "What fails, and how often",
        )
        blocks.append(Table(header, [_norm_row(forecast, each) for each in own.itertuples()], (0, 1, 4)))
    if not blocks:
        return ["Nobody has a chance of a norm of 0.5% or more."] if norms["checked_in_full"].any() else []
    note = "Needs is the score from here."
    if not listed["needs_is_exact"].all():
        note += " Where that depends on the opponents to come, ~ marks the score that gives an even chance."
    return [*blocks, note + (f" --all shows {plural(more, 'more row')}." if (more := len(norms) - len(listed)) else "")]


def _norm_row(forecast: Forecast, norm: Any) -> tuple[str, ...]:
    is_proved = forecast.is_over or (norm.needs_is_exact and not norm.needs > 0)
    chance = "reached" if norm.reached else percent(norm.p, forecast.sims, is_proved)
    needs = "" if norm.reached or pd.isna(norm.needs) else "~" * (not norm.needs_is_exact) + in_points(2 * norm.needs)
    fails = [f"{words} {whole_percent(p)}" for words, p in list(norm.p_fails.items())[:3] if p >= 0.005]
    return norm.player, norm.norm, chance, needs, ", ".join(fails)


def _board_medals(forecast: Forecast, players: pd.DataFrame, everything: bool) -> list[Block]:
    team_of = {name: team for team, members in forecast.event.squads.items() for name in members}
    hopeful = players[players["p_board_medal"] > 0].sort_values(["p_board_gold", "p_board_medal"], ascending=False)
    rows = [
        (
            own.Index,
            team_of[own.Index],
            str(board),
            *(percent(p, forecast.sims, forecast.is_over) for p in (own.p_board_gold, own.p_board_medal)),
            str(own.games),
            or_blank(own.performance, ".0f"),
        )
        for board, rivals in hopeful.groupby("board")
        for own in rivals.head(2 * SHOWN_ROWS if everything else SHOWN_A_BOARD).itertuples()
    ]
    event = forecast.event
    note = f"Board medals go by performance, over {event.rules.of_teams.medal_games} games or more."
    if players["rating"].hasnans:
        note += f" They are rough, as {players['rating'].isna().sum():,} of the players have no rating here."
    is_inferred = len(event.as_read.seeding.squads.listed) < len(event.squads)
    order = [Detail("The squads' order is worked out from the games. An event file can list it.")] * is_inferred
    header = ("Board medals", "Team", "Board", "Gold", "Medal", "Games", "Performance so far")
    return [Table(header, rows, (0, 1)), note, *order]


def _prizes(forecast: Forecast, everything: bool, players: Sequence[str]) -> list[Block]:
    expected = forecast.table["expected_prize"].sort_values(ascending=False, kind="stable")
    names = dict.fromkeys([*expected.index[expected > 0][: None if everything else SHOWN_ROWS], *players])
    form = prize_form(forecast.event.rules.prizes)
    worth = _by_own_result(forecast, form)
    rows = [(name, format(expected[name], form), *(worth.get(name, [""] * 3) if worth else ())) for name in names]
    note = _SHARING[
        forecast.event.rules.prize_sharing if forecast.ranked_on_points or forecast.event.phases else "tiebreak"
    ]
    if not worth:
        return [Table(("Prize", "Expected"), rows), note]
    next_one = f"The last three columns are for their next {forecast.event.shape.encounter}."
    return [Table(("Prize", "Expected", "After a win", "A draw", "A loss"), rows), f"{note} {next_one}"]


def _by_own_result(forecast: Forecast, form: str) -> dict[str, list[str]]:
    stakes, worth = forecast.stakes.sort_values("game", kind="stable"), dict[str, list[str]]()
    own = stakes[(stakes["player"] == stakes["white"]) | (stakes["player"] == stakes["black"])]
    for (_, name), rows in own.groupby(["game", "player"]):
        rows = rows.set_index("outcome").loc[list(OUTCOMES[:: 1 if name == rows["white"].iloc[0] else -1])]
        known = rows["expected_prize"].where(rows["p_outcome"] * forecast.sims >= FEWEST)
        worth.setdefault(name, [or_blank(prize, form) or "?" for prize in known])
    return worth
