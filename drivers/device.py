"""A thread that keeps one device's link open and posts what the device says."""

import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable

from msgspec.structs import replace

from drivers.config import DeviceSettings, HeartbeatSettings
from drivers.gate import Gate
from drivers.link import Link, LinkError
from drivers.messages import Arrival, DeviceMessage
from drivers.protocol import Output
from drivers.readings import Card, Garbled, Reading
from drivers.registry import protocol_type
from drivers.serial_link import SerialLink
from drivers.usb_address import is_usb_address

REOPEN_SECONDS = 0.25
STALE_SECONDS = 0.1
STALE_LIMIT_SECONDS = 1.0
_STALE_BYTES_KEPT = 1024
# Parsing holds the interpreter's lock, so a torrent is read no faster than this.
_BYTES_PER_SECOND = 100_000
_MOST_ERRANDS = 4096

Post = Callable[[DeviceMessage], object]


class BaseDevice(ABC):
    """`post` is called on the device's thread, so it should only put the message on a queue."""

    def __init__(self, name: str, settings: DeviceSettings, post: Post) -> None:
        self.name = name
        self.reads = protocol_type(settings.protocol).reads

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def stop(self) -> None:
        """Returns with the device closed; nothing is posted afterwards."""

    def acknowledge(self, arrival: Arrival, refused: bool) -> None:  # noqa: B027
        """Call once the arrival is on disk, and never otherwise. Any thread; does not wait."""

    def send(self, command: str) -> None:  # noqa: B027
        """Any thread; does not wait. A command for a link that is down is dropped, not kept."""


def open_device(name: str, settings: DeviceSettings, post: Post) -> BaseDevice:
    """The device for these settings, still to be started. It need not be plugged in."""
    return (protocol_type(settings.protocol).device_type or Device)(name, settings, post)


def make_link(settings: DeviceSettings) -> Link:
    """The link that the protocol needs, still closed."""
    protocol = protocol_type(settings.protocol)
    if protocol.link == "usb" and is_usb_address(settings.port):
        from drivers.usb_link import UsbLink  # Only a table that needs libusb loads it.

        return UsbLink(settings.port, protocol.usb_keyboard, protocol.whole_report)
    return SerialLink(settings.port, settings.baud)


class Device(BaseDevice):
    """A protocol on a link. Only this thread touches either; other threads leave it errands."""

    def __init__(self, name: str, settings: DeviceSettings, post: Post) -> None:
        super().__init__(name, settings, post)
        self._gate = Gate(name, self.reads, post)
        self._settings = settings
        self._protocol = protocol_type(settings.protocol)(settings)
        self._link = make_link(settings)
        self._silence_seconds = (
            settings.silence_seconds
            if isinstance(settings, HeartbeatSettings) and settings.has_heartbeat
            else None
        )
        # Each has the time that it belongs to, and gives the bytes to send.
        self._errands: deque[tuple[float, Callable[[], bytes]]] = deque(maxlen=_MOST_ERRANDS)
        self._opened_at = self._heard_at = self._quiet_from = self._rested_at = 0.0
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name=f"device {name}", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._link.wake()
        if self._thread.is_alive():
            self._thread.join()

    def acknowledge(self, arrival: Arrival, refused: bool) -> None:
        def errand() -> bytes:
            if not refused:
                self._gate.taken(arrival.readings)
            return self._protocol.acknowledge(arrival.readings, refused)

        self._errands.append((arrival.at, errand))
        self._link.wake()

    def send(self, command: str) -> None:
        self._errands.append((time.monotonic(), lambda: self._protocol.command(command)))
        self._link.wake()

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._use_link()
            except LinkError as error:
                self._went_down(str(error))
            except Exception as error:
                # A driver's bug must show as an outage. Its text might quote a hidden card.
                self._went_down(f"the driver failed with {type(error).__name__}")
            self._gate.review(time.monotonic(), self._link_broke)
            self._stopping.wait(REOPEN_SECONDS)

    def _use_link(self) -> None:
        try:
            self._link.open()
            self._skip_stale_bytes()
            self._opened_at = self._heard_at = self._quiet_from = time.monotonic()
            self._write(self._protocol.link_opened())
            self._gate.came_up(self._opened_at)
            while not self._stopping.is_set():
                self._run_errands()
                self._listen()
            self._run_errands()
        finally:
            # At once: an adapter whose old handle is open comes back under another name.
            self._link.close()

    def _skip_stale_bytes(self) -> None:
        """What waited in the adapter or the device while the port was shut is no fresh reading."""
        heard = time.monotonic()
        limit, stale = heard + STALE_LIMIT_SECONDS, b""
        try:
            while True:
                left = min(heard + STALE_SECONDS, limit) - time.monotonic()
                data = self._read(max(0.0, left))
                # A card reader's backlog is waited out, lest its tail be taken for a scan.
                # Zeros are an idle keyboard's report, or the glitch of a line coming up.
                if any(data) and self.reads == "cards":
                    stale, heard = (stale + data)[:_STALE_BYTES_KEPT], time.monotonic()
                if left <= 0 and time.monotonic() >= min(heard + STALE_SECONDS, limit):
                    return
        finally:
            if stale:
                self._arrived(time.monotonic(), [Garbled(reason="stale", raw=stale)])

    def _run_errands(self) -> None:
        while self._errands:
            at, errand = self._errands.popleft()
            data = errand()
            # After an outage an old ACK would answer another scan, and an old launch come late.
            if at >= self._opened_at:
                self._write(data)

    def _listen(self) -> None:
        pause_at, silent_at = self._pause_at(), self._silent_at()
        times = [at for at in (pause_at, silent_at, self._gate.review_at) if at is not None]
        began = time.monotonic()
        data = self._read(max(0.0, min(times) - began) if times else None)
        now = time.monotonic()
        self._gate.review(now, self._link_broke)
        if data:
            heartbeats = self._protocol.heartbeats
            output = self._protocol.feed(data)
            if self._protocol.heartbeats != heartbeats:
                self._heard_at = now
                if self._gate.outage:
                    self._gate.came_up(now)
            self._deliver(now, output)
        # Only a read that began after the deadline proves a pause; we may have been held up.
        elif pause_at is not None and began >= pause_at:
            self._deliver(now, self._protocol.paused())
        silent_at = self._silent_at()
        if silent_at is not None and began >= silent_at:
            self._went_down("silent")

    def _pause_at(self) -> float | None:
        seconds = self._protocol.pause_seconds
        return None if seconds is None else self._quiet_from + seconds

    def _silent_at(self) -> float | None:
        if self._silence_seconds is None or self._gate.outage:
            return None
        return self._heard_at + self._silence_seconds

    def _read(self, timeout: float | None) -> bytes:
        self._stopping.wait(max(0.0, self._rested_at - time.monotonic()))
        data = self._link.read(timeout)
        self._rested_at = time.monotonic() + len(data) / _BYTES_PER_SECOND
        return data

    def _write(self, data: bytes) -> None:
        if data:
            self._link.write(data)

    def _deliver(self, now: float, output: Output) -> None:
        self._quiet_from = now
        self._arrived(now, output.readings)
        self._write(output.reply)

    def _arrived(self, at: float, readings: list[Reading]) -> None:
        place = self._settings.place
        placed = [
            replace(r, place=place) if isinstance(r, Card) and r.place is None else r
            for r in readings
        ]
        self._gate.arrived(at, placed)

    def _link_broke(self) -> list[Reading]:
        try:
            return self._protocol.link_broke()
        except Exception:
            # A driver's bug must not end this thread, or let a cut frame join the next.
            self._protocol = type(self._protocol)(self._settings)
            return []

    def _went_down(self, reason: str) -> None:
        now = time.monotonic()
        self._arrived(now, self._link_broke())
        was_heard = self._silence_seconds is not None and self._heard_at > self._opened_at
        self._gate.went_down(now, reason, now - self._heard_at if was_heard else 0)
