"""memory_forget."""

from typing import Any

from django.utils import timezone

from ledger.changes import writing
from ledger.models import Event
from memory.forgetting import forget_memory
from memory.models import Memory
from memory.queries import in_reach, in_scope, pick_memory
from review.capture.cited import bar_queued
from solopup_site.operations.erasing import agree_with_log
from solopup_site.tools.context import Context
from solopup_site.tools.schemas import ForgetArguments


def forget(context: Context, arguments: ForgetArguments) -> dict[str, Any]:
    context.require_reading()
    context.require_writing()
    visible = Memory.objects.filter(in_reach(context.seat.project_id)).exclude(state=Memory.State.FORGOTTEN)
    memories = visible.filter(in_scope(arguments.scope or "project"))
    done = Event.objects.filter(subject="memory", action="forget", call=context.call)
    queued = False
    with writing():
        if not done.exists():
            if arguments.match:
                chosen = [visible.filter(uid=arguments.match).first() or pick_memory(memories, arguments.match)]
            else:
                chosen = list(memories.filter(current__expires_at__lte=timezone.now()))
            for memory in filter(None, chosen):
                forget_memory(memory, actor="agent", call=context.call)
            if arguments.match and not any(chosen):
                queued = bar_queued(arguments.match, context.seat.project_id)
        agree_with_log()
    ids = list(Memory.objects.filter(pk__in=done.values("row")).values_list("uid", flat=True))
    nothing = "Nothing matched in that scope. memory_search gives a memory's id."
    unsaved = "It had not been saved yet, and now will not be." if queued else nothing
    return {"removed": len(ids), "ids": ids, "explanation": "Forgotten. Stop using it." if ids else unsaved}
