"""A scenario's table, with a config, a backup from part of the way, and a recording."""

import hashlib
import json

from studio.journal.reader import read_journal
from studio.sim.scenario import parse
from tests.support.journals import studio
from tests.support.scenario import play


def write_table_config(directory, game, more=""):
    path = directory / "table.toml"
    path.write_text(f'[table]\nid = "scenario"\ngame = "{game}"\ndata_dir = "data"\n{more}')
    return path


class LostTable:
    """Backed up, while it runs, after the script `before`; `whole` is all that it then played."""

    def __init__(self, directory, before, after):
        self.directory, self.backup = directory, directory / "table.backup"
        self.config = write_table_config(directory, parse(before).game)
        self.stage = play(before, directory / "data")
        with self.stage.engine.journal:
            self.backup_seq = self.stage.table.seq
            assert studio("backup", self.config, self.backup).exit_code == 0
            parse(f"game {parse(before).game}\n{after}").play(self.stage)
            self.whole = self.stage.payloads()

    def recording(self, payloads=None, name="recording.jsonl"):
        path = self.directory / name
        path.write_bytes(b"".join(line + b"\n" for line in payloads or self.whole))
        return path

    def restore(self, *options, name="new"):
        return studio("restore", self.backup, self.directory / name, *options)


def sha256(payload):
    return hashlib.sha256(payload).hexdigest()


def payloads_in(data_dir):
    with read_journal(data_dir) as journal:
        return [row.payload for row in journal.rows()]


def events_in(data_dir, kind=None):
    events = map(json.loads, payloads_in(data_dir))
    return [event for event in events if kind in (None, event["type"])]
