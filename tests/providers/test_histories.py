"""A chat that any models wrote, as each dialect sends it."""

import json
import re
from itertools import pairwise

import pytest
import trio
from hypothesis import given, settings
from hypothesis import strategies as st

from rig.dialects import APIS, SIGNATURE, Answer, chunk
from rig.provider import LOOK, PIXEL, Provider
from tabhand_core.model import ModelMessage, Replay, Request, ToolCall, ToolMessage, UserMessage

every_api = pytest.mark.parametrize("api", APIS)
THOUGHT = "A private thought"
ANSWER = Answer("Looking.", THOUGHT, [("look", {"at": "sky"})])


def after(said, **options):
    return Request("Be brief.", [UserMessage("Go."), said, *(ToolMessage(it, "Done.") for it in said.calls)], **options)


@every_api
async def test_reasoning_goes_back_only_to_the_model_that_wrote_it(api):
    provider = Provider(api, ANSWER)
    said = (await provider.complete()).message
    stored = ModelMessage(
        said.text, said.thinking, said.calls, Replay.model_validate_json(said.replay.model_dump_json())
    )
    await provider.complete(after(stored))
    assert (THOUGHT if api in ("openai-chat", "ollama") else SIGNATURE) in str(provider.bodies[-1])
    readers = [Provider(other) for other in APIS if other != api] + [Provider(api, root="http://localhost:1")]
    for reader in readers:
        await reader.complete(after(stored))
    if api != "gemini":  # whose mock has one model's path
        await provider.complete(after(stored), model="another")
        readers.append(provider)
    for sent in (str(reader.bodies[-1]) for reader in readers):
        assert THOUGHT not in sent and SIGNATURE not in sent
        assert "Looking." in sent and "sky" in sent and "Done." in sent


async def test_anthropics_blocks_go_back_unchanged_and_in_order():
    provider = Provider("anthropic", ANSWER)
    await provider.complete(after((await provider.complete()).message))
    assert provider.bodies[1]["messages"][1]["content"] == [
        {"type": "thinking", "thinking": THOUGHT, "signature": SIGNATURE},
        {"type": "redacted_thinking", "data": "cmVkYWN0ZWQ="},
        {"type": "text", "text": "Looking."},
        {"type": "tool_use", "id": "call_0", "name": "look", "input": {"at": "sky"}},
    ]


@pytest.mark.parametrize("name", ["reasoning_content", "reasoning", "reasoning_text"])
async def test_chat_reasoning_goes_back_under_its_own_name_with_its_signatures(name):
    extra = {"google": {"thought_signature": SIGNATURE}}
    call = {"index": 0, "id": "a", "function": {"name": "look"}, "extra_content": extra}
    detail = {"type": "reasoning.text", "index": 0}
    events = [
        chunk(**{name: "Hm"}, reasoning_details=[detail | {"text": "Hm"}]),
        chunk(**{name: "m."}, reasoning_details=[detail | {"text": "m.", "signature": "s"}]),
        chunk("tool_calls", tool_calls=[call]),
    ]
    provider = Provider("openai-chat", events)
    await provider.complete(after((await provider.complete()).message))
    sent = provider.bodies[1]["messages"][2]
    assert sent[name] == "Hmm." and sent["tool_calls"][0]["extra_content"] == extra
    assert sent["reasoning_details"] == [detail | {"text": "Hmm.", "signature": "s"}]


@every_api
async def test_arguments_that_were_not_json_go_back_as_an_empty_object(api):
    said = (await Provider("openai-chat", Answer(calls=[("look", "{oops")])).complete()).message
    await (provider := Provider(api)).complete(after(said))
    sent = json.dumps(provider.bodies[0])
    assert "oops" not in sent and re.search(r'"(arguments|input|args)": "?\{\}', sent)


async def test_a_tool_whose_name_no_provider_takes_is_called_by_its_own():
    odd, provider = LOOK.model_copy(update={"name": "météo.server/" + "x" * 70}), Provider("openai-chat")
    await provider.complete(request := Request("", [UserMessage("Go.")], [odd]))
    name = provider.bodies[0]["tools"][0]["function"]["name"]
    assert re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name)
    provider.script(Answer(calls=[(name, {})]))
    assert (await provider.complete(request)).message.calls[0].name == odd.name


@pytest.mark.parametrize(
    ("given_schema", "properties"),
    [
        ({}, {}),
        ({"properties": None, "anyOf": [True, {"$ref": "#/none"}], "not": {}}, {}),
        ({"properties": {"type": {"type": ["array", "null"]}}}, {"type": {"type": ["array", "null"], "items": {}}}),
        (
            {
                "oneOf": [{"properties": {"do": {"const": 1}, "a": {}}}, {"$ref": "#/$defs/B"}],
                "$defs": {"B": {"properties": {"do": {"const": 2}, "a": {}, "b": {}}}},
            },
            {"do": {"anyOf": [{"const": 1}, {"const": 2}]}, "a": {}, "b": {}},
        ),
    ],
)
async def test_a_schema_that_providers_refuse_is_sent_as_a_plain_object(given_schema, properties):
    tool = LOOK.model_copy(update={"parameters": given_schema})
    await (provider := Provider("anthropic")).complete(Request("", [UserMessage("Go.")], [tool]))
    sent = provider.bodies[0]["tools"][0]["input_schema"]
    sent.pop("$defs", None)
    assert sent == {"type": "object", "properties": properties}


@every_api
async def test_a_model_without_sight_gets_a_note_for_each_image(api):
    await (provider := Provider(api)).complete(Request("", [UserMessage("Half \ud83d", [PIXEL])]), images=False)
    assert PIXEL.data not in str(provider.bodies) and "An image was left out" in str(provider.bodies)


async def test_caches_are_asked_for():
    request = after(ModelMessage("", calls=[ToolCall(id="a", name="look")]), cache_key="the chat's id")
    responses, anthropic = Provider("openai-responses"), Provider("anthropic")
    for provider in (responses, responses, anthropic):
        await provider.complete(request)
    assert responses.bodies[0]["prompt_cache_key"] == responses.bodies[1]["prompt_cache_key"]
    assert responses.bodies[0]["store"] is False
    body = anthropic.bodies[0]
    assert "cache_control" in body["system"][-1] and "cache_control" in body["messages"][-1]["content"][-1]
    assert str(body).count("cache_control") <= 4


texts = st.sampled_from(["", " \n", "Words."])
pictures = st.lists(st.just(PIXEL), max_size=1)
ids = st.sampled_from(["c0", "c1", "x" * 70, "functions.look:0", "a b"])
tool_calls = st.builds(ToolCall, id=ids, name=st.sampled_from(["look", "", "made up!"]), arguments=st.just({}))


@st.composite
def turns(draw):
    if draw(st.booleans()):
        return [UserMessage(draw(texts), draw(pictures))]
    calls = draw(st.lists(tool_calls, max_size=3, unique_by=lambda call: call.id))
    results = [ToolMessage(call, draw(texts), draw(pictures), draw(st.booleans())) for call in calls]
    return [ModelMessage(draw(texts), calls=calls), *results]


def steps_of(api, body):
    """The history as a flat list of (kind, id or text, tool's name)."""
    for message in body.get("messages") or body.get("input") or body["contents"]:
        role = {"model": "assistant"}.get(message.get("role"), message.get("role"))
        if role == "tool" or message.get("type") == "function_call_output":
            yield "result", message.get("tool_call_id") or message["call_id"], None
            assert api != "openai-chat" or isinstance(message["content"], str)
        elif message.get("type") == "function_call":
            yield "call", message["call_id"], message["name"]
        else:
            content = message.get("parts") or message["content"] or []
            for part in [{"text": content}] if isinstance(content, str) else content:
                if call := part.get("functionCall") or (part.get("type") == "tool_use" and part):
                    yield "call", call["id"], call["name"]
                elif result := part.get("functionResponse", {}).get("id") or part.get("tool_use_id"):
                    yield "result", result, None
                elif "text" in part:
                    yield role, part["text"], None
            yield from (("call", call["id"], call["function"]["name"]) for call in message.get("tool_calls", ()))


def sent_for(api, history):
    trio.run((provider := Provider(api)).complete, Request("", history))
    return provider.bodies[0]


@every_api
@settings(max_examples=30)
@given(history=st.lists(turns(), max_size=7))
def test_any_history_is_sent_in_a_form_that_strict_providers_accept(api, history):
    history = [*(message for turn in history for message in turn), UserMessage("Go on.")]
    body = sent_for(api, history)
    steps, waiting, seen = list(steps_of(api, body)), [], set()
    assert steps[0][0] == "user"
    for kind, value, name in steps:
        if kind == "call":
            assert re.fullmatch(r"[!-~]{1,40}" if api == "openai-chat" else r"[\w-]{1,64}", value) and value not in seen
            assert re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name)
            waiting.append(value)
            seen.add(value)
        elif kind == "result":
            assert waiting.pop(0) == value
        else:
            assert value.strip() and not waiting
    assert len(seen) == sum(isinstance(message, ToolMessage) for message in history)
    assert str(body).count(PIXEL.data) == sum(len(getattr(message, "images", ())) for message in history)
    if api in ("openai-chat", "anthropic"):
        assert all(a["role"] != b["role"] or a["role"] == "tool" for a, b in pairwise(body["messages"]))
    # The prefix cache needs the next request to begin with this one.
    call = ToolCall(id="c0", name="look")
    longer = sent_for(api, [*history, ModelMessage("", calls=[call]), ToolMessage(call, "More.")])
    assert list(steps_of(api, longer))[: len(steps)] == steps
