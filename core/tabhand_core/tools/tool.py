"""What a tool's author writes, and what a running tool is given."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, Literal, Protocol, TypeVar

from pydantic import BaseModel, ConfigDict, JsonValue

from tabhand_core.failure import Failure
from tabhand_core.permissions.needs import Need
from tabhand_core.protocol.approvals import Card, Question
from tabhand_core.protocol.sites import Level
from tabhand_core.protocol.tools import Image

MOST_RESULT_CHARS = 50_000


class Arguments(BaseModel):
    model_config = ConfigDict(defer_build=True, extra="forbid")


@dataclass(frozen=True, slots=True)
class Untrusted:
    """Text from a page, a file or a server. The pipeline marks it so that it cannot pass for instructions."""

    text: str


@dataclass(frozen=True, slots=True)
class Result:
    parts: Sequence[str | Untrusted]  # one after another, each on its own lines
    summary: str = ""  # a sentence for people: "Filled Town with Køge"
    error: str | None = None  # a failure's code, which the pipeline puts first; raise `Failure` where that will do
    images: Sequence[Image] = ()
    detail: dict[str, JsonValue] = field(default_factory=dict)

    @classmethod
    def of(cls, failure: Failure) -> "Result":
        """What follows a failure's first line is the page's own words."""
        advice, _, evidence = failure.message.partition("\n")
        return cls([advice, Untrusted(evidence)] if evidence else [advice], error=failure.code)


# Waits for the user's answer, or gives none at once if there is nobody to ask.
AskUser = Callable[[Card | Question], Awaitable[str | None]]


@dataclass(eq=False)
class Job:
    """One owner of tool calls: a run, an outside agent's connection, a replay or an app page."""

    id: str
    session: str
    title: str  # names its tab group
    folder: Path  # the session's files; it may not exist yet
    ask: AskUser
    outside: bool = False  # an outside agent, which is told absolute paths
    tab: int | None = None  # the current tab, by the browser's own id
    images: bool = True  # whether the reader accepts images
    result_chars: int = MOST_RESULT_CHARS  # a longer result, by `tokens.weight`, becomes a file
    page_chars: int | None = None  # the cap on one page of a paged result
    read_only: bool = False
    answered_at: float = 0  # on trio's clock, when the user last answered a card or a question
    user_words: list[str] = field(default_factory=list)  # all that the user wrote in this session
    skills: dict[str, Path] = field(default_factory=dict)  # the folders of the visible skills
    macros: dict[str, str] = field(default_factory=dict)  # for user skills, frozen per run
    stop: Callable[[str], None] = lambda reason: None  # ends the job from the browser's side
    cleanup: AsyncExitStack = field(default_factory=AsyncExitStack)  # unwound, shielded, when the job ends


class Guard(Protocol):
    """One call's permissions."""

    async def require(self, *needs: Need) -> None:
        """Asks, with one card, about all that is not yet allowed, or raises `not_allowed`.

        What was allowed once stays allowed for this call, so state a batch's needs up front and again at each step.
        """
        ...

    def allows(self, origin: str, level: Level = "read") -> bool:
        """Never asks."""
        ...

    def note_read(self, place: str) -> None:
        """The session now holds data from this place."""
        ...

    def private_selectors(self, origin: str) -> list[str]: ...

    def secrets_of(self, origin: str) -> list[str]:
        """The values stored for this origin, for the page engine to withhold wherever its pages repeat them."""
        ...

    async def fill_secrets(self, text: str, origin: str) -> str:
        """Replaces each `{{secret:NAME}}`, or raises if that secret belongs to another origin."""
        ...


@dataclass(frozen=True, slots=True)
class Call:
    job: Job
    guard: Guard
    ask: AskUser  # the job's, with the silence clock stopped while it waits
    progress: Callable[[str], None]  # shows the text, if any, and restarts the silence clock
    turn: str = ""  # the model turn and call that this answers, if any
    id: str = ""
    scrub: Callable[[str], str] = str  # removes stored secrets from text that goes to a file, not into the result


A = TypeVar("A", bound=BaseModel)


@dataclass(frozen=True)
class Tool(Generic[A]):
    name: str
    description: str
    arguments: type[A]
    run: Callable[[A, Call], Awaitable[Result]]
    paged: bool = False  # it keeps to `Job.page_chars` itself, and never becomes a file
    needs_images: bool = False
    audience: Literal["all", "runs"] = "all"  # outside agents get only "all"
    source: str = ""  # the server that provides it; empty for a built-in tool
    schema: dict[str, JsonValue] | None = None  # in place of the one derived from `arguments`
