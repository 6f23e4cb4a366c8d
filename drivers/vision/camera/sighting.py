"""One card in one frame, however it was read."""

from collections.abc import Callable

from msgspec import Struct

from drivers.readings import Card, Reading
from drivers.vision.camera.pixels import Box, overlap
from drivers.vision.cards import FaceReader
from drivers.vision.files import Pixels

_FAINT = 0.5  # so faint an index says little of where its card's centre is


class Sighting(Struct, frozen=True):
    """Unless it is `sure`, `reading` is a guess, and must never reach the table."""

    reading: Reading
    sure: bool
    box: Box
    centre: tuple[float, float]
    confidence: float = 1

    @property
    def card(self) -> str | None:
        return self.reading.card if isinstance(self.reading, Card) else None

    def is_part_of(self, other: "Sighting") -> bool:
        """A doubtful index on the face of a surer card is most likely a piece of its artwork."""
        (x, y), (left, top, right, bottom) = self.centre, other.box
        is_on_it = left < x < right and top < y < bottom
        is_on_it |= self.confidence < _FAINT and overlap(self.box, other.box)
        return is_on_it and not self.sure and self.confidence < other.confidence


Reader = Callable[[Pixels], list[Sighting]]


def by_faces(reader: FaceReader) -> Reader:
    return lambda pixels: [
        Sighting(Card(card=seen.card), seen.accepted, seen.box, seen.centre, seen.confidence)
        for seen in reader.read(pixels)
    ]


def card_widths(width: int | None) -> tuple[float, float] | None:
    """Room for perspective, and for a card that is held above the felt."""
    return (0.8 * width, 1.4 * width) if width else None
