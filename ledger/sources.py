"""Stores what was said, with secrets masked first."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import uuid4

from django.utils import timezone

from ledger.barriers import blank_spans, load_barriers
from ledger.changes import record, writing
from ledger.errors import Refused
from ledger.keys import make_key
from ledger.masking import clean_text, mask_secrets
from ledger.models import Conversation, Project, Source
from ledger.opt_out import asks_not_to_remember, find_reach
from ledger.privacy import is_private
from ledger.withholding import cover_next, covers_next, take_back

MESSAGE_BYTES = 256 * 1024
CONTEXT_CHARACTERS = 2000


@dataclass(frozen=True)
class Message:
    id: str
    text: str
    at: datetime
    assistant_before: str = ""


def safe_text(text: str) -> str:
    """Text as it may be stored or sent to a model."""
    return mask_secrets(clean_text(text))


def draft_source(*, message_id: str, text: str, at: datetime, **fields: object) -> Source:
    """An unsaved source. Masking takes time, so it happens before the write lock is taken."""
    if len(text.encode(errors="replace")) > MESSAGE_BYTES:
        raise Refused(f"text: longer than the limit of {MESSAGE_BYTES // 1024} KiB.")
    text = safe_text(text)
    offset = (at.utcoffset() or timedelta()) // timedelta(minutes=1)
    return Source(message_id=message_id, text=text, said_at=at, utc_offset=offset, private=is_private(text), **fields)


def draft_message(message: Message) -> Source:
    source = draft_source(message_id=message.id, text=message.text, at=message.at)
    # Masked before the cut, which could otherwise part a secret from the words that give it away.
    source.assistant_before = safe_text(message.assistant_before)[-CONTEXT_CHARACTERS:]
    source.withheld = asks_not_to_remember(source.text)
    return source


def store_sources(sources: Sequence[Source], *, actor: str) -> list[Source]:
    """Save those that are neither known nor erased, and return them."""
    with writing():
        barriers = load_barriers()
        known = Source.objects.only("message_id").in_bulk([s.message_id for s in sources], field_name="message_id")
        fresh: dict[str, Source] = {}
        for source in sources:
            if source.message_id not in known and not barriers.blocks_source(source):
                source.text = blank_spans(source.text, barriers.erased_spans.get(source.key, ()))
                if source.key in barriers.echoes:
                    source.assistant_before = ""
                fresh.setdefault(source.message_id, source)
        stored = Source.objects.bulk_create(fresh.values())
        record("add", *stored, actor=actor)
    return stored


def store_messages(
    drafts: Sequence[Source], *, conversation: Conversation, project: Project, capture: bool, actor: str = "user"
) -> list[Source]:
    """Add a conversation's next messages, in the order in which they were said."""
    with writing():
        barriers, latest = load_barriers(), _latest_message(conversation)
        unheard = bool(latest and latest.withheld) or barriers.blocks_reply(name_position(conversation, latest))
        reaches = [find_reach(source.text) if source.withheld else None for source in drafts]
        covered = bool(latest and covers_next(latest))
        for source, reach in zip(drafts, reaches, strict=True):
            source.conversation, source.project = conversation, project
            source.withheld |= conversation.memory_off or covered
            covered = reach == "next"
            if source.withheld:
                source.text, source.private = "", False
            if source.withheld or unheard:  # the reply to a withheld or erased message is not kept either
                source.assistant_before = ""
            source.awaits_capture = capture and bool(source.text.strip())
            unheard = source.withheld or barriers.blocks_reply(source.key)
        stored = store_sources(drafts, actor=actor)
        for source, reach in zip(drafts, reaches, strict=True):
            if source.pk and reach == "next":
                cover_next(source)
            elif source.pk and reach and (previous := _latest_message(conversation, before=source)) and previous.text:
                take_back(previous, [(0, len(previous.text))])
        return stored


def name_position(conversation: Conversation, latest: Source | None) -> str:
    """How a barrier names the point that a conversation has reached."""
    return latest.key if latest else make_key(conversation.session)


def latest_is_withheld(conversation: Conversation) -> bool:
    latest = _latest_message(conversation)
    return bool(latest and latest.withheld)


def store_owner_words(text: str, *, project: Project | None) -> Source:
    draft = draft_source(
        message_id=f"owner:{uuid4().hex}",
        text=text,
        at=timezone.localtime(),
        origin=Source.Origin.OWNER,
        project=project,
    )
    return store_sources([draft], actor="owner")[0]


def _latest_message(conversation: Conversation, *, before: Source | None = None) -> Source | None:
    messages = conversation.sources.filter(origin=Source.Origin.MESSAGE)
    messages = messages.filter(pk__lt=before.pk) if before else messages
    return messages.only("message_id", "withheld", "conversation").order_by("id").last()
