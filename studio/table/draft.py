"""The events of one input, as they are being decided."""

import hashlib

from studio.games.felt import Drawn
from studio.table import events as ev
from studio.table.apply import apply
from studio.table.entry import Entry, Secret, iso_time, ms
from studio.table.inputs import Moment
from studio.table.state import ActiveAlarm, Round, State, Table, Vault


class Refused(Exception):
    """The input cannot be taken. Its reason is public, so it never names a card."""


class Draft:
    """Each event is applied as it is emitted, so the code after it sees the new state."""

    def __init__(self, state: State, moment: Moment) -> None:
        self.state = state
        self.moment = moment
        self.entries: list[Entry] = []

    @property
    def table(self) -> Table:
        return self.state.table

    @property
    def vault(self) -> Vault:
        return self.state.vault

    @property
    def round(self) -> Round:
        """The round in play."""
        if not self.table.live:
            raise Refused("no-round")
        return self.table.live

    def emit(self, event: ev.Event, secret: Secret | None = None, of: Round | None = None) -> int:
        """Records an event as part of the round `of`, or else of the one in play."""
        of = of or self.table.live
        return self.emit_in(of.id if of else None, bool(of and of.test), event, secret)

    def emit_in(
        self, round_id: str | None, test: bool, event: ev.Event, secret: Secret | None = None
    ) -> int:
        now = self.moment
        entry = Entry(self.table.seq + 1, now.at, now.wall, event, round_id, test, secret)
        self.state = apply(self.state, entry)
        self.entries.append(entry)
        return entry.seq

    def random_hex(self) -> str:
        """128 bits, different for each event."""
        return hashlib.sha256(b"%b:%d" % (self.moment.entropy, self.table.seq)).hexdigest()[:32]

    def time_in(self, seconds: float) -> str:
        return iso_time(self.moment.wall + ms(seconds))

    def face(self, drawn: Drawn) -> str | None:
        return self.vault.face(drawn)

    def reveal(self, seq: int) -> None:
        secret = self.vault.secrets[seq]
        assert secret.card and secret.salt
        self.emit(ev.CardRevealed(seq, secret.card, secret.salt))

    def alarm(
        self,
        reason: str,
        active: bool = True,
        device: str | None = None,
        secret: Secret | None = None,
    ) -> None:
        if active != (ActiveAlarm(reason, device) in self.table.alarms):
            self.emit((ev.AlarmRaised if active else ev.AlarmCleared)(reason, device), secret)
