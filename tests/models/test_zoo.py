"""What holds for every built-in model."""

import numpy as np
import pytensor
import pytest
from making import error_of_means, match_of
from pytensor.compile import Mode

import halfpoint as hp
from halfpoint.data.games import outcomes
from halfpoint.inference import prediction, runner
from halfpoint.inference.backends import routes
from halfpoint.inference.backends.programs import compiled_for
from halfpoint.inference.density import Density
from halfpoint.inference.settings import FitSettings
from halfpoint.models.building.bound_model import bind
from halfpoint.models.building.graph import coordinates


def games_for(model):
    if model.players == 2:
        return hp.load(match_of(10, 23, 3))
    if "eval" in model.needs:
        rng, games = np.random.default_rng(0), hp.load("lichess-simulated").games.head(200)
        boards = {
            "ply": rng.integers(1, 100, 200),
            "eval": rng.normal(size=200),
            "white_clock": 900,
            "black_clock": 600,
        }
        return hp.load(games.assign(**boards))
    if "white_appearance" in model.needs:
        games = hp.load("candidates-2022").games.head(36)
        return hp.load(games.assign(date=[f"2022-06-{16 + number}" for number in games["round"]]))
    if "white" in model.needs:
        return hp.load("candidates-2022").after_round(9)
    return hp.load(hp.load("lichess-simulated").games.head(1500))


@pytest.mark.filterwarnings("ignore:.*is a free scale")
@pytest.mark.parametrize("name", hp.models())
@pytest.mark.long
def test_the_methods_converge_by_default_and_agree(name):
    games = games_for(hp.models(name))
    fits = {method: hp.fit(name, games, method=method) for method in ("nuts", "metropolis", "map", "laplace")}
    nuts = fits["nuts"].table.dropna(subset="ess")
    for method, fit in fits.items():
        assert [each for each in fit.diagnostics["warnings"] if "is a free scale" not in each] == []
        assert fit.predict(games)[["p_white", "p_draw", "p_black"]].sum(axis=1).to_numpy() == pytest.approx(1)
        table = fit.table.loc[nuts.index]
        gap = abs(table["mean"] - nuts["mean"]) / nuts["sd"]
        if method == "metropolis":
            errors = np.hypot(error_of_means(fit), error_of_means(fits["nuts"]))[nuts.index]
            assert (gap * nuts["sd"] < 4.5 * errors).all()
            assert table["sd"].to_numpy() == pytest.approx(nuts["sd"].to_numpy(), rel=0.12)
        else:  # a mode is not a mean, but lies well inside the posterior
            assert gap.max() < (1 if fit.structure.scales and method == "map" else 0.6)


@pytest.mark.parametrize("name", hp.models())
def test_the_compiled_density_is_the_pymc_models(name):
    model = hp.models(name)
    event = games_for(model)
    bound = bind(model, event)
    games = bound.played(event)
    built, program = model.to_pymc(event), compiled_for(bound).quick
    assert program.is_source, "a built-in model should not need PyTensor's slow compiler"
    density = Density(bound, program, bound.columns(games), outcomes(games))
    coordinates.rescale_funnels(built, leave=())

    centre, width = density.guess
    vector = centre + 0.1 * width * np.random.default_rng(0).normal(size=density.size)
    point = {var.name: part[..., 0] for var, part in zip(built.value_vars, density.split(vector[:, None]), strict=True)}
    logp, gradient = density.at(vector)
    by_pymc = built.logp()
    outputs = [by_pymc, *pytensor.grad(by_pymc, built.value_vars)]
    expected, *slopes = pytensor.function(built.value_vars, outputs, Mode("py", None))(*point.values())
    assert logp == pytest.approx(expected)
    assert gradient == pytest.approx(np.concatenate(slopes, axis=None), rel=1e-5)


FAMILIES = "StudentT(4,0,1) HalfNormal(1) LogNormal(0,1) Exponential(2) Gamma(2,3) Uniform(-1,2) Beta(2,3) Fixed(0.1)"
OTHER_PRIORS = [
    ("davidson", dict(zip(hp.models("davidson").priors, FAMILIES.split(), strict=False))),
    ("candidates", {"strength": "Normal(0, HalfNormal(1))", "intercept": "Normal([0, 1, -1], tau=2)"}),
    ("base-rate", {"rates": "Fixed([0.3, 0.5, 0.2])"}),
]


@pytest.mark.parametrize(("name", "priors"), [("iid-match", None), ("pooled", None), ("ordered", None), *OTHER_PRIORS])
def test_the_zoo_passes_the_checks_that_a_users_model_gets(name, priors, monkeypatch, capsys):
    for module in (runner, prediction):
        monkeypatch.setattr(module, "in_zoo", lambda model: False)
    routes.announce_once.cache_clear()
    model = hp.models(name).with_priors(priors)
    games = games_for(model)
    for method in ("metropolis",) if priors else ("metropolis", "map"):
        fit = runner.run(model, games, FitSettings(method, draws=10))
        fit.with_log_prior()
        fit.predict(games)
        assert (fit.diagnostics["route"], "slow route" in capsys.readouterr().err) == ("numpy", False)


def test_iid_match_is_for_two_players(round_9):
    with pytest.raises(hp.InputError, match="2 players"):
        hp.fit("iid-match", round_9)
