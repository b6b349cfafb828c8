"""The tool's arguments. A whole batch is checked before any of it runs."""

import json
import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, FiniteFloat, model_validator

from tabhand_core.browser.actions.keys import parse_chord
from tabhand_core.failure import Failure
from tabhand_core.tools.tool import Arguments

MOST_STEPS = 50
MOST_FILL_CHARS = 200_000
MOST_TYPE_CHARS = 2_000
MOST_VALUES = 100
WAIT_SECONDS = 15

Action = Literal[
    "click", "double_click", "right_click", "hover", "fill", "type", "press", "select", "set_checked",
    "scroll", "drag", "upload", "dialog", "wait",
]  # fmt: skip
Scalar = str | bool | int | float
DIRECTIONS = ("up", "down", "left", "right", "top", "bottom")
_FOCUSING = ("click", "double_click", "press")
_TARGET_OPTIONAL = ("fill", "type", "press", "scroll", "dialog", "wait")
_VALUE_NEEDED = ("fill", "type", "press", "select", "upload", "dialog")
_TRUTHS = dict.fromkeys(("", "true", "1", "yes", "on", "checked"), True) | dict.fromkeys(
    ("false", "0", "no", "off", "unchecked"), False
)


def _unwrapped(value: Any) -> Any:
    """Models often give one step for a list of them, or the list as a JSON string."""
    value = json.loads(value) if isinstance(value, str) else value
    return [value] if isinstance(value, dict) else value


@dataclass(frozen=True, slots=True)
class Place:
    """At most one way of naming a target; none stands for the focus, or the page."""

    ref: str = ""
    selector: str = ""
    point: tuple[float, float] | None = None

    def __bool__(self) -> bool:
        return bool(self.ref or self.selector or self.point)


class Step(Arguments):
    action: Action
    ref: str | None = None
    selector: str | None = None
    x: FiniteFloat | None = None
    y: FiniteFloat | None = None
    value: Scalar | Annotated[list[Scalar], Field(max_length=MOST_VALUES)] | None = None
    to: str | None = None

    @property
    def place(self) -> Place:
        if self.ref:
            return Place(ref=self.ref.strip("[] "))
        if self.selector:
            return Place(selector=self.selector)
        return Place(point=None if self.x is None or self.y is None else (self.x, self.y))

    @property
    def destination(self) -> Place:
        ref = re.fullmatch(r"\s*\[?(e\d+)\]?\s*", self.to or "")
        if point := re.fullmatch(r"\s*(\d{1,5}(?:\.\d+)?)\s*,\s*(\d{1,5}(?:\.\d+)?)\s*", self.to or ""):
            return Place(point=(float(point[1]), float(point[2])))
        return Place(ref=ref[1]) if ref else Place(selector=self.to or "")

    @property
    def values(self) -> list[str]:
        given = [] if self.value is None else self.value if isinstance(self.value, list) else [self.value]
        return [_as_text(value) for value in given]

    @property
    def text(self) -> str:
        return "".join(self.values).replace("\r\n", "\n").replace("\r", "\n")

    @property
    def word(self) -> str:
        """The value as one of a few fixed words."""
        return self.text.strip().lower()

    @property
    def checked(self) -> bool:
        return _TRUTHS[self.word]

    @property
    def accepts(self) -> bool:
        return self.word not in ("dismiss", "false")

    @property
    def reply(self) -> str | None:
        """The text for a prompt."""
        return self.text if self.accepts and self.word not in ("accept", "true") else None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if fault := self._target_fault() or self._value_fault():
            raise ValueError(f"{self.action} {fault}")
        return self

    def _target_fault(self) -> str | None:
        if self.ref and self.selector:
            return "takes `ref` or `selector`, not both"
        if not self.place and (self.x is not None or self.y is not None):
            return "needs both `x` and `y`"
        if not self.place and self.action not in _TARGET_OPTIONAL:
            return "needs a target: `ref`, `selector`, or `x` and `y`"
        if self.action == "drag" and not self.to:
            return "needs `to`, the ref or the x,y to drop on"
        return None

    def _value_fault(self) -> str | None:
        if self.value is None and self.action in _VALUE_NEEDED:
            return "needs a `value`"
        if len(self.values) > 1 and self.action not in ("select", "upload"):
            return "takes one value, not a list"
        if len(self.text) > (most := MOST_TYPE_CHARS if self.action == "type" else MOST_FILL_CHARS):
            return f"takes at most {most:,} characters"
        match self.action:
            case "type" | "upload" if not self.text:
                return "needs a `value` that is not empty"
            case "set_checked" if self.word not in _TRUTHS:
                return "takes true or false"
            case "wait" if (pause_in(self.text) or 0) > WAIT_SECONDS:
                return f"takes at most {WAIT_SECONDS}s"
            case "scroll" if self.word and self.word not in DIRECTIONS:
                return f"takes one of {', '.join(DIRECTIONS)}, or no value"
            case "scroll" if not (self.word or self.place):
                return "needs a direction, or a target to bring into view"
        return None


class Batch(Arguments):
    steps: Annotated[list[Step], BeforeValidator(_unwrapped), Field(min_length=1, max_length=MOST_STEPS)]
    tab: str | int | None = None

    @model_validator(mode="after")
    def _check_fills(self) -> Self:
        """A click often opens a field that has no ref yet. After other steps, the ref has only been forgotten."""
        for number, step in enumerate(self.steps):
            if step.action == "fill" and not step.place and not (number and self.steps[number - 1].action in _FOCUSING):
                raise ValueError("fill needs a target, unless the step before it clicks or presses a key")
        return self

    def check_keys(self) -> None:
        for number, step in enumerate(self.steps, 1):
            try:
                if step.action == "press":
                    parse_chord(step.text)
            except Failure as failure:
                raise Failure(failure.code, f"Nothing was done. Step {number}: {failure.message}") from None


def pause_in(value: str) -> float | None:
    """The seconds in a wait's value like `2s` or `500 ms`."""
    found = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?(ms|s|secs?|seconds?)", value.strip().lower())
    return float(found[1]) / (1000 if found[2] == "ms" else 1) if found else None


def _as_text(value: Scalar) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
