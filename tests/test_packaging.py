"""Whatever the source imports, an install brings."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import halfpoint as hp

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]


def imports_in(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def test_every_import_is_a_declared_dependency():
    requirements = [
        *PROJECT["dependencies"],
        *(line for extra in PROJECT["optional-dependencies"].values() for line in extra),
    ]
    declared = {re.match(r"[\w-]+", line)[0] for line in requirements}
    modules = {name.partition(".")[0] for file in Path(hp.__file__).parent.rglob("*.py") for name in imports_in(file)}
    owners = packages_distributions()
    needed = {owners[name][0].lower().replace("_", "-") for name in modules - sys.stdlib_module_names - {"halfpoint"}}
    assert "pymc" in needed
    assert needed - declared == set()


def test_every_nutpie_that_pip_may_install_takes_the_quick_route():
    from halfpoint.inference.backends.native.nutpie_core import TESTED

    assert [need for need in PROJECT["dependencies"] if need.startswith("nutpie")] == [f"nutpie=={TESTED[0]}"]
