"""What MkDocs does beyond docs/: it runs the lessons, shows the source files that pages link to, and typesets maths."""

import html
import os
import posixpath
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nbformat
from latex2mathml.converter import convert
from mkdocs.structure.files import File, Files
from nbclient import NotebookClient
from nbconvert import MarkdownExporter
from nbformat.v4 import new_code_cell, new_notebook

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples"
LINK = re.compile(r"(?<=\]\()(?!\w+:)[^)#]+(?=[)#])")
LANGUAGES = {".py": "python", ".toml": "toml"}


def lessons() -> list[Path]:
    return sorted(EXAMPLES.glob("*.ipynb"), key=lambda path: int(path.name.partition("-")[0]))


def page_of(file: Path) -> str:
    """Where a file from outside docs/ is published."""
    if file.suffix == ".ipynb":
        return f"lessons/{file.relative_to(EXAMPLES).with_suffix('.md').as_posix()}"
    return f"source/{file.relative_to(ROOT).as_posix().replace('.', '-')}.md"


def on_config(config: Any) -> None:
    section = next(each for each in config.nav if "Lessons" in each)
    section["Lessons"] = list(map(page_of, lessons()))


def on_files(files: Files, config: Any) -> None:
    def publish(uri: str, content: str | bytes) -> None:
        files.append(File.generated(config, uri, content=content))

    linked = {
        target for page in files.documentation_pages() for target in _outside_links(page.src_uri, page.content_string)
    }
    for file in sorted(target for target in linked if target.suffix in LANGUAGES):
        code = file.read_text("utf-8")
        publish(page_of(file), f"# {file.relative_to(ROOT).as_posix()}\n\n```{LANGUAGES[file.suffix]}\n{code}```\n")

    paths = [*lessons(), *(EXAMPLES / "solutions" / lesson.name for lesson in lessons())]
    notebooks = [nbformat.read(path, 4) for path in paths]
    kernels = min(os.cpu_count() or 1, 4)
    with ThreadPoolExecutor(kernels) as pool:
        list(pool.map(_run_in_turn, (notebooks[first::kernels] for first in range(kernels))))
    for path, notebook in zip(paths, notebooks, strict=True):
        text, resources = MarkdownExporter().from_notebook_node(notebook, {"unique_key": path.stem})
        text = text.replace('<table border="1" class="dataframe">', "<table>")  # the theme styles only plain tables
        publish(page_of(path), text.replace(".ipynb)", ".md)"))
        for name, picture in resources["outputs"].items():
            publish(posixpath.join(posixpath.dirname(page_of(path)), name), picture)


def _run_in_turn(notebooks: list[nbformat.NotebookNode]) -> None:
    """Fill in their outputs, but for progress on standard error. They share a kernel, but no names."""
    together = new_notebook(metadata=notebooks[0].metadata)
    together.cells = [cell for notebook in notebooks for cell in (new_code_cell("%reset -f"), *notebook.cells)]
    with tempfile.TemporaryDirectory() as scratch:
        NotebookClient(together, resources={"metadata": {"path": scratch}}).execute()
    for cell in (cell for cell in together.cells if cell.cell_type == "code"):
        cell.outputs = [each for each in cell.outputs if each.get("name") != "stderr"]


def _outside(page: str, target: str) -> Path | None:
    file = (ROOT / "docs" / page).parent.joinpath(target).resolve()
    return None if file.is_relative_to(ROOT / "docs") or not file.is_file() else file


def _outside_links(page: str, markdown: str) -> list[Path]:
    return [file for target in LINK.findall(markdown) if (file := _outside(page, target))]


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    def published(found: re.Match[str]) -> str:
        file = _outside(page.file.src_uri, found[0])
        return posixpath.relpath(page_of(file), posixpath.dirname(page.file.src_uri) or ".") if file else found[0]

    return LINK.sub(published, markdown)


def on_page_content(content: str, **_: Any) -> str:
    """As MathML, which a browser draws with no script and no network."""

    def typeset(found: re.Match[str]) -> str:
        return convert(html.unescape(found[2]), display="block" if found[1] == "div" else "inline")

    return re.sub(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', typeset, content, flags=re.DOTALL)
