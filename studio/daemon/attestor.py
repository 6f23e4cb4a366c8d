"""Journals which software and rules the table has. Hashing the files is done off the loop."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import msgspec
from msgspec import Struct

from studio.daemon.reload import ConfigWatch
from studio.panel.taps import Tap
from studio.software import software_digest
from studio.sources import Submit
from studio.table import inputs as inp

SOFTWARE_CHANGED = "software-changed"


class Attest(Struct, frozen=True):
    """Asks for the software's digest and the rules to be journaled."""

    why: str
    tap: Tap | None = None
    by: str | None = None


class Digested(Struct, frozen=True):
    request: Attest
    digest: str


class Attestor:
    def __init__(self, watch: ConfigWatch, software: str, public_key: str, submit: Submit) -> None:
        self._watch, self._software, self._key, self._submit = watch, software, public_key, submit
        self._digester = ThreadPoolExecutor(1, "digest")

    def configure(self, why: str) -> None:
        self._configure(Attest(why), self._software, None)

    def begin(self, request: Attest, post: Callable[[Digested], None]) -> None:
        self._digester.submit(lambda: post(Digested(request, software_digest())))

    def finish(self, digested: Digested, once: str | None) -> str | None:
        refusal = self._configure(digested.request, digested.digest, once)
        self._submit(inp.Alarm(SOFTWARE_CHANGED, digested.digest != self._software))
        return refusal

    def stop(self) -> None:
        self._digester.shutdown(cancel_futures=True)

    def _configure(self, request: Attest, digest: str, once: str | None) -> str | None:
        rules = msgspec.to_builtins(self._watch.running.rules)
        configure = inp.Configure(request.why, rules, digest, self._key, request.by)
        return self._submit(configure, once=once)
