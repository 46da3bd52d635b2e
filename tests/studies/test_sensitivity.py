import arviz as az
import numpy as np
import pytest
from making import event, match_of
from scipy import stats

import halfpoint as hp
from halfpoint.models.building.bound_model import sketch
from halfpoint.studies.shared import variations

# JAGS: expected points and P(outright).
JAGS = {
    "strength=Normal(0, 0.447)": {
        "Ian Nepomniachtchi": (9.40, 0.856),
        "Fabiano Caruana": (8.08, 0.043),
        "Jan-Krzysztof Duda": (5.32, 0),
    },
    "strength=Normal(0, 2)": {
        "Ian Nepomniachtchi": (10.14, 0.931),
        "Fabiano Caruana": (8.52, 0.020),
        "Jan-Krzysztof Duda": (4.89, 0),
    },
}


def test_the_cells_match_jags(cli):
    vary = ("--vary", "strength=Normal(0, {0.447, 2})")
    found = cli("sensitivity", "candidates-2022", "--after-round", 9, "--model", "candidates", *vary, "--json").json
    rows = {(row["prior"], row["player"]): row for row in found["rows"]}
    for prior, players in JAGS.items():
        for name, (points, outright) in players.items():
            assert rows[prior, name]["expected_points"] == pytest.approx(points, abs=0.04)
            assert rows[prior, name]["p_outright"] == pytest.approx(outright, abs=0.012)
            assert rows[prior, name]["max_rhat"] < 1.01
    assert "Nepomniachtchi runs from" in found["findings"][0]
    assert "never changes" in found["findings"][0]


@pytest.mark.long
def test_a_grid_over_everything(cli):
    options = "--after-round 2,3 --model candidates --model rating --method map --method laplace --sims 50 --json"
    vary = ["strength=Normal(0, {1, 2})", "strength=StudentT(4, 0, 1)", "intercept={Normal(0, 1), Normal(0, 2)}"]
    rows = cli(
        "sensitivity", "candidates-2022", *options.split(), *(part for text in vary for part in ("--vary", text))
    ).json["rows"]
    assert len(rows) == 2 * 2 * (3 * 2 + 2) * 8


def test_cells_share_their_random_numbers(round_9):
    odds = hp.sensitivity(round_9, "candidates", {"strength": "Normal(0, {0.5, 0.501})"}, methods="laplace").table
    leader = odds[odds["player"] == "Ian Nepomniachtchi"]
    assert np.ptp(leader["p_outright"]) < leader["p_outright_se"].min() / 3


def test_a_change_of_favourite_is_named():
    games = event("1 A B 1-0; 2 B A 0-1; 3 A B 1-0", rounds=40).games.assign(white_elo=None, black_elo=None)
    games[["white_rating", "black_rating"]] = games[["white", "black"]].replace({"A": 2600, "B": 2750}).astype(float)
    study = hp.sensitivity(
        games.drop(columns=["white_elo", "black_elo"]),
        vary={"form": "Normal(0, {1, 2, 400})"},
        methods="map",
        sims=2000,
    )
    assert "The favourite changes to A under form=Normal(0, 400)" in study.findings[0]


def test_with_no_vary_each_prior_goes_from_tight_to_flat():
    def labels_of(name):
        return [cell["prior"] for cell, _ in variations.of(hp.models(name), sketch(hp.models(name)), {})]

    labels = labels_of("candidates")
    assert (len(labels), labels[0], labels[-1]) == (10, "intercept=Normal(0, 0.1)", "strength=Normal(0, 4.472)")
    assert labels_of("base-rate")[::2] == [
        "rates=Dirichlet(100)",
        "rates=Dirichlet(1)",
    ]


def test_games_that_are_no_event_give_coefficients():
    study = hp.sensitivity("lichess-simulated", "rating-turns", {"turns": "Normal(0, {1e-5, 1})"}, methods="map")
    tight, wide = study.wide["turns[draw]"]
    assert (abs(tight) < 1e-4, wide) == (True, pytest.approx(0.0244, abs=0.006))


def test_power_scaling_gives_the_conjugate_answer_and_says_when_to_refit():
    read = hp.load(match_of(2, 3, 1), rounds=7)  # Ann leads by one, so she fails to win outright only by losing
    study = hp.sensitivity(read, "iid-match", priors={"rates": "Dirichlet(3)"}, power_scale=True)
    for row in study.table.query("player == 'Ann'").itertuples():
        extra = 1 + 2 * row.power
        assert row.p_win == pytest.approx(1 - (1 + extra) / (6 + 3 * extra) / 2, abs=4 * row.p_win_se)
    assert "title[Ann]" in set(study.psense["quantity"])
    far = hp.sensitivity(
        hp.load("candidates-2022").after_round(9), "davidson", power_scale=True, methods="laplace", draws=30, sims=500
    )
    assert "Refit with --vary" in " ".join(far.findings)


@pytest.mark.filterwarnings("ignore::halfpoint.FitWarning")
def test_power_scaling_leaves_the_lower_level_of_a_hierarchy_alone(round_9):
    priors = {"strength": "Normal(0, HalfNormal(1))"}
    study = hp.sensitivity(round_9, "candidates", priors=priors, power_scale=True, sims=500)
    assert set(study.table["varied"]) == {"intercept", "strength_sigma"}
    idata = hp.fit("candidates", round_9, priors=priors, log_prior=True).idata
    expected = az.psense(idata, group="prior", group_var_names=["intercept", "strength_sigma"])
    found = study.psense.set_index("quantity")["prior"]
    assert found["strength_sigma"] == pytest.approx(expected["strength_sigma"].item())
    assert found.filter(like="strength[").to_numpy() == pytest.approx(expected["strength"].values.ravel())


def test_predictive_checks_have_their_closed_forms(round_9):
    table = hp.check(round_9, "base-rate").table.set_index("statistic")
    prior, posterior = stats.betabinom(56, 1, 2), stats.betabinom(36, 24, 15)
    assert table.loc["Draw rate", "median"] == pytest.approx(prior.median() / 56, abs=0.04)
    assert table.loc["Draws", ["lower_95", "upper_95"]].tolist() == pytest.approx(posterior.ppf([0.025, 0.975]), abs=1)
    assert table.loc["Draws", "p_above"] == pytest.approx(posterior.sf(23) + posterior.pmf(23) / 2, abs=0.06)
    assert table.loc["Score of Ian Nepomniachtchi", "observed"] == 6.5


def test_findings_claim_no_more_than_is_known():
    def finding(number):
        study = hp.sensitivity(
            "candidates-2022", "candidates", {"strength": "Normal(0, {0.1, 0.5, 1})"}, after_round=number, sims=3000
        )
        return study.findings[0]

    assert "never changes" in finding(0)  # before a game, this model can't tell the players apart
    assert "Nepomniachtchi has clinched" in finding(13)


def test_each_varied_prior_has_a_column_of_widths_and_two_make_a_heat_map(round_9):
    vary = {"form": "Normal(0, {100, 5})", "style": "Normal(0, {0.1, 0.5, 1})"}
    study = hp.sensitivity(round_9, vary=vary, methods="map", sims=2000)
    leader = study.table.query("player == 'Ian Nepomniachtchi'")
    assert leader[["form", "style"]].to_numpy().tolist() == [[f, s] for f in (100, 5) for s in (0.1, 0.5, 1)]
    shown = study.plot_grid().images[0].get_array()
    assert shown.data == pytest.approx(100 * leader.pivot(index="style", columns="form", values="p_win").to_numpy())

    in_turn = hp.sensitivity(round_9, "candidates", methods="map", sims=10).table
    assert set(in_turn.query("varied == 'strength'")["intercept"]) == {1}


@pytest.mark.long
def test_a_forecast_at_the_tipping_width_lands_on_the_threshold(round_9):
    study = hp.sensitivity(round_9, "candidates", tipping="strength", threshold=0.92, sims=20_000)
    tip = study.to_dict()["tipping"]
    assert (tip["prior"], 0 < tip["width_se"] < tip["width"] / 10) == ("strength", True)
    fit = hp.fit("candidates", round_9, priors={"strength": hp.Normal(0, tip["width"])}, seed=99, draws=2000)
    there = hp.forecast(round_9, fit, seed=99).table.iloc[0]
    assert there["p_win"] == pytest.approx(0.92, abs=4 * (there["p_win_se"] + tip["p_win_se"] / 2))


@pytest.mark.long
def test_the_favourite_tips_where_two_players_are_level():
    event = hp.load("candidates-2022", careers="none").after_round(1)
    tip = hp.sensitivity(event, tipping="form", methods="laplace", sims=20_000).tipping
    fit = hp.fit("davidson", event, priors={"form": tip["spec"]}, method="laplace", seed=5, draws=2500)
    odds = hp.forecast(event, fit).table["p_win"]
    assert (set(odds.index[:2]), odds.iloc[0] - odds.iloc[1] < 0.02) == ({tip["player"], tip["rival"]}, True)


def test_where_nothing_tips_it_says_so(cli):
    search = ("sensitivity", "candidates-2022", "--after-round", 9, "--method", "map", "--sims", 500, "--tipping")
    found = cli(*search, "style", "--json").json
    assert (found["tipping"], "no tipping point for style" in found["findings"][0]) == (None, True)
    assert "Did you mean 'style'" in cli(*search, "styl").err
    assert "between 0 and 1" in cli(*search, "style", "--threshold", 90).err
    assert "one model" in cli(*search, "style", "--method", "nuts").err


def test_the_parameters_of_a_finished_event_can_be_asked_for():
    event, widths = hp.load("candidates-2022"), (5, 50)
    study = hp.sensitivity(event, vary={"form": [hp.Normal(0, w) for w in widths]}, methods="map", parameters=True)
    alone = [hp.fit("davidson", event, method="map", priors={"form": hp.Normal(0, w)}).table["mean"] for w in widths]
    leader = "form[Ian Nepomniachtchi]"
    assert study.wide[leader].tolist() == pytest.approx([each[leader] for each in alone], abs=0.01)
    assert leader in study.findings[0] and not study.wide.filter(like="unrated").size
