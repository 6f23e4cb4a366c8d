import hashlib

import msgspec
import numpy as np
import pytest

from drivers.vision.cards import Adaptation, AdaptationError, FaceReader, adapt
from drivers.vision.cards.drawing import Placed, draw_felt

DECK = [rank + suit for rank in "A23456789TJQK" for suit in "SHDC"]


def shown(card, angle, width=110):
    """In a deck that the model is weak on: its spades and clubs are red, and the rest black."""
    image = draw_felt([Placed(card, 110, 110, angle)], (220, 220), width)
    green = image[..., 1].astype(float)
    image[..., 2] = np.maximum(image[..., 2], 200 - green) if card[1] in "SC" else green
    return image, card


def read(reader, samples):
    return [[seen.card for seen in reader.read(image) if seen.accepted] for image, _ in samples]


@pytest.fixture(scope="module")
def adaptation():
    return adapt(shown(card, 31 * n) for n, card in enumerate(DECK))


def test_one_pass_through_a_deck_teaches_it(adaptation):
    later = [shown(card, 100 + 53 * n, width=120) for n, card in enumerate(DECK)]
    plain, adapted = read(FaceReader(), later), read(FaceReader(adaptation), later)
    assert sum(got == [card] for got, card in zip(plain, DECK, strict=True)) < 26
    assert sum(got == [card] for got, card in zip(adapted, DECK, strict=True)) >= 47
    assert all(got in ([], [card]) for got, card in zip(adapted, DECK, strict=True))
    assert FaceReader(adaptation).read(draw_felt([Placed(None, 110, 110)], (220, 220))) == []


def test_the_file_and_the_digests(adaptation, tmp_path):
    adaptation.save(tmp_path / "deck.json")
    assert Adaptation.load(tmp_path / "deck.json") == adaptation
    assert adaptation.digest == hashlib.sha256((tmp_path / "deck.json").read_bytes()).hexdigest()
    assert adaptation.model == FaceReader().digest != FaceReader(adaptation).digest


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model": "0" * 64}, "another model"),
        ({"version": 2}, "version 2"),
        ({"weights": []}, "weights"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(adaptation, tmp_path, change, cause):
    msgspec.structs.replace(adaptation, **change).save(tmp_path / "deck.json")
    with pytest.raises(AdaptationError, match=cause):
        Adaptation.load(tmp_path / "deck.json")


def test_part_of_a_deck_is_refused():
    with pytest.raises(AdaptationError, match=r"of 3, 4, .* K: show every rank"):
        adapt(shown(card, 0) for card in DECK[:8])
    with pytest.raises(AdaptationError, match="'1X' is not a card"):
        adapt([(shown("AS", 0)[0], "1X")])
