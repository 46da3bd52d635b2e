"""How a chance is written, wherever it is shown."""

import math


def percent(p: float, exact: bool = False) -> str:
    """A chance. Unless it is `exact`, a simulation can't show that anything is impossible or certain."""
    if math.isnan(p):
        return ""
    if exact and round(p, 12) in (0, 1):
        return f"{p:.0%}"
    if p < 0.0001:
        return "<0.01%"
    if p > 0.9999:
        return ">99.99%"
    return f"{p:.1%}" if 0.00995 <= p <= 0.99 else f"{p:.2%}"


def title_chance(p: float, status: str, exact: bool = False) -> str:
    """What is proved prints differently from what was merely never sampled."""
    return status if status in ("eliminated", "clinched") else percent(p, exact)
