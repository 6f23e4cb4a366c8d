"""The loop's care for what lies around the table: its config file, its disk and the wall clock."""

from studio.daemon.attestor import Attestor
from studio.daemon.clock import TableClock
from studio.daemon.disk import DISK_LOW, is_low
from studio.daemon.reload import CONFIG_REFUSED, ConfigWatch
from studio.engine import Engine
from studio.sources import Submit
from studio.table import inputs as inp
from studio.table.situation import destination

_LULL_MS = 5000


class Upkeep:
    def __init__(
        self,
        watch: ConfigWatch,
        engine: Engine,
        clock: TableClock,
        attestor: Attestor,
        submit: Submit,
    ) -> None:
        self._watch, self._engine, self._clock = watch, engine, clock
        self._attestor, self._submit = attestor, submit
        self._low = False

    def watch_clock(self) -> None:
        """Before each input, so that the step is on record ahead of the first time that it bent."""
        if step_ms := self._clock.take_step():
            self._submit(inp.ClockStep(step_ms))

    def do_chores(self) -> None:
        """An alarm that is cleared by hand comes back for as long as its cause lasts."""
        if self._engine.write_error:
            return  # these would only crowd out the readings that wait in memory
        rules = self._watch.running.rules
        self._watch.refresh()
        if self._watch.running.rules != rules:
            self._attestor.configure("reload")
        self._low = is_low(self._watch.running.data_dir, self._low)
        self._submit(inp.Alarm(DISK_LOW, self._low))
        self._submit(inp.Alarm(CONFIG_REFUSED, self._watch.refused))

    def should_make_way(self) -> bool:
        """Whether a new config waits, and the devices can be closed with no card on its way.

        A burn or a count waits only for a lull, as the change may be what mends its scanner.
        """
        table = self._engine.table
        if not self._watch.pending or table.live or self._engine.write_error:
            return False
        return destination(table) is None or self._clock.now - table.at >= _LULL_MS
