"""The host's way of reading and writing its port on Windows, which works on any system's pipes."""

import sys
from subprocess import PIPE, Popen

from tabhand_core.protocol.base import PROTOCOL_VERSION
from tabhand_host.transport.framing import Decoder, encode

HOST = """
import types
from tabhand_host.__main__ import main
from tabhand_host.transport import native
native.sys = types.SimpleNamespace(platform="win32")
main()
"""


def test_the_host_answers_over_threaded_pipes_and_ends_with_them(user):
    hello = {"protocol": PROTOCOL_VERSION, "profile": "p", "browser": "Zoë's\r\n\x1a"}
    with Popen([sys.executable, "-c", HOST], env=user.env, stdin=PIPE, stdout=PIPE, bufsize=0) as host:
        host.stdin.write(
            encode({"link": 0, "message": {"jsonrpc": "2.0", "id": 1, "method": "hello", "params": hello}})
        )
        decoder = Decoder()
        messages = (found["message"] for data in iter(lambda: host.stdout.read(7), b"") for found in decoder.feed(data))
        assert next(message for message in messages if "result" in message)["result"]["browser"] == hello["browser"]
        host.stdin.close()
        assert host.wait(30) == 0
