"""Keeps other web sites in the same browser away from the panel."""

from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from studio.panel.settings import is_loopback

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
        " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@web.middleware
async def refuse_strangers(request: web.Request, handler: Handler) -> web.StreamResponse:
    host = request.headers.get("Host", "")
    if not _names_this_machine(host):
        raise web.HTTPForbidden(text="Foreign Host: open the panel by its loopback address.")
    if request.headers.get("Origin") not in (None, f"http://{host}"):
        raise web.HTTPForbidden(text="Foreign Origin: only the panel's own page may call it.")
    return await handler(request)


def _names_this_machine(host: str) -> bool:
    try:
        return "@" not in host and is_loopback(urlsplit(f"//{host}").hostname)
    except ValueError:
        return False


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
