class Failure(Exception):
    """An expected failure. Programs branch on `code`; `message` names the cause and what to do next."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code
        self.message = message

    @staticmethod
    def first_in(group: BaseExceptionGroup["Failure"]) -> "Failure":
        """For `except*`, since each nursery wraps what passes through it."""
        first = group.exceptions[0]
        return first if isinstance(first, Failure) else Failure.first_in(first)
