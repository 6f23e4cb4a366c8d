"""What the table needs from a game."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Generic, TypeVar

from msgspec import Struct

from studio.games.felt import Felt, Pocket
from studio.games.rules import TableRules
from studio.games.steps import Step

RulesT = TypeVar("RulesT", bound=TableRules)

Json = dict[str, Any]


class Game(ABC, Generic[RulesT]):
    name: ClassVar[str]
    rules_type: ClassVar[type[TableRules]]

    def __init__(self, rules: RulesT) -> None:
        self.rules = rules

    @property
    def seats(self) -> int:
        """How many seats bet apart; 0 where everyone bets on the same outcome."""
        return 0

    @property
    def wheel(self) -> tuple[Pocket, ...]:
        """The pockets, clockwise from zero; none in a card game."""
        return ()

    @abstractmethod
    def next_step(self, felt: Felt) -> Step:
        """What the procedure asks for, given all that has happened in the round."""

    @abstractmethod
    def result(self, felt: Felt) -> Struct:
        """The outcome and what it pays, once `next_step` says Settle."""

    def describe(self, cards: list[str]) -> Json:
        """What a display shows beside these face-up cards."""
        return {}

    def remember(self, result: Json) -> Json | None:
        """What the table's history keeps of a result."""
        return None
