"""The zones of the places: which cards lie still in each."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from drivers.readings import FeltSeen
from drivers.vision.camera.eye import Keep
from drivers.vision.camera.patch import Patch
from drivers.vision.camera.sighting import Sighting
from drivers.vision.files import Pixels

_STILL_SECONDS = 0.2
_AGREEING_FRAMES = 2
_REPEAT_SECONDS = 0.5
_BUSY_PLACE_SECONDS = 1.5


class View(NamedTuple):
    """A place as it was last read."""

    at: float
    pixels: Pixels
    seen: list[Sighting]


class Places:
    def __init__(self, patches: dict[str, Patch], reading: Patch | None) -> None:
        self.patches = patches
        self.views: dict[str, View] = {}
        self._zones = [*patches.values(), *([reading] if reading else [])]
        self._told: dict[str, tuple[str, ...]] = {}
        self._settled: dict[str, tuple[str, ...]] = {}
        self._told_at = self._settled_at = 0.0

    def look(self, pixels: Pixels, at: float, keep: Keep, may_read: bool) -> FeltSeen | None:
        """Reads one zone a frame at most, so that the reading zone never waits long."""
        for patch in self.patches.values():
            patch.watch(pixels, at)
        unread = [
            name
            for name, patch in self.patches.items()
            if at - patch.still_since >= _STILL_SECONDS and len(patch.readings) < _AGREEING_FRAMES
        ]
        if unread and may_read:
            name = min(unread, key=lambda name: self.patches[name].still_since)
            patch = self.patches[name]
            patch.read(pixels)
            self.views[name] = View(at, pixels, self._own(patch.readings[-1]))
        settled = {n: p for n, p in self.patches.items() if len(p.readings) >= _AGREEING_FRAMES}
        places = {name: self._agreed(patch) for name, patch in settled.items()}
        if places != self._settled:
            self._settled, self._settled_at = places, at
        if not self._is_due(at):
            return None
        is_news = places != self._told and any(places.values())
        picture = keep(self._only(settled.values(), pixels)) if is_news else None
        self._told, self._told_at = places, at
        return FeltSeen(places=places, picture=picture)

    def _only(self, read: Collection[Patch], pixels: Pixels) -> Pixels:
        """A hold shows this picture at once, so it keeps no card that was in a hand or unread."""
        shown = np.zeros(pixels.shape[:2], np.uint8)
        for patch in read:
            patch.paint(shown, 1)
        for patch in self._zones:
            if patch not in read:
                patch.paint(shown, 0)
        return pixels * shown[..., None]

    def _is_due(self, at: float) -> bool:
        """A place that is left out is taken as covered, but the proposed mend needs them all."""
        whole = len(self._settled) == len(self.patches)
        if not self._settled or not (whole or at - self._settled_at >= _BUSY_PLACE_SECONDS):
            return False
        return self._settled != self._told or at - self._told_at >= _REPEAT_SECONDS

    def _own(self, seen: list[Sighting]) -> list[Sighting]:
        """A card that lies where two zones overlap counts in neither."""
        return [each for each in seen if sum(zone.holds(each) for zone in self._zones) == 1]

    def _agreed(self, patch: Patch) -> tuple[str, ...]:
        first, second = (
            Counter(each.card for each in self._own(seen) if each.sure and each.card)
            for seen in patch.readings
        )
        return tuple(sorted((first & second).elements()))
