"""`angel-eye`: an Angel Eye II-EX baccarat shoe. Nothing is ever sent to it."""

from drivers.angel_eye_frames import (
    ABORTED,
    CARDS,
    IN_ERROR_MODE,
    PLACES,
    WINNERS,
    Framer,
    VirtualAngelEye,
)
from drivers.config import DeviceSettings
from drivers.protocol import Output, Protocol
from drivers.readings import Card, CutCard, Drawn, Fault, Foreign, Garbled, Reading, Verdict

_FIRST_PLACE = 0x01
_OUTSIDE_PLAY = 0x20  # taken as a burn, so that the table never deals it by itself
_UNREADABLE, _WRONG_DECK = 1, 6
_ERRORS = {
    _UNREADABLE: "card-unreadable",
    2: "overdraw",
    3: "button-misused",
    4: "card-pushed-back-at-exit",
    5: "card-pushed-back",
    _WRONG_DECK: "wrong-deck-code",
    7: "draw-too-slow",
}
_LOCKED, _CARRIED = "locked", "card-carried-over"


class AngelEyeSettings(DeviceSettings, frozen=True, kw_only=True):
    baud: int = 4800


def _card(place: int, face: str, raw: bytes) -> Card:
    name = PLACES[place >> 4]
    nth = None if name == "burn" else place & 0x0F
    return Card(face, place=name, nth=nth, distinct=True, raw=raw)


class _Hand:
    """Releases cards in the order drawn, whatever the order in which their faces are given."""

    def __init__(self) -> None:
        self._queue: dict[int, Card | None] = {}
        self._cut_card: list[Reading] = []
        self._shown: dict[int, str] = {}
        self._last_face: str | None = None
        self.carried: tuple[int, str] | None = None

    def draw(self, place: int, face: str | None, raw: bytes) -> list[Reading]:
        carried, self.carried = self.carried, None
        if carried and carried == (place, face or carried[1]):
            return []
        if list(self._queue.items())[-1:] == [(place, None)]:  # a second try at the same card
            return self.show(place, face, raw)
        readings = self.end() if place == _FIRST_PLACE or place in self._queue else []
        if face is None or self._queue:
            readings.append(Drawn(raw=raw))
        self._queue[place] = None
        self._shown.pop(place, None)
        return readings + self.show(place, face, raw)

    def show(self, place: int, face: str | None, raw: bytes) -> list[Reading]:
        if face is None or self._shown.get(place) == face:
            return []
        # A second face for one place overwrites nothing: the table gets both, and holds.
        readings = self.end() if self._queue.get(place) else []
        self._shown[place] = self._last_face = face
        self._queue[place] = _card(place, face, raw)
        for each, card in list(self._queue.items()):
            if card is None:
                return readings
            readings.append(card)
            del self._queue[each]
        return readings + self._release_cut_card()

    def draw_outside_play(self, face: str | None, raw: bytes) -> list[Reading]:
        self._last_face = face
        if face is None:
            return [Drawn(raw=raw), Garbled(reason="unreadable card", raw=raw)]
        return [_card(_OUTSIDE_PLAY, face, raw)]

    def carry(self, place: int, face: str, raw: bytes) -> list[Reading]:
        """The card may have been reported when it was overdrawn, and may be again."""
        is_known = face == self._last_face
        self.carried, self._last_face = (place, face), face
        return self.end() + ([] if is_known else [_card(place, face, raw)])

    def cut(self, raw: bytes) -> list[Reading]:
        self._cut_card = [CutCard(raw=raw)]
        return [] if self._queue else self._release_cut_card()

    def end(self) -> list[Reading]:
        readings = [card or Garbled(reason="face never given") for card in self._queue.values()]
        self._queue, self._shown = {}, dict([self.carried] if self.carried else [])
        return [*readings, *self._release_cut_card()]

    def _release_cut_card(self) -> list[Reading]:
        released, self._cut_card = self._cut_card, []
        return released


class AngelEye(Protocol[AngelEyeSettings]):
    reads = "cards"
    settings_type = AngelEyeSettings
    virtual_type = VirtualAngelEye

    def __init__(self, settings: AngelEyeSettings) -> None:
        super().__init__(settings)
        self._framer = Framer()
        self._hand = _Hand()
        self._faults: set[str] = set()

    def feed(self, data: bytes) -> Output:
        readings: list[Reading] = []
        for frame in self._framer.feed(data):
            readings += [frame] if isinstance(frame, Garbled) else self._read(frame)
        return Output(readings)

    def link_broke(self) -> list[Reading]:
        self._hand.carried = None
        return self._hand.end() + self._framer.drop_fragment()

    def _read(self, raw: bytes) -> list[Reading]:
        hand = self._hand
        match chr(raw[2]), [byte & 0x7F for byte in raw[3:-3]]:
            case "D", [place, card] if place >> 4 in PLACES:
                # A shoe that begins a hand is neither locked nor in error.
                over = self._faults - {_CARRIED} if place == _FIRST_PLACE else set()
                return self._clear(over, raw) + hand.draw(place, CARDS.get(card), raw)
            case "I", [place, card] if place >> 4 in PLACES:
                return hand.show(place, CARDS.get(card), raw)
            case "d", [_, card]:
                return hand.draw_outside_play(CARDS.get(card), raw)
            case "R", [place, card] if place >> 4 in PLACES and card in CARDS:
                return hand.carry(place, CARDS[card], raw) + self._raise(_CARRIED, raw)
            case "G", [result] if result >> 4 in (*WINNERS, ABORTED):
                over = set() if hand.carried else {_CARRIED}
                return [*hand.end(), Verdict(_claims(result), raw=raw), *self._clear(over, raw)]
            case "C", []:
                return hand.cut(raw)
            case "E", [error]:
                return self._error(error & ~IN_ERROR_MODE, bool(error & IN_ERROR_MODE), raw)
            case "e", [code]:
                return self._clear({_error_name(code)}, raw)
            case "L", [key]:
                return self._raise(_LOCKED, raw) if key & 1 else self._clear({_LOCKED}, raw)
            case "S", []:
                hand.carried = None
                return hand.end() + self._clear(self._faults - {_LOCKED}, raw)
            case ("P", []) | ("M", _):
                return []
        return [Garbled(reason="unknown report", raw=raw)]

    def _error(self, code: int, lasts: bool, raw: bytes) -> list[Reading]:
        readings = self._raise(_error_name(code), raw)
        if code == _UNREADABLE:
            readings.append(Garbled(reason="unreadable card", raw=raw))
        elif code == _WRONG_DECK:
            readings.append(Foreign(raw=raw))
        return readings if lasts else readings + self._clear({_error_name(code)}, raw)

    def _raise(self, code: str, raw: bytes) -> list[Reading]:
        is_new = code not in self._faults
        self._faults.add(code)
        return [Fault(code, True, raw=raw)] if is_new else []

    def _clear(self, codes: set[str], raw: bytes) -> list[Reading]:
        cleared = sorted(codes & self._faults)
        self._faults -= codes
        return [Fault(code, False, raw=raw) for code in cleared]


def _error_name(code: int) -> str:
    return _ERRORS.get(code, "shoe-error")


def _claims(result: int) -> dict[str, str | bool]:
    if result >> 4 == ABORTED:
        return {}
    pairs = {"player.pair": bool(result & 1), "banker.pair": bool(result & 2)}
    return {"winner": WINNERS[result >> 4], **pairs}
