"""Fetching one file over HTTP, through the proxy that the environment names, if any."""

import errno
import shutil
import socket
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import build_opener, getproxies, proxy_bypass

from jaxfoot.errors import JaxfootError

STALL_SECONDS = 120.0
"""How long a connection may stay silent. A transfer that keeps moving has no limit."""


def fetch(url: str, path: Path) -> None:
    """Save a whole file, or raise an error that says what stood in the way."""
    try:
        # A new opener reads the proxy settings as they are now, and no one else's opener changes.
        with build_opener().open(url, timeout=STALL_SECONDS) as response, path.open("wb") as file:
            shutil.copyfileobj(response, file)
            if getattr(response, "length", None):
                raise IncompleteRead(b"", response.length)
    except (OSError, HTTPException, ValueError) as error:
        raise JaxfootError(_cause(error, url, path)) from error


def _cause(error: BaseException, url: str, path: Path) -> str:
    parts = urlsplit(url)
    # The proxy's address is not shown, as it may hold a password.
    proxied = parts.scheme in getproxies() and not proxy_bypass(parts.netloc)
    setting = f"{parts.scheme.upper()}_PROXY"
    host = f"{parts.hostname}, through the proxy in {setting}," if proxied else parts.hostname
    if isinstance(error, HTTPError):
        error.close()
        remedy = {404: "The publisher has moved or removed it", 407: f"Check {setting}"}
        return (
            f"{host} answered {error.code} {error.reason} for {path.name}. "
            f"{remedy.get(error.code, 'Try again later')}."
        )
    if isinstance(error, URLError | ValueError):
        reason = error.reason if isinstance(error, URLError) else error
        if proxied:
            detail = reason if isinstance(reason, OSError) else "its address is not valid"
            return f"Could not reach {host} ({detail}). Check {setting}.".replace(", (", " (")
        if isinstance(reason, socket.gaierror) or getattr(reason, "errno", 0) in (
            errno.ENETUNREACH,
            errno.ENETDOWN,
        ):
            return (
                f"Could not find {host}, so this machine seems to be offline. "
                f"Connect it or, if its network needs a proxy, set {setting}."
            )
        return f"Could not connect to {host} ({reason}). If you need a proxy, set {setting}."
    if isinstance(error, TimeoutError):
        return f"{host} sent nothing for {STALL_SECONDS:g} s. Try again."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EACCES):
        return f"Could not save {path} ({error.strerror}). Make room, or move JAXFOOT_CACHE."
    return f"The connection to {host} broke before {path.name} was whole. Try again."
