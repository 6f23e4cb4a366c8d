"""The baseline: reads a line, syncs it, and publishes it. Run as `relay.py PORT BROKER FILE`."""

import socket
import sqlite3
import sys

import paho.mqtt.client as mqtt
import serial

port, broker_port, file = sys.argv[1:]
db = sqlite3.connect(file, isolation_level=None)
db.executescript(
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
    "CREATE TABLE IF NOT EXISTS events (seq INTEGER PRIMARY KEY, payload BLOB)"
)
line = serial.Serial(port, 9600, exclusive=True)
client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2, protocol=mqtt.MQTTv5)
client.on_socket_open = lambda _c, _u, sock: sock.setsockopt(6, socket.TCP_NODELAY, 1)
client.on_connect = lambda *_: print("Relaying", flush=True)
client.connect("127.0.0.1", int(broker_port))
client.loop_start()
unfinished = b""
while True:
    *frames, unfinished = (unfinished + line.read(line.in_waiting or 1)).split(b"\n")
    for frame in frames:
        payload = b'{"seq":%b}' % frame + b" " * 260  # as long as a card's event
        db.execute("INSERT INTO events (payload) VALUES (?)", (payload,))
        client.publish("studio/v1/relay/events", payload, qos=1)
