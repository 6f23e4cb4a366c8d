"""The table's devices as the loop sees them: their readings, their health, and their orders."""

import logging
from collections.abc import Callable, Mapping

from msgspec.structs import replace

from drivers import readings as read
from drivers.config import AutomaticSettings, DeviceSettings
from drivers.device import BaseDevice, Post, open_device
from drivers.messages import Arrival, DeviceMessage, LinkDown, LinkUp
from drivers.scans import may_spell_badge
from drivers.vision.camera.device import Camera
from drivers.vision.camera.messages import Aim, ModelInUse
from studio.daemon.cameras import CAMERA_MOVED, subject_of, truth_of
from studio.daemon.clock import TableClock
from studio.daemon.croupier import Croupier
from studio.daemon.desk import Desk
from studio.daemon.readings import as_input
from studio.engine import STORAGE_FAILED, Engine
from studio.panel.picture import DeviceHealth
from studio.sources import Source, Sources, Submit
from studio.table import inputs as inp
from studio.table.entry import ms

log = logging.getLogger(__name__)

WHEEL_STUCK = "wheel-stuck"
_MOST_UNACKNOWLEDGED = 2000


class Rig:
    def __init__(
        self,
        settings: Mapping[str, DeviceSettings],
        engine: Engine,
        desk: Desk,
        clock: TableClock,
        submit: Submit,
        post: Post,
        new_device: Callable[[str, DeviceSettings, Post], BaseDevice] = open_device,
    ) -> None:
        self._engine, self._desk, self._clock, self._submit = engine, desk, clock, submit
        self.devices = {name: new_device(name, each, post) for name, each in settings.items()}
        self.cameras = {n: each for n, each in self.devices.items() if isinstance(each, Camera)}
        self._compared = engine.table.round.id if engine.table.round else None
        self.health = {name: DeviceHealth(each.protocol) for name, each in settings.items()}
        self.unheard = set(settings)
        roles = {name: Source(s.role, s.public_view, s.place) for name, s in settings.items()}
        self.sources = Sources(roles, lambda: engine.table, submit)
        automatic = {
            name: each
            for name, each in settings.items()
            if isinstance(each, AutomaticSettings) and each.automatic
        }
        self._automatic = list(automatic)
        self._croupier = Croupier(automatic[self._automatic[0]]) if automatic else None
        self._unacknowledged: list[tuple[Arrival, bool]] = []

    def start(self) -> None:
        for device in self.devices.values():
            device.start()

    def stop(self) -> None:
        for device in self.devices.values():
            device.stop()

    def handle(self, message: DeviceMessage) -> None:
        match message:
            case Arrival(device, at, readings):
                answers = [self._take(device, each, self._clock.at(at)) for each in readings]
                refused = any(answer not in (None, STORAGE_FAILED) for answer in answers)
                if len(self._unacknowledged) < _MOST_UNACKNOWLEDGED:
                    self._unacknowledged.append((message, refused))
            case LinkUp(device, _, dropped):
                if dropped:
                    self._submit(inp.Flood(device, dropped))
                self._take_link(device, None)
            case LinkDown(device, _, reason, quiet_seconds):
                self._take_link(device, reason, ms(quiet_seconds))

    def tend(self) -> None:
        """After every turn of the loop. Nothing is acknowledged or ordered while writes fail."""
        self.sources.expire(self._clock.now)
        if self.cameras:
            self._tend_cameras()
        if self._engine.write_error:
            return
        for arrival, refused in self._unacknowledged:
            self.devices[arrival.device].acknowledge(arrival, refused)
        self._unacknowledged.clear()
        if self._croupier:
            self._run_wheel(self._croupier)

    def _run_wheel(self, croupier: Croupier) -> None:
        """Two ports of one wheel must not both order its launch."""
        was_stuck, first = croupier.stuck, self._automatic[0]
        for command in croupier.commands(self._engine.table, self._clock.now):
            port = next((name for name in self.sources.leading if name in self._automatic), first)
            self.devices[port].send(command)
        if croupier.stuck != was_stuck:
            self._submit(inp.Alarm(WHEEL_STUCK, croupier.stuck, first))

    def _tend_cameras(self) -> None:
        latest = self._engine.table.round
        if latest and latest.ending == "result" and latest.id != self._compared:
            self._compared, since = latest.id, self._clock.monotonic(latest.shut_at)
            if truth := truth_of(latest, since, self.cameras):
                for camera in self.cameras.values():
                    camera.compare(truth)
        for name, camera in self.cameras.items():
            camera.in_play = self._engine.table.live is not None
            if (agreement := camera.counters.agreement) != self.health[name].agreement:
                self.health = self.health | {name: replace(self.health[name], agreement=agreement)}

    def _take(self, device: str, reading: read.Reading, at: int) -> str | None:
        if isinstance(reading, ModelInUse):
            return self._submit(inp.Model(device, reading.sha256, reading.by))
        if isinstance(reading, Aim):
            if reading.knocked or reading.by:
                self._submit(inp.Alarm(CAMERA_MOVED, reading.knocked, device))
            return self._submit(inp.Aim(device, reading.zones, reading.calibration, reading.by))
        raw: bytes | None = reading.raw
        if isinstance(reading, read.UnknownCode):
            for news in self._desk.roster_news():
                self._submit(news)
            if self._desk.take_badge(reading.code):
                self._submit(inp.BadScan(device, "badge"))
                return None
        if self._engine.table.deals_cards and may_spell_badge(reading):
            raw = None
        if reading.picture:
            shows = subject_of(reading, self._engine.table)
            self._submit(inp.Picture(device, reading.picture, shows))
        input_ = as_input(reading, device, at)
        if isinstance(input_, inp.FromDevice):
            return self.sources.take(input_, raw or None)
        return self._submit(input_, raw=raw or None)

    def _take_link(self, device: str, fault: str | None, quiet_ms: int = 0) -> None:
        log.log(logging.WARNING if fault else logging.INFO, "%s: %s", device, fault or "reading")
        health = replace(self.health[device], online=fault is None, fault=fault)
        self.health = self.health | {device: health}
        self.sources.take(inp.Link(device, fault, quiet_ms=quiet_ms))
        self.unheard.discard(device)
