"""Which phase each row of some files belongs to: by its Event tag, its file's name, its clock, or its round."""

import json
import re
from collections.abc import Sequence
from pathlib import PurePath

import pandas as pd

from halfpoint.data.games import text_in
from halfpoint.data.reading.columns import each_value, typed
from halfpoint.data.reading.dates import days_of
from halfpoint.data.reading.description import PhaseDescription
from halfpoint.data.reading.headers import EXTRA_GAMES
from halfpoint.data.speeds import speed_in_words, speeds_of
from halfpoint.system.errors import InputError, plural
from halfpoint.system.notices import collecting

UNKNOWN = -1
MOST_SHOWN = 12


def split_by_phase(rows: pd.DataFrame, phases: Sequence[PhaseDescription]) -> pd.Series:
    """For each row, the position of its phase among these."""
    with collecting():  # each phase says its own
        games = typed(rows).set_axis(rows.index)
    clues = _clues_in(games)
    parts = clues.groupby(["tag", "speed", "restart"], sort=False).ngroup()
    table = clues.groupby(parts).agg(
        tag=("tag", "first"), speed=("speed", "first"), day=("day", "min"), file=("file", "first")
    )
    table["files"] = clues.groupby(parts)["file"].nunique()
    table = table.sort_values("day", kind="stable") if (table["day"] != "").all() else table
    table["phase"] = [
        _by_name_or_speed(part.tag, part.file * (part.files == 1), part.speed, phases) for part in table.itertuples()
    ]

    is_playoff = table["tag"].str.contains(EXTRA_GAMES, case=False)
    unplaced, empty = (
        table.index[(table["phase"] == UNKNOWN) & ~is_playoff],
        sorted({*range(len(phases))} - {*table["phase"]}),
    )
    if len(unplaced) > len(empty):
        raise _unclear(clues.assign(part=parts), phases)
    table.loc[unplaced, "phase"] = empty[: len(unplaced)]
    of_the_total = is_playoff & (not any(phase.qualify for phase in phases))
    table["phase"] = table["phase"].mask(of_the_total | (table["phase"] == UNKNOWN)).ffill().fillna(0).astype(int)
    if (table["day"] != "").all() and not table.groupby("phase")["day"].min().is_monotonic_increasing:
        raise _unclear(clues.assign(part=parts), phases)
    return _with_later_rounds_passed_on(parts.map(table["phase"]), games["round"].mask(parts.map(is_playoff)), phases)


def _clues_in(games: pd.DataFrame) -> pd.DataFrame:
    """Rounds that start again on a later day, under one tag, are a clue too."""
    clues = pd.DataFrame({"tag": text_in(games, "event").str.strip(), "day": days_of(games), "speed": ""})
    clues["file"] = each_value(text_in(games, "_file"), lambda file: PurePath(file).name.partition(".")[0])
    for _, speeds in speeds_of(games):
        clues["speed"] = clues["speed"].mask(clues["speed"] == "", speeds)
    if clues["tag"].nunique() == 1 and (clues["speed"] == "").all():
        clues["speed"] = each_value(clues["file"], speed_in_words)
    first_days = clues["day"].where(games["round"].eq(1).fillna(False) & (clues["day"] != ""))
    since = pd.to_datetime(first_days) - pd.to_datetime(
        first_days.groupby([clues["tag"], clues["speed"]]).transform("min")
    )
    restart = first_days.where(since > pd.Timedelta(days=1)).groupby([clues["tag"], clues["speed"]]).transform("min")
    return clues.assign(restart=restart.notna() & (clues["day"] >= restart.fillna("")))


def _by_name_or_speed(tag: str, file: str, speed: str, phases: Sequence[PhaseDescription]) -> int:
    """The first clue that fits just one phase."""

    def named_in(text: str) -> list[int]:
        words = " ".join(re.findall(r"[^\W_]+", text.casefold()))
        names = ([phase.described.name, *phase.tags] for phase in phases)
        return [
            at
            for at, own in enumerate(names)
            if any(re.search(rf"\b{re.escape(each.casefold())}s?\b", words) for each in own)
        ]

    def played_at(speed: str) -> list[int]:
        return [at for at, phase in enumerate(phases) if speed and stated(phase, "speed") == speed]

    fitting = (played_at(speed), named_in(tag), played_at(speed_in_words(tag)), named_in(file))
    if re.search(EXTRA_GAMES, tag, re.IGNORECASE):  # whose clock is not its phase's
        fitting = ([], *fitting[1:])
    return next((own[0] for own in fitting if len(own) == 1), UNKNOWN)


def stated(phase: PhaseDescription, key: str) -> object:
    """Its speed, format or rounds, by its own keys or by its rules; or None."""
    options = phase.described.options
    rules = options.get("rules")
    return options.get(key) or (rules and (rules.speed if key == "speed" else getattr(rules.shape, key))) or None


def _with_later_rounds_passed_on(of_row: pd.Series, rounds: pd.Series, phases: Sequence[PhaseDescription]) -> pd.Series:
    """Rounds past a phase's stated length are the next one's, if that has no games otherwise."""
    end = 0
    for at, phase in enumerate(phases[:-1]):
        if not isinstance(length := stated(phase, "rounds"), int) or (of_row == at + 1).any():
            break
        end += length
        of_row = of_row.mask((of_row == at) & (rounds > end).fillna(False), at + 1)
    return of_row


def _unclear(clues: pd.DataFrame, phases: Sequence[PhaseDescription]) -> InputError:
    found = [
        f"# {plural(len(own), 'game')} of {json.dumps(own['tag'].iloc[0], ensure_ascii=False)} in {own['file'].iloc[0]}"
        for _, own in clues.groupby("part")
    ]
    tables = []
    for phase in phases:
        keys = {"name": phase.described.name, **{key: stated(phase, key) for key in ("speed", "format", "rounds")}}
        keys |= {"weight": phase.weight != 1 and phase.weight, "groups": phase.groups, "qualify": phase.qualify}
        keys["rules"] = (rules := phase.described.options.get("rules")) and rules.file and rules.name
        lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in keys.items() if value]
        tables += ["[[phase]]", *lines, 'games = "FILE"', 'event = "ITS EVENT TAG"  # if the file has several']
    return InputError(
        "It is not clear which games belong to which phase. Save this as event.toml, fill it in, and give it in "
        "place of the games.\n\n" + "\n".join([*found[:MOST_SHOWN], *tables])
    )
