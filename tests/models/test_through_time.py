"""`through-time`, its sparse fits, and the ratings that come of it."""

import numpy as np
import pandas as pd
import pytest
from making import RESULTS
from scipy import stats

import halfpoint as hp
from halfpoint.data.games import outcomes
from halfpoint.inference.backends.programs import compiled_for
from halfpoint.inference.density import Density
from halfpoint.inference.methods.approximations import sparse_normal
from halfpoint.inference.methods.approximations.mode import Mode
from halfpoint.inference.methods.approximations.sparse_mode import sparse_mode
from halfpoint.models.building.bound_model import bind
from halfpoint.models.building.new_labels import widened

START, PACE = 0.8, 0.5
PRIORS = {"strength": hp.RandomWalk(START, PACE)}


def simulated(players, games, elo, seed=0):
    """Over four years, by Elo's expected score. `elo(player, years)` is the truth."""
    rng = np.random.default_rng(seed)
    white, days = rng.integers(players, size=games), np.sort(rng.integers(4 * 365, size=games))
    black = (white + rng.integers(1, players, size=games)) % players
    expected = 1 / (1 + 10 ** ((elo(black, days / 365) - elo(white, days / 365) - 30) / 400))
    drawn, dice = 1.6 * expected * (1 - expected), rng.random(games)
    results = np.array(RESULTS)[(dice > expected - drawn / 2).astype(int) + (dice > expected + drawn / 2)]
    dates = (np.datetime64("2016-01-01") + days).astype(str)
    names = np.array([f"P{number:03d}" for number in range(players)])
    return pd.DataFrame({"date": dates, "white": names[white], "black": names[black], "result": results})


def density_of(model, games):
    bound = bind(hp.models(model), event := hp.load(games, event="*"))
    rows = bound.played(event)
    return Density(bound, compiled_for(bound).quick, bound.columns(rows), outcomes(rows))


@pytest.fixture(scope="module")
def small():
    rows = [("2020-01-01", "A", "B", "1-0"), ("2021-01-01", "B", "A", "1/2"), ("2021-07-02", "A", "C", "0-1")]
    games = pd.DataFrame(rows, columns=["date", "white", "black", "result"])
    return hp.fit("through-time", hp.load(games, event="*"), priors=PRIORS, method="laplace", draws=5000)


def test_the_prior_is_a_walk_in_real_time_with_a_value_only_where_they_played(small):
    names, values = small.names_in("strength"), small.by_draw()["strength"]
    assert names[:4] == [
        f"strength[{label}]" for label in ("A 2020-01-01", "A 2021-01-01", "A 2021-07-02", "B 2020-01-01")
    ]
    years = [np.array(own) / 365.25 for own in ([0, 366, 548], [0, 366], [0])]
    expected = sum(
        stats.multivariate_normal(cov=START**2 + PACE**2 * np.minimum.outer(own, own)).logpdf(part)
        for own, part in zip(years, np.split(values[:5], [3, 5], axis=1), strict=True)
    )
    assert small.log_priors()["strength"][:5] == pytest.approx(expected)


def test_other_dates_get_the_walks_own_doubt(small):
    games = pd.DataFrame({"white": "A", "black": ["B", "B", "New"], "date": ["2020-04-01", "2025-07-02", "2023-07-02"]})
    design = small.design.including(games)
    drawn = widened(small.bound, design, small.by_draw(), seed=0)["strength"]
    of = dict(zip(design.labels["appearance"], drawn.T, strict=True))
    share = 91 / 366
    bridge = of["A 2020-04-01"] - (1 - share) * of["A 2020-01-01"] - share * of["A 2021-01-01"]
    steps = [bridge, of["A 2023-07-02"] - of["A 2021-07-02"], of["A 2025-07-02"] - of["A 2023-07-02"]]
    expected = [PACE**2 * share * (1 - share), 2 * PACE**2, 2 * PACE**2, START**2]
    covariance = np.cov([*steps, of["New 2023-07-02"]])
    assert covariance / np.sqrt(np.outer(expected, expected)) == pytest.approx(np.eye(4), abs=0.045)


def test_a_stranger_is_predicted_with_a_warning_and_a_saved_fit_predicts_the_same(small, tmp_path):
    games = pd.DataFrame({"white": ["A"], "black": "Stranger", "date": "2024-01-01"})
    with pytest.warns(UserWarning, match="never saw Stranger"):
        before = small.predict(games)
    small.save(tmp_path / "fit.nc")
    pd.testing.assert_frame_equal(hp.load_fit(tmp_path / "fit.nc").predict(games, new_players=True), before)


@pytest.mark.parametrize(("date", "message"), [("", "there is none"), ("01/02/2020", "'01/02/2020' is no single day")])
def test_games_need_dates(date, message):
    with pytest.raises(hp.InputError, match=f"through-time needs the date of every game.*{message}"):
        hp.fit("through-time", pd.DataFrame({"white": ["A"], "black": "B", "result": "1-0", "date": date}))


@pytest.mark.parametrize(("model", "players"), [("through-time", 8), ("through-time", 110), ("davidson", 110)])
def test_the_sparse_normal_is_the_dense_one(model, players, monkeypatch):
    games = simulated(players, 150, lambda player, years: 2 * player)
    density = density_of(model, games)
    mode = sparse_mode(density)
    root = Mode(density, mode.point, density.guess[1], True).root  # from every column of the Hessian
    assert abs(root.T @ density.at(mode.point)[1]).max() < 1e-4
    for most in (np.inf, 0):  # factored, and by conjugate gradients
        monkeypatch.setattr(sparse_normal, "MOST_TO_FACTOR", most)
        points, log_density = sparse_normal.sparse_draws(density, mode, 4000, np.random.default_rng(0))
        white = np.linalg.solve(root, (points - points.mean(axis=0)).T)
        assert abs(np.cov(white) - np.eye(density.size)).max() < 6.5 / 4000**0.5 * 2**0.5
        assert np.corrcoef(log_density, -(white**2).sum(axis=0))[0, 1] > 0.995


def test_a_model_that_only_looks_sparse_is_declined():
    @hp.model(skill=hp.Normal(0, 1, dims="player"), tie=hp.Normal(0, 1))
    def chained(games, skill, tie):
        x = skill.cumsum()[games.white] - skill[games.black]
        return x, tie, -x

    assert sparse_mode(density_of(chained, simulated(110, 300, lambda player, years: player))) is None


@pytest.fixture(scope="module")
def careers():
    def elo(player, years):
        return np.where(player == 0, 100 * (years - 2), 30 * (player - 4))

    return simulated(8, 2500, elo), elo


def test_ratings_are_in_elo_points_and_follow_a_rise(careers):
    games, elo = careers
    ratings = hp.ratings(games, priors={"strength": "RandomWalk(1, 0.4)"}, draws=100)
    history = ratings.history
    assert len(history) == len(
        {pair for side in ("white", "black") for pair in zip(games[side], games["date"], strict=True)}
    )
    truth = elo(history["player"].str[1:].astype(int), (history["date"] - pd.Timestamp("2016-01-01")).dt.days / 365)
    assert np.polyfit(truth, history["strength"], 1)[0] == pytest.approx(1, abs=0.15)
    assert (abs(history["strength"] - truth) < 2 * history["sd"]).mean() > 0.9
    assert ratings.table.index[0] == "P000"


def test_time_away_widens_todays_interval(careers, cli, tmp_path):
    games = careers[0].head(400)
    games = games[(games[["white", "black"]] != "P003").all(axis=1) | (games.index < 150)]
    pd.concat([games, careers[0].tail(60).query("white != 'P003' and black != 'P003'")]).to_csv(tmp_path / "games.csv")
    found = cli("ratings", tmp_path / "games.csv", "--json", "--out", tmp_path / "history.png").json
    today = next(row for row in found["table"] if row["player"] == "P003")
    then = [row for row in found["history"] if row["player"] == "P003"][-1]
    assert today["last_played"] == then["date"] < "2017" and today["sd"] > 1.1 * then["sd"]
    assert "Last played" in cli("ratings", tmp_path / "games.csv", "--player", "P003").out


def test_ratings_take_any_model_with_a_strength(careers):
    table = hp.ratings(careers[0].query("white != 'P000' and black != 'P000'"), "pooled", draws=50).table
    assert table["strength"].sort_index().to_numpy() == pytest.approx(30 * np.arange(-3, 4), abs=35)
    with pytest.raises(hp.InputError, match="davidson has none"):
        hp.ratings(careers[0], "davidson")


@pytest.mark.long
def test_laplace_agrees_with_nuts_past_the_dense_limit(careers):
    games = hp.load(careers[0], event="*")
    exact, rough = (hp.fit("through-time", games, method=method, draws=300) for method in ("nuts", "laplace"))
    assert exact.diagnostics["route"] == "native" and len(exact.table) > 4000
    assert (abs(rough.table["mean"] - exact.table["mean"]) < 0.25 * exact.table["sd"]).all()
    assert rough.table["sd"].to_numpy() == pytest.approx(exact.table["sd"].to_numpy(), rel=0.2)


def test_a_wide_field_is_not_shrunk_to_the_elites_width():
    ratings = hp.ratings(simulated(30, 600, lambda player, years: 25 * (player - 14.5)), draws=50)
    table, truth = ratings.table.sort_index(), 25 * (np.arange(30) - 14.5)
    assert np.polyfit(truth, table["strength"], 1)[0] == pytest.approx(0.95, abs=0.15)
    assert ((table["lower_95"] < truth) & (truth < table["upper_95"])).mean() > 0.8
    assert "further apart" in ratings.notices[-1]


def test_games_of_several_years_need_no_names_of_events():
    games = simulated(4, 200, lambda player, years: 0 * years).assign(round=np.arange(200) % 5 + 1)
    assert len(hp.fit("through-time", games, method="map").games) == 200


@pytest.mark.parametrize("date", ["01/02/2020", "2020.01.??", "2020", "2020-02-30"])
def test_a_date_that_is_no_single_day_is_not_taken_for_the_last(small, date):
    with pytest.raises(hp.InputError, match="no single day"):
        small.predict(pd.DataFrame({"date": [date], "white": "A", "black": "B"}), new_players=True)
