"""Certificates for tool results. One proves what a tool printed then, and nothing more."""

from dataclasses import dataclass
from datetime import datetime

from ledger.errors import Refused
from ledger.keys import make_key
from ledger.models import Conversation, Project, Source
from ledger.sources import draft_source, safe_text, store_sources
from memory.models import Span

RESULT_BYTES = 16 * 1024


@dataclass(frozen=True)
class Observation:
    """A result that the host vouches for: it ran in this session, and the model saw it."""

    call_id: str
    tool_name: str
    text: str
    outcome: str
    at: datetime

    @property
    def problem(self) -> str:
        if self.tool_name.startswith("memory_"):
            return "memory's own output is no evidence"
        if len(self.text.encode()) > RESULT_BYTES:
            return "the result is longer than 16 KiB"
        return "the result holds a secret" if safe_text(self.text) != self.text else ""


def certify(observation: Observation, quote: str, *, conversation: Conversation, project: Project) -> Span:
    if observation.problem:
        raise Refused(f"observation.callId: {observation.problem}.")
    if (start := observation.text.find(quote)) < 0:
        raise Refused("observation.quote: these words are not in that tool result.")
    # The same output of the same tool is one piece of evidence, however often it is run.
    message_id = f"tool:{make_key(project.uid, observation.tool_name, observation.text)}"
    draft = draft_source(
        message_id=message_id,
        text=observation.text,
        at=observation.at,
        origin=Source.Origin.TOOL,
        locator=f"{observation.tool_name} ({observation.outcome})",
        conversation=conversation,
        project=project,
    )
    store_sources([draft], actor="agent")
    if not (source := Source.objects.filter(message_id=message_id).first()):
        raise Refused("observation.callId: that result was erased.")
    return Span(source, start, start + len(quote))
