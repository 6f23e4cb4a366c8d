"""Blackjack against published figures and the blackjack21 package."""

import random
from fractions import Fraction

import blackjack21
import pytest
from blackjack21.deck import DEFAULT_RANKS

from tests.support.felt import Round, game

OUTCOMES = {
    "BLACKJACK": "blackjack",
    "PLAYER_WIN": "win",
    "DEALER_BUST": "win",
    "PUSH": "push",
    "DEALER_WIN": "lose",
    "PLAYER_BUST": "bust",
}


def their_card(card):
    rank = card[0].replace("T", "10")
    return blackjack21.Card(card[1], rank, DEFAULT_RANKS[rank])


class StackedShoe(list):
    def draw_card(self):
        return their_card(self.pop(0))


@pytest.mark.parametrize(("hits_soft_17", "published"), [(False, "0.281593"), (True, "0.285419")])
def test_every_dealer_hand_from_an_infinite_deck(hits_soft_17, published):
    blackjack = game("blackjack", dealer_hits_soft_17=hits_soft_17)
    known = {}

    def over_the_next_card(hand):
        same_cards = tuple(sorted(hand))  # in any order, they have the same future
        if same_cards not in known:
            chances = (busts((*hand, rank + "S")) for rank in "A23456789TTTT")
            known[same_cards] = sum(chances) / Fraction(13)
        return known[same_cards]

    def busts(hand):
        if len(hand) < 2:
            return over_the_next_card(hand)
        cards = " ".join(["TH", hand[0], "9H", *hand[1:]])
        round_ = Round(blackjack, cards, "stand", seats=[1])
        theirs = blackjack21.Dealer("dealer", hit_soft_17=hits_soft_17)
        for card in hand:
            theirs.add_card(their_card(card))
        assert round_.settled == theirs.stand, hand
        assert len(round_.felt.cards) == 2 + len(hand), hand
        if not round_.settled:
            return over_the_next_card(hand)
        dealer = blackjack.result(round_.felt).dealer
        assert dealer.total == theirs.total, hand
        return int(dealer.total > 21)

    assert f"{float(busts(())):.6f}" == published


@pytest.mark.parametrize("hits_soft_17", [False, True])
def test_whole_rounds_agree_with_blackjack21(hits_soft_17):
    """It peeks under a ten and deals a split in another order, so those are left out."""
    blackjack, chance = game("blackjack", dealer_hits_soft_17=hits_soft_17), random.Random(21)
    seen = set()
    for _ in range(600):
        seats = range(1, chance.randint(2, 8))
        cards = [chance.choice("A23456789TJQK") + chance.choice("SHDC") for _ in range(80)]
        if cards[len(seats)][0] in "TJQK" and cards[2 * len(seats) + 1][0] == "A":
            continue
        players = [(str(number), 10) for number in seats]
        table = blackjack21.Table(players, StackedShoe(cards), hit_soft_17=hits_soft_17)
        table.start_game()
        answers = []
        while table.current_hand:
            offered = sorted({a.value for a in table.available_actions()} - {"split", "surrender"})
            answers.append(chance.choice(offered))
            {"hit": table.hit, "stand": table.stand, "double": table.double_down}[answers[-1]]()

        round_ = Round(blackjack, " ".join(cards), " ".join(answers), seats)
        assert round_.settled
        ours = [(h.total, h.outcome) for s in blackjack.result(round_.felt).seats for h in s.hands]
        assert ours == [(h.total, OUTCOMES[h.result.name]) for p in table.players for h in p.hands]
        seen.update(outcome for _, outcome in ours)
    assert seen == {"blackjack", "win", "push", "lose", "bust"}
