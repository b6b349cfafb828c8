"""Starts a registered host as a browser would, and greets it."""

import subprocess
from contextlib import suppress
from pathlib import Path

import trio

from tabhand_core.failure import Failure
from tabhand_core.protocol.base import PROTOCOL_VERSION
from tabhand_core.protocol.connection import HELLO, Hello, Welcome
from tabhand_host.install.machine import Machine
from tabhand_host.install.processes import last_line, open_child, scratch_file
from tabhand_host.transport.framing import Decoder, encode

ANSWER_SECONDS = 20
_EXIT_SECONDS = 2
_DESKTOP_VARIABLES = ("HOME", "USER", "LANG", "TMPDIR", "DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR")
_REINSTALL = "Reinstall Tabhand, then run `tabhand install`."


def desktop_environment(machine: Machine) -> dict[str, str]:
    """What a browser has when no shell started it."""
    if machine.system == "windows":
        return dict(machine.environment)
    kept = {name: machine.environment[name] for name in _DESKTOP_VARIABLES if name in machine.environment}
    return kept | {"PATH": "/usr/bin:/bin"}


async def greet_host(launcher: Path, machine: Machine) -> Welcome:
    """Fails with `cannot_start` if the launcher reaches no Python, or with the host's own refusal."""
    with scratch_file() as errors:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors}
        async with open_child([str(launcher)], cwd=launcher.parent, env=desktop_environment(machine), **pipes) as host:
            assert host.stdin and host.stdout
            with trio.move_on_after(ANSWER_SECONDS) as waiting:
                welcome = await _exchange(host.stdin, host.stdout)
            if waiting.cancelled_caught:
                raise Failure("stalled", f"The host started, but did not answer in {ANSWER_SECONDS} s. {_REINSTALL}")
            await host.stdin.aclose()
            with trio.move_on_after(_EXIT_SECONDS):
                await host.wait()
        if welcome:
            return welcome
        if host.returncode in (126, 127, 9009):  # how sh and cmd say that a program cannot be run
            raise Failure("cannot_start", "The Python that the launcher names is gone, as after an upgrade.")
        said = last_line(errors) or "it said nothing"
        raise Failure("crashed", f"The host ended with status {host.returncode} ({said}). {_REINSTALL}")


async def _exchange(sending: trio.abc.SendStream, receiving: trio.abc.ReceiveStream) -> Welcome | None:
    hello = Hello(protocol=PROTOCOL_VERSION, browser="tabhand doctor")  # with no profile, it acts for nobody
    with suppress(trio.BrokenResourceError):
        request = {"jsonrpc": "2.0", "id": 1, "method": HELLO.name, "params": hello}
        await sending.send_all(encode({"link": 0, "message": request}))
    decoder = Decoder()
    async for data in receiving:
        for envelope in decoder.feed(bytes(data)):
            match envelope:
                case Failure():
                    remedy = "Remove what prints when Python starts (a sitecustomize or .pth file, or a wrapper)."
                    raise Failure("noisy", f"Stray text on the host's output breaks its messages. {remedy}")
                case {"message": {"id": 1, "result": result}}:
                    return Welcome.model_validate(result)
                case {"message": {"id": 1, "error": {"data": code, "message": message}}}:
                    raise Failure(code, message)
    return None
