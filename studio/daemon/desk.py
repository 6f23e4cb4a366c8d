"""Who is at the table: the roster, the badge just scanned, and on whose word a tap is taken."""

import logging
import time

from msgspec.structs import replace

from studio.journal.reader import JournalReader
from studio.panel.picture import Badge
from studio.panel.taps import SIGN_IN, Claim, JustScanned, Tap, Unproven
from studio.panel.taps import UNKNOWN as UNKNOWN
from studio.staff import Roster
from studio.table import inputs as inp
from studio.table.actions import HANDLERS
from studio.table.people import Person
from studio.table.state import Table

log = logging.getLogger(__name__)

ROSTER_DAMAGED = "roster-damaged"
ATTEST = "attest"
BADGE_SECONDS = 15
_ANY_DEALER = Person("dealer", "Dealer", "dealer")
_NEEDS_SIGN_IN = Unproven(UNKNOWN, "needs-sign-in")


class Desk:
    def __init__(self, roster: Roster, journal: JournalReader) -> None:
        self._roster, self._journal = roster, journal
        self._digest: str | None = None
        self._damaged = False
        self.people: tuple[Person, ...] = ()
        self.badge: Badge | None = None

    def roster_news(self) -> list[inp.Input]:
        roster = self._roster
        roster.refresh()
        news: list[inp.Input] = []
        if self._damaged != bool(roster.damage):
            self._damaged = not self._damaged
            news.append(inp.Alarm(ROSTER_DAMAGED, self._damaged))
        if roster.problem:
            log.error("%s; the last good list stays in use", roster.problem)
        if roster.digest != self._digest:
            self._digest, self.people, self.badge = roster.digest, tuple(roster.people()), None
            news.append(inp.Roster(roster.roles, roster.digest))
        return news

    def take_badge(self, code: str) -> bool:
        if person := self._roster.by_badge(code):
            self.badge = Badge(person, time.monotonic() + BADGE_SECONDS)
        return person is not None

    def identify(self, tap: Tap, table: Table) -> inp.Action | inp.BadAction:
        # Refusals are public, so they repeat only names that we know.
        name = tap.name if tap.name in HANDLERS or tap.name in (ATTEST, SIGN_IN) else UNKNOWN
        by = self._settle(tap.by) if tap.by else self._dealer(table, name)
        if isinstance(by, Unproven):
            return self._refusal(name, by)
        second = self._settle(tap.second) if tap.second else None
        if isinstance(second, Unproven):
            return self._refusal(name, second)
        if name == ATTEST and not by.may_act_as("technician"):
            return inp.BadAction(name, by.id, "needs-technician")
        past = None
        if tap.details.round and not (past := self._journal.past_round(tap.details.round)):
            return inp.BadAction(name, by.id, "no-such-round")
        return inp.Action(name, by, tap.details.for_core(), second, past)

    def _refusal(self, name: str, unproven: Unproven) -> inp.BadAction:
        staff = unproven.staff if unproven.staff in self._roster.roles else UNKNOWN
        return inp.BadAction(name, staff, unproven.reason)

    def _settle(self, claim: Claim) -> Person | Unproven:
        if not isinstance(claim, JustScanned):
            return claim
        badge, self.badge = self.badge, None
        return (badge.spend() if badge else None) or Unproven(UNKNOWN, "no-badge")

    def _dealer(self, table: Table, action: str) -> Person | Unproven:
        if action == "take-over":
            return _NEEDS_SIGN_IN
        if table.dealer:
            return replace(table.dealer, role="dealer")
        if table.rules.require_dealer and "dealer" in self._roster.roles.values():
            return _NEEDS_SIGN_IN
        return _ANY_DEALER
