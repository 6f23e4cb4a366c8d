"""Says when the journal's disk is getting full."""

import shutil
from pathlib import Path

DISK_LOW = "disk-low"
_LOW_BYTES = 1_000_000_000
_LOW_SHARE = 0.2
# So that an alarm at the very limit does not come and go with every temporary file.
_CLEAR_FACTOR = 1.2


def is_low(data_dir: Path, was_low: bool) -> bool:
    try:
        usage = shutil.disk_usage(data_dir)
    except OSError:
        return True
    limit = min(_LOW_BYTES, usage.total * _LOW_SHARE)
    return usage.free < limit * (_CLEAR_FACTOR if was_low else 1)
