"""Tables with something to dispute."""

BLACKJACK = """
game blackjack
dealer take-over as=ana
shoe
card 2C 9H 4D KS 6C 7H
round 1 4
card TH 8S 6D 5H 8D KC
hit ref=bet-1
card 4S
wait 15
refused split late=yes ref=slow
split ref=bet-4
card 3H
double ref=bet-4
card 9C TD
stand ref=bet-4
card 8H
refused hit late=yes ref=between
supervisor correct replace=11:4H second=ana reason=wrong-read note="video shows a four"
round 2
refused hit late=yes ref=very-late
card 9D 7S TC JD
stand ref=bet-4
"""

BACCARAT = """
game baccarat
dealer take-over as=ana
shoe
card 2C 9H 4D
round
card 4H KS
refused unreadable
supervisor key-in card=5D reason=device-fault
card 7C
supervisor void-settled second=ana reason=dealer-error note="bets were seen late"
"""

POKER = """
game three-card-poker
dealer take-over as=ana
shoe
round 2 5
card 9H 2C QS 9D 7D 4H KC JS 8C
play ref=box-2
wait 15
"""

ROULETTE = """
game roulette
dealer take-over as=ana
round
pocket 17
round
pocket 5
supervisor correct round=1 pocket=0 second=ana reason=checked-on-video note="ball sat in zero"
"""
