"""`halfpoint.fit`."""

from collections.abc import Mapping
from typing import Any

from halfpoint.data.load import as_event
from halfpoint.inference import runner
from halfpoint.inference.fit import Fit
from halfpoint.models import Model
from halfpoint.models.priors import Prior
from halfpoint.models.registry import find

type Priors = Mapping[str, Prior | str] | None


def fit(
    model: Model | str,
    games: Any,
    *,
    method: str = "nuts",
    priors: Priors = None,
    draws: int = runner.DRAWS,
    seed: int = runner.SEED,
    log_likelihood: bool = False,
    log_prior: bool = False,
) -> Fit:
    """Fit a model to the games that were played. With none, the result is the prior.

    Parameters
    ----------
    model : a built-in name, `"FILE.py:NAME"`, or a `Model`.
    games : an `Event`, or anything that `load` takes.
    method : `"nuts"`, `"metropolis"` or `"map"`.
    priors : replacements by name, such as `{"strength": "Normal(0, 0.2)"}`.
    draws : the number in each of four chains.
    log_likelihood, log_prior : add that group to `idata`.
    """
    fitted = runner.run(find(model).with_priors(priors), as_event(games), method, draws, seed)
    if log_likelihood:
        fitted = fitted.with_log_likelihood()
    return runner.warn(fitted.with_log_prior() if log_prior else fitted)
