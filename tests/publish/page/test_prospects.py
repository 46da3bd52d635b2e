"""Each sentence about a followed player, against every way in which a small random event can end."""

import re
from itertools import product

import numpy as np
import pytest
from making import all_play_all
from pages import uncertain_chances

import halfpoint as hp
from halfpoint.publish.page.prospects import what_the_round_means, what_they_need

NAMES, SIMS = list("ABCDEF"), 20_000


def endings(event, chances, top):
    """For each way: each game's outcome, its chance, and each player's points and share of a top place."""
    pending = event.games[event.games["status"] == "pending"]
    white, black = (pending[side].map(NAMES.index).to_numpy() for side in ("white", "black"))
    ways = np.array(list(product(range(3), repeat=len(pending))))
    chance = chances.values[:, white, black, ways].prod(axis=2).mean(axis=0)
    points = (
        hp.standings(event).table["points"][NAMES].to_numpy()
        + (1 - ways / 2) @ np.eye(6)[white]
        + ways / 2 @ np.eye(6)[black]
    )
    above, level = ((compare(points[:, None], points[..., None])).sum(axis=2) for compare in (np.greater, np.equal))
    return pending, ways, chance, points, ((top - above) / level).clip(0, 1)


@pytest.mark.parametrize("seed", range(8))
def test_every_sentence_is_true(seed):
    rng, top = np.random.default_rng(seed), 1 + seed % 2
    results = list(rng.choice(["1-0", "1/2", "0-1"], rng.choice([9, 12])))
    event, chances = (
        hp.load(all_play_all(NAMES, results), rules={"format": "round-robin", "tiebreaks": []}),
        uncertain_chances(NAMES, 20, seed),
    )
    forecast = hp.forecast(event, chances, sims=SIMS, top=top, goal="top")
    pending, ways, chance, points, share = endings(event, chances, top)
    said = 0

    def holds(figure, at, where):
        exact = np.average(share[where, at], weights=chance[where])
        return abs(float(figure) / 100 - exact) < 0.002 + 2.2 / np.sqrt(SIMS * chance[where].sum())

    for name in forecast.table.index[forecast.table["status_top"] == "open"]:
        at = NAMES.index(name)
        for text in [*what_they_need(forecast, name), *what_the_round_means(forecast, name, False)]:
            text, said = re.sub(r"(\d?)½", lambda half: f"{half[1] or 0}.5", text), said + 1
            if found := re.match(r"Ending on ([\d.]+)(?: or more)? makes sure", text):
                assert share[points[:, at] >= float(found[1]), at].min() == 1
            elif found := re.match(r"Ending on ([\d.]+) leaves .* at [<>]?([\d.]+)%", text):
                assert holds(found[2], at, points[:, at] == float(found[1]))
            elif found := re.match(r"No one result .* more than (\d+)", text):
                given = [
                    np.average(share[way, at], weights=chance[way])
                    for game in range(3)
                    for way in (ways[:, game] == np.arange(3)[:, None])
                ]
                assert max(abs(np.array(given) - share[:, at] @ chance)) < int(found[1]) / 100 + 0.04
            else:
                game = np.flatnonzero((pending[["white", "black"]] == name).any(axis=1))[0]
                own = ways[:, game] if pending["white"].iloc[game] == name else 2 - ways[:, game]
                found = re.findall(r"([\d.]+)% after a (win|draw|loss)", text)
                assert found and all(holds(p, at, own == ["win", "draw", "loss"].index(way)) for p, way in found)
    assert said >= 4
