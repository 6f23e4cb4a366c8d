"""The steps of a script. Each reads its words first, and returns what to do when it is played."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any, get_args

import msgspec

from studio.engine import Engine
from studio.games.cards import DECK, parse_card
from studio.games.felt import Pocket
from studio.settings import nearest
from studio.sim.scenario.stage import DEALER, SUPERVISOR, Stage, StepFailed
from studio.table import inputs as inp
from studio.table.actions import HANDLERS
from studio.table.entry import ms
from studio.table.events import WheelPhase
from studio.table.integrity import drawn_cards
from studio.table.people import Person
from studio.table.situation import card_chore

Play = Callable[[Stage], None]
Step = Callable[[list[str]], Play]

DECISIONS = ("hit", "stand", "double", "split", "play", "fold")
_LONGEST_WAIT_SECONDS = 7 * 24 * 3600


def _only(words: list[str], what: str) -> str:
    if len(words) != 1:
        raise ValueError(f"it takes {what}, and nothing more")
    return words[0]


def _choice(words: list[str], *choices: str) -> str:
    word = _only(words, " or ".join(choices)).lower()
    if word not in choices:
        raise ValueError(f"{word!r} is not one of {', '.join(choices)}")
    return word


def _number(word: str, what: str, most: int) -> int:
    if not (word.isdecimal() and len(word) < 10 and int(word) <= most):
        raise ValueError(f"{word[:20]!r} is not {what}")
    return int(word)


def _seconds(word: str) -> float:
    try:
        seconds = float(word.lower().removesuffix("s").replace(",", "."))
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds <= _LONGEST_WAIT_SECONDS:
        raise ValueError(f"{word[:20]!r} is not from 0 to {_LONGEST_WAIT_SECONDS} seconds")
    return seconds


def _pocket(word: str) -> Pocket:
    return "00" if word == "00" else _number(word, "a pocket (0 to 36, or 00)", 36)


def options(words: list[str]) -> list[tuple[str, str]]:
    if stray := next((word for word in words if "=" not in word), None):
        raise ValueError(f"{stray[:20]!r} should be written key=value")
    return [(key.lower(), value) for key, _, value in (word.partition("=") for word in words)]


def _plain(play: Play) -> Step:
    def step(words: list[str]) -> Play:
        if words:
            raise ValueError("nothing may follow it")
        return play

    return step


def _from_device(make: Callable[[str], inp.Input]) -> Step:
    return _plain(lambda stage: stage.send(make(stage.device)))


def _new_shoe(stage: Stage) -> None:
    if stage.table.live or not stage.table.deals_cards:
        raise stage.cannot("no shoe can be started now")
    if stage.table.shoe:
        stage.act("change-shoe", SUPERVISOR, reason="other")
    for chore, tap in (("inspect", "inspect"), ("new-cards", "new-cards"), ("check", "spread")):
        if card_chore(stage.table) == chore:
            stage.act(tap, batch=f"B{stage.table.shoes + 1}", colour="red")
    stage.act("shuffle")


def _scan(stage: Stage, card: str, serial: str | None = None, batch: str | None = None) -> None:
    stage.send(inp.Scan(stage.device, card, stage.now, False, serial, batch), card.encode())
    stage.settle_down()


def _cards(words: list[str]) -> Play:
    """`AS`, `AS/serial` or `AS/serial/batch`; `+0.4` before a card sets the gap in seconds."""
    scans: list[tuple[float, str, list[str]]] = []
    gap = 0.0
    for word in words:
        if word.startswith("+") and scans:
            gap = _seconds(word[1:])
        else:
            card, *marks = word.split("/", 2)
            scans.append((gap, parse_card(card), marks))
            gap = 1
    if not scans:
        raise ValueError("it takes one card or more")

    def play(stage: Stage) -> None:
        for gap, card, marks in scans:
            stage.wait(gap)
            _scan(stage, card, *marks)

    return play


def _scan_rest(words: list[str]) -> Play:
    changes = [(key, parse_card(card)) for key, card in options(words)]
    if any(key not in ("without", "with") for key, _ in changes):
        raise ValueError("it takes only without=CARD and with=CARD")

    def play(stage: Stage) -> None:
        if card_chore(stage.table) not in ("check", "count"):
            raise stage.cannot("no cards are being counted")
        rest = Counter(DECK * stage.table.card_rules.decks)
        rest.subtract(filter(None, drawn_cards(stage.engine.state)))
        for key, card in changes:
            rest[card] += 1 if key == "with" else -1
        for card in rest.elements():
            stage.wait(1)
            _scan(stage, card)

    return play


def _open_bets(stage: Stage) -> None:
    table = stage.table
    if table.live:
        raise stage.cannot("the last round is not over")
    if table.round:
        stage.run_until(table.round.ended_at + ms(table.rules.pickup_seconds))
    if not table.deals_cards and not table.down:
        stage.spin += 1
        stage.send(inp.WheelReport(stage.device, "ready", stage.spin))
    stage.send(inp.Tick(), may_open=True)
    if not stage.table.live:
        raise stage.cannot("no round can open")


def _close_bets(stage: Stage) -> None:
    if not stage.table.live:
        raise stage.cannot("no round is open")
    stage.run_until(stage.table.live.shut_at)


def _lock(words: list[str]) -> Play:
    seats = tuple(_number(word, "a seat", 99) for word in words)

    def play(stage: Stage) -> None:
        round_id = stage.table.round.id if stage.table.round else "none"
        stage.send(inp.Lock(**stage.command_fields(), round=round_id, seats=seats))

    return play


def _round(words: list[str]) -> Play:
    lock = _lock(words)

    def play(stage: Stage) -> None:
        _open_bets(stage)
        _close_bets(stage)
        if stage.table.rules.require_server:
            lock(stage)

    return play


def _decision(action: str) -> Step:
    def step(words: list[str]) -> Play:
        given = dict(options(words))
        if unknown := given.keys() - {"seat", "ref", "late"}:
            raise ValueError(f"it takes seat=, ref= and late=yes, not {unknown.pop()!r}")

        def play(stage: Stage) -> None:
            questions = stage.table.live.questions if stage.table.live else ()
            by_seat = {str(q.place.seat): q.asked for q in sorted(questions, key=lambda q: q.place)}
            asked = by_seat.get(given.get("seat") or next(iter(by_seat), ""))
            if "late" in given:
                answered = [e for e in stage.events() if e["type"] == "decision.made"]
                asked = answered[-1]["data"]["asked"] if answered else None
            if not asked:
                raise stage.cannot("no such question is open")
            fields = stage.command_fields() | {"ref": given.get("ref")}
            stage.send(inp.Decision(**fields, asked=asked, action=action))

        return play

    return step


def _wheel_phase(words: list[str]) -> Play:
    phase = msgspec.convert(_choice(words, *get_args(WheelPhase)), WheelPhase)
    return lambda stage: stage.send(inp.WheelReport(stage.device, phase, stage.spin))


def _land(words: list[str]) -> Play:
    pocket = _pocket(_only(words, "a pocket"))

    def play(stage: Stage) -> None:
        stage.send(inp.WheelReport(stage.device, "settled", stage.spin))
        stage.send(inp.PocketReport(stage.device, pocket, stage.spin), str(pocket).encode())

    return play


def _clean_spin(words: list[str]) -> Play:
    land = _land(words)

    def play(stage: Stage) -> None:
        if not stage.table.deals_cards:
            _wheel_phase(["spinning"])(stage)
            _wheel_phase(["closing"])(stage)
        land(stage)

    return play


def _missed_pocket(words: list[str]) -> Play:
    pocket = _pocket(_only(words, "a pocket"))

    def play(stage: Stage) -> None:
        stage.spin += 1
        stage.send(inp.WheelReport(stage.device, "ready", stage.spin, stage.spin - 1, pocket))

    return play


def _no_spin(words: list[str]) -> Play:
    reason = _only(words, "a reason")
    return lambda stage: stage.send(inp.NoSpinReport(stage.device, reason))


def _witness(words: list[str]) -> Play:
    card = parse_card(_only(words, "a card"))
    return lambda stage: stage.send(inp.Witness("witness", card))


def _restart(stage: Stage) -> None:
    stage.engine = Engine(stage.engine.journal)
    stage.configure("start")


def _wait(words: list[str]) -> Play:
    seconds = _seconds(_only(words, "a number of seconds"))
    return lambda stage: stage.wait(seconds)


def _server(words: list[str]) -> Play:
    up = _choice(words, "up", "down") == "up"

    def play(stage: Stage) -> None:
        stage.server_up = up
        stage.send(inp.Tick())

    return play


def _taps(words: list[str]) -> Play:
    on = _choice(words, "on", "off") == "on"
    return lambda stage: setattr(stage, "taps_for_dealer", on)


def _staff(words: list[str]) -> Play:
    roles = dict(options(words))
    return lambda stage: stage.send(inp.Roster(roles, " ".join(words)))


def _edit(op: str, value: str) -> dict[str, Any]:
    position, _, card = value.partition(":")
    return {"op": op, "position": position, "card": None if op == "remove" else parse_card(card)}


def _action(role: Person) -> Step:
    def step(words: list[str]) -> Play:
        name = words[0].lower() if words else ""
        if name not in HANDLERS:
            raise ValueError(f"unknown action {name[:20]!r}: {nearest(name, HANDLERS)}")
        given = options(words[1:])
        ops = ("insert", "replace", "remove")
        fields: dict[str, Any] = {key: value for key, value in given if key not in ops}
        fields["edits"] = [_edit(key, value) for key, value in given if key in ops]
        who, second = fields.pop("as", None), fields.pop("second", None)
        number = _number(fields.pop("round", "0"), "a round's number", 10**8)
        if role is SUPERVISOR:
            fields.setdefault("reason", "other")
        pocket = _pocket(fields.pop("pocket")) if "pocket" in fields else None
        details = msgspec.convert(fields, inp.Details, strict=False)
        details = msgspec.structs.replace(details, pocket=pocket)

        def play(stage: Stage) -> None:
            usual = role if role is SUPERVISOR else stage.table.dealer or DEALER
            by = Person(who, who, role.role) if who else usual
            journal = stage.engine.journal
            past = journal.past_round(journal.one("SELECT id FROM rounds WHERE number = ?", number))
            if number and not past:
                raise StepFailed(f"there has been no round {number}")
            witness = Person(second, second, "dealer") if second else None
            stage.send(inp.Action(name, by, details, witness, past))

        return play

    return step


STEPS: dict[str, Step] = {
    "shoe": _plain(_new_shoe),
    "card": _cards,
    "round": _round,
    **{action: _decision(action) for action in DECISIONS},
    "pocket": _clean_spin,
    "wait": _wait,
    "open-bets": _plain(_open_bets),
    "close-bets": _plain(_close_bets),
    "lock": _lock,
    "scan-rest": _scan_rest,
    "unreadable": _from_device(lambda device: inp.BadScan(device, "garbled")),
    "joker": _from_device(inp.JokerScan),
    "cut-card": _from_device(inp.CutCardScan),
    "witness": _witness,
    "wheel": _wheel_phase,
    "land": _land,
    "missed-pocket": _missed_pocket,
    "no-spin": _no_spin,
    "unplug": _from_device(lambda device: inp.Link(device, "unplugged")),
    "replug": _from_device(lambda device: inp.Link(device, None)),
    "restart": _plain(_restart),
    "server": _server,
    "taps": _taps,
    "staff": _staff,
    "dealer": _action(DEALER),
    "supervisor": _action(SUPERVISOR),
}
