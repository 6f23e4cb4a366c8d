"""The demo's table from above: where its zones are, and how a hand lies in one."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from drivers.vision.camera.zones import READING, Outline, Zones
from drivers.vision.cards.drawing import Placed
from studio.games.game import Game

SIZE = (1280, 720)
CARD_WIDTH = 100
_SEATS, _SEAT_WIDTH = 7, 182
_FIRST_CARD = (56, 84)  # its centre, from the zone's corner
# A card leaves the index of the one under it in view. A wide zone has room to lay them apart.
_FANNED, _APART, _NEXT_ROW = 32, 112, 58


def zones(game: Game[Any]) -> Zones:
    if game.seats:
        places = {
            f"seat:{seat}": _box(6 + _SEAT_WIDTH * (_SEATS - seat), 340, _SEAT_WIDTH - 6, 360)
            for seat in range(1, _SEATS + 1)
        }
        places["dealer"] = _box(300, 50, 620, 250)
    else:
        places = {to: _box(220 + 470 * n, 400, 370, 190) for n, to in enumerate(game.places)}
    return places | {READING: _box(1010, 50, 230, 230)}


def _box(left: int, top: int, width: int, height: int) -> Outline:
    corners = ((0, 0), (width, 0), (width, height), (0, height))
    return tuple(
        (round((left + x) / SIZE[0], 4), round((top + y) / SIZE[1], 4)) for x, y in corners
    )


def _bounds(zone: Outline) -> tuple[float, float, float, float]:
    (left, top), _, (right, bottom), _ = zone
    return left * SIZE[0], top * SIZE[1], right * SIZE[0], bottom * SIZE[1]


def laid_out(zones: Zones, cards: Iterable[tuple[str | None, str]]) -> list[Placed]:
    """`cards` are faces, or None for backs, each with its place, in the order dealt."""
    counts: Counter[str] = Counter()
    placed: list[Placed] = []
    for card, to in cards:
        left, top, right, _ = _bounds(zones[to])
        step = _FANNED if right - left < 3 * CARD_WIDTH else _APART
        row, column = divmod(counts[to], int((right - left - CARD_WIDTH) // step) + 1)
        x, y = left + _FIRST_CARD[0] + step * column, top + _FIRST_CARD[1] + _NEXT_ROW * row
        placed.append(Placed(card, x, y, (-2, 1, 3)[len(placed) % 3]))
        counts[to] += 1
    return placed


def shown(zones: Zones, card: str, angle: float) -> Placed:
    left, top, right, bottom = _bounds(zones[READING])
    return Placed(card, (left + right) / 2, (top + bottom) / 2, angle)
