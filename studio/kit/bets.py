"""The bets of each game, and the house's limits on them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from decimal import ROUND_CEILING, Decimal
from functools import cache
from typing import Any

from msgspec import Struct

from studio.games.roulette import Cover, Roulette, RouletteRules

NOTHING = Decimal(0)


class BetRefused(ValueError):
    """The message names the player and the rule."""


class Bet(Struct, frozen=True, tag=True):
    """Baccarat and roulette. `on` is a key of `pays`, such as "banker" or "split:14-17"."""

    player: str
    on: str
    stake: Decimal


class BlackjackBet(Struct, frozen=True, tag=True):
    """A bet `behind` backs a taken seat; unless it `follows`, it stays as it is on hand 1.

    `doubled_for` gives, by hand number, a double for less than the stake.
    """

    player: str
    seat: int
    stake: Decimal
    insurance: Decimal = NOTHING
    behind: bool = False
    follows: bool = True
    doubled_for: Mapping[int, Decimal] = {}


class PokerBet(Struct, frozen=True, tag=True):
    """`stake` is the Ante. The studio layout has no `seat`, and there the server says `played`."""

    player: str
    seat: int | None
    stake: Decimal
    pair_plus: Decimal = NOTHING
    played: bool = False


# They are tagged, so that msgspec can store a list of any of them.
AnyBet = Bet | BlackjackBet | PokerBet


def check_bets(bets: Sequence[AnyBet], rules: Mapping[str, Any] | None = None) -> None:
    """Raises BetRefused. Call it before taking a bet, with those already taken.

    `rules` is `TableClient.rules`. Without them, limits and layout go unchecked.
    """
    rules = rules or {}
    for bet in bets:
        for fault in _faults(bet, rules):
            raise BetRefused(f"{bet.player}: {fault}")
    at_seats = [bet for bet in bets if not isinstance(bet, Bet) and bet.seat is not None]
    behind = [bet for bet in at_seats if isinstance(bet, BlackjackBet) and bet.behind]
    seated = [bet for bet in at_seats if bet not in behind]
    players, seats = Counter(bet.player for bet in seated), Counter(bet.seat for bet in seated)
    for bet in seated:
        if players[bet.player] > 1 or seats[bet.seat] > 1:
            raise BetRefused(f"{bet.player}: one seat to a player, and one player to a seat")
    for bet in behind:
        if bet.seat not in seats or bet.player in players:
            raise BetRefused(f"{bet.player}: only one who is not seated may back a taken seat")


def named(bet: AnyBet) -> str:
    return repr(bet.on) if isinstance(bet, Bet) else f"a {type(bet).__name__} on seat {bet.seat}"


def side_bets(rules: Mapping[str, Any]) -> list[str]:
    """At a card game with no seats, the rules give the odds of each bet as `NAME_pays`."""
    named = [key.removesuffix("_pays") for key in rules if key.endswith("_pays")]
    return [] if "seats" in rules else named


def wheel_bets(rules: Mapping[str, Any]) -> Mapping[str, Cover]:
    return _layout(rules.get("double_zero", False), rules.get("zero_bets", False))


@cache
def _layout(double_zero: bool, zero_bets: bool) -> Mapping[str, Cover]:
    return Roulette(RouletteRules(double_zero=double_zero, zero_bets=zero_bets)).bets


def _has_a_place(bet: AnyBet, rules: Mapping[str, Any]) -> bool:
    """One that is taken without a place would keep its whole round from being settled."""
    sides = side_bets(rules)
    if isinstance(bet, Bet):
        if "zero_bets" in rules:
            return bet.on in wheel_bets(rules)
        return bet.on in sides if sides else "seats" not in rules
    if "zero_bets" in rules or sides:
        return False
    if isinstance(bet, BlackjackBet):
        return bet.seat is not None and "layout" not in rules
    if "layout" in rules:
        return (bet.seat is None) == bool(rules["layout"] == "studio")
    return "blackjack_pays" not in rules


def _faults(bet: AnyBet, rules: Mapping[str, Any]) -> Iterator[str]:
    stakes, others = [bet.stake], []
    if isinstance(bet, PokerBet) and bet.pair_plus != 0:
        stakes.append(bet.pair_plus)
    if isinstance(bet, BlackjackBet):
        others = [bet.insurance, *bet.doubled_for.values()]
    if not all(isinstance(a, Decimal | int) and Decimal(a).is_finite() for a in stakes + others):
        yield "amounts are Decimal or int, never float"
    least, most = rules.get("min_stake"), rules.get("max_stake")
    for stake in stakes:
        if stake <= 0 or (least is not None and stake < least):
            yield f"a stake of {stake} is too small"
        if most is not None and stake > most:
            yield f"a stake of {stake} is over the limit of {most}"
    if not isinstance(bet, Bet) and bet.seat not in (None, *range(1, rules.get("seats", 7) + 1)):
        yield f"there is no seat {bet.seat}"
    if not _has_a_place(bet, rules):
        yield f"{named(bet)} is not a bet at this table"
    if isinstance(bet, BlackjackBet):
        chip = Decimal(rules.get("smallest_chip", 1))
        half = (Decimal(bet.stake) / 2 / chip).to_integral_value(ROUND_CEILING) * chip
        if not 0 <= bet.insurance <= half:
            yield f"insurance is at most {half}, half the stake rounded up to a chip"
        if not all(0 < amount <= bet.stake for amount in bet.doubled_for.values()):
            yield "a double is for at most the stake"
