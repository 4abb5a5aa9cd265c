"""Words that capture leaves alone."""

from memory.models import Span
from review.models import Candidate, Quote, Voter


def is_spoken_for(span: Span) -> bool:
    """Whether a candidate already cites these words. One that failed its checks leaves them free for a better try."""
    quotes = Quote.objects.filter(source=span.source, start__lt=span.end, end__gt=span.start, inherited=False)
    outcomes = quotes.values_list("candidate__status", "candidate__decided_by")
    return any(status != Candidate.Status.REJECTED or by != Voter.CODE for status, by in outcomes)
