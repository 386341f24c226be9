"""Processes that really die, and folders that really refuse."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks a process that uses Qt")

ROUNDS = 100


def test_a_hundred_kills_lose_nothing_but_the_last_moments(tmp_path):
    script = Path(__file__).with_name("killing.py")
    done = subprocess.run(
        [sys.executable, script, tmp_path, str(ROUNDS)], capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stderr
    rounds = list(map(json.loads, done.stdout.splitlines()))
    assert len(rounds) == ROUNDS
    for found in rounds:
        assert found["killed"] and len(found["journals"]) <= 1
        for sizes in (found["file"], *found["journals"]):  # each is a state that she really saw
            assert sizes == list(range(1, len(sizes) + 1))
        kept = max(map(len, (found["file"], *found["journals"])))
        for what, rows, seconds_before in found["said"]:
            if what == "saved":
                assert len(found["file"]) >= rows
            elif what == "journalled" or seconds_before > 2:
                assert kept >= rows
    assert sum(found["said"][-1][0] == "saving" for found in rounds) >= 10
    assert sum(len(found["journals"]) for found in rounds) >= 20


READ_ONLY = """
import os, sys
from pathlib import Path
from bayesdesk.document.saving import write_atomically
from bayesdesk.errors import InputError

if os.geteuid() == 0:  # to whom no folder is read-only
    os.seteuid(65534)
assert Path("work.bayesdesk").read_text() == "earlier"
try:
    write_atomically(Path("work.bayesdesk"), b"later")
except InputError as error:
    print(error.message)
"""


def test_a_read_only_folder_leaves_the_earlier_file_whole(tmp_path):
    path = tmp_path / "work.bayesdesk"
    path.write_text("earlier")
    path.chmod(0o666)
    tmp_path.chmod(0o555)
    try:
        said = subprocess.check_output([sys.executable, "-c", READ_ONLY], cwd=tmp_path, text=True)
    finally:
        tmp_path.chmod(0o700)
    assert "could not be written" in said
    assert path.read_text() == "earlier" and list(tmp_path.iterdir()) == [path]
