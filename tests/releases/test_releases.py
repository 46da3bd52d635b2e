"""Programs written against a release keep working, and what it saved still opens. `snapshot.py` records each."""

import json
from functools import cache

import pytest
import snapshot

import halfpoint as hp

pytestmark = pytest.mark.filterwarnings("ignore::halfpoint.FitWarning")


def promised(part):
    """Each release's folder, with each name and value that it recorded."""
    return [
        pytest.param(file.parent, name, value, id=f"{file.parent.name} {name}")
        for file in sorted(snapshot.HERE.glob(f"*/{part}.json"))
        for name, value in json.loads(file.read_text()).items()
    ]


@pytest.mark.parametrize(("release", "name", "then"), promised("fits"))
def test_a_saved_fit_opens_and_predicts_the_same(release, name, then, tmp_path):
    model, kind, _ = snapshot.FITS[name]
    opened = hp.load_fit(release / f"{name}.nc", model if name.startswith("own-") else None)
    opened.save(tmp_path / "again.nc")
    for fit in (opened, hp.load_fit(tmp_path / "again.nc", model)):
        now = snapshot.what_a_fit_says(fit, snapshot.games_of(kind)[1])
        assert now["about"] == then["about"]
        assert list(now["means"]) == list(then["means"])
        assert now["means"] == pytest.approx(then["means"], rel=1e-12)
        assert now["chances"] == pytest.approx(then["chances"], rel=1e-9)


@pytest.mark.parametrize(("release", "file", "then"), promised("events"))
def test_event_and_rules_files_mean_the_same(release, file, then):
    now = snapshot.what_an_event_says(file)
    assert (now["about"], now["games"]) == (then["about"], then["games"])
    assert now["standings"].items() >= then["standings"].items()


def test_python_names_and_arguments_only_grow():
    now = snapshot.python_names()
    for _, name, arguments in (case.values for case in promised("python")):
        assert name in now
        positional = [argument for argument in arguments if "POSITIONAL" in argument[1]]
        assert now[name][: len(positional)] == positional, name
        assert [argument for argument in arguments if argument not in now[name]] == [], name
        added = [argument for argument in now[name] if argument not in arguments]
        assert [word for word, kind, default in added if default is None and "VAR" not in kind] == [], name


def test_flags_only_grow():
    now, then = snapshot.flags(), {flag: kind for _, flag, kind in (case.values for case in promised("flags"))}
    may_now_repeat = {flag: [*now[flag][:2], now[flag][2] and kind[2]] for flag, kind in then.items() if flag in now}
    assert may_now_repeat == then
    commands = {flag.split()[0] for flag in then}
    assert [flag for flag in now.keys() - then if now[flag][0] and flag.split()[0] in commands] == []


@pytest.fixture(scope="module")
def output_of(tmp_path_factory):
    """Each command is run once for all the releases."""
    return cache(lambda command: snapshot.output_of(command, tmp_path_factory.mktemp("output")))


@pytest.mark.parametrize(("release", "command", "then"), promised("outputs"))
def test_json_keys_and_csv_columns_only_grow(release, command, then, output_of):
    printed, columns = output_of(command)
    assert set(then["keys"]) - snapshot.keys_of(printed) == set()
    had_a_record = then["columns"][-1:] == ["record"]  # which is promised to be the last
    kept = then["columns"][: -1 if had_a_record else None]
    assert columns[: len(kept)] == kept
    assert not had_a_record or columns[-1] == "record"
