"""The host, started through its launcher as a browser starts it: time to the handshake, then idle memory and CPU."""

import json
import statistics
import struct
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from tabhand_core.protocol.base import PROTOCOL_VERSION
from tabhand_host.home import Home
from tabhand_host.install.launcher import write_launcher
from tabhand_host.install.machine import Machine
from tabhand_host.install.probe import desktop_environment
from tabhand_host.local_agents import set_open
from tabhand_host.storage import Storage
from tabhand_host.transport.framing import encode

ROUNDS, SETTLE_SECONDS, IDLE_SECONDS = 9, 1, 5
HELLO = {"protocol": PROTOCOL_VERSION, "profile": "bench", "browser": "Bench"}


def start(launcher):
    """Gives the host, and the seconds until it answered."""
    began, environment = time.perf_counter(), desktop_environment(Machine.here())
    host = subprocess.Popen([launcher], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
    host.stdin.write(encode({"link": 0, "message": {"jsonrpc": "2.0", "id": 1, "method": "hello", "params": HELLO}}))
    host.stdin.flush()
    while True:
        [size] = struct.unpack("=I", host.stdout.read(4))
        message = json.loads(host.stdout.read(size))["message"]
        if "method" not in message:
            assert "result" in message, message
            return host, time.perf_counter() - began


def idle(process):
    """Gives resident megabytes, and the share of one core in percent."""
    time.sleep(SETTLE_SECONDS)
    before = sum(process.cpu_times()[:2])
    time.sleep(IDLE_SECONDS)
    return process.memory_info().rss / 1e6, (sum(process.cpu_times()[:2]) - before) / IDLE_SECONDS * 100


def measure(launcher):
    times = []
    for turn in range(ROUNDS + 1):
        host, seconds = start(launcher)
        times.append(seconds * 1000)
        if turn == ROUNDS:
            megabytes, percent = idle(psutil.Process(host.pid))
        host.communicate()
    times = times[1:]  # the first start may compile bytecode
    handshake = f"{statistics.median(times):.0f} ms (median of {ROUNDS}, {min(times):.0f} to {max(times):.0f})"
    return f"handshake {handshake}; idle {megabytes:.1f} MB, {percent:.1f}% of a core over {IDLE_SECONDS} s"


with tempfile.TemporaryDirectory() as folder:
    home = Home(Path(folder))
    launcher = write_launcher(home, Machine.here())
    print("Default:          ", measure(launcher))
    set_open(Storage.open(home), True)
    print("With local agents:", measure(launcher))
