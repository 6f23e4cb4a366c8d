"""Floods one table with commands and serial noise. Run as `flood.py BROKER TABLE RATE PORT`."""

import itertools
import json
import os
import sys
import time
import tty
from contextlib import suppress
from pathlib import Path

import paho.mqtt.client as mqtt

BURSTS_PER_SECOND = 100
NOISE_BYTES_PER_SECOND = 400_000

broker_port, table, rate, port = sys.argv[1:]
wire, host_end = os.openpty()
tty.setraw(host_end)
os.set_blocking(wire, False)
Path(port).symlink_to(os.ttyname(host_end))
client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
client.connect("127.0.0.1", int(broker_port))
print("Flooding", flush=True)
numbers, due = itertools.count(), time.monotonic()
while True:
    for number in itertools.islice(numbers, int(rate) // BURSTS_PER_SECOND):
        late = {"id": f"f{number}", "sender": "x", "type": "decision", "asked": 1, "action": "hit"}
        payload = b"[" * 20_000 if number % 100 == 0 else json.dumps(late)[number % 2 :]
        client.publish(f"studio/v1/{table}/commands", payload)
    with suppress(BlockingIOError):  # as on a wire, what is not read is lost
        os.write(wire, os.urandom(NOISE_BYTES_PER_SECOND // BURSTS_PER_SECOND))
    client.loop(0)
    due += 1 / BURSTS_PER_SECOND
    time.sleep(max(0.0, due - time.monotonic()))
