"""A wheel that runs its own course once the ball is launched, and the staff beside it."""

from collections.abc import Callable
from random import Random

from msgspec.structs import replace

from drivers.readings import PocketName, WheelPhase
from drivers.virtual_cammegh import VirtualSlingshot
from studio.games.game import Json
from studio.sim.moves import SUPERVISOR, Move, Tap
from studio.sim.simulator.agenda import Agenda, Timer
from studio.sim.simulator.blind import BlindFaults
from studio.sim.simulator.devices import Cable
from studio.sim.simulator.faults import Faults
from studio.sim.staff import Staff

_STATUS_EVERY = 500
_IN_THE_TRACK, _DROPPING, _SHOWN, _STUCK = 6_000, 4_000, 4_000, 30_000
_PATIENCE_WITH_SENSOR = 8_000


class Wheel:
    """`pocket` is where the ball lies. `watchers` are told each true phase, as a camera sees it."""

    def __init__(
        self,
        rng: Random,
        pockets: tuple[PocketName, ...],
        cable: Cable,
        agenda: Agenda,
        faults: Faults,
        blind: BlindFaults,
    ) -> None:
        self._rng, self._pockets, self._cable = rng, pockets, cable
        self._agenda, self._faults, self._blind = agenda, faults, blind
        self.phase: WheelPhase = "ready"
        self.pocket: PocketName | None = None
        self.landed_at: int | None = None
        self.watchers: list[Callable[[], None]] = []
        self._sensor = VirtualSlingshot()
        self._sensor.move("ready")
        self._course = Timer(agenda, self._go_on)
        self._pulse = Timer(agenda, self._report)
        self._pulse.within(0)

    def launch(self) -> None:
        self.pocket = self.landed_at = None
        self._enter("spinning", _IN_THE_TRACK)

    def take_ball_out(self) -> None:
        self._course.cancel()
        self._enter("ready")

    def _go_on(self) -> None:
        if self.phase == "spinning":
            self._enter("closing", _DROPPING)
        elif self.phase == "closing":
            self._land()
        else:
            self._enter("ready")

    def _land(self) -> None:
        index = self._rng.randrange(len(self._pockets))
        self.pocket, self.landed_at = self._pockets[index], self._agenda.now
        stuck = self._faults.strikes("stuck-sensor")
        if not stuck:
            self._sensor.land(self._pockets[index - self._blind.strikes("misread", times=5)])
        self._enter("settled", _STUCK if stuck else _SHOWN)

    def _enter(self, phase: WheelPhase, lasts: int | None = None) -> None:
        self.phase = phase
        if phase != "settled":
            self._sensor.move(phase)
        if lasts:
            self._course.within(lasts)
        self._pulse.within(0)
        for watcher in self.watchers:
            self._agenda.after(_STATUS_EVERY, watcher)

    def _report(self) -> None:
        self._pulse.within(_STATUS_EVERY)
        line = self._sensor.status()
        if not self._cable.may_unplug(line, times=0.2):
            garbles = self._faults.strikes("garbled-scan", times=0.2)
            self._cable.send(self._cable.garbled(line) if garbles else line)


class FallibleWheelStaff(Staff):
    def __init__(self, rng: Random, wheel: Wheel, agenda: Agenda, faults: Faults) -> None:
        super().__init__(rng)
        self.wheel, self._agenda, self._faults = wheel, agenda, faults
        self._spun_in: str | None = None

    def look(self, view: Json) -> None:
        """A wheel's sensor notices everything."""

    def _work(self, view: Json) -> Move | None:
        wheel, key = self.wheel, view["prompt"]["key"]
        early = key == "betting" and self._spun_in != view["round"]["id"]
        if wheel.phase == "ready":
            if not view["wheel"] or view["wheel"]["phase"] != "ready":
                return None
            if key in ("spin", "respin") or (early and self._faults.strikes("early-spin", 0.2)):
                self._spun_in = view["round"]["id"]
                wheel.launch()
        elif key == "spinning" and wheel.landed_at is not None:
            if self._agenda.now - wheel.landed_at > _PATIENCE_WITH_SENSOR:
                return Tap("key-in", SUPERVISOR, {"reason": "device-fault", "pocket": wheel.pocket})
        elif key == "spinning" and self._faults.strikes("no-spin", times=0.1):
            wheel.take_ball_out()
            if self._rng.random() < 0.5:  # or else only the wheel tells of it
                return Tap("no-spin", details={"reason": "too-few-laps"})
        return None

    def _rule(self, view: Json, seconds: float) -> Tap | None:
        tap = super()._rule(view, seconds)
        if tap and tap.name == "key-in":
            return replace(tap, details=tap.details | {"pocket": self.wheel.pocket})
        return tap

    def _preferred_ways(self, view: Json) -> tuple[str, ...]:
        hold, pocket = view["hold"], self.wheel.pocket
        if hold["reason"] == "no-spin-called":
            return ("respin",)
        if hold["reason"] == "recovered-result" and hold["detail"]["pocket"] == pocket:
            return ("confirm-pocket",)
        return ("void", "resume") if pocket is None else ("key-in", "void", "resume")
