"""Whether a restored table may go on in its epoch, and how it starts a new one if not."""

import time
from pathlib import Path

from studio.journal.history import Closed, Part, base_of
from studio.journal.journal import Journal, create_tables, set_meta
from studio.journal.schema import JOURNAL_FILE
from studio.journal.sealing import FIRST_PREV
from studio.table.restoring import carried_over
from studio.table.state import State
from studio.upkeep.backup import EPOCHS
from studio.upkeep.catch_up import last_hash
from studio.upkeep.disk import new_database
from studio.upkeep.errors import Refused
from studio.upkeep.parts import describe_part
from studio.upkeep.retained import Reached

_IMPOSSIBLE_EPOCH = 2**40


def doubt_about_end(
    journal: Journal, recorded: Reached, retained: Reached | None, ends_with: str | None
) -> str | None:
    """Why the journal may lack events that were published; None if it is known to lack none."""
    end = journal.epoch, journal.last_seq
    doubt = None
    for witness, reached in (("the recording", recorded), ("the broker", retained)):
        if reached and (reached.epoch, reached.seq) > end:
            doubt = f"{witness} knows of event {reached.seq} of epoch {reached.epoch}"
    if ends_with is None:
        if not doubt and retained and retained != Reached(*end):
            return f"the broker's `state` is only at event {retained.seq} of epoch {retained.epoch}"
        if not doubt and not retained:
            return "neither --ask-broker nor --ends-with confirmed that it was the last"
        return doubt
    if doubt or ends_with != last_hash(journal):
        raise Refused(
            f"--ends-with does not hold: the events at hand end at {journal.last_seq}, and "
            f"{doubt or 'that one has another hash'}. Give a fuller recording, or leave it out"
        )
    return None


def new_epoch_number(highest_known: int) -> int:
    """The Unix time, so that two restores of one backup differ without knowing of each other."""
    if highest_known >= _IMPOSSIBLE_EPOCH:
        raise Refused(f"no table has had epoch {highest_known}: check the recording and the broker")
    second = int(time.time()) + 1
    time.sleep(max(0.0, second - time.time()))  # so that the next restore finds it in the past
    return max(second, highest_known + 1)


def end_epoch(journal: Journal, state: State, number: int, data_dir: Path) -> None:
    """Closes the journal and sets it aside. An empty one of epoch `number` takes its place."""
    place = f"{EPOCHS}/{journal.epoch}"
    parts: list[Part] = [*journal.parts]
    if journal.last_seq:
        parts.append(describe_part(journal, "epoch", place, journal.last_seq))
    with journal.db:
        set_meta(journal.db, {"closed": Closed("epoch")})
    journal.db.execute("PRAGMA journal_mode = DELETE")
    journal.close()
    (data_dir / EPOCHS).mkdir(mode=0o700, exist_ok=True)
    (data_dir / place).mkdir(mode=0o700)
    ended = (data_dir / JOURNAL_FILE).rename(data_dir / place / JOURNAL_FILE)
    with new_database(data_dir / JOURNAL_FILE) as db:
        create_tables(db, journal.table_id, journal.game_name, journal.public_key, number)
        db.execute("ATTACH ? AS ended", (bytes(ended),))
        with db:
            set_meta(db, {"parts": parts, "base": base_of(carried_over(state), FIRST_PREV, {})})
            db.execute("INSERT INTO replies SELECT * FROM ended.replies")
