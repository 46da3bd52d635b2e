"""`Background`: what is known of an event and its players before the first move, besides their ratings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import pandas as pd


@dataclass(frozen=True, eq=False)
class Background:
    speed: str = ""  # if anything says
    began: date | None = None  # at the earliest
    careers: Path | pd.DataFrame | None = None
    fide_ids: Mapping[str, str] = field(default_factory=dict)  # besides those in the games
    births: Mapping[str, int] = field(default_factory=dict)
    rating_doubts: Mapping[str, float] = field(default_factory=dict)  # in Elo points, of ratings taken from careers
    is_over: bool | None = None  # for an event that was cut, or a part of one: whether the whole of it is
