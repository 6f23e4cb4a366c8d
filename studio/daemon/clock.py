"""Table time: milliseconds that follow the monotonic clock, and go on from the journal's last."""

import time
from typing import Protocol

_STEP_SECONDS = 0.5
_STEADY_READ_SECONDS = 0.05


class HostClocks(Protocol):
    """The `time` module, or the simulator's."""

    def monotonic(self) -> float: ...

    def time(self) -> float: ...


class TableClock:
    """`now` is when the input in hand arrived, so a slow disk makes nobody late or early."""

    def __init__(self, last_at: int, host: HostClocks = time) -> None:
        self.now, self.host = last_at + 1, host
        self._zero = host.monotonic() - self.now / 1000
        self._wall_offset = _wall_offset(host)

    def at(self, monotonic: float) -> int:
        return round((monotonic - self._zero) * 1000)

    def monotonic(self, at: int) -> float:
        return self._zero + at / 1000

    def advance(self, monotonic: float) -> None:
        self.now = max(self.now, self.at(monotonic))

    def wall(self) -> int:
        """Unix time at `now`."""
        lag = self.host.monotonic() - self.monotonic(self.now)
        return round((self.host.time() - lag) * 1000)

    def take_step(self) -> int:
        """The milliseconds by which the wall clock has jumped since the last step, or 0.

        A time service's slewing bends both clocks alike, and so is no step.
        """
        offset = _wall_offset(self.host)
        if abs(step := offset - self._wall_offset) < _STEP_SECONDS:
            return 0
        self._wall_offset = offset
        return round(step * 1000)


def _wall_offset(host: HostClocks) -> float:
    """Being put off the processor between the two clocks' readings must not look like a step."""
    while True:
        before, wall = host.monotonic(), host.time()
        if host.monotonic() - before < _STEADY_READ_SECONDS:
            return wall - before
