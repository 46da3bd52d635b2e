import pandas as pd
import pytest
from making import all_play_all, event

import halfpoint as hp


def test_after_round_hides_all_that_came_later():
    games = all_play_all("ABCD", ["1-0"] * 6).assign(
        turns=40, opening_name="Slav", white_rating=2000, black_rating=2000
    )
    changed = games.copy()
    changed.loc[changed["round"] > 1, ["result", "turns", "opening_name", "white_rating"]] = ["0-1", 9, "Ruy", 2020]
    first, second = (hp.load(table).after_round(1) for table in (games, changed))
    pd.testing.assert_frame_equal(first.games, second.games)
    assert first.counts == {"played": 2, "unplayed": 0, "pending": 4, "playoff": 0}


def test_after_round_needs_rounds():
    with pytest.raises(hp.InputError, match="have no round"):
        hp.load(all_play_all("ABC", ["1-0"]).drop(columns="round")).after_round(1)


def test_keep():
    games = all_play_all("ABCD", ["1-0", "1/2", "0-1", "1-0", "1-0", "1/2"]).assign(rated=["TRUE", "False", "True"] * 2)
    assert hp.load(games, keep={"rated": "true", "result": ["white", "draw"]}).counts["played"] == 3
    with pytest.raises(hp.InputError, match="No game has rated=yes"):
        hp.load(games, keep={"rated": ["true", "yes"]})


def test_a_double_round_robin_is_completed_with_reversed_colours():
    games = event("1 A B 1-0; 2 B C 1-0", format="double-round-robin").games
    assert sorted(games.white + games.black) == ["AB", "AC", "BA", "BC", "CA", "CB"]
    assert games.colours_known.all()


@pytest.mark.long
def test_every_shared_event_has_the_format_and_leaders_of_its_index(shared):
    for row in pd.read_csv(shared / "events-index.csv").query("format != 'swiss'").itertuples():
        read = hp.load(shared / "events" / row.format.removeprefix("double-") / f"{row.slug}.csv")
        assert (read.format, len(read.players), read.counts["played"]) == (row.format, row.players, row.games), row.slug
