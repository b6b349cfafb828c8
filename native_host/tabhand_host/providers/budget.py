"""How many tokens a connection may use."""

DEFAULT_WINDOW, DEFAULT_REPLY = 128_000, 32_768
OLLAMA_WINDOW = 32_768  # Ollama reserves memory for the whole window that it is asked for
LEAST_WINDOW, MOST_WINDOW = 1024, 100_000_000
LEAST_REPLY = 16  # the Responses API refuses less


def reply_budget(window: int) -> int:
    return min(DEFAULT_REPLY, window * DEFAULT_REPLY // DEFAULT_WINDOW)
