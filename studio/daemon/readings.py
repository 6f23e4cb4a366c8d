"""A device's reading, as an input to the core."""

from drivers import readings as read
from studio.table import inputs as inp


def as_input(reading: read.Reading, source: str, at: int) -> inp.Input:
    match reading:
        case read.Card():
            return inp.Scan(source, reading.card, at, serial=reading.serial, batch=reading.batch)
        case read.Joker():
            return inp.JokerScan(source)
        case read.CutCard():
            return inp.CutCardScan(source)
        case read.UnknownCode():
            return inp.BadScan(source, "unknown-code")
        case read.Garbled():
            return inp.BadScan(source, "stale" if reading.reason == "stale" else "garbled")
        case read.WheelStatus(phase, spin, previous_spin, previous_pocket):
            return inp.WheelReport(source, phase, spin, previous_spin, previous_pocket)
        case read.Pocket(pocket, spin):
            return inp.PocketReport(source, pocket, spin)
        case read.NoSpin(reason):
            return inp.NoSpinReport(source, reason)
        case read.Fault(code, active):
            return inp.Alarm(code, active, source)
    return inp.BadScan(source, "unknown-reading")
