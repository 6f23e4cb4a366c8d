"""An outside party on the broker. It uses plain paho and none of the product's code."""

import json
import threading
import time

import paho.mqtt.client as mqtt

PATIENCE = 30


def wait_until(condition, what="the condition", timeout=PATIENCE):
    """Returns the first true value of `condition()`."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < timeout, f"gave up waiting for {what}"
        time.sleep(min(0.005 + waited / 10, 0.04))  # asking takes the processor from other tests
    return value


class Peer:
    """Subscribed once constructed, and again after a broker restart. A context manager."""

    def __init__(self, port, *filters, protocol=mqtt.MQTTv311, seconds_per_message=0):
        self.messages = []
        self.ready = threading.Event()
        self._filters = filters
        self._seconds_per_message = seconds_per_message
        self._client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2, protocol=protocol)
        self._client.on_connect = self._on_connect
        self._client.on_subscribe = lambda *_: self.ready.set()
        self._client.on_disconnect = lambda *_: self.ready.clear()
        self._client.on_message = self._on_message
        self._client.reconnect_delay_set(0.05, 0.2)
        self._client.connect("127.0.0.1", port)
        self._client.loop_start()
        assert self.ready.wait(PATIENCE), "the broker did not let the peer in"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._client.disconnect()
        self._client.loop_stop()

    def publish(self, topic, payload, retain=False):
        """Sends bytes, text or a dict (as JSON), and waits for the broker to take it."""
        if isinstance(payload, dict):
            payload = json.dumps(payload)
        sent = self._client.publish(topic, payload, qos=1, retain=retain)
        sent.wait_for_publish(PATIENCE)
        assert sent.is_published()

    def payloads(self, topic):
        return [message.payload for message in list(self.messages) if message.topic == topic]

    def json(self, topic):
        return [json.loads(payload) for payload in self.payloads(topic)]

    def wait_for(self, topic, count=1):
        """The payloads on `topic`, once there are at least `count`."""
        wait_until(lambda: len(self.payloads(topic)) >= count, f"{count} messages on {topic}")
        return self.payloads(topic)

    def _on_message(self, _client, _data, message):
        self.messages.append(message)
        time.sleep(self._seconds_per_message)

    def _on_connect(self, client, *_):
        if self._filters:
            client.subscribe([(topic, 1) for topic in self._filters])
        else:
            self.ready.set()
