"""The device loop and pyserial's traps, on real ptys and sockets."""

import os
import queue
import socket
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
import serial

from drivers import device as device_module
from drivers.barcode_line import BarcodeLine
from drivers.config import settings_type
from drivers.device import Arrival, Device, LinkDown, LinkUp
from drivers.link import LinkError
from drivers.protocol import Output
from drivers.readings import Card, Garbled, Pocket, WheelStatus
from drivers.serial_link import SerialLink
from drivers.virtual_port import VirtualPort

WHEEL = "cammegh-slingshot"
SETTLED = b"*X;5;007;17;0;160;0\r\n"
KING = Card("KH", raw=b"2130")


class Inbox(queue.Queue):
    def next(self, kind):
        message = self.get(timeout=30)
        assert isinstance(message, kind), message
        return message


@pytest.fixture
def port(tmp_path):
    with VirtualPort(tmp_path / "tty") as port:
        yield port


@pytest.fixture
def start(port):
    def start(address=port.path, protocol="barcode-line", **options):
        inbox = Inbox()
        settings = settings_type(protocol)(protocol=protocol, port=str(address), **options)
        inbox.device = Device("shoe", settings, inbox.put)
        inbox.device.start()
        running.callback(inbox.device.stop)
        return inbox

    with ExitStack() as running:
        yield start


@pytest.fixture
def on_open(monkeypatch):
    """Runs `action` on the device's thread, just after each attempt to open the real port."""

    def install(action):
        real_open = SerialLink.open

        def open_then_act(link):
            try:
                real_open(link)
            finally:
                action()

        monkeypatch.setattr(SerialLink, "open", open_then_act)

    return install


def handles_on(pty):
    targets = []
    for handle in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            targets.append(str(handle.readlink()).removesuffix(" (deleted)"))
    return targets.count(str(pty))


def test_a_scan_arrives_with_its_time(port, start):
    inbox = start()
    inbox.next(LinkUp)
    before = time.monotonic()
    port.write(b"2130\r\n")
    arrival = inbox.next(Arrival)
    assert (arrival.device, arrival.readings) == ("shoe", (KING,))
    assert before <= arrival.at <= time.monotonic()


def test_an_absent_device_is_reported_once_and_found_later(port, start, on_open):
    attempts = threading.Semaphore(0)
    on_open(attempts.release)
    port.unplug()
    inbox = start()
    assert "is not there" in inbox.next(LinkDown).reason
    assert all(attempts.acquire(timeout=30) for _ in range(3))
    port.plug()
    inbox.next(LinkUp)


def test_unplugged_in_mid_scan_and_back_under_another_name(port, start):
    inbox = start()
    inbox.next(LinkUp)
    old_pty = port.path.readlink()
    port.write(b"2130\r10")
    inbox.next(Arrival)
    port.unplug()
    assert inbox.next(Arrival).readings == (Garbled("cut off", raw=b"10"),)
    assert "unplugged" in inbox.next(LinkDown).reason
    assert handles_on(old_pty) == 0
    with VirtualPort(port.path.with_name("takes-the-old-number")):
        port.plug()
    inbox.next(LinkUp)
    port.write(b"2130\r")
    assert inbox.next(Arrival).readings == (KING,)


def test_every_use_of_a_vanished_port_is_one_kind_of_error(port):
    link = SerialLink(str(port.path), 9600)
    link.open()
    port.unplug()
    for use in (link.read, lambda: link.write(b"x"), link.open):
        with pytest.raises(LinkError):
            use()
    link.close()


def test_bytes_read_just_before_the_port_vanishes_are_kept(port, monkeypatch):
    link = SerialLink(str(port.path), 9600)
    link.open()
    real = serial.Serial.in_waiting.fget
    monkeypatch.setattr(serial.Serial, "in_waiting", property(lambda s: port.unplug() or real(s)))
    port.write(b"\r")
    while not (data := link.read()):
        pass
    assert data == b"\r"
    with pytest.raises(LinkError):
        link.read()
    link.close()


def test_a_second_reader_is_refused_until_the_first_stops(start):
    first = start()
    first.next(LinkUp)
    second = start()
    assert "in use by another program" in second.next(LinkDown).reason
    first.device.stop()
    second.next(LinkUp)
    assert first.empty()


def test_a_file_is_not_a_port(tmp_path, start):
    (tmp_path / "file").touch()
    assert "is not a serial port" in start(tmp_path / "file").next(LinkDown).reason


def test_low_latency_is_asked_for_and_its_refusal_is_borne(start, monkeypatch):
    asked, real = [], serial.Serial.set_low_latency_mode
    monkeypatch.setattr(
        serial.Serial, "set_low_latency_mode", lambda s, on: asked.append(on) or real(s, on)
    )
    start().next(LinkUp)
    assert asked == [True]


def test_scans_from_before_and_just_after_opening_are_not_cards(port, start, on_open, monkeypatch):
    monkeypatch.setattr(device_module, "STALE_SECONDS", 0.5)  # Room for a busy machine.
    on_open(lambda: port.write(b"1010\r\n20"))
    port.write(b"3030\r\n")
    inbox = start()
    (stale,) = inbox.next(Arrival).readings
    assert stale.reason == "stale"
    inbox.next(LinkUp)
    port.write(b"2130\r")
    assert inbox.next(Arrival).readings == (KING,)


def test_a_wheels_stale_result_is_dropped(port, start, on_open, monkeypatch):
    monkeypatch.setattr(device_module, "STALE_SECONDS", 0.5)
    on_open(lambda: port.write(SETTLED))
    inbox = start(protocol=WHEEL, silence_seconds=60)
    inbox.next(LinkUp)
    port.write(b"*X;2;008;17;0;160;0\r\n")
    assert [r.phase for r in inbox.next(Arrival).readings] == ["ready"]


def test_half_a_frame_outlasts_a_read_timeout(port, start, monkeypatch):
    reads, real = queue.Queue(), SerialLink.read
    monkeypatch.setattr(SerialLink, "read", lambda link: reads.put(data := real(link)) or data)
    inbox = start()
    inbox.next(LinkUp)
    port.write(b"21")
    while not reads.get(timeout=30):
        pass
    assert reads.get(timeout=30) == b""
    port.write(b"30\r")
    assert inbox.next(Arrival).readings == (KING,)


def test_a_silent_wheel_is_down_until_a_good_frame(port, start):
    inbox = start(protocol=WHEEL, silence_seconds=1)
    inbox.next(LinkUp)
    port.write(SETTLED)
    assert [type(r) for r in inbox.next(Arrival).readings] == [WheelStatus, Pocket]
    assert inbox.next(LinkDown).reason == "silent"
    port.write(b"noise\r\n")
    assert [type(r) for r in inbox.next(Arrival).readings] == [Garbled]
    port.write(SETTLED)
    inbox.next(LinkUp)
    assert [type(r) for r in inbox.next(Arrival).readings] == [WheelStatus]


def test_a_url_is_read_and_reconnected(start):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(30)
        inbox = start(f"socket://127.0.0.1:{server.getsockname()[1]}")
        for _ in range(2):
            with server.accept()[0] as connection:
                inbox.next(LinkUp)
                connection.sendall(b"2130\r")
            assert inbox.next(Arrival).readings == (KING,)
            inbox.next(LinkDown)


def test_a_protocols_reply_reaches_the_device(port, start, monkeypatch):
    monkeypatch.setattr(BarcodeLine, "feed", lambda self, data: Output([], reply=b"\x06"))
    start().next(LinkUp)
    port.write(b"?")
    while not (reply := port.read()):
        time.sleep(0.01)
    assert reply == b"\x06"


def test_a_drivers_bug_is_an_outage_that_quotes_no_card(port, start, monkeypatch):
    monkeypatch.setattr(BarcodeLine, "feed", lambda self, data: {}[data])
    inbox = start()
    inbox.next(LinkUp)
    port.write(b"2130\r")
    assert inbox.next(LinkDown).reason == "the driver failed with KeyError"
    inbox.next(LinkUp)


def test_a_virtual_port_that_nobody_reads_does_not_block_for_ever(port, monkeypatch):
    monkeypatch.setattr("drivers.virtual_port._FULL_SECONDS", 0.01)
    port.write(bytes(200_000))
    port.unplug()
    assert not os.path.lexists(port.path)
