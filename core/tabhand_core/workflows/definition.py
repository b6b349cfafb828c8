"""What a workflow is. All of it is checked before any of it runs."""

import re
from collections.abc import Callable, Iterator
from typing import Literal, Self

from pydantic import Field, model_validator

from tabhand_core.browser.actions import steps as interact
from tabhand_core.browser.actions.keys import parse_chord
from tabhand_core.failure import Failure
from tabhand_core.sessions.naming import shorten
from tabhand_core.tools.tool import Arguments
from tabhand_core.workflows.placeholders import ANYTHING, NAME, NUMBER, names_in

FORMAT = 1
MOST_STEPS = 1_000
TabAction = Literal["go", "open", "back", "forward", "reload", "switch", "close"]
LOOKING = ("wait", "read", "scroll", "hover", "switch")  # these send nothing to a site
MOVING = ("go", "open", "back", "forward", "reload", "close")
_WITHOUT_TARGET = (*MOVING, "switch", "read", "evaluate", "dialog", "wait")
_TARGET_OPTIONAL = ("type", "press", "scroll", "extract")
_VALUE_NEEDED = ("go", "open", "switch", "evaluate", "extract", "wait", "type", "press", "upload", "dialog")
_WITHOUT_VALUE = ("click", "double_click", "right_click", "hover", "drag", "back", "forward", "reload", "close", "read")


class Frame(Arguments):
    origin: str
    name: str = ""


class Target(Arguments):
    role: str = ""
    name: str = ""
    context: str = ""  # the words of its row
    group: str = ""  # the name of the fieldset, dialog or form around it
    frames: list[Frame] = []  # from the outside in

    def reworded(self, change: Callable[[str], str]) -> "Target":
        return self.model_copy(update={key: change(getattr(self, key)) for key in ("name", "context", "group")})

    def __str__(self) -> str:
        within = "".join(f" in “{text}”" for text in (self.context, self.group) if text)
        return f"{self.role or 'text'} “{self.name}”{within}" if self.name else f"{self.role or 'element'}{within}"


class Expect(Arguments):
    """What must be true after a step. That a field holds its value is always checked."""

    url: str = ""  # the step has loaded this page
    text: str = ""  # the page shows it, or the dialog if there is one
    dialog: Literal["alert", "confirm", "prompt", "beforeunload", "any"] | None = None
    changed: bool = False


class Step(Arguments):
    action: Literal[interact.Action, TabAction, "read", "evaluate", "extract"]
    target: Target | None = None
    value: str | list[str] | None = None
    to: Target | None = None  # where a drag ends, or a table's next-page control
    into: str = ""  # the name of the value that is read
    after: str = ""  # the words before that value
    before: str = ""  # and those after it, unless it ends its line
    site: str = ""  # where it happens, if not where the steps before it have led
    expect: Expect = Field(default_factory=Expect)

    @property
    def values(self) -> list[str]:
        return [] if self.value is None else [self.value] if isinstance(self.value, str) else self.value

    def texts(self) -> Iterator[str]:
        """All in which placeholders count. Code is not among them, so no value can become code."""
        yield from self.values if self.action != "evaluate" else ()
        yield from (self.after, self.before, self.site, self.expect.url, self.expect.text)
        for target in filter(None, (self.target, self.to)):
            yield from (target.name, target.context, target.group)

    def __str__(self) -> str:
        value = f"“{shorten(', '.join(self.values), 200)}”" if self.values else ""
        words = [self.action.replace("_", " "), self.target, self.target and value and "with", value]
        words += [self.to and f"to {self.to}", self.into and f"{self.into} after “{self.after}”"]
        return " ".join(str(word) for word in words if word)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if fault := self._target_fault() or self._value_fault():
            raise ValueError(f"{self.action} {fault}")
        return self

    def _target_fault(self) -> str | None:
        if self.target and self.action in _WITHOUT_TARGET:
            return "takes no `target`"
        if not self.target and self.action not in (*_WITHOUT_TARGET, *_TARGET_OPTIONAL):
            return "needs a `target`"
        if any(not (target.role or target.name) for target in (self.target, self.to) if target):
            return "needs a `role` or a `name` in its target"
        if self.action == "drag" and not self.to:
            return "needs `to`, the target to drop on"
        if self.action == "read" and not (NAME.fullmatch(self.into) and self.after):
            return "needs `into`, a name for the value, and `after`, the words before it"
        return None

    def _value_fault(self) -> str | None:
        text = "".join(self.values)
        if (self.action in _VALUE_NEEDED and not text) or (self.action in ("fill", "select") and self.value is None):
            return "needs a `value`"
        if self.values and self.action in _WITHOUT_VALUE:
            return "takes no `value`"
        if len(self.values) > 1 and self.action not in ("select", "upload"):
            return "takes one value, not a list"
        if self.action == "switch" and not re.fullmatch(r"[1-9]\d?", text):
            return "takes the number of one of the replay's tabs, counted from 1"
        if self.action != "evaluate" and any(mark in text + self.expect.text for mark in (ANYTHING, NUMBER)):
            return f"can use {ANYTHING} and {NUMBER} only in a target or an expected URL"
        if self.action == "press" and "{{" not in text:
            try:
                parse_chord(text)
            except Failure as failure:
                return f"has a bad key: {failure.message}"
        return None


class Workflow(Arguments):
    description: str = ""
    url: str = Field(min_length=1)
    patience: float = Field(10, gt=0, le=600)  # seconds that a step waits for its target, or for what it expects
    parameters: dict[str, str] = {}
    steps: list[Step] = Field(min_length=1, max_length=MOST_STEPS)

    @property
    def course(self) -> list[Step]:
        """Step 0 opens the first URL."""
        return [Step(action="go", value=self.url), *self.steps]

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for name in self.parameters:
            if not NAME.fullmatch(name) or name == "today":
                raise ValueError(f"{name!r} cannot name a parameter. Use letters, digits and underscores")
        known = set(self.parameters)
        for number, step in enumerate(self.course):
            for name in (name for text in step.texts() for name in names_in(text) if name not in known):
                where = f"step {number}" if number else "the url"
                raise ValueError(f"{where} uses {{{{{name}}}}}, which is no parameter and was not read before it")
            known.add(step.into)
        return self
