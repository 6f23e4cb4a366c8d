"""The table's devices as the loop sees them: their readings, their health, and their orders."""

import logging
from collections.abc import Mapping

from msgspec.structs import replace

from drivers import readings as read
from drivers.config import AutomaticSettings, DeviceSettings
from drivers.device import Arrival, DeviceMessage, LinkDown, LinkUp, Post, open_device
from studio.daemon.clock import TableClock
from studio.daemon.croupier import Croupier
from studio.daemon.desk import Desk
from studio.daemon.readings import as_input
from studio.engine import STORAGE_FAILED, Engine
from studio.panel.picture import DeviceHealth
from studio.sources import Source, Sources, Submit
from studio.table import inputs as inp

log = logging.getLogger(__name__)

WHEEL_STUCK = "wheel-stuck"
_SHORTEST_BADGE = 10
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
    ) -> None:
        self._engine, self._desk, self._clock, self._submit = engine, desk, clock, submit
        self.devices = {name: open_device(name, each, post) for name, each in settings.items()}
        self.health = {name: DeviceHealth(each.protocol) for name, each in settings.items()}
        self.unheard = set(settings)
        roles = {name: Source(each.role, each.public_view) for name, each in settings.items()}
        self.sources = Sources(roles, lambda: engine.table, submit)
        self._croupiers = {
            name: Croupier(each)
            for name, each in settings.items()
            if isinstance(each, AutomaticSettings) and each.automatic
        }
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
            case LinkUp(device):
                self._take_link(device, None)
            case LinkDown(device, _, reason):
                self._take_link(device, reason)

    def tend(self) -> None:
        """After every turn of the loop. Nothing is acknowledged or ordered while writes fail."""
        self.sources.expire(self._clock.now)
        if self._engine.write_error:
            return
        for arrival, refused in self._unacknowledged:
            self.devices[arrival.device].acknowledge(arrival, refused)
        self._unacknowledged.clear()
        for name, croupier in self._croupiers.items():
            was_stuck = croupier.stuck
            for command in croupier.commands(self._engine.table, self._clock.now):
                self.devices[name].send(command)
            if croupier.stuck != was_stuck:
                self._submit(inp.Alarm(WHEEL_STUCK, croupier.stuck, name))

    def _take(self, device: str, reading: read.Reading, at: int) -> str | None:
        raw: bytes | None = reading.raw
        if isinstance(reading, read.UnknownCode):
            for news in self._desk.roster_news():
                self._submit(news)
            if self._desk.take_badge(reading.code):
                self._submit(inp.BadScan(device, "badge"))
                return None
            if len(reading.code) >= _SHORTEST_BADGE:  # it may be a badge that works elsewhere
                raw = None
        elif isinstance(reading, read.Garbled) and self._desk.holds_badge(reading.raw):
            raw = None
        if reading.picture:
            self._submit(inp.Picture(device, reading.picture))
        input_ = as_input(reading, device, at)
        if isinstance(input_, inp.FromDevice):
            return self.sources.take(input_, raw or None)
        return self._submit(input_, raw=raw or None)

    def _take_link(self, device: str, fault: str | None) -> None:
        log.log(logging.WARNING if fault else logging.INFO, "%s: %s", device, fault or "reading")
        health = replace(self.health[device], online=fault is None, fault=fault)
        self.health = self.health | {device: health}
        self.sources.take(inp.Link(device, fault))
        self.unheard.discard(device)
