"""Makes one account of the table out of several devices: primaries, standbys and witnesses.

It has no clock and keeps nothing across a restart, which the dealer has to confirm anyway.
"""

from collections.abc import Callable, Mapping
from typing import Literal, Protocol

from msgspec import Struct
from msgspec.structs import replace

from studio.table import inputs as inp
from studio.table.events import Sight
from studio.table.state import Table

_MOST_UNPAIRED = 100


class Source(Struct, frozen=True):
    """`public_view` marks a camera whose picture the players see too."""

    role: Literal["primary", "standby", "witness"] = "primary"
    public_view: bool = False


class Submit(Protocol):
    def __call__(self, input_: inp.Input, *, raw: bytes | None = None) -> str | None: ...


class _Led(Struct):
    """A card that was taken from a leading source, and who has read it since."""

    scan: inp.Scan
    recorded_as: int | None
    read_by: set[str]


class _Spin(Struct):
    """What one wheel source says of the spin under way."""

    status: inp.WheelReport
    launched_in: str | None = None
    pocket: inp.PocketReport | None = None


class Sources:
    """The primaries lead while all of them work; otherwise the first standby leads beside them."""

    def __init__(
        self, sources: Mapping[str, Source], table: Callable[[], Table], submit: Submit
    ) -> None:
        self._sources, self._table, self._submit = sources, table, submit
        self._down: set[str] = set()
        self._following: set[str] = {n for n, each in sources.items() if each.role == "witness"}
        self._judging: set[str] = set()
        self._led: list[_Led] = []
        self._ahead: list[inp.Scan] = []
        self._spins: dict[str, _Spin] = {}
        self._spin_offset = 0

    @property
    def witnesses(self) -> tuple[str, ...]:
        """Those that have shown they check every card or spin, and work now."""
        leading = self._leading()
        checking = self._judging | (self._following - set(leading))
        return tuple(name for name in self._sources if name in checking - self._down)

    @property
    def next_due(self) -> int | None:
        """When to call `expire`."""
        return self._ahead[0].at + self._table().card_rules.pairing_ms if self._ahead else None

    def take(self, reading: inp.FromDevice, raw: bytes | None = None) -> str | None:
        """Returns why the table refused it, if it did."""
        leads = reading.source in self._leading()
        match reading:
            case inp.Link():
                return self._take_link(reading)
            case inp.Scan() if len(self._sources) > 1 or reading.nth:
                self.expire(reading.at)
                return self._take_scan(reading, leads, raw)
            case inp.WheelReport() | inp.PocketReport():
                return self._take_spin(reading, leads, raw)
            case inp.FeltReport() | inp.Verdict():
                self._judging.add(reading.source)
            case inp.BadScan(source, reason) if not leads and reason != "badge":
                reading = inp.BadScan(source, f"second-source-{reason}")
            case inp.Sensed() | inp.CutCardScan() if not leads:
                reading = inp.BadScan(reading.source, "second-source-repeat")
        return self._submit(reading, raw=raw)

    def expire(self, now: int) -> None:
        """A card that only a second source has read is put to the dealer."""
        while (due := self.next_due) is not None and due <= now:
            scan = self._ahead.pop(0)
            self._lead(replace(scan, missed=True, distinct=True), None)
        if self._led:
            oldest = now - self._table().card_rules.pairing_ms
            for lapsed in (led for led in self._led if led.scan.at < oldest):
                standbys = {n for n in self._following if self._sources[n].role == "standby"}
                self._following -= standbys - lapsed.read_by
            self._led = [led for led in self._led if led.scan.at >= oldest][-_MOST_UNPAIRED:]

    def _leading(self) -> list[str]:
        def working(role: str) -> list[str]:
            return [n for n, s in self._sources.items() if s.role == role and n not in self._down]

        return working("primary") + (working("standby")[:1] if self._lacks_primary() else [])

    def _lacks_primary(self) -> bool:
        return any(self._sources[name].role == "primary" for name in self._down)

    def _sight(self) -> Sight:
        leading = [self._sources[name] for name in self._leading()]
        if self._lacks_primary() and not any(source.role == "standby" for source in leading):
            return "none"
        hides = self._table().deals_cards and any(source.public_view for source in leading)
        return "face-up" if hides else "full"

    def _take_link(self, link: inp.Link) -> str | None:
        before = self._leading()
        self._down = self._down | {link.source} if link.fault else self._down - {link.source}
        if link.fault:
            self._spins.pop(link.source, None)
        leading = self._leading()
        if not self._table().deals_cards and before and leading and before != leading:
            return self._hand_over_wheel(link, leading[0])
        refusal = self._submit(replace(link, sight=self._sight()))
        for scan in [scan for scan in self._ahead if scan.source in leading]:
            self._ahead.remove(scan)
            self._lead(scan, None)
        return refusal

    def _take_scan(self, scan: inp.Scan, leads: bool, raw: bytes | None) -> str | None:
        """Readings of one card pair up by their order, and by their value where that helps."""
        source = scan.source
        if scan.nth:
            self._judging.add(source)  # a shoe that follows the game gives its verdict too
        # A source that takes over may still be about to read a card that we have.
        may_echo = not leads or source in self._following
        unread = [led for led in self._led if source not in led.read_by] if may_echo else []
        if unread and (not leads or unread[0].scan.source not in self._leading()):
            led = next((led for led in unread if led.scan.card == scan.card), unread[0])
            return self._pair(led, scan, raw)
        if leads:
            return self._lead(scan, raw)
        if self._is_bounce(scan) or len(self._ahead) >= _MOST_UNPAIRED:
            return self._submit(inp.BadScan(source, "second-source-repeat"), raw=raw)
        refusal = self._submit(inp.Sensed(source, scan.at), raw=raw)
        if not refusal:
            self._ahead.append(scan)
        return refusal

    def _is_bounce(self, scan: inp.Scan) -> bool:
        recent = [led.scan for led in self._led if scan.source in led.read_by] + self._ahead
        limit = self._table().card_rules.bounce_ms
        return not scan.distinct and any(
            each.card == scan.card and scan.at - each.at < limit for each in recent
        )

    def _lead(self, scan: inp.Scan, raw: bytes | None) -> str | None:
        seq = self._table().seq
        refusal = self._submit(scan, raw=raw)
        if refusal or not self._table().deals_cards:
            return refusal
        led = _Led(scan, self._newest_card(seq), {scan.source})
        self._led.append(led)
        for source in dict.fromkeys(each.source for each in self._ahead):
            if source != scan.source:
                earlier = next(each for each in self._ahead if each.source == source)
                self._ahead.remove(earlier)
                self._pair(led, earlier, None)
        return None

    def _newest_card(self, after: int) -> int | None:
        table = self._table()
        recorded = (*(table.shoe.drawn[-1:] if table.shoe else ()), *table.waiting[-1:])
        return max((drawn.id for drawn in recorded if drawn.id > after), default=None)

    def _pair(self, led: _Led, scan: inp.Scan, raw: bytes | None) -> str | None:
        led.read_by.add(scan.source)
        self._following.add(scan.source)
        if led.recorded_as is None:  # counted, or read at its reveal: there is nothing to compare
            return self._submit(inp.Sensed(scan.source, scan.at), raw=raw)
        return self._submit(inp.Witness(scan.source, scan.card, led.recorded_as), raw=raw)

    def _take_spin(
        self, report: inp.WheelReport | inp.PocketReport, leads: bool, raw: bytes | None
    ) -> str | None:
        source, live = report.source, self._table().live
        spin = self._spins.get(source)
        if isinstance(report, inp.WheelReport):
            if not spin or report.phase in ("ready", "spinning"):
                launched_in = live.id if live and report.phase == "spinning" else None
                self._spins[source] = _Spin(report, launched_in)
            else:
                spin.status = report
            self._following.add(source)
        elif spin:
            spin.pocket = report
        refusal = self._submit(self._renumbered(report), raw=raw) if leads else None
        self._witness_landing()
        return refusal

    def _witness_landing(self) -> None:
        """A second source's pocket waits for the leader's, and counts only for its own round."""
        latest = self._table().round
        for source, spin in self._spins.items():
            ours = latest and latest.spin.landed and spin.launched_in == latest.id
            if ours and spin.pocket and source not in self._leading():
                pocket, spin.pocket = spin.pocket.pocket, None
                self._submit(inp.PocketWitness(source, pocket))

    def _hand_over_wheel(self, link: inp.Link, leader: str) -> str | None:
        """The table is told that it lost sight of the ball, so that it trusts no earlier state."""
        live, spin = self._table().live, self._spins.get(leader)
        refusal = self._submit(replace(link, sight="none"))
        self._submit(inp.Link(leader, None, "full"))
        self._spin_offset = 0
        if not spin:
            return refusal
        in_step = live and (spin.launched_in == live.id or spin.status.phase == "ready")
        if live and live.spin.counter is not None and spin.status.spin is not None:
            # Each source counts spins in its own way. One that is out of step voids the round.
            self._spin_offset = live.spin.counter - spin.status.spin + (0 if in_step else 2)
        self._submit(self._renumbered(replace(spin.status, previous_spin=None)))
        if spin.pocket and in_step:
            self._submit(self._renumbered(spin.pocket))
        return refusal

    def _renumbered(self, report: inp.WheelReport | inp.PocketReport) -> inp.FromDevice:
        if not self._spin_offset or report.spin is None:
            return report
        if isinstance(report, inp.WheelReport) and report.previous_spin is not None:
            report = replace(report, previous_spin=report.previous_spin + self._spin_offset)
        assert report.spin is not None
        return replace(report, spin=report.spin + self._spin_offset)
