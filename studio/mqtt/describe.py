"""One readable line for an event."""

import json
from collections.abc import Callable
from typing import Any

MAX_LINE = 600
Data = dict[str, Any]


def describe(event: Data) -> str:
    """Says what happened, without the event's time or seq. Safe to print, whatever it holds."""
    kind, data = str(event.get("type", "event")), event.get("data", {})
    try:
        line = _SENTENCES[kind](data)
    except (LookupError, TypeError, AttributeError, ValueError):
        line = f"{kind} {fields(data)}".rstrip()
    return harmless(f"[test] {line}" if event.get("test") is True else line)


def fields(data: object) -> str:
    """A mapping as `key=value` pairs."""
    if not isinstance(data, dict):
        return _value(data)
    return " ".join(f"{key}={_value(value)}" for key, value in data.items())


def harmless(text: str) -> str:
    """Text as one line of bounded length, with whatever could steer a terminal escaped."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[: MAX_LINE + 1])
    return shown if len(shown) <= MAX_LINE else f"{shown[: MAX_LINE - 3]}..."


def _value(value: object) -> str:
    if isinstance(value, str) and value and " " not in value:
        return value
    try:
        return json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=str)
    except RecursionError:
        return "..."


def _clock(timestamp: str) -> str:
    return timestamp[11:19] or timestamp


def _place(data: Data) -> str:
    place = data["to"].replace(":", " ") if "to" in data else f"seat {data['seat']}"
    return f"{place}, hand {data['hand']}" if data.get("hand") not in (None, 1) else place


def _locked(data: Data) -> str:
    seats = ", ".join(map(str, data.get("seats") or ()))
    return f"Bets are locked; seats in play: {seats}" if seats else "Bets are locked"


def _hand(hand: Data) -> str:
    worth = hand.get("total", hand.get("rank"))
    cards = " ".join(hand["cards"])
    return cards if worth is None else f"{cards} ({worth})"


def _seat(seat: Data) -> str:
    if "hands" in seat:
        play = " and ".join(f"{_hand(hand)} {hand['outcome']}" for hand in seat["hands"])
    else:
        play = f"{_hand(seat)} {'played' if seat['played'] else 'folded'}"
    return f"seat {seat['seat']} {play}"


def _outcome(data: Data) -> str:
    if "pocket" in data:
        return f"{data['pocket']} {data['colour']}"
    if "winner" in data:
        winner = "tie" if data["winner"] == "tie" else f"{data['winner']} wins"
        return f"{winner}; player {_hand(data['player'])}, banker {_hand(data['banker'])}"
    dealer = f"dealer {_hand(data['dealer'])}"
    if data["dealer"].get("qualifies") is False:
        dealer += " does not qualify"
    return "; ".join([dealer, *map(_seat, data["seats"])])


def _decided(data: Data) -> str:
    who = _place(data).capitalize() if "seat" in data else f"Question {data['asked']}"
    if data.get("timed_out"):
        return f"{who}: {data['action']} (time ran out)"
    return f"{who}: {data['action']}" + (f" (from {data['sender']})" if data.get("sender") else "")


def _held(data: Data) -> str:
    ways = (way if isinstance(way, str) else fields(way) for way in data["ways_out"])
    return f"HOLD: {data['reason']} (ways out: {', '.join(ways)})"


_SENTENCES: dict[str, Callable[[Data], str]] = {
    "round.opened": lambda d: (
        f"Round {d['number']} is open; bets close at {_clock(d['closes_at'])}"
    ),
    "bets.closed": lambda d: "No more bets",
    "bets.locked": _locked,
    "card.dealt": lambda d: f"{d.get('card') or 'A face-down card'} to {_place(d)}",
    "card.burned": lambda d: f"{d.get('card') or 'A face-down card'} is burned",
    "card.revealed": lambda d: f"{d['card']} is turned over (hidden at event {d['of']})",
    "felt.changed": lambda d: f"The cards on the felt were corrected: {fields(d)}",
    "insurance.opened": lambda d: f"Insurance is open until {_clock(d['closes_at'])}",
    "insurance.closed": lambda d: "Insurance is closed",
    "dealer.peeked": lambda d: f"The dealer peeks: {'' if d['blackjack'] else 'no '}blackjack",
    "decision.asked": lambda d: f"{_place(d).capitalize()} to choose: {', '.join(d['options'])}",
    "decision.made": _decided,
    "table.held": _held,
    "table.resumed": lambda d: "Play resumes" + (f" ({d['reason']})" if d.get("reason") else ""),
    "alarm.raised": lambda d: f"ALARM: {d['reason']}",
    "scan.refused": lambda d: f"Scan refused: {d['reason']}",
    "round.result": lambda d: f"Result: {_outcome(d)}",
    "round.corrected": lambda d: (
        f"CORRECTED, revision {d['revision']} ({d['reason']}): {_outcome(d)}"
    ),
    "round.voided": lambda d: f"VOID: {d['reason']}; every stake goes back",
    "round.skipped": lambda d: "Nobody has bet; the round is skipped",
    "chain.signed": lambda d: "The record so far is signed",
}
