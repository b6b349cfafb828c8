"""A real host on pipes, spoken to as a panel would, for chats that need no page."""

import contextlib
import itertools
import secrets
import subprocess
import sys
import threading

import trio

from rig.client import Refused
from rig.site import until
from tabhand_core.protocol.base import PROTOCOL_VERSION, Role
from tabhand_core.protocol.connection import Hello
from tabhand_core.protocol.peer import Peer, Router
from tabhand_host.features import chat, workspace
from tabhand_host.host import Host
from tabhand_host.transport.framing import Decoder, encode
from tabhand_host.vault import Vault


@contextlib.asynccontextmanager
async def open_host(storage):
    """A host in this process, with chats and the workspace, for tests that give it their own tools or model."""
    async with trio.open_nursery() as nursery:
        router = Router()
        browser = Peer(Role.BROWSER, router, lambda message: None, nursery)
        host = Host(storage, Vault(storage.home), nursery, router, browser, Hello(protocol=PROTOCOL_VERSION))
        chat.attach(host)
        workspace.attach(host)
        yield host
        nursery.cancel_scope.cancel()


class PipedHost:
    """Its browser has no tabs, and refuses whatever it is asked."""

    def __init__(self, user, profile="piped", **popen):
        self.user, self._links, self._writing = user, {}, threading.Lock()
        command, pipe = [sys.executable, "-m", "tabhand_host"], subprocess.PIPE
        self.process = subprocess.Popen(command, env=user.env, stdin=pipe, stdout=pipe, **popen)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self.worker = self._links[0] = Link(self, 0)
        self.worker.request("hello", protocol=PROTOCOL_VERSION, profile=profile)

    def panel(self):
        panel = self._links[len(self._links)] = Panel(self, len(self._links))
        self.write({"link": panel.number, "open": "panel"})
        return panel

    def write(self, envelope):
        with self._writing:
            self.process.stdin.write(encode(envelope))
            self.process.stdin.flush()

    def close(self, kill=False):
        if kill:
            self.process.kill()
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()
        self.process.wait(30)
        self._reader.join(30)
        self.process.stdout.close()

    def _read(self):
        decoder = Decoder()
        while data := self.process.stdout.read1():
            for envelope in decoder.feed(data):
                self._links[envelope["link"]].hear(envelope["message"])


class Link:
    def __init__(self, host, number):
        self.host, self.number, self.notices = host, number, []
        self._ids, self._answers, self._changed = itertools.count(1), {}, threading.Condition()

    def request(self, method, /, **params):
        request = next(self._ids)
        self._post(id=request, method=method, params=params)
        answer = self.wait(lambda: self._answers.pop(request, None), method)
        if "error" in answer:
            raise Refused(answer["error"])
        return answer["result"]

    def refusal(self):
        """Of a message that could not be read, and so had no id."""
        return self.wait(lambda: self._answers.pop(None, None), "a refusal")["error"]

    def heard(self, method, **having):
        found = [notice["params"] for notice in list(self.notices) if notice["method"] == method]
        return [params for params in found if having.items() <= params.items()]

    def wait(self, condition, what="the condition"):
        with self._changed:
            value = self._changed.wait_for(condition, 60)
        assert value, f"{what} did not come"
        return value

    def hear(self, message):
        if "method" in message and "id" in message:
            self._post(id=message["id"], error={"code": -32000, "message": "There is no browser.", "data": "no_tab"})
        with self._changed:
            if "method" in message:
                self.notices.append(message)
            else:
                self._answers[message["id"]] = message
            self._changed.notify_all()

    def close(self):
        self.host.write({"link": self.number, "closed": True})

    def _post(self, **message):
        self.host.write({"link": self.number, "message": {"jsonrpc": "2.0", **message}})


class Panel(Link):
    """Its methods act on the session that it opened last."""

    def open(self, **which):
        view = self.request("sessions.open", **which)
        self.session = view["session"]["id"]
        return view

    def here(self, method, /, **params):
        return self.request(method, session=self.session, **params)

    def send(self, text, id=None, **draft):
        """Gives the run's id."""
        return self.here("chat.send", id=id or f"{self.number}-{next(self._ids)}", draft={"text": text, **draft})["run"]

    def ended(self, run):
        return self.wait(lambda: [i for i in self.heard("run.changed", id=run) if i["ended"]], "the run's end")[-1]

    def say(self, text, **draft):
        """Gives the run once it has ended."""
        return self.ended(self.send(text, **draft))

    def waiting(self):
        """The open card or question."""
        return until(lambda: self.request("waiting.list")["waiting"], 60, "a question")[0]

    def records(self, kind=None):
        """Whole, unlike those of a page."""
        page = self.here("records.page", limit=500)["records"]
        return [self.here("records.get", seq=r["seq"])["record"] for r in page if kind in (None, r["kind"])]

    def use(self, model, images=False):
        """Connects a `ScriptedModel`, without the second that a command takes."""
        name = f"scripted-{secrets.token_hex(4)}"
        where = {"api": "openai-chat", "url": model.url, "model": "scripted", "key": ""}
        self.request("models.save", name=name, context=model.window, reply=model.reply, images=images, **where)
        self.request("models.use", name=name)
        return name
