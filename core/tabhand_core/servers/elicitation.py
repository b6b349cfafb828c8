"""Puts a server's request for input to the user, as questions that the panel and the terminal can both show."""

import datetime
import math
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from tabhand_core.apps.declared import object_at
from tabhand_core.apps.ports import Json
from tabhand_core.permissions.origins import FILES, origin_of
from tabhand_core.protocol.approvals import Question

SEND, DECLINE, LEAVE_OUT, OPEN = "Send", "Decline", "Leave it out", "Open the page"
MOST_FIELDS, MOST_TEXT_CHARS = 50, 2_000
_FORMATS: dict[str, tuple[str, Callable[[str], object]]] = {
    "email": ("an email address", re.compile(r"[^@\s]+@[^@\s]+").fullmatch),
    "uri": ("a URL", re.compile(r"[A-Za-z][\w+.-]*:\S+").fullmatch),
    "date": ("a date such as 2030-01-31", re.compile(r"\d{4}-\d\d-\d\d").fullmatch),
    "date-time": ("a time such as 2030-01-31T09:00:00Z", lambda text: datetime.datetime.fromisoformat(text).tzinfo),
}


@dataclass(frozen=True)
class User:
    """Whoever is there while a server works."""

    ask: Callable[[Question], Awaitable[str | None]]
    open_url: Callable[[str], Awaitable[object]]


class _Ended(Exception):
    def __init__(self, action: str) -> None:
        self.action = action


async def elicit(server: str, params: Json, user: User) -> Json:
    """Gives the `ElicitResult`. Nothing is sent that the user has not seen."""

    async def ask(text: str, *options: str) -> str:
        heading = f"The server {server} asks: {params['message'][:MOST_TEXT_CHARS]}"
        answer = await user.ask(Question(text=f"{heading}\n\n{text}".strip(), options=[*options, DECLINE]))
        if answer is None or answer == DECLINE:
            raise _Ended("cancel" if answer is None else "decline")
        return answer

    try:
        if params.get("mode") != "url":
            return {"action": "accept", "content": await _fill(params["requestedSchema"], ask)}
        origin = origin_of(url := params["url"])
        if origin in (None, FILES) or await ask(f"It wants you to open this page on {origin}:\n{url}", OPEN) != OPEN:
            raise _Ended("decline")
        await user.open_url(url)
    except _Ended as ended:
        return {"action": ended.action}
    return {"action": "accept"}


async def _fill(schema: Json, ask: Callable[..., Awaitable[str]]) -> Json:
    fields = {name: object_at(field) for name, field in object_at(schema, "properties").items()}
    if len(fields) > MOST_FIELDS:
        raise _Ended("cancel")
    required = [name for name in fields if name in (schema.get("required") or ())]
    values = {name: field["default"] for name, field in fields.items() if "default" in field}
    titles = {name: str(field.get("title") or name)[:80] for name, field in fields.items()}
    changes = {f"Change {titles[name]}": name for name in fields}

    async def fill_in(name: str) -> None:
        field, problem = fields[name], ""
        about = f"{titles[name]}. {str(field.get('description', ''))[:MOST_TEXT_CHARS]}".strip()
        several = field.get("type") == "array"
        options = [*([] if several else _choices(field)), *([] if name in required else [LEAVE_OUT])]
        about += f" Separate with commas: {', '.join(_choices(field))}." if several else ""
        while (typed := await ask(f"{problem}{about}", *options)) != LEAVE_OUT or name in required:
            try:
                values[name] = parse_answer(field, typed)
                return
            except ValueError as error:
                problem = f"That must be {error}. "
        values.pop(name, None)

    for name in required:
        if name not in values:
            await fill_in(name)
    while True:
        review = "\n".join(f"{titles[name]}: {_written(values.get(name, '(left out)'))}" for name in fields)
        answer = await ask(review, SEND, *changes)
        if answer == SEND:
            return values
        if answer not in changes:
            raise _Ended("cancel")
        await fill_in(changes[answer])


def parse_answer(field: Json, typed: str) -> Any:
    """Raises a `ValueError` that says what the answer must be."""
    typed, kind = typed.strip(), field.get("type")
    if kind == "array":
        items = [_chosen(field, item) for item in typed.split(",") if item.strip()]
        _check_range(len(items), field, "minItems", "maxItems", " choices")
        return items
    if _choices(field):
        return _chosen(field, typed)
    if kind in ("number", "integer"):
        try:
            number = int(typed) if kind == "integer" else float(typed)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise ValueError("a whole number" if kind == "integer" else "a number")
        _check_range(number, field, "minimum", "maximum", "")
        return number
    _check_range(len(typed), field, "minLength", "maxLength", " characters")
    if known := _FORMATS.get(str(field.get("format"))):
        try:
            sound = known[1](typed)
        except ValueError:
            sound = False
        if not sound:
            raise ValueError(known[0])
    return typed


def _choices(field: Json) -> dict[str, Any]:
    """By their labels."""
    if field.get("type") == "boolean":
        return {"Yes": True, "No": False}
    field = object_at(field, "items") or field
    if titled := field.get("oneOf") or field.get("anyOf"):
        return {str(choice.get("title", choice.get("const"))): choice.get("const") for choice in map(object_at, titled)}
    values = field.get("enum") or ()
    return dict(zip(map(str, field.get("enumNames") or values), values, strict=False))


def _chosen(field: Json, typed: str) -> Any:
    for label, value in _choices(field).items():
        if typed.strip().casefold() in (label.casefold(), str(value).casefold()):
            return value
    raise ValueError(f"one of {', '.join(_choices(field))}")


def _check_range(amount: float, field: Json, lowest: str, highest: str, unit: str) -> None:
    if amount < field.get(lowest, -math.inf):
        raise ValueError(f"at least {field[lowest]}{unit}")
    if amount > field.get(highest, math.inf):
        raise ValueError(f"at most {field[highest]}{unit}")


def _written(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return ("Yes" if value else "No") if isinstance(value, bool) else str(value)
