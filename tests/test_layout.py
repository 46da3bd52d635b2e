"""What docs/architecture.md says of the tree is so."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from making import KnownOdds, event, simulate, within_sampling_error

import halfpoint as hp
from halfpoint.cli.options import method_help
from halfpoint.data.formats import table as data_formats
from halfpoint.data.formats.format import Format
from halfpoint.data.games import with_pending
from halfpoint.inference.methods.table import METHODS
from halfpoint.tournament.formats import table as tournament_formats

ROOT = Path(__file__).parents[1]


def test_every_layer_has_its_line_and_its_tests():
    layers = {file.parent.name for file in (ROOT / "src/halfpoint").glob("*/__init__.py")}
    assert set(re.findall(r"(?m)^\| `(\w+)/` \|", (ROOT / "docs/architecture.md").read_text())) == layers
    assert {file.relative_to(ROOT).parts[1] for file in ROOT.glob("tests/*/**/test_*.py")} == layers | {"releases"}


def test_a_forecast_imports_no_reader_format_method_or_view_that_it_does_not_use():
    script = "import sys, halfpoint as hp; hp.forecast(hp.load('candidates-2022').after_round(13)); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    unused = r"halfpoint.*\.(pgn|trf|tables|swiss|knockout|metropolis|advi|(?<!shared\.)view|page)\b"
    assert [name for name in loaded if re.match(unused, name)] == []


def test_a_new_format_is_two_records_and_a_line_in_each_table(monkeypatch):
    def complete(as_read, games):
        """In a gauntlet, the first player meets each of the others."""
        champion, *others = as_read.roster
        met = set(games["black"])
        return as_read.roster, with_pending(
            games, [(at, champion, name, True) for at, name in enumerate(others, 1) if name not in met]
        )

    monkeypatch.setattr(data_formats, "GAUNTLET", Format(complete=complete), raising=False)
    monkeypatch.setitem(data_formats.FORMATS.homes, "gauntlet", f"{data_formats.__name__}:GAUNTLET")
    homes = tournament_formats.FORMATS.homes
    monkeypatch.setitem(homes, "gauntlet", homes["round-robin"])  # which plays any fixed pairings
    gauntlet = event("1 A B 1/2; 2 A C *", rules={"format": "gauntlet"})
    assert hp.standings(gauntlet.after_round(1)).to_dict()["format"] == "gauntlet"
    odds = simulate(gauntlet, KnownOdds.constant("ABC", [0.5, 0.3, 0.2]), 20_000).table["p_win"]
    assert within_sampling_error(odds[["A", "C"]], [0.8, 0.2], 20_000)
    with pytest.raises(hp.InputError, match=r"Choose from: .*gauntlet"):
        event("1 A B 1/2", format="ladder")


def test_the_help_and_the_docs_name_every_method():
    for text in (method_help("nuts"), (ROOT / "docs/commands.md").read_text()):
        assert [name for name in METHODS if name not in text] == []
