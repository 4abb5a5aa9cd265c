"""Identifiers that hold no text and mean the same in every store."""

import hashlib
import json
import secrets


def new_uid() -> str:
    return secrets.token_hex(6)


def make_key(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
