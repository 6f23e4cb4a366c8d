from drivers.vision.camera.messages import Truth
from studio.daemon.cameras import truth_of
from tests.support.scenario import play

DEAL = "game blackjack\nset burn_cards 0\nshoe\nround 1\ncard TH 9S 5D QC\n"


def test_a_camera_is_never_told_a_hidden_card():
    round_ = play(DEAL).table.round
    assert truth_of(round_, 5, ["top"]) == Truth(5, {"seat:1": ("TH", "5D"), "dealer": ("9S",)})


def test_a_camera_does_not_learn_from_a_cameras_readings():
    round_ = play(DEAL).table.round
    assert truth_of(round_, 5, [round_.felt.cards[0].source]) is None
