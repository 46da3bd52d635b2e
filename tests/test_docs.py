"""The docs' examples and the lessons run as written, offline. Blocks marked `console` are only shown."""

import re
import shlex
from pathlib import Path

import matplotlib
import nbformat
import pytest
from making import long_but_for
from nbclient import NotebookClient

import halfpoint as hp

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MANY_FITS = (
    "researcher",
    "teacher",
    "forecaster",
    "adding-a-model",
    "swiss-and-knockout",
    "other-tools",
    "careers",
    "ratings",
)
matplotlib.use("agg")


@pytest.mark.parametrize(
    "page", long_but_for([page for page in PAGES if page.stem not in MANY_FITS], PAGES), ids=lambda page: page.name
)
def test_examples_run_and_links_resolve(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, space = page.read_text(), {}
    for target in re.findall(r"\]\(([^)#:]+)[)#]", text):
        assert (page.parent / target).exists(), target
    for file, language, code in re.findall(r"(?:as `(\S+)`:\n\n)?```(\w+)\n(.*?)```", text, re.DOTALL):
        if file:
            Path(file).write_text(code)
        elif language == "python":
            exec(code, space)
        elif language == "sh":
            for line in code.replace("\\\n", "").splitlines():
                if line.startswith("halfpoint "):
                    ran = cli(*shlex.split(line, comments=True)[1:])
                    assert ran.code == 0, f"{line}\n{ran.err}"


def test_the_gallery_is_what_the_declarations_make_now():
    import gallery

    kept = {page.name: page.read_text() for page in (ROOT / "docs/models").iterdir()}
    assert kept == gallery.pages(), "run python scripts/gallery.py"


def test_the_readme_shows_a_model_as_it_is():
    shown = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    assert set(shown.splitlines()) <= set((ROOT / "models/candidates.py").read_text().splitlines())


def test_the_reference_names_every_command_flag_and_public_name(cli):
    from typer.main import get_command

    from halfpoint.cli.main import program

    commands, python = ((ROOT / "docs" / name).read_text() for name in ("commands.md", "python.md"))
    for name, command in get_command(program()).commands.items():
        flags = [flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")]
        assert [word for word in (f"`{name} ", *flags) if word not in commands] == []
    assert [name for name in hp.__all__ if f"`{name}" not in python] == []


@pytest.mark.long
@pytest.mark.parametrize("lesson", sorted(ROOT.glob("examples/*.ipynb")), ids=lambda lesson: lesson.stem)
def test_a_lesson_runs(lesson, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = NotebookClient(nbformat.read(lesson, 4), resources={"metadata": {"path": tmp_path}}).execute()
    assert any("image/png" in output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ()))
    assert re.search(r"## Exercises\n\n1\. .*\n2\. ", notebook.cells[-1].source)
