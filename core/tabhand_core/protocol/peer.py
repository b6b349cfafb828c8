"""JSON-RPC 2.0 in both directions, over any transport."""

import itertools
import logging
import traceback
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

import trio
from pydantic import ValidationError

from tabhand_core.failure import Failure
from tabhand_core.protocol.base import Method, Notice, P, R, Role
from tabhand_core.protocol.connection import ABANDON, Abandon
from tabhand_core.tools.pipeline import describe_invalid

Json = dict[str, Any]
_STANDARD_CODES = {"bad_message": -32600, "unknown_method": -32601, "bad_params": -32602, "fault": -32603}
_APPLICATION_ERROR = -32000
log = logging.getLogger(__name__)


@dataclass
class Router:
    """What this side answers. Each handler is given the params and the peer that sent them."""

    methods: dict[str, tuple[Method[Any, Any], Callable[[Any, "Peer"], Awaitable[Any]]]] = field(default_factory=dict)
    notices: dict[str, tuple[Notice[Any], Callable[[Any, "Peer"], None]]] = field(default_factory=dict)

    def handle(self, method: Method[P, R], handler: Callable[[P, "Peer"], Awaitable[R]]) -> None:
        """The handler runs as its own task, which is cancelled if the caller gives up or goes away."""
        self.methods[method.name] = method, handler

    def listen(self, notice: Notice[P], listener: Callable[[P, "Peer"], None]) -> None:
        """Listeners run at once, in the order that the notices came. A notice has one."""
        self.notices[notice.name] = notice, listener


class Peer:
    """The other end of one connection. `send` queues a message and must not block."""

    def __init__(self, role: Role, router: Router, send: Callable[[Json], None], nursery: trio.Nursery) -> None:
        self.role = role
        self.closed = trio.Event()
        self._router, self._send, self._nursery = router, send, nursery
        self._ids = itertools.count(1)
        self._awaited: dict[int, trio.MemorySendChannel[Json]] = {}
        self._serving: dict[int | str, trio.CancelScope] = {}

    async def call(self, method: Method[P, R], params: P) -> R:
        """Raises the other side's `Failure`, or `disconnected`."""
        await trio.lowlevel.checkpoint_if_cancelled()
        request = next(self._ids)
        self._awaited[request], answers = trio.open_memory_channel[Json](1)
        try:
            if self.closed.is_set():
                raise trio.EndOfChannel
            self._post(id=request, method=method.name, params=params.model_dump(mode="json"))
            answer = await answers.receive()
        except trio.EndOfChannel:
            unknown = "The connection closed before the answer came. It may have been done: look before trying again."
            raise Failure("disconnected", unknown) from None
        except trio.Cancelled:
            self.notify(ABANDON, Abandon(id=request))
            raise
        finally:
            self._awaited.pop(request, None)
        if isinstance(error := answer.get("error"), dict):
            raise Failure(str(error.get("data", "fault")), str(error.get("message")))
        return method.result.model_validate(answer.get("result") or {})

    def notify(self, notice: Notice[P], params: P) -> None:
        self._post(method=notice.name, params=params.model_dump(mode="json"))

    def receive(self, message: object) -> None:
        request = message.get("id") if isinstance(message, dict) else None
        if not isinstance(message, dict) or not isinstance(request, int | str | None):
            self.refuse(None, Failure("bad_message", "A message must be a JSON-RPC 2.0 object."))
        elif "method" not in message:
            if isinstance(request, int) and (waiter := self._awaited.pop(request, None)):
                waiter.send_nowait(message)
        elif request is None:
            self._hear(str(message["method"]), message.get("params", {}))
        else:
            self._serving[request] = scope = trio.CancelScope()
            self._nursery.start_soon(self._serve, scope, request, str(message["method"]), message.get("params", {}))

    def refuse(self, request: int | str | None, failure: Failure) -> None:
        number = _STANDARD_CODES.get(failure.code, _APPLICATION_ERROR)
        self._post(id=request, error={"code": number, "message": failure.message, "data": failure.code})

    def close(self) -> None:
        self.closed.set()
        for waiter in self._awaited.values():
            waiter.close()
        for scope in self._serving.values():
            scope.cancel()

    def _post(self, **message: Any) -> None:
        if not self.closed.is_set():
            self._send({"jsonrpc": "2.0", **message})

    def _admit(self, kind: Method[P, Any] | Notice[P], params: object) -> P:
        if self.role not in kind.callers:
            raise Failure("forbidden", f"This connection may not call {kind.name}.")
        try:
            return kind.params.model_validate(params)
        except ValidationError as error:
            raise Failure("bad_params", f"{kind.name}: {describe_invalid(error)}.") from None

    def _hear(self, name: str, params: object) -> None:
        try:
            if name == ABANDON.name:
                if scope := self._serving.get(self._admit(ABANDON, params).id):
                    scope.cancel()
            elif name in self._router.notices:
                notice, listener = self._router.notices[name]
                listener(self._admit(notice, params), self)
        except Exception as error:
            log.warning("Dropped the notice %s: %s", name, _as_failure(error, name).code)

    async def _serve(self, scope: trio.CancelScope, request: int | str, name: str, params: object) -> None:
        try:
            with scope:
                if name not in self._router.methods:
                    raise Failure("unknown_method", f"There is no method {name[:80]!r}. Update Tabhand on both sides.")
                method, handler = self._router.methods[name]
                result = await handler(self._admit(method, params), self)
                self._post(id=request, result=result.model_dump(mode="json"))
        except Exception as error:
            self.refuse(request, _as_failure(error, name))
        finally:
            self._serving.pop(request, None)


def _as_failure(error: Exception, method: str) -> Failure:
    if isinstance(error, Failure):
        return error
    log.error("%s in %s\n%s", type(error).__name__, method, "".join(traceback.format_tb(error.__traceback__)))
    return Failure("fault", f"Tabhand broke in {method} ({type(error).__name__}). Its log has the details.")
