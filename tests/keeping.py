"""Shorthand for the owner's two-step operations."""

import json

from memory.models import Memory
from solopup_site.operations import erasing, restoring
from solopup_site.operations.backing_up import back_up
from solopup_site.operations.verifying import check_store


def erase(target):
    """A row, or a memory's id."""
    target = Memory.objects.get(uid=target) if isinstance(target, str) else target
    plan = erasing.erase(target, reviewed=erasing.preview_erasure(target).review)
    assert check_store() == []
    return plan


def snapshot(folder):
    back_up(to=folder)
    return folder


def restore(folder):
    plan = restoring.restore(folder, reviewed=restoring.preview_restore(folder).review)
    assert check_store() == []
    return plan


def review(service, *command):
    """The command line that applies what this one previews."""
    return [*command, "--apply", "--reviewed", json.loads(service.run(*command, "--json").stdout)["review"]]
