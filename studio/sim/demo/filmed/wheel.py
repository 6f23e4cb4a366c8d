"""A croupier at a rendered wheel. The sensor tells of the same spin that the camera sees."""

import time
from random import Random
from typing import Any

from drivers.readings import PocketName, WheelPhase
from drivers.vision.files import Pixels
from drivers.vision.wheel.layout import Cells
from drivers.vision.wheel.virtual import VirtualWheel
from studio.games.game import Game, Json
from studio.sim.demo.filmed.plot import Plot
from studio.sim.moves import SUPERVISOR, Move, Signal, Tap
from studio.sim.staff import WheelStaff

# Always the same wheel, since a used data directory has its calibration.
_WHEEL_SEED, _SIZE, _TILT = 3, (640, 480), 20
# In seconds: the sensor's warning of the drop, its wait at rest, and how long it shows a result.
_WARNING, _AT_REST, _RESULT_STANDS = 3.5, 1.0, 4.0
_FAILS_AFTER_LAUNCH = 3.0


class FilmedWheelStaff(WheelStaff):
    def __init__(self, rng: Random, game: Game[Any], plot: Plot) -> None:
        super().__init__(rng, game)
        self._plot, self._pockets = plot, game.wheel
        cells: Cells = 38 if "00" in game.wheel else 37
        self._wheel = VirtualWheel(_WHEEL_SEED, _SIZE, cells=cells, tilt=_TILT)
        self._pocket: PocketName = 0
        earlier = self._wheel.spin(0, self._pocket)
        self._film = earlier, time.monotonic() - earlier.duration

    def scene(self) -> Pixels:
        spin, began = self._film
        return spin.frame(time.monotonic() - began)

    def move(self, view: Json, seconds: float) -> Move | None:
        """The ball waits for no hold."""
        sensor, phase = self.table.sensor, self._phase()
        if phase == sensor.phase:
            return super().move(view, seconds)
        if phase == "settled":
            sensor.land(self._pocket)
        else:
            sensor.move(phase)
        return Signal(sensor.status(), seconds=0)

    def _phase(self) -> WheelPhase:
        spin, began = self._film
        at, settled = time.monotonic() - began, spin.rested + _AT_REST
        if at < spin.launched:
            return "ready"
        if at < settled:
            return "spinning" if at < spin.dropped - _WARNING else "closing"
        return "settled" if at < spin.rested + _RESULT_STANDS else "ready"

    def _work(self, view: Json) -> Move | None:
        (spin, began), plot, key = self._film, self._plot, view["prompt"]["key"]
        at = time.monotonic() - began
        if spin.launched + _FAILS_AFTER_LAUNCH < at < spin.dropped:
            plot.fail_if_due()
        if key != "spinning" and at > spin.rested:
            plot.repair_if_due()
        if at < spin.duration or not plot.is_as_shown(view):
            return None
        if key in ("spin", "respin"):
            plot.begin(view["round"]["id"])
            self._pocket, spin.duration = self._rng.choice(self._pockets), at
            seed = self._rng.randrange(1 << 32)
            self._film = self._wheel.spin(seed, self._pocket, after=spin), time.monotonic()
        return None

    def _rule(self, view: Json, seconds: float) -> Tap | None:
        ruling = super()._rule(view, seconds)
        if ruling and view["hold"]["reason"] == "pocket-unread":
            return Tap("key-in", SUPERVISOR, ruling.details | {"pocket": self._pocket})
        return ruling
