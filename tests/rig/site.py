"""A web site on loopback that serves what a test gives it and remembers what it was sent."""

import contextlib
import itertools
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


def until(condition, seconds=15, what="the condition"):
    """Gives the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"{what} did not hold within {seconds} s"
        time.sleep(0.02)
    return value


@dataclass
class Hit:
    method: str
    path: str
    query: dict
    body: bytes
    headers: dict

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode(), keep_blank_values=True))


class Site:
    """`routes` maps a path to HTML, or to a function from a `Hit` to HTML or (status, headers, body)."""

    def __init__(self, host="127.0.0.1"):
        self.routes, self.hits, self._numbers = {}, [], itertools.count(1)
        site = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                url = urlsplit(self.path)
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                hit = Hit(self.command, url.path, dict(parse_qsl(url.query)), body, dict(self.headers))
                if url.path != "/favicon.ico":
                    site.hits.append(hit)
                route = site.routes.get(url.path, (204, {}, b""))
                reply = route(hit) if callable(route) else route
                status, headers, content = (200, {}, reply) if isinstance(reply, str) else reply
                with contextlib.suppress(ConnectionError):
                    self.send_response(status)
                    for name, value in ({"Content-Type": "text/html; charset=utf-8"} | headers).items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(content.encode() if isinstance(content, str) else content)

            do_GET = do_POST = do_PUT = do_DELETE = answer

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.origin = f"http://{host}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def page(self, html, path=None):
        """Serves the HTML and gives its URL."""
        path = path or f"/page{next(self._numbers)}"
        self.routes[path] = f"<!doctype html>{html}"
        return self.origin + path

    def sent(self, path):
        return [hit for hit in self.hits if hit.path == path]

    def close(self):
        self._server.shutdown()
        self._server.server_close()
