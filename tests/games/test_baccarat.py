from collections import Counter
from itertools import combinations_with_replacement, product
from math import perm, prod

import pytest

from studio.games.felt import Felt, Laid
from studio.games.steps import Settle
from tests.support.felt import Round, game

BACCARAT = game("baccarat")
WORTH = [f"{rank}S" for rank in "KA23456789"]  # a card of each value, 0 to 9


def coup(player, banker, thirds=(), **settings):
    values = (0, 0, player, banker, *thirds)
    return Round(game("baccarat", **settings), " ".join(WORTH[value] for value in values))


def test_every_deal_from_eight_decks_gives_the_published_counts():
    wins = Counter()

    def deal(felt, drawn, to_come, orders):
        step = BACCARAT.next_step(felt)
        if isinstance(step, Settle):
            ways = prod(perm(32 if value else 128, n) for value, n in Counter(drawn).items())
            unused = perm(416 - len(drawn), 6 - len(drawn))
            wins[BACCARAT.result(felt).winner] += orders * ways * unused
            return
        for value in to_come[:1] or range(10):
            laid = Laid(len(drawn), WORTH[value], "shoe", step.place)
            deal(felt.lay(laid), (*drawn, value), to_come[1:], orders)

    # A side's first two cards are dealt in one order, and counted for both.
    for (p1, p2), (b1, b2) in product(combinations_with_replacement(range(10), 2), repeat=2):
        deal(Felt(), (), (p1, b1, p2, b2), len({p1, p2}) * len({b1, b2}))

    assert wins == {
        "banker": 2_292_252_566_437_888,
        "player": 2_230_518_282_592_256,
        "tie": 475_627_426_473_216,
    }


@pytest.mark.parametrize(
    ("settings", "story"),
    [
        ({}, ["player AS", "banker 2S", "player 3S", "banker 4S"]),
        (
            {"dealing_order": "player-then-banker"},
            ["player AS", "player 2S", "banker 3S", "banker 4S"],
        ),
    ],
)
def test_dealing_order(settings, story):
    assert Round(game("baccarat", **settings), "AS 2S 3S 4S").story == story


def test_card_values():
    totals = [BACCARAT.describe([f"{rank}H"])["total"] for rank in "A23456789TJQK"]
    assert totals == [1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 0, 0, 0]
    assert BACCARAT.describe(["9H", "8D", "7C"]) == {"total": 4}


@pytest.mark.parametrize("player", range(10))
def test_who_draws_on_two_cards(player):
    rounds = [coup(player, banker) for banker in range(10)]
    drawn = "".join("-" if r.settled else r.waiting.place.to[0] for r in rounds)
    assert drawn == (["pppppppp--"] * 6 + ["bbbbbb----"] * 2 + ["----------"] * 2)[player]


@pytest.mark.parametrize(
    ("banker", "draws_on"),
    list(enumerate(["0123456789"] * 3 + ["012345679", "234567", "4567", "67", ""])),
)
def test_banker_draws_by_players_third_card(banker, draws_on):
    for player in range(6):
        drawn = [third for third in range(10) if not coup(player, banker, [third]).settled]
        assert "".join(map(str, drawn)) == draws_on


@pytest.mark.parametrize(
    ("player", "banker", "winner", "by_default", "as_set"),
    [
        (7, 6, "player", ("1", "-1", "-1"), ("0.99", "-1", "-1")),
        (8, 9, "banker", ("-1", "0.95", "-1"), ("-1", "1", "-1")),
        (6, 6, "tie", ("0", "0", "8"), ("0", "0", "10")),
    ],
)
def test_payouts(player, banker, winner, by_default, as_set):
    settings = {"player_pays": 0.99, "banker_pays": "1.00", "tie_pays": 10}
    for chosen, pays in (({}, by_default), (settings, as_set)):
        result = coup(player, banker, **chosen).result
        assert result["winner"] == winner
        assert result["pays"] == dict(zip(("player", "banker", "tie"), pays, strict=True))


def test_result_with_three_cards_each():
    # A three-card 9 is no natural, and a ten with a king is no pair.
    assert Round(BACCARAT, "2S TH 2D KC 5H TD").result == {
        "player": {"cards": ["2S", "2D", "5H"], "total": 9, "natural": False, "pair": True},
        "banker": {"cards": ["TH", "KC", "TD"], "total": 0, "natural": False, "pair": False},
        "winner": "player",
        "pays": {"player": "1", "banker": "-1", "tie": "-1"},
    }


def test_history_keeps_the_winner_naturals_and_pairs():
    assert BACCARAT.remember(Round(BACCARAT, "2S 9H 3D 9C").result) == {
        "winner": "banker",
        "total": 8,
        "natural": True,
        "player_pair": False,
        "banker_pair": True,
    }
