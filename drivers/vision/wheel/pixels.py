"""Colour measures, and the wheel unwrapped into strips.

The wheel's plane has the number ring's outer edge at radius 1. Angles are in turns, clockwise.
A strip has a row for each radius and a column for each angle.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

TAU = 2 * np.pi
PER_CELL = 8  # columns


def redness(bgr: Array) -> Array:
    return _excess(cv2.extractChannel(bgr, 2), cv2.extractChannel(bgr, 1), 90)


def greenness(bgr: Array) -> Array:
    return _excess(cv2.extractChannel(bgr, 1), cv2.extractChannel(bgr, 2), 60)


def _excess(one: Array, other: Array, dark: float) -> Array:
    """`dark` keeps the noise of black from passing for colour."""
    return cv2.subtract(one, other) / cv2.addWeighted(one, 1, other, 1, dark, dtype=cv2.CV_32F)


def paleness(bgr: Array) -> Array:
    """High for white, ivory and yellow; low for red, amber, green and black."""
    blue, green, red = cv2.split(bgr)
    pale = cv2.addWeighted(cv2.min(green, red), 1, cv2.absdiff(green, red), -0.4, 0)
    # Yellowness counts too, as an ivory ball may be no brighter than a steel pocket.
    return cv2.addWeighted(pale, 1, cv2.subtract(pale, blue), 0.3, 0, dtype=cv2.CV_32F)


def on_plane(radius: Array | float, turns: Array | float) -> Array:
    points = np.asarray(radius * np.exp(1j * TAU * np.asarray(turns, float)))
    return points[..., None].view(float)


def project(homography: Array, points: Array) -> Array:
    flat = cv2.perspectiveTransform(points.reshape(1, -1, 2).astype(np.float32), homography)
    return flat.reshape(points.shape)


def polar_grid(radii: Array, columns: int, start: float = 0.0) -> Array:
    return on_plane(radii[:, None], start + (np.arange(columns) + 0.5) / columns)


def turns_of(points: Array) -> Any:
    return np.arctan2(points[..., 1], points[..., 0]) / TAU


def sample(image: Array, positions: Array) -> Array:
    return cv2.remap(image, positions, None, cv2.INTER_LINEAR)


def by_cell(image: Array, homography: Array, radii: Array, cells: int, zero: float) -> Array:
    """A strip that begins with the zero's cell, whose middle is at the angle `zero`."""
    grid = polar_grid(radii, cells * PER_CELL, zero - 0.5 / cells)
    return sample(image, project(homography, grid))


def running_mean(values: Array, width: int) -> Array:
    """Along the last axis, which closes on itself. `width` is odd."""
    half = width // 2
    rows = values.reshape(-1, values.shape[-1]).astype(np.float32, copy=False)
    padded = cv2.copyMakeBorder(rows, 0, 0, half, half, cv2.BORDER_WRAP)
    return cv2.blur(padded, (width, 1))[:, half : half + rows.shape[1]].reshape(values.shape)


def wrapped(turns: Any) -> Any:
    """The same angle, between minus and plus half a turn."""
    return (turns + 0.5) % 1 - 0.5


def shrunk(image: Array, scale: float) -> tuple[Array, Array]:
    """The image made smaller, and the matrix that takes the original's positions to it."""
    if scale >= 1:
        return image, np.eye(3)
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    offset = (scale - 1) / 2
    return small, np.array([[scale, 0, offset], [0, scale, offset], [0, 0, 1]])
