"""Turns an event into state. It never judges, so replay gives the past as it was."""

from msgspec.structs import replace

from studio.table.apply.cards import apply_to_cards
from studio.table.apply.round import apply_to_round, opened_round
from studio.table.apply.table import apply_to_table
from studio.table.apply.vault import apply_to_vault
from studio.table.entry import Entry
from studio.table.events import RoundOpened
from studio.table.state import State


def apply(state: State, entry: Entry) -> State:
    before = state.table
    round_ = before.round
    if isinstance(entry.event, RoundOpened):
        round_ = opened_round(before, entry, entry.event)
    elif round_ and entry.round == round_.id:
        round_ = apply_to_round(round_, entry, before.game_name)
    table = apply_to_cards(apply_to_table(before, entry), entry)
    table = replace(table, seq=entry.seq, at=entry.at, wall=entry.wall, round=round_)
    return State(table, apply_to_vault(state.vault, before, entry))
