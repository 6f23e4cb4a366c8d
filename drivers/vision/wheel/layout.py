"""The order and colours of a wheel's cells, clockwise from zero as seen from above."""

from functools import cache
from typing import Literal

import numpy as np

from drivers.readings import PocketName
from drivers.vision.wheel.pixels import Array

Cells = Literal[37, 38]

# fmt: off
ORDERS: dict[Cells, tuple[PocketName, ...]] = {
    37: (0, 32, 15, 19, 4, 21, 2, 25, 17, 34, 6, 27, 13, 36, 11, 30, 8, 23, 10,
         5, 24, 16, 33, 1, 20, 14, 31, 9, 22, 18, 29, 7, 28, 12, 35, 3, 26),
    38: (0, 28, 9, 26, 30, 11, 7, 20, 32, 17, 5, 22, 34, 15, 3, 24, 36, 13, 1,
         "00", 27, 10, 25, 29, 12, 8, 19, 31, 18, 6, 21, 33, 16, 4, 23, 35, 14, 2),
}
# fmt: on
_RED = frozenset(ORDERS[37][1::2])


@cache
def reds(cells: Cells) -> Array:
    return np.array([pocket in _RED for pocket in ORDERS[cells]])


@cache
def greens(cells: Cells) -> Array:
    return np.array([pocket in (0, "00") for pocket in ORDERS[cells]])


@cache
def digits(cells: Cells) -> Array:
    return np.array([len(str(pocket)) for pocket in ORDERS[cells]])
