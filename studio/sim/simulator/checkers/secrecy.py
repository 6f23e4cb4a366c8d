"""No hidden card is named in an event or in the state, and none is opened too soon."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from studio.games.game import Json
from studio.sim import oracle
from studio.sim.simulator.checkers import Broken

_CARD = re.compile(rb'[" ]([2-9TJQKA][SHDC])"')
_PLAYERS_ACT = ("decision.asked", "decision.made", "insurance.opened")


class Secrecy:
    """A leaked card passes if an equal one is in view; over many rounds that hides no bug."""

    def __init__(
        self, game: str, in_view: Callable[[], Iterable[str]], just_hidden: Callable[[], str | None]
    ) -> None:
        self._game, self._in_view, self._just_hidden = game, in_view, just_hidden
        self._shown: set[str] = set()
        self._dealt: Counter[str] = Counter()
        self._burns: set[int] = set()
        self._revealed = False
        self._shoe_is_over = True

    def hear(self, event: Json, payload: bytes) -> None:
        kind, data = event["type"], event["data"]
        if kind == "round.opened":
            self._shown, self._dealt, self._revealed = set(), Counter(), False
        elif kind in ("shoe.started", "count.finished", "shoe.closed"):
            self._shoe_is_over = kind != "shoe.started"
            self._burns.clear()
        elif kind == "felt.changed":
            self._dealt = Counter(hand["to"] for hand in data["hands"] for _ in hand["cards"])
        elif kind == "card.dealt":
            self._dealt[data["to"]] += 1
            if data.get("card") and oracle.is_hidden(
                self._game, data["to"], self._dealt[data["to"]]
            ):
                raise Broken("secrecy", "A face-down card was published", event)
            self._shown.add(data.get("card", ""))
        elif kind == "card.burned":
            self._burns.add(event["seq"])
            self._shown.add(data["card"] if data["why"] == "first-card" else "")
        elif kind == "card.revealed":
            if data["of"] in self._burns:
                raise Broken("secrecy", "A burn was opened while its shoe was in play", event)
            self._shown.add(data["card"])
            self._revealed = not self._shoe_is_over
        elif kind in _PLAYERS_ACT and self._revealed:
            raise Broken("secrecy", "A player could act after the reveal", event)
        self.read(payload, event)

    def check_face(self, event: Json) -> None:
        """`hear` trusts the record's account of which card this is. The felt may know better."""
        card = event["data"].get("card") if event["type"] == "card.dealt" else None
        if card and card == self._just_hidden() and card not in self._in_view():
            raise Broken("secrecy", "A card that lies face down was published as another", event)

    def read(self, payload: bytes, event: Json | None = None) -> None:
        named = {card.decode() for card in _CARD.findall(payload)} - self._shown
        if named and not self._shoe_is_over:
            self._shown.update(self._in_view())
            if leaked := named - self._shown:
                where = "an event" if event else "the state"
                raise Broken("secrecy", f"{min(leaked)} is named in {where}, unseen", event)
