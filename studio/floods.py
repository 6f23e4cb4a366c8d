"""Past a rate, one source's refusals are counted and not stored, so that they fill no disk."""

from collections import OrderedDict
from collections.abc import Iterator

from msgspec import Struct

from studio.table import inputs as inp
from studio.table.decide import REFUSALS, Outcome

_REFUSALS_PER_SECOND = 20
_MOST_REPLIES = 10_000


class _Second(Struct):
    """One source's refusals in the second that ends at `until`."""

    until: int
    refusals: int = 0

    @property
    def unstored(self) -> int:
        return max(0, self.refusals - _REFUSALS_PER_SECOND)


class Floods:
    """`replies` answers a repeat of what was not stored, as the journal does for the rest."""

    def __init__(self) -> None:
        self.replies: OrderedDict[str | None, str | None] = OrderedDict()
        self._seconds: dict[str, _Second] = {}

    @property
    def next_due(self) -> int | None:
        return min((each.until for each in self._seconds.values() if each.unstored), default=None)

    def absorbs(self, input_: inp.Input, outcome: Outcome, at: int, once: str | None) -> bool:
        if not outcome.refusal or not all(isinstance(e.event, REFUSALS) for e in outcome.entries):
            return False
        second = self._seconds.setdefault(_source(input_), _Second(at + 1000))
        second.refusals += 1
        if second.unstored and once:
            self.replies[once] = outcome.refusal
            if len(self.replies) > _MOST_REPLIES:
                self.replies.popitem(last=False)
        return second.unstored > 0

    def ended(self, at: int) -> Iterator[inp.Flood]:
        """A count is forgotten only once the caller has stored it and asks for the next."""
        for source, second in list(self._seconds.items()):
            if at >= second.until:
                if second.unstored:
                    yield inp.Flood(source, second.unstored)
                del self._seconds[source]


def _source(input_: inp.Input) -> str:
    if isinstance(input_, inp.FromDevice):
        return input_.source
    return "commands" if isinstance(input_, inp.Command) else "panel"
