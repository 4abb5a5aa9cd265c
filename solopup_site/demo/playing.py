"""Plays story.toml through the real pipeline. The script stands in for the judges, so every run ends the same."""

import json
import tomllib
from datetime import datetime, timedelta
from importlib.resources import files
from typing import Any
from uuid import uuid4

from django.utils import timezone

from ledger.changes import latest_change
from ledger.folders import describe_elsewhere
from ledger.models import Conversation, Event, Source
from ledger.sources import Message
from memory.curating import pin_memory
from memory.forgetting import forget_memory
from memory.models import Memory
from review.llm.answering import Answer
from review.llm.calls import Route, lease_call
from review.llm.proposing import request_proposals
from review.models import Check, ModelCall, Vote
from review.tidying import QUESTIONS, ask_owner
from solopup_site.operations.capturing import finish_call
from solopup_site.operations.seat import Seat
from solopup_site.operations.turns import take_turn

ROUTE = Route("demo", "scripted-model")
Line = dict[str, Any]


def play_story() -> None:
    story = tomllib.loads((files(__package__) / "story.toml").read_text(encoding="utf-8"))
    for scene in story["conversation"]:
        folder = describe_elsewhere(**story["folders"][scene["folder"]])
        seat = Seat(f"demo-{uuid4().hex[:8]}", folder, ROUTE)
        began = timezone.localtime() - timedelta(days=scene["days_ago"], hours=1 + scene["days_ago"] % 5)
        earlier = latest_change()
        for number, line in enumerate(scene["lines"]):
            _say(seat, line, began + timedelta(minutes=7 * number))
        _backdate(seat.open_conversation(), began, events_after=earlier)


def _say(seat: Seat, line: Line, at: datetime) -> None:
    message = Message(uuid4().hex, line["user"], at, line.get("assistant", ""))
    take_turn(seat, message)
    request_proposals([Source.objects.get(message_id=message.id)], conversation=seat.open_conversation(), route=ROUTE)
    while call := lease_call(ROUTE.provider):
        finish_call(call, _answer(call, line))
    for memory in Memory.objects.filter(current__said_at=at):
        if line.get("pin"):
            pin_memory(memory, pinned=True)
        if line.get("forget"):
            forget_memory(memory, actor="owner")
        if "rivals" in line:
            older = Memory.objects.get(current__text__contains=line["rivals"])
            ask_owner(memory.value, older.value, QUESTIONS["replaces"])


def _answer(call: ModelCall, line: Line) -> Answer:
    prompt = json.loads(call.prompt)
    if "outage" in line and call.attempt == 1 and call.purpose == ModelCall.Purpose.PROPOSE:
        return Answer(error=line["outage"])
    if call.purpose == ModelCall.Purpose.REVIEW:
        doubts = line.get("doubts", {})
        votes = {check: Vote.UNCERTAIN if check in doubts else Vote.SUPPORTED for check in Check.values}
        return Answer(json.dumps({"reviews": [{"label": "c1", "votes": votes, "why": doubts}]}, ensure_ascii=False))
    items = []
    if "quote" in line:
        old = (known["label"] for known in prompt["memories"] if line.get("replaces", "\0") in known["text"])
        item = {"message": "m1", "quote": line["quote"], "text": line["quote"], "replaces": next(old, None)}
        items.append(item | {"kind": "preference", "scope": "project"} | line.get("as", {}))
    return Answer(json.dumps({"memories": items}, ensure_ascii=False))


def _backdate(conversation: Conversation, at: datetime, *, events_after: int) -> None:
    """Services stamp rows with the clock, which would put the whole month into one minute."""
    Conversation.objects.filter(pk=conversation.pk).update(started_at=at, seen_at=at)
    conversation.calls.update(created_at=at)
    conversation.briefings.update(created_at=at)
    Event.objects.filter(pk__gt=events_after).update(at=at)
