"""Validate the shifts by year and kind: each year's classical events are scored with estimates from earlier years.

    python scripts/score_shifts.py ARCHIVE

The rival is `davidson` with no shifts, its five shared centres estimated as estimate_priors.py would have then: on the
last eleven years, with a drifting draw rate. Both have the shipped widths and settings of careers. An event's score is
its marginal likelihood, which is that of foretelling each game from those before it.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from archive import periods_in, rated_games
from estimate_priors import ELITE, YEARS, classical_games
from shifts import FREE, Evidence, evidence_of, posterior, shifts_from

from halfpoint.data.careers.estimates import SHARED, SHIFTED, read_estimates

LATER_STARTS = (2019, 2023)


def without_shifts(earlier: Evidence, later: Evidence) -> np.ndarray:
    years_on = earlier.events["year"] - earlier.events["year"].max()
    recent = years_on > -YEARS
    applies = np.column_stack([np.ones(recent.sum()), years_on[recent]])
    means, _ = posterior(earlier.only(recent), applies, np.array([FREE, FREE * (np.array(SHIFTED) == "draws")]))
    return later.log_likelihoods(np.broadcast_to(means[0], later.slopes.shape), np.zeros(later.slopes.shape))


def with_shifts(earlier: Evidence, later: Evidence) -> np.ndarray:
    by_wholeness = {whole: shifts_from(earlier, whole) for whole in (False, True)}
    rows = later.events[["year", "is_whole", "kind"]].itertuples(index=False)
    priors = np.array([[by_wholeness[whole].of(name, year, kind) for name in SHIFTED] for year, whole, kind in rows])
    has_a_prior = np.isin(SHIFTED, SHARED)
    return later.log_likelihoods(priors[..., 0], priors[..., 1] * has_a_prior)


def gains(evidence: Evidence) -> pd.DataFrame:
    """The events that have eleven years before them, each with its `gain` in log likelihood."""
    years, parts = evidence.events["year"], []
    for year in range(years.min() + YEARS, years.max() + 1):
        earlier, later = evidence.only(years < year), evidence.only(years == year)
        parts.append(later.events.assign(gain=with_shifts(earlier, later) - without_shifts(earlier, later)))
    return pd.concat(parts)


def summary(events: pd.DataFrame) -> pd.Series:
    """The standard error of the gain a game is paired, and clustered by event."""
    games = events["games"].sum()
    gain = events["gain"].sum() / games
    error = np.sqrt(((events["gain"] - gain * events["games"]) ** 2).sum()) / games
    return pd.Series({"events": len(events), "games": games, "gain": gain, "±": error})


def report(events: pd.DataFrame) -> pd.DataFrame:
    groups = {
        "all": events,
        "whole": events[events["is_whole"]],
        f"whole, rated over {ELITE}": events[events["is_whole"] & (events["rating"] > ELITE)],
        f"rated over {ELITE}": events[events["rating"] > ELITE],
        **{kind: own for kind, own in events.groupby("kind") if kind},
    }
    rows = {
        (name, since): summary(part)
        for name, own in groups.items()
        for since in (events["year"].min(), *LATER_STARTS)
        if len(part := own[own["year"] >= since])
    }
    return pd.DataFrame(rows).T.rename_axis(["events", "since"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path)
    folder, estimates = parser.parse_args().archive, read_estimates()
    games = classical_games(rated_games(folder).query("is_fair"), periods_in(folder), estimates.careers)
    print(report(gains(evidence_of(games, "davidson", estimates))).round(4).to_string())


if __name__ == "__main__":
    main()
