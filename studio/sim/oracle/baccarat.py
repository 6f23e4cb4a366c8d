from studio.sim.oracle.truth import Result, Truth

# A row for each Banker total, and a column for each value of Player's third card. D draws.
_TABLEAU = (
    "DDDDDDDDDD",
    "DDDDDDDDDD",
    "DDDDDDDDDD",
    "DDDDDDDD.D",
    "..DDDDDD..",
    "....DDDD..",
    "......DD..",
    "..........",
)
_PAYS = {
    "player": {"player": "1", "banker": "-1", "tie": "-1"},
    "banker": {"player": "-1", "banker": "0.95", "tie": "-1"},
    "tie": {"player": "0", "banker": "0", "tie": "8"},
}


def _points(*cards: str) -> int:
    return sum("A23456789".find(card[0]) + 1 for card in cards) % 10


def _side(cards: list[str]) -> Result:
    natural, pair = _points(*cards[:2]) > 7, cards[0][0] == cards[1][0]
    return {"cards": cards, "total": _points(*cards), "natural": natural, "pair": pair}


def result(truth: Truth) -> Result:
    first_four = [truth.card_for(side) for side in ("player", "banker") * 2]
    player, banker = first_four[::2], first_four[1::2]
    if max(_points(*player), _points(*banker)) < 8:
        banker_draws = _points(*banker) < 6
        if _points(*player) < 6:
            player.append(truth.card_for("player"))
            banker_draws = _TABLEAU[_points(*banker)][_points(player[2])] == "D"
        if banker_draws:
            banker.append(truth.card_for("banker"))
    lead = _points(*player) - _points(*banker)
    winner = "player" if lead > 0 else "banker" if lead < 0 else "tie"
    sides = {"player": _side(player), "banker": _side(banker)}
    return {**sides, "winner": winner, "pays": _PAYS[winner]}
