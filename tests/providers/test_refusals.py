"""What providers refuse, in their own wordings: how it is named, and what is tried next."""

import json
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import pairwise

import pytest

from rig.dialects import APIS, SIGNATURE, Answer, chunk, events_of
from rig.provider import HELLO, KEY, PIXEL, Provider, complaint, refusal
from tabhand_core.failure import Failure
from tabhand_core.model import ModelMessage, Request, ToolCall, ToolMessage, UserMessage
from tabhand_host.providers.endpoint import Endpoint
from tabhand_host.providers.errors import classify

ENDPOINT = Endpoint("openai-chat", "http://127.0.0.1:1/v1", KEY)
FINE = Answer("Fine.")
CALL = ToolCall(id="call_with_a_long_id", name="look")
HISTORY = [UserMessage("Look."), ModelMessage("", calls=[CALL]), ToolMessage(CALL, "Here.", [PIXEL])]
LLAMA_OVERFLOW = {
    "message": "request (4126 tokens) exceeds the available context size (2048 tokens), try increasing it",
    "type": "exceed_context_size_error",
    "n_ctx": 2048,
}


async def failure_of(provider, request=HELLO, **facts):
    with pytest.raises(Failure) as caught:
        await provider.complete(request, **facts)
    return caught.value


@pytest.mark.parametrize(
    ("status", "said", "window"),
    [
        (400, json.dumps({"error": LLAMA_OVERFLOW}), 2048),
        (500, "Context size has been exceeded.", None),
        (400, "the input length exceeds the context length", None),
        (400, "Your input exceeds the context window of this model.", None),
        (400, "This model's maximum context length is 8192 tokens. However, you requested 9000 tokens", 8192),
        (400, "prompt is too long: 213462 tokens > 200000 maximum", 200_000),
        (400, "input length and `max_tokens` exceed context limit: 198981 + 21333 > 200000", None),
        (400, "The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).", 1_048_575),
        (400, "This model's maximum prompt length is 131072 but the request contains 537812 tokens.", 131_072),
        (400, "Please reduce the length of the messages or completion.", None),
        (400, "The model is loaded with context length of only 4096 tokens, which is not enough.", 4096),
        (400, "Prompt contains 40000 tokens, too large for model with 32768 maximum context length", None),
        (413, "<html>Request Entity Too Large</html>", None),
    ],
)
def test_overflow_is_known_in_every_wording(status, said, window):
    for key in (KEY, "x", "context"):  # a placeholder key must not garble the wording
        rejection = classify(replace(ENDPOINT, key=key), status, said)
        assert (rejection.code, rejection.hints.window) == ("overflow", window)


@pytest.mark.parametrize(
    ("status", "said", "code"),
    [
        (429, "Request too large on tokens per min (TPM). Please reduce the length of the messages.", "rate_limit"),
        (413, "Request too large for model on tokens per minute (TPM): Limit 6000", "rate_limit"),
        (400, "Too many tokens, please wait before trying again.", "rate_limit"),
        (429, '{"error": {"code": "insufficient_quota"}}', "quota"),
        (400, "Your credit balance is too low to access the Anthropic API.", "quota"),
        (402, "Insufficient Balance", "quota"),
        (400, '[{"error": {"details": [{"reason": "API_KEY_INVALID"}]}}]', "bad_key"),
        (401, "", "bad_key"),
        (403, "Country not supported", "forbidden"),
        (404, '{"error": "model \'nope\' not found"}', "unknown_model"),
        (404, '{"error": {"type": "not_found_error", "message": "model: nope"}}', "unknown_model"),
        (400, "registry.ollama.ai/library/bare:latest does not support tools", "no_tools"),
        (400, '"auto" tool choice requires --enable-auto-tool-choice', "no_tools"),
        (404, "<html>Not Found</html>", "wrong_url"),
        (529, '{"error": {"type": "overloaded_error"}}', "provider_down"),
        (422, '{"detail": []}', "bad_request"),
    ],
)
def test_other_refusals_are_told_apart(status, said, code):
    assert classify(ENDPOINT, status, said).code == code


@pytest.mark.parametrize("status", [400, 401, 403, 429, 500])
async def test_a_key_that_the_server_repeats_is_never_shown(status, autojump_clock):
    said = f"{'x' * 285} {KEY} is odd"  # also where the quote is shortened
    assert KEY[:10] not in (await failure_of(Provider("openai-chat", complaint(said, status)))).message


@pytest.mark.parametrize("api", APIS)
async def test_a_passing_fault_is_retried_with_growing_waits_and_then_named(api, autojump_clock):
    provider = Provider(api, complaint("Try later", 503))
    failure = await failure_of(provider)
    waits = [after.at - before.at for before, after in pairwise(provider.requests)]
    assert len(waits) == 4 and all(0 < before < after for before, after in pairwise(waits))
    assert failure.code == "provider_down" and "Try later" in failure.message


async def test_a_job_under_way_outlasts_an_outage_of_minutes(autojump_clock):
    provider = Provider("anthropic", FINE, *[complaint("Try later", 503)] * 7, FINE, root="https://models.test")
    model = provider.model()
    for _ in range(2):
        await model.complete(HELLO, provider.deltas.append)
    assert provider.requests[-1].at - provider.requests[0].at > 150


@pytest.mark.parametrize(
    ("reply", "wait"),
    [
        (complaint("Slow down", 429, retry_after="37"), 37),
        (complaint("Slow down", 429, retry_after="9", retry_after_ms="1500"), 1.5),
        (complaint("Slow down", 503, retry_after="Wed, 21 Oct 2015 07:28:00 GMT"), 0),
        (complaint("Slow down", 429, retry_after="nan"), 0),
        (refusal(429, {"error": {"status": "RESOURCE_EXHAUSTED", "details": [{"retryDelay": "21s"}]}}), 21),
    ],
)
async def test_the_wait_that_the_server_asks_for_is_kept(reply, wait, autojump_clock):
    provider = Provider("gemini", reply, FINE)
    assert (await provider.complete()).message.text == "Fine."
    assert provider.requests[1].at - provider.requests[0].at == pytest.approx(wait)


async def test_a_wait_of_hours_is_reported_at_once():
    later = format_datetime(datetime.now(UTC) + timedelta(hours=3), usegmt=True)
    provider = Provider("anthropic", complaint("Slow down", 429, retry_after=later))
    assert re.search(r"wait of 10\d\d\d s", (await failure_of(provider)).message) and len(provider.requests) == 1


@pytest.mark.parametrize("status", [400, 401, 402, 403, 404])
async def test_what_cannot_pass_is_not_retried(status):
    provider = Provider("openai-responses", complaint("No.", status))
    await failure_of(provider)
    assert len(provider.requests) == 1


@pytest.mark.parametrize(
    ("api", "error"),
    [
        ("openai-chat", {"error": {"code": 502, "message": "Upstream"}}),
        ("openai-chat", chunk("error")),
        ("openai-responses", {"type": "response.failed", "response": {"error": {"code": "server_error"}}}),
        ("anthropic", {"type": "error", "error": {"type": "overloaded_error"}}),
        ("gemini", {"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}),
        ("ollama", {"error": "an error was encountered while running the model"}),
    ],
)
async def test_an_error_within_a_stream_voids_what_came_and_starts_again(api, error, autojump_clock):
    provider = Provider(api, [*events_of(api, Answer("Half of it" * 9))[:8], error], FINE)
    assert (await provider.complete()).message.text == "Fine."
    assert [(delta.kind, delta.text) for delta in provider.deltas[-2:]] == [("restart", ""), ("text", "Fine.")]


async def test_an_overflow_teaches_the_true_window():
    provider = Provider("openai-chat", refusal(400, {"error": LLAMA_OVERFLOW}))
    model = provider.model()
    with pytest.raises(Failure, match="overflow"):
        await model.complete(HELLO, provider.deltas.append)
    assert (model.abilities.window, model.abilities.reply, len(provider.requests)) == (2048, 524, 1)


async def test_a_reply_budget_that_alone_overflows_is_lowered():
    said = "This model's maximum context length is 4096 tokens. You requested 8010 (10, and 8000 in the completion)."
    provider = Provider("openai-chat", complaint(said), FINE)
    await provider.complete()
    assert [body["max_tokens"] for body in provider.bodies] == [8000, 1048]


async def test_ollama_is_given_its_window_and_never_a_prompt_that_it_would_cut():
    provider = Provider("ollama")
    await provider.complete(context=2048, reply=500)
    assert provider.bodies[0]["options"] == {"num_ctx": 2048, "num_predict": 500}
    assert provider.bodies[0]["truncate"] is False
    call = ToolCall(id="a", name="write", arguments={"text": "word " * 2048})
    for messages in ([UserMessage("word " * 2048)], [ModelMessage("", calls=[call]), ToolMessage(call, "Done.")]):
        assert (await failure_of(provider, Request("", messages), context=2048)).code == "overflow"
    assert len(provider.requests) == 1
    provider.script([{"message": {"content": "Half-read."}, "done": True, "prompt_eval_count": 2048}])
    assert (await failure_of(provider, context=2048)).code == "overflow"


@pytest.mark.parametrize(
    ("api", "said", "gone", "instead"),
    [
        ("openai-chat", "Unrecognized request argument supplied: stream_options", "stream_options", ""),
        ("openai-chat", "Use 'max_completion_tokens' instead.", '"max_tokens"', '"max_completion_tokens": 8000'),
        ("openai-chat", "This model supports at most 4096 completion tokens", "8000", '"max_tokens": 4096'),
        ("openai-chat", "Tool call id was x but must be a-z, A-Z, 0-9, with a length of 9.", CALL.id, ""),
        ("openai-chat", "Unexpected role 'user' after role 'tool'", None, "I have the results"),
        ("openai-chat", "Function call is missing a thought_signature", None, "skip_thought_signature_validator"),
        ("openai-chat", "The `reasoning_content` in the thinking mode must be passed back", None, "reasoning_content"),
        ("openai-chat", "Unsupported parameter: 'reasoning_effort'", "reasoning_effort", ""),
        ("openai-chat", "image input is not supported", PIXEL.data, "An image was left out"),
        ("openai-chat", "Something that nobody has seen before", PIXEL.data, "An image was left out"),
        ("openai-responses", "Unknown parameter: 'prompt_cache_key'", "prompt_cache_key", ""),
        ("openai-responses", "Encrypted content is not supported with this model.", "encrypted_content", ""),
        ("openai-responses", "You must be verified to generate reasoning summaries", "summary", '"effort": "high"'),
        ("openai-responses", "Output of tool call should be 'Input text'", '"output": [', PIXEL.data),
        ("anthropic", "adaptive thinking is not supported on this model", "adaptive", '"budget_tokens": 6000'),
        ("anthropic", "cache_control: Extra inputs are not permitted", "cache_control", ""),
        ("anthropic", "Could not process image", PIXEL.data, "An image was left out"),
        ("gemini", "Thinking level is not supported for this model.", "thinkingLevel", '"thinkingBudget": 6000'),
        ("ollama", 'think value "high" is not supported for this model', '"high"', '"think": true'),
    ],
)
async def test_a_refused_part_is_sent_another_way_from_then_on(api, said, gone, instead):
    provider = Provider(api, complaint(said), FINE)
    model = provider.model()
    for _ in range(2):
        await model.complete(Request("Be brief.", HISTORY, effort="high", cache_key="chat"), provider.deltas.append)
    refused, accepted, later = map(json.dumps, provider.bodies)
    assert instead in accepted and later == accepted != refused
    assert gone is None or (gone in refused and gone not in accepted)


async def test_one_bad_image_costs_only_itself():
    provider = Provider("anthropic", complaint("Could not process image"), FINE)
    bad = PIXEL.model_copy(update={"data": "YmFk"})
    model = provider.model()
    await model.complete(Request("", [*HISTORY, ModelMessage("Seen."), UserMessage("This?", [bad])]), print)
    assert PIXEL.data in str(provider.bodies[1]) and "YmFk" not in str(provider.bodies[1])
    assert model.abilities.images


async def test_a_model_that_takes_no_images_says_so_afterwards():
    model = Provider("openai-chat", complaint("image input is not supported", 500), FINE).model()
    await model.complete(Request("", HISTORY), print)
    assert not model.abilities.images


async def test_a_concession_that_did_not_help_is_forgotten():
    provider = Provider("openai-chat", complaint("Odd"), complaint("Odd"), FINE)
    model = provider.model()
    with pytest.raises(Failure, match="Odd"):
        await model.complete(Request("", HISTORY), print)
    await model.complete(Request("", HISTORY), print)
    assert [PIXEL.data in str(body) for body in provider.bodies] == [True, False, True]


async def test_reasoning_whose_signature_no_longer_holds_is_dropped():
    provider = Provider("anthropic", Answer("One.", "Hmm."), complaint("Invalid `signature` in `thinking` block"), FINE)
    said = (await provider.complete()).message
    await provider.complete(Request("", [UserMessage("A"), said, UserMessage("B")], effort="high"))
    assert [SIGNATURE in str(body) for body in provider.bodies[1:]] == [True, False]
    assert provider.bodies[2]["thinking"]["type"] == "adaptive"
