"""Memories as lines of terminal text."""

from datetime import datetime
from typing import Any

from django.utils import timezone

from memory.meaning import spell_terms


def show_hit(hit: dict[str, Any]) -> list[str]:
    """A memory or a message, as `memory.views` describes it."""
    day = hit["saidAt"][:10]
    if "kind" not in hit:
        return [f"{hit['id']}  {day}", indent(hit["text"])]
    notes = [hit["scope"], hit["kind"], day]
    notes += [hit["state"]] * hit["past"] + ["private"] * hit["private"] + ["imported"] * (hit["origin"] == "import")
    lines = [f"{hit['id']}  {', '.join(notes)}", indent(" › ".join(filter(None, [hit.get("context"), hit["text"]])))]
    limits = {
        "only when": spell_terms(hit.get("conditions", [])),
        "except": spell_terms(hit.get("except", [])),
        "through": hit.get("expires"),
        "detail": hit.get("detail"),
    }
    return lines + [indent(f"{label}: {value}") for label, value in limits.items() if value]


def show_time(moment: datetime | None) -> str:
    return f"{timezone.localtime(moment):%Y-%m-%d %H:%M}" if moment else "never"


def indent(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.splitlines())
