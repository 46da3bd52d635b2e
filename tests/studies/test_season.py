"""Seasons, against the real tours' points and against every ending of a small one."""

import json
from collections import defaultdict
from itertools import product

import numpy as np
import pandas as pd
import pytest
from making import RESULTS, KnownOdds, all_play_all, table, within_sampling_error

import halfpoint as hp
from halfpoint.data.season import read_season
from halfpoint.studies.season.function import _simulated
from halfpoint.tournament.phases.season import Tour
from halfpoint.tournament.settings import SimSettings

TOUR = "tour_points = [12, 10, 8, 7, 6, 5, 4, 3, 2, 1]\noutright = 13\n"


def season_file(folder, top, *legs):
    """Each leg is its games, or its files, and any other keys."""
    text = top
    for at, (games, keys) in enumerate(legs):
        if isinstance(games, pd.DataFrame):
            games.to_csv(folder / f"{at}.csv", index=False)
            games = [folder / f"{at}.csv"]
        text += f"\n[[leg]]\ngames = {json.dumps(list(map(str, games)))}\n{keys}"
    (folder / "season.toml").write_text(text)
    return folder / "season.toml"


@pytest.mark.parametrize("event", ["gct-zagreb-2022", "gct-bucharest-2022"])
def test_the_tour_points_of_real_legs(shared, tmp_path, event):
    files = [file for file in (shared / "stages" / event).iterdir() if file.stem != "expected"]
    expected = pd.read_csv(shared / "stages" / event / "expected.csv", index_col="player")["tour_points"]
    assert hp.season(season_file(tmp_path, TOUR, (files, ""))).table["tour_points"].to_dict() == expected.to_dict()


def test_the_grand_prix_of_2022(shared, tmp_path):
    folder = shared / "stages/fide-grand-prix-2022"
    legs = [(sorted(folder.glob(f"leg{leg}-*")), "") for leg in (1, 2, 3)]
    path = season_file(tmp_path, "tour_points = [13, 10, 7, 7, 4, 4, 4, 4, 2, 2, 2, 2]\ntop = 2", *legs)
    players = hp.season(path).to_dict()["players"]
    expected = pd.read_csv(folder / "expected-series.csv", index_col="player")["total"]
    assert {each["name"]: each["tour_points"] for each in players} == expected.to_dict()
    assert {each["name"] for each in players if each["p_top"]} == {"Nakamura,Hi", "Rapport,R"}


def shared_points(points, by_place, outright):
    order = sorted(points.values(), reverse=True)
    pooled = {score: np.mean([by_place[at] for at, own in enumerate(order) if own == score]) for score in order}
    return {name: outright if own > order[1] else pooled[own] for name, own in points.items()}


def test_a_small_season_equals_every_ending(tmp_path):
    legs = [all_play_all("ABC", ["1-0", "0-1", "0-1"]), all_play_all("ABD", ["1/2-1/2"]), all_play_all("BCW", [])]
    keys = ['format = "round-robin"\n' + more for more in ("", "", 'wild_cards = ["W"]')]
    path = season_file(
        tmp_path, "tour_points = [5, 3, 1]\noutright = 6\nbest = 2\ntop = 2", *zip(legs, keys, strict=True)
    )
    odds, names, sims = KnownOdds.random("ABCDW"), list("ABCD"), 40_000
    rows = [(at, game) for at, leg in enumerate(legs) for game in leg.itertuples()]
    wins, tops, totals, after_first = (defaultdict(float) for _ in range(4))
    for chances in odds.draws:
        for results in product(*[RESULTS if game.result == "*" else [game.result] for _, game in rows]):
            p, points = 1 / odds.size, [defaultdict(float) for _ in legs]
            for (at, game), result in zip(rows, results, strict=True):
                p *= chances[game.white, game.black][RESULTS.index(result)] if game.result == "*" else 1
                points[at][game.white] += 1 - RESULTS.index(result) / 2
                points[at][game.black] += RESULTS.index(result) / 2
            earned = [shared_points(own, [5, 3, 1], 6) for own in points]
            total = {name: sum(sorted(own.get(name, 0) for own in earned)[-2:]) for name in names}
            for name in names:
                wins[name] += p * (won := shared_points(total, [1, 0, 0, 0], 1)[name])
                tops[name] += p * shared_points(total, [1, 1, 0, 0], 1)[name]
                totals[name] += p * total[name]
                after_first[name] += p * won * (points[1].get(name) == max(points[1].values()))

    tour = Tour(read_season(path))
    settings = SimSettings(sims, top=2)
    columns, by_place = _simulated(tour, odds, list(settings.goals(tour.season.as_one).values()), settings)
    found = pd.DataFrame(columns, tour.earned.index)
    assert within_sampling_error(found.loc[names, "p_win"], list(wins.values()), sims)
    assert within_sampling_error(found.loc[names, "p_top"], list(tops.values()), sims)
    assert found.loc[names, "expected_tour_points"].tolist() == pytest.approx(list(totals.values()), abs=0.06)
    assert found.loc["W", ["expected_tour_points", "p_top"]].tolist() == [0, 0]
    first = by_place[by_place["place"] == 1].set_index("player").loc[list("ABD")]
    assert within_sampling_error(first["p"] * first["p_win"], [after_first[name] for name in "ABD"], sims)


def test_a_player_has_one_strength_in_all_legs_whatever_their_speed(tmp_path):
    """A wins every game of a first leg, and so is the favourite in one that is only announced."""
    first = all_play_all("ABCD", ["1/2-1/2"] * 48, cycles=8)
    first.loc[first["white"] == "A", "result"], first.loc[first["black"] == "A", "result"] = "1-0", "0-1"
    top = 'tour_points = [1]\n[[leg]]\nplayers = ["A", "B", "C", "D"]\nformat = "round-robin"\nspeed = "rapid"'
    path = season_file(tmp_path, top, (first, 'format = "round-robin"\nrounds = 24\ntour_points = [0]'))
    assert hp.season(path, method="laplace", sims=2000).table.loc["A", "p_win"] > 0.5


def test_spellings_across_legs(tmp_path):
    def with_names(first, second, top=""):
        legs = ((table("1 X Y 1-0").assign(white=name), 'format = "match"\nrounds = 1') for name in (first, second))
        return hp.season(season_file(tmp_path, f"tour_points = [1]\n{top}", *legs))

    merged = with_names("Nakamura, Hikaru", "Nakamura,H")
    assert merged.table["tour_points"].to_dict() == {"Nakamura, Hikaru": 2, "Y": 0}
    assert any("Nakamura,H = Nakamura, Hikaru" in notice for notice in merged.notices)
    pair = "Nepomniachtchi, Ian", "Nepomniachtchi, Yan"
    with pytest.raises(hp.InputError, match="'Nepomniachtchi, Yan', and an earlier leg has 'Nepomniachtchi, Ian'"):
        with_names(*pair)
    assert len(with_names(*pair, f'distinct = ["{pair[1]}"]').table) == 3
    assert len(with_names(*pair, f'aliases = {{ "{pair[1]}" = "{pair[0]}" }}').table) == 2


@pytest.mark.parametrize("keys", ['format = "knockout"', 'rules = "gct-rapid-blitz"'])
def test_an_entry_list_takes_the_earlier_spelling(tmp_path, keys):
    entries = pd.DataFrame({"name": ["So, Wesley", *(f"Guest {letter}" for letter in "ABCDEFGHI")], "rating": 2700})
    legs = (table("1 So,W Y 1-0"), 'format = "match"\nrounds = 1'), (entries, keys)
    players = read_season(season_file(tmp_path, "tour_points = [1]", *legs)).as_one.players
    assert [name for name in players if name.startswith("So")] == ["So,W"]
