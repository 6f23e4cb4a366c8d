"""One thread owns the engine, the uplink and the devices. All others only post to its inbox."""

import logging
import os
import socket
import time

import msgspec
from msgspec import Struct

from drivers.messages import Arrival, DeviceMessage, LinkDown, LinkUp
from studio.daemon.attestor import SOFTWARE_CHANGED, Attest, Attestor, Digested
from studio.daemon.clock import TableClock
from studio.daemon.desk import ATTEST, ROSTER_DAMAGED, UNKNOWN, Desk
from studio.daemon.inbox import Inbox
from studio.daemon.intake import BROKER_DENIED, Intake
from studio.daemon.reload import ConfigWatch
from studio.daemon.rig import Rig
from studio.daemon.upkeep import Upkeep
from studio.engine import Engine
from studio.mqtt.uplink import Uplink, UplinkMessage
from studio.panel.errand import Errand
from studio.panel.office.bench import Bench, BenchErrand
from studio.panel.picture import Picture, RefusedReading
from studio.panel.server import Panel
from studio.panel.taps import BadTap, Tap
from studio.service.monitor import Monitor
from studio.service.routes import scraper_routes
from studio.staff import Roster
from studio.table import inputs as inp

log = logging.getLogger(__name__)

_SMALL_OUTBOX = 50
_CHORES_MS = 1000
# Long enough for the events to leave first, and for a burst of them to share one `state`.
_DRAW_DELAY_MS = 10
_DRAIN_SECONDS = 3.0


class Stop(Struct, frozen=True):
    pass


_Message = DeviceMessage | UplinkMessage | Tap | BadTap | Errand | Attest | Digested | Stop


class Daemon:
    def __init__(
        self,
        watch: ConfigWatch,
        engine: Engine,
        clock: TableClock,
        monitor: Monitor,
        roster: Roster,
        listener: socket.socket,
        software: str,
    ) -> None:
        config = watch.running
        self._watch, self._engine, self._clock, self._monitor = watch, engine, clock, monitor
        self._inbox: Inbox[_Message] = Inbox(can_wait=_is_command)
        self._uplink = Uplink(config.table_id, config.mqtt, engine.journal, self.post)
        self._intake = Intake(self._uplink, self._clock, self._submit)
        self._desk = Desk(roster, engine.journal)
        routes = scraper_routes(config, monitor)
        self._panel = Panel(listener, roster, lambda: self._picture, self.post, routes)
        self._rig = Rig(config.devices, engine, self._desk, self._clock, self._submit, self.post)
        self._bench = Bench(config, engine, self._rig.devices, self._submit, software)
        self._attestor = Attestor(watch, software, engine.journal.public_key, self._submit)
        self._upkeep = Upkeep(watch, engine, clock, self._attestor, self._submit)
        self._running = False
        self._could_open = False
        self._day = engine.table.day
        self._chores_at = 0
        self._tick_at: int | None = None
        self._draw_at: int | None = None
        self._drawn: tuple[int, str | None] | None = None
        self._refused: RefusedReading | None = None
        self._picture = self._take_picture()

    def post(self, message: _Message) -> None:
        """Safe from any thread, and from a signal handler."""
        self._inbox.put(message)

    def run(self) -> None:
        """Returns after a `Stop`, or between rounds if the config calls for a new `Daemon`."""
        self._start()
        try:
            while self._running and not self._upkeep.should_make_way():
                self._turn()
            self._running = False
            self._rig.stop()
            for _ in range(len(self._inbox)):
                self._turn()
            if self._engine.write_error:
                self._try_last_write()
            self._draw()
        finally:
            self._panel.stop()
            self._attestor.stop()
            self._uplink.stop(_DRAIN_SECONDS)

    def _start(self) -> None:
        self._clock.advance(time.monotonic())
        self._attestor.configure("start")
        self._day = self._day or self._engine.table.day
        for alarm in self._engine.table.alarms:
            # Whatever raised these has forgotten them, and raises them again if they still hold.
            if alarm.device or alarm.reason in (SOFTWARE_CHANGED, BROKER_DENIED, ROSTER_DAMAGED):
                self._submit(inp.Alarm(alarm.reason, False, alarm.device))
        self._refresh_roster()
        self._picture = self._take_picture()
        self._draw()
        self._running = True
        self._panel.start()
        self._uplink.start()
        self._rig.start()
        log.info("Panel: %s", self._panel.url)
        self._monitor.ready()

    def _try_last_write(self) -> None:
        """There may be room by now, and what waits in memory has no later chance."""
        retry_at = self._engine.next_due(None, self._clock.now) or 0
        time.sleep(max(0.0, self._clock.monotonic(retry_at) - time.monotonic()))
        self._clock.advance(time.monotonic())
        self._submit(inp.Tick())
        self._picture = self._take_picture()

    def _turn(self) -> None:
        arrived, message = self._inbox.take(self._patience())
        self._clock.advance(arrived)
        self._upkeep.watch_clock()
        if message is not None:
            self._handle(message)
        if isinstance(message, Arrival):
            self._monitor.took_reading(time.monotonic() - message.at)
        self._rig.tend()
        now = self._clock.now
        if now >= self._chores_at:
            self._do_chores()
        due = self._tick_at is not None and now >= self._tick_at
        if due or self._could_open != self._may_open():
            self._submit(inp.Tick())
        self._show()
        self._uplink.flush(time.monotonic())
        self._monitor.turned(self._picture, self._watch.pending is not None)

    def _patience(self) -> float:
        times = (self._chores_at, self._tick_at, self._draw_at, self._rig.sources.next_due)
        wake = self._clock.monotonic(min(at for at in times if at is not None))
        if (sending := self._uplink.next_due) is not None:
            wake = min(wake, sending)
        return max(0.0, wake - time.monotonic())

    def _submit(
        self, input_: inp.Input, *, raw: bytes | None = None, once: str | None = None
    ) -> str | None:
        now, heard_at, may_open = self._clock.now, self._intake.heard_at, self._may_open()
        wall, witnesses = self._clock.wall(), self._rig.sources.witnesses
        moment = inp.Moment(now, wall, os.urandom(32), heard_at, may_open, witnesses)
        refusal = self._engine.submit(input_, moment, raw, once)
        if refusal and isinstance(input_, inp.FromDevice):
            self._refused = RefusedReading(self._engine.table.seq, refusal)
        self._uplink.flush(time.monotonic())
        if not once:  # a repeated id never reaches the core, so it stands in for no Tick
            self._could_open, self._tick_at = may_open, None
        times = (self._tick_at, self._engine.next_due(heard_at, now))
        self._tick_at = min((at for at in times if at is not None), default=None)
        return refusal

    def _may_open(self) -> bool:
        if not self._running or self._rig.unheard or self._watch.pending:
            return False
        prompt = self._uplink.connected and self._uplink.unsent <= _SMALL_OUTBOX
        return prompt or not self._engine.table.rules.require_server

    def _handle(self, message: _Message) -> None:
        match message:
            case Arrival() | LinkUp() | LinkDown():
                self._rig.handle(self._bench.hear(message))
            case UplinkMessage():
                self._intake.handle(message)
            case BenchErrand():
                message.run_at(self._bench)
            case Errand():
                message.run(self._engine)
            case Tap():
                self._take_tap(message)
            case BadTap(reason):
                self._submit(inp.BadAction(UNKNOWN, UNKNOWN, reason))
            case Attest():
                self._attestor.begin(message, self.post)
            case Digested(Attest(tap=tap)):
                refusal = self._attestor.finish(message, _once(tap) if tap else None)
                if tap:
                    self._answer(tap, refusal)
            case Stop():
                self._monitor.stopping()
                self._running = False

    def _take_tap(self, tap: Tap) -> None:
        if earlier := self._engine.journal.earlier_reply(_once(tap)):
            self._answer(tap, earlier[0])  # before a badge is spent on it
            return
        self._refresh_roster()
        action = self._desk.identify(tap, self._engine.table)
        if isinstance(action, inp.Action) and action.name == ATTEST:
            self.post(Attest("demand", tap, action.by.id))
        else:
            self._answer(tap, self._submit(action, once=_once(tap)))

    def _answer(self, tap: Tap, refusal: str | None) -> None:
        self._show()  # whoever has the answer sees its effect in the next view
        tap.answer.set_result(refusal)

    def _refresh_roster(self) -> None:
        for news in self._desk.roster_news():
            self._submit(news)

    def _do_chores(self) -> None:
        self._chores_at = self._clock.now + _CHORES_MS
        self._refresh_roster()
        self._intake.count_dropped()
        self._upkeep.do_chores()
        self._submit(inp.Tick())
        if self._engine.table.day != self._day:
            self._day = self._engine.table.day
            self.post(Attest("daily"))

    def _take_picture(self) -> Picture:
        return Picture(
            table_id=self._watch.running.table_id,
            epoch=self._engine.journal.epoch,
            table=self._engine.table,
            write_error=self._engine.write_error,
            broker=self._uplink.connected,
            unsent=self._uplink.unsent,
            devices=self._rig.health,
            staff=self._desk.people,
            badge=self._desk.badge,
            refused=self._refused,
        )

    def _show(self) -> None:
        before, self._picture = self._picture, self._take_picture()
        if self._draw_at is None:
            if self._picture != before:
                self._draw_at = self._clock.at(time.monotonic()) + _DRAW_DELAY_MS
        elif self._clock.now >= self._draw_at:
            self._draw()

    def _draw(self) -> None:
        picture, self._draw_at = self._picture, None
        if self._drawn != (picture.table.seq, picture.write_error):
            self._drawn = picture.table.seq, picture.write_error
            self._uplink.publish_state(msgspec.json.encode(picture.for_state_topic()))
        self._uplink.publish_status(
            {
                "devices": picture.devices,
                "public_key": self._engine.journal.public_key,
                "write_error": picture.write_error,
            }
        )
        self._panel.changed()


def _once(tap: Tap) -> str:
    return f"panel:{tap.id}"


def _is_command(message: _Message) -> bool:
    return isinstance(message, UplinkMessage) and message.command is not None
