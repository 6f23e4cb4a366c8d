"""The dealer's taps in the ordinary run of a shift, and the reports that hold the table."""

from collections.abc import Callable

from studio.games.steps import DEAL_CONFIRMED, ConfirmDeal, Reveal
from studio.table import events as ev
from studio.table import holds, shoe, wheel
from studio.table.draft import Draft, Refused
from studio.table.entry import Secret
from studio.table.flow import turn_up
from studio.table.inputs import Action
from studio.table.placing import InHand, place
from studio.table.situation import RESULT_CONFIRMED, UNREAD, current_step, destination

_LONGEST_LABEL = 40
NO_SPIN_REASONS = ("same-direction", "too-few-laps", "ball-out", "ball-stuck", "foreign-object")


def _open(draft: Draft, action: Action) -> None:
    draft.emit(ev.TableOpened(action.by.id))


def _pause(draft: Draft, action: Action) -> None:
    draft.emit(ev.TablePaused(action.by.id))


def _close(draft: Draft, action: Action) -> None:
    draft.emit(ev.TableClosed(action.by.id))
    if draft.table.deals_cards:
        shoe.end_shoe(draft, "table-closed")
    if draft.table.batch and draft.table.batch.checked:
        _recheck(draft, action)


def _take_over(draft: Draft, action: Action) -> None:
    table = draft.table
    if action.by == (table.next_dealer or table.dealer):
        raise Refused("already-dealing")
    draft.emit(ev.DealerArrived(action.by))


def _sign_out(draft: Draft, action: Action) -> None:
    draft.emit(ev.DealerChanged(None))


def _confirm(draft: Draft, action: Action) -> None:
    step = current_step(draft.table)
    if not isinstance(step, ConfirmDeal):
        draft.emit(ev.StepDone(RESULT_CONFIRMED, action.by.id))
        return
    draft.emit(ev.StepDone(DEAL_CONFIRMED, action.by.id))
    for box in step.private:
        assert box.seat
        secrets = [draft.vault.secrets[card_id] for card_id in draft.round.felt.ids(box)]
        private = {
            "round": draft.round.id,
            "seat": box.seat,
            "cards": [secret.card for secret in secrets],
            "salts": [secret.salt for secret in secrets],
        }
        draft.emit(ev.BoxSent(box.seat), Secret(private=private))


def _reveal(draft: Draft, action: Action) -> None:
    step = current_step(draft.table)
    assert isinstance(step, Reveal)
    turn_up(draft, step, action.by.id)


def _deal_unread(draft: Draft, action: Action) -> None:
    where = destination(draft.table)
    assert where
    place(draft, InHand(None, UNREAD), where)


def _peeked(draft: Draft, action: Action, found: bool) -> None:
    draft.emit(ev.DealerPeeked(found, action.by.id))


def _inspect(draft: Draft, action: Action) -> None:
    draft.emit(ev.ShoeInspected(action.by.id))


def _new_cards(draft: Draft, action: Action) -> None:
    batch, colour = (action.details.batch or "").strip(), (action.details.colour or "").strip()
    if not all(0 < len(text) <= _LONGEST_LABEL and text.isprintable() for text in (batch, colour)):
        raise Refused("needs-batch-and-colour")
    draft.emit(ev.BatchOpened(batch, colour, draft.table.card_rules.pre_shuffled, action.by.id))


def _spread(draft: Draft, action: Action) -> None:
    draft.emit(ev.BatchChecked("spread", action.by.id))


def _recheck(draft: Draft, action: Action) -> None:
    draft.emit(ev.BatchReturned(action.by.id))


def _recount(draft: Draft, action: Action) -> None:
    draft.emit(ev.CountRestarted(action.by.id))
    if draft.table.hold:
        holds.release(draft, draft.table.hold, action.by.id)


def _no_spin(draft: Draft, action: Action) -> None:
    if action.details.reason not in NO_SPIN_REASONS:
        raise Refused("needs-reason")
    wheel.call_no_spin(draft, action.details.reason, action.by.id)


def _report(reason: str) -> Callable[[Draft, Action], None]:
    def report(draft: Draft, action: Action) -> None:
        if draft.table.held_for(reason):
            raise Refused("already-held")
        # A call must look like the hold for a false shuffle, which has no caller.
        holds.hold(draft, reason, by=None if reason == "supervisor-called" else action.by.id)

    return report


HANDLERS: dict[str, Callable[[Draft, Action], None]] = {
    "open": _open,
    "pause": _pause,
    "close": _close,
    "take-over": _take_over,
    "sign-out": _sign_out,
    "confirm": _confirm,
    "reveal": _reveal,
    "deal-unread": _deal_unread,
    "peek-yes": lambda draft, action: _peeked(draft, action, True),
    "peek-no": lambda draft, action: _peeked(draft, action, False),
    "inspect": _inspect,
    "new-cards": _new_cards,
    "spread": _spread,
    "recheck": _recheck,
    "recount": _recount,
    "finish-count": lambda draft, action: shoe.finish_count(draft, action.by.id),
    "shuffle": lambda draft, action: shoe.start_shoe(draft, action.by.id),
    "cut-card": lambda draft, action: shoe.cut_card(draft, f"staff:{action.by.id}", tapped=True),
    "no-spin": _no_spin,
    "call-supervisor": _report("supervisor-called"),
    **{
        reason: _report(reason)
        for reason in ("felt-differs", "exposed-card", "misplaced-card", "misdeal", "shoe-empty")
    },
}
