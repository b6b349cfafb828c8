"""Serves the practice site on loopback, from a thread."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import parse_qsl, urlsplit

from tabhand_host.practice import garden
from tabhand_host.practice.garden import Entry

USUAL_PORT = 8417  # the same on each run where it is free, so that a saved workflow can name it
MOST_FORM_BYTES = 16 << 10
_POLICY = "default-src 'self'; img-src data:; frame-ancestors 'none'"


class PracticeSite(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # there it would share a port that is in use

    def __init__(self, port: int, on_entry: Callable[[Entry], None]) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.port: int = self.server_address[1]
        self.origin = f"http://127.0.0.1:{self.port}"
        self.entries: list[Entry] = []
        self._on_entry, self._joining = on_entry, threading.Lock()

    def join(self, entry: Entry) -> int:
        with self._joining:
            self.entries.append(entry)
            self._on_entry(entry)
            return len(self.entries)

    def handle_error(self, request: object, client_address: object) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # browsers drop connections freely
            raise


class _Handler(BaseHTTPRequestHandler):
    server: PracticeSite

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        query, entries = dict(parse_qsl(url.query)), self.server.entries
        if not self._is_for_us():
            self.send_error(HTTPStatus.MISDIRECTED_REQUEST)
        elif url.path == "/":
            self._send(garden.form_page(Entry()))
        elif url.path == "/plots" and (page := _number(query.get("page", "1"), garden.TABLE_PAGES)):
            self._send(garden.plots_page(page))
        elif url.path == "/compost":
            self._send(garden.article_page())
        elif url.path == "/joined" and (place := _number(query.get("place", ""), len(entries))):
            self._send(garden.joined_page(entries[place - 1], place))
        elif url.path == "/style.css":
            self._send((garden.PAGES / "style.css").read_text(encoding="utf-8"), kind="text/css")
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        length = _number(self.headers.get("Content-Length", ""), MOST_FORM_BYTES)
        if not (self._is_for_us() and self.path == "/" and length):
            self.send_error(HTTPStatus.BAD_REQUEST, f"Send the form to /, in at most {MOST_FORM_BYTES >> 10} KiB")
            return
        form = dict(parse_qsl(self.rfile.read(length).decode(errors="replace")))
        entry = Entry(*(form.get(name, "").strip() for name in ("name", "email", "size")))
        if entry.problem:
            self._send(garden.form_page(entry, entry.problem), HTTPStatus.UNPROCESSABLE_ENTITY)
            return
        self.send_response(HTTPStatus.SEE_OTHER)  # so that a reload does not join twice
        self.send_header("Location", f"/joined?place={self.server.join(entry)}")
        self.end_headers()

    def _is_for_us(self) -> bool:
        """Another site that points its own name at loopback must not read the list."""
        return self.headers.get("Host") in (f"127.0.0.1:{self.server.port}", f"localhost:{self.server.port}")

    def _send(self, text: str, status: HTTPStatus = HTTPStatus.OK, kind: str = "text/html") -> None:
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", _POLICY)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def _number(text: str, most: int) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 10 and 1 <= int(text) <= most else None


@contextmanager
def practice_site(
    on_entry: Callable[[Entry], None] = lambda entry: None, port: int = USUAL_PORT
) -> Iterator[PracticeSite]:
    """On any free port if `port` is taken."""
    try:
        site = PracticeSite(port, on_entry)
    except OSError:
        site = PracticeSite(0, on_entry)
    with site:
        threading.Thread(target=site.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield site
        finally:
            site.shutdown()
