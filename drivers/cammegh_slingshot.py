"""`cammegh-slingshot`: the status lines of a Cammegh Slingshot 2 roulette wheel.

The wheel sends `*X;state;counter;number;flags;speed;direction` twice a second, with no checksum.
The number is this game's only in state 5; in any other state it is the game before's.
"""

import re
from enum import IntFlag
from typing import NamedTuple

from drivers.config import HeartbeatSettings
from drivers.lines import LineFramer
from drivers.protocol import Output, Protocol
from drivers.readings import (
    Fault,
    Garbled,
    NoSpin,
    Pocket,
    PocketName,
    Reading,
    WheelPhase,
    WheelStatus,
)

LAST_SPIN = 256
_PHASES: dict[int, WheelPhase] = {
    1: "starting",
    2: "ready",
    3: "spinning",
    4: "closing",
    5: "settled",
    6: "off",
    7: "closing",
}
_BALL_MOVING = ("spinning", "closing")
_NO_BALL = ("off", "starting", "ready")

_NUMBER = rb"[ 12]\d|3[0-6]|00"
_STATUS = re.compile(rb"\*X;([1-7]);(\d{3});(%b|  );([0-9A-Fa-f]);\d{3};[01]" % _NUMBER)
# A bare result cannot be told from the tail of a cut line, so nothing is read from it.
_BARE_RESULT = rb"%b|\d" % _NUMBER
_COMMAND_REPLY = rb"\*[^X*] [^*;]+"
_BONUS = rb"\*Y;\d;\d{3}(;\d+)?"
_IGNORED = re.compile(b"|".join([_BARE_RESULT, _COMMAND_REPLY, _BONUS]))


class Flag(IntFlag):
    BALL_NOT_SEEN = 1
    BALL_DIRECTION = 2
    SENSOR = 4
    LAUNCH_FAILED = 8

    @property
    def code(self) -> str:
        return str(self.name).lower().replace("_", "-")


_VOIDING = Flag.BALL_NOT_SEEN | Flag.BALL_DIRECTION | Flag.SENSOR
# The maker's allowances, counted in lines as there is no clock here: 5 s and 3 s.
_UNSEEN_BALL_LINES = 10
_LAUNCH_LINES = 6


class _Line(NamedTuple):
    phase: WheelPhase
    spin: int
    number: PocketName | None
    flags: Flag
    raw: bytes


def _parse_status(raw: bytes) -> _Line | None:
    match = _STATUS.fullmatch(raw)
    if match is None:
        return None
    state, counter, field, flags = match.groups()
    phase = _PHASES[int(state)]
    number: PocketName | None = None
    if field != b"  ":
        number = "00" if field == b"00" else int(field)
    elif phase == "settled":
        return None
    return _Line(phase, int(counter), number, Flag(int(flags, 16)), raw)


def _spin_before(spin: int) -> int | None:
    return {0: None, 1: LAST_SPIN}.get(spin, spin - 1)


class _Faults:
    """Turns the flags of every line into one reading when a fault begins and one when it ends."""

    def __init__(self) -> None:
        self.active = Flag(0)
        self._unseen_ball_lines = 0
        self._spinning_lines = 0

    def update(self, line: _Line) -> list[Reading]:
        unseen = Flag.BALL_NOT_SEEN in line.flags
        self._unseen_ball_lines = self._unseen_ball_lines + 1 if unseen else 0
        self._spinning_lines = self._spinning_lines + 1 if line.phase == "spinning" else 0
        excused = Flag(0)
        if self._unseen_ball_lines <= _UNSEEN_BALL_LINES:
            excused |= Flag.BALL_NOT_SEEN
        if 0 < self._spinning_lines <= _LAUNCH_LINES:
            excused |= Flag.LAUNCH_FAILED
        before, self.active = self.active, line.flags & (self.active | ~excused)
        return [
            Fault(code=flag.code, active=flag in self.active, raw=line.raw)
            for flag in before ^ self.active
        ]


class Slingshot(Protocol[HeartbeatSettings]):
    """What it knows of spins and faults outlives a break, so that neither is reported twice."""

    reads = "wheel"
    settings_type = HeartbeatSettings

    def __init__(self, settings: HeartbeatSettings) -> None:
        super().__init__(settings)
        self._framer = LineFramer()
        self._faults = _Faults()
        self._last: _Line | None = None
        self._announced: tuple[object, ...] | None = None
        self._results: dict[int, set[PocketName]] = {}
        self._void_spin: int | None = None

    def feed(self, data: bytes) -> Output:
        readings: list[Reading] = []
        for frame in self._framer.feed(data):
            if isinstance(frame, Garbled):
                readings.append(frame)
            elif line := _parse_status(frame):
                self.heartbeats += 1
                readings += self._read(line)
            elif not _IGNORED.fullmatch(frame):
                readings.append(Garbled(reason="damaged line", raw=frame))
        return Output(readings)

    def link_broke(self) -> list[Reading]:
        self._announced = None
        return self._framer.drop_fragment()

    def _read(self, line: _Line) -> list[Reading]:
        faults = self._faults.update(line)
        no_spin = self._no_spin(line)
        self._forget_old_spins(line)
        self._last = line
        # `NoSpin` leads, as it is about the spin that the status may be leaving.
        return no_spin + self._status(line) + faults + self._pocket(line)

    def _no_spin(self, line: _Line) -> list[Reading]:
        if line.spin == self._void_spin or line.spin in self._results:
            return []
        last = self._last
        if line.phase not in _NO_BALL and (voiding := self._faults.active & _VOIDING):
            reason = max(voiding).code
        elif (
            line.phase in _NO_BALL
            and last is not None
            and last.phase in _BALL_MOVING
            and last.spin == line.spin  # A counter that moved on means a result was missed.
        ):
            reason = "abandoned"
        else:
            return []
        self._void_spin = line.spin
        return [NoSpin(reason=reason, raw=line.raw)]

    def _forget_old_spins(self, line: _Line) -> None:
        """A counter comes again after a void, a wrap or a power cycle."""
        # Two lines, so that one damaged state digit cannot double a result.
        if self._last and "settled" not in (self._last.phase, line.phase):
            self._results.clear()
        if line.spin == self._void_spin:
            if line.phase in _NO_BALL:
                self._void_spin = None
        elif _spin_before(line.spin) != self._void_spin:
            self._void_spin = None

    def _status(self, line: _Line) -> list[Reading]:
        previous, pocket = _spin_before(line.spin), line.number
        if line.phase == "settled" or pocket is None or previous in (None, self._void_spin):
            previous = pocket = None
        status = (line.phase, line.spin, previous, pocket)
        if status == self._announced:
            return []
        self._announced = status
        return [WheelStatus(*status, raw=line.raw)]

    def _pocket(self, line: _Line) -> list[Reading]:
        if line.phase != "settled" or line.number is None:
            return []
        if line.flags or line.spin == self._void_spin:
            return []
        reported = self._results.setdefault(line.spin, set())
        if line.number in reported:
            return []
        reported.add(line.number)
        return [Pocket(pocket=line.number, spin=line.spin, raw=line.raw)]


class VirtualSlingshot:
    """The wheel's end of the wire. Send `status()` twice a second; set `flags` for a fault."""

    def __init__(self, spin: int = 1) -> None:
        self.phase: WheelPhase = "off"
        self.spin = spin
        self.flags = Flag(0)
        self._number = "  "
        self._bare_result = ""

    def move(self, phase: WheelPhase) -> None:
        """A game is ready, spinning, closing, then `land`. Leaving it counts the game."""
        if phase == "settled":
            raise ValueError("the ball settles with land(pocket)")
        if self.phase == "settled":
            self.spin = self.spin % LAST_SPIN + 1
        self.phase = phase

    def land(self, pocket: PocketName) -> None:
        self.phase = "settled"
        self._number = f"{pocket:>2}"
        self._bare_result = f"{self._number}\r\n"

    def status(self) -> bytes:
        """One status line. The first after `land` has the bare result line before it."""
        state = min(state for state, phase in _PHASES.items() if phase == self.phase)
        speed = 0 if self.phase == "off" else 160
        bare, self._bare_result = self._bare_result, ""
        fields = f"{state};{self.spin:03};{self._number};{self.flags:X};{speed:03};{self.spin % 2}"
        return f"{bare}*X;{fields}\r\n".encode()
