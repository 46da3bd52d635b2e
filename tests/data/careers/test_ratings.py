"""Which rating each game is fitted with."""

import json

import numpy as np
import pandas as pd
import pytest
from making import all_play_all, game, loaded, match_of

import halfpoint as hp

ELITE = ["Carlsen, Magnus", "Caruana, Fabiano", "Giri, Anish", "Rapport, Richard"]


def widths(event):
    model = hp.fit("davidson", event, method="map").model
    return {entry.label[0]: entry.prior.values["sigma"] for entry in model.by_label.get("form", ())}


def test_an_event_files_rating_holds_in_every_game(tmp_path):
    rows = match_of(0, 6, 0)
    ratings = {side: rows[side].map({"Ann": 2700, "Bob": 2500}) for side in ("white", "black")}
    rows.assign(white_elo=ratings["white"], black_elo=ratings["black"]).to_csv(tmp_path / "games.csv", index=False)
    read = loaded(tmp_path, 'rounds = 12\ngames = "games.csv"\nplayers = { Ann = 2600, Bob = 2600 }', "match.toml")
    for event in (read, read.after_round(4)):
        assert (event.games[["white_rating", "black_rating"]] == 2600).all(axis=None)


def test_a_career_gives_a_missing_rating_with_its_doubt():
    rows = all_play_all(ELITE, []).assign(date="2022-01-15")
    read = hp.load(rows)
    assert read.ratings[ELITE[0]] == pytest.approx(2865, abs=15)  # FIDE's list of January 2022
    assert read.games["white_rating"].notna().all() and hp.load(rows, careers="none").ratings.isna().all()
    rated = hp.load(rows.assign(white_elo=rows["white"].map(read.ratings), black_elo=rows["black"].map(read.ratings)))
    assert all(widths(read)[name] > 1.1 * widths(rated)[name] for name in ELITE)


@pytest.mark.parametrize("rating", [1800, None])
def test_but_not_to_a_club_player_of_the_same_name(rating):
    rows = all_play_all(["Wang, Hao", *"ABCDE"], []).assign(date="2020-06-01", black_elo=rating, white_elo=rating)
    rows["white_elo"] = rows["white_elo"].mask(rows["white"] == "Wang, Hao")
    assert np.isnan(hp.load(rows).ratings["Wang, Hao"])


def test_a_rating_far_from_the_careers_is_questioned(tmp_path):
    text = 'date = 2024-11-25\nrounds = 14\nplayers = {{ "Gukesh, D" = 2783, "Ding, Liren" = {} }}'
    slip, right = (loaded(tmp_path, text.format(rating), "match.toml") for rating in (2270, 2728))
    found = hp.forecast(slip, hp.fit("davidson", slip, method="map"), sims=10)
    assert "Ding, Liren at 2270, whose career is 5" in " ".join(found.notices) and "may be off" in found.caveat
    assert "Ding" not in " ".join(hp.standings(right).notices)


def simulated_history(count=300):
    """Coin flips among six accounts, rated by Elo's rule with K = 32: both ratings before each game, and after it."""
    rng, ratings = np.random.default_rng(0), dict.fromkeys("abcdef", 1500)
    for number in range(count):
        white, black = rng.choice(list(ratings), 2, replace=False).tolist()
        before, won = (ratings[white], ratings[black]), int(rng.integers(2))
        change = round(32 * (won - 1 / (1 + 10 ** ((before[1] - before[0]) / 400))))
        ratings |= {white: before[0] + change, black: before[1] - change}
        yield number, white, black, won, before, (ratings[white], ratings[black])


def as_json(history):
    def side(name, rating, won):
        return {"username": name, "rating": rating, "result": "win" if won else "resigned"}

    games = [
        {"end_time": 1767225600 + 60 * n, "white": side(white, after[0], won), "black": side(black, after[1], not won)}
        for n, white, black, won, _, after in history
    ]
    return json.dumps({"games": games})


def as_pgn(history):
    return "".join(
        game("-", white, black, ("0-1", "1-0")[won], Site="Chess.com", Date="2026.01.01", WhiteElo=after[0],
             BlackElo=after[1], EndTime=f"{n // 60}:{n % 60:02}:00 PST")
        for n, white, black, won, _, after in history
    )  # fmt: skip


@pytest.mark.parametrize(("write", "name"), [(as_json, "games.json"), (as_pgn, "games.pgn")])
def test_chess_coms_ratings_are_put_back_to_before_each_game(tmp_path, write, name):
    history = list(simulated_history())[::-1]  # the latest first
    found = loaded(tmp_path, write(history), name).games[["white_rating", "black_rating"]]
    assert abs(found - pd.DataFrame([each[4] for each in history], columns=found.columns)).max(axis=None) <= 1
