"""The game servers' side of the loop: their commands, their heartbeat, and the broker's faults."""

import time
from typing import Protocol

from studio.daemon.clock import TableClock
from studio.mqtt.commands import Heartbeat, Resend, read_command, reply
from studio.mqtt.uplink import Incoming, Uplink, UplinkMessage
from studio.table import inputs as inp

BROKER_DENIED = "broker-denied"


class Submit(Protocol):
    def __call__(self, input_: inp.Input, *, once: str | None = None) -> str | None: ...


class Intake:
    def __init__(self, uplink: Uplink, clock: TableClock, submit: Submit) -> None:
        self._uplink, self._clock, self._submit = uplink, clock, submit
        self.heard_at: int | None = None
        self._denied = False
        self._dropped = 0

    def handle(self, message: UplinkMessage) -> None:
        incoming = self._uplink.handle(message, time.monotonic())
        if not self._uplink.connected and self.heard_at is not None:
            self.heard_at = None
            self._submit(inp.Tick())
        if self._denied != bool(self._uplink.denied):
            self._denied = not self._denied
            self._submit(inp.Alarm(BROKER_DENIED, self._denied))
        if incoming:
            self._take(incoming)

    def count_dropped(self) -> None:
        if count := self._uplink.dropped - self._dropped:
            self._dropped += count
            self._submit(inp.Flood("commands", count))

    def _take(self, incoming: Incoming) -> None:
        command = read_command(incoming.payload, incoming.retained, incoming.oversized)
        refusal = None
        if isinstance(command, Heartbeat):
            self.heard_at = self._clock.now if self._uplink.connected else None
            self._submit(inp.Tick())
        elif isinstance(command, Resend):
            refusal = self._resend(command)
        else:
            refusal = self._submit(command, once=f"mqtt:{command.id}" if command.id else None)
        if command.id or refusal:
            self._uplink.reply(reply(command.id, refusal))

    def _resend(self, ask: Resend) -> str | None:
        try:
            if ask.private:
                assert ask.round
                self._uplink.resend_private(ask.round)
            else:
                assert ask.first and ask.last
                self._uplink.resend(ask.sender, ask.first, ask.last)
        except ValueError as error:
            reason = str(error)
            self._submit(inp.BadCommand(id=ask.id, sender=ask.sender, ref=ask.ref, reason=reason))
            return reason
        return None
