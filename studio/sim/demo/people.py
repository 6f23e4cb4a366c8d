"""The demo's staff. Their PINs and badges are printed in the manual, so they guard nothing."""

from studio.sim.moves import DEALER, SUPERVISOR
from studio.staff import Roster
from studio.table.people import Person

TECHNICIAN = Person("demo-technician", "Demo technician", "technician")
PINS = {DEALER: "1111", SUPERVISOR: "2222", TECHNICIAN: "3333"}


def badge_of(role: str) -> str:
    return f"DEMO-{role.upper()}-BADGE"


def enrol(roster: Roster) -> None:
    """What has been changed in a used data directory stays as it is."""
    for person, pin in PINS.items():
        if person.id not in roster.roles:
            roster.add(person, pin=pin, badge=badge_of(person.role))
