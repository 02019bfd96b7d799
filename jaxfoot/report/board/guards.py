"""Who may ask the server anything, and what a bad request is told."""

import logging
import re

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from jaxfoot.errors import JaxfootError

logger = logging.getLogger(__name__)
LARGEST_REQUEST = 64 * 1024
_THIS_MACHINE = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?", re.IGNORECASE | re.ASCII)
"""With any port, since a tunnel may give it another."""
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@web.middleware
async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Answer only the board's own page, and turn every failure into one clear message."""
    try:
        _check_sender(request)
        response = await handler(request)
    except web.HTTPException as refusal:
        response = _error(refusal.status, refusal.text or refusal.reason)
    except (JaxfootError, msgspec.DecodeError, UnicodeDecodeError) as mistake:
        response = _error(400, str(mistake))
    except Exception as fault:
        logger.exception("The board could not answer %s: %r", request.path, fault)
        response = _error(500, "The board could not do that. Its terminal says why.")
    response.headers.update(_HEADERS)
    return response


def _check_sender(request: web.Request) -> None:
    """Another site could send a browser here, or point a name of its own at this machine."""
    host = request.headers.get("Host", "")
    if not _THIS_MACHINE.fullmatch(host):
        raise web.HTTPForbidden(text="The board answers only to 127.0.0.1 and localhost.")
    own = f"http://{host.lower()}"
    elsewhere = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    # A link may lead to the page, which holds nothing of the match.
    if request.headers.get("Origin", own) != own or (elsewhere and request.path != "/"):
        raise web.HTTPForbidden(text="The board answers only to its own page.")


def _error(status: int, message: str) -> web.Response:
    return web.json_response({"error": message}, status=status)
