"""How a chance is written, wherever it is shown."""

import math

SMALLEST = 0.0001


def percent(p: float, sims: float = math.inf, exact: bool = False) -> str:
    """A chance, as counted in so many simulations. Unless it is `exact`, it is never shown as impossible or certain."""
    if math.isnan(p):
        return ""
    if exact and round(p, 12) in (0, 1):
        return f"{p:.0%}"
    if min(p, 1 - p) >= SMALLEST:
        return f"{p:.1%}" if 0.00995 <= p <= 0.99 else f"{p:.2%}"
    bound = _unseen(sims)
    if bound >= 100:
        return "?"
    return f"<{bound:g}%" if p < 0.5 else f">{100 - bound:g}%"


def whole_percent(p: float) -> str:
    return "<1%" if 0 < p < 0.005 else ">99%" if 0.995 <= p < 1 - 1e-12 else f"{p:.0%}"


def title_chance(p: float, status: str, sims: float, exact: bool = False) -> str:
    """What is proved prints differently from what was merely never sampled."""
    return status if status in ("eliminated", "clinched", "ineligible") else percent(p, sims, exact)


def _unseen(sims: float) -> float:
    """In percent, rounded up: what never happens in n tries has a chance under 3 / n, with 95% confidence."""
    bound = 100 * max(3 / max(sims, 1), SMALLEST)
    digit = 10.0 ** math.floor(math.log10(bound))
    return round(math.ceil(round(bound / digit, 9)) * digit, 2)
