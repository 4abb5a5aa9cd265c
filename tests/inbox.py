"""Candidates that wait for the owner, made by the real services."""

from memory.models import Span
from review.checks import doubt
from review.deciding import decide, submit
from review.models import Candidate, Check, Voter
from review.proposals import propose
from review.tidying import ask_owner
from tests.factories import SourceFactory

WHY = "It is not clear that this was meant to last."


def make_pending(text, project, *, message=None, source=None, **fields):
    """It cites `text` within `message`. `source` holds more fields of that message."""
    source = SourceFactory(text=message or text, project=project, **source or {})
    start = source.text.index(text)
    fields = {"kind": "preference", "origin": "capture", "conversation": source.conversation} | fields
    candidate = submit(propose(text, [Span(source, start, start + len(text))], project=project, **fields), {})
    decide(candidate, {Check.DURABILITY: doubt(WHY, Voter.LOCAL)}, voter=Voter.LOCAL)
    return candidate


def make_rivalry(newer, older):
    """The question whether one memory should retire another."""
    assert ask_owner(newer.value, older.value, "These two memories seem to contradict each other.")
    return Candidate.objects.latest("id")
