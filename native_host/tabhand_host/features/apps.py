"""App pages: those of MCP servers, and those that the model writes."""

from tabhand_core.protocol import apps as wire
from tabhand_host.apps.calls import Calls
from tabhand_host.apps.follow_ups import FollowUps
from tabhand_host.apps.launcher import Launcher
from tabhand_host.apps.page_tools import PageTools
from tabhand_host.apps.panels import Panels
from tabhand_host.apps.partial_input import PartialInput
from tabhand_host.apps.requests import Requests
from tabhand_host.apps.runtime import Runtime
from tabhand_host.chat.hooks import ChatHooks
from tabhand_host.host import Host


def attach(host: Host) -> None:
    runtime, panels, router = host.service(Runtime), host.service(Panels), host.router
    requests, launcher, partial_input = Requests(host), Launcher(host), PartialInput(host)
    host.service(PageTools)
    runtime.servers.watch(host.service(Calls))
    host.store_watchers.append(panels.refresh)
    host.nursery.start_soon(runtime.serve)

    hooks = host.service(ChatHooks)
    hooks.offering.append(partial_input.on_offer)
    hooks.streaming.append(partial_input.on_delta)
    hooks.saved += [partial_input.on_saved, launcher.on_saved]
    hooks.deleted.append(lambda session: runtime.manager.forget(lambda key: key.session == session))

    router.handle(wire.WATCH_APPS, panels.watch)
    router.listen(wire.SET_ANCHORS, panels.set_anchors)
    router.handle(wire.ACT_ON_APP, panels.act)
    router.handle(wire.ANSWER_FOLLOW_UP, host.service(FollowUps).answer)
    router.handle(wire.LIST_APPS, launcher.listing)
    router.handle(wire.LAUNCH_APP, launcher.launch)
    router.handle(wire.GREET_APP, requests.greet)
    router.listen(wire.REPORT_APP, requests.report)
    router.handle(wire.APP_REQUEST, requests.answer)
    router.listen(wire.OFFSCREEN_READY, runtime.offscreen.on_ready)
