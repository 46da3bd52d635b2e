"""Bayesian models of chess results, and tournament forecasts from them.

import halfpoint as hp

event = hp.load("candidates-2022").after_round(9)
hp.forecast(event, hp.fit("candidates", event)).table
"""

import lazy_loader

# `__init__.pyi` lists the public names. Each is imported on first use, so that a command loads only what it needs.
_public_name, _, _names = lazy_loader.attach_stub(__name__, __file__)
__all__ = sorted([*_names, "models"])


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name == "models":  # a package that can be called
        return import_module("halfpoint.models")
    if name == "__version__":
        return import_module("importlib.metadata").version("halfpoint")
    return _public_name(name)


def __dir__() -> list[str]:
    return __all__
