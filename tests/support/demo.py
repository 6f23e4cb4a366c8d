"""A real `studio demo` process."""

import json
import os
import subprocess
import sys
import urllib.request
from pathlib import Path

from studio.journal.reader import read_journal
from tests.support.broker import wait_until


class Demo:
    def __init__(self, home, *options):
        self._out, self._err, self.scratch = home / "out", home / "err", home / "tmp"
        self.scratch.mkdir(exist_ok=True)
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "studio", "demo", *map(str, options)],
                stdout=out,
                stderr=err,
                env=os.environ | {"TMPDIR": str(self.scratch)},
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    @property
    def out(self):
        return self._out.read_text()

    @property
    def err(self):
        return self._err.read_text()

    def wait_for(self, text, count=1):
        wait_until(lambda: self.out.count(text) >= count, repr(text), timeout=90)

    def finish(self, status=0):
        assert self.process.wait(120) == status, self.out[-2000:] + self.err
        return self

    def children(self):
        lists = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        return [int(pid) for listed in lists for pid in listed.read_text().split()]

    def tap(self, name, **fields):
        body = json.dumps({"id": os.urandom(8).hex(), "name": name, **fields}).encode()
        url = self.out.split()[1] + "api/action"
        browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with browser.open(url, body) as answer:
            return json.load(answer)


def journaled(data_dir):
    with read_journal(data_dir) as journal:
        return [json.loads(row.payload) for row in journal.rows()]


def of_type(events, *kinds):
    return [event for event in events if event["type"] in kinds]
