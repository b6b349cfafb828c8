from typing import Protocol, TypeVar

from tabhand_core.protocol.base import Wire

T = TypeVar("T", bound=Wire)


class Shelf(Protocol[T]):
    """Small stored values of one kind, by key, in the order they were first put.

    Every read sees what other processes have written, so a changed setting needs no restart.
    """

    def get(self, key: str) -> T | None: ...

    def items(self) -> dict[str, T]: ...

    def put(self, key: str, value: T) -> None: ...

    def remove(self, key: str) -> bool: ...
