"""From a picture to the cards in it."""

import cmath
import hashlib
import math
from dataclasses import replace

import msgspec
import numpy as np

from drivers.vision.cards.adaptation import Adaptation
from drivers.vision.cards.networks import Finder, Index, Namer, Pyramid, Spot, model_digest
from drivers.vision.cards.pairing import SAME_CARD, Card, gather
from drivers.vision.cards.pixels import Image

ACCEPT = 0.95
"""The confidence from which a card is accepted."""
_MENTION = 0.25
_PLAIN = 0.995
_MOST_PIXELS = 3840 * 2160
# The finder sees indices of these lengths; real ones are these shares of their card's width.
_SHORTEST, _LONGEST = 16, 50
_SMALL_INDEX, _JUMBO_INDEX = 0.22, 0.55


class SeenCard(msgspec.Struct, frozen=True):
    """One physical card. Unless `accepted`, `card` is only something to ask a person about."""

    card: str
    confidence: float
    box: tuple[int, int, int, int]
    """Left, top, right and bottom of the whole card, covered or not, cut to the picture."""
    centre: tuple[float, float]
    accepted: bool


class FaceReader:
    """Reads face-up cards. One reader serves one thread.

    `card_widths`, the least and most pixels across a card, saves a fixed camera from searching
    every size.
    """

    def __init__(
        self, adaptation: Adaptation | None = None, card_widths: tuple[float, float] | None = None
    ) -> None:
        if card_widths and not 0 < card_widths[0] <= card_widths[1]:
            raise ValueError(f"card widths must be positive, the least first: {card_widths}")
        self.digest = model_digest()
        """SHA-256 of the model files, and of the adaptation if there is one."""
        if adaptation:
            adaptation.check()
            self.digest = hashlib.sha256((self.digest + adaptation.digest).encode()).hexdigest()
        self._widths = card_widths or (_SHORTEST / _SMALL_INDEX, math.inf)
        self._finder = Finder()
        self._namer = Namer(np.array(adaptation.weights) if adaptation else None)

    def read(self, bgr: Image) -> list[SeenCard]:
        """Accepted and unsure cards, from left to right."""
        cards = gather([index for index in self.indices(bgr) if index.confidence > _MENTION])
        cards = [card for card in cards if not any(_is_print_on(card, other) for other in cards)]
        seen = [_seen(card, _settled_confidence(card, cards), bgr) for card in cards]
        return sorted(seen, key=lambda card: card.centre)

    def indices(self, bgr: Image) -> list[Index]:
        """All that might be a corner index, the surest first."""
        if bgr.dtype != np.uint8 or bgr.ndim != 3 or bgr.shape[2] != 3:
            raise ValueError(f"expected 8-bit BGR pixels, not {bgr.dtype} of shape {bgr.shape}")
        pyramid = Pyramid(bgr)
        first = self._namer.name(pyramid, self._finder.find(pyramid, self._scales(*bgr.shape[:2])))
        named = [index for index in first if index.confidence >= _PLAIN or index.real <= 0.02]
        doubtful = [index for index in first if index.confidence < _PLAIN and index.real > 0.02]
        named += self._look_again(pyramid, doubtful)
        kept: list[Index] = []
        for index in sorted(named, key=lambda index: -index.confidence):
            if not any(index.spot.overlaps(other.spot) for other in kept):
                kept.append(index)
        return kept

    def _look_again(self, pyramid: Pyramid, indices: list[Index]) -> list[Index]:
        """The mean of two better-centred views, a little apart."""
        nudges = (cmath.exp(0.06 + 0.04j), cmath.exp(-0.06 - 0.04j))
        spots = [Spot(i.spot.middle, i.spot.axis * nudge) for i in indices for nudge in nudges]
        views = self._namer.name(pyramid, spots)
        pairs = zip(views[::2], views[1::2], strict=True)
        return [replace(a, scores=(a.scores + b.scores) / 2) for a, b in pairs]

    def _scales(self, height: int, width: int) -> list[float]:
        least, most = self._widths
        scale = min(
            _SHORTEST / (_SMALL_INDEX * least), 1, math.sqrt(_MOST_PIXELS / max(height * width, 1))
        )
        scales = []
        while min(height, width) * scale >= 32:
            scales.append(scale)
            if _LONGEST / scale >= _JUMBO_INDEX * most:
                break
            scale /= 2
        return scales


def _is_print_on(card: Card, other: Card) -> bool:
    """Whether this is the pips or figure of a surer card, whose indices are of another size."""
    if other.confidence <= max(card.confidence, 0.8):
        return False
    shorter, longer = sorted((card.index_length, other.index_length))
    return longer > 1.6 * shorter and other.covers(card.indices[0].spot.middle)


def _settled_confidence(card: Card, cards: list[Card]) -> float:
    """Lower where another reading may be of this same physical card."""
    confidence = own = card.confidence
    for other in cards:
        if other is card or not (other.name[0] == card.name[0] or other.name[1] == card.name[1]):
            continue
        rival = other.confidence
        if other.name == card.name:
            weaker = (len(card.indices), own) < (len(other.indices), rival)
            if weaker and card.may_be(other, 1.4 * SAME_CARD):
                confidence = min(confidence, 0.5)
        elif card.may_be(other, 0.6 * SAME_CARD):
            rival_odds, own_odds = (p / max(1 - p, 0.01) for p in (rival, own))
            confidence = min(confidence, own_odds / (own_odds + rival_odds))
    return confidence


def _seen(card: Card, confidence: float, bgr: Image) -> SeenCard:
    corners = np.array(card.outline)
    xs, ys = corners.real.clip(0, bgr.shape[1]), corners.imag.clip(0, bgr.shape[0])
    return SeenCard(
        card=card.name,
        confidence=round(confidence, 4),
        box=(round(xs.min()), round(ys.min()), round(xs.max()), round(ys.max())),
        centre=(round(float(corners.real.mean()), 1), round(float(corners.imag.mean()), 1)),
        accepted=confidence >= ACCEPT,
    )
