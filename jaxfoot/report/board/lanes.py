"""Work that waits its turn, and is dropped if a newer request overtakes it."""

import asyncio
from collections.abc import Callable, Hashable
from typing import TypeVar

from aiohttp import web

Result = TypeVar("Result")


class Lane:
    """Does one piece of work at a time, in a thread, so that the server goes on listening."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._newest: dict[Hashable, object] = {}

    async def run(self, sender: Hashable, work: Callable[[], Result]) -> Result:
        """The work's result, unless the same sender has asked again before it could start."""
        self._newest[sender] = ticket = object()
        async with self._turn:
            if self._newest.get(sender) is not ticket:
                raise web.HTTPConflict(text="A newer request has overtaken this one.")
            del self._newest[sender]
            return await asyncio.to_thread(work)
