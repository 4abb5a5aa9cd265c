"""One service for each data folder."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from filelock import FileLock, Timeout

from ledger.errors import Refused
from solopup_site.home import read_address


@contextmanager
def hold_folder() -> Iterator[None]:
    """The operating system frees the lock when its holder dies."""
    lock = FileLock(settings.SOLOPUP_HOME / "service.lock")
    try:
        lock.acquire(timeout=0.3)  # outlasts a `status` that is only looking
    except Timeout:
        address = read_address(settings.SOLOPUP_HOME)
        where = f" at {address}" if address else ""
        raise Refused(f"The service is already running{where} on {settings.SOLOPUP_HOME}. Stop it first.") from None
    try:
        yield
    finally:
        lock.release()


def running_address() -> str | None:
    try:
        with FileLock(settings.SOLOPUP_HOME / "service.lock", timeout=0):
            return None
    except Timeout:
        return read_address(settings.SOLOPUP_HOME)
