"""Says what a long step is doing. A quick one says nothing."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

logger = logging.getLogger(__name__)
FIRST_SECONDS, THEN_SECONDS = 1.0, 5.0


@contextmanager
def step(doing: str) -> Iterator[None]:
    """From a thread, as most of these steps are one call into the database."""
    done, started = threading.Event(), time.monotonic()

    def report() -> None:
        pause = FIRST_SECONDS
        while not done.wait(pause):
            logger.info("%s (%.0f s)", doing, time.monotonic() - started)
            pause = THEN_SECONDS

    threading.Thread(target=report, name="progress", daemon=True).start()
    try:
        yield
    finally:
        done.set()
