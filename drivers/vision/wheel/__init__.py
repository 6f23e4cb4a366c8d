"""Reads a roulette wheel from pictures. No I/O and no clock: frames and their times come in."""

from drivers.vision.wheel.calibration import Calibration, Overlay, find_wheel, overlay
from drivers.vision.wheel.stills import read_still
from drivers.vision.wheel.tracker import CAMERA_MOVED, Motion, WheelTracker

__all__ = [
    "CAMERA_MOVED",
    "Calibration",
    "Motion",
    "Overlay",
    "WheelTracker",
    "find_wheel",
    "overlay",
    "read_still",
]
