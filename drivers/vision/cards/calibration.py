"""Fits an adaptation to labelled pictures of a studio's own deck."""

import cmath
import random
from collections.abc import Iterable

import numpy as np

from drivers.vision.cards.adaptation import Adaptation, AdaptationError
from drivers.vision.cards.networks import (
    EMBEDDING,
    RANKS,
    SCORES,
    SUITS,
    Index,
    Namer,
    Pyramid,
    Spot,
    chances,
    model_digest,
)
from drivers.vision.cards.pairing import SAME_CARD, misfit
from drivers.vision.cards.pixels import Floats, Image
from drivers.vision.cards.reader import FaceReader

_VIEWS = 8
_STEPS = 300
_RESTRAINT = 2e-3


def adapt(samples: Iterable[tuple[Image, str]]) -> Adaptation:
    """Learns from pictures of one face-up card each, with its name, such as `TH`.

    Every rank and suit must be among them. A picture in which no index is found is passed over.
    The same samples give the same adaptation.
    """
    reader, namer, rng = FaceReader(), Namer(), random.Random(0)
    examples: list[tuple[Index, Floats]] = []
    learned: list[str] = []
    for bgr, card in samples:
        if len(card) != 2 or card[0] not in RANKS or card[1] not in SUITS:
            raise AdaptationError(f"{card!r} is not a card")
        indices = reader.indices(bgr)
        if not (own := _of_one_card(indices)):
            continue
        learned.append(card)
        wanted = np.zeros(SCORES)
        wanted[[RANKS.index(card[0]), 13 + SUITS.index(card[1]), 17]] = 1
        pyramid = Pyramid(bgr)
        spots = [_nudged(index.spot, rng) for index in own for _ in range(_VIEWS)]
        examples += [(view, wanted) for view in namer.name(pyramid, spots)]
        # What the model refuses now, it must go on refusing.
        others = [_beside(index.spot, rng) for index in own for _ in range(_VIEWS)]
        views = namer.name(pyramid, others) + indices
        examples += [(view, view.chances) for view in views if view.real < 0.05]
    if missing := [sign for sign in RANKS + SUITS if sign not in "".join(learned)]:
        raise AdaptationError(
            f"no readable picture of {', '.join(missing)}: show every rank and suit"
        )
    weights = _fit(examples).round(5).tolist()
    return Adaptation(model=model_digest(), samples=len(learned), weights=weights)


def _of_one_card(indices: list[Index]) -> list[Index]:
    own: list[Index] = []
    for index in sorted(indices, key=lambda index: -index.real):
        if index.real > 0.05 and (not own or misfit([*own, index]) < SAME_CARD):
            own.append(index)
    return own


def _nudged(spot: Spot, rng: random.Random) -> Spot:
    shift, zoom = (complex(rng.gauss(0, size), rng.gauss(0, size)) for size in (0.03, 0.06))
    return Spot(spot.middle + shift * spot.axis, spot.axis * cmath.exp(zoom))


def _beside(spot: Spot, rng: random.Random) -> Spot:
    shift = cmath.rect(rng.uniform(0, 2), rng.uniform(0, cmath.tau))
    return Spot(spot.middle + shift * spot.axis, spot.axis * rng.choice((1, -1)))


def _fit(examples: list[tuple[Index, Floats]]) -> Floats:
    """Logistic regression on top of the model's own scores, held near zero."""
    embeddings = np.stack([index.embedding for index, _ in examples])
    scores = np.stack([index.scores for index, _ in examples])
    wanted = np.stack([target for _, target in examples])
    # A quarter of this bounds the loss's curvature near enough to step by its inverse.
    spread = embeddings.T @ embeddings / len(examples)
    step = np.linalg.inv(spread / 4 + _RESTRAINT * np.eye(EMBEDDING))
    weights = np.zeros((EMBEDDING, SCORES))
    for _ in range(_STEPS):
        error = chances(scores + embeddings @ weights) - wanted
        weights -= step @ (embeddings.T @ error / len(examples) + _RESTRAINT * weights)
    return weights
