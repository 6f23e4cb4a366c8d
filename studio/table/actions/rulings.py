"""The ways out of a hold, and a supervisor's other powers. Each is recorded as an override."""

from collections.abc import Callable

from msgspec.structs import replace

from studio.games.felt import VOID, Drawn, Felt, Pocket, seat
from studio.games.steps import Deal, Settle
from studio.table import betting, holds, integrity, shoe
from studio.table import events as ev
from studio.table.draft import Draft, Refused
from studio.table.entry import Secret
from studio.table.inputs import MANUAL, Action, Details, Edit, Scan
from studio.table.mend import edited, hands_of, keyed_card, mend, sequence_of
from studio.table.placing import InHand, burn_waiting, place, take_up
from studio.table.scans import take_scan
from studio.table.second_pockets import disputes_keyed, first_reading
from studio.table.situation import Burn, destination
from studio.table.state import Hold, Round, Waiting, load_game
from studio.table.wheel import cancel_spin

# Holds that only ask somebody to look, and so end with whatever that person does about it.
_CALLS_TO_LOOK = ("check-felt", "felt-differs", "supervisor-called")
# These say that the record is wrong, and end only with a ruling that can have put it right.
_CONTRADICTIONS = ("sources-disagree", "verdict-differs", "camera-differs", "peek-differs")
_INQUIRIES = _CALLS_TO_LOOK + _CONTRADICTIONS


def _hold(draft: Draft) -> Hold:
    assert draft.table.hold
    return draft.table.hold


def _resume(draft: Draft, action: Action) -> None:
    holds.release(draft, _hold(draft), action.by.id)


def _end_inquiries(draft: Draft, action: Action, reasons: tuple[str, ...] = _INQUIRIES) -> None:
    for hold in draft.table.holds:
        if hold.reason in reasons:
            holds.release(draft, hold, action.by.id)


def _error_burn(draft: Draft, action: Action) -> None:
    """The supervisor who rules on a game error approves its burn, unless they waive it."""
    if draft.table.shoe and action.details.error_burn and action.by.role == "supervisor":
        shoe.order_burn(draft, draft.table.card_rules.error_burn_cards, "error")


def _cards_in_question(draft: Draft) -> list[Waiting]:
    of = _hold(draft).of
    return [card for card in draft.table.waiting if (card.id == of if of else not card.kept)]


def _play(draft: Draft, action: Action) -> None:
    for card in _cards_in_question(draft):
        draft.emit(ev.CardKept(card.id))
    _error_burn(draft, action)
    _resume(draft, action)


def _burn(draft: Draft, action: Action) -> None:
    for card in _cards_in_question(draft):
        place(draft, take_up(draft, card), Burn(_hold(draft).reason))
    _error_burn(draft, action)
    _resume(draft, action)


def _ignore_scan(draft: Draft, action: Action) -> None:
    for card in _cards_in_question(draft):
        draft.emit(ev.CardDropped(card.id))
    _resume(draft, action)


def _one_card(draft: Draft, action: Action) -> None:
    earlier = draft.vault.secrets[_hold(draft).id].card
    misread = any(draft.face(card) != earlier for card in _cards_in_question(draft))
    _ignore_scan(draft, action)
    if misread:  # one card was read as two different ones, and either may be the wrong one
        holds.hold(draft, "supervisor-called")


def _two_cards(draft: Draft, action: Action) -> None:
    _resume(draft, action)
    if not draft.table.held_for("rescanning") and not draft.table.counted:
        integrity.check_copies(draft)


def _moved(draft: Draft, action: Action) -> None:
    felt = draft.round.felt
    draft.emit(ev.FeltChanged(hands_of(felt), felt.cards, draft.round.shoe))
    _resume(draft, action)


def _keyed_pocket(draft: Draft, round_: Round, pocket: Pocket | None) -> Pocket:
    if pocket is None or pocket not in load_game(draft.table.game_name, round_.rules).wheel:
        raise Refused("no-pocket-named")
    return pocket


def _key_in(draft: Draft, action: Action) -> None:
    (_key_in_card if draft.table.deals_cards else _key_in_pocket)(draft, action)


def _key_in_card(draft: Draft, action: Action) -> None:
    """It takes the place that is due, ahead of any card that was scanned during the hold."""
    card = keyed_card(action.details.card)
    for hold in draft.table.holds:
        seen = [item.split()[1] for item in hold.detail.get("unrecorded", ())]
        if hold.reason in (*_CALLS_TO_LOOK, "wrong-place") or seen == [card]:
            holds.release(draft, hold, action.by.id)
    table, where = draft.table, destination(draft.table)
    is_listing = table.held_for("rescanning") or table.held_for("exposed-card")
    if is_listing or not table.waiting or not isinstance(where, Deal | Burn):
        take_scan(draft, Scan(MANUAL, card, draft.moment.at, distinct=True))
    elif any(waiting.early or waiting.kept for waiting in table.waiting):
        raise Refused("cards-set-aside")
    else:
        place(draft, InHand(card, MANUAL), where)
        integrity.check_copies(draft)


def _key_in_pocket(draft: Draft, action: Action) -> None:
    pocket = _keyed_pocket(draft, draft.round, action.details.pocket)
    has_seen_readings = draft.table.held_for("sources-disagree")
    for hold in draft.table.holds:
        holds.release(draft, hold, action.by.id)
    if has_seen_readings or not disputes_keyed(draft, pocket):
        draft.emit(ev.PocketRead(pocket, MANUAL))


def _confirm_pocket(draft: Draft, action: Action) -> None:
    pocket = _hold(draft).detail["pocket"]
    draft.emit(ev.PocketRead(pocket, draft.round.spin.source, recovered=True))
    _resume(draft, action)


def _respin(draft: Draft, action: Action) -> None:
    reason = _hold(draft).detail["why"]
    _resume(draft, action)
    cancel_spin(draft, reason, f"staff:{action.by.id}")


def _pick(draft: Draft, action: Action) -> None:
    hold, live, source = _hold(draft), draft.round, action.details.source
    if not source or source not in hold.detail["readings"] or not live.locked:
        raise Refused("no-source-named")
    second = draft.vault.secrets[hold.id]
    if not draft.table.deals_cards:
        pocket = hold.detail["readings"][source]
        if pocket is None:  # it was not told while bets were open
            pocket = second.pocket if source == second.source else first_reading(draft, live)
        draft.emit(ev.PocketRead(_keyed_pocket(draft, live, pocket), source))
    elif source == second.source:
        _reread(draft, hold.of, second.card, source)
    holds.release(draft, hold, action.by.id)


def _reread(draft: Draft, of: int | None, card: str | None, source: str) -> None:
    ids = [laid.id for laid in draft.round.felt.cards]
    if of and any(of == waiting.id for waiting in draft.table.waiting):
        draft.emit(ev.CardSetAside(source, instead_of=of), Secret(card))
        draft.emit(ev.CardDropped(of))
        integrity.check_copies(draft)
    elif of in ids:
        edit = Edit("replace", ids.index(of) + 1, card)
        mend(draft, draft.round, edited(sequence_of(draft, draft.round), (edit,), source))
    else:
        raise Refused("no-such-card")  # a burn is committed to as it was first read


def _mend(draft: Draft, action: Action) -> None:
    if not action.details.edits:
        raise Refused("nothing-changes")
    mend(draft, draft.round, edited(sequence_of(draft, draft.round), action.details.edits))
    _error_burn(draft, action)
    on_record = {card.id for card in (*draft.round.felt.cards, *draft.table.waiting)}
    for hold in draft.table.holds:
        still_disputed = hold.reason == "sources-disagree" and hold.of in on_record
        may_have_a_place = hold.reason in ("card-during-decision", "extra-card", "wrong-place")
        if may_have_a_place or (hold.reason in _INQUIRIES and not still_disputed):
            holds.release(draft, hold, action.by.id)


def _rescan(draft: Draft, action: Action) -> None:
    holds.hold(draft, "rescanning", by=action.by.id)
    for card in draft.table.waiting:
        draft.emit(ev.CardDropped(card.id))
    _end_inquiries(draft, action)


def _rescan_done(draft: Draft, action: Action) -> None:
    old, again = sequence_of(draft, draft.round), draft.table.waiting
    if len(again) < len(old):
        raise Refused("too-few-scanned")
    sequence = [Drawn(-card.id, draft.face(card), card.source) for card in again]
    for position, (was, now) in enumerate(zip(old, sequence, strict=False)):
        if was.card == now.card:
            sequence[position] = was
    for card in again:
        draft.emit(ev.CardDropped(card.id))
    hold = _hold(draft)
    mend(draft, draft.round, sequence)
    holds.release(draft, hold, action.by.id)


def _void(draft: Draft, action: Action) -> None:
    hold = draft.table.hold
    irregularity = hold and hold.reason not in _INQUIRIES and hold.reason
    if draft.table.held_for("rescanning"):
        for card in draft.table.waiting:
            draft.emit(ev.CardDropped(card.id))
    if draft.round.felt.cards or draft.table.waiting:
        _error_burn(draft, action)
    betting.void(draft, draft.round, irregularity or action.details.reason or "supervisor")
    burn_waiting(draft, "void")
    if hold and hold.reason == "shoe-empty":
        shoe.end_shoe(draft, "empty")
    _end_inquiries(draft, action)


def _kill_hand(draft: Draft, round_: Round, felt: Felt, details: Details) -> Felt:
    hand = seat(details.seat or 0, details.hand)
    exists = felt.ids(hand) or (details.hand == 1 and details.seat in felt.seats)
    if not details.seat or not exists or VOID in felt.actions(hand):
        raise Refused("no-such-hand")
    draft.emit(ev.HandVoided(details.seat, details.hand), of=round_)
    return felt.act(hand, VOID)


def _void_hand(draft: Draft, action: Action) -> None:
    _kill_hand(draft, draft.round, draft.round.felt, action.details)
    _error_burn(draft, action)
    _end_inquiries(draft, action, _CALLS_TO_LOOK)


def settled_round(draft: Draft, action: Action) -> Round:
    latest = draft.table.round
    round_ = latest if not action.past or (latest and latest.id == action.past.id) else action.past
    if not round_ or round_.ending != "result":
        raise Refused("no-result-to-change")
    if action.details.revision not in (None, round_.revision):
        raise Refused("not-now")
    return round_


def _correct(draft: Draft, action: Action) -> None:
    round_, details = settled_round(draft, action), action.details
    game, felt = load_game(draft.table.game_name, round_.rules), round_.felt
    if game.wheel:
        felt = replace(felt, pocket=_keyed_pocket(draft, round_, details.pocket))
        assert felt.pocket is not None
        draft.emit(ev.PocketRead(felt.pocket, MANUAL), of=round_)
        round_ = replace(round_, spin=replace(round_.spin, source=MANUAL))
    elif details.edits:
        felt = mend(draft, round_, edited(sequence_of(draft, round_), details.edits))
    if details.seat is not None:
        felt = _kill_hand(draft, round_, felt, details)
    if not isinstance(game.next_step(felt), Settle):
        raise Refused("round-would-be-unfinished")
    if felt == round_.felt:
        raise Refused("nothing-changes")
    betting.settle(draft, round_, felt, correcting=details.reason)
    if not draft.table.live:
        _end_inquiries(draft, action)


def _void_settled(draft: Draft, action: Action) -> None:
    betting.void(draft, settled_round(draft, action), action.details.reason or "supervisor")
    if not draft.table.live:
        _end_inquiries(draft, action)


def _reshuffle(draft: Draft, action: Action) -> None:
    assert draft.table.shoe
    if not draft.table.shoe.rack:
        raise Refused("no-discards")
    draft.emit(ev.ShoeReshuffled())
    shoe.end_shoe(draft, "empty")
    shoe.order_shuffle_burn(draft)
    _resume(draft, action)


def _change_shoe(draft: Draft, action: Action) -> None:
    shoe.end_shoe(draft, "supervisor", count=False)
    if not draft.table.live:
        shoe.close_shoe(draft)


def _change_cards(draft: Draft, action: Action) -> None:
    if draft.table.live:
        foreign = draft.table.held_for("foreign-card")
        betting.void(draft, draft.round, "foreign-card" if foreign else "cards-changed")
    if draft.table.shoe:
        _change_shoe(draft, action)
    shoe.retire_batch(draft, action.details.reason or "supervisor")
    _end_inquiries(draft, action)


def _swap_card(draft: Draft, action: Action) -> None:
    details = action.details
    draft.emit(ev.CardSwapped(), Secret(keyed_card(details.card), serial=details.serial))


def _clear_alarms(draft: Draft, action: Action) -> None:
    for alarm in draft.table.alarms:
        draft.alarm(alarm.reason, active=False, device=alarm.device)


def _set_mode(**change: bool) -> Callable[[Draft, Action], None]:
    def set_mode(draft: Draft, action: Action) -> None:
        draft.emit(replace(ev.ModeChanged(draft.table.test, draft.table.manual), **change))

    return set_mode


HANDLERS: dict[str, Callable[[Draft, Action], None]] = {
    "resume": _resume,
    "play": _play,
    "burn": _burn,
    "ignore-scan": _ignore_scan,
    "one-card": _one_card,
    "two-cards": _two_cards,
    "moved": _moved,
    "key-in": _key_in,
    "confirm-pocket": _confirm_pocket,
    "respin": _respin,
    "pick": _pick,
    "mend": _mend,
    "rescan": _rescan,
    "rescan-done": _rescan_done,
    "void": _void,
    "void-hand": _void_hand,
    "correct": _correct,
    "void-settled": _void_settled,
    "reshuffle": _reshuffle,
    "error-burn": _error_burn,
    "change-shoe": _change_shoe,
    "change-cards": _change_cards,
    "swap-card": _swap_card,
    "clear-alarms": _clear_alarms,
    "test-on": _set_mode(test=True),
    "test-off": _set_mode(test=False),
    "manual-on": _set_mode(manual=True),
    "manual-off": _set_mode(manual=False),
}
