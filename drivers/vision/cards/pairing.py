"""Gathers the two or four indices of each physical card, so that it counts once."""

import cmath
import itertools
import math
from statistics import fmean

from drivers.vision.cards.networks import Index

SAME_CARD = 0.56
"""The most `misfit` among the indices of one card."""
_MOST_TWIST = math.radians(44)


def _to_centre(index: Index, right_hand: bool) -> complex:
    way = -index.to_centre.conjugate() if right_hand else index.to_centre
    return way * index.spot.axis * -1j


def _same_end(a: Index, b: Index) -> bool:
    return (a.spot.axis / b.spot.axis).real > 0


def misfit(group: list[Index]) -> float:
    """How badly indices fit one card, with each given the corner that suits them best.

    It is the widest gap between the centres they point to, in card diagonals, plus penalties for
    not being parallel and for overruling the namer on left and right.
    """
    ratios = [a.spot.axis / b.spot.axis for a, b in itertools.combinations(group, 2)]
    twist = max(abs(cmath.phase(ratio * ratio)) / 2 for ratio in ratios)
    if len(group) > 4 or twist > _MOST_TWIST or any(not 0.55 < abs(r) < 1 / 0.55 for r in ratios):
        return math.inf
    ends = [_same_end(group[0], index) for index in group]
    best = math.inf
    for hands in itertools.product((False, True), repeat=len(group)):
        placed = list(zip(group, hands, strict=True))
        doubt = 0.07 * sum(abs(i.right_hand) for i, right in placed if right != (i.right_hand > 0))
        if doubt >= best or len(set(zip(ends, hands, strict=True))) < len(group):
            continue  # the same corner twice is two cards
        ways = [(index.spot.middle, _to_centre(index, right)) for index, right in placed]
        gap = max(
            abs(a + from_a - b - from_b) / (abs(from_a) + abs(from_b))
            for (a, from_a), (b, from_b) in itertools.combinations(ways, 2)
        )
        best = min(best, gap + doubt)
    return best + 0.15 * twist


def gather(indices: list[Index]) -> list["Card"]:
    """Indices that name the same card and fit one outline, joined best fit first."""
    groups = {n: [index] for n, index in enumerate(indices)}
    home = list(range(len(indices)))
    pairs = sorted(
        (misfit([a, b]), m, n)
        for (m, a), (n, b) in itertools.combinations(enumerate(indices), 2)
        if a.card == b.card
    )
    for cost, m, n in pairs:
        kept, gone = home[m], home[n]
        if cost < SAME_CARD and kept != gone and misfit(groups[kept] + groups[gone]) < SAME_CARD:
            groups[kept] += groups.pop(gone)
            home = [kept if place == gone else place for place in home]
    return [Card(group) for group in groups.values()]


class Card:
    """The indices of one physical card."""

    def __init__(self, indices: list[Index]) -> None:
        self.indices = sorted(indices, key=lambda index: -index.confidence)
        best, *others = self.indices
        self.name = best.card
        # A second index helps, but less than if it were independent: it is the same print.
        help_from_others = math.prod(math.sqrt(1 - other.confidence) for other in others)
        self.confidence = 1 - (1 - best.confidence) * help_from_others
        self.index_length = fmean(abs(index.spot.axis) for index in indices)
        self.outline = _outline(self.indices)
        """Its four corners, covered or not."""

    def covers(self, point: complex) -> bool:
        edges = itertools.pairwise([*self.outline, self.outline[0]])
        return all(((point - start) / (end - start)).imag > 0 for start, end in edges)

    def may_be(self, other: "Card", limit: float) -> bool:
        """Whether the two claim different corners of one outline."""
        if abs(sum(self.outline) - sum(other.outline)) / 4 > abs(self.outline[0] - self.outline[2]):
            return False
        return (
            not any(
                _same_end(a, b) and (a.right_hand > 0) == (b.right_hand > 0)
                for a, b in itertools.product(self.indices, other.indices)
            )
            and misfit(self.indices + other.indices) < limit
        )


def _outline(group: list[Index]) -> list[complex]:
    ways = [_to_centre(index, index.right_hand > 0) for index in group]
    centre = sum(i.spot.middle + way for i, way in zip(group, ways, strict=True)) / len(group)
    axis = sum(i.spot.axis * (1 if _same_end(group[0], i) else -1) for i in group) / len(group)
    reach = [(centre - index.spot.middle) / (axis * -1j) for index in group]
    across = sum(abs(way.real) for way in reach) / len(group) + 0.3
    down = sum(abs(way.imag) for way in reach) / len(group) + 0.7
    signs = ((-1, -1), (1, -1), (1, 1), (-1, 1))
    return [centre + complex(x * across, y * down) * axis * -1j for x, y in signs]
