"""Rendered spins, on the frames' own clock."""

import cv2
import numpy as np
import pytest

from drivers.readings import Fault, NoSpin, Pocket, Unsure, WheelStatus
from drivers.vision.wheel import WheelTracker, find_wheel
from drivers.vision.wheel.virtual import VirtualWheel

SIZE = (400, 320)


def watch(spin, change=lambda frame, t: frame, tracker=None, seconds=None):
    tracker = tracker or WheelTracker()
    times = np.arange(0, seconds or spin.duration, 0.1).tolist()
    return [(t, reading) for t in times for reading in tracker.feed(change(spin.frame(t), t), t)]


def outcomes(seen):
    return [reading for _, reading in seen if isinstance(reading, Pocket | NoSpin | Unsure)]


@pytest.fixture(scope="module")
def wheel():
    return VirtualWheel(3, SIZE, cells=37, tilt=20)


@pytest.mark.parametrize(
    ("seed", "cells", "tilt", "pocket"), [(1, 37, 0, 0), (2, 38, 25, "00"), (4, 37, 44, 26)]
)
def test_a_spin_is_followed_from_launch_to_its_pocket(seed, cells, tilt, pocket):
    spin = VirtualWheel(seed, SIZE, cells=cells, tilt=tilt).spin(seed, pocket)
    seen = watch(spin)
    at = {r.phase: t for t, r in reversed(seen) if isinstance(r, WheelStatus)}
    assert outcomes(seen) == [Pocket(pocket=pocket, spin=1)]
    assert at["ready"] < spin.launched < at["spinning"] < at["closing"] < spin.dropped - 3
    assert spin.rested < at["settled"]


def test_glints_that_line_up_with_a_launch_are_no_spin_of_their_own():
    wheel = VirtualWheel(3, (480, 400), cells=37, tilt=15)
    idle = wheel.spin(0, 0)
    tracker = WheelTracker(find_wheel(idle.frame(idle.duration)))
    idle.duration += 1
    spin = wheel.spin(1, 17, after=idle)
    told = [r for t in np.arange(0, 3.3, 1 / 15).tolist() for r in tracker.feed(spin.frame(t), t)]
    assert told == [WheelStatus(phase="ready", spin=1), WheelStatus(phase="spinning", spin=1)]


def test_the_rotor_and_the_ball_are_measured(wheel):
    spin, tracker = wheel.spin(1, 17), WheelTracker()
    watch(spin, tracker=tracker, seconds=spin.launched + 3)
    motion = tracker.motion
    assert motion.rotor_speed == pytest.approx(spin.course.rotor_speed, abs=0.01)
    assert motion.ball_speed * motion.rotor_speed < 0
    assert motion.laps > 2


@pytest.mark.parametrize(
    ("mishap", "reason"),
    [("same-direction", "ball-direction"), ("short", "too-few-laps"), ("ball-gone", "ball-gone")],
)
def test_a_bad_spin_is_a_no_spin(wheel, mishap, reason):
    seen = watch(wheel.spin(1, 17, mishap=mishap), seconds=17)
    assert outcomes(seen) == [NoSpin(reason=reason)]


@pytest.mark.parametrize("doubt", ["frozen", "covered"])
def test_a_picture_that_fails_as_the_ball_lands_gives_no_pocket(wheel, doubt):
    spin, tracker = wheel.spin(1, 17), WheelTracker()
    stuck = spin.frame(spin.rested) * (doubt == "frozen")
    seen = watch(spin, lambda frame, t: frame if t < spin.rested else stuck, tracker)
    assert (outcomes(seen), tracker.doubt) == ([Unsure()], doubt)


def test_a_knock_in_mid_spin_gives_no_pocket(wheel):
    spin = wheel.spin(1, 17)
    seen = watch(spin, lambda frame, t: np.roll(frame, 25 * (t > spin.launched + 3), axis=1))
    assert Fault(code="camera-moved", active=True) in [reading for _, reading in seen]
    assert outcomes(seen)[0] == Unsure()


def test_a_second_ball_among_the_pockets_gives_no_pocket(wheel):
    spin, other, tracker = wheel.spin(1, 17), wheel.spin(1, 5), WheelTracker(timeout=6)

    def with_second_ball(frame, t):
        return cv2.max(frame, other.frame(t)) if t > spin.dropped else frame

    seen = watch(spin, with_second_ball, tracker, seconds=spin.dropped + 9)
    assert (outcomes(seen), tracker.doubt) == ([Unsure()], "two-candidates")


def test_a_mirrored_picture_is_no_wheel(wheel):
    assert watch(wheel.spin(1, 17), lambda frame, t: cv2.flip(frame, 1), seconds=2) == []


@pytest.mark.parametrize(
    ("wheel_seed", "spin_seed", "pocket"),
    [
        pytest.param(10109, 101092, 18, id="a glint passes over a pale pocket"),
        pytest.param(10118, 101184, 0, id="the ball lingers in two neighbouring pockets"),
    ],
)
def test_what_only_looks_like_a_ball_at_rest_is_not_called(wheel_seed, spin_seed, pocket):
    wheel = VirtualWheel(wheel_seed, SIZE)
    tracker = WheelTracker(find_wheel(wheel.spin(spin_seed // 10 * 10, 0).frame(0)))
    assert outcomes(watch(wheel.spin(spin_seed, pocket), tracker=tracker)) == [
        Pocket(pocket=pocket, spin=1)
    ]
