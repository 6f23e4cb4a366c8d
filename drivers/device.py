"""A thread that keeps one device's link open and posts what the device says."""

import threading
import time
from collections.abc import Callable

import msgspec

from drivers.config import DeviceSettings, HeartbeatSettings
from drivers.link import Link, LinkError
from drivers.readings import Garbled, Reading
from drivers.registry import protocol_type
from drivers.serial_link import SerialLink

REOPEN_SECONDS = 0.25
STALE_SECONDS = 0.1
_STALE_LIMIT_SECONDS = 1.0
_STALE_BYTES_KEPT = 1024


class Arrival(msgspec.Struct, frozen=True):
    """`at`, here and below, is `time.monotonic()`: when the bytes were read."""

    device: str
    at: float
    readings: tuple[Reading, ...]


class LinkUp(msgspec.Struct, frozen=True):
    device: str
    at: float


class LinkDown(msgspec.Struct, frozen=True):
    """Once per outage, and at the start if the device is absent."""

    device: str
    at: float
    reason: str


DeviceMessage = Arrival | LinkUp | LinkDown


class Device:
    """`post` is called on the device's thread, so it should only put the message on a queue."""

    def __init__(
        self, name: str, settings: DeviceSettings, post: Callable[[DeviceMessage], object]
    ) -> None:
        self.name = name
        self._post = post
        self._protocol = protocol_type(settings.protocol)(settings)
        self.reads = self._protocol.reads
        self._link: Link = SerialLink(settings.port, settings.baud)
        self._silence_seconds = (
            settings.silence_seconds if isinstance(settings, HeartbeatSettings) else float("inf")
        )
        self._down = False
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name=f"device {name}", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Returns with the port closed; nothing is posted afterwards."""
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._use_link()
            except LinkError as error:
                self._went_down(str(error))
            except Exception as error:
                # A driver's bug must show as an outage. Its text might quote a hidden card.
                self._went_down(f"the driver failed with {type(error).__name__}")
            self._stopping.wait(REOPEN_SECONDS)

    def _use_link(self) -> None:
        try:
            self._link.open()
            self._skip_stale_bytes()
            self._came_up(time.monotonic())
            self._read_until_stopped()
        finally:
            # At once: an adapter whose old handle is open comes back under another name.
            self._link.close()

    def _skip_stale_bytes(self) -> None:
        """What waited in the adapter or the device while the port was shut is no fresh reading."""
        opened = time.monotonic()
        stale = b""
        try:
            while True:
                data = self._link.read()
                stale = (stale + data)[:_STALE_BYTES_KEPT]
                # A card reader's backlog is waited out, lest its tail be taken for a scan.
                backlog = data and self.reads == "cards"
                window = _STALE_LIMIT_SECONDS if backlog else STALE_SECONDS
                if time.monotonic() - opened >= window:
                    return
        finally:
            if stale and self.reads == "cards":
                self._arrived(time.monotonic(), [Garbled(reason="stale", raw=stale)])

    def _read_until_stopped(self) -> None:
        heard = time.monotonic()
        while not self._stopping.is_set():
            data = self._link.read()
            now = time.monotonic()
            if data:
                heartbeats = self._protocol.heartbeats
                readings, reply = self._protocol.feed(data)
                if self._protocol.heartbeats != heartbeats:
                    heard = now
                    if self._down:
                        self._came_up(now)
                self._arrived(now, readings)
                if reply:
                    self._link.write(reply)
            if not self._down and now - heard >= self._silence_seconds:
                self._went_down("silent")

    def _arrived(self, at: float, readings: list[Reading]) -> None:
        if readings:
            self._post(Arrival(self.name, at, tuple(readings)))

    def _came_up(self, at: float) -> None:
        self._down = False
        self._post(LinkUp(self.name, at))

    def _went_down(self, reason: str) -> None:
        now = time.monotonic()
        self._arrived(now, self._protocol.link_broke())
        if not self._down:
            self._down = True
            self._post(LinkDown(self.name, now, reason))
