"""What a ruling would change, for the supervisor to see before they make it."""

from msgspec.structs import replace

from studio.games.game import Json
from studio.table.actions import round_after, round_ruled_on, rulings
from studio.table.actions.offers import offered
from studio.table.draft import Draft, Refused
from studio.table.inputs import Action, Moment
from studio.table.state import State
from studio.table.view import described_hands

# These rulings take any card, and previews are not journaled, so trying card after card would find
# a hidden one. They are tried on a stand-in: a two ends no hand, and None is no card's copy.
_STAND_INS = {"mend": "2C", "key-in": None}


def preview(state: State, action: Action) -> Json:
    """A card that is hidden now is hidden here too, even if the ruling would turn it up."""
    table = state.table
    if action.name in _STAND_INS:
        state = _with_every_hidden_card(state, _STAND_INS[action.name])
    trial = Draft(state, Moment(table.at, table.wall, b""))
    try:
        if action.name not in rulings.HANDLERS.keys() & {way.action for way in offered(table)}:
            raise Refused("not-now")
        before = round_ruled_on(trial, action)
        rulings.HANDLERS[action.name](trial, action)
    except Refused as refused:
        return {"error": str(refused)}
    after = round_after(before, trial)
    if not before or not after:
        return {"hands": [], "pocket": None, "result": None, "covers_seen_card": False}
    seen = {laid.id for laid in before.felt.cards if laid.card}
    if action.name not in ("rescan-done", "pick"):  # their new cards are a device's, and unseen
        seen |= {laid.id for laid in after.felt.cards if laid.id > table.seq}
    cards = tuple(
        laid if laid.id in seen else replace(laid, card=None) for laid in after.felt.cards
    )
    return {
        "hands": described_hands(table, after, replace(after.felt, cards=cards)),
        "pocket": after.felt.pocket,
        "result": after.result,
        "covers_seen_card": any(entry.secret and entry.secret.was_seen for entry in trial.entries),
    }


def _with_every_hidden_card(state: State, face: str | None) -> State:
    secrets = {
        seq: replace(secret, card=face) if secret.card else secret
        for seq, secret in state.vault.secrets.items()
    }
    return replace(state, vault=replace(state.vault, secrets=secrets))
