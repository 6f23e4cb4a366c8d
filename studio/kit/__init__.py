"""What a game server needs: a table's events in order, its commands, and what bets pay."""

from studio.kit.bets import Bet, BetRefused, BlackjackBet, PokerBet, check_bets
from studio.kit.client import Box, Reply, TableClient
from studio.kit.sequencer import ChainBroken, Event, Position
from studio.kit.settlement import Payout, difference, settle

__all__ = [
    "Bet",
    "BetRefused",
    "BlackjackBet",
    "Box",
    "ChainBroken",
    "Event",
    "Payout",
    "PokerBet",
    "Position",
    "Reply",
    "TableClient",
    "check_bets",
    "difference",
    "settle",
]
