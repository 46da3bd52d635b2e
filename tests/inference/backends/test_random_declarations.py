"""The translator and the machine code against PyMC, with no check to step in.

`pytest tests/inference/backends/test_random_declarations.py --declarations 1000` runs it at length.
"""

from contextlib import suppress

import numpy as np
from declarations import random_model
from making import long_but_for
from pytensor.compile import Mode

import halfpoint as hp
from halfpoint.data.games import outcomes, played
from halfpoint.inference.backends import agreement
from halfpoint.inference.backends.native.machine_code import machine_code
from halfpoint.inference.backends.native.player import player
from halfpoint.inference.backends.native.unroll import Declined
from halfpoint.inference.backends.numpy.translate import translated
from halfpoint.inference.backends.pytensor import Graphs
from halfpoint.inference.density import Density
from halfpoint.models.building.bound_model import bind

AS_WRITTEN = Mode("py", None)


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", long_but_for(range(3), range(metafunc.config.getoption("--declarations"))))


def close(found, expected):
    return np.allclose(found, expected, rtol=1e-5, atol=1e-5)


def test_numpy_and_machine_code_give_what_pymc_gives(seed):
    model, event = random_model(seed), hp.load("candidates-2022")
    bound, games = bind(model, event), played(event.games)
    built, program = model.to_pymc(event), translated(Graphs(bound, jacobian=True))
    assert program.is_source, program.declined
    density = Density(bound, program, bound.columns(games), outcomes(games))
    points = np.random.default_rng(seed).normal(0, 0.5, (density.size, 3))

    outputs = [built.logp(), built.dlogp(), *built.replace_rvs_by_values([built["observed"].owner.inputs[-1]])]
    by_pymc = built.compile_fn(
        outputs, inputs=built.value_vars, mode=AS_WRITTEN, point_fn=False, on_unused_input="ignore"
    )
    each = [by_pymc(*(part[..., at] for part in density.split(points))) for at in range(3)]
    logp, gradient, chances = (np.stack(values, axis=-1) for values in zip(*each, strict=True))

    values = list(density.constrain(points).values())
    case = agreement.Case(bound.settings, density.columns, density.games, values)
    assert close(np.exp(case.log_chances(program.log_chances)), chances)
    assert close(density.logp(points), logp)
    assert close(density.gradient(points), gradient)
    code = machine_code(density, np.zeros(density.size), np.ones(density.size))
    for at, point in enumerate(points.T):
        assert close(np.append(*code(point)), np.append(logp[at], gradient[:, at]))

    root = np.tri(density.size)
    with suppress(Declined):
        code = player(density, np.zeros(density.size), root)
        for at, point in enumerate(np.linalg.solve(root, points).T):
            assert close(np.append(*code(point)), np.append(logp[at], gradient[:, at] @ root))

    if apart := program.log_chances_apart:  # here each draw has the same games, in an order of its own
        order = np.random.default_rng(seed).permuted(np.indices((density.games, 3))[0], axis=0)
        given = [*values, *(density.columns[name][order] for name in bound.structure.needs)]
        (log_chances,) = apart.bind({**bound.settings, "game": density.games}, given)(*given)
        assert close(np.exp(log_chances), np.take_along_axis(chances, order[:, None], axis=0))
