"""A lock or a decision is some server's command, acts once, and a repeat gets the same reply."""

from typing import Any

from studio.engine import STORAGE_FAILED
from studio.games.game import Json
from studio.sim.simulator.checkers import Broken

_MOST_KEPT = 500


class Commands:
    def __init__(self) -> None:
        self._sent: dict[tuple[str | int, str], Json] = {}
        self._replies: dict[str, Json] = {}
        self._answered: set[str | int] = set()
        self._deadlines: dict[str | int, float] = {}

    def sent(self, command: Json) -> None:
        about = command.get("asked") or command["round"]
        self._sent[about, command["sender"]] = command
        _keep_newest(self._sent)

    def behind(self, event: Json) -> Json:
        """The command that a `bets.locked` or a `decision.made` carries out."""
        if command := self._sent.get((_about(event), event["data"]["sender"])):
            return command
        raise Broken("commands", "No server sent the command", event)

    def hear(self, event: Json, now: int) -> None:
        if event["type"] == "round.opened":
            self._answered.clear()
            self._deadlines.clear()
        elif event["type"] == "decision.asked":
            self._deadlines[event["seq"]] = now + 1000 * event["data"]["seconds"]
        elif event["type"] in ("bets.locked", "decision.made"):
            if event["data"].get("timed_out") and now < self._deadlines[_about(event)]:
                raise Broken("commands", "A player was timed out before the deadline", event)
            if _about(event) in self._answered:
                raise Broken("commands", "Two commands were carried out for one question", event)
            self._answered.add(_about(event))

    def replied(self, reply: Json) -> None:
        if not reply.get("error", "").startswith(STORAGE_FAILED):
            if (first := self._replies.setdefault(reply["id"], reply)) != reply:
                raise Broken("commands", f"One command got two replies: {first} and {reply}")
            _keep_newest(self._replies)


def _about(event: Json) -> str | int:
    about: str | int = event["data"].get("asked") or event["round"]
    return about


def _keep_newest(kept: dict[Any, Json]) -> None:
    if len(kept) > _MOST_KEPT:
        del kept[next(iter(kept))]
