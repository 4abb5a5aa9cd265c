"""Routes that follow a conversation."""

from ninja import Router

from solopup_site.api.auth import ApiRequest
from solopup_site.api.replies import NextCheck, Said, Stored, TurnOut
from solopup_site.api.requests import CommandIn, SessionIn, SourcesIn, TurnIn
from solopup_site.operations import slash_command, turns

router = Router(tags=["conversation"])


@router.post("/turns", response=TurnOut)
def take_turn(request: ApiRequest, body: TurnIn) -> TurnOut:
    """Store the user's message, and say what to add to the prompt."""
    composed = turns.take_turn(
        request.auth.seat(body),
        body.message.read() if body.message else None,
        visible=body.visible,
        reports_end=body.reports_end,
    )
    return TurnOut(briefing=composed.text, briefingId=composed.uid, blank=composed.blank)


@router.post("/turns/end", response=NextCheck)
def end_turn(request: ApiRequest, body: SessionIn) -> NextCheck:
    return NextCheck(checkAgainIn=turns.end_turn(body.session, body.route))


@router.post("/sources", response=Stored)
def add_sources(request: ApiRequest, body: SourcesIn) -> Stored:
    """Store messages with no briefing. Known ids are skipped."""
    return Stored(stored=turns.add_messages(request.auth.seat(body), [message.read() for message in body.messages]))


@router.post("/flush", response=NextCheck)
def flush(request: ApiRequest, body: SessionIn) -> NextCheck:
    """Return once consolidation has done all that it can without the host."""
    return NextCheck(checkAgainIn=turns.flush(body.session, body.route))


@router.post("/command", response=Said)
def run_command(request: ApiRequest, body: CommandIn) -> Said:
    """The host's `/memory` command."""
    return Said(text=slash_command.run(request.auth.seat(body), body.input))
