"""Tools for outside agents: `tabhand call` and `tabhand mcp`."""

import secrets
from dataclasses import dataclass, field
from typing import Any

import trio

from tabhand_core.protocol.base import Nothing
from tabhand_core.protocol.peer import Peer
from tabhand_core.protocol.tools import CALL_TOOL, LIST_TOOLS, TOOL_PROGRESS, AgentCall, Progress, ToolOutput, ToolSpecs
from tabhand_core.tools.pipeline import open_job
from tabhand_core.tools.schema import spec_of
from tabhand_core.tools.tool import Job, Tool
from tabhand_host.features.waiting import Waitlist
from tabhand_host.host import Host


@dataclass
class Agent:
    job: Job
    turn: trio.Lock = field(default_factory=trio.Lock)  # calls share a tab, so they go one at a time


@dataclass
class OutsideAgents:
    host: Host
    _agents: dict[Peer | None, Agent] = field(default_factory=dict)  # all `tabhand call`s share the one under None

    def offered(self) -> dict[str, Tool[Any]]:
        tools = self.host.toolbox.tools()
        return {name: tool for name, tool in tools.items() if tool.audience == "all" and not tool.source}

    async def list(self, params: Nothing, peer: Peer) -> ToolSpecs:
        return ToolSpecs(tools=[spec_of(tool) for tool in self.offered().values()])

    async def call(self, call: AgentCall, peer: Peer) -> ToolOutput:
        agent = self._agent(None if call.shared else peer)
        async with agent.turn:
            job, terminal = agent.job, peer if call.interactive else None
            job.ask = self.host.service(Waitlist).asker(job.session, job.id, patient=False, terminal=terminal)
            return await self.host.toolbox.call(
                job,
                self.offered(),
                call.name,
                call.arguments,
                on_progress=lambda text: peer.notify(TOOL_PROGRESS, Progress(text=text)),
            )

    def _agent(self, owner: Peer | None) -> Agent:
        if owner not in self._agents:
            name, stopped = f"agent-{secrets.token_hex(6)}", trio.CancelScope()
            ask = self.host.service(Waitlist).asker(name, name, patient=False)
            folder = self.host.storage.home.session_folder(name)
            job = Job(name, name, "Tabhand", folder, ask, outside=True, stop=lambda reason: stopped.cancel())
            self._agents[owner] = Agent(job)
            self.host.nursery.start_soon(self._keep, owner, job, stopped)
        return self._agents[owner]

    async def _keep(self, owner: Peer | None, job: Job, stopped: trio.CancelScope) -> None:
        async with open_job(job):
            with stopped:
                await (owner or self.host.browser).closed.wait()
            del self._agents[owner]
            job.cleanup.callback(self.host.storage.clear_shelves, job.session)


def attach(host: Host) -> None:
    agents = OutsideAgents(host)
    host.router.handle(LIST_TOOLS, agents.list)
    host.router.handle(CALL_TOOL, agents.call)
