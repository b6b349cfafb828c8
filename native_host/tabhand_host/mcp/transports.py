"""The streams to a server, over stdio or streamable HTTP."""

import os
import signal
import subprocess
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import IO, Any, TextIO, cast

import anyio
import httpx2
import mcp.client.stdio
import psutil
import trio
from anyio.streams.text import TextReceiveStream
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from tabhand_host.install.launcher import carried_variables
from tabhand_host.install.machine import Machine
from tabhand_host.mcp.settings import Address, Server

Streams = tuple[Any, Any]  # the SDK keeps its stream types private
MOST_EVENT_BYTES = 64 << 20  # room for a 16 MiB page, escaped
CONNECT_SECONDS = 15
# Its input closes when the connection ends or this process dies, and then it ends the server's process group.
# The SDK's own shutdown takes longer than a browser allows a host, and a killed host has none.
_WATCHDOG = 'read _; sleep 0.3; kill -s TERM -- "-$0"; sleep 0.4; kill -s KILL -- "-$0"'
_spawning = trio.Lock()


class _BoundedLines(TextReceiveStream):
    """The SDK would gather a server's line for as long as it goes on, and has no setting for that."""

    _unended = 0

    async def receive(self) -> str:
        text = await super().receive()
        _, ended, rest = text.rpartition("\n")
        self._unended = len(rest) + (0 if ended else self._unended)
        if self._unended > MOST_EVENT_BYTES:
            raise anyio.BrokenResourceError  # which the SDK takes for the server's end
        return text


vars(mcp.client.stdio)["TextReceiveStream"] = _BoundedLines


@asynccontextmanager
async def open_stdio(server: Server, address: Address, complaints: IO[bytes]) -> AsyncIterator[Streams]:
    parameters = StdioServerParameters(
        command=address.command[0],
        args=address.command[1:],
        env=carried_variables(Machine.here()) | {"PATH": server.path} | address.env,
        cwd=server.folder if os.path.isdir(server.folder) else Path.home(),  # noqa: ASYNC240, PTH112
    )
    async with AsyncExitStack() as after, AsyncExitStack() as running:
        async with _spawning:  # the SDK does not tell the process id, but only one child is new
            before = set(psutil.Process().children())
            streams = await running.enter_async_context(stdio_client(parameters, cast(TextIO, complaints)))
            if sys.platform != "win32":  # where the SDK's job object does the same
                for child in set(psutil.Process().children()) - before:
                    _watch(child.pid, running, after)
        yield streams


def _watch(group: int, running: AsyncExitStack, after: AsyncExitStack) -> None:
    quiet = subprocess.DEVNULL
    command = ["/bin/sh", "-c", _WATCHDOG, str(group)]
    watchdog = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, env={"PATH": os.defpath}, start_new_session=True
    )

    def end_both() -> None:
        for leader in (group, watchdog.pid):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(leader, signal.SIGKILL)
        watchdog.wait()

    assert watchdog.stdin
    running.callback(watchdog.stdin.close)
    after.callback(end_both)


@asynccontextmanager
async def open_http(address: Address, auth: httpx2.Auth | None) -> AsyncIterator[Streams]:
    timeout = httpx2.Timeout(CONNECT_SECONDS, read=None)  # the tool pipeline limits silence
    async with (
        httpx2.AsyncClient(headers=address.headers, auth=auth, timeout=timeout) as http,
        streamable_http_client(address.url, http_client=http, max_sse_event_size=MOST_EVENT_BYTES) as streams,
    ):
        yield streams


@asynccontextmanager
async def telling_end(
    transport: AbstractAsyncContextManager[Streams], ended: Callable[[], None]
) -> AsyncIterator[Streams]:
    """The SDK's client notices that its server has gone only on the next request."""
    relay, relayed = anyio.create_memory_object_stream[Any]()

    async def forward(incoming: Any) -> None:
        with relay, suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            async for message in incoming:
                await relay.send(message)
        ended()

    async with transport as (incoming, outgoing), trio.open_nursery() as nursery:
        nursery.start_soon(forward, incoming)
        yield relayed, outgoing
        nursery.cancel_scope.cancel()
