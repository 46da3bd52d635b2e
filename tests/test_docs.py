"""The docs' examples run as written, offline, and print what they show. `make docs` runs the lessons."""

import re
import shlex
import tomllib
from pathlib import Path

import matplotlib
import nbformat
import pytest

import halfpoint as hp

ROOT = Path(__file__).parents[1]
GENERATED = ("commands.md", "python.md")
PAGES = [*sorted(ROOT.glob("*.md")), *(page for page in sorted(ROOT.glob("docs/*.md")) if page.name not in GENERATED)]
FIGURE = re.compile(r"[<>]?([-+]?\d[\d,]*\.?\d*)")
CHANGE = re.compile(r"(?<=%) +[-+]\d+(?= )")
ESS = re.compile(r"(?<=%) +\d[\d,]{2,}$")
matplotlib.use("agg")


def taken_out(column, line):
    """A column's figure, which is 0 where the cell is blank, and the rest of the line."""
    found = column.search(line)
    return (float(found[0].replace(",", "")) if found else 0), column.sub("", line)


def agrees(shown, printed):
    """In their words; and in their figures, but for another machine's Monte Carlo error.

    Between seeds a Change has an sd of up to 0.4, and an ESS of 6%. Each may be off by about four sds of a difference.
    """
    for column, tolerance in ((CHANGE, {"abs": 2}), (ESS, {"rel": 1 / 3})):
        (said, shown), (got, printed) = taken_out(column, shown), taken_out(column, printed)
        if said != pytest.approx(got, **tolerance):
            return False
    shown, printed = (re.sub(r"^[- ]+$", "", line) for line in (shown, printed))
    if FIGURE.sub("#", shown).split() != FIGURE.sub("#", printed).split():
        return False
    figures = ([float(each.replace(",", "")) for each in FIGURE.findall(line)] for line in (shown, printed))
    return next(figures) == pytest.approx(next(figures), abs=1.01, rel=0.02)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_resolve(page, cli, tmp_path, monkeypatch):
    """A `console` block is run if it shows output, from games that are built in or saved on the same page."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    text, space = page.read_text(), {}
    for target in re.findall(r"\]\(([^)#:]+)[)#]", text):
        assert (page.parent / target).exists(), target

    def run(line):
        ran = cli(*shlex.split(line, comments=True)[1:])
        assert ran.code == 0, f"{line}\n{ran.err}"
        return ran.out.splitlines()

    for file, language, code in re.findall(r"(?:as `(\S+)`:\n\n)?```(\w+)\n(.*?)```", text, re.DOTALL):
        lines = code.replace("\\\n", "").splitlines()
        if file:
            Path(Path(file).name).write_text(code)
        elif language == "python":
            exec(code, space)
        elif language == "sh":
            for line in (line for line in lines if line.startswith("halfpoint ")):
                run(line)
        elif language == "console" and (shown := [line for line in lines if line.strip(".") and line[0] != "$"]):
            is_at_hand = (source := lines[0].split()[3]) == "candidates-2022" or Path(source).exists()
            printed = run(lines[0].removeprefix("$ ")) if is_at_hand else shown
            assert [line for line in shown if not any(agrees(line, each) for each in printed)] == [], printed


def test_a_stale_figure_is_noticed():
    assert agrees("Ding  90.1%  +10  6.5", "Ding 89.9% +10 6.5") and not agrees("Ding 90.1% +10", "Ding 90.1% +7")
    assert agrees("Di 0.4% -2 0", "Di 0.4% -1 0") and not agrees("Di 0.4% -3 0", "Di 0.4% 0")
    assert agrees("wide 95.4% 8,109", "wide 95.1% 7,381") and not agrees("wide 95.4% 8,109", "wide 95.4% 4,000")
    assert not agrees("wide 95.4% 8,109", "wide 90.0% 8,109")


def test_the_gallery_is_what_the_declarations_make_now():
    import gallery

    kept = {page.name: page.read_text() for page in (ROOT / "docs/models").iterdir()}
    assert kept == gallery.pages(), "run python scripts/gallery.py"


def test_the_readme_shows_a_model_as_it_is():
    shown = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    assert set(shown.splitlines()) <= set((ROOT / "models/candidates.py").read_text().splitlines())


def test_the_reference_is_what_the_help_and_the_docstrings_make_now():
    import reference

    pages = reference.pages()
    assert {name: (ROOT / "docs" / name).read_text() for name in GENERATED} == pages, "run python scripts/reference.py"
    assert [name for name in hp.__all__ if not re.search(rf"(# |Class |`){name}\b", pages["python.md"])] == []


def test_the_citation_and_the_changelog_have_this_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text()
    assert f"\n## {version}\n" in (ROOT / "CHANGELOG.md").read_text()


@pytest.mark.parametrize("lesson", sorted(ROOT.glob("examples/*.ipynb")), ids=lambda lesson: lesson.stem)
def test_a_lesson_has_aims_a_time_exercises_and_solutions_and_no_output(lesson):
    cells, solutions = (nbformat.read(each, 4).cells for each in (lesson, lesson.parent / "solutions" / lesson.name))
    assert "**Aims.**" in cells[0].source and "**Time.**" in cells[0].source
    assert len(re.findall(r"^\d\. ", cells[-1].source.partition("## Exercises")[2], re.MULTILINE)) in (2, 3)
    assert not any(cell.get("outputs") for cell in (*cells, *solutions))
