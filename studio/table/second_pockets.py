"""Sets other readings of a spin against the one that the table goes by."""

from studio.games.felt import Pocket
from studio.table import events as ev
from studio.table import holds
from studio.table.draft import Draft, Refused
from studio.table.entry import Secret
from studio.table.inputs import MANUAL, PocketWitness
from studio.table.state import Round
from studio.table.witnesses import vouch


def first_reading(draft: Draft, round_: Round) -> Pocket | None:
    if round_.felt.pocket is None and round_.spin.landed:
        return draft.vault.pocket(round_.spin.landed)
    return round_.felt.pocket


def take_witness(draft: Draft, report: PocketWitness) -> None:
    """It may come before the leader's pocket, or after the result."""
    latest = draft.table.round
    if not latest or latest.ending not in (None, "result"):
        raise Refused("no-round")
    if latest.spin.respin_owed:
        raise Refused("no-spin")
    secret = Secret(pocket=report.pocket, source=report.source)
    draft.emit(ev.BallWitnessed(report.source), secret, of=latest)
    if latest.felt.pocket is not None:
        _compare(draft, latest, report.source, report.pocket)


def compare_with_landing(draft: Draft) -> None:
    live = draft.table.live
    if live and live.spin.landed and live.felt.pocket is None:
        for source, pocket in _witnessed(draft):
            if source != live.spin.source:  # a standby that has taken the lead since
                _compare(draft, draft.round, source, pocket)


def disputes_keyed(draft: Draft, keyed: Pocket) -> bool:
    """Holds the table if a second source has named another pocket."""
    for source, pocket in _witnessed(draft):
        if pocket != keyed:
            _dispute(draft, draft.round, (MANUAL, keyed), (source, pocket))
            return True
    return False


def take_second_reading(draft: Draft, round_: Round, source: str, pocket: Pocket) -> None:
    if pocket == first_reading(draft, round_) or round_.ending == "void":
        raise Refused("repeat")
    _compare(draft, round_, source, pocket)


def _witnessed(draft: Draft) -> list[tuple[str, Pocket]]:
    vault = draft.vault
    return [(vault.secrets[n].source or "", vault.pocket(n)) for n in draft.round.second_pockets]


def _compare(draft: Draft, round_: Round, source: str, pocket: Pocket) -> None:
    first = first_reading(draft, round_)
    if pocket == first:
        vouch(draft, round_, source)
    else:
        other = source if source != round_.spin.source else f"{source}-again"
        _dispute(draft, round_, (round_.spin.source, first), (other, pocket))


def _dispute(
    draft: Draft, round_: Round, first: tuple[str, Pocket | None], second: tuple[str, Pocket]
) -> None:
    readings = dict([first, second])
    detail = {"readings": readings if round_.locked else dict.fromkeys(readings)}
    detail |= holds.pictured(draft.table, *readings) if round_.locked else {}
    secret = Secret(source=second[0], pocket=second[1])
    holds.hold(draft, "sources-disagree", round_.spin.landed, detail, secret=secret)
