import pytest

from studio.games.cards import DECK, parse_card


def test_a_deck_has_each_card_once():
    assert sorted(DECK) == sorted(rank + suit for rank in "A23456789TJQK" for suit in "SHDC")


@pytest.mark.parametrize(
    ("text", "card"),
    [
        ("AS", "AS"),
        (" th\r\n", "TH"),
        ("10h", "TH"),
        ("A♠", "AS"),
        ("10♥\ufe0f", "TH"),
        ("k♦", "KD"),
        ("2♣", "2C"),
        ("Q♡", "QH"),
    ],
)
def test_cards_as_people_write_them(text, card):
    assert parse_card(text) == card


@pytest.mark.parametrize("text", ["", "A", "SA", "1S", "11S", "AX", "ASH", "AS KH"])
def test_anything_else_is_refused(text):
    with pytest.raises(ValueError, match="is not a card"):
        parse_card(text)
