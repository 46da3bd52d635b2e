"""The decorator that declares a model, and the names that its body uses."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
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


class _LazyModule:
    """A module that is imported on first use, so that merely importing a model costs nothing."""

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("__"):
            raise AttributeError(attribute)
        return getattr(import_module(self.__name__), attribute)


math = _LazyModule("pytensor.tensor")
pm = _LazyModule("pymc")


def model(
    *,
    name: str | None = None,
    players: int | None = None,
    coords: Mapping[str, int | Iterable[str | float]] | Prior | None = None,
    follows: Sequence[str] | Mapping[str, str] | Prior | None = None,
    estimates: str | Prior | None = None,
    known_ahead: str | Iterable[str] | Prior | None = None,
    extends: Model | Prior | None = None,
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
    extends : another model, whose named priors and all the above come with it. The function takes those priors as
        `**others`, and `other_model.log_weights(games, **others)` gives that model's log-weights.
    """
    options: dict[str, Any] = {"coords": coords, "follows": follows, "estimates": estimates, "known_ahead": known_ahead}
    options["extends"] = extends
    # A parameter may happen to have one of these names.
    priors |= {key: value for key, value in options.items() if isinstance(value, Prior)}
    options = {key: value for key, value in options.items() if key not in priors and value is not None}
    if not isinstance(base := options.get("extends"), Model | None):
        raise InputError(f"extends takes a model, such as hp.models('davidson'), not {base!r}.")
    axes, ahead = own_axes(options.get("coords", {})), options.get("known_ahead", ())
    columns_ahead = tuple(map(standard_name, [ahead] if isinstance(ahead, str) else ahead))

    def declare(function: Callable[..., Any]) -> Model:
        _check_arguments(function, {**(base.priors if base else {}), **priors})
        checked = {key: checked_prior(key, prior, {**AXES, **as_text(axes)}) for key, prior in priors.items()}
        check_names(checked, axes)
        following = checked_follows(options.get("follows", ()), options.get("estimates") or "davidson", checked)
        own_name = name or function.__name__.replace("_", "-")
        own = Model(own_name, checked, function, players, axes, follows=following, known_ahead=columns_ahead)
        return _extending(base, own) if base else own

    return declare


def _extending(base: Model, own: Model) -> Model:
    """A prior that is declared again is the new model's own."""
    inherited = {name: prior for name, prior in base.priors.items() if name not in own.priors}
    follows = {name: each for name, each in base.follows.items() if name in inherited and name not in base.chosen}
    return replace(
        own,
        priors={**own.priors, **inherited},
        players=own.players or base.players,
        coords={**base.coords, **own.coords},
        follows={**follows, **own.follows},
        known_ahead=(*base.known_ahead, *own.known_ahead),
    )


def _check_arguments(function: Callable[..., Any], priors: Mapping[str, Prior]) -> None:
    taken = list(inspect.signature(function).parameters)[1:]
    gathers = inspect.getfullargspec(function).varkw
    if set(taken) - {gathers} - set(priors) or (not gathers and set(priors) - set(taken)):
        raise InputError(
            f"{function.__name__} must take `games` and then one argument for each prior "
            f"({listing(priors)}), but it takes: {listing(taken) or 'none'}."
        )
