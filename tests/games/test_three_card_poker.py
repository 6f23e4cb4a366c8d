from collections import Counter
from itertools import combinations, pairwise

import pytest
from pokerkit import RhodeIslandHoldemHand

from studio.games.felt import DEALER, VOID, Felt, Laid, seat
from studio.games.three_card_poker import strength
from tests.support.felt import Round, game

POKER = game("three-card-poker")
DECK = [rank + suit for rank in "23456789TJQKA" for suit in "SHDC"]
HANDS = [list(hand) for hand in combinations(DECK, 3)]
TWO_BOXES = "AS 2H QD KS 2D 7C 9S 5C 3H"


def play(cards, answers="", seats=(1,), **settings):
    return Round(game("three-card-poker", **settings), cards, answers, seats)


def pays(box, dealer, answer="play", **settings):
    """Ante, Play, Ante bonus, Pair Plus."""
    (paid,) = play(f"{box} {dealer}", answer, deal_in_packets=True, **settings).result["seats"]
    return tuple(paid["pays"][bet] for bet in ("ante", "play", "ante_bonus", "pair_plus"))


def showdown(box, dealer):
    places = [seat(1)] * 3 + [DEALER] * 3
    cards = tuple(map(Laid, range(6), box + dealer, ["shoe"] * 6, places))
    return POKER.result(Felt(seats=(1,), cards=cards).act(seat(1), "play"))


def test_all_22100_hands_give_the_published_counts():
    results = [showdown(hand, hand) for hand in HANDS]
    assert Counter(result.seats[0].rank for result in results) == {
        "straight-flush": 48,
        "three-of-a-kind": 52,
        "straight": 720,
        "flush": 1_096,
        "pair": 3_744,
        "high-card": 16_440,
    }
    assert sum(result.dealer.qualifies for result in results) == 15_380
    pair_plus = Counter(result.seats[0].pays["pair_plus"] for result in results)
    assert pair_plus == {"100": 4, "40": 44, "30": 52, "5": 720, "4": 1096, "1": 3744, "-1": 16440}


def test_pokerkit_puts_all_hands_in_the_same_741_strengths():
    theirs = {}
    for hand in HANDS:
        text = "".join(card[0] + card[1].lower() for card in hand)
        theirs.setdefault(RhodeIslandHoldemHand(text).entry.index, []).append(hand)
    ladder = [theirs[index] for index in sorted(theirs)]
    assert len(ladder) == len({strength(hand) for hand in HANDS}) == 741
    assert all(len({strength(hand) for hand in rung}) == 1 for rung in ladder)
    for (lower, *_), (higher, *_) in pairwise(ladder):
        assert strength(lower) < strength(higher)
        assert showdown(higher, lower).seats[0].pays["ante"] == "1"
        lost = showdown(lower, higher)
        assert lost.seats[0].pays["ante"] == ("-1" if lost.dealer.qualifies else "1")


def test_order_of_a_round_and_its_result():
    round_ = play(TWO_BOXES, "play fold", seats=(2, 5))
    assert round_.story == [
        *["seat:2 down", "seat:5 down", "dealer down"] * 3,
        *("confirm seat:2 seat:5", "seat:2 play", "seat:5 fold"),
        "reveal QD 7C 3H AS KS 9S 2H 2D 5C",
    ]
    assert round_.result == {
        "dealer": {"cards": ["QD", "7C", "3H"], "rank": "high-card", "qualifies": True},
        "seats": [
            {
                **{"seat": 2, "cards": ["AS", "KS", "9S"], "rank": "flush", "played": True},
                "pays": {"ante": "1", "play": "1", "ante_bonus": "0", "pair_plus": "4"},
            },
            {
                **{"seat": 5, "cards": ["2H", "2D", "5C"], "rank": "pair", "played": False},
                "pays": {"ante": "-1", "play": "0", "ante_bonus": "0", "pair_plus": "-1"},
            },
        ],
    }


def test_packets_of_three():
    story = play(TWO_BOXES, seats=(2, 5), deal_in_packets=True).story
    assert story[:9] == ["seat:2 down"] * 3 + ["seat:5 down"] * 3 + ["dealer down"] * 3


@pytest.mark.parametrize(
    ("settings", "answers", "asked", "on_timeout"),
    [
        ({}, "", [2, 5], "fold"),
        ({}, "play", [5], "fold"),
        ({"ask_boxes": "in-turn"}, "", [2], "fold"),
        ({"ask_boxes": "in-turn"}, "fold", [5], "fold"),
        ({"on_timeout": "play"}, "", [2, 5], "play"),
    ],
)
def test_nothing_is_shown_while_a_box_is_asked(settings, answers, asked, on_timeout):
    round_ = play(TWO_BOXES, answers, seats=(2, 5), **settings)
    assert [(c.place.seat, c.options, c.on_timeout) for c in round_.waiting.choices] == [
        (number, ("play", "fold"), on_timeout) for number in asked
    ]
    assert [laid.card for laid in round_.felt.cards] == [None] * 9


@pytest.mark.parametrize(
    ("box", "dealer", "ante", "play_bet"),
    [
        ("5S 3H 2D", "JS TH 8D", "1", "0"),  # the best hand that doesn't qualify
        ("5S 3H 2D", "QS 3C 2C", "-1", "-1"),  # the worst that does
        ("KS 9H 4D", "KH 9D 4C", "0", "0"),
        ("KS 9H 5D", "KH 9D 4C", "1", "1"),
        ("3S 3H 2D", "2S 2H AD", "1", "1"),  # a pair before its kicker
        ("3S 3H 4D", "3D 3C 5D", "-1", "-1"),
        ("AS 2H 3D", "2S 3H 4D", "-1", "-1"),  # the lowest straight
        ("AS 2H 3D", "AH KH JH", "1", "1"),  # still beats the best flush
        ("AS KH QD", "KS QH JD", "1", "1"),
        ("KS AH 2D", "2S 2H 3D", "-1", "-1"),  # no straight round the corner
        ("2S 2H 2D", "AS KH QD", "1", "1"),
        ("AS 2S 3S", "KS KH KD", "1", "1"),
    ],
)
def test_ante_and_play(box, dealer, ante, play_bet):
    assert pays(box, dealer)[:2] == (ante, play_bet)


@pytest.mark.parametrize(
    ("box", "by_default", "as_set"),
    [
        ("KS 9H 4D", ("0", "-1"), ("0", "-1")),
        ("9S 9H 4D", ("0", "1"), ("0", "1.5")),
        ("KS 9S 4S", ("0", "4"), ("0", "3")),
        ("AS KH QD", ("1", "5"), ("2", "6")),
        ("9S 9H 9D", ("4", "30"), ("3", "25")),
        ("KS QS JS", ("5", "40"), ("7", "35")),
        ("AS 2S 3S", ("5", "40"), ("7", "35")),
        ("AH KH QH", ("5", "100"), ("7", "200")),
    ],
)
def test_ante_bonus_and_pair_plus_ignore_the_dealer(box, by_default, as_set):
    settings = {
        **{"ante_bonus_straight": 2, "ante_bonus_three_of_a_kind": 3},
        **{"ante_bonus_straight_flush": 7, "pair_plus_pair": 1.5, "pair_plus_flush": 3},
        **{"pair_plus_straight": 6, "pair_plus_three_of_a_kind": 25},
        **{"pair_plus_straight_flush": 35, "pair_plus_mini_royal": 200},
    }
    for dealer in ("7C 5C 2D", "AC KC QC"):
        assert pays(box, dealer)[2:] == by_default
        assert pays(box, dealer, **settings)[2:] == as_set
        assert pays(box, dealer, "fold") == ("-1", "0", "0", "-1")


def test_a_dead_box_is_void_and_returned():
    round_ = play(TWO_BOXES, "play fold", seats=(2, 5))
    round_.felt = round_.felt.act(seat(5), VOID)
    live, dead = round_.result["seats"]
    assert (live["pays"]["ante"], dead["outcome"]) == ("1", "void")
    assert dead["pays"] == {"ante": "0", "play": "0", "ante_bonus": "0", "pair_plus": "0"}


def test_the_studio_layout_has_one_face_up_hand_and_a_timed_window():
    round_ = play("4S QD 5H QC 6D 2S", seats=(), layout="studio", decision_seconds=20)
    assert round_.story == [
        *("player 4S", "dealer down", "player 5H", "dealer down", "player 6D", "dealer down"),
        *("confirm", "play window 20", "reveal QD QC 2S"),
    ]
    assert round_.result == {
        "dealer": {"cards": ["QD", "QC", "2S"], "rank": "pair", "qualifies": True},
        "seats": [],
        "player": {
            **{"cards": ["4S", "5H", "6D"], "rank": "straight"},
            "pays": {"ante": "1", "play": "1", "ante_bonus": "1", "pair_plus": "5"},
        },
    }


def test_a_display_names_only_a_whole_hand():
    assert POKER.describe(["4S", "4H"]) == {}
    assert POKER.describe(["4S", "4H", "9D"]) == {"rank": "pair"}
