"""The decorator that declares a model."""

import inspect
from collections.abc import Callable
from typing import Any

from halfpoint.data.reading.headers import standard_name
from halfpoint.models.building.model import Model
from halfpoint.models.priors.axes import AXES, as_text, own_axes
from halfpoint.models.priors.checks import check_names, checked_prior
from halfpoint.models.priors.families import Prior
from halfpoint.models.priors.following import checked_follows
from halfpoint.system.errors import InputError, listing

type Games = Any  # `games.NAME` is a column, as a symbolic vector with an entry for each game
type Tensor = Any  # a symbolic array, with NumPy's operators and indexing


def model(
    *,
    name: str | None = None,
    players: int | None = None,
    coords: Any = None,
    follows: Any = None,
    estimates: Any = None,
    known_ahead: Any = None,
    **priors: Prior,
) -> Callable[[Callable[..., Any]], Model]:
    """Declare a model: give any named priors, above a function of `games` and those parameters.

    The function runs inside the `pm.Model`, so it may declare more variables with PyMC. It returns the log-weights
    of a White win, a draw and a Black win, either as three values or as an array with three columns.

    Parameters
    ----------
    name : by default the function's, with hyphens for underscores.
    players : the only number of players for which the model makes sense, if there is one.
    coords : axes of the model's own, each with a length or its labels, such as `{"knot": 6}`.
    follows : the priors that follow an event's speed and its players' careers, such as `["draws", "style"]`; or for
        priors with names of their own, `{"tie": "draws"}`. Each is declared as it is for classical games.
    estimates : whose estimates those follow: `"davidson"`, or `"ordered"` for an ordered logit's.
    known_ahead : columns of your own that are known before a game is played, such as `["rest_days"]`. One name serves
        for both `white_NAME` and `black_NAME`.
    """
    settings = {"coords": coords, "follows": follows, "estimates": estimates, "known_ahead": known_ahead}
    # A parameter may happen to have one of these names.
    priors |= {key: value for key, value in settings.items() if isinstance(value, Prior)}
    coords, follows, estimates, known_ahead = (None if key in priors else value for key, value in settings.items())
    axes = own_axes({} if coords is None else coords)
    ahead = tuple(map(standard_name, [known_ahead] if isinstance(known_ahead, str) else known_ahead or ()))

    def declare(function: Callable[..., Any]) -> Model:
        taken = list(inspect.signature(function).parameters)[1:]
        gathers = inspect.getfullargspec(function).varkw
        if set(taken) - {gathers} - set(priors) or (not gathers and set(priors) - set(taken)):
            raise InputError(
                f"{function.__name__} must take `games` and then one argument for each prior "
                f"({listing(priors)}), but it takes: {listing(taken) or 'none'}."
            )
        checked = {key: checked_prior(key, prior, {**AXES, **as_text(axes)}) for key, prior in priors.items()}
        check_names(checked, axes)
        following = checked_follows(() if follows is None else follows, estimates or "davidson", checked)
        own_name = name or function.__name__.replace("_", "-")
        return Model(own_name, checked, function, players, axes, follows=following, known_ahead=ahead)

    return declare
