"""A pinhole camera above the wheel."""

import numpy as np

from drivers.vision.wheel.pixels import Array
from drivers.vision.wheel.virtual.build import Build


class Lens:
    """`tilt` is in degrees from overhead, and `ring` is the number ring's width in pixels."""

    def __init__(
        self, random: np.random.Generator, size: tuple[int, int], tilt: float, ring: float
    ) -> None:
        distance, lean, roll = random.uniform(3.5, 7), np.radians(tilt), random.uniform(-0.3, 0.3)
        self._size, self.focal = size, ring / 2 * distance
        self._middle = np.array(size) / 2 + random.uniform(-0.04, 0.04, 2) * ring
        self._place = distance * np.array([0, np.sin(lean), np.cos(lean)])
        right, down = np.array([1, 0, 0]), np.array([0, np.cos(lean), -np.sin(lean)])
        rolled = np.array([[np.cos(roll), np.sin(roll)], [-np.sin(roll), np.cos(roll)]])
        self._axes = np.vstack([rolled @ [right, down], -self._place / distance])

    def see(self, x: float, y: float, height: float) -> tuple[float, float, float]:
        """A point's column, row and depth."""
        right, down, depth = self._axes @ (np.array([x, y, height]) - self._place)
        scale = self.focal / depth
        return self._middle[0] + right * scale, self._middle[1] + down * scale, depth

    def surface(self, build: Build) -> tuple[Array, Array, Array]:
        """For each pixel, the x, y and depth of the point where its ray meets the wheel."""
        pixels = np.dstack(np.meshgrid(*map(np.arange, self._size))) - self._middle
        rays = (pixels / self.focal) @ self._axes[:2] + self._axes[2]
        dx, dy, dz = np.moveaxis(rays.astype(np.float32), 2, 0)
        _, away, up = self._place.tolist()
        step_x, step_y = dx / dz, dy / dz
        table = build.height(np.arange(512) / 256).astype(np.float32)

        def is_under(height: Array | float) -> Array:
            x, y = step_x * (height - up), away + step_y * (height - up)
            index = np.minimum(np.sqrt(x * x + y * y) * 256, 511).astype(np.intp)
            result: Array = table[index] >= height
            return result

        step = 0.04
        heights = np.full(dx.shape, -0.12, np.float32)
        for height in np.arange(-0.08, build.turret, step).tolist():
            heights[is_under(height)] = height
        for _ in range(5):
            step /= 2
            heights += np.float32(step) * is_under(heights + step)
        return step_x * (heights - up), away + step_y * (heights - up), (heights - up) / dz
