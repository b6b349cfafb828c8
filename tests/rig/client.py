"""A blocking client of the host's WebSocket, as an outside agent."""

import contextlib
import itertools
import json
from dataclasses import dataclass

from websockets.sync.client import connect


class Refused(Exception):
    def __init__(self, error):
        super().__init__(f"{error['data']}: {error['message']}")
        self.code = error["data"]


@dataclass
class Output:
    text: str
    error: str | None
    images: list
    summary: str
    detail: dict


class Client:
    """One connection, and so one run. Set `answer` to a function from a card to an answer to act as a terminal."""

    def __init__(self, door):
        self._stack = contextlib.ExitStack()
        socket = connect(
            f"ws://127.0.0.1:{door.port}",
            additional_headers={"Authorization": f"Bearer {door.token}"},
            max_size=None,
            proxy=None,
            compression=None,
        )
        self.socket = self._stack.enter_context(socket)
        self.notices, self.cards, self.answer, self._ids = [], [], None, itertools.count(1)

    def request(self, method, /, **params):
        request = next(self._ids)
        self.socket.send(json.dumps({"jsonrpc": "2.0", "id": request, "method": method, "params": params}))
        while (message := self.receive()).get("id") != request or "method" in message:
            pass
        if "error" in message:
            raise Refused(message["error"])
        return message["result"]

    def receive(self, timeout=90):
        message = json.loads(self.socket.recv(timeout))
        if message.get("method") == "waiting.ask":
            self.cards.append(card := message["params"]["ask"])
            reply = {"id": message["params"]["id"], "answer": self.answer(card)}
            self.socket.send(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": reply}))
        elif "method" in message:
            self.notices.append(message)
        return message

    def attempt(self, tool, /, **arguments):
        return Output(**self.request("tools.call", name=tool, arguments=arguments, interactive=bool(self.answer)))

    def call(self, tool, /, **arguments):
        """The text of a call that must succeed."""
        output = self.attempt(tool, **arguments)
        assert not output.error, output.text
        return output.text

    def go(self, url):
        return self.call("app_tabs", action="go", url=url)

    def close(self):
        self._stack.close()
