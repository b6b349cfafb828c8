"""A child process that does not outlive its block."""

import os
import subprocess
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import IO, Any

import psutil
import trio

from tabhand_core.failure import Failure

_GRACE_SECONDS = 5


@asynccontextmanager
async def open_child(command: Sequence[str], **options: Any) -> AsyncIterator[trio.Process]:
    """On leaving, the child is terminated, then killed with all that it started, then reaped."""
    try:
        process = await trio.lowlevel.open_process(command, **{"stdin": subprocess.DEVNULL, **options})
    except OSError as error:
        raise Failure("cannot_start", f"Cannot start {command[0]}: {error.strerror}.") from None
    try:
        yield process
    finally:
        with trio.CancelScope(shield=True):
            await _end(process)


def scratch_file() -> IO[bytes]:
    """For a child's stderr. Unlike a pipe, it never fills and needs no reader."""
    return tempfile.TemporaryFile("a+b")


def last_line(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - 400))
    return file.read().decode(errors="replace").strip().rpartition("\n")[2]


async def _end(process: trio.Process) -> None:
    family: list[psutil.Process] = []
    if process.returncode is None:
        with suppress(psutil.Error):
            family = psutil.Process(process.pid).children(recursive=True)
        process.terminate()
    with trio.move_on_after(_GRACE_SECONDS):
        await process.wait()
        while any(map(is_alive, family)):  # noqa: ASYNC110 - only a parent can wait on a process
            await trio.sleep(0.02)
    process.kill()
    for member in family:
        with suppress(psutil.Error):
            member.kill()
    await process.wait()
    for pipe in (process.stdin, process.stdout, process.stderr):
        if pipe:
            await pipe.aclose()


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
