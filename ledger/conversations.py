"""A host's sessions."""

from django.utils import timezone

from ledger.changes import record, until_changed, writing
from ledger.models import Conversation


def touch_conversation(session: str, provider: str = "", model: str = "") -> Conversation:
    """Note that the session is alive, and which model its host offers."""
    route = {"provider": provider, "model": model} if provider else {}
    with writing():
        conversation, created = Conversation.objects.get_or_create(session=session, defaults=route)
        if created:
            record("add", conversation, actor="user")
        else:
            changes = {"seen_at": timezone.now(), **route}
            Conversation.objects.filter(pk=conversation.pk).update(**changes)
            vars(conversation).update(changes)
    return conversation


def switch_memory(conversation: Conversation, *, on: bool) -> None:
    with writing():
        conversation.memory_off = not on
        conversation.save(update_fields=["memory_off"])
        record("memory-on" if on else "memory-off", conversation, actor="user")


def is_memory_off(session: str) -> bool:
    return session in _switched_off()


@until_changed("conversation")
def _switched_off() -> frozenset[str]:
    return frozenset(Conversation.objects.filter(memory_off=True).values_list("session", flat=True))
