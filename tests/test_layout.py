"""What docs/architecture.md says of the tree is so."""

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
    for text in (method_help("nuts"), hp.fit.__doc__, (ROOT / "docs/commands.md").read_text()):
        assert [name for name in METHODS if name not in text] == []
