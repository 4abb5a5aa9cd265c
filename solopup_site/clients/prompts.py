"""Which of Claude Code's prompts a human wrote, and seeing that each reaches the service."""

import re
from contextlib import suppress
from typing import Any

from ledger.errors import Refused
from solopup_site.clients.notes import Prompt, Session, read_note, write_note
from solopup_site.clients.service import Service
from solopup_site.clients.transcript import Said, read_prompts

# Results of background work, and messages from other agents and channels, arrive as prompts in tags like these.
ENVELOPE = re.compile(r"^<(?:[a-z-]{1,40}-(?:notification|message|reminder|event|activity)|channel|tick)[ >]", re.M)
SCHEDULED_PREFIX = 200  # a long prompt may be reported cut short


def note_scheduled(prompt: str) -> None:
    """A prompt that the model has scheduled will come back looking just like a typed one."""
    write_note("scheduled", prompt.strip()[:SCHEDULED_PREFIX], True)


def is_human(prompt: str) -> bool:
    return not ENVELOPE.search(prompt) and not read_note("scheduled", prompt.strip()[:SCHEDULED_PREFIX])


def describe_seat(service: Service, session: Session) -> dict[str, Any]:
    return {"session": session["id"], "subagent": session["subagent"], **service.describe_place(session["folder"])}


def describe_message(prompt: Prompt, said: Said) -> dict[str, str]:
    return {"id": prompt["id"], "at": prompt["at"], "text": said.text, "assistantBefore": said.assistant_before}


def deliver_missed(service: Service, session: Session) -> None:
    """Send, in order, what was said while the service was away. What cannot be sent stays in `missed`."""
    if not (missed := list(session["missed"])):
        return
    # While the service is still away this fails, and the transcript need not be read.
    service.post("/sources", describe_seat(service, session) | {"messages": []})
    found = read_prompts(session["transcript"], {prompt["id"]: prompt["length"] for prompt in missed})
    complete = True
    for prompt in missed:
        if said := found.get(prompt["id"]):
            # The reply to a prompt that is not stored is left out too: it may have been meant to go unremembered.
            message = describe_message(prompt, said if complete else Said(said.text, ""))
            with suppress(Refused):
                seat = describe_seat(service, session) | service.describe_place(prompt["folder"])
                service.post("/sources", seat | {"messages": [message]})
                session["missed"].remove(prompt)
        complete = prompt not in session["missed"]


def has_latest(session: Session) -> bool:
    """Whether the service has confirmed the latest human prompt."""
    return all(prompt["id"] != session["latest"] for prompt in session["missed"])
