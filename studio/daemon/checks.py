"""Tries what a table depends on, without starting it. Nothing is published or journaled."""

import ctypes
import os
import queue
import shutil
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct

from drivers.config import DeviceSettings, HeartbeatSettings
from drivers.device import Arrival, Device, DeviceMessage, LinkDown, LinkUp
from drivers.readings import Garbled
from studio.config import Config
from studio.journal.errors import JournalError
from studio.journal.reader import read_journal
from studio.journal.schema import JOURNAL_FILE
from studio.mqtt.session import Message, Session, Subscribed
from studio.mqtt.settings import BrokerAddress, MqttSettings
from studio.mqtt.topics import Topics
from studio.staff import Roster

_LEAST_FREE_BYTES = 200_000_000
_DEVICE_SECONDS = 10
_EARLIEST_YEAR = 2025
_CLOCK_SLACK_SECONDS = 2
_TIME_ERROR = 5  # from adjtimex(2): no time service is steering the clock


class Check(Struct, frozen=True):
    """Only "FAILED" is a finding."""

    verdict: Literal["ok", "note", "FAILED"]
    subject: str
    text: str


def run_checks(config: Config) -> Iterator[Check]:
    if not config.devices:
        yield Check("FAILED", "devices", "there are none: add a section such as [devices.shoe]")
    for name, settings in config.devices.items():
        yield _device(name, settings)
    for broker in config.mqtt.addresses:
        yield _broker(broker, config.mqtt, Topics(config.table_id))
    yield _disk(config)
    last_event = 0.0
    if os.access(config.data_dir / JOURNAL_FILE, os.F_OK):
        check, last_event = _journal(config)
        yield check
    if damage := Roster(config.data_dir).damage:
        yield Check("FAILED", "staff", damage)
    yield _clock(last_event)


def _device(name: str, settings: DeviceSettings) -> Check:
    subject, speaks = f"device {name}", isinstance(settings, HeartbeatSettings)
    messages: queue.SimpleQueue[DeviceMessage] = queue.SimpleQueue()
    device = Device(name, settings, messages.put)
    trouble = "says nothing: check its power and cable"
    deadline = time.monotonic() + _DEVICE_SECONDS
    device.start()
    try:
        while (left := deadline - time.monotonic()) > 0:
            match messages.get(timeout=left):
                case LinkDown(reason="silent"):
                    break
                case LinkDown(reason=reason):
                    return Check("FAILED", subject, reason)
                case LinkUp() if not speaks:
                    return Check("ok", subject, f"{settings.port} opens")
                case Arrival(readings=readings) if speaks:
                    if not all(isinstance(reading, Garbled) for reading in readings):
                        return Check("ok", subject, f"{settings.port} speaks {settings.protocol}")
                    trouble = f"does not speak {settings.protocol}: check `baud` and `protocol`"
    except queue.Empty:
        pass
    finally:
        device.stop()
    return Check("FAILED", subject, f"{settings.port} {trouble}")


def _broker(broker: BrokerAddress, settings: MqttSettings, topics: Topics) -> Check:
    subject, news = f"broker {broker}", list[Message]()
    for version in ("5", "3.1.1") if settings.version == "auto" else (settings.version,):
        session = Session(
            broker,
            version,
            client_id=f"studio-check-{os.urandom(4).hex()}",  # never that of a running daemon
            tls=settings.tls_context(),
            post=news.append,
            subscriptions=[topics.commands],
        )
        reason = session.run(lambda: any(isinstance(message, Subscribed) for message in news))
        if not (session.version_refused or session.ignored):
            break
    answer = next((message for message in news if isinstance(message, Subscribed)), None)
    if not answer:
        return Check("FAILED", subject, f"{reason}: check that it runs, and [mqtt] brokers")
    if answer.refused:
        return Check("FAILED", subject, f"refuses {topics.commands}: allow it in the broker's ACL")
    return Check("ok", subject, f"lets the table in, with MQTT {version}")


def _disk(config: Config) -> Check:
    places = (config.data_dir, *config.data_dir.parents)
    existing = next(place for place in places if os.access(place, os.F_OK))
    try:
        with tempfile.TemporaryFile(dir=existing, buffering=0) as file:
            began = time.perf_counter()
            file.write(bytes(4096))
            os.fsync(file.fileno())
            sync_ms = (time.perf_counter() - began) * 1000
        free = shutil.disk_usage(existing).free
    except OSError as error:
        fix = "give this user a directory it can write, as [table] data_dir"
        return Check("FAILED", "disk", f"{existing}: {error.strerror}: {fix}")
    if free < _LEAST_FREE_BYTES:
        return Check("FAILED", "disk", f"{existing} has only {free // 10**6} MB free: make room")
    return Check("ok", "disk", f"{free / 1e9:.1f} GB free; a synced write took {sync_ms:.1f} ms")


def _journal(config: Config) -> tuple[Check, float]:
    """Also returns the Unix time of the last event."""
    try:
        with read_journal(config.data_dir) as journal:
            last = journal.select("1 ORDER BY seq DESC LIMIT 1")
            if (journal.table_id, journal.game_name) != (config.table_id, config.game):
                raise JournalError(
                    f"{config.data_dir} belongs to the {journal.game_name} table"
                    f" {journal.table_id!r}: give this table a data_dir of its own"
                )
    except JournalError as error:
        return Check("FAILED", "journal", str(error)), 0
    seq, wall = (last[0].seq, last[0].wall) if last else (0, 0)
    return Check("ok", "journal", f"{seq} events"), wall / 1000


def _clock(last_event: float) -> Check:
    now = datetime.now(UTC)
    shown = f"{now:%Y-%m-%d %H:%M:%S} UTC"
    if now.year < _EARLIEST_YEAR:
        return Check("FAILED", "clock", f"{shown} is long past: set it, and run a time service")
    if now.timestamp() < last_event - _CLOCK_SLACK_SECONDS:
        return Check("FAILED", "clock", f"{shown} is before the journal's last event: set it")
    # An all-zero request only reads.
    if ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(512)) in (-1, _TIME_ERROR):
        fix = "game servers rely on `closes_at`, so run chrony or systemd-timesyncd"
        return Check("note", "clock", f"{shown}, but not known to be synchronised: {fix}")
    return Check("ok", "clock", f"{shown}, synchronised")
