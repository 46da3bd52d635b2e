"""A static site, built night after night."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from making import all_play_all
from pages import check_structure, check_words

import halfpoint as hp

NAMES = ["<i>Ann</i>", "Bob", "Cy", "Di"]
RESULTS = ["1-0", "1/2", "0-1", "1/2", "1/2", "1/2", "1/2", "1-0"]


def tonight(folder, name, played, date="2026-01-17"):
    games = all_play_all(NAMES, RESULTS[:played], cycles=2).assign(date=date, white_elo=2700, black_elo=2700)
    games.to_csv(folder / f"{name}.csv", index=False)
    (folder / f"{name}.toml").write_text(f'name = "{name} <b>"\ngames = "{name}.csv"')


@pytest.fixture
def file(tmp_path):
    for name in ("cup", "open"):
        tonight(tmp_path, name, 0)
    settings = 'title = "The <desk>"\nmethod = "map"\nsims = 500\n'
    (tmp_path / "site.toml").write_text(settings + 'events = ["cup.toml"]\n[[event]]\nfile = "open.toml"\ntop = 2')
    return tmp_path / "site.toml"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_only_what_changed_is_done_again_and_the_record_has_what_was_published(file, tmp_path, visit):
    out = tmp_path / "out"
    assert hp.site(file, out).table["state"].tolist() == ["built", "built"]
    first = contents(out)
    for played in (2, 4, 6):
        tonight(tmp_path, "cup", played)
        assert hp.site(file, out).table["state"].tolist() == ["built", "unchanged"]
    assert all(contents(out)[name] == first[name] for name in ("open.html", "ledgers/open.csv"))

    page = visit(out / "index.html", 390)
    assert page.inner_text("h1") == "The <desk>" and page.locator("article h2").all_inner_texts() == [
        "cup <b>",
        "open <b>",
    ]
    favourites = page.locator("article").first.locator(".name, .chance").all_inner_texts()
    check_structure(page)
    page.click("text=cup <b>")
    assert page.locator("#odds").locator(".name, .chance").all_inner_texts()[:6] == favourites
    assert "published at the time" in page.inner_text("#timeline") and "afterwards" not in page.inner_text("#said")
    page.click("text=All events")
    page.click("text=Our record")
    assert "before 6 games" in page.inner_text("main") and "(4 of 6)" in page.inner_text("main")
    assert page.locator("img").count() == 1
    check_words(page)

    tonight(tmp_path, "cup", 0, "2027-01-17")
    hp.site(file, out)
    assert "before 6 games" in (out / "record.html").read_text()


@pytest.mark.long
def test_another_process_in_another_place_finds_nothing_changed(file, tmp_path):
    hp.site(file, tmp_path / "out")
    before, moved = contents(tmp_path / "out"), shutil.copytree(tmp_path, tmp_path.with_name(f"{tmp_path.name}-moved"))
    command = [sys.executable, "-m", "halfpoint", "site", "site.toml", "--out", "out", "--json"]
    ran = subprocess.run(command, cwd=moved, capture_output=True, check=True, env=os.environ | {"PYTHONHASHSEED": "7"})
    assert {event["state"] for event in json.loads(ran.stdout)["events"]} == {"unchanged"}
    assert contents(moved / "out") == before


def test_an_event_that_fails_keeps_its_page_and_the_others_go_on(file, tmp_path, cli):
    out = tmp_path / "out"
    assert cli("site", file, "--out", out).code == 0
    before = contents(out)
    (tmp_path / "cup.csv").write_text("not found")
    tonight(tmp_path, "open", 2)
    ran = cli("site", file, "--out", out)
    assert ran.code == 1 and "cup keeps its last good page" in ran.err
    assert contents(out)["cup.html"] == before["cup.html"] and contents(out)["open.html"] != before["open.html"]
    assert "cup.html" in (out / "index.html").read_text()


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ('games = "cup.csv"', "must list its events"),
        ('events = ["cup.toml", "old/cup.toml"]', "cup.html twice"),
        ('events = ["index.toml"]', "index.html twice"),
        ('[[event]]\ntitle = "Cup"', "needs a file"),
        ('events = ["cup.toml"]\nmodle = "x"', "model"),
    ],
)
def test_a_faulty_site_file_is_refused_before_anything_is_written(file, tmp_path, text, why):
    file.write_text(text)
    with pytest.raises(hp.InputError, match=why):
        hp.site(file, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_someone_elses_index_is_not_replaced(file, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(hp.InputError, match="no site made it"):
        hp.site(file, tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"


def test_an_event_with_two_pages_is_in_the_record_once(file, tmp_path):
    file.write_text(file.read_text().replace('"open.toml"', '"cup.toml"\npage = "second"'))
    for played in (0, 2):
        tonight(tmp_path, "cup", played)
        assert not hp.site(file, tmp_path / "out").failed
    assert "before 2 games" in (tmp_path / "out/record.html").read_text()
