import numpy as np
import pandas as pd
import pytest
from making import match_of

import halfpoint as hp
from halfpoint.studies.compare import splits


@pytest.fixture(scope="module")
def simulated():
    return hp.load(hp.load("lichess-simulated").games.head(1200))


def test_splits_are_stratified_disjoint_and_seeded():
    outcome = np.repeat([0, 1, 2], [500, 100, 400])
    (train, test), (_, other) = splits.stratified(outcome, 2, 0.2, seed=1)
    assert sorted([*train, *test]) == list(range(1000))
    assert (np.bincount(outcome[test]).tolist(), np.bincount(outcome[train[:50]]).tolist()) == (
        [100, 20, 80],
        [25, 5, 20],
    )
    assert not np.array_equal(test, other)
    assert np.array_equal(test, next(splits.stratified(outcome, 1, 0.2, seed=1))[1])


def test_forward_splits_never_learn_from_the_same_round_or_later():
    games = hp.load("candidates-2022").games
    for train, test in splits.forward(games, 3, 0.25):
        assert games["round"][train].max() < games["round"][test].min()


def test_scores_equal_the_closed_form(cli, tmp_path):
    match_of(0, 50, 0).assign(result=["1-0"] * 15 + ["1/2"] * 25 + ["0-1"] * 10).to_csv(tmp_path / "a.csv")
    found = cli("compare", tmp_path / "a.csv", "--model", "base-rate", "--method", "map", "--splits", 2, "--json").json
    chance, _, fitted = found["rows"]
    shares = np.array([0.3, 0.5, 0.2])
    assert (chance["log_lik"], chance["accuracy"]) == pytest.approx((np.log(1 / 3), 1 / 3))
    assert (fitted["log_lik"], fitted["accuracy"]) == pytest.approx((shares @ np.log(shares), 0.5))
    assert list(fitted["by_outcome"].values()) == pytest.approx(np.log(shares))
    assert fitted["confusion"]["white"] == {"white": 0, "draw": 2 * 3, "black": 0}  # over both splits


def test_loo_equals_the_exact_leave_one_out(round_9):
    _, exact, sampled = hp.compare(round_9, "base-rate", loo=True).table.to_dict("records")
    assert exact["log_lik"] * 36 == pytest.approx(-32.515, abs=1e-3)
    assert sampled["log_lik"] * 36 == pytest.approx(sampled["elpd"]) == pytest.approx(-32.515, abs=0.15)
    assert sampled["max_pareto_k"] < 0.7
    with pytest.raises(hp.InputError, match="not map"):
        hp.compare(round_9, "base-rate", "map", loo=True)


def test_averaging_beats_map_only_when_games_are_few(simulated):
    result = hp.compare(simulated, "base-rate", ["map", "metropolis"], train_size=[6, 900], splits=2, draws=200)
    few, many = result.table.query("method == 'metropolis'").to_dict("records")
    assert few["vs_map"] > 0.3, "six games show no draw, which MAP then thinks impossible"
    assert abs(many["vs_map"]) < 0.003
    assert "at 6 training games; from 900 on" in result.findings[0]


def test_nothing_is_learnt_from_other_test_games(simulated):
    games = simulated.games
    fit = hp.fit("pregame", games.head(300), method="map")
    odd = games.tail(50).assign(opening_name="Never seen", white_rating=[3000] * 49 + [1500])
    assert fit.predict(odd).iloc[-1].equals(fit.predict(odd.tail(1)).iloc[0])


@pytest.mark.filterwarnings("ignore::halfpoint.FitWarning")
def test_an_unseen_family_gets_the_prior(simulated):
    fit = hp.fit("pregame", simulated, method="laplace", priors={"opening": "Normal(0, 2)"})
    game = simulated.games.head(1)
    seen, unseen = (
        np.log(fit.chances(game.assign(opening_family=name))[0]) for name in (game.opening_family[0], "New")
    )
    known_effect = fit.idata.posterior["opening"].sel(opening_family=game.opening_family[0]).values[..., 0].ravel()
    new_effect = (unseen[1] - unseen[0]) - (seen[1] - seen[0]) + known_effect
    assert (new_effect.mean(), new_effect.std()) == pytest.approx((0, 2), abs=0.13)


@pytest.mark.long
def test_the_published_table(shared):
    games = hp.load(shared / "lichess/games.csv.gz", keep={"victory_status": ["mate", "draw"]})
    _, base, pregame = hp.compare(games, "pregame", "map", splits=10).table["log_lik"]
    assert base == pytest.approx(-0.980, abs=0.001)
    assert pregame >= -0.872
    both = hp.compare(games, "pregame", ["map", "metropolis"], splits=1)
    assert abs(both.table["vs_map"].iloc[-1]) < 0.003
    assert not any("warned" in notice for notice in both.notices)


def test_one_model_under_several_priors(cli, round_9):
    options = {"methods": "map", "splits": 2}
    widths = ["Normal(0, 0.1)", "Normal(0, 2)"]
    alone = [
        hp.compare(round_9, "candidates", priors={"strength": prior}, **options).table.iloc[-1] for prior in widths
    ]
    expected = {f"candidates (strength={prior})": row["log_lik"] for prior, row in zip(widths, alone, strict=True)}

    copies = [hp.models("candidates").with_priors({"strength": prior}) for prior in widths]
    assert dict(hp.compare(round_9, copies, **options).table[["model", "log_lik"]].values[2:]) == expected
    words = "compare candidates-2022 --after-round 9 --model candidates --model rating --method map --splits 2 --json"
    found = cli(*words.split(), "--vary", "strength=Normal(0, {0.1, 2})").json
    assert {row["model"]: row["log_lik"] for row in found["rows"][2:4]} == expected
    assert list(found["record"]["priors"]) == [*expected, "rating"]
    with pytest.raises(hp.InputError, match="same name and the same priors"):
        hp.compare(round_9, ["rating", "rating"])


@pytest.mark.parametrize("sizes", [[10], [10, 20]])
def test_a_plot_tells_apart_priors_that_differ_in_their_last_digits(round_9, sizes):
    priors = [{"intercept": "Normal(0, 1.5)", "strength": f"Normal(0, {width})"} for width in (0.25, 0.26)]
    copies = [hp.models("candidates").with_priors(prior) for prior in priors]
    ax = hp.compare(round_9, copies, methods="map", splits=2, train_size=sizes).plot_scores()
    labels = ax.get_legend().get_texts() if len(sizes) > 1 else ax.get_yticklabels()
    assert ["0.25)" in label.get_text() for label in labels[-2:]] == [True, False]
    assert "0.26)" in labels[-1].get_text()


def test_the_training_games_have_their_own_confusion_matrix():
    games = hp.load("lichess-simulated").games.head(400).assign(date=pd.date_range("2020", periods=400).astype(str))
    rows = hp.compare(games, "rating", "map", splits=1, test_share=0.25, forward=True).table.set_index("model")
    said = hp.fit("rating", games.head(300), method="map").predict(games.head(300)).iloc[:, -3:].idxmax(axis=1)
    counts = rows.loc["rating", "train_confusion"]
    assert counts["white"]["black"] == ((said == "p_black") & (games["result"].head(300) == "1-0")).sum()
    assert sum(sum(row.values()) for row in counts.values()) == 300
    assert rows.loc["base-rate", "train_accuracy"] == games["result"].head(300).value_counts(normalize=True).max()


@pytest.mark.parametrize(
    ("rival", "verdict"), [("rating-turns", "rating-turns predicts best"), ("pregame", "can't tell")]
)
def test_the_findings_say_whether_the_best_model_is_clearly_so(rival, verdict):
    assert verdict in hp.compare("lichess-simulated", ["rating", rival], "map", splits=3).findings[0]
