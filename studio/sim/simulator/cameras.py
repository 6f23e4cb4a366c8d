"""Witness cameras with no pixels: they report, without error, what lies in view."""

from collections import defaultdict

from studio.sim.simulator.agenda import Agenda
from studio.sim.simulator.card_staff import FallibleCardStaff
from studio.sim.simulator.node import Node
from studio.sim.simulator.wheel import Wheel
from studio.table import inputs as inp

CAMERA = "camera"
_LOOKS_EVERY = 500


class FeltCamera:
    def __init__(self, staff: FallibleCardStaff, node: Node, agenda: Agenda) -> None:
        self._staff, self._node, self._agenda = staff, node, agenda
        self._reported: object = None
        agenda.after(_LOOKS_EVERY // 2, self._look)

    def _look(self) -> None:
        self._agenda.after(_LOOKS_EVERY, self._look)
        if not self._node.running or not self._staff.table.felt:
            return
        in_view = self._staff.in_view()
        # A real camera repeats itself, which tells an unchanged table nothing.
        if (news := (self._node.table.seq, in_view)) != self._reported:
            self._reported = news
            places: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
            for lying in in_view:
                places[lying.to] += (lying.card,)
            self._node.take(inp.FeltReport(CAMERA, dict(places), self._node.now))


class WheelCamera:
    def __init__(self, wheel: Wheel, node: Node) -> None:
        self._wheel, self._node = wheel, node
        wheel.watchers.append(self._look)
        node.on_start.append(self._look)

    def _look(self) -> None:
        wheel, node = self._wheel, self._node
        if node.running:
            node.take(inp.WheelReport(CAMERA, wheel.phase))
            if wheel.phase == "settled" and wheel.pocket is not None:
                node.take(inp.PocketReport(CAMERA, wheel.pocket))
