"""What is shown of the standings."""

import pandas as pd

from halfpoint.data.rules import Scoring
from halfpoint.display.document import Block, Heading, Table
from halfpoint.report.view import View
from halfpoint.system.errors import plural
from halfpoint.tournament.standings import Standings

SHOWN_RANKS = 40
SHORT = {
    "direct-encounter": "DE",
    "sonneborn-berger": "SB",
    "black-games": "BPG",
    "black-wins": "BWG",
    "buchholz": "BH",
    "buchholz-cut-1": "BH-C1",
    "average-rating": "ARO",
    "average-rating-cut-1": "ARO-C1",
    "game-sonneborn-berger": "EMGSB",
    "game-sonneborn-berger-cut-1": "EMGSB-C1",
    "olympiad-sonneborn-berger": "OSB",
    "olympiad-buchholz": "OBH",
}


def standings_document(standings: Standings, everything: bool = False) -> list[Block]:
    event, counts = standings.event, standings.event.counts
    field = plural(len(event.contest.players), event.contest.shape.side if event.has_matches else "player")
    return [
        Heading(f"{event.name}: {field}" + (f", {event.format}" if event.format else "")),
        *crosstable(standings.contest, everything),
        *(_squads(standings) if everything and event.has_matches else []),
        f"Games: {counts['played']:,} played, {counts['unplayed']:,} unplayed, {counts['pending']:,} pending, "
        f"{counts['playoff']:,} play-off or armageddon.",
    ]


def _squads(standings: Standings) -> list[Block]:
    points, squads = standings.table["points"], standings.event.squads
    rows = [
        (team, "; ".join(f"{name} {points[name]:g}" for name in squads[team])) for team in standings.contest.table.index
    ]
    return [Table(("Team", "Players in board order, with their points"), rows, (0, 1))]


def crosstable(standings: Standings, everything: bool, for_page: bool = False) -> list[Block]:
    table = standings.table if everything else standings.table.head(SHOWN_RANKS)
    cells, shape = standings.crosstable.head(len(table)), standings.event.shape
    side = "team" if shape.of_matches else "player"
    columns = {"#": [str(row + 1) for row in range(len(table))], side.capitalize(): list(table.index)}
    if table["rating"].notna().any():
        columns["Elo"] = ["" if pd.isna(rating) else f"{rating:.0f}" for rating in table["rating"]]
    if "style" in table and not for_page:
        columns["Style"] = [
            "" if pd.isna(career) else f"{style:+.2f}" for career, style in table[["career", "style"]].to_numpy()
        ]
        columns["Age adds"] = ["" if pd.isna(form) or not form else f"{form:+.0f}" for form in table["form"]]
    if for_page:  # a phone shows only the first few columns
        columns["Points"] = []
    grid = standings.is_grid
    columns |= {f"{'' if grid else 'R'}{label}": cells[label].tolist() for label in cells}
    columns["Points"] = [f"{points:g}" for points in table["points"]]
    tiebreaks = [name for name in standings.event.rules.tiebreaks if name in table and name != "game-points"]
    if shape.of_matches:
        columns["GP"] = [f"{points:g}" for points in table["game_points"]]
    columns |= {SHORT.get(name, name.capitalize()): [f"{value:g}" for value in table[name]] for name in tiebreaks}
    if "out_in_round" in table:
        columns["Out in"] = ["" if pd.isna(number) else f"R{number}" for number in table["out_in_round"]]
    columns["Rank"] = list(map(str, table["rank"]))
    if not for_page and table["split_by"].notna().any():
        columns["Tie split by"] = table["split_by"].fillna("").tolist()
    key = "+ and - are games not played, and · is pending."
    if shape.of_matches:
        key = "Points are match points, and GP game points. Each cell has a match's game points, and · is pending."
    if "Style" in columns:
        key += (
            " Style is how much more than usual a player has drawn in their career, in log odds. Age adds Elo points."
        )
    if standings.playoff_scores:
        key += " A play-off's score is in brackets."
    if (scoring := standings.event.rules.scoring) != Scoring():
        draw = (
            f"{scoring.armageddon_win:g} or {scoring.armageddon_loss:g} by armageddon"
            if scoring.armageddon
            else f"{scoring.draw:g}"
        )
        key += f" A win scores {scoring.win:g}, a draw {draw}, and a loss {scoring.loss:g}."
    example = "12w2½ is 2½ with White on board 1" if shape.of_matches else "12w1 is a win with White"
    blocks: list[Block] = [
        Table(
            list(columns), list(zip(*columns.values(), strict=True)), (1, len(columns) - ("Tie split by" in columns))
        ),
        key if grid else f"{example} against row 12. {key}",
    ]
    if "Style" in columns and len(
        respelt := table["career"][table["career"].notna() & (table["career"] != table.index)]
    ):
        blocks.append(
            f"Careers under other spellings: {'; '.join(f'{own} is {name}' for own, name in respelt.items())}."
        )
    if hidden := len(standings.table) - len(table):
        blocks.append(f"--all shows {plural(hidden, f'more {side}')}.")
    return blocks


STANDINGS = View[Standings](standings_document, lambda standings: standings.notices)
