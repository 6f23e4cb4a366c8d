import pytest
from msgspec.structs import replace

from drivers.barcode_line import BarcodeLine, BarcodeLineSettings, VirtualScanner
from drivers.readings import Card, CutCard, Garbled, Joker, UnknownCode


def read(data, codes=None):
    settings = BarcodeLineSettings(protocol="barcode-line", port="none", codes=codes or {})
    return [replace(r, raw=b"") for r in BarcodeLine(settings).feed(data).readings]


@pytest.mark.parametrize("end", [b"\r", b"\n", b"\r\n"])
def test_four_digit_codes_with_any_line_end(end):
    data = end.join([b"1010", b"2100", b"3090", b"4130", b"4130", b""])
    assert read(data) == [Card(card) for card in ["AS", "TH", "9C", "KD", "KD"]]


@pytest.mark.parametrize("code", ["102130", "1021", "1140", "5010", "010", " 1010", "XYZ"])
def test_only_a_whole_scan_matches(code):
    assert read(code.encode() + b"\r") == [UnknownCode(code)]


def test_noise_spoils_its_own_scan_only():
    assert read(b"10\x0010\r2130\r") == [Garbled("not text"), Card("KH")]


def test_a_configured_deck_replaces_the_default():
    codes = {"H10": "10h", "A01": "A♠", "D12": "q♦\ufe0f", "J": "Joker", "C": "cut-card"}
    assert read(b"H10\nA01\nD12\nJ\nC\n1010\n", codes) == [
        *map(Card, ["TH", "AS", "QD"]),
        Joker(),
        CutCard(),
        UnknownCode("1010"),
    ]


def test_a_cut_card_alone_adds_to_the_default():
    codes = {"9990": "cut-card"}
    deck = [rank + suit for rank in "A23456789TJQK" for suit in "SHDC"]
    data = b"".join(map(VirtualScanner(codes).scan, [*deck, "cut-card"]))
    assert read(data, codes) == [*map(Card, deck), CutCard()]


def test_the_virtual_scanner_invents_no_code():
    with pytest.raises(ValueError, match="no code for 'joker'"):
        VirtualScanner().scan("joker")
