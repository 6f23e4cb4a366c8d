"""The table's side of the broker: the outbox and the command intake, on a real connection."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from studio.mqtt.connection import Connection
from studio.mqtt.echo import PROBE, Echo
from studio.mqtt.outbox import Journal, Outbox
from studio.mqtt.presence import Presence
from studio.mqtt.session import (
    Acked,
    Connected,
    Disconnected,
    Message,
    Received,
    Session,
    Subscribed,
    Will,
)
from studio.mqtt.settings import MqttSettings
from studio.mqtt.topics import Topics

log = logging.getLogger(__name__)

MAX_COMMAND_BYTES = 16_384
MAX_WAITING_COMMANDS = 512
_GOODBYE_SECONDS = 1.0
_TWIN = "another daemon is using this table's id: stop one, or change its [table] id"


@dataclass(frozen=True)
class Incoming:
    """What arrived on `commands`. The caller refuses a `retained` or `oversized` one."""

    payload: bytes  # cut off after MAX_COMMAND_BYTES
    retained: bool
    oversized: bool


@dataclass(frozen=True)
class UplinkMessage:
    """All that the uplink ever posts. The loop hands it to `Uplink.handle`."""

    command: Incoming | None = None


class Uplink:
    """Owned by the table's loop; only `post` is called from another thread.

    Publishing methods only queue. Call `flush` at the end of each turn of the loop, and wake
    at `next_due`. `now` is `time.monotonic()`.
    """

    def __init__(
        self,
        table_id: str,
        settings: MqttSettings,
        journal: Journal,
        post: Callable[[UplinkMessage], None],
        new_connection: Callable[..., Connection] = Connection,
    ) -> None:
        self._topics = Topics(table_id)
        self._outbox = Outbox(self._topics, journal)
        self._settings = settings
        self._post = post
        # Kept apart from the loop's queue, so that `stop` can drain after the loop has ended.
        self._news: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._command_slots = threading.Semaphore(MAX_WAITING_COMMANDS)
        self._stopping = False
        self._session: Session | None = None
        self._refused_subscriptions: tuple[str, ...] = ()
        self._presence = Presence(table_id, time.monotonic())
        self._echo = Echo()
        self._health: Mapping[str, object] = {}
        self._logged_fault: str | None = None
        self.dropped = 0
        """How many commands a flood has cost so far."""
        # The id is fixed so that a dead connection's will cannot overwrite a newer `online`.
        self._connection = new_connection(
            settings,
            f"studio-table-{table_id}",
            self._receive,
            subscriptions=[self._topics.commands, self._topics.status],
            will=lambda: Will(self._topics.status, self._presence.offline(time.monotonic())),
        )

    @property
    def connected(self) -> bool:
        return self._outbox.connected

    @property
    def unsent(self) -> int:
        """The number of events that the broker has not yet accepted."""
        return self._outbox.unsent

    @property
    def next_due(self) -> float | None:
        return self._outbox.next_due

    @property
    def denied(self) -> str | None:
        """What does not get through the broker, as a sentence."""
        if self._refused_subscriptions:
            return f"the broker refused the subscription to {self._refused_subscriptions[0]}"
        if self._echo.deaf:
            return f"the broker delivers nothing from {self._topics.commands}: check its ACL"
        return self._outbox.denied

    @property
    def has_twin(self) -> bool:
        """Whether another daemon is using this table's id."""
        return self._presence.has_twin

    def start(self) -> None:
        self._connection.start()

    def handle(self, message: UplinkMessage, now: float) -> Incoming | None:
        while not self._news.empty():
            self._apply(self._news.get(), now)
        self.flush(now)
        if message.command is not None:
            self._command_slots.release()
            self._echo.heard(now)
        return message.command

    def flush(self, now: float) -> None:
        fault = _TWIN if self.has_twin else self.denied
        if fault != self._logged_fault:
            log.log(logging.ERROR if fault else logging.INFO, "%s", fault or "the uplink is well")
            self._logged_fault = fault
        if self._session is not None:
            if status := self._presence.online({**self._health, "uplink_fault": fault}, now):
                self._outbox.set_status(status)
            if not self._stopping and self._echo.wants_probe(now):
                self._echo.sent(self._session.publish(self._topics.commands, PROBE))
        self._outbox.flush(now)

    def publish_state(self, payload: bytes) -> None:
        """The state at the journal's last event. It is held back until that is delivered."""
        self._outbox.set_state(payload)

    def publish_status(self, status: Mapping[str, object]) -> None:
        """It goes out when it changes, and with every beat."""
        self._health = status

    def reply(self, payload: bytes) -> None:
        self._outbox.reply(payload)

    def resend(self, sender: str, first: int, last: int) -> None:
        """Queues events `first` to `last`, or raises ValueError with a text fit for the reply."""
        self._outbox.resend(sender, first, last)

    def resend_private(self, round_id: str) -> None:
        """Queues a round's private cards, or raises ValueError with a text fit for the reply."""
        self._outbox.resend_private(round_id)

    def stop(self, drain_seconds: float) -> None:
        """Delivers what it can in that time, says `online: false`, and disconnects."""
        self._stopping = True
        deadline = time.monotonic() + drain_seconds
        while True:
            now = time.monotonic()
            self.handle(UplinkMessage(), now)
            nothing_to_deliver = self._outbox.idle if self.connected else not self.unsent
            if nothing_to_deliver or now >= deadline:
                break
            due = self.next_due
            self._await_news(deadline if due is None else min(due, deadline))
        self._say_goodbye()
        self._connection.stop()
        self._outbox.disconnect()

    def _say_goodbye(self) -> None:
        if self._session is None:
            return
        offline = self._presence.offline(time.monotonic())
        goodbye = self._session.publish(self._topics.status, offline, retain=True)
        deadline = time.monotonic() + _GOODBYE_SECONDS
        while self._session is not None and (news := self._await_news(deadline)) is not None:
            if isinstance(news, Acked) and news.message_id == goodbye:
                return

    def _await_news(self, until: float) -> Message | None:
        try:
            news = self._news.get(timeout=max(0.0, until - time.monotonic()))
        except queue.Empty:
            return None
        self._apply(news, time.monotonic())
        return news

    def _apply(self, news: Message, now: float) -> None:
        match news:
            case Connected(session):
                self._session = session
                private = self._settings.may_carry_private(session.broker)
                window = max(1, session.receive_maximum - 1)  # one is kept for a probe
                self._outbox.connect(session.publish, window, private)
                self._presence.connect(str(session.broker), now)
                self._echo.connect(now, shows_refusals=session.version == "5")
                if session.version != "5":
                    log.info("with MQTT 3.1.1, a publish that the broker denies goes unnoticed")
            case Disconnected():
                self._session = None
                self._outbox.disconnect()
                self._echo.disconnect(now)
            case Subscribed(refused):
                self._refused_subscriptions = refused
            case Acked(message_id, refusal):
                self._outbox.acked(message_id, refusal, now)
                self._echo.acked(message_id, refusal, now)
            case Received(self._topics.status, payload):
                self._presence.hear(payload, now)
            case Received():
                self._echo.heard(now)

    def _is_about_us(self, message: Received) -> bool:
        if self._news.qsize() >= MAX_WAITING_COMMANDS:
            return False
        if message.topic == self._topics.commands:
            return message.payload == PROBE
        return message.topic == self._topics.status and self._presence.is_foreign(message.payload)

    def _receive(self, message: Message) -> None:
        """Runs on the connection's thread."""
        if not isinstance(message, Received) or self._is_about_us(message):
            self._news.put(message)
            if not self._stopping:
                self._post(UplinkMessage())
        elif message.topic == self._topics.commands and not self._stopping:
            if self._command_slots.acquire(blocking=False):
                payload = message.payload[:MAX_COMMAND_BYTES]
                oversized = len(message.payload) > MAX_COMMAND_BYTES
                self._post(UplinkMessage(Incoming(payload, message.retained, oversized)))
            else:
                self.dropped += 1
