"""Which barcode is which card."""

import re
from collections.abc import Mapping

from drivers.readings import Card, CutCard, Joker, Reading, UnknownCode

JOKER = "joker"
CUT_CARD = "cut-card"
FOUR_DIGIT_CODES = {
    f"{suit_digit}{rank_number:02}0": rank + suit
    for suit_digit, suit in enumerate("SHCD", start=1)
    for rank_number, rank in enumerate("A23456789TJQK", start=1)
}
# Phones put a variation selector after a suit symbol.
_SUIT_LETTERS = str.maketrans("♠♥♦♣♤♡♢♧", "SHDCSHDC", "\ufe0e\ufe0f")


def face_named(text: str) -> str | None:
    """`10h` is `TH`, `A♠` is `AS`, `Cut card` is `cut-card`; None if it names nothing."""
    name = re.sub(r"[\s_-]", "", text).upper().translate(_SUIT_LETTERS).replace("10", "T")
    if name in FOUR_DIGIT_CODES.values():
        return name
    return {"JOKER": JOKER, "CUTCARD": CUT_CARD}.get(name)


class CardMap:
    """Configured cards replace the four-digit code; jokers and cut cards alone add to it.

    Two decks' codes are never mixed, since one deck's code may be another card in the other.
    """

    def __init__(self, codes: Mapping[str, str]) -> None:
        faces = {}
        for code, name in codes.items():
            face = face_named(name)
            if face is None:
                raise ValueError(
                    f"codes: {code!r} is set to {name!r}, which is no card; "
                    f'write a rank and a suit ("AS", "10h"), "{JOKER}" or "{CUT_CARD}"'
                )
            faces[code] = face
        own_deck = any(face not in (JOKER, CUT_CARD) for face in faces.values())
        self._faces = faces if own_deck else FOUR_DIGIT_CODES | faces

    def read(self, code: str, raw: bytes) -> Reading:
        face = self._faces.get(code)
        if face is None:
            return UnknownCode(code=code, raw=raw)
        if face == JOKER:
            return Joker(raw=raw)
        if face == CUT_CARD:
            return CutCard(raw=raw)
        return Card(card=face, raw=raw)

    def code_of(self, name: str) -> str:
        wanted = face_named(name)
        for code, face in self._faces.items():
            if face == wanted:
                return code
        raise ValueError(f"the card map has no code for {name!r}")
