"""The simulated game server's end of the broker. It takes the events once each, in order."""

import contextlib
import queue
import secrets
import time
from collections.abc import Callable

import msgspec

from studio.games.game import Json
from studio.journal.record import Record
from studio.mqtt.connection import Connection, Message, Received
from studio.mqtt.settings import MqttSettings
from studio.mqtt.topics import Topics
from studio.sim.demo import TABLE_ID
from studio.sim.game_server import SENDER, GameServer

_GAP_PATIENCE_MS = 1000
_MOST_RESENT = 100


class _Envelope(msgspec.Struct):
    seq: int
    time: str
    type: str
    data: Json


class _Box(msgspec.Struct):
    seat: int
    cards: list[str]


def _now() -> int:
    return time.monotonic_ns() // 1_000_000


class Feed:
    """`seq` is the last event that was shown. `newest` is the last that is known to exist."""

    def __init__(
        self, broker: str, server: GameServer, seq: int, show: Callable[[Json], None]
    ) -> None:
        self._server, self._show = server, show
        self.seq = self.newest = seq
        self._ahead: dict[int, Json] = {}
        self._moved_at = _now()
        self._topics = topics = Topics(TABLE_ID)
        self._event_topics = (topics.events, topics.resent(SENDER))
        self._inbox: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self.connection = Connection(
            MqttSettings(brokers=[broker]),
            f"{SENDER}-{secrets.token_hex(4)}",
            self._inbox.put,
            subscriptions=[*self._event_topics, topics.private],
        )

    def recall(self, records: list[Record]) -> None:
        """Tells the server of a round that an earlier run left open."""
        for record in records:
            self._server.hear(msgspec.json.decode(record.payload), _now())
            if record.private:
                self._server.hear_private(msgspec.json.decode(record.private))

    def serve(self, seconds: float) -> None:
        """Returns after that long, or as soon as there has been an event."""
        until, seq = _now() + round(seconds * 1000), self.seq
        while True:
            for payload in self._server.commands(_now()):
                self.connection.publish(self._topics.commands, payload)
            self._fill_gap()
            wait_ms = min(until, self._server.next_due) - _now() if self.seq == seq else 0
            try:
                self._take(self._inbox.get(timeout=max(wait_ms, 0) / 1000))
            except queue.Empty:
                if self.seq != seq or _now() >= until:
                    return

    def _take(self, message: Message) -> None:
        if not isinstance(message, Received):
            return
        with contextlib.suppress(msgspec.DecodeError):  # anyone may publish on a shared broker
            if message.topic == self._topics.private:
                box = msgspec.json.decode(message.payload, type=_Box)
                self._server.hear_private(msgspec.structs.asdict(box))
            elif message.topic in self._event_topics:
                seq = msgspec.json.decode(message.payload, type=_Envelope).seq
                if seq > self.seq:
                    self._ahead[seq] = msgspec.json.decode(message.payload)
        while event := self._ahead.pop(self.seq + 1, None):
            self.seq, self._moved_at = self.seq + 1, _now()
            self._server.hear(event, _now())
            self._show(event)

    def _fill_gap(self) -> None:
        """Asks for what was published while we were away from the broker."""
        if self.newest <= self.seq:
            self._moved_at = _now()
        elif _now() - self._moved_at >= _GAP_PATIENCE_MS:
            self._moved_at = _now()
            wanted = {"from": self.seq + 1, "to": min(self.newest, self.seq + _MOST_RESENT)}
            command = {"type": "resend", "id": secrets.token_hex(8), "sender": SENDER, **wanted}
            self.connection.publish(self._topics.commands, msgspec.json.encode(command))
