"""The panel's HTTP API. It reads the loop's latest picture, and posts taps to the loop."""

import asyncio
import contextlib
import logging
import socket
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
from aiohttp import web

from studio.panel.guard import add_headers, refuse_strangers
from studio.panel.picture import Picture
from studio.panel.settings import PanelSettings
from studio.panel.taps import BadTap, Claim, Credential, JustScanned, Tap, TapRequest, Unproven
from studio.staff import Roster, SignInRefused

MAX_REQUEST_BYTES = 8192
MAX_WAITING_TAPS = 16
MAX_STREAMS = 16
_READ_SECONDS = 5.0
_BEAT_SECONDS = 0.5
_COALESCE_SECONDS = 0.03
_STATIC = Path(__file__).with_name("static")

# aiohttp's own log quotes malformed requests, and a request may hold a PIN.
_SILENT = logging.Logger(__name__, logging.CRITICAL)


def listen(settings: PanelSettings) -> socket.socket:
    """Raises OSError if the port is taken."""
    family = socket.AF_INET6 if ":" in settings.address[0] else socket.AF_INET
    return socket.create_server(settings.address, family=family)


class Panel:
    """`picture` and `post` are called on the panel's thread."""

    def __init__(
        self,
        listener: socket.socket,
        roster: Roster,
        picture: Callable[[], Picture],
        post: Callable[[Tap | BadTap], None],
    ) -> None:
        self._listener, self._roster, self._picture, self._post = listener, roster, picture, post
        host, port = listener.getsockname()[:2]
        self.url = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
        self._streams: set[asyncio.Event] = set()
        self._waiting_taps = 0
        self._stopping = asyncio.Event()
        # One at a time: a PIN's hash is made to cost time and memory.
        self._pin_checker = ThreadPoolExecutor(1, "pin")
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, name="panel", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def changed(self) -> None:
        if self._streams:
            self._loop.call_soon_threadsafe(self._wake_streams)

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()
        self._pin_checker.shutdown(cancel_futures=True)
        self._loop.close()

    def _run(self) -> None:
        self._loop.run_until_complete(self._serve())

    async def _serve(self) -> None:
        app = web.Application(middlewares=[refuse_strangers], client_max_size=MAX_REQUEST_BYTES)
        app.on_response_prepare.append(add_headers)
        app.router.add_get("/", self._page)
        app.router.add_get("/api/view", self._view)
        app.router.add_get("/api/stream", self._stream, allow_head=False)
        app.router.add_post("/api/action", self._action)
        app.router.add_static("/static", _STATIC)
        runner = web.AppRunner(
            app, access_log=None, logger=_SILENT, shutdown_timeout=0.5, auto_decompress=False
        )
        await runner.setup()
        await web.SockSite(runner, self._listener).start()
        await self._stopping.wait()
        self._wake_streams()
        await runner.cleanup()

    def _wake_streams(self) -> None:
        for changed in self._streams:
            changed.set()

    async def _page(self, request: web.Request) -> web.StreamResponse:
        return web.FileResponse(_STATIC / "index.html")

    async def _view(self, request: web.Request) -> web.Response:
        return _json(self._picture().for_panel())

    async def _stream(self, request: web.Request) -> web.StreamResponse:
        if len(self._streams) >= MAX_STREAMS:
            return _refusal(f"busy: the limit is {MAX_STREAMS} open screens", 429)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        changed = asyncio.Event()
        self._streams.add(changed)
        try:
            await response.prepare(request)
            while not self._stopping.is_set():
                changed.clear()
                view = msgspec.json.encode(self._picture().for_panel())
                await asyncio.wait_for(response.write(b"data: %b\n\n" % view), _READ_SECONDS)
                await asyncio.sleep(_COALESCE_SECONDS)
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), _BEAT_SECONDS - _COALESCE_SECONDS)
        except (ConnectionError, TimeoutError):
            if request.transport:
                request.transport.abort()
        finally:
            self._streams.discard(changed)
        return response

    async def _action(self, request: web.Request) -> web.Response:
        if self._waiting_taps >= MAX_WAITING_TAPS:
            return self._unread("busy", f"the limit is {MAX_WAITING_TAPS} taps at once", 429)
        self._waiting_taps += 1
        try:
            return await self._take_tap(request)
        finally:
            self._waiting_taps -= 1

    async def _take_tap(self, request: web.Request) -> web.Response:
        try:
            body = await asyncio.wait_for(request.read(), _READ_SECONDS)
            sent = msgspec.json.decode(body, type=TapRequest)
        except web.HTTPRequestEntityTooLarge:
            return self._unread("oversized", f"the limit is {MAX_REQUEST_BYTES} bytes", 413)
        except TimeoutError:
            return self._unread("malformed", "the request never ended", 408)
        except ValueError as error:
            return self._unread("malformed", str(error)[:160], 400)
        by, second = await self._claim(sent.by), await self._claim(sent.second)
        tap = Tap(sent.id, sent.name, sent.details, by, second)
        tap.answer.set_running_or_notify_cancel()  # so that a browser's leaving cannot cancel it
        self._post(tap)
        refusal = await asyncio.wrap_future(tap.answer)
        return _refusal(refusal, 200) if refusal else _json({"ok": True})

    def _unread(self, reason: str, why: str, status: int) -> web.Response:
        self._post(BadTap(reason))
        return _refusal(f"{reason}: {why}", status)

    async def _claim(self, credential: Credential | None) -> Claim | None:
        if credential is None:
            return None
        if credential.staff is None or credential.pin is None:
            return JustScanned()
        try:
            return await self._loop.run_in_executor(
                self._pin_checker, self._roster.by_pin, credential.staff, credential.pin
            )
        except SignInRefused as refused:
            return Unproven(credential.staff, refused.reason)


def _json(value: object, status: int = 200) -> web.Response:
    body = msgspec.json.encode(value)
    return web.Response(body=body, status=status, content_type="application/json")


def _refusal(error: str, status: int) -> web.Response:
    return _json({"ok": False, "error": error}, status)
