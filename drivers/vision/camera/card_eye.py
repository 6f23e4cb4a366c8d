"""A card camera: its zones, its reader, and what it learns from the scanner."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from drivers.readings import Card, Reading
from drivers.vision.camera import samples
from drivers.vision.camera.agreement import Tally
from drivers.vision.camera.barcodes import BarcodeReader, DecoderMissing
from drivers.vision.camera.eye import Eye, Keep
from drivers.vision.camera.feed import Frame
from drivers.vision.camera.folder import CameraFileError, CameraFolder, ModelChoice
from drivers.vision.camera.messages import Aim, Mark, ModelInUse, Truth
from drivers.vision.camera.patch import Patch
from drivers.vision.camera.places import Places
from drivers.vision.camera.settings import CardCameraSettings
from drivers.vision.camera.showing import ReadingZone, Showing
from drivers.vision.camera.sighting import Reader, Sighting, by_faces, card_widths
from drivers.vision.camera.zones import READING, Zones, checked_zones
from drivers.vision.cards import Adaptation, AdaptationError, FaceReader
from drivers.vision.files import Pixels

_MOST_SHOWN = 64


class _Shown(NamedTuple):
    at: float
    seen: Sighting
    crop: Pixels | None


def chosen_adaptation(folder: CameraFolder, choice: ModelChoice) -> Adaptation | None:
    if not choice.adaptation:
        return None
    adaptation = Adaptation.load(folder.adaptation_path(choice.adaptation))
    if adaptation.digest != choice.adaptation:
        raise AdaptationError("the adaptation has been altered; calibrate again")
    return adaptation


class CardEye(Eye):
    def __init__(self, settings: CardCameraSettings, folder: CameraFolder) -> None:
        super().__init__(Tally(folder))
        self._settings, self._folder = settings, folder
        self._samples = samples.Samples(folder.samples)
        self._choice: ModelChoice | None = None
        self._zones: Zones = {}
        self._new_reader: Callable[[], Reader] | None = None
        self._readers: dict[str, Reader] = {}
        self._shape: tuple[int, ...] = ()
        self._reading: ReadingZone | None = None
        self._places = Places({}, None)
        self._shown: deque[_Shown] = deque(maxlen=_MOST_SHOWN)

    def refresh(self) -> None:
        try:
            if (zones := self._folder.zones()) != self._zones:
                self._use(zones, None)
            self._choose_reader()
        except (CameraFileError, DecoderMissing) as error:
            self.obstacle = str(error)
            return
        except AdaptationError:
            self.obstacle = (
                "the adaptation is damaged, or for another model: run `studio calibrate`"
            )
            return
        places = self._settings.table_places
        if places and (strays := sorted(zones.keys() - {READING, *places})):
            self.obstacle = f"its zone {strays[0]} is no place at this table: remove or rename it"
        elif self._settings.role != "witness" and READING not in zones:
            self.obstacle = "it has no reading zone: draw one"
        else:
            self.obstacle = None if zones else "it has no zones: draw them"

    def set_aim(self, values: dict[str, Any] | None, by: str) -> None:
        zones = checked_zones(values or {})
        self._folder.save_zones(zones)
        self._use(zones, by)
        self.refresh()

    def _use(self, zones: Zones, by: str | None) -> None:
        self._zones, self.aim = zones, Aim(zones=zones, by=by)
        self.start_afresh()

    def _choose_reader(self) -> None:
        if self._settings.read == "barcodes":
            if not self._new_reader:
                barcodes = BarcodeReader(self._settings.as_scanner(), self._settings.decoder)
                self._new_reader = lambda: barcodes.read
            return
        if (choice := self._folder.model_choice()) == self._choice:
            return
        adaptation = chosen_adaptation(self._folder, choice)
        widths = card_widths(self._settings.card_width)
        # One for each zone, as a reader keeps its networks planned for a few sizes only.
        self._new_reader = lambda: by_faces(FaceReader(adaptation, widths))
        self._choice, self._readers = choice, {}
        self.model = ModelInUse(sha256=FaceReader(adaptation).digest, by=choice.by)
        self.tally = Tally(self._folder, self.model.sha256)
        self.start_afresh()

    def start_afresh(self) -> None:
        self._shape, self.marks = (), ()

    def _lay_out(self, shape: tuple[int, ...], new_reader: Callable[[], Reader]) -> None:
        self._readers = {
            n: self._readers.get(n) or self._counted(new_reader()) for n in self._zones
        }
        patches = {n: Patch(zone, shape, self._readers[n]) for n, zone in self._zones.items()}
        reading = patches.pop(READING, None)
        if reading and self._reading and reading.where == self._reading.patch.where:
            self._reading.resume(reading)
        else:
            self._reading = ReadingZone(reading) if reading else None
        self._places, self._shape = Places(patches, reading), shape

    def _counted(self, reader: Reader) -> Reader:
        def read(pixels: Pixels) -> list[Sighting]:
            self.inferences += 1
            return reader(pixels)

        return read

    def look(self, frame: Frame, keep: Keep) -> list[Reading]:
        if self.obstacle or not self._new_reader:
            return []
        if frame.pixels.shape != self._shape:
            self._lay_out(frame.pixels.shape, self._new_reader)
        readings: list[Reading] = []
        before = self.inferences
        if self._reading and (showing := self._reading.look(frame.pixels, frame.at)):
            readings.append(self._take(showing, frame, keep))
        if felt := self._places.look(frame.pixels, frame.at, keep, self.inferences == before):
            readings.append(felt)
        patches = [
            *self._places.patches.values(),
            *([self._reading.patch] if self._reading else []),
        ]
        seen = (each for patch in patches for latest in patch.readings[-1:] for each in latest)
        self.marks = tuple(_mark(each, self._shape) for each in seen)
        return readings

    def _take(self, showing: Showing, frame: Frame, keep: Keep) -> Reading:
        reading, seen = showing
        if seen:
            seen = replace(seen, sure=isinstance(reading, Card))
            self._shown.append(_Shown(frame.at, seen, samples.crop(frame.pixels, seen)))
        reading = replace(reading, picture=keep(frame.pixels))
        return replace(reading, distinct=True) if isinstance(reading, Card) else reading

    def compare(self, truth: Truth) -> None:
        """A place with no card in view is passed over, since its cards may have been picked up."""
        shown = [each for each in self._shown if each.at >= truth.since]
        self._shown.clear()
        views = {n: v for n, v in self._places.views.items() if v.seen and v.at >= truth.since}
        compared = views.keys() & truth.places.keys()
        for name in compared:
            _, pixels, seen = views[name]
            crops = [samples.crop(pixels, each, seen) for each in seen]
            self._learn(seen, crops, truth.places[name])
        if shown and not compared:
            cards = [card for cards in truth.places.values() for card in cards]
            self._learn([each.seen for each in shown], [each.crop for each in shown], cards)

    def _learn(
        self, seen: Sequence[Sighting], crops: Sequence[Pixels | None], cards: Sequence[str]
    ) -> None:
        self.tally.add(samples.outcomes(seen, cards))
        if self._settings.read == "faces":
            for crop, card in zip(crops, samples.labels(seen, cards), strict=True):
                if card and crop is not None:
                    self._samples.add(crop, card)


def _mark(sighting: Sighting, shape: tuple[int, ...]) -> Mark:
    left, top, right, bottom = sighting.box
    corners = ((left, top), (right, top), (right, bottom), (left, bottom))
    outline = tuple((x / shape[1], y / shape[0]) for x, y in corners)
    label = sighting.card or str(sighting.reading.__struct_config__.tag)
    return Mark(label, sighting.sure, outline)
