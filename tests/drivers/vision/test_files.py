import os

import cv2
import numpy as np

from drivers.vision.files import read_video


def test_a_videos_name_need_not_be_utf8(tmp_path):
    path = tmp_path / "film.avi"
    film = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 10, (64, 48))
    film.write(np.zeros((48, 64, 3), np.uint8))
    film.release()
    [(_, _, frame)] = read_video(path.rename(tmp_path / os.fsdecode(b"caf\xe9.avi")))
    assert frame.shape == (48, 64, 3)
