"""Huey's settings. The queue is only a wake-up call: rows record what is due."""

import os
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from ledger.errors import Refused
from ledger.keys import make_key
from solopup_site.databases import WAIT_SECONDS, configure_databases, journal_mode, require_extra


def configure_queue(home: Path) -> dict[str, Any]:
    common = {"name": "solopup", "immediate": False, "results": False}
    if not (url := os.environ.get("SOLOPUP_REDIS_URL")):
        file = {"filename": str(home / "queue.sqlite3"), "journal_mode": journal_mode(), "timeout": WAIT_SECONDS}
        return common | file | {"huey_class": "huey.SqliteHuey"}
    require_extra("redis", "SOLOPUP_REDIS_URL")
    from redis.connection import parse_url

    try:
        parse_url(url)
    except ValueError:  # its message can quote the password
        raise ImproperlyConfigured("SOLOPUP_REDIS_URL must look like redis://:PASSWORD@HOST:6379/0.") from None
    # Stores that share a Redis must not take each other's wake-ups.
    name = f"solopup_{make_key(str(configure_databases(home)['default']['NAME']))}"
    return common | {"name": name, "url": url, "huey_class": "solopup_site.redis_queue.RedisQueue"}


def check_queue() -> None:
    if "url" not in settings.HUEY:
        return
    from huey.contrib.djhuey import HUEY
    from redis import RedisError

    try:
        HUEY.pending_count()
    except RedisError as error:
        raise Refused(f"Cannot use Redis (SOLOPUP_REDIS_URL): {error}") from error
