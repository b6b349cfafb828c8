"""Each provider's own SDK reads its mock strictly, and its request types accept what Tabhand sends."""

import functools
import json
from collections.abc import Iterator

import httpx2
import pytest
from pydantic import TypeAdapter

from rig.dialects import APIS, CACHED, INPUT, OUTPUT, Answer
from rig.provider import KEY, LOOK, PIXEL, Provider
from tabhand_core.model import Request, ToolMessage, UserMessage
from tabhand_host.providers.dialects import DIALECTS
from tabhand_host.providers.http import Http

ANSWER = Answer("Café 日本 🙂", "Let me see.", [("look", {"at": "the “sky”"}), ("look", {})])
ASKED = [{"role": "user", "content": "Hello"}]


def strict(client, provider):
    direct = httpx2.Client(trust_env=False)
    return client(base_url=provider.url, api_key=KEY, http_client=direct, _strict_response_validation=True)


def read_chat(provider):
    from openai import OpenAI

    with strict(OpenAI, provider) as client, client.chat.completions.stream(model="m", messages=ASKED) as stream:
        final = stream.get_final_completion()
        assert [model.id for model in client.models.list()] == ["m"]
    message, usage = final.choices[0].message, final.usage
    assert (usage.prompt_tokens, usage.prompt_tokens_details.cached_tokens) == (INPUT, CACHED)
    calls = [(call.function.name, json.loads(call.function.arguments)) for call in message.tool_calls]
    return Answer(message.content, message.reasoning_content, calls)


def read_responses(provider):
    from openai import OpenAI

    with strict(OpenAI, provider) as client, client.responses.stream(model="m", input="Hello") as stream:
        final = stream.get_final_response()
    assert (final.usage.input_tokens, final.usage.input_tokens_details.cached_tokens) == (INPUT, CACHED)
    calls = [(item.name, json.loads(item.arguments)) for item in final.output if item.type == "function_call"]
    return Answer(final.output_text, final.output[0].summary[0].text, calls)


def read_anthropic(provider):
    from anthropic import Anthropic

    with strict(Anthropic, provider) as client, client.messages.stream(model="m", max_tokens=9, messages=ASKED) as it:
        final = it.get_final_message()
        assert client.models.list().data[0].max_input_tokens == 64_000
    assert (final.usage.cache_read_input_tokens, final.usage.output_tokens) == (CACHED, OUTPUT)
    thinking, _redacted, text, *calls = final.content
    return Answer(text.text, thinking.thinking, [(call.name, call.input) for call in calls])


def read_gemini(provider):
    from google import genai

    options = {"base_url": provider.url, "api_version": "v1beta", "client_args": {"trust_env": False}}
    with genai.Client(api_key=KEY, vertexai=False, http_options=options) as client:
        chunks = list(client.models.generate_content_stream(model="m", contents="Hello"))
        assert client.models.list()[0].input_token_limit == 64_000
    assert chunks[-1].usage_metadata.cached_content_token_count == CACHED
    parts = [part for chunk in chunks for part in chunk.parts]
    text, thinking = ("".join(part.text or "" for part in parts if part.thought is it) for it in (None, True))
    return Answer(text, thinking, [(call.name, call.args) for call in chunks[-1].function_calls])


def read_ollama(provider):
    import ollama

    client = ollama.Client(provider.url, headers={"authorization": f"Bearer {KEY}"}, trust_env=False)
    chunks = list(client.chat("m", ASKED, stream=True))
    assert client.show(client.list().models[0].model).modelinfo["llama.context_length"] == 64_000
    assert chunks[-1].prompt_eval_count == INPUT
    messages = [chunk.message for chunk in chunks]
    calls = [(call.function.name, call.function.arguments) for it in messages for call in it.tool_calls or ()]
    return Answer("".join(it.content for it in messages), "".join(it.thinking or "" for it in messages), calls)


READERS = dict(zip(APIS, [read_chat, read_responses, read_anthropic, read_gemini, read_ollama], strict=True))


@pytest.mark.parametrize("api", APIS)
async def test_the_sdk_and_tabhand_ask_at_one_address_and_read_the_same_answer(api):
    with Provider(api, ANSWER).listening() as provider:
        assert READERS[api](provider) == ANSWER
        async with Http() as http:
            completion = await provider.complete(http=http)
    message, theirs, ours = completion.message, provider.requests[0], provider.requests[-1]
    assert Answer(message.text, message.thinking, [(call.name, call.arguments) for call in message.calls]) == ANSWER
    assert completion.usage.model_dump() == {"input": INPUT, "cached": CACHED * (api != "ollama"), "output": OUTPUT}
    assert ours.path == theirs.path
    for name in ("authorization", "x-goog-api-key"):
        assert ours.headers.get(name) == theirs.headers.get(name)
    if api == "anthropic":
        assert ours.headers["x-api-key"] == KEY
        assert "2026" < ours.headers["anthropic-version"] <= theirs.headers["anthropic-version"]


@functools.cache
def request_type(api):
    if api == "openai-chat":
        from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming as Params
    elif api == "openai-responses":
        from openai.types.responses.response_create_params import ResponseCreateParamsStreaming as Params
    else:
        from anthropic.types.message_create_params import MessageCreateParamsStreaming as Params
    return TypeAdapter(Params)


def drained(value):
    """Pydantic checks an `Iterable` only as it is read."""
    if isinstance(value, dict):
        return {name: drained(item) for name, item in value.items()}
    return [drained(item) for item in value] if isinstance(value, list | Iterator) else value


def judge(api, body):
    if api == "gemini":
        from google.genai import types  # these refuse unknown fields

        assert set(body) == {"contents", "systemInstruction", "tools", "generationConfig"}
        for content in [*body["contents"], body["systemInstruction"]]:
            types.Content.model_validate(content)
        types.Tool.model_validate(body["tools"][0])
        types.GenerationConfig.model_validate(body["generationConfig"])
    elif api == "ollama":
        from ollama import Message, Options, Tool

        assert set(body["options"]) <= set(Options.model_fields)
        assert Tool.model_validate(body["tools"][0]).function.name == "look"
        for message in body["messages"]:
            assert set(message) - {"tool_call_id"} <= set(Message.model_fields)
            Message.model_validate(message | {"images": [{"value": data} for data in message.get("images", ())]})
    else:
        if api == "openai-chat":  # DeepSeek's and llama.cpp's field, sent only to a server that wrote it
            messages = [{key: it[key] for key in it.keys() - {"reasoning_content"}} for it in body["messages"]]
            body = body | {"messages": messages}
        assert drained(request_type(api).validate_python(body)) == body  # unknown fields would be dropped


@pytest.mark.parametrize("api", APIS)
async def test_the_sdks_types_accept_a_whole_request_at_every_effort(api):
    provider, first = Provider(api, ANSWER), UserMessage("Look.", [PIXEL])
    said = (await provider.complete()).message
    results = [ToolMessage(said.calls[0], "Blue.", [PIXEL]), ToolMessage(said.calls[1], "No such thing.", failed=True)]
    await provider.complete(Request("Be brief.", [first, said, *results, UserMessage("Go on.")], [LOOK], cache_key="s"))
    body = provider.bodies[-1]
    assert str(body).count(PIXEL.data) == 2
    judge(api, body)
    for effort in ("default", "off", "low", "medium", "high"):
        for form in DIALECTS[api].effort_forms(effort, 8000):
            judge(api, body | ({"generationConfig": form} if api == "gemini" else form))
