"""Turns a rough ellipse into the number ring's homography, and checks that it is a wheel."""

from dataclasses import dataclass

import cv2
import numpy as np

from drivers.vision.wheel import layout, rotor
from drivers.vision.wheel.layout import Cells
from drivers.vision.wheel.pixels import (
    PER_CELL,
    Array,
    by_cell,
    greenness,
    on_plane,
    paleness,
    polar_grid,
    project,
    redness,
    sample,
    turns_of,
)


@dataclass(frozen=True)
class Fit:
    homography: Array
    cells: Cells
    zero: float  # the angle of the zero's middle
    match: float  # correlation with the pattern of reds


def _perspective(x: float, y: float) -> Array:
    """Keeps the unit circle where it is, and moves its centre to (x, y)."""
    stretch = 1 / np.sqrt(1 - x * x - y * y)
    matrix = np.eye(3)
    matrix[:2, :2] += np.outer((x, y), (x, y)) * stretch**2 / (1 + stretch)
    matrix[2] = matrix[:, 2] = stretch * np.array([x, y, 1])
    return matrix


_STEPS = np.arange(-0.28, 0.29, 0.04)
_VIEWS = [_perspective(x, y) for x in _STEPS for y in _STEPS if np.hypot(x, y) < 0.3]
_FINE = 512
_DEPTH = 12  # rows inside a cell's edge that show where its middle is


def _columns_seen(cells: Cells) -> Array:
    """For each view, the column of a fine strip that shows each column of the true one."""
    points = np.array([project(view, polar_grid(np.ones(1), cells * PER_CELL)) for view in _VIEWS])
    turns = turns_of(points[:, 0])
    return np.array(np.floor(turns * _FINE), int)


_SEEN_AT = {cells: _columns_seen(cells) for cells in layout.ORDERS}


def rough_fits(bgr: Array, ellipse: Array) -> list[Fit]:
    """For each kind of wheel, the perspective that best explains the colours along the ellipse."""
    strip = sample(bgr, project(ellipse, polar_grid(rotor.NUMBER_RADII - 0.02, _FINE)))
    red, green = rotor.colours(strip)
    fits = []
    for cells, columns in _SEEN_AT.items():
        reds, score = rotor.matches(red[columns], green[columns], cells)
        view, column = np.unravel_index(score.argmax(), score.shape)
        zero = rotor.zero_angle(score[view], int(column))
        fits.append(Fit(ellipse @ _VIEWS[view], cells, zero, float(reds[view, column])))
    return sorted(fits, key=lambda fit: -fit.match)


def turned(bgr: Array, homography: Array, cells: Cells) -> Fit:
    """The rotor's angle under a known homography."""
    strip = sample(bgr, project(homography, polar_grid(rotor.NUMBER_RADII, cells * PER_CELL)))
    reds, score = rotor.matches(*rotor.colours(strip), cells)
    column = int(score.argmax())
    return Fit(homography, cells, rotor.zero_angle(score, column), float(reds[column]))


def refined(bgr: Array, fit: Fit, reach: tuple[float, float] = (0.8, 1.14)) -> Fit | None:
    """Fits again to the outer edge of each red cell, looked for between the radii of `reach`.

    The pockets may repeat the numbers' colours, so it is the outermost red that counts.
    """
    step = 0.01
    radii = np.arange(reach[0] - 0.14, reach[1], step)
    red = redness(by_cell(bgr, fit.homography, radii, fit.cells, fit.zero))
    red = cv2.blur(red, (1, 3))
    means = red.reshape(len(radii), fit.cells, PER_CELL)[..., 1:-1].mean(axis=2)
    stands_out = means - np.maximum(np.roll(means, 1, axis=1), np.roll(means, -1, axis=1))
    cells = np.flatnonzero(layout.reds(fit.cells))
    level = 0.4 * stands_out[:, cells].max(axis=0)
    rows = len(radii) - 1 - (stands_out[::-1, cells] >= level).argmax(axis=0)
    found = (level > 0.02) & (rows >= _DEPTH) & (rows < len(radii) - 1)
    if found.sum() < 11:
        return None
    cells, rows, level = cells[found], rows[found], level[found]
    inside, outside = stands_out[rows, cells], stands_out[rows + 1, cells]
    edges = radii[rows] + step * (inside - level) / (inside - outside)
    around = np.arange(-PER_CELL, PER_CELL) + 0.5
    columns = np.floor((cells[:, None] + 0.5) * PER_CELL + around).astype(int) % red.shape[1]
    across = red[rows[:, None] - np.arange(1, _DEPTH + 1)[:, None, None], columns].mean(axis=0)
    aside = np.angle(across @ np.exp(1j * np.pi * around / PER_CELL)) / np.pi
    model = on_plane(1.0, fit.zero + cells / fit.cells)
    seen = on_plane(edges, fit.zero + (cells + aside) / fit.cells)
    correction = _robust_homography(model, seen)
    return None if correction is None else turned(bgr, fit.homography @ correction, fit.cells)


def _robust_homography(model: Array, seen: Array) -> Array | None:
    """Reweighted least squares: a rim or a turret may hide the true edge of some cells."""
    source = np.column_stack([model, np.ones(len(model))])
    equations = np.zeros((2, len(model), 8))
    equations[0, :, :3] = equations[1, :, 3:6] = source
    equations[..., 6:] = -seen.T[..., None] * model
    radius = np.linalg.norm(seen, axis=1)
    error = np.abs(radius - np.median(radius))
    for tolerance in (0.06, 0.04, 0.025, 0.015, 0.015):
        weighted = (equations / (1 + (error[:, None] / tolerance) ** 2) ** 2).reshape(-1, 8).T
        terms = cv2.solve(weighted @ equations.reshape(-1, 8), weighted @ seen.T.reshape(-1, 1))[1]
        homography = np.append(terms, 1).reshape(3, 3)
        error = np.hypot(*(project(homography, model) - seen).T)
    sound = np.sum(error < 0.03) >= 10 and np.hypot(*homography[2, :2]) < 0.4
    return homography if sound and np.linalg.det(homography) > 0.3 else None


def numbering_evidence(bgr: Array, fit: Fit) -> tuple[float, float]:
    """How well the zeros and the printed figures bear out the fit, and its best rival.

    Rivals are the other rotations and all mirror images. No figure is read: a cell with two has
    more ink than a cell with one. That alone tells a double-zero wheel from its mirror image.
    """
    strip = by_cell(bgr, fit.homography, np.linspace(0.85, 0.98, 14), fit.cells, fit.zero)

    def cellwise(values: Array) -> Array:
        result: Array = values.reshape(len(values), fit.cells, PER_CELL).mean(axis=0)
        return result

    red = cellwise(redness(strip))[:, 1:-1].mean(axis=1)
    green = cellwise(greenness(strip))[:, 1:-1].mean(axis=1)
    ink = cellwise(paleness(strip[2:-2]))[:, [1, 2, 5, 6]].mean(axis=1)
    cues = [
        (2.0, _relief(red, (1,)), _relief(layout.reds(fit.cells) * 1.0, (1,))),
        (0.7, _relief(green, (1, 2)), layout.greens(fit.cells)),
        (
            1.0,
            np.tanh(2 * _relief(ink, (2, 4)) / (_relief(ink, (2, 4)).std() + 1) / 3),
            layout.digits(fit.cells),
        ),
    ]
    shifts = np.add.outer(np.arange(fit.cells), np.arange(fit.cells)) % fit.cells
    readings = np.vstack([shifts, -shifts])
    scores = sum(
        weight * _standard(seen)[readings] @ _standard(expected * 1.0)
        for weight, seen, expected in cues
    )
    return float(np.asarray(scores)[0]), float(np.asarray(scores)[1:].max())


def _relief(values: Array, distances: tuple[int, ...]) -> Array:
    neighbours = [np.roll(values, side * distance) for distance in distances for side in (-1, 1)]
    result: Array = values - np.mean(neighbours, axis=0)
    return result


def _standard(values: Array) -> Array:
    centred: Array = values - values.mean()
    return centred / (float(np.linalg.norm(centred)) + 0.02)
