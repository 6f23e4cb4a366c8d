"""What every registered protocol must do, and how protocols are found and set up."""

import pickle
import subprocess
import sys

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drivers.config import settings_type
from drivers.registry import UnknownProtocol, protocol_names, protocol_type

GOOD_FRAME = {
    "barcode-line": (b"2130\r\n", "Card"),
    "cammegh-slingshot": (b"*X;5;200;17;0;160;0\r\n", "Pocket"),
}
PIECES = [b"\r", b"\n", b"\r\n", b"10", b"1010", b"*X;", b"*u OK", b"9" * 200, b"\xff\x00"]
status_lines = st.builds(
    lambda *fields: b"*X;%d;%03d;%b;%X;160;0\r\n" % fields,
    st.integers(1, 7),
    st.integers(0, 3),
    st.sampled_from([b"  ", b" 0", b"00", b"17"]),
    st.sampled_from([0, 0, 0, 1, 2, 4, 8, 15]),
)
streams = st.lists(st.sampled_from(PIECES) | st.binary(max_size=9) | status_lines).map(b"".join)
every_protocol = pytest.mark.parametrize("name", protocol_names())


def new(name):
    return protocol_type(name)(settings_type(name)(protocol=name, port="none"))


@every_protocol
@settings(derandomize=True, deadline=None, database=None)
@given(stream=streams, size=st.integers(1, 30))
def test_any_chunking_reads_alike_and_garbage_is_recovered_from(name, stream, size):
    whole, cut = new(name), new(name)
    pieces = [cut.feed(stream[at : at + size]) for at in range(0, len(stream), size)]
    assert [r for piece in pieces for r in piece.readings] == whole.feed(stream).readings
    frame, kind = GOOD_FRAME[name]
    assert type(cut.feed(b"\r\n" + frame).readings[-1]).__name__ == kind


@every_protocol
def test_endless_babble_is_held_in_bounded_memory(name):
    protocol = new(name)
    for _ in range(200):
        protocol.feed(b"1" * 4096)
    assert len(pickle.dumps(protocol)) < 2000
    assert [r.reason for r in protocol.feed(b"\n").readings] == ["too long"]


def test_only_the_protocol_asked_for_is_imported():
    code = "import sys, drivers.config as c; c.settings_type('barcode-line'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "drivers.barcode_line" in modules
    assert "drivers.cammegh_slingshot" not in modules


def test_an_unknown_protocol_names_the_nearest():
    with pytest.raises(UnknownProtocol, match="did you mean 'barcode-line'"):
        settings_type("Barcode_line")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"buad": 9600}, "unknown field `buad`"),
        ({"silence_seconds": 3}, "unknown field `silence_seconds`"),
        ({"baud": 0}, "baud is 0; give"),
        ({"port": " "}, "port is ' '; give"),
        ({"port": "tcp://box:4001"}, "port starts with tcp://.*socket://"),
        ({"codes": {"77": "1S"}}, "codes: '77' is set to '1S'"),
        ({"codes": {"77\r": "AS"}}, "can never be scanned"),
        ({"protocol": "cammegh-slingshot", "silence_seconds": float("nan")}, "silence_seconds is"),
    ],
)
def test_a_bad_setting_is_named(table, message):
    table = {"protocol": "barcode-line", "port": "/dev/ttyUSB0"} | table
    with pytest.raises(msgspec.ValidationError, match=message):
        msgspec.convert(table, settings_type(table["protocol"]))
