"""Cards are written in the order they leave the shoe: seat, dealer, seat, hole card, draws."""

import pytest

from studio.games.felt import VOID, seat
from tests.support.felt import Round, game


def play(cards, answers="", seats=(1,), **settings):
    return Round(game("blackjack", **settings), cards, answers, seats)


def settled(round_):
    return [(h["outcome"], h["pays"]) for s in round_.result["seats"] for h in s["hands"]]


def options(round_):
    (choice,) = round_.waiting.choices
    return " ".join(choice.options)


def test_order_of_a_round_and_its_result():
    round_ = play("TH 5S 6D 5H 6C KC 4S 9D 8H", "hit stand double", seats=(1, 4))
    assert round_.story == [
        *("seat:1 TH", "seat:4 5S", "dealer 6D", "seat:1 5H", "seat:4 6C", "dealer down"),
        *("seat:1 hit", "seat:1 4S", "seat:1 stand", "seat:4 double", "seat:4 9D"),
        *("reveal KC", "dealer 8H"),
    ]
    first = {"cards": ["TH", "5H", "4S"], "total": 19, "outcome": "win", "pays": {"bet": "1"}}
    doubled = {"cards": ["5S", "6C", "9D"], "total": 20, "outcome": "win"}
    assert round_.result == {
        "dealer": {"cards": ["6D", "KC", "8H"], "total": 24},
        "pays": {},
        "seats": [
            {"seat": 1, "hands": [first]},
            {"seat": 4, "hands": [doubled | {"pays": {"bet": "1", "double": "1"}}]},
        ],
    }


def test_dealers_first_card_face_down_is_turned_after_the_deal():
    assert play("TH AD 9H 7C", dealer_first_card="down").story == [
        *("seat:1 TH", "dealer down", "seat:1 9H", "dealer down"),
        *("reveal AD", "insurance window 12", "peek False"),
    ]


@pytest.mark.parametrize(
    ("cards", "answers", "outcome", "pays"),
    [
        ("AS 9D KH TC", "", "blackjack", "1.5"),
        ("AS KD QH AC", "", "push", "0"),
        ("TS KD 5H AC 6S", "hit", "lose", "-1"),  # a dealer's blackjack beats another 21
        ("TS 6D 5H 5C 6S KD", "hit", "push", "0"),
        ("TS 6D 5H TC 7S", "hit", "bust", "-1"),
        ("TS 6D 2H TC 6S", "stand", "win", "1"),
        ("TS 8D 9H TC", "stand", "win", "1"),
        ("TS 8D 8H TC", "stand", "push", "0"),
        ("TS 8D 7H TC", "stand", "lose", "-1"),
    ],
)
def test_outcomes(cards, answers, outcome, pays):
    assert settled(play(cards, answers)) == [(outcome, {"bet": pays})]


def test_blackjack_beats_a_drawn_21():
    round_ = play("AS TH 6D KS TD 5C KD", "stand", seats=(1, 2))
    assert settled(round_) == [("blackjack", {"bet": "1.5"}), ("lose", {"bet": "-1"})]


def test_a_bust_loses_though_the_dealer_busts():
    round_ = play("TS TH 6D 6S 2D TC KD QD", "hit stand", seats=(1, 2))
    assert settled(round_) == [("bust", {"bet": "-1"}), ("win", {"bet": "1"})]


def test_dealer_shows_but_draws_nothing_when_every_hand_is_bust_or_blackjack():
    round_ = play("AS TH 2D KS 6D 3C KD", "hit", seats=(1, 2))
    assert round_.story[-1] == "reveal 3C"
    assert round_.result["dealer"] == {"cards": ["2D", "3C"], "total": 5}


@pytest.mark.parametrize("ten", "TJQK")
def test_a_peek_that_says_yes_ends_the_round(ten):
    round_ = play(f"5S AH AD 6S KH {ten}C", seats=(1, 2))
    assert round_.story[6:] == ["insurance window 12", "peek True", f"reveal {ten}C"]
    assert round_.result["pays"] == {"insurance": "2"}
    assert settled(round_) == [("lose", {"bet": "-1"}), ("push", {"bet": "0"})]


@pytest.mark.parametrize("hole", "A23456789")
def test_a_peek_that_says_no_leaves_the_hole_card_hidden(hole):
    assert play(f"TS AD 9S {hole}C").story[4:] == ["insurance window 12", "peek False"]


def test_insurance_is_lost_to_a_drawn_21():
    assert play("TS AD 9S 2C 8H", "stand").result["pays"] == {"insurance": "-1"}


@pytest.mark.parametrize("up", "23456789TJQK")
def test_no_insurance_or_peek_without_an_ace(up):
    round_ = play(f"TS {up}D 9S AC")
    assert (round_.story[4:], options(round_)) == ([], "hit stand double")


def test_higher_odds_and_a_longer_insurance_window():
    assert settled(play("AS 9D KH TC", blackjack_pays=2)) == [("blackjack", {"bet": "2"})]
    round_ = play("5S AD 6S KC", insurance_pays=2.2, insurance_seconds=20)
    assert (round_.story[4], round_.result["pays"]) == ("insurance window 20", {"insurance": "2.2"})


def test_a_timeout_stands():
    assert play("2S 9D 3S 9C").waiting.choices[0].on_timeout == "stand"


@pytest.mark.parametrize("cards", ["AS 9D 5S 9C 5H", "TS 9D 5S 9C 6H", "TS 9D 5S 9C 7H"])
def test_a_hand_of_21_or_more_is_asked_nothing(cards):
    assert play(cards, "hit").story[-1] == "reveal 9C"


@pytest.mark.parametrize(
    ("cards", "answers", "settings", "offered"),
    [
        ("2S 9D 3S 9C", "", {}, "hit stand double"),
        ("AS 9D 9S 9C", "", {}, "hit stand double"),
        ("KS 9D TS 9C", "", {}, "hit stand double split"),
        ("AS 9D AH 9C", "", {}, "hit stand double split"),
        ("2S 9D 2H 9C 5S", "hit", {}, "hit stand"),
        ("8S 9D 8H 9C 8D", "split", {}, "hit stand double"),  # no second split
        ("8S 9D 8H 9C 3D", "split", {"double_after_split": False}, "hit stand"),
        ("8S 9D 3H 9C", "", {"double_after_split": False}, "hit stand double"),
        ("AS 9D AH 9C 5D", "split", {"split_aces_one_card": False}, "hit stand double"),
        ("AS 9D AH 9C", "", {"forced_split": "aces"}, "stand split"),
        ("8S 9D 8H 9C", "", {"forced_split": "aces"}, "hit stand double split"),
        ("8S 9D 8H 9C", "", {"forced_split": "pairs"}, "stand split"),
        ("8S 9D 7H 9C", "", {"forced_split": "pairs"}, "hit stand double"),
    ],
)
def test_options(cards, answers, settings, offered):
    assert options(play(cards, answers, **settings)) == offered


@pytest.mark.parametrize(
    ("limit", "totals"),
    [("any", [7, 8, 9, 10, 11, 12, 13]), ("9-11", [9, 10, 11]), ("10-11", [10, 11])],
)
def test_limits_on_doubling(limit, totals):
    asked = {4 + n: options(play(f"4S 9D {n}H 9C", double_on=limit)) for n in range(3, 10)}
    assert [total for total in asked if "double" in asked[total]] == totals


@pytest.mark.parametrize(
    ("card", "outcome", "pays"),
    [("7H", "win", "1"), ("6H", "push", "0"), ("AH", "lose", "-1"), ("KH", "bust", "-1")],
)
def test_a_double_gets_one_card_and_shares_the_bets_fate(card, outcome, pays):
    round_ = play(f"TS 9D 2S 9C {card}", "double")
    assert settled(round_) == [(outcome, {"bet": pays, "double": pays})]


def test_the_first_split_hand_is_played_out_before_the_second_gets_a_card():
    round_ = play("8S 9D 8H TC 2D 9S 3D KH", "split hit stand double")
    assert round_.story[4:] == [
        *("seat:1 split", "seat:1 2D", "seat:1 hit", "seat:1 9S", "seat:1 stand"),
        *("seat:1/2 3D", "seat:1/2 double", "seat:1/2 KH", "reveal TC"),
    ]
    hands = round_.result["seats"][0]["hands"]
    assert [hand["cards"] for hand in hands] == [["8S", "2D", "9S"], ["8H", "3D", "KH"]]
    assert settled(round_) == [("push", {"bet": "0"}), ("win", {"bet": "1", "double": "1"})]


def test_split_aces_get_one_card_each_and_no_decision():
    round_ = play("AS 9D AH TC 2D AC", "split")
    assert round_.story[5:] == ["seat:1 2D", "seat:1/2 AC", "reveal TC"]


@pytest.mark.parametrize("cards", ["AS 9D AH 7C KD QD", "KS 9D TH 7C AD AC"])
def test_21_after_a_split_is_not_blackjack(cards):
    assert settled(play(f"{cards} 4H", "split")) == [("win", {"bet": "1"})] * 2
    assert settled(play(f"{cards} 5H", "split")) == [("push", {"bet": "0"})] * 2


@pytest.mark.parametrize(
    ("card", "settings", "outcome", "double"),
    [
        ("9H", {}, "lose", "0"),
        ("KH", {}, "bust", "0"),
        ("9H", {"dealer_blackjack_returns_bust_double": False}, "lose", "0"),
        ("KH", {"dealer_blackjack_returns_bust_double": False}, "bust", "-1"),
    ],
)
def test_a_double_against_a_dealer_blackjack(card, settings, outcome, double):
    round_ = play(f"TS KD 2S AC {card}", "double", **settings)
    assert settled(round_) == [(outcome, {"bet": "-1", "double": double})]
    assert round_.result["pays"] == {}


@pytest.mark.parametrize(
    ("settings", "second"), [({}, "-1"), ({"dealer_blackjack_takes_both_splits": False}, "0")]
)
def test_a_split_against_a_dealer_blackjack(settings, second):
    round_ = play("AS KD AH AC KH QH", "split", **settings)
    assert [pays for _, pays in settled(round_)] == [{"bet": "-1"}, {"bet": second}]


def test_a_dead_hand_is_void_and_returned():
    round_ = play("TS TH 9D 2S TD 9C KH", "double stand", seats=(1, 2))
    round_.felt = round_.felt.act(seat(1), VOID)
    assert settled(round_) == [("void", {"bet": "0", "double": "0"}), ("win", {"bet": "1"})]


def test_what_a_display_shows():
    describe = game("blackjack").describe
    assert describe(["AS", "6H"]) == {"total": 17, "soft": True}
    assert describe(["AS", "6H", "KD"]) == {"total": 17, "soft": False}
    assert describe(["AS", "KD"]) == {"total": 21, "soft": False}
