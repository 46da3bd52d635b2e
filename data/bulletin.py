"""What was drawn before the first game of a Swiss or a knockout."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Seeding:
    numbered: bool = False  # whether the roster is in the order of a Swiss's starting numbers
    white_first: bool | None = None  # the top seed's colour in round 1, if known
    bracket: tuple[str, ...] = ()
    unsettled: str = ""  # why a knockout has no bracket
