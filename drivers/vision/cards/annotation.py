"""Marks what was read on a copy of the picture."""

from collections.abc import Iterable

import cv2

from drivers.vision.cards.pixels import Image
from drivers.vision.cards.reader import SeenCard

_ACCEPTED, _UNSURE = (90, 230, 90), (0, 180, 255)


def annotated(bgr: Image, cards: Iterable[SeenCard]) -> Image:
    """Accepted cards in green; unsure ones in amber, with a question mark."""
    image = bgr.copy()
    scale, font = max(max(image.shape[:2]) / 1800, 0.45), cv2.FONT_HERSHEY_SIMPLEX
    pen = max(round(2 * scale), 1)
    for card in cards:
        colour = _ACCEPTED if card.accepted else _UNSURE
        left, top, right, bottom = card.box
        label = f"{card.card}{'' if card.accepted else '?'} {card.confidence:.2f}"
        (width, height), _ = cv2.getTextSize(label, font, scale, pen)
        foot = max(top, height + 6)
        cv2.rectangle(image, (left, top), (right, bottom), colour, pen + 1)
        cv2.rectangle(image, (left, foot - height - 6), (left + width + 4, foot), colour, -1)
        cv2.putText(image, label, (left + 2, foot - 3), font, scale, (0, 0, 0), pen, cv2.LINE_AA)
    return image
