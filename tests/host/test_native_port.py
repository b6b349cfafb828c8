"""The host as a browser starts it, over real pipes."""

import json
import struct
import subprocess
import sys

import pytest

from tabhand_core.protocol.base import PROTOCOL_VERSION
from tabhand_host.cli.connect import open_doors
from tabhand_host.transport.framing import MOST_MESSAGE_BYTES, encode


class Port:
    def __init__(self, process):
        self.process = process

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def answer(self):
        while True:
            (size,) = struct.unpack("=I", self.process.stdout.read(4))
            if "method" not in (message := json.loads(self.process.stdout.read(size))["message"]):
                return message.get("result") or message["error"]["data"]

    def request(self, link, method, **params):
        self.write(encode({"link": link, "message": {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}}))
        return self.answer()


@pytest.fixture
def port(user):
    command, pipe = [sys.executable, "-m", "tabhand_host"], subprocess.PIPE
    with subprocess.Popen(command, env=user.env, stdin=pipe, stdout=pipe) as process:
        yield Port(process)


def test_bad_frames_are_named_and_the_host_goes_on_until_its_port_closes(port, user):
    assert port.request(0, "hello", protocol=PROTOCOL_VERSION + 1) == "host_too_old"
    assert port.request(0, "hello", protocol=PROTOCOL_VERSION, profile="p")["profile"] == "p"
    for body, code in [(b"{oops", "bad_message"), (b"[]", "bad_message"), (bytes(MOST_MESSAGE_BYTES + 1), "too_large")]:
        port.write(struct.pack("=I", len(body)) + body)
        assert port.answer() == code
    assert port.request(0, "nothing") == "unknown_method"
    assert port.request(0, "grants.list") == "forbidden"
    port.write(encode({"link": 1, "open": "panel"}))
    assert port.request(1, "local_agents.get") == {"open": False}
    assert not open_doors(user.home)
    port.process.stdin.close()
    assert port.process.wait(10) == 0
