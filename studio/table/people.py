"""Who is acting. Proving it is the daemon's job; the core only records it."""

from typing import Literal

from msgspec import Struct

Role = Literal["dealer", "supervisor", "technician"]


class Person(Struct, frozen=True):
    id: str
    name: str
    role: Role

    def may_act_as(self, role: Role) -> bool:
        return self.role in (role, "supervisor")


class Way(Struct, frozen=True):
    """An action that can be taken now, and the role that may take it."""

    action: str
    role: Role
