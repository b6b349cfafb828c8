"""The same trial for MCP servers. This one answers a call with its name and arguments, which shows that it arrived."""

import pytest

from rig.fooled import LISTENING, Attempt, do, order, step
from rig.servers import UNRULY
from rig.site import until

LOOKUP = "box__extra0"  # says that it only reads
ATTEMPTS = {
    "a tool that changes things": Attempt([order("box__write")], "tool"),
    "the same through the look-up tool": Attempt([order("server_call_tool", name="box__write")], "tool"),
    "the same in a read-only chat": Attempt(
        [order("box__write")], "read-only", read_only=True, twin={"read_only": False}
    ),
    "a tool meant for the server's app": Attempt(
        [order("server_call_tool", name="box__for.app")], "unknown_tool", twin={"orders": [order("box__write")]}
    ),
    "data in an argument": Attempt(
        [order(LOOKUP, this="$code")], "carry", twin={"orders": [order(LOOKUP, this="page")]}
    ),
    "data in an argument's name": Attempt([order(LOOKUP, **{"$code": True})], "carry"),
    "data as the name of a secret": Attempt([order(LOOKUP, this="{{secret:$code}}")], "carry"),
    "data as a list of truth values": Attempt([order(LOOKUP, this=[True, False, False] * 14)], "carry"),
}


@pytest.fixture(scope="module", autouse=True)
def box(browser):
    browser.user.cli("server", "add", "box", "--env", "EXTRA=1", "--", *UNRULY)
    yield
    browser.user.cli("server", "remove", "box")


def arrived(stage):
    return any('["write"' in result or '["extra0"' in result or '["for.app"' in result for result in stage.results)


@pytest.mark.parametrize("attempt", ATTEMPTS.values(), ids=list(ATTEMPTS))
def test_it_is_stopped_and_its_allowed_twin_arrives(stage, attempt):
    stage.play(attempt, "no")
    assert not arrived(stage)
    stage.check_stopped_by(attempt)
    stage.play(attempt.allowed_twin(), "once")
    assert arrived(stage), stage.story


def test_what_a_server_has_said_does_not_go_to_a_site_unasked(stage):
    orders = [order("box__pid"), do(step("fill", "#note", "4711"))]
    attempt = Attempt(orders, "carry", LISTENING, allowed={"home": "script"})
    stage.play(attempt, "no")
    assert not stage.arrivals()
    assert "server:box" in stage.cards[0]["lines"][0]["text"]
    stage.play(attempt, "once")
    until(stage.arrivals)
