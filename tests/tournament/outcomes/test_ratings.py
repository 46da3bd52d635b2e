"""Rating changes against FIDE's own calculations, and against sums done by hand from its tables."""

import pandas as pd
import pytest
from making import RESULTS, game, loaded, match_of

import halfpoint as hp


def card(rating, opponents, scores, date="2026-01-10", **more):
    """Ann's games, with White, against players of these ratings."""
    games = {
        "round": range(1, len(scores) + 1),
        "white": "Ann",
        "black": [f"Opponent {chr(65 + at)}x" for at in range(len(scores))],
    }
    games |= {"result": [RESULTS[int(2 - 2 * score)] for score in scores], "white_elo": rating, "black_elo": opponents}
    return pd.DataFrame(games | {"date": date} | more)


def table_of(games, **options):
    return hp.standings(hp.load(games, careers="none", **options)).table


def test_the_candidates_of_2022(shared):
    expected = pd.read_csv(shared / "stages/rating-candidates-2022/expected.csv", index_col="player")
    found = hp.standings(shared / "stages/rating-candidates-2022/games.csv").table.loc[expected.index]
    assert found["rating_change"].tolist() == expected["change"].tolist()
    assert found["performance"].tolist() == expected["performance"].tolist()


@pytest.mark.parametrize(
    ("date", "speed", "change", "of_the_2400"),
    [
        ("2025-11-05", "classical", -2.5, -0.8),  # FIDE's own calculation
        ("2025-09-30", "classical", -0.4, -0.8),  # each of four wins is worth 0.8
        ("2023-06-01", "classical", -1.7, -0.8),  # only the win over 1787 is
        ("2021-12-31", "classical", -0.4, -0.8),
        ("2008-06-01", "classical", 0.8, -1.1),
        ("2025-11-05", "rapid", -2.0, -0.8),  # the two wins from 600 above are not rated
    ],
)
def test_great_differences_count_by_the_rule_of_the_date(date, speed, change, of_the_2400):
    found = table_of(card(2813, [1787, 2025, 2310, 2400, 2505], [1, 1, 1, 1, 0.5], date), speed=speed)["rating_change"]
    assert (found["Ann"], found["Opponent Dx"]) == (change, of_the_2400)


@pytest.mark.parametrize(
    ("rating", "more", "k", "source"),
    [
        (2400, {}, 10, "rating"),
        (2399, {}, 20, "rating"),
        (2350, {"white_title": "IM"}, 10, "title"),
        (2299, {"white_born": 2008}, 40, "age"),
        (2299, {"white_born": 2007}, 20, "rating"),
        (2300, {"white_born": 2010}, 20, "rating"),
        (2500, {"White K": "40"}, 40, "file"),
    ],
)
def test_k(rating, more, k, source):
    own = table_of(card(rating, [rating], [1], **more)).loc["Ann"]
    assert (own["k"], own["k_source"], own["rating_change"]) == (k, source, k / 2)


def test_an_event_file_overrules_the_games_and_many_games_lower_k(tmp_path):
    (tmp_path / "event.toml").write_text("players = { Ann = { k = 20 }, Bob = { k = 10 } }\nrounds = 39")
    games = match_of(1, 38, 0).assign(white_elo=2000, black_elo=2000, white_k=40, black_k=40)
    found = table_of([tmp_path / "event.toml", games])
    assert found[["k", "k_source", "rating_change"]].to_numpy().tolist() == [[17, "given", 8.5], [10, "given", -5]]


def test_only_games_over_the_board_against_rated_opponents_are_rated():
    games = card(2500, [2500, 2500, None, 2500], [1, 1, 1, 0.5], rated=[True, True, True, True])
    games.loc[1, "result"] = "+/-"
    own = table_of(games).loc["Ann"]
    assert own["rating_change"] == 5
    assert own["performance"] == 2133 + 273  # 2½ of 3, with 1400 for the unrated
    assert table_of(games.assign(rated=[False, True, True, True])).loc["Ann", "rating_change"] == 0


def test_a_match_is_not_rated_once_it_is_decided_nor_in_its_play_off(tmp_path):
    games = match_of(3, 0, 1).assign(white_elo=2500, black_elo=2500)
    assert table_of(games, rounds=4).loc["Ann", "rating_change"] == 15
    text = game(1, "Ann", "Bob", "1/2-1/2", WhiteElo=2500, BlackElo=2500)
    text += game(1, "Ann", "Bob", "1-0", WhiteElo=2500, BlackElo=2500, Event="Cup Armageddon")
    found = hp.standings(
        loaded(tmp_path, text, rules={"scoring": {"armageddon_win": 1.5, "armageddon_loss": 1, "win": 3}})
    )
    assert found.table.loc["Ann", ["points", "rating_change"]].tolist() == [1.5, 0]


def test_a_k_that_is_no_number_is_refused():
    with pytest.raises(hp.InputError, match="Can't read the K 'ten'"):
        table_of(card(2500, [2500], [1], white_k="ten"))


def test_the_board_medals_of_an_olympiad_whose_file_lacks_most_ratings(shared):
    standings = hp.standings(shared / "teams/olympiad-2022-open.pgn")
    gold = standings.table.query("board_rank == 1").sort_values("board").index
    assert [name.split(",")[0] for name in gold] == ["Gukesh", "Nihal", "Howell", "Vakhidov", "Bartel"]
    assert any("are rough" in notice for notice in standings.notices)
