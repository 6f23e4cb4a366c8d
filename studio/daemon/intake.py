"""The game servers' side of the loop: their commands, their heartbeat, and the broker's faults."""

from studio.daemon.clock import TableClock
from studio.mqtt.commands import Heartbeat, Resend, read_command, reply
from studio.mqtt.outbox import IN_CLEAR
from studio.mqtt.uplink import Incoming, Uplink, UplinkMessage
from studio.sources import Submit
from studio.table import inputs as inp

BROKER_DENIED = "broker-denied"
PRIVATE_IN_CLEAR = "private-in-clear"
DUPLICATE_TABLE = "duplicate-table"


class Intake:
    def __init__(self, uplink: Uplink, clock: TableClock, submit: Submit) -> None:
        self._uplink, self._clock, self._submit = uplink, clock, submit
        self.heard_at: int | None = None
        # All count as raised at first, so that one left by an earlier run is cleared.
        self._raised = {BROKER_DENIED, PRIVATE_IN_CLEAR, DUPLICATE_TABLE}
        self._was_stored = True
        self._dropped = 0

    def handle(self, message: UplinkMessage) -> None:
        incoming = self._uplink.handle(message, self._clock.host.monotonic())
        if not self._reaches_servers and self.heard_at is not None:
            self.heard_at = None
            self._submit(inp.Tick())
        self._sound_alarms()
        if incoming:
            self._take(incoming)

    def count_dropped(self) -> None:
        if count := self._uplink.dropped - self._dropped:
            self._dropped += count
            self._submit(inp.Flood("commands", count))

    @property
    def _reaches_servers(self) -> bool:
        """Beside a twin a player's answer may go astray, so no timer may run."""
        return self._uplink.connected and not self._uplink.has_twin

    def _sound_alarms(self) -> None:
        """One that is cleared by hand comes back for as long as its cause lasts."""
        active = {DUPLICATE_TABLE} if self._uplink.has_twin else set()
        if denied := self._uplink.denied:
            active.add(PRIVATE_IN_CLEAR if denied == IN_CLEAR else BROKER_DENIED)
        # While writes fail the engine keeps each input for later, so only changes go to it.
        due = active | self._raised if self._was_stored else active ^ self._raised
        self._raised = active
        for reason in sorted(due):
            self._was_stored = self._submit(inp.Alarm(reason, reason in active)) is None

    def _take(self, incoming: Incoming) -> None:
        command = read_command(incoming.payload, incoming.retained, incoming.oversized)
        refusal = None
        if isinstance(command, Heartbeat):
            self.heard_at = self._clock.now if self._reaches_servers else None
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
