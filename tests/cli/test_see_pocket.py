import csv
import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from drivers.vision.wheel.virtual import VirtualWheel
from studio.cli import main
from tools.bench_wheel_camera import judge_clip

REAL = Path(__file__).parents[3] / "shared/data/wheel-images"
needs_footage = pytest.mark.skipif(not REAL.is_dir(), reason="the shared wheel footage is absent")


def pockets(*files, status=0):
    result = CliRunner().invoke(main, ["see", "pocket", *map(str, files)])
    assert result.exit_code == status, result.output
    return [json.loads(line)["pocket"] for line in result.stdout.splitlines()]


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def spin():
    return VirtualWheel(3, (480, 400), cells=38, tilt=15).spin(1, "00")


def test_only_a_whole_ring_with_a_ball_in_a_pocket_is_answered(tmp_path, spin):
    resting = spin.frame(spin.rested + 1)
    stills = resting, spin.frame(spin.launched + 2), resting[:, :260], np.zeros_like(resting)
    files = [tmp_path / f"{number}.jpg" for number in range(len(stills))]
    for file, still in zip(files, stills, strict=True):
        cv2.imwrite(str(file), still)
    assert pockets(*files) == ["00", None, None, None]


def test_a_video_gives_its_spin_and_a_bad_file_does_not_stop_the_rest(tmp_path, spin):
    video = cv2.VideoWriter(
        str(tmp_path / "a.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (480, 400)
    )
    for t in np.arange(0, spin.duration, 0.1).tolist():
        video.write(spin.frame(t))
    video.release()
    (tmp_path / "notes.jpg").write_text("no picture")
    assert pockets(tmp_path / "notes.jpg", tmp_path / "a.avi", status=2) == ["00"]


@needs_footage
def test_no_real_still_is_read_wrongly_and_most_are_read():
    labels = rows(REAL / "labels.csv")
    whole = {row["file"] for row in rows(REAL / "details.csv") if row["ring"] == "whole"}
    read = list(zip(labels, pockets(*(REAL / row["file"] for row in labels)), strict=True))
    assert [
        row for row, pocket in read if pocket is not None and str(pocket) != row["pocket"]
    ] == []
    resting = [pocket for row, pocket in read if row["file"] in whole and row["pocket"] != "none"]
    assert resting.count(None) <= 0.15 * len(resting)


@needs_footage
def test_an_empty_pocket_in_a_small_worn_picture_is_no_ball():
    [clip] = [row for row in rows(REAL / "clips/clips.csv") if row["file"].endswith(".gif")]
    assert judge_clip(REAL / "clips", clip, "all at once") not in ("wrong", "none")


@needs_footage
def test_the_real_clips_give_their_numbers():
    clips = rows(REAL / "clips/clips.csv")
    read = pockets(*(REAL / "clips" / row["file"] for row in clips))
    assert [str(pocket).lower() for pocket in read] == [row["result"] for row in clips]
