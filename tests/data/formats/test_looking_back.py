"""`after_round(n)` gives what the file cut after round n gives, in every format. All the games here are simulated."""

import numpy as np
import pandas as pd
import pytest
from leagues import boards
from making import RESULTS, all_play_all

import halfpoint as hp


def with_results(rows, rng):
    return rows.assign(result=rng.choice(RESULTS, len(rows)))


def match(rng):
    rows = pd.DataFrame([(n + 1, *"AB"[:: (-1) ** n]) for n in range(8)], columns=["round", "white", "black"])
    return with_results(rows, rng), {"rounds": 8}


def round_robin(rng):
    rows = all_play_all("ABCDEF"[: rng.integers(4, 7)], [], cycles=2)
    return with_results(rows, rng), {"rules": "candidates"}


def swiss(rng):
    """Neighbours by score meet, the last has an unlisted bye, and two players enter in round 3."""
    points, rows = dict.fromkeys("ABCDEFGHI", 0), []
    for number in range(1, 5):
        points |= dict.fromkeys("JK", 0) if number == 3 else {}
        order = sorted(rng.permutation(list(points)).tolist(), key=lambda name: -points[name])
        for white, black in zip(order[::2], order[1::2], strict=False):
            rows.append((number, white, black, RESULTS[outcome := rng.integers(3)]))
            points |= {white: points[white] + 2 - outcome, black: points[black] + outcome}
    options = {"rules": "grand-swiss", "rounds": 5, "absence": 0, "withdrawal": "ignore"}
    return pd.DataFrame(rows, columns=["round", "white", "black", "result"]), options


def knockout(rng):
    left, rows = list("ABCD"), []
    for number in (1, 2):
        pairs = [rng.permutation(pair).tolist() for pair in zip(left[::2], left[1::2], strict=True)]
        for winner, loser in pairs:
            rows += [(number, winner, loser, "1/2-1/2"), (number, loser, winner, rng.choice(["0-1", "1/2-1/2"]))]
            rows += [(number, winner, loser, "1-0")] * (rows[-1][3] != "0-1")
        left = [winner for winner, _ in pairs]
    rules = {"format": "knockout", "match_games": 2, "playoff": [{"decisive": "sudden-death"}]}
    return pd.DataFrame(rows, columns=["round", "white", "black", "result"]), {"rules": rules}


def league(rng):
    """Each team fields any two of four players, so some first appear late."""

    def side(team):
        return f"{team}:{''.join(sorted(rng.choice(list('1234'), 2, replace=False)))}"

    fixtures = all_play_all("ABCD", [], cycles=2).itertuples(index=False)
    text = ";".join(
        f"{n} {side(home)} {side(away)} {''.join(rng.choice(list('1=0'), 2))}" for n, home, away, _ in fixtures
    )
    return boards(text).astype({"round": int}), {"rules": "league", "format": "double-round-robin"}


def team_swiss(rng):
    rows, _ = league(rng)
    return rows[rows["round"] <= 3], {"format": "swiss", "rounds": 3}


def with_ratings(rows, rng):
    """One player's is first given in round 3, and another's is corrected there."""
    names = sorted({*rows["white"], *rows["black"]})
    ratings = dict(zip(names, rng.integers(2300, 2700, len(names)), strict=True))
    late, mistyped = rows.iloc[0][["white", "black"]]
    for side in ("white", "black"):
        own, is_early = rows[side].map(ratings).astype(float), rows["round"] < 3
        own = own.mask(is_early & (rows[side] == late)).mask(is_early & (rows[side] == mistyped), own - 300)
        rows = rows.assign(**{f"{side}_elo": own})
    return rows


def as_it_was(rows, number, make):
    """With the schedule stated: all of it if it is fixed, and otherwise the next round's pairings."""
    past, later = rows[rows["round"] <= number], rows[rows["round"] > number].assign(result="*")
    if make not in (match, round_robin):
        later = later[later["round"] == number + 1]
    if make is knockout:
        later = later.groupby(later[["white", "black"]].min(axis=1)).head(2)
    is_new = {side: ~later[side].isin({*past["white"], *past["black"]}) for side in ("white", "black")}
    return pd.concat(
        [past, later.assign(**{f"{side}_elo": later[f"{side}_elo"].where(is_new[side]) for side in is_new})]
    )


def what_is_known(event):
    games = event.games.filter(["round", "white", "black", "result", "status", "white_rating", "black_rating"])
    matches = event.as_ranked.games[["white", "black", "result"]].astype(str)
    return (
        sorted(map(str, games.itertuples(index=False))),
        sorted(sorted(row[:2]) for row in matches.to_numpy().tolist()),
        (event.ratings.fillna(0).to_dict(), event.as_ranked.ratings.fillna(0).to_dict(), event.rapid_ratings),
        {team: sorted(members) for team, members in event.squads.items()},
        (event.format, event.rounds, event.speed, event.questions),
    )


FORMATS = [match, round_robin, swiss, knockout, league, team_swiss]


def both(make, seed):
    rows, options = make(rng := np.random.default_rng(seed))
    rows, number = with_ratings(rows, rng), int(rng.integers(1, rows["round"].max()))
    return hp.load(rows, **options).after_round(number), hp.load(as_it_was(rows, number, make), **options)


@pytest.mark.parametrize("make", FORMATS)
def test_nothing_that_came_later_is_known_and_the_forecasts_agree(make):
    for seed in range(2):
        looking_back, at_the_time = both(make, seed)
        assert what_is_known(looking_back) == what_is_known(at_the_time), seed

    first, second = (
        hp.forecast(event, hp.fit("base-rate", event, method="map"), sims=4000).table.sort_index()
        for event in (looking_back, at_the_time)
    )
    assert first["status"].equals(second["status"])
    assert (abs(first["p_win"] - second["p_win"]) <= 4.5 * np.sqrt(2 * 0.25 / 4000)).all()


def test_a_player_who_will_leave_is_still_in_the_round_before_and_gone_once_it_shows():
    rows = all_play_all("ABCDEFGHIJ", ["1/2", "1-0"] * 23)
    whole = hp.load(rows[~(rows.eq("C").any(axis=1) & (rows["round"] > 3))], format="round-robin")
    assert ["C" in whole.after_round(number).players for number in (3, 4, 5)] == [True, True, False]
    then = whole.after_round(5)
    found = hp.forecast(then, hp.fit("base-rate", then, method="map"), sims=100)
    assert found.table["p_win_previous"].notna().all()
