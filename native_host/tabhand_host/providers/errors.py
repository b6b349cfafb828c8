"""Classifies what a provider refused, once, into a `Failure` that names the cause and the remedy."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from tabhand_core.failure import Failure
from tabhand_host.providers import quirks
from tabhand_host.providers.endpoint import Endpoint
from tabhand_host.providers.quirks import Objection, number_in

_MOST_READ, _MOST_QUOTED = 8000, 300  # characters
_BY_STATUS = {401: "bad_key", 402: "quota", 403: "forbidden", 408: "provider_down", 413: "overflow", 429: "rate_limit"}
_MESSAGES = {
    "bad_key": "{server} did not accept the key. Enter a valid one in the settings, or with `tabhand model add`.",
    "forbidden": "{server} denied access. Check that the key may use this model.",
    "quota": "The account at {server} is out of credit. Top it up, or choose another model.",
    "rate_limit": "{server} is limiting this key's requests. Wait and continue, or choose another model.",
    "overflow": "The chat does not fit in the model's window. Compact it, or start a new one.",
    "no_tools": "This model cannot call tools as it is served. Choose another, or turn tool calls on in its server.",
    "unknown_model": "{server} has no such model. Check the model's id in the connection.",
    "wrong_url": "No {api} API answers at {url}. Check the connection's API and address, and whether it needs /v1.",
    "provider_down": "{server} failed or is overloaded. Try again later, or choose another model.",
    "bad_request": "{server} refused the request. Check the connection's API and model.",
}


@dataclass(frozen=True)
class Hints:
    """What an error says about how to do better."""

    wait: float | None = None  # seconds
    objection: Objection | None = None
    reply_limit: int | None = None
    window: int | None = None
    counts_reply: bool = False


class Rejection(Failure):
    def __init__(self, code: str, message: str, hints: Hints) -> None:
        super().__init__(code, message)
        self.hints = hints


def classify(endpoint: Endpoint, status: int, body: str, headers: Mapping[str, str] | None = None) -> Rejection:
    """`status` is 200 for an error that came inside a stream."""
    text = body[:_MOST_READ]
    code, objection = _code_of(status, text), None
    reply_limit = number_in(text, quirks.REPLY_LIMIT)
    if code in ("bad_request", "provider_down", "wrong_url"):
        objection = next((kind for kind, pattern in quirks.OBJECTIONS.items() if pattern.search(text)), None)
        if code == "wrong_url" and objection is Objection.ALL_IMAGES:  # OpenRouter says this with a 404
            code = "bad_request"
        elif code != "bad_request" and objection not in (Objection.ALL_IMAGES, Objection.SOME_IMAGE):
            objection = None
    message = explain(code, endpoint)
    # A refusal of a key often quotes part of it.
    if code != "bad_key" and (words := _without_key(_words_of(body), endpoint.key)):
        message += f" It said: {' '.join(words.split())[:_MOST_QUOTED]!r}"
    if status != 200:
        message += f" (HTTP {status})"
    wait = _retry_after(headers or {})
    hints = Hints(
        wait=number_in(text, quirks.RETRY_DELAY) if wait is None else wait,
        objection=objection,
        reply_limit=reply_limit,
        window=number_in(text, quirks.WINDOW) if code == "overflow" else None,
        counts_reply=bool(quirks.COUNTS_REPLY.search(text)),
    )
    return Rejection(code, message, hints)


def explain(code: str, endpoint: Endpoint) -> str:
    if code == "bad_key" and not endpoint.key:
        return f"{endpoint.server} needs a key. Enter one in the settings, or with `tabhand model add --key-env`."
    return _MESSAGES[code].format(server=endpoint.server, api=endpoint.api, url=endpoint.url)


def _code_of(status: int, text: str) -> str:
    if status in (401, 402):
        return _BY_STATUS[status]
    worded = next((code for code, pattern in quirks.CODES.items() if pattern.search(text)), None)
    if status == 429:
        return "quota" if worded == "quota" else "rate_limit"
    if code := worded or _BY_STATUS.get(status):
        return code
    if 300 <= status < 400 or status in (404, 405, 501):
        return "wrong_url"
    return "bad_request" if 400 <= status < 500 else "provider_down"


def _without_key(text: str, key: str) -> str:
    return text.replace(key, "[key]") if len(key) > 3 else text  # people give local servers keys such as "x"


def _words_of(body: str) -> str:
    try:
        said = json.loads(body)
    except (ValueError, RecursionError):
        return "" if body.lstrip().startswith("<") else body
    while said and isinstance(said, dict | list):
        said = said[0] if isinstance(said, list) else said.get("error") or said.get("message") or said.get("detail")
    return said if isinstance(said, str) else body


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(headers["retry-after"]) - datetime.now(UTC)).total_seconds())
    return None
