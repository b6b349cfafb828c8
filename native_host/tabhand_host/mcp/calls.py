"""A tool call on its way to a server, with the user at hand for the server's questions and for signing in."""

from typing import TYPE_CHECKING

import trio

from tabhand_core.apps.ports import Json
from tabhand_core.failure import Failure
from tabhand_core.protocol.approvals import Question
from tabhand_core.servers.elicitation import User
from tabhand_core.tools.pipeline import SILENCE_SECONDS
from tabhand_core.tools.tool import Call
from tabhand_host.mcp.faults import OpenUrl, ServerRefusal, SignInNeeded
from tabhand_host.mcp.supervised import Supervised

if TYPE_CHECKING:
    from tabhand_host.mcp.connection import Connection

SIGN_IN = "Sign in"


async def call_server(server: Supervised, tool: str, arguments: Json, call: Call, open_url: OpenUrl) -> Json:
    """Gives the `CallToolResult`. The server's refusal is one too, so that its words count as its own."""
    asking: list[trio.CancelScope] = []

    async def send(connection: "Connection") -> Json:
        try:
            return await connection.call(tool, arguments, call.progress)
        except ServerRefusal as refusal:
            return {"content": [{"type": "text", "text": refusal.said}], "isError": True}
        except Failure as failure:
            if failure.code != "server_gone":
                raise
            advice = "The call may or may not have happened: check before trying again."
            raise Failure("outcome_unknown", f"The server {server.server.name} stopped. {advice}") from None

    async def sign_in(needed: SignInNeeded) -> None:
        question = Question(text=f"The server {server.server.name} needs you to sign in.", options=[SIGN_IN, "Not now"])
        if await call.ask(question) != SIGN_IN:
            raise needed
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(_keep_waiting, call)
                await needed.sign_in(open_url)
                nursery.cancel_scope.cancel()
        except* Failure as group:
            raise Failure.first_in(group) from None

    async def ask(question: Question) -> str | None:
        # An older server asks outside the call, so its question has to be withdrawn when the call ends.
        asking.append(scope := trio.CancelScope())
        with scope:
            return await call.ask(question)
        return None

    try:
        return await server.use(send, User(ask, open_url), sign_in)
    finally:
        for scope in asking:
            scope.cancel()


async def _keep_waiting(call: Call) -> None:
    while True:
        call.progress("Waiting for you to sign in")
        await trio.sleep(SILENCE_SECONDS / 2)
