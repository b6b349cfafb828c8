"""The host's log. It says what broke and where, and holds no page text or secret."""

import logging
import traceback
from logging.handlers import RotatingFileHandler

from tabhand_core.failure import Failure
from tabhand_host.home import Home

LOG_BYTES, OLD_LOGS = 1 << 20, 2
_OWN_LOGGERS = ("tabhand_core", "tabhand_host")


class _SharedFile(RotatingFileHandler):
    def emit(self, record: logging.LogRecord) -> None:
        super().emit(record)
        self.close()  # another profile's host may rotate the file before the next line


class _Discreet(logging.Formatter):
    """A library's lines and an exception's words may quote anything, so only their places are kept."""

    def format(self, record: logging.LogRecord) -> str:
        own = record.name.startswith(_OWN_LOGGERS)
        said = record.getMessage() if own else f"at {record.filename}:{record.lineno}"
        error = record.exc_info[1] if record.exc_info else None
        head = f"{self.formatTime(record)} {record.process} {record.levelname} {record.name} {said}"
        return "\n".join([head, *(_places(error) if error else ())])


def _places(error: BaseException) -> list[str]:
    if isinstance(error, BaseExceptionGroup):
        return [line for each in error.exceptions for line in _places(each)]
    kind = f"Failure {error.code}" if isinstance(error, Failure) else type(error).__name__
    return [kind, "".join(traceback.format_tb(error.__traceback__)).rstrip()]


def start_log(home: Home) -> None:
    file = _SharedFile(home.folder("logs") / "host.log", "a", LOG_BYTES, OLD_LOGS, "utf-8", delay=True)
    file.setFormatter(_Discreet())
    logging.basicConfig(handlers=[file])
