"""Rendered deals under a fixed camera, in the demo's design, for the benchmark."""

import random
from collections.abc import Iterator

import cv2
import numpy as np

from drivers.vision.cards.drawing import Placed, draw_felt
from drivers.vision.cards.networks import RANKS, SUITS

DECK = [rank + suit for rank in RANKS for suit in SUITS]
CARD_WIDTH = 100
CARD_WIDTHS = (90, 110)
_SEATS = ((170, 480), (470, 560), (770, 560), (1050, 480))
_TILT = cv2.getPerspectiveTransform(
    np.float32([(0, 0), (1280, 0), (1280, 720), (0, 720)]),
    np.float32([(50, 15), (1230, 15), (1290, 720), (-10, 720)]),
)


def deal(rng: random.Random) -> list[Placed]:
    """A dealer's row, perhaps with a hole card, and two or three overlapped hands from a shoe."""
    row = [rng.choice(DECK), None] if rng.random() < 0.5 else rng.choices(DECK, k=rng.randint(2, 4))
    cards = [
        Placed(card, 450 + 118 * n + rng.uniform(-4, 4), rng.uniform(120, 135), rng.gauss(180, 3))
        for n, card in enumerate(row)
    ]
    for x, y in rng.sample(_SEATS, rng.randint(2, 3)):
        hand = rng.choices(DECK, k=rng.choice((2, 2, 3, 4)))
        if rng.random() < 0.1:
            hand[1] = hand[0]
        angle = (600 - x) / 22 + rng.uniform(-8, 8)
        place, turn = complex(x, y), np.exp(1j * np.radians(angle))
        for card in hand:
            cards.append(Placed(card, place.real, place.imag, angle + rng.uniform(-3, 3)))
            place += complex(rng.uniform(30, 40), -rng.uniform(15, 35)) * turn
    return cards


def filmed(count: int, seed: int) -> Iterator[tuple[np.ndarray, list[str]]]:
    """Each deal's frame, with tilt, changing light, blur, noise and JPEG, and its face-up cards."""
    rng = random.Random(seed)
    noise = np.random.default_rng(seed).normal(0, 4, (820, 1280, 3)).astype(np.int8)
    for _ in range(count):
        cards = deal(rng)
        frame = cv2.warpPerspective(draw_felt(cards, card_width=CARD_WIDTH), _TILT, (1280, 720))
        frame = cv2.GaussianBlur(frame, (3, 3), rng.uniform(0.3, 0.8))
        light = np.diag([rng.uniform(0.8, 1) for _ in range(3)]) * rng.uniform(0.55, 1)
        grain = noise[rng.randrange(100) :][:720]
        frame = cv2.add(cv2.transform(frame, light), grain, dtype=cv2.CV_8U)
        jpeg = cv2.imencode(".jpg", frame, (cv2.IMWRITE_JPEG_QUALITY, 80))[1]
        yield cv2.imdecode(jpeg, cv2.IMREAD_COLOR), [p.card for p in cards if p.card]
