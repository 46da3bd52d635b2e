import subprocess
import sys

import pytest

from halfpoint.system.processes import tethered

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the program is a shell script")


@pytest.fixture
def wrapper(tmp_path):
    (program := tmp_path / "program").write_text("#!/bin/sh\nsleep 20 && echo alive &\necho started\nwait\n")
    program.chmod(0o755)
    return str(program)


def test_stopping_a_program_stops_what_it_started(wrapper):
    with tethered(wrapper) as (process, stop):
        assert process.stdout.readline() == "started\n"
        stop()
        assert process.stdout.read() == ""


def test_it_ends_even_if_we_are_killed(wrapper):
    """Its output is handed on to `cat`, which ends once nothing can write to it."""
    script = (
        "import os, subprocess, sys; from halfpoint.system.processes import tethered\n"
        "with tethered(sys.argv[1]) as (process, _):\n"
        "    process.stdout.readline(); subprocess.Popen('cat', stdin=process.stdout); os.kill(os.getpid(), 9)"
    )
    ran = subprocess.run([sys.executable, "-c", script, wrapper], capture_output=True, check=False)
    assert (ran.returncode, ran.stdout) == (-9, b"")
