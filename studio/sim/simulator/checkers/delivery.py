"""Every stored event reaches the broker, in order, and is the same bytes each time."""

import hashlib
from collections import deque

import msgspec

from studio.games.game import Json
from studio.sim.simulator.checkers import Broken

_RESULTS = ("round.result", "round.voided", "round.corrected")
_MOST_REPEATED = 2000


class Delivery:
    def __init__(self) -> None:
        self._prev, self._stored = "0" * 64, 0
        self._owed: deque[tuple[bytes, Json]] = deque()
        self._owed_results: deque[bytes] = deque()
        self._delivered: dict[bytes, None] = {}

    def stored(self, event: Json, payload: bytes) -> None:
        self._stored += 1
        if (event["seq"], event["prev"]) != (self._stored, self._prev):
            raise Broken("delivery", f"The chain does not go on from event {self._stored - 1}")
        self._prev = hashlib.sha256(payload).hexdigest()
        self._owed.append((payload, event))
        if event["type"] in _RESULTS:
            self._owed_results.append(payload)

    def on_events(self, payload: bytes) -> Json | None:
        """Returns the event, unless it is a repeat."""
        if payload in self._delivered:
            return None
        if not self._owed or payload != self._owed[0][0]:
            seq, due = msgspec.json.decode(payload)["seq"], self._stored - len(self._owed) + 1
            why = f"Event {due} was lost" if seq > due else f"Event {seq} is not as it was stored"
            raise Broken("delivery", why)
        self._delivered[payload] = None
        if len(self._delivered) > _MOST_REPEATED:
            self._delivered = dict.fromkeys(list(self._delivered)[_MOST_REPEATED // 2 :])
        return self._owed.popleft()[1]

    def on_results(self, payload: bytes) -> None:
        if self._owed_results and payload == self._owed_results[0]:
            self._owed_results.popleft()
        elif payload not in self._delivered or payload in self._owed_results:
            raise Broken("delivery", "The results topic lost or changed a result")

    def finish(self) -> None:
        if self._owed or self._owed_results:
            raise Broken("delivery", "The last events never reached the broker")
