"""Reads one picture, with no calibration."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from drivers.readings import PocketName
from drivers.vision.wheel import finder, layout, outline, pockets
from drivers.vision.wheel.fitting import Fit
from drivers.vision.wheel.pixels import (
    PER_CELL,
    Array,
    on_plane,
    polar_grid,
    project,
    sample,
    turns_of,
)

_CANDIDATES = 6
_LIKENESS, _ROUNDNESS, _LEAD = 2.8, 0.68, 0.08
_OFF_CENTRE = 0.4  # of a cell; further out, the ball is on a fret
_OUTERMOST = 0.815  # further out, it is on the numbers


class _Candidate(NamedTuple):
    roundness: float
    centre: Array


def read_still(bgr: Array) -> tuple[PocketName | None, float]:
    """The pocket that holds the ball, and how round that ball is from 0 to 1; else None and 0.

    One picture cannot tell a ball at rest from one that is passing through a pocket.
    """
    fit = finder.find_ring(bgr)
    if fit is None:
        return None, 0.0
    ball, *others = _candidates(bgr, fit) or [_Candidate(0, np.zeros(2))]
    rivals = [other.roundness for other in others if np.hypot(*(other.centre - ball.centre)) > 0.05]
    position = (turns_of(ball.centre) - fit.zero) * fit.cells
    if (
        ball.roundness < _ROUNDNESS
        or max(rivals, default=0) > min(ball.roundness - _LEAD, _ROUNDNESS)
        or abs(position - round(position)) > _OFF_CENTRE
        or np.hypot(*ball.centre) > _OUTERMOST
    ):
        return None, 0.0
    return layout.ORDERS[fit.cells][round(position) % fit.cells], round(ball.roundness, 3)


def _candidates(bgr: Array, fit: Fit) -> list[_Candidate]:
    shift = np.array(pockets.parallax(bgr, fit))
    columns = fit.cells * PER_CELL
    strip = sample(bgr, project(fit.homography, polar_grid(pockets.RADII, columns) + shift))
    found = []
    for score, radius, column in islice(pockets.peaks(pockets.likeness(strip)), _CANDIDATES):
        if score > _LIKENESS:
            spot = on_plane(radius, (column + 0.5) / columns) + shift
            roundness, centre = outline.roundness(bgr, fit.homography, spot)
            found.append(_Candidate(roundness, centre - shift))
    return sorted(found, key=lambda candidate: -candidate.roundness)
