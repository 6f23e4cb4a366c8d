"""Tells a ball from a glint or a figure: it is solid, and has a circle's edge all the way round."""

import cv2
import numpy as np

from drivers.vision.wheel.pixels import Array, on_plane, project, sample

_PIXEL = 0.006  # of the patch, in ring radii
_HALF = 18
_BALL_RADII = np.arange(0.035, 0.056, 0.004) / _PIXEL
_RAYS = on_plane(1.0, np.arange(24) / 24)
_CENTRES = np.array([(x, y) for x in range(-5, 6) for y in range(-5, 6)], float)
_EDGES = (_HALF + _CENTRES[:, None, None] + _BALL_RADII[:, None, None] * _RAYS).astype(np.float32)
_INSIDES = (_HALF + _CENTRES[:, None, None] + 0.55 * _BALL_RADII[:, None, None] * _RAYS).astype(
    np.float32
)
_PATCH = np.dstack(np.meshgrid(*[np.arange(-_HALF, _HALF + 1)] * 2)) * _PIXEL


def roundness(bgr: Array, homography: Array, spot: Array) -> tuple[float, Array]:
    """From 0 to 1 for the best circle near a spot of the wheel's plane, and that circle's centre.

    A ball is round from any side, but not in a picture that was itself stretched or straightened.
    """
    middle, *steps = project(homography, spot + np.array([(0, 0), (0.01, 0), (0, 0.01)]))
    axes, sizes, _ = np.linalg.svd((np.array(steps) - middle).T / 0.01)
    found = []
    for squash in (0, 0.5, 1):
        to_picture = axes * (sizes[0], sizes[0] * (sizes[1] / sizes[0]) ** squash)
        positions = (middle + _PATCH @ to_picture.T).astype(np.float32)
        score, offset = _best_circle(sample(bgr, positions)[..., 1].astype(np.float32))
        found.append((score - 0.1 * squash, middle + to_picture @ offset * _PIXEL))
    score, centre = max(found, key=lambda each: each[0])
    return score, project(np.linalg.inv(homography), centre)


def _best_circle(green: Array) -> tuple[float, Array]:
    smooth = cv2.GaussianBlur(green, (0, 0), 0.9)
    slopes = cv2.merge([cv2.Sobel(smooth, cv2.CV_32F, 1 - dy, dy, scale=1 / 8) for dy in (0, 1)])
    at_edge = sample(slopes, _EDGES.reshape(-1, len(_RAYS), 2))
    inside = sample(smooth, _INSIDES.reshape(-1, len(_RAYS), 2))
    level = inside.mean(axis=1, keepdims=True) + 10
    steepness = np.linalg.norm(at_edge, axis=2) + 1e-3
    inward = np.maximum(-(at_edge * _RAYS).sum(axis=2) / steepness, 0)
    edge = (inward**10 * np.minimum(steepness / (0.07 * level), 1)).mean(axis=1)
    score = edge - 0.3 * inside.std(axis=1) / level[:, 0]
    best = int(score.argmax())
    return float(score[best]), _CENTRES[best // len(_BALL_RADII)]
