"""A wheel's shape and paint. Lengths are in radii of the number ring, whose edge is at height 0."""

import cv2
import numpy as np

from drivers.vision.wheel import layout
from drivers.vision.wheel.layout import Cells
from drivers.vision.wheel.pixels import Array

ROTOR = (0.56, 1.04)  # the radii between which anything is seen to turn
TRACK = 1.38

_WOODS = [(35, 45, 115), (50, 115, 175), (18, 18, 22), (25, 40, 70), (120, 85, 40)]
_METALS = [(190, 190, 190), (90, 165, 205), (130, 140, 145)]
_FLOORS = [None, None, None, (50, 115, 30), (75, 115, 135), (135, 135, 135)]
_GREENS = [(35, 105, 20), (60, 160, 40), (135, 140, 30)]
_BALLS = [(240, 242, 242), (175, 215, 230), (150, 195, 210), (90, 205, 225)]
_CLOTHS = [(50, 100, 25), (45, 30, 120), (110, 60, 25), (25, 25, 25)]


class Build:
    def __init__(self, random: np.random.Generator, cells: Cells) -> None:
        def one_of(colours: list[tuple[int, int, int]]) -> Array:
            return np.array(random.choice(colours) * random.uniform(0.92, 1.05, 3))

        self.cells = cells
        self.wood, self.metal, self.ball = one_of(_WOODS), one_of(_METALS), one_of(_BALLS)
        self.cone, self.cloth = one_of([*_WOODS, _GREENS[0]]), one_of(_CLOTHS)
        self._green, self._ink = one_of(_GREENS), one_of([(235, 235, 235), (110, 180, 205)])
        self._red = random.uniform((15, 15, 150), (55, 55, 225))
        self._black = np.full(3, random.uniform(10, 45))
        self._floor = _FLOORS[random.integers(len(_FLOORS))]
        self._figure_width, self._fret = random.uniform(0.62, 0.85), random.uniform(0.04, 0.09)
        self._numbers, self._pockets = random.uniform(0.825, 0.86), random.uniform(0.63, 0.68)
        self.ball_radius = random.uniform(0.036, 0.047)
        self.rest_radius = random.uniform(self._pockets + 0.05, self._numbers - 0.065)
        self.turret = random.uniform(0.4, 0.8)
        slope, rim = random.uniform(0.015, 0.04), random.uniform(0.17, 0.26)
        floor = -slope - random.uniform(0.025, 0.045)
        self._profile = np.array(
            [
                *[(0, self.turret), (0.05, self.turret), (0.07, 0.25), (0.15, 0.12), (0.17, 0.09)],
                *[(self._pockets - 0.015, -slope), (self._pockets, floor)],
                *[(self._numbers - 0.02, floor), (self._numbers - 0.01, -slope), (1, 0)],
                *[(1.05, 0.005), (1.44, 0.11), (1.45, rim), (1.75, rim), (1.8, -0.1)],
            ]
        ).T

    def height(self, radius: Array | float) -> Array:
        return np.asarray(np.interp(radius, *self._profile))

    def bowl(self, radius: Array, turns: Array) -> Array:
        """The colour of all that is the same at any angle of the rotor."""
        bands = [self.metal, self.cone, self.wood, 0.35 * self.wood, 0.9 * self.wood, self.cloth]
        colour = np.array(bands, np.float32)[np.searchsorted([0.17, 0.8, 1.33, 1.45, 1.8], radius)]
        grain = 1 + 0.08 * np.sin(45 * radius + 3 * np.sin(44 * turns))
        colour *= np.where(radius < 0.17, 0.7 + 0.4 * np.sin(19 * turns), grain)[..., None]
        deflectors = np.abs(radius - 1.2) / 0.05 + np.abs(turns * 8 % 1 - 0.5) / 0.025 < 1
        colour[deflectors] = self.metal
        return colour

    def rotor(self, per_cell: int) -> Array:
        """The rotor unwrapped: the outer edge on top, and the zero's cell first."""
        radius = np.linspace(ROTOR[1], ROTOR[0], 4 * per_cell)
        numbers = (radius < 1) & (radius > self._numbers)
        pockets = (radius < self._numbers - 0.015) & (radius > self._pockets)
        fret = max(round(self._fret * per_cell), 1)
        cells = []
        for index, name in enumerate(layout.ORDERS[self.cells]):
            colour = self._red if layout.reds(self.cells)[index] else self._black
            colour = self._green if layout.greens(self.cells)[index] else colour
            cell = np.full((len(radius), per_cell, 3), 0.8 * self.metal)
            cell[radius < self._pockets - 0.015] = self.cone
            ink = self._figures(str(name), int(numbers.sum()), per_cell)[..., None]
            cell[numbers] = colour * (1 - ink) + self._ink * ink
            cell[pockets, fret:-fret] = self._floor or 0.9 * colour
            cell[pockets, fret : 2 * fret] *= 0.6
            cells.append(cell)
        return np.hstack(cells).clip(0, 255).astype(np.uint8)

    def _figures(self, text: str, rows: int, columns: int) -> Array:
        canvas = np.zeros((60, 100), np.uint8)
        cv2.putText(canvas, text, (5, 45), cv2.FONT_HERSHEY_SIMPLEX, 1.3, 255, 3)
        x, y, width, height = cv2.boundingRect(canvas)
        size = round(columns * self._figure_width * len(text) / 2), round(rows * 0.7)
        figures = cv2.resize(
            canvas[y : y + height, x : x + width], size, interpolation=cv2.INTER_AREA
        )
        ink = np.zeros((rows, columns))
        top, left = (rows - size[1]) // 2, (columns - size[0]) // 2
        ink[top : top + size[1], left : left + size[0]] = figures / 255
        return ink
