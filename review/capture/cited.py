"""Words that capture leaves alone."""

from ledger.models import Source
from ledger.withholding import take_back
from memory.models import Span
from review.local.splitting import sentences
from review.models import Candidate, Quote, Voter


def is_spoken_for(span: Span) -> bool:
    """Whether a candidate already cites these words. One that failed its checks leaves them free for a better try."""
    quotes = Quote.objects.filter(source=span.source, start__lt=span.end, end__gt=span.start, inherited=False)
    outcomes = quotes.values_list("candidate__status", "candidate__decided_by")
    return any(status != Candidate.Status.REJECTED or by != Voter.CODE for status, by in outcomes)


def bar_queued(words: str, project_id: int | None) -> bool:
    """For a request to forget that comes before capture does. Returns whether a waiting sentence held the words."""
    queued = Source.objects.filter(project=project_id, awaits_capture=True, text__icontains=words, citations=None)
    barred = False
    for source in queued:
        if spans := [span for span in sentences(source.text) if words.lower() in source.text[slice(*span)].lower()]:
            take_back(source, spans)
            barred = True
    return barred
