"""The two steps of a command that cannot be taken back: a preview, and applying exactly what it showed."""

from argparse import ArgumentParser
from typing import Any

from ledger.errors import Refused


def add_review_options(parser: ArgumentParser) -> None:
    parser.add_argument("--apply", action="store_true", help="do it; without this, only preview")
    parser.add_argument("--reviewed", metavar="HASH", help="the hash that the preview printed")


def read_review(options: dict[str, Any]) -> str | None:
    """The hash to apply, or None for a preview."""
    if options["apply"] != bool(options["reviewed"]):
        raise Refused("--apply and --reviewed HASH go together. Run it without them first: the preview has the hash.")
    return options["reviewed"] or None
