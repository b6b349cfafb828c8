"""What core needs of the libraries for file formats, and the shapes that it gives them."""

import csv
import io
import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import trio

from tabhand_core.failure import Failure
from tabhand_core.tools.tool import Call

TABLE_SUFFIXES = (".csv", ".xlsx", ".json")
MOST_SECONDS = 300
_PULSE_SECONDS = 10
T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Grid:
    header: list[str]
    rows: list[list[str]]  # each as long as the header
    named: bool = True  # whether the header is written
    rename: bool = False  # its names are made up, and may as well be made distinct

    def lines(self) -> Iterator[list[str]]:
        return itertools.chain([distinct(self.header) if self.rename else self.header] * self.named, self.rows)


@dataclass(frozen=True)
class Formats:
    """Each may be slow, and raises a `Failure` for what its format cannot hold or give."""

    table_bytes: Callable[[Grid, str], bytes]  # in the format of this suffix
    pdf_text: Callable[[bytes], str]


def as_csv(lines: Iterable[Iterable[str]], line_end: str = "\n") -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator=line_end).writerows(lines)
    return text.getvalue()


def distinct(names: list[str]) -> list[str]:
    """None empty, no two alike."""
    taken: set[str] = set()
    repeats: Counter[str] = Counter()
    result = []
    for number, given in enumerate(names, 1):
        name = base = given or f"Column {number}"
        while name in taken:
            repeats[base] += 1
            name = f"{base} {repeats[base] + 1}"
        taken.add(name)
        result.append(name)
    return result


async def in_thread(call: Call, work: Callable[[T], R], argument: T) -> R:
    """For work that may outlast a call's silence. A cancelled call does not wait for it."""

    async def pulse() -> None:
        while True:
            await trio.sleep(_PULSE_SECONDS)
            call.progress("")

    outcome: R | Exception = Failure("too_large", f"The file took over {MOST_SECONDS} s. Split it.")
    with trio.move_on_after(MOST_SECONDS):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(pulse)
            try:
                outcome = await trio.to_thread.run_sync(work, argument, abandon_on_cancel=True)
            except Exception as error:  # raised outside the nursery, which would wrap it
                outcome = error
            nursery.cancel_scope.cancel()
    if isinstance(outcome, Exception):
        raise outcome
    return outcome
