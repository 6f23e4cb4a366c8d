"""What the two networks are fed. Training uses these same functions."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]
"""Rows of 8-bit blue, green and red."""
Floats = NDArray[Any]

STRIDE = 8
"""The finder answers once for each square of this many pixels."""
INDEX_LENGTH = 28
"""Pixels from the top of the rank to the foot of the pip, in a crop."""
CROP_WIDTH, CROP_HEIGHT = 40, 48


def evenly_lit(image: Image) -> Image:
    """Divides by the brightest colour nearby, so that card stock is white under any lamp."""
    height, width = image.shape[:2]
    coarse = cv2.resize(image, (max(width // 8, 1), max(height // 8, 1)))
    white = cv2.blur(cv2.dilate(coarse, np.ones((7, 7), np.uint8)), (5, 5))
    return cv2.divide(image, cv2.resize(np.maximum(white, 24), (width, height)), scale=200)


def upright_crop(image: Image, middle: complex, axis: complex) -> Image:
    """Points are complex, x + iy. `axis` runs from the top of the rank to the foot of the pip."""
    down = axis / INDEX_LENGTH
    right = down * -1j
    origin = middle - right * (CROP_WIDTH - 1) / 2 - down * (CROP_HEIGHT - 1) / 2
    matrix = np.array([[right.real, down.real, origin.real], [right.imag, down.imag, origin.imag]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size = (CROP_WIDTH, CROP_HEIGHT)
    return cv2.warpAffine(image, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def crop_batch(crops: list[Image]) -> Floats:
    """Channels first, each crop balanced on its own brightest pixels and stretched in contrast."""
    batch = np.stack(crops).transpose(0, 3, 1, 2).astype(np.float32, order="C")
    middle = batch[:, :, 8:-8, 10:-10].reshape(len(crops), 3, -1)
    white = np.sort(middle, axis=2)[:, :, -middle.shape[2] // 8, None] + 4
    spread = (middle / white).std(axis=(1, 2)) + 0.03
    batch /= white[..., None]
    batch -= 0.85
    batch /= spread[:, None, None, None]
    return np.clip(batch, -5, 3, out=batch)
