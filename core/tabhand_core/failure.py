class Failure(Exception):
    """An expected failure. Programs branch on `code`; `message` names the cause and what to do next."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code
        self.message = message
