"""Who works at the table, and how they prove it."""

from studio.staff.errors import RosterError, SignInRefused
from studio.staff.record import LANGUAGES, ROLES
from studio.staff.roster import Roster

__all__ = ["LANGUAGES", "ROLES", "Roster", "RosterError", "SignInRefused"]
