"""Second sources. Play waits a bounded time for them, and a difference holds the table."""

import msgspec

from studio.games.steps import Settle
from studio.table import events as ev
from studio.table import holds
from studio.table.draft import Draft, Refused
from studio.table.entry import Secret, ms
from studio.table.inputs import MANUAL, Verdict, Witness
from studio.table.situation import current_step
from studio.table.state import Round


def to_be_seen(round_: Round) -> tuple[int, ...]:
    """The events that a witness must agree with: the landing, or every face-up card."""
    if round_.spin.landed:
        return (round_.spin.landed,)
    return tuple(laid.id for laid in round_.felt.cards if laid.card)


def vouching(round_: Round) -> tuple[str, ...]:
    needed = set(to_be_seen(round_))
    if not needed or round_.spin.source == MANUAL:
        return ()
    return tuple(source for source, seen in round_.vouched.items() if needed.issubset(seen))


def awaited(draft: Draft) -> bool:
    live, now = draft.round, draft.moment
    if not now.witnesses or live.questions or live.window or live.felt.pocket is not None:
        return False
    in_time = now.at < live.changed_at + ms(draft.table.rules.witness_seconds)
    return in_time and bool(to_be_seen(live)) and not set(now.witnesses) <= set(vouching(live))


def vouch(draft: Draft, round_: Round, source: str) -> None:
    seen = round_.vouched.get(source, ())
    if new := tuple(seq for seq in to_be_seen(round_) if seq not in seen):
        draft.emit(ev.Witnessed(source, new), of=round_)


def take_card(draft: Draft, reading: Witness) -> None:
    table = draft.table
    felt = table.round.felt.cards if table.round else ()
    recorded = (*felt, *table.waiting, *(table.shoe.drawn if table.shoe else ()))
    of = reading.of or max((drawn.id for drawn in recorded), default=None)
    drawn = next((drawn for drawn in recorded if drawn.id == of), None)
    if not drawn:
        raise Refused("no-card-to-witness")
    if reading.card == draft.face(drawn):
        draft.emit(ev.Witnessed(reading.source, (drawn.id,)))
        return
    readings = {drawn.source: drawn.card, reading.source: reading.card if drawn.card else None}
    secret = Secret(reading.card, source=reading.source)
    holds.hold(draft, "sources-disagree", drawn.id, {"readings": readings}, secret=secret)


def take_verdict(draft: Draft, verdict: Verdict) -> None:
    table, latest = draft.table, draft.table.round
    if not latest or not (latest.felt.cards or table.waiting) or latest.ending == "void":
        raise Refused("no-round")
    ours = latest.result
    if isinstance(current_step(table), Settle):
        ours = msgspec.to_builtins(table.game.result(latest.felt))
    agrees = all(_field(ours, path) == claim for path, claim in verdict.claims.items())
    if ours and verdict.claims and agrees:
        vouch(draft, latest, verdict.source)
    elif table.waiting:
        raise Refused("cards-set-aside")  # its claims would tell of cards that are not published
    else:
        holds.hold(
            draft, "verdict-differs", detail={"source": verdict.source, "claims": verdict.claims}
        )


def _field(value: object, path: str) -> object:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value
