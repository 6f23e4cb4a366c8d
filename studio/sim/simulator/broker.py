"""The broker between the table and its game servers: QoS 1, in order, and sometimes away."""

import itertools
from collections.abc import Callable

from studio.sim.simulator.agenda import Agenda, Timer
from studio.sim.simulator.faults import Faults
from studio.sim.simulator.node import Node

_LATENCY = 5


class Broker:
    """`deliver` gets each (topic, payload) that the broker has accepted."""

    def __init__(
        self, node: Node, agenda: Agenda, faults: Faults, deliver: Callable[[str, bytes], None]
    ) -> None:
        self._node, self._agenda, self._faults, self._deliver = node, agenda, faults, deliver
        self._ids = itertools.count(1)
        self._on_the_wire: list[tuple[int, str, bytes]] = []
        self._arrival = Timer(agenda, self._accept)
        self._up, self._connected = True, False
        node.on_start.append(self._connect)
        node.on_crash.append(self._cut)

    def may_fail(self) -> None:
        if self._up and (outage := self._faults.outage("broker-outage")):
            self._up = False
            self._agenda.after(outage, self._come_back)
            was_connected = self._connected
            self._cut()
            if was_connected:
                self._node.disconnected()

    def carry(self, command: bytes) -> None:
        """The table's session is a clean one, so a command sent while it is away is lost."""
        if self._connected:
            self._node.take_command(command)

    def _come_back(self) -> None:
        self._up = True
        self._connect()

    def _connect(self) -> None:
        if self._up and self._node.running:
            self._connected = True
            self._node.connected(self._send)

    def _cut(self) -> None:
        """Some of what was on its way arrives, and none of it is acknowledged."""
        sent, self._on_the_wire, self._connected = self._on_the_wire, [], False
        for _, topic, payload in sent[: self._faults.rng.randint(0, len(sent))]:
            self._deliver(topic, payload)

    def _send(self, topic: str, payload: bytes, retain: bool) -> int:
        self._on_the_wire.append((message_id := next(self._ids), topic, payload))
        self._arrival.within(_LATENCY)
        return message_id

    def _accept(self) -> None:
        if self._on_the_wire:
            self.may_fail()
        sent, self._on_the_wire = self._on_the_wire, []
        for _, topic, payload in sent:
            self._deliver(topic, payload)
        if sent:
            self._node.acked([message_id for message_id, _, _ in sent])
