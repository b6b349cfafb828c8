"""Against real servers: `TABHAND_LIVE="API,URL,MODEL[,KEY_VARIABLE] ..." pytest -m live tests/providers`.

The overflow test sends twice the model's window, so it runs only where that is at most `SMALL` tokens.
"""

import os
from dataclasses import replace

import pytest
import trio

from rig.provider import PIXEL
from tabhand_core.failure import Failure
from tabhand_core.model import ModelMessage, Request, ToolCall, ToolMessage, UserMessage
from tabhand_core.protocol.models import ModelDraft
from tabhand_core.protocol.tools import ToolSpec
from tabhand_host.providers import setup
from tabhand_host.providers.endpoint import Endpoint, clean_url
from tabhand_host.providers.http import Http
from tabhand_host.providers.remote import RemoteModel

pytestmark = [pytest.mark.live, pytest.mark.timeout(600)]

SMALL = 32_768
WEATHER = ToolSpec(
    name="get_weather",
    description="The weather in a city.",
    parameters={"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
)
QUESTION = UserMessage("What is the weather in Paris?")
LONG = Request("", [UserMessage("Write a long story about a fox, in five paragraphs.")], effort="off")


class Live:
    def __init__(self, http, api, url, model, key_variable=None):
        self.http, self.deltas = http, []
        self.endpoint = Endpoint(api, clean_url(api, url), os.environ[key_variable] if key_variable else "")
        # Ollama runs with the window that it is asked for.
        self.draft = ModelDraft(name="live", api=api, url=url, model=model, context=2048 if api == "ollama" else None)

    async def open(self, **changes):
        connection = await setup.settle(self.http, self.draft, self.endpoint)
        return RemoteModel(self.http, connection.model_copy(update=changes), self.endpoint)

    async def complete(self, request, **changes):
        return await (await self.open(**changes)).complete(request, self.deltas.append)


@pytest.fixture(params=os.environ.get("TABHAND_LIVE", "").split() or [""], ids=lambda named: named.split(",")[0])
def server(request):
    assert request.param, "Name a server in TABHAND_LIVE."
    return request.param.split(",")


@pytest.fixture
async def live(server):
    async with Http() as http:
        yield Live(http, *server)


def test_a_run_in_the_browser_completes_with_all_the_real_tools_on_offer(server, browser, site):
    """Needs a window of 8,192 tokens. The answer is not judged: a tiny model often gets it wrong."""
    live, user = Live(None, *server), browser.user
    where = ["--api", live.draft.api, "--url", live.draft.url, "--model", live.draft.model, "--context", 8192]
    user.cli("model", "add", "live", *where, "--key-stdin", stdin=live.endpoint.key)
    user.cli("model", "use", "live")
    url = site.page("<h1>Garden</h1><p>The wait for a plot is 14 months.</p>")
    done = user.cli("ask", "How long is the wait for a plot?", "--url", url, timeout=500)
    assert done.stdout.strip() and ": fault:" not in done.stderr


async def test_the_model_is_listed(live):
    offered = await setup.list_offered(live.http, live.endpoint)
    assert live.draft.model in [model.id.removesuffix(":latest") for model in offered]


async def test_a_tool_call_makes_the_round_trip(live):
    request = Request("Use the tool, then answer in five words.", [QUESTION], [WEATHER], "low", cache_key="live")
    first = await live.complete(request)
    (call,) = first.message.calls
    assert (call.name, call.arguments) == ("get_weather", {"city": "Paris"})
    live.deltas.clear()
    second = await live.complete(replace(request, messages=[QUESTION, first.message, ToolMessage(call, "Snow, 17 C")]))
    assert "17" in second.message.text or "snow" in second.message.text.lower()
    assert "".join(delta.text for delta in live.deltas if delta.kind == "text") == second.message.text
    assert second.usage.input > first.usage.input > 0 and second.usage.output > 0


async def test_another_models_history_is_accepted_with_bad_arguments_and_an_image(live):
    call = ToolCall(id="functions.weather:0|" * 5, name="get weather", malformed="{city")
    history = [QUESTION, ModelMessage("Let me look.", "Hmm.", [call]), ToolMessage(call, "Not JSON.", [PIXEL], True)]
    completion = await live.complete(Request("", history, [WEATHER], "off", max_reply=16), images=True)
    assert completion.usage.output > 0


async def test_the_reply_budget_cuts_an_answer_off(live):
    assert (await live.complete(replace(LONG, max_reply=16))).cut_off


async def test_a_cancelled_answer_leaves_the_server_free(live):
    with trio.CancelScope() as scope:
        await (await live.open()).complete(LONG, lambda delta: scope.cancel())
    assert scope.cancelled_caught
    assert (await live.complete(Request("", [UserMessage("Say only: hello")], effort="off"))).message.text


async def test_a_prompt_past_the_window_is_an_overflow_and_is_never_cut(live):
    window = (await live.open()).abilities.window
    if window > SMALL:
        pytest.skip("Overflowing this window would cost too much.")
    # A token for each character, so that only the server can tell. Older messages are what Ollama would drop.
    long, answer = UserMessage("7 " * window), ModelMessage("Yes.")
    for messages in ([long], [long, answer, UserMessage("And?")]):
        with pytest.raises(Failure) as caught:
            await live.complete(Request("", messages))
        assert caught.value.code == "overflow"
