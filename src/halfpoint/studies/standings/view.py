"""What is shown of the standings."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from halfpoint.data.rules import Scoring
from halfpoint.display.document import Block, Detail, Heading, Table
from halfpoint.studies.shared.view import View, k_note, or_blank, prize_form, rests_on
from halfpoint.studies.standings.crosstable import LARGEST_GRID
from halfpoint.studies.standings.result import Standings
from halfpoint.system.errors import plural
from halfpoint.tournament.outcomes.norms import may_lack_the_title

if TYPE_CHECKING:
    from halfpoint.data.phases.event import Phase

SHOWN_RANKS = 40
TIEBREAKS = {  # each one's heading, and what it is
    "direct-encounter": ("DE", "the score against those who are level"),
    "wins": ("Wins", "the rounds worth a win"),
    "games-won": ("Won", "the wins over the board"),
    "sonneborn-berger": ("SB", "Sonneborn-Berger, the sum of each score times that opponent's points"),
    "koya": ("Koya", "the points against those on half the possible score or more"),
    "black-games": ("BPG", "the games played with Black"),
    "black-wins": ("BWG", "the wins with Black"),
    "buchholz": ("BH", "Buchholz, the sum of the opponents' points"),
    "buchholz-cut-1": ("BH-C1", "the sum of the opponents' points, less the lowest"),
    "average-rating": ("ARO", "the opponents' average rating"),
    "average-rating-cut-1": ("ARO-C1", "the opponents' average rating, without the lowest"),
    "title-holder": ("Holder", "1 for the champion, who keeps the title in a tie"),
    "game-points": ("GP", "game points"),
    "game-sonneborn-berger": ("EMGSB", "the sum of each match's game points times that opponent's match points"),
    "game-sonneborn-berger-cut-1": ("EMGSB-C1", "game points times opponents' match points, less the weakest's"),
    "olympiad-sonneborn-berger": ("OSB", "game points times opponents' match points, less the weakest's or the bye"),
    "olympiad-buchholz": ("OBH", "the sum of the opponents' match points, less the lowest or the bye"),
}


def standings_document(standings: Standings, everything: bool = False) -> list[Block]:
    event, counts = standings.event, standings.event.counts
    field = plural(len(event.as_ranked.players), event.as_ranked.shape.side if event.has_matches else "player")
    shape = plural(len(event.phases), "phase") if event.phases else event.format
    return [
        Heading(f"{event.name}: {field}" + (f", {shape}" if shape else "")),
        *crosstable(standings.as_ranked, everything),
        *_norms(standings),
        *_board_medals(standings),
        *(_squads(standings) if everything and event.has_matches else []),
        f"Games: {counts['played']:,} played, {counts['unplayed']:,} unplayed, {counts['pending']:,} pending, "
        f"{counts['playoff']:,} play-off or armageddon.",
        rests_on(event),
    ]


def _outcome_columns(table: pd.DataFrame) -> dict[str, list[str]]:
    prize = prize_form(table["prize"].tolist() if "prize" in table else ())
    forms = {"Perf": ("performance", ".0f"), "Change": ("rating_change", "+z.1f"), "Prize": ("prize", prize)}
    return {
        heading: [or_blank(value, form) for value in table[name]]
        for heading, (name, form) in forms.items()
        if name in table
    }


def _norms(standings: Standings) -> list[Block]:
    """Those that are made; and those whose performance is there, but not some other condition."""
    if standings.norms is None:
        return []
    norms = standings.norms[may_lack_the_title(standings.norms, standings.event)]
    is_near = norms["fails"].map(lambda fails: not {"games", "performance"}.intersection(fails)).astype(bool)
    rows = [
        (own.player, own.norm, f"{own.points:g}/{own.games}", f"{own.performance:.0f}", _verdict(own))
        for own in norms[is_near].itertuples()
    ]
    header, is_detail = ("Player", "Title", "Score", "Performance", "Norm"), all(row[-1] != "Yes" for row in rows)
    return [Table(header, rows, (0, 1, 4), is_detail=is_detail)] if rows else []


def _verdict(norm: Any) -> str:
    if norm.fails:
        return f"No: {', '.join(norm.fails)}"
    return "Yes" if norm.checked_in_full else "Not known"


def _board_medals(standings: Standings) -> list[Block]:
    if "board_rank" not in standings.table or not standings.table["board_rank"].count():
        return []
    best = standings.table.query("board_rank <= 3").sort_values(["board", "board_rank"], kind="stable")
    rows = [
        (own.Index, own.team, str(own.board), str(own.board_rank), f"{own.performance:.0f}")
        for own in best.itertuples()
    ]
    return [Table(("Board medals, as it stands", "Team", "Board", "Rank", "Performance"), rows, (0, 1))]


def _squads(standings: Standings) -> list[Block]:
    points, squads = standings.table["points"], standings.event.squads
    rows = [
        (team, "; ".join(f"{name} {points[name]:g}" for name in squads[team]))
        for team in standings.as_ranked.table.index
    ]
    return [Table(("Team", "Players in board order, with their points"), rows, (0, 1))]


def _phases(standings: Standings, everything: bool) -> Iterator[Block]:
    """The total, and then each table of each phase."""
    event, table = standings.event, standings.table if everything else standings.table.head(SHOWN_RANKS)
    columns = {"Player": list(table.index)}
    columns |= {name: [or_blank(each, "g") for each in own[table.index]] for name, own in standings.by_phase.items()}
    columns |= {"Total": [f"{points:g}" for points in table["points"]], "Rank": _ranks(standings, table)}
    columns |= _outcome_columns(table)
    yield Table(list(columns), list(zip(*columns.values(), strict=True)))
    yield " ".join(filter(None, map(_key_to_phase, event.phases))) or "The phases' points add up."
    imagined = iter(standings.imagined.tables if standings.imagined else ())
    for phase in event.phases:
        for own in standings.of_phases[phase.name]:
            rounds = f"rounds {phase.rounds_before + 1} to {phase.rounds_before + phase.rounds}"
            yield Heading(f"{own.event.name}: {rounds}, {phase.speed} {phase.format}")
            blocks = crosstable(replace(own, imagined=next(imagined, None)), everything, in_detail=False)
            yield from blocks if own is standings.of_phases[phase.name][-1] else blocks[:1]


def _key_to_phase(phase: "Phase") -> str:
    weight = f"{phase.name} counts {phase.weight:g} times in the total." * (phase.weight != 1)
    each = " from each group" * (len(phase.events) > 1)
    cut = f"{phase.name} sends on {phase.qualify}{each}, who rank above the rest." * bool(phase.qualify)
    return f"{weight} {cut}".strip()


def _ranks(standings: Standings, table: pd.DataFrame) -> list[str]:
    is_shared = standings.table["rank"].duplicated(keep=False)
    return [f"{rank}=" if is_shared[name] else str(rank) for name, rank in table["rank"].items()]


def crosstable(standings: Standings, everything: bool, in_detail: bool = True) -> list[Block]:
    if standings.of_phases:
        return list(_phases(standings, everything))
    table = standings.table if everything else standings.table.head(SHOWN_RANKS)
    cells, shape = standings.crosstable.head(len(table)), standings.event.shape
    side = "team" if shape.of_matches else "player"
    columns = {"#": [str(row + 1) for row in range(len(table))], side.capitalize(): list(table.index)}
    if table["rating"].notna().any():
        columns["Elo"] = ["" if pd.isna(rating) else f"{rating:.0f}" for rating in table["rating"]]
    if careers := in_detail and everything and "style" in table:
        columns["Style"] = [
            "" if pd.isna(career) else f"{style:+.2f}" for career, style in table[["career", "style"]].to_numpy()
        ]
        columns["Age adds"] = ["" if pd.isna(form) or not form else f"{form:+.0f}" for form in table["form"]]
    columns |= {f"{'' if standings.is_grid else 'R'}{label}": cells[label].tolist() for label in cells}
    columns["Points"] = [f"{points:g}" for points in table["points"]]
    tiebreaks = [name for name in standings.event.rules.tiebreaks if name in table]
    if shape.of_matches and "game-points" not in tiebreaks:
        columns["GP"] = [f"{points:g}" for points in table["game_points"]]
    columns |= {TIEBREAKS[name][0]: [f"{value:g}" for value in table[name]] for name in tiebreaks}
    if "out_in_round" in table:
        columns["Out in"] = ["" if pd.isna(number) else f"R{number}" for number in table["out_in_round"]]
    is_shared = standings.table["rank"].duplicated(keep=False)
    columns["Rank"] = _ranks(standings, table)
    if table["split_by"].notna().any():
        columns["Tie split by"] = [TIEBREAKS.get(rule, [rule])[0] for rule in table["split_by"].fillna("")]

    split_by = {name: columns.pop(name) for name in ["Tie split by"] if name in columns}
    columns |= (outcomes := _outcome_columns(table) if in_detail else {}) | split_by

    header, rows = list(columns), list(zip(*columns.values(), strict=True))
    text_columns = (1, len(columns) - ("Tie split by" in columns))
    breaks, rounds = [TIEBREAKS[name][0] for name in tiebreaks], [f"R{label}" for label in cells][:-2]
    optional = ["Style", "Age adds", "Tie split by", *breaks[:0:-1], "Perf", "Change", *rounds, "Elo", *breaks[:1]]
    blocks: list[Block] = [Table(header, rows, text_columns, pinned=(0, 1, header.index("Points")), optional=optional)]
    key = " ".join([*_key_to_cells(standings), *_key_to_columns(tiebreaks, careers, bool(is_shared.any()))])
    blocks.append(Detail(key) if in_detail else key)
    if "Change" in outcomes:
        blocks.append(Detail(f"Perf is the performance, and Change the rating's. {k_note(table['k_source'])}"))
    if careers and len(respelt := table["career"][table["career"].notna() & (table["career"] != table.index)]):
        blocks.append(
            Detail(f"Careers under other spellings: {'; '.join(f'{own} is {name}' for own, name in respelt.items())}.")
        )
    if hidden := len(standings.table) - len(table):
        blocks.append(Detail(f"--all shows {plural(hidden, f'more {side}')}."))
    return blocks


def _key_to_cells(standings: Standings) -> Iterator[str]:
    event, scoring = standings.event, standings.event.rules.scoring
    if event.shape.of_matches:
        yield "Points are match points, and GP game points."
    if standings.is_grid:
        what = "game points in each match" if event.shape.of_matches else "results, 1, ½ or 0,"
        yield f"A cell has the row's {what} against the row with that column's number."
    elif event.shape.of_matches:
        yield "12w2½ is 2½ game points against row 12, with White on board 1; b is Black."
    else:
        yield "12w1 is a win with White against row 12, and 12b½ a draw with Black."
    yield "· is pending." if event.shape.of_matches else "+ and - are games not played, and · is pending."
    if not standings.is_grid and event.reached > LARGEST_GRID:
        yield f"Only the first {LARGEST_GRID} rounds have columns."
    if scoring.armageddon:
        yield "* marks the winner of the armageddon."
    if standings.imagined:
        yield "A result in square brackets is only assumed, and is not in the points."
    if standings.playoff_scores:
        yield "A play-off's score is in brackets."
    if scoring != Scoring():
        draw = f"{scoring.armageddon_win:g} or {scoring.armageddon_loss:g} by armageddon" if scoring.armageddon else ""
        yield f"A win scores {scoring.win:g}, a draw {draw or f'{scoring.draw:g}'}, and a loss {scoring.loss:g}."


def _key_to_columns(tiebreaks: list[str], has_careers: bool, has_shared_ranks: bool) -> Iterator[str]:
    if has_careers:
        yield "Style is how much more than usual a player has drawn in their career, in log odds."
        yield "Age adds Elo points."
    if tiebreaks:
        yield f"Tie-breaks, in order: {'; '.join(' is '.join(TIEBREAKS[name]) for name in tiebreaks)}."
    if has_shared_ranks:
        yield "= marks a rank that is shared, since no rule separates those rows so far."


def standings_in_brief(standings: Standings) -> list[Block]:
    """Of several phases, only the total."""
    heading, table, *rest = standings_document(standings)
    if standings.of_phases:
        return [heading, table, *rest[:1], *rest[-2:]]
    return [heading, table, *(replace(each, least=3) if isinstance(each, Table) else each for each in rest)]


def _rests_on_in_brief(standings: Standings) -> str:
    return f"Rules {standings.event.rules.name}, {standings.event.speed}."


VIEW = View[Standings](
    standings_document,
    whole={"everything": True},
    brief=standings_in_brief,
    rests_on=_rests_on_in_brief,
    has_more_rows=True,
)
