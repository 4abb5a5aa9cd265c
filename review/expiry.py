"""Find the last day on which a statement holds."""

import re
from datetime import date, datetime, timedelta

from ledger.words import flatten


def find_expiry(text: str, said_at: datetime) -> date | None:
    """Return the last day on which the statement holds, counted from the speaker's own date."""
    if re.search(r"until tomorrow|到明天", flatten(text)):
        return said_at.date() + timedelta(days=1)
    return None
