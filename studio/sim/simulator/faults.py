"""Every fault that the simulator knows, and the dice that decide when one strikes."""

from collections import Counter
from collections.abc import Collection
from random import Random

# The chance of each, whenever it could happen: per scan, look, spin, command or heartbeat.
CHANCES = {
    "bounce": 0.02,
    "double-read": 0.01,
    "garbled-scan": 0.01,
    "missed-scan": 0.01,
    "early-card": 0.002,
    "extra-card": 0.005,
    "early-spin": 0.1,
    "no-spin": 0.03,
    "stuck-sensor": 0.01,
    "unplugged": 0.001,
    "late-command": 0.02,
    "repeated-command": 0.05,
    "conflicting-command": 0.05,
    "server-outage": 0.002,
    "broker-outage": 0.002,
    "failed-write": 0.001,
    "clock-step": 0.001,
    "crash-after-read": 0.001,
    "crash-after-commit": 0.001,
    "crash-after-publish": 0.001,
    "crash-before-ack": 0.001,
    # A lone scanner cannot see the rest, and the staff do not notice them.
    "unnoticed-miss": 0.002,
    "misread": 0.001,
    "wrong-place": 0.001,
    "foreign-card": 0.001,
}


class Faults:
    def __init__(self, rng: Random, kinds: Collection[str]) -> None:
        self.rng = rng
        self.counts: Counter[str] = Counter()
        self._chances = {kind: CHANCES[kind] for kind in kinds}

    def strikes(self, kind: str, times: float = 1) -> bool:
        """`times` raises the chance where the occasion is rare."""
        if kind not in self._chances or self.rng.random() >= self._chances[kind] * times:
            return False
        self.counts[kind] += 1
        return True

    def outage(self, kind: str, longest: int = 60_000) -> int:
        """How long it lasts if it strikes; else 0."""
        return self.rng.randint(1_000, longest) if self.strikes(kind) else 0

    def stop(self) -> None:
        self._chances = {}
