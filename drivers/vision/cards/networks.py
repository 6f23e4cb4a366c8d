"""Runs the two networks: one finds corner indices, the other names them."""

import cmath
import functools
import hashlib
import math
from dataclasses import dataclass
from importlib import resources
from typing import NamedTuple

import cv2
import numpy as np

from drivers.vision.cards.pixels import (
    INDEX_LENGTH,
    STRIDE,
    Floats,
    Image,
    crop_batch,
    evenly_lit,
    upright_crop,
)

RANKS, SUITS = "A23456789TJQK", "SHDC"
SCORES, EMBEDDING = 18, 192
"""The namer scores 13 ranks, 4 suits and "is an index", from an embedding of this size."""

_LEAST_HEAT = -1.8
_MOST_SPOTS = 400
_BATCH = 4


@functools.cache
def _model(name: str) -> bytes:
    return (resources.files(__package__) / f"{name}.onnx").read_bytes()


def model_digest() -> str:
    return hashlib.sha256(_model("finder") + _model("namer")).hexdigest()


def _load(name: str) -> cv2.dnn.Net:
    return cv2.dnn.readNetFromONNX(np.frombuffer(_model(name), np.uint8))


def chances(scores: Floats) -> Floats:
    """Turns the namer's scores into probabilities, along the last axis."""

    def softmax(part: Floats) -> Floats:
        raised = np.exp(part - part.max(-1, keepdims=True))
        shares: Floats = raised / raised.sum(-1, keepdims=True)
        return shares

    real = 0.5 + 0.5 * np.tanh(scores[..., 17:] / 2)
    return np.concatenate([softmax(scores[..., :13]), softmax(scores[..., 13:17]), real], -1)


class Spot(NamedTuple):
    """Where an index may be. Points are complex, x + iy; `axis` runs from rank to pip."""

    middle: complex
    axis: complex

    def overlaps(self, other: "Spot") -> bool:
        lengths = sorted((abs(self.axis), abs(other.axis)))
        return lengths[1] < 2 * lengths[0] and abs(self.middle - other.middle) < 0.28 * lengths[1]


@dataclass(frozen=True)
class Index:
    spot: Spot
    scores: Floats
    embedding: Floats
    to_centre: complex
    """In index lengths, across and down, for an index in a left-hand corner."""
    right_hand: float
    """Log odds that it is in a right-hand corner."""

    @functools.cached_property
    def chances(self) -> Floats:
        return chances(self.scores)

    @functools.cached_property
    def card(self) -> str:
        return RANKS[self.scores[:13].argmax()] + SUITS[self.scores[13:17].argmax()]

    @property
    def real(self) -> float:
        return float(self.chances[17])

    @functools.cached_property
    def confidence(self) -> float:
        return float(self.chances[:13].max() * self.chances[13:17].max()) * self.real


class Pyramid:
    """A picture at each half of its size, made as needed."""

    def __init__(self, image: Image) -> None:
        self._levels = [image]

    def level(self, n: int) -> Image:
        while len(self._levels) <= n:
            last = self._levels[-1]
            if min(last.shape[:2]) < 2:
                return last
            even = last[: last.shape[0] & ~1, : last.shape[1] & ~1]
            self._levels.append(
                cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            )
        return self._levels[n]

    def crop(self, spot: Spot) -> Image:
        n = max(math.floor(math.log2(abs(spot.axis) / 23)), 0)
        middle = (spot.middle + 0.5 + 0.5j) / 2**n - 0.5 - 0.5j
        return upright_crop(self.level(n), middle, spot.axis / 2**n)


class Finder:
    def __init__(self) -> None:
        # OpenCV plans a network afresh whenever its input changes shape, so keep one for each.
        self._network_for = functools.lru_cache(16)(lambda shape: _load("finder"))

    def find(self, pyramid: Pyramid, scales: list[float]) -> list[Spot]:
        """The likeliest first, and each place once."""
        found = [hit for scale in scales for hit in self._at_scale(pyramid, scale)]
        spots: list[Spot] = []
        for _, spot in sorted(found, key=lambda hit: -hit[0])[:_MOST_SPOTS]:
            if not any(spot.overlaps(other) for other in spots):
                spots.append(spot)
        return spots

    def _at_scale(self, pyramid: Pyramid, scale: float) -> list[tuple[float, Spot]]:
        n = max(math.floor(-math.log2(scale)), 0)
        image = pyramid.level(n)
        if (rest := scale * 2**n) != 1:
            image = cv2.resize(image, None, fx=rest, fy=rest)
        height, width = image.shape[:2]
        image = cv2.copyMakeBorder(
            image, 0, -height % STRIDE, 0, -width % STRIDE, cv2.BORDER_REPLICATE
        )
        network = self._network_for(image.shape)
        network.setInput(cv2.dnn.blobFromImage(evenly_lit(image), 1 / 64, mean=(128, 128, 128)))
        cells = network.forward()[0]
        peaks = (cells[0] > _LEAST_HEAT) & (
            cells[0] == cv2.dilate(cells[0], np.ones((3, 3), np.uint8))
        )
        found = []
        for row, column in np.argwhere(peaks).tolist():
            heat, dx, dy, across, down, size = cells[:, row, column].tolist()
            middle = complex(column + 0.5 + dx, row + 0.5 + dy) * STRIDE
            middle = (middle + 0.5 + 0.5j) / scale - 0.5 - 0.5j
            axis = cmath.rect(INDEX_LENGTH * math.exp(size) / scale, math.atan2(down, across))
            found.append((heat, Spot(middle, axis)))
        return found


class Namer:
    def __init__(self, correction: Floats | None = None) -> None:
        """`correction` maps an embedding to what is added to its scores."""
        self._network = _load("namer")
        self._correction = correction

    def name(self, pyramid: Pyramid, spots: list[Spot]) -> list[Index]:
        """Each answer carries a better spot than the one asked about."""
        indices = []
        for start in range(0, len(spots), _BATCH):
            asked = spots[start : start + _BATCH]
            crops = [pyramid.crop(spot) for spot in asked]
            self._network.setInput(crop_batch((crops * _BATCH)[:_BATCH]))
            answers = self._network.forward().astype(float)
            indices += [self._index(*pair) for pair in zip(asked, answers, strict=False)]
        return indices

    def _index(self, spot: Spot, answer: Floats) -> Index:
        scores, embedding = answer[:SCORES], answer[-EMBEDDING:]
        if self._correction is not None:
            scores = scores + embedding @ self._correction
        dx, dy, zoom, turn, across, down, right_hand = answer[SCORES:-EMBEDDING].tolist()
        axis = spot.axis * cmath.exp(complex(zoom, turn))
        middle = spot.middle + complex(dx, dy) * axis * -1j
        to_centre = complex(max(across, 0.3), max(down, 0.3))
        return Index(Spot(middle, axis), scores, embedding, to_centre, right_hand)
