"""examples/follow.js and the integrator's page, against a real table."""

import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from studio.sim import child
from studio.sim.broker import LocalBroker
from tests.support.broker import wait_until
from tests.support.daemon import BOSS, TABLE, RunningTable, studio, topic
from tests.support.node import npm_install

ROOT = Path(__file__).parents[2]


@contextmanager
def running(command, home, **options):
    """Yields a function that gives the whole lines printed so far."""
    out = home / "out"
    with out.open("w") as file:
        process = child.spawn(list(map(str, command)), stdout=file, cwd=home, **options)

    def lines():
        assert process.poll() is None
        return out.read_text().split("\n")[:-1]

    try:
        yield lines
    finally:
        child.stop(process)


def test_the_node_script_follows_a_table_through_a_gap_and_repeats(tmp_path, broker):
    npm_install(tmp_path, "mqtt@5.17.0")
    environment = os.environ | {"NODE_PATH": str(tmp_path / "node_modules")}
    command = ["node", ROOT / "examples" / "follow.js", broker.url, TABLE, 2]
    with RunningTable(tmp_path, broker, "baccarat") as table:
        table.open_shoe()
        table.lock()
        with running(command, tmp_path, env=environment) as lines:
            wait_until(lines, "the missed events")
            table.peer.publish(topic("events"), table.peer.payloads(topic("events"))[3])
            table.scan("4C 9H 3D KS")
            table.tap("confirm")
            last = table.next("round.result")["seq"]
            wait_until(lambda: len(lines()) >= last - 2, "the result")
            assert list(map(json.loads, lines()[: last - 2])) == table.events()[2:last]


def test_the_integrators_server_settles_and_corrects_over_tls(tmp_path):
    page = (ROOT / "docs" / "integrator.md").read_text()
    (tmp_path / "server.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    (tmp_path / "password").write_text("s3cret\n")
    for line in (
        "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=test"
        " -addext subjectAltName=IP:127.0.0.1 -out ca.pem -keyout key.pem",
        "mosquitto_passwd -c -b users game-server s3cret",
    ):
        subprocess.run(shlex.split(line), cwd=tmp_path, check=True, capture_output=True)
    # The server has the shipped rights. The table and the test come in anonymously, beside it.
    (tmp_path / "acl").write_text("topic #\n" + (ROOT / "config/mosquitto/acl").read_text())
    tls = LocalBroker("mosquitto")  # only for its port: the listener is the other broker's
    config = (
        f"allow_anonymous true\nacl_file {tmp_path}/acl\nlistener {tls.port} 127.0.0.1\n"
        f"password_file {tmp_path}/users\ncertfile {tmp_path}/ca.pem\nkeyfile {tmp_path}/key.pem"
    )
    with (
        LocalBroker("mosquitto", config) as broker,
        RunningTable(tmp_path, broker, "baccarat", betting_seconds=2) as table,
    ):
        table.beating = False
        table.hire("boss", "supervisor")
        key = re.search(r"Public key: (\w+)", studio("verify", table.data_dir).stdout)[1]
        url = f"mqtts://game-server@127.0.0.1:{tls.port}"
        with running([sys.executable, "server.py", url, TABLE, key], tmp_path) as lines:
            wait_until(lambda: any(c.get("sender") for c in table.peer.json(topic("commands"))))
            table.open_shoe()
            assert table.next("bets.locked")["data"]["sender"] == "server-1"
            table.scan("4C 9H 3D KS")
            table.tap("confirm")
            assert wait_until(lines, "the payment") == ["ada +9.50"]
            assert "`ada +9.50`" in page
            round_id = table.next("round.result")["round"]
            second = table.hire("other", "supervisor")
            table.tap("void-settled", by=BOSS, second=second, round=round_id, reason="other")
            assert wait_until(lambda: lines()[1:], "the void") == ["ada -9.50"]
