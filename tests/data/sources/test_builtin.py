import gzip

import pandas as pd
import pytest

import halfpoint as hp
from halfpoint.data.sources import lichess_games
from halfpoint.data.sources.simulated import simulated_lichess

TIDY_TUESDAY = {"id": "game_id", "created_at": "start_time", "increment_code": "time_increment"}


def kaggle(rows):
    games = simulated_lichess().drop(columns="event").head(rows)
    return games.assign(id=[f"g{row}" for row in range(rows)], created_at="1.50421E+12", victory_status="mate")


def test_the_candidates_are_the_real_games(shared):
    def results(event):
        surname = r"(Ding|Duda|Nepo|Caruana|Nakamura|Rapport|Radjabov|Firouzja)"
        names = {side: event.games[side].str.extract(surname)[0] for side in ("white", "black")}
        return set(event.games.assign(**names).iloc[:, :7].itertuples(index=False))

    ours = results(hp.load("candidates-2022"))
    assert ours == results(hp.load(shared / "wild/twic_candidates_2022.pgn"))
    assert ours == results(hp.load(shared / "events/round-robin/candidates-2022.csv"))


def test_simulated_games_say_so_and_never_change():
    first, second = hp.load("lichess-simulated"), hp.load("lichess-simulated")
    assert "simulated" in first.notices[0]
    assert first.games.equals(second.games)


def test_either_set_of_lichess_names_reads_the_same(tmp_path):
    games = pd.concat([kaggle(30), kaggle(3).assign(created_at="7")])
    (tmp_path / "kaggle.csv.gz").write_bytes(gzip.compress(games.to_csv(index=False).encode()))
    games.rename(columns=TIDY_TUESDAY).to_csv(tmp_path / "tidy.csv", index=False)
    first, second = hp.load(tmp_path / "kaggle.csv.gz"), hp.load(tmp_path / "tidy.csv")
    pd.testing.assert_frame_equal(first.games, second.games)
    assert len(first.games) == 30
    assert first.games["move_time"].tolist() == [60 * int(code.split("+")[0]) for code in games.increment_code[:30]]


@pytest.mark.long
def test_the_real_lichess_table(shared):
    path = shared / "lichess/games.csv.gz"
    games = hp.load(path).games
    assert (len(games), games["opening_family"].nunique()) == (19_113, 143)
    decided = hp.load(path, keep={"victory_status": ["mate", "draw"]}).games["result"].value_counts()
    assert decided.to_dict() == {"1-0": 3161, "0-1": 2813, "1/2-1/2": 846}


@pytest.fixture
def tidy_tuesday(server, monkeypatch, tmp_path):
    monkeypatch.setenv("HALFPOINT_CACHE", str(tmp_path))
    monkeypatch.setattr(lichess_games, "LICHESS_URL", f"{server.url}/chess.csv")
    monkeypatch.setattr(lichess_games, "LICHESS_ROWS", 40)
    return server


def test_lichess_is_downloaded_once_and_again_if_damaged(tidy_tuesday, tmp_path):
    tidy_tuesday.pages["/chess.csv"] = kaggle(40).rename(columns=TIDY_TUESDAY).to_csv(index=False).encode()
    assert [len(hp.load("lichess").games), len(hp.load("lichess").games), len(tidy_tuesday.requests)] == [40, 40, 1]
    (tmp_path / "lichess.csv").write_text("white,black,result\n")
    assert [len(hp.load("lichess").games), len(tidy_tuesday.requests)] == [40, 2]


@pytest.mark.parametrize("fault", ["39 rows", "turns", "404"])
def test_a_wrong_download_is_not_kept(tidy_tuesday, tmp_path, fault):
    if fault != "404":
        games = kaggle(40).drop(columns="turns") if fault == "turns" else kaggle(39)
        tidy_tuesday.pages["/chess.csv"] = games.to_csv(index=False).encode()
    with pytest.raises(hp.InputError, match=f"{fault}.*pass that file's path"):
        hp.load("lichess")
    assert not list(tmp_path.iterdir())
