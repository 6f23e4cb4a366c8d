from studio.sim.scenario.stage import DEALER, SUPERVISOR
from studio.table.actions.preview import preview
from studio.table.inputs import Action, Details, Edit
from tests.support.scenario import play

BLACKJACK = "game blackjack\nset burn_cards 0\nshoe\nround 1\n"


def previewed(script, name, *edits):
    stage = play(script)
    return preview(stage.engine.state, Action(name, SUPERVISOR, Details(edits=edits), DEALER))


def cards(shown):
    return [hand["cards"] for hand in shown["hands"]]


def test_a_hole_card_that_would_be_turned_up_stays_hidden():
    shown = previewed(
        BLACKJACK + "card TH TH 6D 5H\ndealer felt-differs", "mend", Edit("remove", 2)
    )
    assert cards(shown) == [["TH", None], ["6D"]]
    assert not shown["covers_seen_card"]


def test_warns_when_a_published_card_becomes_the_hole_card():
    script = BLACKJACK + "card TH 9D KC\ndealer felt-differs"
    shown = previewed(script, "mend", Edit("insert", 2, "6S"))
    assert cards(shown) == [["TH", "9D"], ["6S", None]]
    assert shown["covers_seen_card"]


def test_a_correction_shows_its_result_and_a_bad_one_its_refusal():
    script = BLACKJACK + "card TH 9S 9D KC\nstand"
    result = previewed(script, "correct", Edit("replace", 4, "8C"))["result"]
    assert previewed(script, "correct", Edit("replace", 1, "2C")) == {
        "error": "acted-on-wrong-card"
    }
    assert result["seats"][0]["hands"][0]["outcome"] == "win"


def test_a_mend_is_previewed_alike_whatever_the_hole_card():
    """Moved into a hand that has hit, an ace would make 21 and the hit impossible."""
    rules = BLACKJACK.replace("shoe", "set acted_on_wrong_card stand\nshoe")
    script = rules + "card TH 7S 6D {}\nhit\ncard 2D\ndealer felt-differs"
    ace, five = (previewed(script.format(hole), "mend", Edit("remove", 2)) for hole in ("AD", "5H"))
    assert ace == five
    assert cards(ace) == [["TH", None], ["6D", None]]


def test_keying_in_a_card_does_not_tell_whether_it_lies_face_down_already():
    state = play("game three-card-poker\nshoe\nround 1\ncard AS KD").engine.state
    dealt, undealt = (
        preview(state, Action("key-in", SUPERVISOR, Details(card=card))) for card in ("KD", "QD")
    )
    assert dealt == undealt
    assert sum(map(len, cards(dealt))) == 3
