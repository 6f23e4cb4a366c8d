"""Finds the number ring in a picture, with no help."""

import numpy as np

from drivers.vision.wheel import ellipses, fitting
from drivers.vision.wheel.fitting import Fit
from drivers.vision.wheel.pixels import Array, polar_grid, project, shrunk

_LONG_SIDE = 1280
_ROUGH_MATCH, _MATCH = 0.5, 0.7
_LEAD = 0.2


def find_ring(bgr: Array) -> Fit | None:
    """None unless a whole ring is in the picture, unmirrored, and its numbering is beyond doubt."""
    small, to_small = shrunk(bgr, _LONG_SIDE / max(bgr.shape))
    if min(small.shape[:2]) < 64:
        return None
    for ellipse in ellipses.guesses(small):
        for rough in fitting.rough_fits(small, ellipse):
            fit = _polished(small, rough) if rough.match > _ROUGH_MATCH else None
            if fit and _is_whole(fit, small) and _is_sure(fit, small):
                return Fit(np.linalg.inv(to_small) @ fit.homography, fit.cells, fit.zero, fit.match)
    return None


def _polished(bgr: Array, rough: Fit) -> Fit | None:
    fit = fitting.refined(bgr, rough, (0.8, 1.25))
    for reach in ((0.85, 1.14), (0.9, 1.1)):
        fit = fit and fitting.refined(bgr, fit, reach)
    return fit


def _is_whole(fit: Fit, bgr: Array) -> bool:
    middles = project(fit.homography, polar_grid(np.array([0.9]), 72))
    return bool(np.all((middles >= 0) & (middles < bgr.shape[1::-1])))


def _is_sure(fit: Fit, bgr: Array) -> bool:
    own, rival = fitting.numbering_evidence(bgr, fit)
    return fit.match > _MATCH and own - rival > _LEAD
