"""Staff at a card table who make mistakes, and mend what the panel asks them to look at."""

from collections import Counter
from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

from msgspec.structs import replace

from studio.games.cards import DECK
from studio.games.game import Game, Json
from studio.games.steps import Deal
from studio.sim.moves import Move, Tap
from studio.sim.physical import Lying
from studio.sim.simulator.agenda import Agenda
from studio.sim.simulator.blind import BlindFaults
from studio.sim.simulator.devices import Scanner
from studio.sim.simulator.faults import Faults
from studio.sim.staff import CardStaff

_NO_CARD_IS_DUE = ("deciding", "reveal", "confirm-deal", "confirm-result", "pickup")
_ASK_FOR_A_LOOK = ("check-felt", "camera-differs", "wrong-place")

Habit = Callable[[str], Deal | None]
"""Where the procedure puts the card after this one, if it follows at once."""


class _Unheard(NamedTuple):
    """The last card drawn, until the panel shows that it was read. `at` is None if in hand."""

    card: str
    at: str | None
    cards_left: int
    out_of_turn: bool = False


class FallibleCardStaff(CardStaff):
    def __init__(
        self,
        rng: Random,
        game: Game[Any],
        scanners: list[Scanner],
        agenda: Agenda,
        faults: Faults,
        blind: BlindFaults,
        habit: Habit,
    ) -> None:
        super().__init__(rng, game.rules, scans_new_cards=True)
        self._scanners, self._agenda, self._habit = scanners, agenda, habit
        self._faults, self._blind = faults, blind
        self.outcome_at: int | None = None
        self._busy_until = 0
        self._aside: list[str] = []  # drawn with no place to go
        self._unheard: _Unheard | None = None
        self._face_down: set[int] = set()
        self._covered: set[str] = set()
        self._misplaced: tuple[int, Lying] | None = None
        self._mended_for: int | None = None
        self._left_after_draw: int | None = None

    @property
    def has_cards_aside(self) -> bool:
        return bool(self._aside or (self._unheard and self._unheard.out_of_turn))

    def in_view(self) -> list[Lying]:
        return [each for index, each in enumerate(self.table.felt) if index not in self._face_down]

    def just_hidden(self) -> str | None:
        felt = self.table.felt
        return felt[-1].card if len(felt) - 1 in self._face_down else None

    def move(self, view: Json, seconds: float) -> Move | None:
        if self._agenda.now < self._busy_until:
            return None
        self.look(view)
        if self._unheard and not view["hold"]:
            self._scan_again(self._unheard, view)
            return None
        return None if self._draws_out_of_turn(view) else super().move(view, seconds)

    def look(self, view: Json) -> None:
        shoe, round_, unheard = view["shoe"], view["round"], self._unheard
        if round_ and round_["id"] != self._round_id:
            self.outcome_at, self._misplaced = None, None
            self._face_down, self._covered = set(), set()
        if not shoe or shoe["number"] != self._shoe_number:
            self._unheard, self._aside = None, []
        elif unheard and shoe["cards_left"] < unheard.cards_left:
            self._unheard = None
            self._aside += [unheard.card] if unheard.out_of_turn else []
        elif unheard and unheard.at and round_["phase"] != "playing":
            self._unheard = unheard._replace(at=None, out_of_turn=True)
        super().look(view)
        if self._aside:
            self._place_cards_set_aside(view)
        if self._face_down:
            self._turn_up(round_["hands"])

    def _turn_up(self, hands: list[Json]) -> None:
        covered = {hand["to"] for hand in hands if None in hand["cards"]}
        opened, self._covered = self._covered - covered, covered
        self._face_down -= {i for i in self._face_down if self.table.felt[i].to in opened}

    def _place_cards_set_aside(self, view: Json) -> None:
        """Once the panel has let go of one, it is on the felt, in the count or burned."""
        table, prompt = self.table, view["prompt"]
        recorded = _recorded(view)
        while len(self._aside) > view["waiting_cards"]:
            card = self._aside.pop(0)
            if len(recorded) > len(table.felt):
                _, to, hand, face = recorded[len(table.felt)]
                self._lay(Lying(card, to, hand), face_up=face is not None)
            elif prompt["key"] == "count" and prompt["counted"]:
                table.shoe.insert(0, card)

    def _work(self, view: Json) -> Move | None:
        prompt = view["prompt"]
        if prompt["key"] in ("check", "count") and prompt["counted"] < len(self.table.shoe):
            self._left_after_draw = None
            self._scan(self.table.shoe[prompt["counted"]], None)
            return None
        return super()._work(view)

    def _draw(self, view: Json) -> Move | None:
        table, prompt = self.table, view["prompt"]
        if table.cut_card_is_out and any(way["action"] == "cut-card" for way in view["actions"]):
            return Tap("cut-card")
        if not table.shoe:
            return Tap("shoe-empty")
        if prompt["key"] == "deal":
            self._deal(view)
        else:
            self._show(table.draw(), None, view)
        return None

    def _deal(self, view: Json) -> None:
        table, prompt, strikes = self.table, view["prompt"], self._blind.strikes
        if strikes("foreign-card"):
            table.shoe.insert(0, self._rng.choice(DECK))
        self.outcome_at = self.outcome_at or self._agenda.now
        lying, face_up = Lying(table.draw(), prompt["to"], prompt["hand"]), prompt["face_up"]
        read_as = lying.card
        if table.shoe and (onward := self._habit(lying.card)) and strikes("unnoticed-miss"):
            self._lay(lying, face_up)
            lying, face_up = Lying(table.draw(), *onward.place), onward.face_up
            read_as = lying.card
        elif (others := sorted({c.to for c in table.felt} - {lying.to})) and strikes("wrong-place"):
            self._misplaced = len(table.felt), lying
            self._blind.hidden_from_camera = not face_up
            lying = lying._replace(to=self._rng.choice(others))
        elif strikes("misread"):
            read_as = self._rng.choice([card for card in DECK if card != lying.card])
        self._lay(lying, face_up)
        self._show(read_as, lying.to, view)

    def _draws_out_of_turn(self, view: Json) -> bool:
        key, table = view["prompt"]["key"], self.table
        kind = "early-card" if key == "betting" else "extra-card" if key in _NO_CARD_IS_DUE else ""
        if not (kind and view["shoe"] and table.shoe) or self._aside:
            return False
        if not self._faults.strikes(kind):
            return False
        self.outcome_at = self.outcome_at or self._agenda.now
        self._show(table.draw(), None, view, out_of_turn=True)
        return True

    def _lay(self, lying: Lying, face_up: bool) -> None:
        if not face_up:
            self._face_down.add(len(self.table.felt))
        self.table.felt.append(lying)

    def _show(self, card: str, at: str | None, view: Json, out_of_turn: bool = False) -> None:
        self._unheard = _Unheard(card, at, view["shoe"]["cards_left"], out_of_turn)
        self._left_after_draw = view["shoe"]["cards_left"] - 1
        self._scan(card, at, may_miss=not out_of_turn)

    def _scan_again(self, unheard: _Unheard, view: Json) -> None:
        if view["prompt"]["key"] == "count":
            self._unheard = None
            self.table.shoe.insert(0, unheard.card)
        elif view["prompt"]["key"] != "device-lost":
            self._show(unheard.card, unheard.at, view, unheard.out_of_turn)

    def _scan(self, card: str, at: str | None, may_miss: bool = True) -> None:
        scanner = next((each for each in self._scanners if each.place == at), self._scanners[0])
        self._busy_until = self._agenda.now + 1000 + round(1000 * scanner.read(card, may_miss))

    def _rule(self, view: Json, seconds: float) -> Tap | None:
        tap = super()._rule(view, seconds)
        if tap and tap.name == "mend":
            self._mended_for = view["hold"]["id"]
            return replace(tap, details=tap.details | {"edits": self._edits(view)})
        return tap

    def _preferred_ways(self, view: Json) -> tuple[str, ...]:
        hold = view["hold"]
        if hold["reason"] == "double-read":
            # A count goes on from the panel's tally, so there one card is always a safe answer.
            is_count = not view["shoe"] or self._left_after_draw is None
            doubled = is_count or view["shoe"]["cards_left"] < self._left_after_draw
            return ("one-card" if doubled else "two-cards",)
        if hold["reason"] not in _ASK_FOR_A_LOOK:
            return super()._preferred_ways(view)
        if self._misplaced:
            index, self.table.felt[index] = self._misplaced
            self._misplaced = None
        if self._agrees(view):
            return ("moved", "play", "resume", "void")
        return (
            ("mend", "void") if self._edits(view) and self._mended_for != hold["id"] else ("void",)
        )

    def _cards_read(self) -> int:
        return len(self.table.felt) - bool(self._unheard and self._unheard.at)

    def _agrees(self, view: Json) -> bool:
        recorded = _recorded(view)
        if self._unheard and self._unheard.out_of_turn:
            return False
        unplaced = self._cards_read() - len(recorded) + len(self._aside)
        in_question = view["hold"]["others"].count("double-read")
        if not 0 <= view["waiting_cards"] - unplaced <= in_question:
            return False
        lying = Counter(
            (each.to, None if index in self._face_down else each.card)
            for index, each in enumerate(self.table.felt[: len(recorded)])
        )
        return lying == Counter((to, face) for _, to, _, face in recorded)

    def _edits(self, view: Json) -> list[Json]:
        """The camera's proposal, or the card skipped, if the count of cards then comes right."""
        recorded, hold = len(_recorded(view)), view["hold"]
        lacking = self._cards_read() - recorded - view["waiting_cards"]
        if hold["reason"] == "wrong-place" and lacking == 1 and recorded not in self._face_down:
            card = self.table.felt[recorded].card
            return [{"op": "insert", "position": recorded + 1, "card": card}]
        fitting = {0: "replace", 1: "insert"}.get(lacking)
        return [edit for edit in hold["detail"].get("edits", []) if edit["op"] == fitting]


def _recorded(view: Json) -> list[tuple[int, str, int | None, str | None]]:
    """The (seq, to, hand, face) of each card on the panel's felt, oldest first."""
    hands = view["round"]["hands"] if view["round"] else []
    return sorted(
        (seq, hand["to"], hand.get("hand"), face)
        for hand in hands
        for seq, face in zip(hand["seqs"], hand["cards"], strict=True)
    )
