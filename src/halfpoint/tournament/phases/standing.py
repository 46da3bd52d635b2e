"""How far each player has come in an event whose phases send their leaders on, and how far they still can."""

from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import numpy as np
import pandas as pd

from halfpoint.data.event import Event
from halfpoint.system.errors import listing
from halfpoint.system.notices import collecting, notify
from halfpoint.tournament.formats.format import Stages
from halfpoint.tournament.formats.table import format_of, ranked
from halfpoint.tournament.phases.blocks import Block, Placing, blocks_of
from halfpoint.tournament.phases.parts import members_of
from halfpoint.tournament.ranking.certainty import CLINCHED, ELIMINATED
from halfpoint.tournament.simulation.tally import Spans

MOST_PROVED = 8  # places of a last phase

type InReach = dict[str, tuple[int, int]]  # each player's best and worst place


def ranked_by_phase(event: Event, table: pd.DataFrame) -> pd.DataFrame:
    latest = {name: phase.name for phase in event.phases for name in phase.players}
    return table.assign(
        rank=_as_it_stands(event).place[:, 0] + 1, phase=table.index.map(latest), order=-table["points"]
    )


def real_spans(event: Event) -> Spans:
    return _as_it_stands(event).spans


def _as_it_stands(event: Event) -> Placing:
    placing = Placing(len(event.players), 1)
    *earlier, latest = (block for block in blocks_of(event) if block.is_drawn)
    before_the_cut = replace(latest, phases=(*latest.phases[:-1], replace(latest.phases[-1], qualify=0)))
    for block in (*earlier, before_the_cut):
        for table in block.tables:
            own = _ranked(table)
            points = (own[["points"]].to_numpy() * table.rules.scoring.per_point).round().astype(int)
            placing.add(block, table, members_of(table, event), own[["rank"]].to_numpy() - 1, points)
    return placing


def _ranked(table: Event) -> pd.DataFrame:
    with collecting():  # its own standings give its notices
        return ranked(table)


def who_left(event: Event) -> list[str]:
    """Their places pass down."""
    return [name for table in event.tables for name in table.as_read.withdrawals.named]


def notify_of_stand_ins(event: Event) -> None:
    """Name those who play on without having qualified, and the qualifiers who don't."""
    for block, following in pairwise(block for block in blocks_of(event) if block.is_drawn):
        phase, extra, missing = following.phases[0], [], []
        for table in block.tables:
            for name, (best, worst) in _before_the_cut(table, block, following, who_left(event)).items():
                if name in phase.players and best > following.size:
                    extra.append(name)
                elif name not in phase.players and worst <= following.size:
                    missing.append(name)
        faults = [f"has {listing(extra)}, who did not qualify"] if extra else []
        faults += [f"lacks {listing(missing)}, who qualified"] if missing else []
        if faults:
            notify(
                "phases",
                f"{phase.name} {', and '.join(faults)} by the results of {block.phases[-1].name}. "
                "Its pairings are used as they are listed.",
            )


@lru_cache(8)
def stages_of(event: Event) -> Stages:
    blocks, in_reach = blocks_of(event), dict[str, tuple[int, int]]()
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        if not block.is_drawn:
            break
        for table in block.tables:
            if following is None:
                in_reach |= _in_the_last(table)
            elif following.is_drawn:
                in_reach |= dict.fromkeys(table.players, (following.size + 1, block.size))
            else:
                in_reach |= _before_the_cut(table, block, following, who_left(event))

    places = {phase.name: block.size for block in blocks for phase in block.phases} | _later_stages(blocks[-1])
    reached = {
        name: [stage for stage, size in places.items() if size >= in_reach[name][1]][-1] for name in event.players
    }
    return Stages(places, pd.Series(reached), in_reach)


def _later_stages(last: Block) -> dict[str, int]:
    """Those of a knockout, after its first."""
    table, name = last.tables[0], last.phases[0].name
    stages = own(table).places if (own := format_of(table).stages) else {}
    whose = f"{name}' " if name.endswith("s") else f"{name}'s "
    return {
        whose * (stage.removesuffix("s") == name.lower().removesuffix("s")) + stage: size
        for stage, size in list(stages.items())[1:]
    }


def _before_the_cut(table: Event, block: Block, following: Block, gone: list[str]) -> InReach:
    gone = [name for name in gone if name in table.players]
    by_status = {CLINCHED: (1, following.size), ELIMINATED: (following.size + 1, block.size)}
    if final := _final_places(table, gone):
        statuses = [
            CLINCHED if worst <= block.qualify else ELIMINATED * (best > block.qualify)
            for best, worst in final.values()
        ]
    else:
        statuses, _ = format_of(table).prospects(table, block.qualify, gone)
    in_reach = {
        name: by_status.get(status, (1, block.size)) for name, status in zip(table.players, statuses, strict=True)
    }
    return in_reach | dict.fromkeys(gone, by_status[ELIMINATED])


def _in_the_last(table: Event) -> InReach:
    if stages := format_of(table).stages:
        return dict(stages(table).in_reach)
    if final := _final_places(table, []):
        return final
    best, worst = np.ones(len(table.players), int), np.full(len(table.players), len(table.players))
    for top in range(1, min(len(table.players), MOST_PROVED + 1)):
        statuses = np.array(format_of(table).prospects(table, top, ())[0])
        best, worst = (
            np.where(statuses == ELIMINATED, top + 1, best),
            np.where(statuses == CLINCHED, worst.clip(max=top), worst),
        )
    return dict(zip(table.players, zip(best.tolist(), worst.tolist(), strict=True), strict=True))


def _final_places(table: Event, passed_over: list[str]) -> InReach:
    """After its tie-breaks, once every game is over; and until then, none."""
    race = own(table) if (own := format_of(table).race) else None
    if not race or len(race.waiting) or race.unpaired.any():
        return {}
    ranks = _ranked(table)["rank"]
    ranks = ranks.mask(ranks.index.isin(passed_over), len(ranks) + 1)
    return dict(
        zip(
            table.players,
            zip(*(ranks.rank(method=end).astype(int) for end in ("min", "max")), strict=True),
            strict=True,
        )
    )
