"""Routes by which a host runs our model calls on its own model."""

from ninja import Path, Router
from ninja.errors import HttpError

from review.capture.schedule import seconds_until_work
from review.llm.answering import Answer
from review.llm.calls import describe_call
from review.models import ModelCall
from solopup_site.api.auth import ApiRequest
from solopup_site.api.fields import Name
from solopup_site.api.replies import Answered, Leased
from solopup_site.api.requests import AnswerIn, LeaseIn
from solopup_site.operations import capturing
from solopup_site.tools.write import describe_write

router = Router(tags=["model calls"])


@router.post("/calls/lease", response=Leased)
def lease(request: ApiRequest, body: LeaseIn) -> Leased:
    """The next call from a conversation that ran on this provider."""
    call = capturing.lease_for_host(body.provider)
    return Leased(calls=[describe_call(call)] if call else [], checkAgainIn=seconds_until_work(body.provider))


@router.post("/calls/{uid}/answer", response=Answered)
def answer(request: ApiRequest, uid: Path[Name], body: AnswerIn) -> Answered:
    if not (call := ModelCall.objects.filter(uid=uid).exclude(provider="").first()):
        raise HttpError(404, "uid: no such call.")
    capturing.finish_call(call, Answer(**body.model_dump(exclude_none=True)))
    candidate = None if call.background else call.candidates.first()
    return Answered(result=describe_write(candidate) if candidate else None)
