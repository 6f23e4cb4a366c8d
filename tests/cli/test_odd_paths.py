"""A path that leads nowhere gets an error and no traceback."""

import os
import shutil
from pathlib import Path

import pytest

from tests.support.journals import studio

FROZEN = Path(__file__).parents[1] / "release/1/roulette"


@pytest.fixture(autouse=True)
def in_a_tables_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FROZEN, tmp_path / "table"))


@pytest.mark.parametrize(
    "words",
    [
        "round data 1 --html loop",
        "report data --csv loop",
        "restore table.backup loop",
        "staff list loop",
    ],
)
def test_a_loop_of_links_is_refused(words):
    Path("loop").symlink_to("loop")
    result = studio(*words.split())
    assert (result.exit_code, "loop" in result.stderr) == (2, True)


def test_a_backup_restores_into_a_folder_whose_name_is_not_utf8():
    folder = os.fsdecode(b"bl\xe5")
    assert studio("restore", "table.backup", folder).exit_code == 0
    assert studio("verify", f"{folder}/data").exit_code == 0
