"""One answer as each provider streams it, and each provider's list of models. The official SDKs judge these."""

import json
from dataclasses import dataclass, field

APIS = ["openai-chat", "openai-responses", "anthropic", "gemini", "ollama"]
INPUT, CACHED, OUTPUT = 120, 100, 7
SIGNATURE = "c2lnbmVk"


@dataclass
class Answer:
    text: str = ""
    thinking: str = ""
    calls: list = field(default_factory=list)  # (name, arguments as a dict or as written)
    cut_off: bool = False

    def written_calls(self):
        for number, (name, arguments) in enumerate(self.calls):
            written = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
            yield f"call_{number}", name, written


def frames(api, events):
    """Each event as bytes on the wire."""
    for event in events:
        data = event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)
        if api == "ollama":
            yield f"{data}\n".encode()
        elif api == "gemini":
            yield f"data: {data}\r\n\r\n".encode()
        else:
            name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
            yield f"{name}data: {data}\n\n".encode()


def events_of(api, answer):
    return list(dict(zip(APIS, [_chat, _responses, _anthropic, _gemini, _ollama], strict=True))[api](answer))


def chunk(finish_reason=None, **delta):
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}


def _pieces(text):
    return [text[start : start + 5] for start in range(0, len(text), 5)]


def _chat(answer):
    yield chunk(role="assistant")
    yield from (chunk(reasoning_content=piece) for piece in _pieces(answer.thinking))
    yield from (chunk(content=piece) for piece in _pieces(answer.text))
    for index, (call_id, name, written) in enumerate(answer.written_calls()):
        function = {"name": name, "arguments": ""}
        yield chunk(tool_calls=[{"index": index, "id": call_id, "type": "function", "function": function}])
        yield from (chunk(tool_calls=[{"index": index, "function": {"arguments": it}}]) for it in _pieces(written))
    yield chunk("length" if answer.cut_off else "tool_calls" if answer.calls else "stop")
    usage = {"prompt_tokens": INPUT, "completion_tokens": OUTPUT, "total_tokens": INPUT + OUTPUT}
    yield chunk() | {"choices": [], "usage": usage | {"prompt_tokens_details": {"cached_tokens": CACHED}}}
    yield "[DONE]"


def _responses(answer):
    for number, (kind, event) in enumerate(_response_events(answer)):
        yield {"type": f"response.{kind}", "sequence_number": number, **event}


def _response_events(answer):
    response = {"id": "r", "object": "response", "created_at": 1, "model": "m", "output": [], "tools": []}
    response |= {"parallel_tool_calls": True, "tool_choice": "auto", "status": "in_progress"}
    yield "created", {"response": response}
    output = []

    def item(opened, steps, closed):
        index = {"output_index": len(output)}
        yield "output_item.added", index | {"item": opened}
        yield from ((kind, index | {"item_id": opened["id"]} | step) for kind, step in steps)
        output.append(opened | closed | {"status": "completed"})
        yield "output_item.done", index | {"item": output[-1]}

    if answer.thinking:
        part, at = {"type": "summary_text", "text": ""}, {"summary_index": 0}
        steps = [("reasoning_summary_part.added", at | {"part": part})]
        steps += [("reasoning_summary_text.delta", at | {"delta": piece}) for piece in _pieces(answer.thinking)]
        closed = {"summary": [part | {"text": answer.thinking}], "encrypted_content": SIGNATURE}
        yield from item({"type": "reasoning", "id": "rs_1", "summary": []}, steps, closed)
    if answer.text:
        part, at = {"type": "output_text", "text": "", "annotations": []}, {"content_index": 0}
        steps = [("content_part.added", at | {"part": part})]
        steps += [("output_text.delta", at | {"delta": piece, "logprobs": []}) for piece in _pieces(answer.text)]
        opened = {"type": "message", "id": "msg_1", "role": "assistant", "status": "in_progress", "content": []}
        yield from item(opened, steps, {"content": [part | {"text": answer.text}]})
    for call_id, name, written in answer.written_calls():
        opened = {"type": "function_call", "id": f"fc_{call_id}", "call_id": call_id, "name": name, "arguments": ""}
        steps = [("function_call_arguments.delta", {"delta": piece}) for piece in _pieces(written)]
        yield from item(opened, steps, {"arguments": written})
    usage = {"input_tokens": INPUT, "output_tokens": OUTPUT, "total_tokens": INPUT + OUTPUT}
    usage["input_tokens_details"] = {"cached_tokens": CACHED, "cache_write_tokens": 0}
    usage["output_tokens_details"] = {"reasoning_tokens": 2}
    status = "incomplete" if answer.cut_off else "completed"
    details = {"reason": "max_output_tokens"} if answer.cut_off else None
    end = {"status": status, "output": output, "usage": usage, "incomplete_details": details}
    yield status, {"response": response | end}


def _anthropic(answer):
    usage = {"input_tokens": 15, "cache_creation_input_tokens": INPUT - CACHED - 15, "cache_read_input_tokens": CACHED}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": []}
    yield {"type": "message_start", "message": message | {"usage": usage | {"output_tokens": 1}}}
    yield {"type": "ping"}
    blocks = []
    if answer.thinking:
        deltas = [{"type": "thinking_delta", "thinking": piece} for piece in _pieces(answer.thinking)]
        deltas.append({"type": "signature_delta", "signature": SIGNATURE})
        blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, deltas))
        blocks.append(({"type": "redacted_thinking", "data": "cmVkYWN0ZWQ="}, []))
    if answer.text:
        deltas = [{"type": "text_delta", "text": piece} for piece in _pieces(answer.text)]
        blocks.append(({"type": "text", "text": ""}, deltas))
    for call_id, name, written in answer.written_calls():
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in ["", *_pieces(written)]]
        blocks.append(({"type": "tool_use", "id": call_id, "name": name, "input": {}}, deltas))
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    reason = "max_tokens" if answer.cut_off else "tool_use" if answer.calls else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": OUTPUT}}
    yield {"type": "message_stop"}


def _gemini(answer):
    parts = [{"text": piece, "thought": True} for piece in _pieces(answer.thinking)]
    parts += [{"text": piece} for piece in _pieces(answer.text)]
    calls = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in answer.calls]
    last = calls or [{"text": ""}]
    if answer.thinking:
        last[0]["thoughtSignature"] = SIGNATURE
    yield from ({"candidates": [{"content": {"role": "model", "parts": [part]}}]} for part in parts)
    end = {"content": {"role": "model", "parts": last}, "finishReason": "MAX_TOKENS" if answer.cut_off else "STOP"}
    usage = {"promptTokenCount": INPUT, "cachedContentTokenCount": CACHED}
    yield {"candidates": [end], "usageMetadata": usage | {"candidatesTokenCount": OUTPUT - 2, "thoughtsTokenCount": 2}}


def _ollama(answer):
    def line(**message):
        return {"model": "m", "message": {"role": "assistant", "content": ""} | message, "done": False}

    yield from (line(thinking=piece) for piece in _pieces(answer.thinking))
    yield from (line(content=piece) for piece in _pieces(answer.text))
    yield from (line(tool_calls=[{"function": {"name": name, "arguments": args}}]) for name, args in answer.calls)
    reason = "length" if answer.cut_off else "stop"
    yield line() | {"done": True, "done_reason": reason, "prompt_eval_count": INPUT, "eval_count": OUTPUT}


def catalogue(api):
    """By path. The model `m` has a window of 64,000 tokens wherever the API can say so."""
    if api == "anthropic":
        entry = {"type": "model", "id": "m", "display_name": "M", "created_at": "2026-01-01T00:00:00Z"}
        entry |= {"lifecycle": "active", "max_input_tokens": 64_000, "max_tokens": 8000}
        return {"/v1/models": {"data": [entry, entry | {"id": "old", "lifecycle": "retired"}], "has_more": False}}
    if api == "gemini":
        entry = {"name": "models/m", "inputTokenLimit": 64_000, "outputTokenLimit": 8000}
        embedder = {"name": "models/old", "supportedGenerationMethods": ["embedContent"]}
        return {"/v1beta/models": {"models": [entry | {"supportedGenerationMethods": ["generateContent"]}, embedder]}}
    if api == "ollama":
        info = {"general.architecture": "llama", "llama.context_length": 64_000}
        shown = {"model_info": info, "capabilities": ["completion", "tools", "vision"]}
        return {"/api/tags": {"models": [{"name": "m:latest", "model": "m:latest"}]}, "/api/show": shown}
    entry = {"id": "m", "object": "model", "created": 1, "owned_by": "vllm", "max_model_len": 64_000}
    return {"/v1/models": {"object": "list", "data": [entry]}}
