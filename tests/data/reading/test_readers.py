"""The tables of readers and of formats import only what a file needs."""

import re
import subprocess
import sys

import pandas as pd
from making import games, loaded

from halfpoint.data.reading import pgn, readers

SCRIPT = """
import sys, halfpoint as hp
for source in ("candidates-2022", sys.argv[1]):
    event = hp.load(source).after_round(2)
    event.games, event.ratings, event.careers, event.notices
print(*sys.modules)
"""
UNCALLED = r"trf|tables|sites|openpyxl|lxml|httpx|download|broadcast|event_file|swiss|absences|knockout|bracket"


def test_a_round_robin_in_pgn_imports_no_other_reader_or_format(tmp_path):
    (file := tmp_path / "games.pgn").write_text(games())
    modules = subprocess.run([sys.executable, "-c", SCRIPT, file], capture_output=True, text=True, check=True).stdout
    ours = re.findall(r"\b(?:halfpoint\.data\.\S+|openpyxl|lxml|httpx)", modules)
    assert "halfpoint.data.reading.pgn" in ours and not [name for name in ours if re.search(UNCALLED, name)]
    assert [name for name in ours if ".teams." in name] == ["halfpoint.data.formats.teams.recognise"]


def test_a_new_reader_is_a_function_and_a_line_in_the_table(tmp_path, monkeypatch):
    def read_ladder(chunks, label):
        rows = [line.split(" beat ") for line in "".join(chunks).splitlines()]
        return pd.DataFrame(rows, columns=["white", "black"]).assign(result="1-0", _file=label, _line=1)

    monkeypatch.setattr(pgn, "read_ladder", read_ladder, raising=False)
    monkeypatch.setitem(readers.READERS, "ladder", readers.Reader("pgn:read_ladder", (".lad",)))
    assert loaded(tmp_path, "Ann beat Bob\nBob beat Cy\n", "club.lad").counts["played"] == 2
