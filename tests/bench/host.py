"""What the host adds to a round, a page of history and a search: `python tests/bench/host.py`.

A real host on pipes, and a model on loopback that answers at once. A round is the time from the end of one reply to
the whole of the next request: reading the reply, saving the turn, a trivial tool, saving its result, telling a panel,
and writing the request.
"""

import itertools
import json
import random
import statistics
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

sys.path.insert(0, str(Path(__file__).parents[1]))

from rig.browser import User
from rig.chat import PipedHost
from tabhand_core.model import ToolCall
from tabhand_core.protocol.records import CompactionRecord, ResultRecord, RunInfo, TurnRecord, UserRecord
from tabhand_host.markdown import MarkdownStream
from tabhand_host.store.runs import RunStore
from tabhand_host.store.sessions import SessionStore

ROUNDS = 40
BETWEEN_COMPACTIONS = 720  # records, which nearly fill the default window
dice = random.Random(1)
WORDS = ["".join(dice.choices("etaoinshrdlu", k=dice.randint(3, 9))) for _ in range(5_000)] + ["北京", "上海"] * 50


class Model(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self):
        self.server.size = len(self.rfile.read(int(self.headers["content-length"])))
        self.server.asked.append(time.perf_counter())
        function = {"name": "workspace_list_files", "arguments": "{}"}
        call = {"tool_calls": [{"index": 0, "id": f"call{time.monotonic_ns()}", "function": function}]}
        delta = {"content": "Done."} if len(self.server.asked) > ROUNDS else call
        body = f"data: {json.dumps({'choices': [{'delta': delta, 'finish_reason': 'stop'}]})}\n\ndata: [DONE]\n\n"
        head = f"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nContent-Length: {len(body)}\r\n\r\n"
        self.server.answered.append(time.perf_counter())
        self.wfile.write((head + body).encode())

    def log_message(self, *arguments):
        pass


def words(count):
    return " ".join(dice.choices(WORDS, k=count))


def history(run):
    yield UserRecord(run=run, send=run, text=words(20))
    for number in itertools.count():
        call = ToolCall(
            id=f"call{number}", name="app_interact", arguments={"steps": [{"action": "click", "ref": "e1"}]}
        )
        yield TurnRecord(run=run, turn=f"t{number}", text=words(8), calls=[call])
        yield ResultRecord(
            run=run, turn=f"t{number}", call=call.id, tool=call.name, text=words(60), summary=f"Clicked {words(3)}"
        )


def seed(storage, session, count):
    """The last compaction is as far back as it can be, so that the context is at its longest."""
    sessions, runs, run = SessionStore(storage), RunStore(storage), RunInfo(id=session, session=session)
    with storage.database.transaction():
        runs.begin(run, session, None)
        for record in history(run.id):
            seq = sessions.append(session, record).seq
            if record.kind == "result" and seq >= count:
                break
            if record.kind == "result" and (count - seq) % BETWEEN_COMPACTIONS < 2 < count - seq:
                summary = CompactionRecord(
                    run=run.id, summary="", text=words(500), before=0, after=0, kept_from=seq + 1
                )
                sessions.append(session, summary)
        runs.end(run.model_copy(update={"status": "completed", "ended": time.time()}))


def report(what, seconds):
    ordered = sorted(1_000 * each for each in seconds)
    print(f"{what:58} median {statistics.median(ordered):6.2f} ms   p90 {ordered[len(ordered) * 9 // 10]:6.2f} ms")


def timed(action, times=15):
    for _ in range(times):
        start = time.perf_counter()
        action()
        yield time.perf_counter() - start


def rounds(panel, server, session):
    server.asked, server.answered = [], []
    panel.open(session=session)
    assert panel.say("Go on")["status"] == "completed"
    report(
        f"round, {session} records, request of {server.size // 1_000} kB",
        [asked - answered for answered, asked in zip(server.answered, server.asked[1:], strict=False)],
    )


def streaming():
    for paragraphs in (10, 1_000):
        stream, text = MarkdownStream(), "".join(f"**{words(2)}** {words(40)}\n\n" for _ in range(paragraphs))
        stream.feed(text)
        pieces = iter(f"{words(1)} " if number % 40 else "\n\n" for number in itertools.count())
        report(f"streamed word, after {len(text) // 1_000} kB", timed(lambda s=stream, p=pieces: s.feed(next(p)), 400))


def main(user):
    with user.storage() as storage:
        for session, count in [("10", 10), ("10000", 10_000), *((f"other-{n}", 450) for n in range(200))]:
            seed(storage, session, count)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    host = PipedHost(user)
    try:
        panel = host.panel()
        panel.use(SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}/v1", window=128_000, reply=32_768))
        report("newest page of 10,000 records", timed(lambda: panel.open(session="10000")))
        for search in (WORDS[0], "北京", "clicked", "e"):
            found = len(panel.request("sessions.list", search=search)["sessions"])
            seconds = timed(lambda search=search: panel.request("sessions.list", search=search))
            report(f"search of 100,000 records for {search!r}, {found} chats shown", seconds)
        rounds(panel, server, "10")
        rounds(panel, server, "10000")
    finally:
        host.close()
    streaming()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(User(Path(folder)))
