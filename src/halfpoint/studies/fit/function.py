"""`halfpoint.fit`."""

from halfpoint.data.load import Loadable
from halfpoint.inference import runner
from halfpoint.inference.fit import Fit
from halfpoint.inference.settings import DRAWS, SEED
from halfpoint.models import Model
from halfpoint.studies.shared.arguments import Priors, event_for, fit_settings, models_with


def fit(
    model: Model | str,
    games: Loadable,
    *,
    method: str = "nuts",
    priors: Priors = None,
    draws: int = DRAWS,
    seed: int = SEED,
    chains: int | None = None,
    tune: int | None = None,
    step: float | None = None,
    target_accept: float | None = None,
    log_likelihood: bool = False,
    log_prior: bool = False,
    predictive: bool = False,
) -> Fit:
    """Fit a model to the games that were played. With none, the result is the prior.

    Parameters
    ----------
    model : a built-in name, `"FILE.py:NAME"`, or a `Model`.
    games : an `Event`, or anything that `load` takes.
    method : `"nuts"`, `"metropolis"`, `"random-walk"`, `"map"`, `"laplace"` or `"advi"`.
    priors : replacements by name, such as `{"form": "Normal(0, 50)"}`, or by label, as `"form[Sindarov]"` or a
        Series; a TOML file of them; an earlier `Fit`, or its file; or a list of those, of which the later wins.
    draws : the number in each chain.
    chains, tune : for the three samplers, how many chains (4), and how many steps each takes first and throws away.
    step : the random walk's, which is otherwise tuned.
    target_accept : that of NUTS (0.8). A higher one takes smaller steps, and diverges less.
    log_likelihood, log_prior : add that group to `idata`.
    predictive : add the groups `prior`, `prior_predictive` and `posterior_predictive`.
    """
    (fitting,) = fit_settings(method, draws, seed, chains=chains, tune=tune, step=step, target_accept=target_accept)
    (chosen,) = models_with([model], priors)
    fitted = runner.run(chosen, event_for([chosen], games), fitting, cached=True)
    if log_likelihood:
        fitted = fitted.with_log_likelihood()
    if log_prior:
        fitted = fitted.with_log_prior()
    if predictive:
        fitted = fitted.with_predictive()
    return runner.warn(fitted)
