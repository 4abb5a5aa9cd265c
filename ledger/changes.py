"""Write transactions and the change sequence."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import connection, models, transaction

from ledger.models import Event, Store

P = ParamSpec("P")
T = TypeVar("T")
_caches: list[Any] = []


@contextmanager
def writing() -> Iterator[None]:
    """One writer at a time on either database, so events become visible in the order of their ids."""
    with transaction.atomic():
        if connection.features.has_select_for_update:
            Store.objects.select_for_update().first()
        yield


def record(action: str, *rows: models.Model, actor: str, call: str = "") -> None:
    """Add an event for each row. Call it inside `writing`, and before a row is deleted."""
    Event.objects.bulk_create(
        Event(action=action, subject=str(row._meta.model_name), row=row.pk, actor=actor, call=call) for row in rows
    )


def latest_change(subject: str | None = None) -> int:
    """The id of the last event, or of the last on one kind of row. Plain SQL, as every search asks."""
    where, values = ("WHERE subject = %s", [subject]) if subject else ("", [])
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT MAX(id) FROM ledger_event {where}", values)
        return cursor.fetchone()[0] or 0


def until_changed(subject: str) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Cache a read until the next event on that kind of row, in any process."""

    def decorate(read: Callable[P, T]) -> Callable[P, T]:
        cached: Callable[..., T] = lru_cache(maxsize=64)(lambda change, *args, **kwargs: read(*args, **kwargs))
        _caches.append(cached)

        @wraps(read)
        def look_up(*args: P.args, **kwargs: P.kwargs) -> T:
            if connection.in_atomic_block:  # what a transaction sees may yet be rolled back
                return read(*args, **kwargs)
            return cached(latest_change(subject), *args, **kwargs)

        return look_up

    return decorate


def clear_caches() -> None:
    """For when the whole store has been swapped, and with it the sequence."""
    for cached in _caches:
        cached.cache_clear()
