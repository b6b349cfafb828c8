"""Streams that are split, cut, stalled, endless or odd."""

import itertools
import json
import threading

import pytest
import trio
from hypothesis import example, given, settings
from hypothesis import strategies as st
from trio.testing import MockClock

from rig.dialects import APIS, Answer, chunk, events_of, frames
from rig.provider import DROP, HELLO, Provider, Served, refusal
from tabhand_core.failure import Failure
from tabhand_host.providers.http import Http

every_api = pytest.mark.parametrize("api", APIS)
WHOLE = Answer("Café 🙂 done", "Hmm…", [("look", {"at": "日本"})])

words = st.text(st.sampled_from('ab "\\\n\r:é日🙂\x85\u2028\ufeff{}') | st.characters(codec="utf-8"), max_size=20)
values = st.recursive(st.none() | st.booleans() | st.integers(-9, 2**53) | words, st.lists, max_leaves=3)
calls = st.lists(st.tuples(st.sampled_from(["look", "act"]), st.dictionaries(words, values, max_size=2)), max_size=3)
answers = st.builds(Answer, words, words, calls)


def run(provider):
    return trio.run(provider.complete, clock=MockClock(autojump_threshold=0))


def as_answer(completion):
    message = completion.message
    calls = [(call.name, call.arguments if call.malformed is None else call.malformed) for call in message.calls]
    return Answer(message.text, message.thinking, calls, completion.cut_off)


def shown(provider, kind):
    """What a viewer holds after all the deltas."""
    text = ""
    for delta in provider.deltas:
        text = "" if delta.kind == "restart" else text + delta.text * (delta.kind == kind)
    return text


def failure_of(provider):
    with pytest.raises(Failure) as caught:
        run(provider)
    return caught.value


@every_api
@settings(max_examples=30)
@given(answer=answers, sizes=st.lists(st.integers(1, 200), min_size=1, max_size=6))
@example(answer=Answer("a\x85b\u2028c\r\n🙂", "é", [("look", {"at": "\x85"})]), sizes=[1])
def test_an_answer_reads_the_same_split_at_any_byte(api, answer, sizes):
    provider = Provider(api)
    data = iter(b"".join(provider.wire(answer)))
    pieces = (bytes(itertools.islice(data, size)) for size in itertools.cycle(sizes))
    provider.script(Served(itertools.takewhile(bool, pieces)))
    completion = run(provider)
    assert as_answer(completion) == answer and len(provider.requests) == 1
    assert (shown(provider, "text"), shown(provider, "thinking")) == (answer.text, answer.thinking)
    assert len({call.id for call in completion.message.calls} - {""}) == len(answer.calls)


@every_api
@settings(max_examples=30)
@given(share=st.floats(0, 1), breaks=st.booleans())
def test_a_stream_cut_at_any_byte_gives_the_whole_answer_once(api, share, breaks):
    provider = Provider(api)
    data = b"".join(provider.wire(WHOLE))
    provider.script(Served([data[: int(len(data) * share)], *[DROP] * breaks]), WHOLE)
    assert as_answer(run(provider)) == WHOLE
    assert shown(provider, "text") == WHOLE.text


def places_in(value):
    for key in range(len(value)) if isinstance(value, list) else list(value) if isinstance(value, dict) else ():
        yield value, key
        yield from places_in(value[key])


@every_api
@given(
    place=st.integers(0, 10_000), junk=st.sampled_from([None, 0, -1, 1.5, True, "", "x", "\ud83d", [], [1], {"a": 1}])
)
def test_an_event_of_any_shape_gives_a_storable_answer_or_a_failure(api, place, junk):
    events = json.loads(json.dumps(events_of(api, WHOLE)))
    places = list(places_in(events))
    holder, key = places[place % len(places)]
    holder[key] = junk
    provider = Provider(api, [json.dumps(event) for event in events])
    try:
        message = run(provider).message
    except Failure as failure:
        assert failure.code in ("bad_stream", "stream_cut", "refused") and failure.message.encode()
    else:
        stored = [message.text, message.thinking, *(call.model_dump_json() for call in message.calls)]
        assert "".join(stored).encode()


@every_api
def test_a_stream_that_always_ends_early_is_never_taken_for_an_answer(api):
    provider = Provider(api)
    provider.script(Served([b"".join(provider.wire(Answer("Half of it" * 9))[:8])[:-9]]))
    assert failure_of(provider).code == "stream_cut" and len(provider.requests) == 5


@every_api
def test_a_stalled_stream_is_tried_once_more_and_then_named(api):
    provider = Provider(api)
    provider.script(Served([*provider.wire(Answer("Half of it" * 9))[:8], 10**6]))
    assert failure_of(provider).code == "stalled" and len(provider.requests) == 2


@pytest.mark.parametrize("api", ["gemini", "ollama"])
def test_silence_while_a_whole_call_is_written_is_no_stall(api):
    provider = Provider(api)
    first, *rest = provider.wire(answer := Answer("Now.", calls=[("look", {})]))
    provider.script(Served([first, 280, *rest]))
    assert as_answer(run(provider)) == answer


@every_api
def test_a_server_that_hangs_after_the_end_does_not_hold_the_answer(api):
    provider = Provider(api)
    provider.script(Served([*provider.wire(WHOLE), 10**6]))
    assert as_answer(run(provider)) == WHOLE and len(provider.requests) == 1


@pytest.mark.parametrize(
    ("event", "pause"),
    [
        (chunk(content="more " * 200), []),
        (chunk(reasoning="more " * 200), []),
        (chunk(tool_calls=[{"index": 0, "function": {"name": "look", "arguments": "more " * 200}}]), []),
        (chunk(tool_calls=[{"function": {"name": "look", "arguments": "{}"}}]), []),
        ({"padding": "x" * 100_000}, []),
        (chunk(content="slowly"), [60]),
    ],
    ids=["text", "thinking", "arguments", "calls", "padding", "trickle"],
)
def test_an_endless_stream_is_stopped_and_not_sent_again(event, pause):
    provider = Provider("openai-chat", Served(itertools.cycle([*frames("openai-chat", [event]), *pause])))
    assert failure_of(provider).code == "endless" and len(provider.requests) == 1


@pytest.mark.parametrize("api", ["openai-chat", "ollama"])
def test_an_endless_line_is_refused(api):
    assert failure_of(Provider(api, Served(itertools.repeat(b"x" * 2**20)))).code == "bad_stream"


@every_api
def test_the_reply_budget_is_reported(api):
    assert run(Provider(api, Answer("So far", cut_off=True))).cut_off


def test_an_answer_that_gemini_leaves_to_be_continued_is_cut_off():
    event = {"candidates": [{"content": {"parts": [{"text": "So far"}]}, "finishReason": "CONTINUATION"}]}
    assert as_answer(run(Provider("gemini", [event]))) == Answer("So far", cut_off=True)


@pytest.mark.parametrize("api", APIS[:3])
@pytest.mark.parametrize(
    ("written", "cut_off", "read"),
    [
        *[(empty, False, {}) for empty in ("", "null", " ")],
        ('"{\\"at\\": 1}"', False, {"at": 1}),
        *[(bad, False, bad) for bad in ('{"at": ', "[1]", '{"at": NaN}', "at=1")],
        ("", True, "{"),
    ],
)
def test_arguments_that_are_no_object_are_marked(api, written, cut_off, read):
    assert as_answer(run(Provider(api, Answer(calls=[("look", written)], cut_off=cut_off)))).calls == [("look", read)]


@pytest.mark.parametrize("api", APIS[:3])
def test_arguments_stream_under_the_id_that_the_call_will_have(api):
    (call,) = run(provider := Provider(api, WHOLE)).message.calls
    assert json.loads(shown(provider, "arguments")) == call.arguments
    assert {(delta.tool, delta.call) for delta in provider.deltas if delta.kind == "arguments"} == {("look", call.id)}


def piece(index=None, id=None, name=None, arguments=None):
    return chunk(tool_calls=[{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}])


A, B = '{"at":1}', '{"at":2}'
TWO_CALLS = {
    "interleaved": [
        piece(0, "a", "look"),
        piece(1, "b", "look", B[:3]),
        piece(0, arguments=A),
        piece(1, arguments=B[3:]),
    ],
    "no ids": [piece(0, None, "look", A), piece(1, None, "look", B)],
    "one id": [piece(0, "a", "look", A), piece(1, "a", "look", B)],
    "one index": [piece(0, "a", "look", A), piece(0, "b", "look"), piece(0, arguments=B)],
    "no index": [piece(None, None, "look", A), piece(None, None, "look", B)],
    "name and new id in each piece": [
        piece(0, "a", "look", A[:6]),
        piece(0, "x", "look", A[6:]),
        piece(1, "b", "look", B),
    ],
    "objects": [piece(0, "a", "look", {"at": 1}), piece(0, "b", "look", {"at": 2})],
}


@pytest.mark.parametrize("way", TWO_CALLS)
def test_chat_servers_stream_calls_in_many_ways(way):
    completion = run(Provider("openai-chat", [*TWO_CALLS[way], chunk("stop")]))
    assert as_answer(completion).calls == [("look", {"at": 1}), ("look", {"at": 2})]
    assert len({call.id for call in completion.message.calls} - {""}) == 2


@given(cuts=st.sets(st.integers(0, 50)))
def test_leading_think_tags_become_thinking_wherever_they_are_split(cuts):
    text = "\n<think>a < b</think>\n\nUse <think> tags."
    pieces = [chunk(content=text[start:end]) for start, end in itertools.pairwise([0, *sorted(cuts), None])]
    assert as_answer(run(Provider("openai-chat", [*pieces, "[DONE]"]))) == Answer("Use <think> tags.", "a < b")


def test_a_surrogate_pair_split_between_events_is_joined():
    events = [json.dumps(chunk(content=half)) for half in ("a\ud83d", "\ude42", "\ud83d")]
    assert run(Provider("openai-chat", [*events, "[DONE]"])).message.text == "a🙂\ufffd"


def test_a_server_that_does_not_stream_is_read():
    whole = {"choices": [{"message": {"content": "Hi."}}], "usage": {"prompt_tokens": 0}}
    assert run(Provider("openai-chat", refusal(200, whole))).message.text == "Hi."


@pytest.mark.parametrize(
    ("api", "event"),
    [
        ("openai-chat", chunk("content_filter")),
        (
            "openai-responses",
            {"type": "response.incomplete", "response": {"incomplete_details": {"reason": "content_filter"}}},
        ),
        ("anthropic", {"type": "message_delta", "delta": {"stop_reason": "refusal"}}),
        ("gemini", {"promptFeedback": {"blockReason": "SAFETY"}}),
        ("gemini", {"candidates": [{"finishReason": "RECITATION"}]}),
    ],
)
def test_a_filtered_answer_is_a_failure(api, event):
    assert failure_of(Provider(api, [event])).code == "refused"


async def test_one_connection_is_reused_and_replaced_when_it_drops():
    with Provider("anthropic").listening() as provider:
        provider.script(WHOLE, Served([*provider.wire(WHOLE)[:11], DROP]), WHOLE)
        async with Http() as http:
            assert [as_answer(await provider.complete(http=http)) for _ in range(2)] == [WHOLE, WHOLE]
    first, second, third = (request.at for request in provider.requests)
    assert first == second != third


async def test_cancelling_closes_the_connection_so_that_the_server_stops():
    stopped = threading.Event()

    def forever():
        try:
            while not stopped.wait(0.01):
                yield from frames("openai-chat", [chunk(content="more")])
        finally:
            stopped.set()

    with Provider("openai-chat").listening() as provider:
        provider.respond = lambda request: Served(forever(), headers={"content-type": "text/event-stream"})
        async with Http() as http:
            with trio.CancelScope() as scope:
                await provider.model(http).complete(HELLO, lambda delta: scope.cancel())
            assert await trio.to_thread.run_sync(stopped.wait, 60)
