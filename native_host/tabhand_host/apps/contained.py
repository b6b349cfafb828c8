"""For work that nobody waits for: whatever goes wrong in it must not end the host."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from tabhand_core.failure import Failure

log = logging.getLogger(__name__)


@contextmanager
def contained() -> Iterator[None]:
    try:
        yield
    except Failure:
        pass
    except Exception:
        log.exception("Work for a page broke")
