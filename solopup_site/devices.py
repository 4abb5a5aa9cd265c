"""Other machines: their tokens, and the names that keep their folders apart."""

import hashlib
import re
import secrets
import socket
from dataclasses import replace
from datetime import timedelta
from functools import cache

from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone

from ledger.errors import Refused
from ledger.folders import Folder, identify
from solopup_site.home import write_private
from solopup_site.models import Device, FirstMachine

NAME = re.compile(r"\w[\w.-]{0,99}")
SEEN_EVERY = timedelta(minutes=5)


def add_device(name: str) -> str:
    """Returns the token, of which only a hash is kept. A revoked name gets a new token and keeps its projects."""
    if not NAME.fullmatch(name):
        raise Refused("A device's name takes up to 100 letters, digits, dots and dashes, such as work-laptop.")
    token = f"solopup_device_{secrets.token_urlsafe(32)}"
    fresh = {"token_hash": _hash(token), "added_at": timezone.now(), "seen_at": None, "revoked_at": None}
    with transaction.atomic(using="control"):
        if Device.objects.filter(name=name, revoked_at=None).exists():
            raise Refused(f"{name} already has a token. To replace it, first run `solopup device revoke {name}`.")
        Device.objects.update_or_create(name=name, defaults=fresh)
    return token


def revoke_device(name: str) -> None:
    if not Device.objects.filter(name=name).exists():
        raise Refused(f"No device is named {name}. `solopup device list` shows them.")
    Device.objects.filter(name=name, revoked_at=None).update(revoked_at=timezone.now())


def admit_device(token: str) -> Device | None:
    """Never cached, so that a revocation holds on every node at once."""
    device = Device.objects.filter(token_hash=_hash(token), revoked_at=None).first()
    if device and (not device.seen_at or device.seen_at < timezone.now() - SEEN_EVERY):
        Device.objects.filter(pk=device.pk).update(seen_at=timezone.now())
    return device


def locate_here(cwd: str) -> Folder:
    """The root of a folder on this machine's disk."""
    return replace(identify(cwd), device=name_this_machine())


@cache
def name_this_machine() -> str:
    """Nodes on several machines each see a disk of their own, where the same path may be another project."""
    if connection.vendor != "postgresql":
        return ""
    kept = settings.SOLOPUP_HOME / "machine"  # kept, as a laptop's host name can change with the network
    if not kept.exists():
        write_private(kept, socket.gethostname())
    name = kept.read_text(encoding="utf-8-sig").strip()[:100]
    first = FirstMachine.objects.get_or_create(id=1, defaults={"name": name})[0]
    return "" if name == first.name else name


def _hash(token: str) -> str:
    """A fast hash is enough: the token is random, not chosen."""
    return hashlib.sha256(token.encode()).hexdigest()
