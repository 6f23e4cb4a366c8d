"""The real readers on rendered frames, on the frames' own clock."""

import cv2
import numpy as np
import pytest

from drivers.card_map import DECK
from drivers.readings import Card, FeltSeen, Unsure
from drivers.vision.camera.card_eye import CardEye
from drivers.vision.camera.feed import Frame
from drivers.vision.camera.folder import CameraFolder, ModelChoice
from drivers.vision.camera.messages import Agreement, Truth
from drivers.vision.camera.samples import MOST_OF_EACH_CARD, Samples
from drivers.vision.camera.settings import CardCameraSettings
from drivers.vision.camera.zones import checked_zones
from drivers.vision.cards.drawing import Placed, draw_felt
from tests.support.camera import CARD_WIDTH, SIZE, ZONES, barcode, felt, with_hand

NOISE = np.random.default_rng(2).integers(0, 12, (3, *felt().shape), np.uint8)
FPS = 15


class Lens:
    def __init__(self, data_dir, zones=("reading",), **options):
        self.folder = CameraFolder(data_dir, "top")
        self.folder.save_zones(checked_zones({name: ZONES[name] for name in zones}))
        settings = CardCameraSettings(
            protocol="card-camera", port="x", role="witness", card_width=CARD_WIDTH, **options
        )
        self.eye, self.frames = CardEye(settings, self.folder), 0
        self.eye.refresh()

    def see(self, scene, seconds=0.5):
        readings = []
        for _ in range(int(seconds * FPS)):
            self.frames += 1
            frame = Frame(self.frames, self.frames / FPS, cv2.add(scene, NOISE[self.frames % 3]))
            readings += self.eye.look(frame, lambda _: "kept")
        return readings


def accepted(card):
    return [Card(card=card, distinct=True, picture="kept")]


@pytest.fixture
def lens(tmp_path):
    lens = Lens(tmp_path)
    assert lens.see(felt()) == []
    return lens


def test_each_showing_counts_once_within_half_a_second(lens):
    for card in ("8S", "8S", "KH"):
        assert lens.see(felt(reading=card)) == accepted(card)
        inferences = lens.eye.inferences
        assert lens.see(felt(reading=card), 3) == []
        assert lens.eye.inferences == inferences
        assert lens.see(felt(), 0.1) == []


@pytest.mark.parametrize("seconds", [0.5, 4])
def test_a_card_that_is_covered_and_nudged_is_still_one_card(lens, seconds):
    assert lens.see(felt(reading="8S")) == accepted("8S")
    assert lens.see(with_hand(felt(reading="8S")), seconds) == []
    assert lens.see(draw_felt([Placed("8S", 840, 175, 20)], SIZE, CARD_WIDTH), 2) == []
    lens.see(felt())
    assert lens.see(felt(reading="8S")) == accepted("8S")


def test_a_hand_that_leaves_is_not_the_card_leaving(tmp_path):
    lens = Lens(tmp_path, read="barcodes")
    lens.see(felt())
    label = barcode("1010")
    crowded = np.where(label == felt(), with_hand(felt(), size=(400, 400)), label)
    assert [each.card for each in lens.see(crowded)] == ["AS"]
    assert lens.see(label, 2) == []


def test_a_card_in_motion_is_not_read(lens):
    for x in range(740, 900, 8):
        assert lens.see(draw_felt([Placed("8S", x, 160)], SIZE, CARD_WIDTH), 0.07) == []
    assert lens.eye.inferences == 2


def test_a_card_that_lay_there_through_an_outage_is_not_read_again(lens):
    assert lens.see(felt(reading="8S")) == accepted("8S")
    lens.eye.start_afresh()
    assert lens.see(felt(reading="8S"), 2) == []
    lens.see(felt())
    assert lens.see(felt(reading="4C")) == accepted("4C")


@pytest.mark.parametrize("read_before", [True, False])
def test_a_hand_after_an_outage_is_not_the_zone_looking_bare(lens, read_before):
    card = felt(reading="8S")
    if read_before:
        assert lens.see(card) == accepted("8S")
    lens.eye.start_afresh()
    for scene in (with_hand(card), card) * 2:
        assert lens.see(scene) == []
    lens.see(felt())
    assert lens.see(card) == accepted("8S")


@pytest.mark.parametrize(("card", "bare_seconds"), [("8S", 2.5), ("4C", 0.5)])
def test_a_hand_over_a_card_found_at_the_start_is_not_the_zone_looking_bare(
    tmp_path, card, bare_seconds
):
    lens, found = Lens(tmp_path), felt(reading="8S")
    for scene in (found, with_hand(found), found, with_hand(found), found):
        assert lens.see(scene) == []
    lens.see(felt(), bare_seconds)
    for each in (card, "8S"):
        assert lens.see(felt(reading=each)) == accepted(each)
        lens.see(felt(), 0.1)


def test_a_zone_that_is_bare_after_an_outage_reads_at_once(lens):
    for _ in range(2):
        lens.eye.start_afresh()
        lens.see(felt())
        assert lens.see(felt(reading="8S")) == accepted("8S")


def test_it_reads_on_after_the_light_changes(lens):
    assert lens.see(felt(reading="8S")) == accepted("8S")
    lens.see(felt() // 2, 3)
    for _ in range(2):
        assert lens.see(felt(reading="4C") // 2) == accepted("4C")
        lens.see(felt() // 2)


def test_it_asks_once_rather_than_choose(lens):
    assert lens.see(felt(reading="8S 4C"), 3) == [Unsure(picture="kept")]
    lens.see(felt())
    assert lens.see(felt(reading="8S")) == accepted("8S")
    assert lens.see(felt(reading="4C"), 3) == [Unsure(picture="kept")]


def test_a_back_is_no_card(lens):
    assert lens.see(draw_felt([Placed(None, 810, 160)], SIZE, CARD_WIDTH), 2) == []


def test_the_felt_is_repeated_and_pictured_only_when_it_changes(tmp_path):
    lens = Lens(tmp_path, ("player", "banker"))
    dealt = felt(player="8S 8S", banker="4C")
    repeats = lens.see(dealt, 3)[-4:]
    places = {"player": ("8S", "8S"), "banker": ("4C",)}
    assert repeats == [FeltSeen(places=places)] * 4
    assert lens.eye.inferences == 4

    assert {each.picture for each in lens.see(with_hand(dealt, 170, 20, (60, 30)), 2)} == {None}
    reports = lens.see(felt(player="8S 8S", banker="4C KH"), 2)
    assert [each.places["banker"] for each in reports if each.picture] == [("4C", "KH")]


def test_the_felt_is_told_whole_unless_a_place_stays_busy(tmp_path):
    lens = Lens(tmp_path, ("player", "banker"))
    dealt = felt(player="8S", banker="4C")
    assert [each.places.keys() for each in lens.see(dealt, 0.7)] == [{"player", "banker"}]
    waving = [lens.see(with_hand(dealt, 500, 100 + 9 * n), 0.07) for n in range(2 * FPS)]
    assert not any(waving[:FPS])
    assert {tuple(each.places) for reports in waving for each in reports} == {("player",)}


def test_results_give_agreement_and_labelled_samples(tmp_path):
    lens = Lens(tmp_path, ("player", "banker"))
    lens.see(felt(player="8S KH", banker="4C 3D"), 1)
    lens.eye.compare(Truth(0, {"player": ("KH", "8S", "2C"), "banker": ("4C", "3H")}))
    assert lens.eye.tally.agreement == Agreement(agreed=3, differed=1, unread=1)
    assert [card for _, card in Samples(lens.folder.samples)] == ["8S", "3H", "KH", "4C"]
    assert Lens(tmp_path).eye.tally.agreement == lens.eye.tally.agreement

    lens.eye.compare(Truth(100, {"player": ("2C",)}))  # a later round, of which it saw nothing
    assert lens.eye.tally.agreement == Agreement(3, 1, 1)


def test_cards_shown_in_the_reading_zone_are_labelled_too(lens):
    lens.see(felt(reading="8S"))
    lens.eye.compare(Truth(0, {"player": ("8S",)}))
    assert lens.eye.tally.agreement == Agreement(agreed=1)
    assert [card for _, card in Samples(lens.folder.samples)] == ["8S"]


def test_the_store_of_samples_is_bounded(tmp_path):
    samples = Samples(tmp_path)
    for shade in range(MOST_OF_EACH_CARD + 3):
        samples.add(np.full((8, 8, 3), shade * 9, np.uint8), "AS")
    assert len(list(samples)) == MOST_OF_EACH_CARD


def test_a_missing_adaptation_stops_the_camera(lens):
    lens.folder.save_model_choice(ModelChoice("0" * 64, "tess"))
    lens.eye.refresh()
    assert "studio calibrate" in lens.eye.obstacle
    assert lens.see(felt(reading="8S")) == []


@pytest.mark.parametrize("decoder", ["zxing-cpp", "pyzbar"])
def test_barcodes_are_read_at_any_angle(tmp_path, decoder):
    lens = Lens(tmp_path, read="barcodes", decoder=decoder)
    lens.see(felt())
    for degrees in range(0, 360, 37):
        assert [each.card for each in lens.see(barcode("3120", degrees))] == ["QC"], degrees
        lens.see(felt(), 0.1)


def test_a_code_must_have_the_decks_length_and_be_in_its_map(tmp_path):
    codes = {f"{n:08}": card for n, card in enumerate(DECK, 12345600)}
    lens = Lens(tmp_path, read="barcodes", codes=codes)
    seen = []
    for code in ("123456", "1010", "99999999", "12345601"):
        lens.see(felt())
        seen += lens.see(barcode(code, 20, "ITF"), 1.5)
    assert [getattr(each, "card", each) for each in seen] == [Unsure(picture="kept"), "2S"]


def test_a_zone_that_is_no_place_of_the_game_stops_the_camera(tmp_path):
    folder = CameraFolder(tmp_path, "top")
    folder.save_zones(checked_zones({"bankr": ZONES["banker"]}))
    settings = CardCameraSettings(protocol="card-camera", port="x", role="witness")
    eye = CardEye(settings.for_table(tmp_path, ("player", "banker")), folder)
    eye.refresh()
    assert "bankr is no place" in eye.obstacle
