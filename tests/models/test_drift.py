import numpy as np
import pandas as pd
import pytest
from making import all_play_all
from scipy.special import softmax

import halfpoint as hp
from halfpoint.data.games import years_of

pytestmark = pytest.mark.filterwarnings("ignore::halfpoint.FitWarning")
FIXED = {"pace": "Fixed(0.5)", "level": "Fixed(0.2)"}


def won_by(winner, players, year):
    games = all_play_all(players, [], cycles=4)
    result = np.select([games["white"] == winner, games["black"] == winner], ["1-0", "0-1"], "1/2-1/2")
    return games.assign(result=result, event=f"Cup {year}", date=f"{year}-05-01")


@pytest.fixture
def files(tmp_path):
    won_by("Lee, Ann", ["Lee, Ann", "Bob", "Cy", "Di"], 2010).to_csv(tmp_path / "a.csv", index=False)
    won_by("Bob", ["Ann Lee", "Bob", "Cy", "Ed"], 2014).to_csv(tmp_path / "b.csv", index=False)
    return [tmp_path / "a.csv", tmp_path / "b.csv"]


def test_many_events_are_one_history_with_a_step_for_every_year(files):
    fit = hp.fit("drift", files, priors=FIXED, method="map")
    strength = fit.idata.posterior["strength"].squeeze().to_pandas()
    assert (len(strength), list(strength)) == (5, ["2010", "2011", "2012", "2013", "2014"])
    assert strength.idxmax()[["2010", "2014"]].str.contains("Ann").tolist() == [True, False]
    assert np.diff(strength.loc["Bob"], 2) == pytest.approx(0, abs=1e-6)  # a straight line across the gap

    means, (white, black) = fit.table["mean"], strength.loc[["Bob", "Cy"], "2014"]
    x, d = white - black + means["edge"], means["tie"] + 0.2 * (white + black) / 2
    game = pd.DataFrame({"white": ["Bob"], "black": ["Cy"]})
    assert fit.predict(game).iloc[0, -3:].tolist() == pytest.approx(softmax([x / 2, d, -x / 2]))
    assert len(hp.fit("drift", files, priors=FIXED, method="laplace", draws=10).plot_strength().child_axes) == 5
    with pytest.raises(hp.InputError, match="There are 2 events"):
        hp.fit("pooled", files)


def test_doubt_grows_after_the_last_game_and_an_earlier_year_is_refused(files):
    fit = hp.fit("drift", files, priors=FIXED, method="laplace", draws=500)
    chances = fit.chances(pd.DataFrame({"white": "Bob", "black": "Cy", "date": ["2014-12-01", "2022-01-01"]}))
    now, later = np.log(chances[:, 0] / chances[:, 2]).var(axis=1)
    assert later - now == pytest.approx(2 * 8 * 0.5**2, rel=0.15)
    with pytest.raises(hp.InputError, match="no place for 2007"):
        fit.predict(pd.DataFrame({"white": ["Bob"], "black": ["Cy"], "date": ["2007-01-01"]}))


@pytest.mark.long
def test_an_event_learns_from_earlier_ones_and_never_from_later_ones(cli, files):
    def favourite(year):
        options = ("--after-round", 0, "--model", "drift", "--prior", "pace=Fixed(0.1)", "--method", "laplace")
        found = cli("forecast", *files, "--event", year, *options, "--sims", 4000, "--json").json
        assert "looks ahead" not in " ".join(found["notices"])
        return found["players"][0]["name"], found["players"][0]["p_win"]

    assert (favourite(2014)[0], favourite(2014)[1] > 0.5) == ("Ann Lee", True)
    assert favourite(2010)[1] == pytest.approx(0.25, abs=0.04)

    def losses(*events):
        table = hp.backtest(list(events), "drift", priors={"pace": "Fixed(0.05)"}, method="map", sims=10).by_event
        return table.query("model == 'drift'").set_index("event")["log_loss"]

    together = losses(*files)
    assert together["Cup 2010"] == pytest.approx(losses(files[0])["Cup 2010"])
    assert together["Cup 2014"] > losses(files[1])["Cup 2014"] + 0.02  # it expected Ann to win again


def test_a_year_comes_from_the_date_or_else_the_name():
    games = pd.DataFrame(
        {"date": ["2021-04-19", "17.06.2022", "20130315", "????.??.??", ""], "white": "A", "black": "B"}
    )
    games["event"] = ["Candidates 2020"] * 4 + ["Under 1600"]
    assert years_of(games).tolist() == [2021, 2022, 2013, 2020, pd.NA]
    with pytest.raises(hp.InputError, match="no year for 1 game"):
        years_of(games, strict=True)


@pytest.mark.long
def test_the_candidates_of_2013_to_2022(shared):
    fit = hp.fit("drift", sorted(shared.glob("events/round-robin/candidates-20*.csv")))
    strength = fit.idata.posterior["strength"].mean(("chain", "draw")).to_pandas()
    assert (strength.shape, len(fit.games), fit.diagnostics["warnings"]) == ((25, 10), 336, [])
    assert strength["2022"].idxmax() == "Nepomniachtchi, Ian"


def test_as_a_prior_it_keeps_the_years_that_led_up_to_now(files):
    earlier = hp.fit("drift", files, priors=FIXED, method="map")
    next_year = all_play_all(["Lee, Ann", "Bob"], []).assign(date="2015-01-01")
    later = hp.fit("drift", next_year, priors=[earlier, FIXED], method="map").table["mean"]
    assert later["strength[Bob, 2015]"] == pytest.approx(earlier.table.loc["strength[Bob, 2014]", "mean"], abs=1e-3)
    with pytest.raises(hp.InputError, match="need dates too"):
        hp.fit("drift", next_year.drop(columns="date"), priors=earlier, method="map")


def test_a_scale_of_zero_is_named(files, capsys):
    with pytest.raises(hp.InputError, match="prior of 'step' has no density"):
        hp.fit("drift", files, priors={"pace": "Fixed(0)", "edge": "Fixed(0)"}, method="map")
    assert "slow route" not in capsys.readouterr().err
