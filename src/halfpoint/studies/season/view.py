"""What is shown of a season."""

from dataclasses import replace
from math import isnan

from halfpoint.display.chances import title_chance, whole_percent
from halfpoint.display.document import Block, Detail, Heading, Table
from halfpoint.display.legend import Legend
from halfpoint.display.page import Part, Widget
from halfpoint.studies.season.result import SeasonOdds
from halfpoint.studies.shared.view import View, method_note, or_blank
from halfpoint.system.errors import listing, plural
from halfpoint.tournament.goals.goal import Goal, status_words
from halfpoint.tournament.goals.places import as_qualifying
from halfpoint.tournament.goals.stakes import FEWEST

SHOWN_PLAYERS, SHOWN_BY_PLACE, SHOWN_PLACES = 12, 5, 8
BARS = 8


def season_document(odds: SeasonOdds, everything: bool = False, for_readers: bool = False) -> list[Block]:
    odds = replace(odds, goals=list(map(as_qualifying, odds.goals))) if for_readers else odds
    legs = listing(leg.name for leg in odds.season.legs if leg.name not in odds.by_leg)
    heading = f"{odds.season.name}: {odds.by_leg.shape[1]} of {plural(len(odds.season.legs), 'leg')} finished"
    blocks = [
        Heading(heading),
        *([(str if for_readers else Detail)(f"Still to finish: {legs}.")] if legs else []),
        *_odds(odds, everything, for_readers),
        *_by_place(odds, everything),
    ]
    return blocks + (
        [Detail(f"{method_note(odds.about)} {plural(odds.sims, 'simulated season')}.")] if odds.about else []
    )


def _odds(odds: SeasonOdds, everything: bool, for_readers: bool) -> list[Block]:
    table, is_over = odds.table.head(None if everything else SHOWN_PLAYERS), odds.current_leg is None
    columns = {"Player": list(table.index)}
    for goal in odds.goals:
        columns[goal.heading] = [_chance(odds, name, goal, for_readers) for name in table.index]
    legs = [[or_blank(round(each, 2), "g") for each in own[table.index]] for _, own in odds.by_leg.items()]
    totals = {"Points": [f"{round(points, 2):g}" for points in table["tour_points"]]}
    totals |= {} if is_over else {"Expected": [f"{points:.1f}" for points in table["expected_tour_points"]]}
    rows = list(zip(*columns.values(), *totals.values(), *legs, strict=True))
    note = "Points are from the finished legs. Those who end level split their places."
    if odds.season.best < len(odds.season.legs):
        note += f" Each player's best {plural(odds.season.best, 'leg')} count."
    return [
        Table([*columns, *totals, *odds.by_leg.columns], rows, optional=list(odds.by_leg.columns)),
        note if for_readers else Detail(note),
    ]


def _chance(odds: SeasonOdds, name: str, goal: Goal, for_readers: bool = True) -> str:
    p, status = odds.table.at[name, goal.chance], odds.table.at[name, goal.status]
    return (for_readers and status_words(goal).get(status)) or title_chance(p, status, odds.sims, not odds.current_leg)


def _bars(odds: SeasonOdds) -> list[Part]:
    (title, *others), leaders = map(as_qualifying, odds.goals), list(odds.table.index[:BARS])
    legend = Legend.of(list(odds.table.index), {}, leaders)
    rows = [
        {
            "name": name,
            "points": f"{round(odds.table.at[name, 'tour_points'], 1):g}",
            "p": odds.table.at[name, title.chance],
            "text": _chance(odds, name, title),
            "others": [_chance(odds, name, goal) for goal in others],
            "colour": legend.colour(name),
            "change": "",
            "direction": "",
        }
        for name in leaders
    ]
    columns = {"points": True, "goal": title.heading, "others": ["Qualify" for _ in others]}
    return [Widget("bars", {"columns": columns, "rows": rows}), Heading("Leg by leg")]


def _by_place(odds: SeasonOdds, everything: bool) -> list[Block]:
    """For those whose chance of the goal is still open."""
    goal, seen = odds.goals[-1], odds.by_place[odds.by_place["p"] * odds.sims >= FEWEST]
    hopeful = odds.table[odds.table[goal.status] == "open"].sort_values(goal.chance, ascending=False, kind="stable")
    hopeful = hopeful[hopeful[goal.chance] > 0]
    names = hopeful.index[hopeful.index.isin(seen["player"])][: None if everything else SHOWN_BY_PLACE]
    if not (leg := odds.current_leg) or names.empty:
        return []
    wide = seen.pivot(index="player", columns="place", values=goal.chance).loc[names].dropna(axis=1, how="all")
    wide = wide.iloc[:, : None if everything else SHOWN_PLACES]
    rows = [
        (name, *("" if isnan(p) else whole_percent(min(max(p, 1e-9), 1 - 1e-9)) for p in own))
        for name, own in wide.iterrows()
    ]
    return [
        Table((f"Place in {leg.name}", *map(str, wide.columns)), rows, least=4),
        f"Each cell is the chance of {goal.words} after that place.",
    ]


VIEW = View[SeasonOdds](
    season_document,
    notices=lambda odds: [*odds.notices, *odds.about.get("diagnostics", {}).get("warnings", ())],
    whole={"everything": True, "for_readers": True},
    for_a_page=_bars,
    has_more_rows=True,
)
