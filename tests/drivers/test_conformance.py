"""What every registered byte protocol must do. A new one is picked up by its entry point."""

import pickle
import random
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drivers.readings import Garbled
from drivers.registry import byte_protocol_names, protocol_type
from tests.support.conformance import (
    MOST_STATE_BYTES,
    check_stream,
    frames,
    growth,
    new,
    read_all,
    results,
    samples,
)

DECK = [rank + suit for rank in "A23456789TJQK" for suit in "SHDC"]
PIECES = [b"\r", b"\n", b"\x02", b"\x03", b"\x05", b"9" * 300, b"\xff\x00", bytes(8)]

pytestmark = pytest.mark.parametrize("name", byte_protocol_names())


def streams(good):
    """Noise, and good frames that are whole, cut short or changed in one byte."""
    frame, at = st.sampled_from(good), st.integers(0, 80)
    head = st.builds(lambda data, cut: data[: cut % len(data)], frame, at)
    tail = st.builds(lambda data, cut: data[cut % len(data) :], frame, at)
    changed = st.builds(
        lambda data, cut, byte: data[: cut % len(data)] + byte + data[cut % len(data) + 1 :],
        frame,
        at,
        st.binary(min_size=1, max_size=1),
    )
    noise = st.sampled_from(PIECES) | st.binary(max_size=20)
    return st.lists(frame | head | tail | changed | noise, max_size=20).map(b"".join)


@settings(derandomize=True, deadline=None, database=None)
@given(data=st.data(), size=st.integers(1, 70))
def test_any_chunking_reads_alike_and_garbage_is_recovered_from(name, data, size):
    good = list(frames(name, samples(name)))
    check_stream(partial(new, name), data.draw(streams(good)), size, good, samples(name))


def test_the_virtual_device_round_trips(name):
    plays = DECK if protocol_type(name).reads == "cards" else [*range(37), "00"]
    plays = [play for play in plays for _ in range(2)]
    readings = read_all(new(name), frames(name, plays))
    assert results(readings) == plays
    assert Garbled not in map(type, readings)


def test_endless_babble_is_held_in_bounded_memory(name):
    good = list(frames(name, samples(name)))
    noise = random.Random(1).randbytes(4096)
    for babble in (b"1" * 4096, bytes(4096), noise, good[0][:-2] * 200, b"".join(good) * 20):
        protocol = new(name)
        empty = len(pickle.dumps(protocol))
        for _ in range(15):
            protocol.feed(babble)
        assert growth(protocol, empty) < MOST_STATE_BYTES


def test_fault_11_a_frame_cut_by_an_outage_never_joins_the_next(name):
    good = list(frames(name, samples(name)))
    first = next(n for n in range(len(good)) if results(read_all(new(name), good[: n + 1])))
    for cut in range(1, len(good[first])):
        protocol = new(name)
        before = results(read_all(protocol, [*good[:first], good[first][:cut]]))
        assert results(protocol.link_broke()) == []
        after = results(read_all(protocol, good[first + 1 :]))
        assert before + after in (samples(name), samples(name)[1:]), cut


def test_fault_17_noise_alone_gives_no_result(name):
    protocol = new(name)
    assert results(protocol.feed(random.Random(2).randbytes(30_000)).readings) == []


def test_an_unknown_command_sends_nothing(name):
    assert new(name).command("no-such-command") == b""
