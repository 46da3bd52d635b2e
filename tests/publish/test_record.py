"""Every result says how it was made, in every format."""

import html
import json

import h5py
import pandas as pd
import pytest
from making import all_play_all
from PIL import Image

import halfpoint as hp

SETTINGS = "--model candidates --prior intercept=Normal(0,0.123) --method laplace --draws 30 --seed 77"


@pytest.fixture
def games(tmp_path):
    all_play_all("ABCDE", ["1-0", "1/2", "0-1"] * 7, cycles=2).to_csv(tmp_path / "games.csv", index=False)
    return tmp_path / "games.csv"


@pytest.mark.parametrize(
    "command",
    [
        "fit",
        "check",
        "forecast --after-round 3 --sims 50",
        "timeline --sims 50",
        "sensitivity --sims 50 --vary strength=Normal(0,{1,2})",
        "compare --splits 2",
        "backtest --sims 50",
    ],
    ids=lambda command: command.split()[0],
)
def test_every_format_carries_the_record(cli, games, tmp_path, command):
    suffixes = ["json", "csv", "md", *["html"] * command.startswith("f"), *["png", "svg", "nc"] * (command == "fit")]
    out = {suffix: tmp_path / f"out.{suffix}" for suffix in suffixes}
    files = [word for path in out.values() for word in ("--out", path)]
    ran = cli(*command.split(), games, *SETTINGS.split(), "--all", *files)
    record = json.loads(out["json"].read_text())["record"]
    assert record["priors"]["candidates"] == {"intercept": "Normal(0, 0.123)", "strength": "Normal(0, tau=5)"}
    assert (record["methods"], record["draws"], record["seed"]) == (["laplace"], 30, 77)
    assert record["versions"]["halfpoint"] == hp.__version__ and {"python", "pymc"} < record["versions"].keys()

    assert json.loads(pd.read_csv(out["csv"])["record"][0]) == record
    if command == "fit":
        with Image.open(out["png"]) as image:
            assert json.loads(image.text["Description"]) == record
        assert json.dumps(record) in html.unescape(out["svg"].read_text())
    for text in (" ".join(ran.out.split()), *(out[suffix].read_text() for suffix in {"md", "html"} & out.keys())):
        assert all(part in text for part in ("Normal(0, 0.123)", "seed 77", "laplace", record["games_digest"], "pymc"))
    if "nc" in out:
        with h5py.File(out["nc"]) as file:
            assert json.loads(file.attrs["record"]) == record


def test_the_digest_follows_the_games_and_not_their_order(round_9):
    def digest(games):
        return hp.fit("rating", games, method="map").record["games_digest"]

    games = round_9.games
    assert digest(games) == digest(games.iloc[::-1]) == hp.forecast(round_9, "rating", sims=9).record["games_digest"]
    assert digest(games) == "782d542fb3a048bf"  # as published records have it
    others = [games.replace({"result": {"0-1": "1-0"}}), games.replace({"white_rating": {2750: 2751}}), games.iloc[1:]]
    assert len({digest(games), *map(digest, others)}) == 4


def test_a_forecast_names_a_fit_to_other_games(round_9, round_9_fit):
    assert "fit" not in hp.forecast(round_9, round_9_fit, sims=9).record
    record = hp.forecast(round_9.after_round(8), round_9_fit, sims=9, seed=5).record
    assert record["fit"] == {"games_digest": round_9_fit.record["games_digest"]}
    assert (record["seed"], record["sims_seed"]) == (round_9_fit.seed, 5)


def test_results_without_a_fit_have_one_too(cli, games):
    assert cli("standings", games, "--json").json["record"].keys() == {"versions", "games_digest", "rules"}
    assert hp.match(0.2, 0.1, 3).to_dict()["record"]["versions"]["halfpoint"] == hp.__version__
