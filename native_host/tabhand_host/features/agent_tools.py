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
    stopped: trio.Event = field(default_factory=trio.Event)
    reason: str = ""

    def stop(self, reason: str) -> None:
        self.reason = reason
        self.stopped.set()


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
        owner = None if call.shared else peer
        agent = self._agent(owner)
        async with agent.turn:
            if agent.stopped.is_set():
                output = ToolOutput(text=f"stopped: {agent.reason} Do not go on unless they ask.", error="stopped")
            else:
                output = await self._perform(agent.job, call, peer)
            if output.error == "stopped" and self._agents.get(owner) is agent and agent.stopped.is_set():
                del self._agents[owner]  # it has been told, so a further call is a new run
            return output

    async def _perform(self, job: Job, call: AgentCall, peer: Peer) -> ToolOutput:
        terminal = peer if call.interactive else None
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
            name = f"agent-{secrets.token_hex(6)}"
            ask = self.host.service(Waitlist).asker(name, name, patient=False)
            job = Job(name, name, "Tabhand", self.host.storage.home.session_folder(name), ask, outside=True)
            self._agents[owner] = agent = Agent(job)
            job.stop = agent.stop
            self.host.nursery.start_soon(self._keep, agent)
            self.host.nursery.start_soon(self._end_with, owner, agent)
        return self._agents[owner]

    async def _keep(self, agent: Agent) -> None:
        async with open_job(agent.job):
            await agent.stopped.wait()
            agent.job.cleanup.callback(self.host.storage.clear_shelves, agent.job.session)

    async def _end_with(self, owner: Peer | None, agent: Agent) -> None:
        await (owner or self.host.browser).closed.wait()
        self._agents.pop(owner, None)
        agent.stopped.set()


def attach(host: Host) -> None:
    agents = OutsideAgents(host)
    host.router.handle(LIST_TOOLS, agents.list)
    host.router.handle(CALL_TOOL, agents.call)
