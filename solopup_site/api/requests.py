"""What hosts send."""

from datetime import UTC, datetime
from typing import Annotated, Generic, Literal, TypeVar

from pydantic import AwareDatetime, Field

from ledger.sources import Message
from review.llm.calls import Route
from review.observations import Observation
from solopup_site.api.fields import Cleaned, FolderPath, Id, Name, Shape, Text

Arguments = TypeVar("Arguments")
Moment = Annotated[AwareDatetime, Field(gt=datetime(1970, 1, 2, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC))]
Remote = Annotated[str, Field(max_length=2000), Cleaned]
Count = Annotated[int, Field(ge=0, le=10**8)]


class MessageIn(Shape):
    id: Id
    text: Text
    at: Moment
    assistant_before: Annotated[str, Cleaned] | None = None

    def read(self) -> Message:
        return Message(self.id, self.text, self.at, (self.assistant_before or "")[-20_000:])


class ModelIn(Shape):
    provider: Name
    model: Name


class Repository(Shape):
    root: FolderPath
    remote: Remote = ""


class SessionIn(Shape):
    session: Id
    model: ModelIn | None = Field(None, description="Given by a host that will run model calls.")

    @property
    def route(self) -> Route | None:
        return Route(self.model.provider, self.model.model) if self.model else None


class PlaceIn(SessionIn):
    cwd: FolderPath
    repository: Repository | None = Field(None, description="Given by a host on another machine.")
    subagent: bool = Field(False, description="A subagent may read, and its prompt is no source.")


class TurnIn(PlaceIn):
    message: MessageIn | None = None
    visible: list[Name] | None = Field(None, max_length=5000, description="Briefings that the model can still see.")
    reports_end: bool = Field(False, description="The host will post to /turns/end.")


class SourcesIn(PlaceIn):
    messages: list[MessageIn] = Field(max_length=500)


class CommandIn(PlaceIn):
    input: Text = ""


class ObservationIn(Shape):
    call_id: Id
    tool_name: Name
    text: Text
    outcome: Literal["succeeded", "error"]
    at: Moment

    def read(self) -> Observation:
        return Observation(self.call_id, self.tool_name, self.text, self.outcome, self.at)


class ToolCall(PlaceIn, Generic[Arguments]):
    call_id: Id
    arguments: Arguments
    observations: list[ObservationIn] = Field([], max_length=8)


class LeaseIn(Shape):
    provider: Name


class AnswerIn(Shape):
    text: Text | None = None
    error: Text | None = None
    truncated: bool = False
    input_tokens: Count | None = None
    output_tokens: Count | None = None


class Listing(Shape):
    cwd: FolderPath
    remote: Remote = Field("", description="Given by a host on another machine, whose cwd is then the project's root.")
    limit: int = Field(100, ge=1, le=1000)
    offset: Count = 0
    include_private: bool = False
