from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from making import within_sampling_error
from pymc_models import cut_points

import halfpoint as hp
from halfpoint.data.games import played

pytestmark = pytest.mark.filterwarnings("ignore::halfpoint.FitWarning")
SCHEDULE = pd.DataFrame(list(permutations("ABCDEF", 2)) * 100, columns=["white", "black"]).assign(result="*")


def test_results_follow_the_given_chances():
    games = hp.simulate("base-rate", SCHEDULE, {"rates": pd.Series({"black": 0.1, "white": 0.6, "draw": 0.3})})
    shares = games.games["result"].value_counts(normalize=True)[["1-0", "1/2-1/2", "0-1"]]
    assert within_sampling_error(shares, [0.6, 0.3, 0.1], len(SCHEDULE))
    assert games.true_values.to_dict() == {"rates[white]": 0.6, "rates[draw]": 0.3, "rates[black]": 0.1}


@pytest.mark.parametrize(
    ("model", "values"), [("pooled", {"sigma": 1, "skill[A]": 2, "tie": 0.5}), (cut_points, {"cuts": [-1.5, 0.5]})]
)
@pytest.mark.long
def test_simulated_parameters_are_recovered(model, values):
    games = hp.simulate(model, SCHEDULE, values, seed=1)
    table = hp.fit(model, games, method="laplace").table.query("sd > 0")
    assert table["true_value"].equals(games.true_values[table.index])
    assert (abs(table["mean"] - table["true_value"]) < 4 * table["sd"]).all()
    assert table["sd"].median() < 0.25


def test_the_rest_are_drawn_under_the_given_values(round_9):
    def skills(**values):
        truth = hp.simulate("pooled", round_9, values).true_values
        assert truth["best"] == truth.filter(like="skill").max()
        return truth.filter(like="skill")

    assert skills(sigma=0.001).abs().max() < 0.005 < 20 < skills(spread=1e4).abs().max()
    given = skills(skill={"Ding": 7})
    assert (given["skill[Ding Liren]"], given.sum()) == (7, pytest.approx(0))
    learnt = hp.simulate("davidson", round_9, {"form_sigma": 1e4}, priors={"form": "Normal(0, HalfNormal(1))"})
    assert learnt.true_values.filter(like="form[").std() > 1000


def test_the_file_is_read_by_every_command_and_says_what_it_is(cli, tmp_path):
    file = tmp_path / "games.csv"
    made = cli("simulate", "candidates-2022", "--value", "form[Duda]=2000", "--out", file, "--json").json
    assert made["true_values"]["form[Jan-Krzysztof Duda]"] == 2000
    standings = cli("standings", tmp_path, "--json").json
    assert (standings["event"], standings["format"]) == ("Candidates 2022 (simulated)", "double-round-robin")
    assert (standings["players"][0]["name"], standings["players"][0]["points"]) == ("Jan-Krzysztof Duda", 14)
    assert "simulated" in cli("forecast", file, "--after-round", 3, "--method", "map", "--sims", 10).out
    fitted = cli("fit", file, "--method", "map", "--json").json["parameters"]
    assert {name: row["true_value"] for name, row in fitted.items()} == made["true_values"]


def test_many_values_survive_the_file_and_no_trace_of_the_real_results_does(tmp_path):
    real = hp.load("lichess-simulated").games.assign(victory_status="mate")
    games = hp.simulate("davidson", real)
    hp.save(games, tmp_path / "games.csv")
    back = hp.load(tmp_path / "games.csv")
    assert (len(games.true_values) > 1500, back.true_values.equals(games.true_values)) == (True, True)
    assert back.games["result"].tolist() == games.games["result"].tolist()
    assert not {"turns", "winner", "victory_status"} & set(back.games)

    text = (tmp_path / "games.csv").read_text()
    (tmp_path / "games.csv").write_text(text.replace('""values""', '""vaues""', 1))
    assert "damaged" in " ".join(hp.load(tmp_path / "games.csv").notices)


def test_a_swiss_keeps_its_byes_forfeits_and_format(shared, tmp_path):
    real = hp.load(shared / "swiss/fide_exercise_swiss.trf")
    hp.save(games := hp.simulate("davidson", real), tmp_path / "games.csv")
    back = hp.load(tmp_path / "games.csv")
    assert (back.format, back.counts) == ("swiss", real.counts)
    assert hp.standings(back).table["points"].to_dict() == hp.standings(games).table["points"].to_dict()


@pytest.mark.parametrize(
    ("model", "values", "cause"),
    [
        ("davidson", {"from": 1}, "Did you mean 'form'"),
        ("davidson", {"form": [1, 2]}, r"shape \(8,\)"),
        ("davidson", {"form[Carlsen]": 1}, "Unknown player"),
        ("davidson", {"form[Duda]": 1, "form[Jan]": 2}, "same label"),
        ("davidson", {"slope": np.nan}, "finite"),
        ("base-rate", {"rates": [0.5, 0.5, 0.5]}, "sum to 1"),
        ("base-rate", {"rates[draw]": 0.5}, "all of them"),
        ("pooled", {"skill": 1}, "sum to zero"),
        ("pooled", {"sigma": -1}, "below zero"),
        ("pooled", {"best": 1}, "follows from"),
    ],
)
def test_a_value_that_cannot_be_is_refused(round_9, model, values, cause):
    with pytest.raises(hp.InputError, match=cause):
        hp.simulate(model, round_9, values)


@pytest.mark.long
def test_every_shared_case_that_loads_is_read_back_with_the_same_games(shared, tmp_path):
    for number, file in enumerate(sorted((shared / "cases").iterdir())):
        try:
            games = hp.simulate("base-rate", hp.load(file))
        except hp.InputError:
            continue
        hp.save(games, tmp_path / f"{number}.csv")
        then, now = (
            played(event.games)[["white", "black", "result"]] for event in (games, hp.load(tmp_path / f"{number}.csv"))
        )
        assert sorted(now.to_numpy().tolist()) == sorted(then.to_numpy().tolist()), file.name


@pytest.mark.parametrize("speed", [None, "rapid"])
def test_the_file_is_fitted_under_the_priors_that_it_was_drawn_from(tmp_path, speed):
    real = hp.load("candidates-2022")
    real = hp.load(real.games.assign(event="Club 2022"), speed=speed) if speed else real
    hp.save(games := hp.simulate("davidson", real), tmp_path / "games.csv")
    for_students = pd.read_csv(tmp_path / "games.csv").drop(columns="true_values")
    fits = [hp.fit("davidson", each, method="map") for each in (real, games, tmp_path / "games.csv", for_students)]
    assert len({str(fit.record["priors"]) for fit in fits}) == 1
