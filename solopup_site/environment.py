"""Settings that outlast a shell, so that every process on one data folder has the same, whoever starts it."""

import json
import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from solopup_site.home import expand, write_private

SETTINGS_FILE, RECORD_FILE, POSTGRES_MARK = "settings.env", "last-serve.json", "uses-postgres"
PLAIN = (
    "SOLOPUP_ALLOWED_HOSTS",
    "SOLOPUP_CAPTURE",
    "SOLOPUP_DAILY_TOKENS",
    "SOLOPUP_EMBEDDING",
    "SOLOPUP_LLM_MODEL",
    "SOLOPUP_LLM_URL",
    "SOLOPUP_MODEL_CACHE",
    "SOLOPUP_OPENING_BYTES",
    "SOLOPUP_TIME_ZONE",
    "SOLOPUP_TURN_BYTES",
    "HF_ENDPOINT",
)
SECRET = (
    "SOLOPUP_CONTROL_DATABASE_URL",
    "SOLOPUP_DATABASE_URL",
    "SOLOPUP_LLM_KEY",
    "SOLOPUP_REDIS_URL",
    "SOLOPUP_SECRET_KEY",
)
ASSIGNMENT = re.compile(r"""(?:export )?(\w+) ?= ?(?:"([^"]*)"|'([^']*)'|([^"'].*?)?)(?:\s+#.*)?""")


def load_settings(home: Path, *, inherit: bool) -> None:
    """Fill gaps in the environment from the settings file, and with `inherit` from the last `serve` started by hand."""
    record = home / RECORD_FILE
    try:
        inherited = dict(json.loads(record.read_bytes())) if inherit and record.exists() else {}
    except (ValueError, TypeError):
        raise ImproperlyConfigured(f"{record} is damaged. Running `solopup serve` writes it anew.") from None
    for name, value in (inherited | read_settings(home)).items():
        os.environ.setdefault(name, value)
    if (home / POSTGRES_MARK).exists() and not os.environ.get("SOLOPUP_DATABASE_URL"):
        raise ImproperlyConfigured(
            f"this data folder was last served on PostgreSQL. Put SOLOPUP_DATABASE_URL in {home / SETTINGS_FILE}, "
            f"or delete {home / POSTGRES_MARK} to use SQLite."
        )


def read_settings(home: Path) -> dict[str, str]:
    """Strict, unlike the .env libraries: a line skipped in silence could be the one that turns capture off."""
    path = home / SETTINGS_FILE
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines() if path.exists() else []
    except UnicodeDecodeError:
        raise ImproperlyConfigured(f"{path} must be saved as UTF-8.") from None
    found = {}
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith("#"):
            continue
        if not (match := ASSIGNMENT.fullmatch(line)):
            raise ImproperlyConfigured(f"line {number} of {path} must look like NAME=value.")
        if match[1] not in PLAIN + SECRET:
            raise ImproperlyConfigured(f"line {number} of {path}: {match[1]} is not a setting for this file.")
        found[match[1]] = match[2] or match[3] or match[4] or ""
    return found


def record_settings(home: Path) -> None:
    """Keep what this process was given beyond the settings file, secrets left out."""
    filed = read_settings(home)
    given = {name: value for name in PLAIN if (value := os.environ.get(name)) and value != filed.get(name)}
    for name, value in given.items():
        if name in ("SOLOPUP_LLM_URL", "HF_ENDPOINT"):
            url = urlsplit(value)
            given[name] = url._replace(netloc=url.netloc.rpartition("@")[2], query="").geturl()
        elif name in ("SOLOPUP_EMBEDDING", "SOLOPUP_MODEL_CACHE") and value not in ("auto", "off"):
            given[name] = str(expand(value))
    write_private(home / RECORD_FILE, json.dumps(given, indent=2))
