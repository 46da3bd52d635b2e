from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from making import RESULTS, all_play_all

import halfpoint as hp
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.ranking.certainty import Race

SCORINGS = [
    ({"win": 1, "draw": 0.5}, [(1, 0), (0.5, 0.5), (0, 1)]),
    ({"win": 3, "draw": 1}, [(3, 0), (1, 1), (0, 3)]),
    ({"win": 3, "draw": 2, "loss": 0}, [(3, 0), (2, 2), (0, 3)]),
    ({"win": 3, "draw": 1, "armageddon_win": 1.5, "armageddon_loss": 1}, [(3, 0), (1.5, 1), (1, 1.5), (0, 3)]),
]


@pytest.mark.parametrize(
    ("after", "out", "clinched"),
    [
        (10, set(), False),
        (11, {"Duda", "Firouzja", "Rapport"}, False),
        (12, {"Duda", "Firouzja", "Rapport", "Caruana", "Radjabov"}, False),
        (13, {"Duda", "Firouzja", "Rapport", "Caruana", "Radjabov", "Liren", "Nakamura"}, True),
    ],
)
def test_the_eliminations_of_2022(after, out, clinched):
    event = hp.load("candidates-2022").after_round(after)
    status = dict(
        zip((name.split()[-1] for name in event.players), format_of(event).prospects(event, 1, ())[0], strict=True)
    )
    assert {name for name in status if status[name] == "eliminated"} == out
    assert (status["Nepomniachtchi"] == "clinched") == clinched


@settings(max_examples=25)
@given(results=st.lists(st.sampled_from(RESULTS), min_size=9, max_size=14), scoring=st.sampled_from(SCORINGS))
def test_status_equals_brute_force_and_each_path_works(results, scoring):
    rules, ways = scoring
    if len(ways) == 4:  # leave one armageddon at most to be played
        results = [result if result != "1/2-1/2" or at == 0 else "1-0" for at, result in enumerate(results)]
    games = all_play_all("ABCDEF", results)
    event = hp.load(games, rules={"scoring": rules})
    options = {"1-0": ways[:1], "1/2-1/2": ways[1:-1], "0-1": ways[-1:], "*": ways}
    seats = np.eye(6)[[event.players.index(name) for name in games[["white", "black"]].to_numpy().ravel()]]

    def finals(choices):
        return np.array(list(product(*choices))).reshape(-1, 30) @ seats

    points = finals([options[result] for result in games["result"]])
    above, level = ((compare(points[:, None], points[..., None])).sum(axis=2) for compare in (np.greater, np.equal))
    race, score = format_of(event).race(event), points[len(points) // 2, 0]
    units, on_it = event.rules.scoring.units(score)[0], points[:, 0] == score
    listed = games[["white", "black", "result"]].to_numpy().tolist()

    def check_paths(paths, top):
        for name, path in paths.items():
            entered = {
                (a, b): result for a, b, result in zip(path["white"], path["black"], path["result"], strict=True)
            }
            then = finals([options[entered.get((a, b), result)] for a, b, result in listed])
            assert ((then > then[:, [event.players.index(name)]]).sum(axis=1) < top).any()

    def check_everything():
        for top in (1, 2, 3):
            statuses, paths = format_of(event).prospects(event, top, ())
            surely, maybe = (above + level <= top).all(axis=0), (above < top).any(axis=0)
            assert statuses == np.select([surely, maybe], ["clinched", "open"], "eliminated").tolist()
            assert len(paths) == statuses.count("open")
            check_paths(paths, top)
        assert race.can_reach(0, 1, alone=True) == (above + level == 1)[:, 0].any()
        assert race.can_miss(0, 1, by_a_tie=False) == (above > 0)[:, 0].any()
        assert race.can_reach(0, 2, score=units) >= (above[on_it, 0] < 2).any()
        assert race.can_miss(0, 2, score=units) >= ((above + level)[on_it, 0] > 2).any()

    check_everything()
    with pytest.MonkeyPatch.context() as patch:  # without the shortcuts, so that the integer program decides
        patch.setattr(Race, "_too_crowded", lambda *arguments: False)
        patch.setattr(Race, "_greedy", lambda self, asked, excess: asked.first)
        check_everything()
