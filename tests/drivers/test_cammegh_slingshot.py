import pytest
from msgspec.structs import replace

from drivers.cammegh_slingshot import Slingshot, VirtualSlingshot
from drivers.config import HeartbeatSettings
from drivers.readings import Fault, Garbled, NoSpin, Pocket, WheelStatus

BREAK = None


def new():
    return Slingshot(HeartbeatSettings(protocol="cammegh-slingshot", port="none"))


def line(state, spin, number, flags="0"):
    return f"*X;{state};{spin:03};{number:>2};{flags};160;0"


def read(*lines):
    wheel, readings = new(), []
    for text in lines:
        is_break = text is BREAK
        readings += wheel.link_broke() if is_break else wheel.feed(f"{text}\r\n".encode()).readings
    return [replace(r, raw=b"") for r in readings]


def news(*lines):
    return [r for r in read(*lines) if not isinstance(r, WheelStatus)]


def test_status_is_sent_on_change_and_after_a_break():
    closing = WheelStatus("closing", 10, 9, 17)
    assert read(*[line(4, 10, 17)] * 50, line(7, 10, 17)) == [closing]
    assert read(line(4, 10, 17), BREAK, line(4, 10, 17)) == [closing, closing]


def test_the_same_number_may_win_again():
    assert read(line(4, 69, 29), "29", line(5, 69, 29), line(5, 69, 29)) == [
        WheelStatus("closing", 69, 68, 29),
        WheelStatus("settled", 69),
        Pocket(29, 69),
    ]


@pytest.mark.parametrize("between", [BREAK, line(4, 9, 3), line(5, 8, 3), "*X;5;0"])
def test_a_result_is_not_doubled(between):
    assert news(line(5, 9, 3), between, line(5, 9, 3)).count(Pocket(3, 9)) == 1


def test_a_counter_that_comes_again_is_a_new_spin():
    power_cycle = [BREAK, *(line(state, 1, "") for state in (1, 2, 3, 4))]
    assert news(line(5, 1, 3), *power_cycle, line(5, 1, 3)) == [Pocket(3, 1)] * 2


def test_a_second_number_for_one_spin_is_passed_on():
    assert news(line(5, 9, 3), line(5, 9, 7), line(5, 9, 3)) == [Pocket(3, 9), Pocket(7, 9)]


def test_a_result_missed_in_an_outage_is_only_named_as_previous():
    assert read(line(4, 157, 19), BREAK, line(6, 158, 0))[1:] == [WheelStatus("off", 158, 157, 0)]


def test_a_wheel_that_is_off_raises_nothing():
    assert read(line(6, 1, "")) == [WheelStatus("off", 1)]


@pytest.mark.parametrize(
    "text",
    [
        "6; 9;0;158;0",
        "*X;4;14*X;*X;5;146; 9;0;158;0",
        "*u OK*X;5;146; 9;0;158;0",
        "*X;5;146; 9;0;158;",
        *(line(5, 1, number) for number in ("", "37", "07")),
        line(8, 1, 3),
    ],
)
def test_damage_gives_no_result_and_no_status(text):
    assert read(text) == [Garbled("damaged line")]


def test_bare_results_and_replies_say_nothing():
    assert read(" 6", "0", "00", "36", "*u OK", "*) NO", "*  NO", "*T z 37", "*Y;1;123") == []


def test_a_stuck_sensor_is_one_alarm_and_no_number():
    assert news(*[line(4, 1, "", 4)] * 60, BREAK, line(6, 1, "", 4), line(6, 1, "")) == [
        NoSpin("sensor"),
        Fault("sensor", True),
        Fault("sensor", False),
    ]


def test_a_void_spin_gives_no_number_even_afterwards():
    readings = read(line(3, 5, 9, 2), line(4, 5, 9), line(5, 5, 11), line(2, 6, 11))
    assert readings[0] == NoSpin("ball-direction")
    assert readings[-2:] == [WheelStatus("settled", 5), WheelStatus("ready", 6)]


def test_the_respin_of_an_abandoned_game_counts():
    lines = [line(state, 5, 9) for state in (4, 6, 1, 2, 3, 4)]
    assert news(*lines, line(5, 5, 11)) == [NoSpin("abandoned"), Pocket(11, 5)]


def test_launch_retries_are_one_fault_and_the_game_counts():
    assert news(*[line(2, 114, 33, 8)] * 59, line(3, 114, 33), line(5, 114, 2)) == [
        Fault("launch-failed", True),
        Fault("launch-failed", False),
        Pocket(2, 114),
    ]
    assert news(*[line(3, 114, 33, 8)] * 6) == []


def test_an_unseen_ball_is_excused_for_ten_lines():
    unseen = [line(4, 5, 9, 1)] * 10
    assert news(*unseen, line(4, 5, 9), *unseen) == []
    assert news(*unseen, unseen[0]) == [NoSpin("ball-not-seen"), Fault("ball-not-seen", True)]


def test_a_number_waits_for_a_line_with_no_flag():
    assert news(line(5, 5, 9, 1), line(5, 5, 8)) == [Pocket(8, 5)]


@pytest.mark.parametrize("flags", range(16))
def test_every_sum_of_flags(flags):
    codes = {1: "ball-not-seen", 2: "ball-direction", 4: "sensor", 8: "launch-failed"}
    raised = news(*[line(2, 5, 9, f"{flags:X}")] * 11)
    assert set(raised) == {Fault(code, True) for bit, code in codes.items() if flags & bit}


def test_the_virtual_wheel_plays_every_pocket_across_the_wrap():
    wheel, driver = VirtualSlingshot(spin=250), new()
    spins = [*range(250, 257), *range(1, 33)]
    for spin, following, pocket in zip(spins, spins[1:], ["00", *range(37)], strict=False):
        for phase in ("spinning", "closing"):
            wheel.move(phase)
            assert [r.phase for r in driver.feed(wheel.status()).readings] == [phase]
        wheel.land(pocket)
        data = wheel.status() + wheel.status()
        wheel.move("ready")
        assert [replace(r, raw=b"") for r in driver.feed(data + wheel.status()).readings] == [
            WheelStatus("settled", spin),
            Pocket(pocket, spin),
            WheelStatus("ready", following, spin, pocket),
        ]
