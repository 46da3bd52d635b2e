"""What an install brings, and what tools make of it."""

import ast
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from hatchling.build import build_wheel

ROOT = Path(__file__).parents[1]
SOURCE = ("src", "data", "inference", "models")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def source_files(pattern):
    return [file for top in SOURCE for file in (ROOT / top).rglob(pattern) if "__pycache__" not in file.parts]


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
    modules = {name.partition(".")[0] for file in source_files("*.py") for name in imports_in(file)}
    owners = packages_distributions()
    needed = {owners[name][0].lower().replace("_", "-") for name in modules - sys.stdlib_module_names - {"halfpoint"}}
    assert "pymc" in needed
    assert needed - declared == set()


def test_every_nutpie_that_pip_may_install_takes_the_quick_route():
    from halfpoint.inference.backends.native.nutpie_core import TESTED

    assert [need for need in PROJECT["dependencies"] if need.startswith("nutpie")] == [f"nutpie=={TESTED[0]}"]


@pytest.mark.parametrize("has_links", [True, False], ids=["links", "plain files, as on Windows"])
def test_a_wheel_has_every_file_once_even_in_a_new_folder(tmp_path, monkeypatch, has_links):
    for name in SOURCE:
        shutil.copytree(ROOT / name, tmp_path / name, symlinks=True)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, tmp_path)
    for link in [] if has_links else [tmp_path / "src/halfpoint" / name for name in SOURCE[1:]]:
        link.unlink()
        link.write_text(f"../../{link.name}")
    (tmp_path / "data/new").mkdir()
    (tmp_path / "data/new/__init__.py").touch()
    monkeypatch.chdir(tmp_path)
    packed = [name for name in zipfile.ZipFile(build_wheel(".")).namelist() if ".dist-info/" not in name]
    own = [file.relative_to(ROOT).as_posix() for file in source_files("*.*")] + ["data/new/__init__.py"]
    assert sorted(packed) == sorted(f"halfpoint/{name.removeprefix('src/halfpoint/')}" for name in own)


def test_a_type_checker_knows_the_public_names(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import halfpoint as hp\n"
        "fit = hp.fit('davidson', hp.load('candidates-2022').after_round(9))\n"
        "reveal_type((fit, hp.forecast('games.pgn', fit), hp.models('davidson'), hp.Normal(0, 1)))\n"
        "hp.fit('davidson', 'games.pgn', metod='map')\n"
        "hp.forcast\n"
    )
    slow = "numpy pandas xarray matplotlib pymc pytensor arviz arviz_stats nutpie numba distributed rich typer httpx"
    modules = ",".join(f"{name}.*" for name in slow.split())  # which would take half a minute to read
    (tmp_path / "mypy.ini").write_text(f"[mypy]\n[mypy-{modules}]\nfollow_imports = skip\nfollow_imports_for_stubs = 1")
    checked = subprocess.run([sys.executable, "-m", "mypy", "mine.py"], cwd=tmp_path, capture_output=True, text=True)
    types, *errors = (line for line in checked.stdout.splitlines() if re.search("Revealed|error:", line))
    assert re.findall(r"halfpoint[\w.]*\.(\w+)", types) == ["Fit", "Forecast", "Model", "Prior"]
    assert [re.findall(r'"(\w+)"', error)[0] for error in errors] == ["metod", "forcast"]
