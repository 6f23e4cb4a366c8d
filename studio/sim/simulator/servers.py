"""The game servers' end of the network: outages, and commands that come late, twice or crossed."""

from collections import deque
from collections.abc import Callable
from functools import partial

import msgspec

from studio.games.game import Json
from studio.sim.simulator.agenda import Agenda, Timer
from studio.sim.simulator.faults import Faults
from studio.sim.simulator.game_server import HEARTBEAT, GameServer


class Servers:
    """`carry` takes a command to the table. While they are away, the broker keeps their events."""

    def __init__(
        self, server: GameServer, agenda: Agenda, faults: Faults, carry: Callable[[bytes], None]
    ) -> None:
        self._server, self._agenda, self._faults, self._carry = server, agenda, faults, carry
        self._unheard: deque[Json] = deque()
        self._back_at = 0
        self._late: dict[bytes, int] = {}
        self._timer = Timer(agenda, self._turn)
        self._timer.within(0)

    def hear(self, message: Json) -> None:
        """An event, or a box's private cards."""
        self._unheard.append(message)
        self._timer.within(self._back_at - self._agenda.now)

    def _turn(self) -> None:
        now = self._agenda.now
        while self._unheard:
            message = self._unheard.popleft()
            if "salts" in message:
                self._server.hear_private(message)
            else:
                self._server.hear(message, now)
        for payload in self._server.commands(now):
            if payload == HEARTBEAT:
                self._agenda.after(0, partial(self._carry, payload))
                self._back_at = now + self._faults.outage("server-outage")
            else:
                self._send(payload)
        self._timer.within(max(self._server.next_due, self._back_at) - now)

    def _send(self, payload: bytes) -> None:
        """A repeat cannot overtake a late command, since they share a connection."""
        now, rng = self._agenda.now, self._faults.rng
        self._late = {late: until for late, until in self._late.items() if until > now}
        if payload not in self._late and self._faults.strikes("late-command"):
            self._late[payload] = now + rng.randint(3_000, 40_000)
        self._agenda.after(self._late.get(payload, now + 20) - now, partial(self._carry, payload))
        if payload not in self._late and self._faults.strikes("repeated-command"):
            self._agenda.after(rng.randint(20, 8_000), partial(self._carry, payload))
        if self._faults.strikes("conflicting-command"):
            rival = self._server.rival_to(msgspec.json.decode(payload))
            self._agenda.after(rng.randint(0, 40), partial(self._carry, msgspec.json.encode(rival)))
