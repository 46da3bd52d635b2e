"""What is printed by default: the answer, on one screen of 80 columns."""

import re
import sys

import pytest
from making import event, long_but_for, simulated_swiss
from pages import uncertain_chances

import halfpoint as hp
from halfpoint.cli.registry import COMMANDS
from halfpoint.display.columns import width_of
from halfpoint.display.document import Table
from halfpoint.display.terminal import Screen, as_text
from halfpoint.publish.files import printout

ROUND_9, QUICK = "candidates-2022 --after-round 9", "--method map --sims 500"
LINES = [
    f"forecast {ROUND_9}",
    f"standings {ROUND_9}",
    f"fit {ROUND_9}",
    f"check {ROUND_9}",
    f"tournaments {ROUND_9} --sims 500",
    f"timeline candidates-2022 {QUICK}",
    f"sensitivity {ROUND_9} {QUICK}",
    f"backtest candidates-2022 {QUICK}",
    "compare candidates-2022 --method map --splits 2",
    "simulate candidates-2022",
]


@pytest.fixture(autouse=True)
def _narrow(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


@pytest.mark.parametrize("line", long_but_for(LINES[:5], LINES))
def test_a_known_event_has_one_screen_and_no_notice_and_all_has_the_rest(cli, line):
    brief, whole = cli(*line.split()), cli(*line.split(), "--all")
    assert len(brief.out.splitlines()) <= 25 and "Notice" not in brief.err
    assert max(map(len, (brief.out + whole.out).splitlines())) <= 80
    assert "Record:" in whole.out and not re.search("Record:|Priors of|pymc", brief.out)


def test_routine_remarks_stay_in_all_in_json_and_in_files(cli, tmp_path):
    asked = ["forecast", *ROUND_9.split(), "--sims", 500]
    cli(*asked, "--out", tmp_path / "odds.md")
    places = (
        cli(*asked, "--all").err,
        " ".join(cli(*asked, "--json").json["notices"]),
        (tmp_path / "odds.md").read_text(),
    )
    assert all("Careers were found" in each for each in places)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_its_help(cli, name):
    ran = cli(name, "--help")
    assert ran.code == 0 and "--json" in ran.out


def test_a_large_field_fits_one_screen():
    event, chances = simulated_swiss(40, played=8, rounds=10)
    for result in (hp.standings(event), hp.forecast(event, chances, sims=500, top=2)):
        lines = as_text(printout(result, False, 80), Screen()).splitlines()
        assert len(lines) <= 25 and max(map(len, lines)) <= 80 and result.table.index[0] in lines[4]


@pytest.mark.parametrize("name", ["Ann", "A name that goes on and on " * 5, "丁立人" * 20])
@pytest.mark.parametrize("columns", [3, 12, 40])
def test_no_table_is_too_wide_and_none_loses_a_figure(name, columns):
    figures = [[f"{row}{column:02}.5%" for column in range(columns)] for row in (1, 2)]
    table = Table(["Player", *(f"Column number {at}" for at in range(columns))], [[name, *own] for own in figures])
    text = as_text([table], Screen())
    assert max(map(width_of, text.splitlines())) <= 80
    assert sorted(re.findall(r"\d+\.5%", text)) == [*figures[0], *figures[1]]


def test_a_terminal_has_bars_and_colour_unless_it_is_told_not_to(cli, monkeypatch):
    asked = ["forecast", *ROUND_9.split(), "--sims", 500]
    assert not re.search("[█\x1b]", cli(*asked).out)
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda stream: True, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[32m+" in cli(*asked).out
    monkeypatch.setenv("NO_COLOR", "1")
    plain = cli(*asked).out
    assert "█" in plain and "\x1b" not in plain and max(map(len, plain.splitlines())) <= 80


def test_jupyter_has_the_answer_and_no_routine_remark(round_9, round_9_fit):
    forecast = hp.forecast(round_9, round_9_fit, sims=500)
    assert f"{forecast.table['p_win'].iloc[0]:.1%}" in forecast._repr_html_() and len(repr(forecast).splitlines()) <= 25
    for result in (forecast, hp.standings(round_9)):
        assert result.notices and not any(notice in repr(result) + result._repr_html_() for notice in result.notices)


def test_any_result_shows_in_python_what_its_command_prints(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    *printed, _ = cli("match", "--win", 0.2, "--loss", 0.15, "--games", 12).out.splitlines()
    *shown, _ = repr(match := hp.match(0.2, 0.15, 12)).splitlines()
    assert shown == printed and "0.5198</td>" in match._repr_html_()


@pytest.mark.parametrize(
    ("is_listed", "pair", "cause"), [(True, "A beats B", "in round 1, 1-0"), (False, "A beats C", "add the game")]
)
def test_a_what_if_about_no_game_to_come_says_why(is_listed, pair, cause):
    games = event(
        "1 A B 1-0; 1 C D 1/2; 1 E F 0-1" + "; 2 F A *; 2 B C *; 2 D E *" * is_listed, format="swiss", rounds=3
    )
    with pytest.raises(hp.InputError, match=cause):
        hp.forecast(games, "base-rate", assume=pair, sims=10)


def test_a_round_that_the_file_lacks_is_marked():
    played = "1 A D 1-0; 1 B C 1/2; 2 D C 0-1; 2 A B 1/2"
    for rounds, is_marked in ((played, True), (f"{played}; 3 B D *; 3 C A *", False)):
        games = event(rounds, format="double-round-robin")
        assert ("not in the file" in repr(hp.forecast(games, uncertain_chances("ABCD"), sims=2000))) == is_marked
