"""Table time: milliseconds that follow the monotonic clock, and go on from the journal's last."""

import time


class TableClock:
    """`now` is when the input in hand arrived, so a slow disk makes nobody late or early."""

    def __init__(self, last_at: int) -> None:
        self.now = last_at + 1
        self._zero = time.monotonic() - self.now / 1000

    def at(self, monotonic: float) -> int:
        return round((monotonic - self._zero) * 1000)

    def monotonic(self, at: int) -> float:
        return self._zero + at / 1000

    def advance(self, monotonic: float) -> None:
        self.now = max(self.now, self.at(monotonic))

    def wall(self) -> int:
        """Unix time at `now`."""
        lag = time.monotonic() - self.monotonic(self.now)
        return round((time.time() - lag) * 1000)
