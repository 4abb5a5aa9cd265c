"""Huey on Redis. An outage delays background work and fails no request."""

import logging
import time
from typing import Any

from huey import RedisHuey
from redis import ConnectionPool, RedisError

logger = logging.getLogger(__name__)


class RedisQueue(RedisHuey):  # type: ignore[misc]
    def __init__(self, name: str, *, url: str, **options: Any) -> None:
        # Short waits, as a turn may be what enqueues.
        pool = ConnectionPool.from_url(url, socket_connect_timeout=0.5, socket_timeout=1)
        super().__init__(name, connection_pool=pool, read_timeout=0.5, **options)
        self.reachable = True

    def enqueue(self, task: Any) -> Any:
        try:
            return super().enqueue(task)
        except RedisError as error:
            self._report(error)

    def dequeue(self) -> Any:
        try:
            task = super().dequeue()
        except RedisError as error:
            self._report(error)
            time.sleep(1)
            return None
        self.reachable = True
        return task

    def enqueue_scheduled(self, timestamp: Any = None) -> list[Any]:
        return []  # no task is ever delayed, so the scheduler need not ask Redis every second

    def _report(self, error: RedisError) -> None:
        if self.reachable:
            logger.warning("Background work waits until Redis is back: %s", error)
        self.reachable = False
