"""The tools' parameters, written once. Descriptions are read by the model."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import AliasChoices, ConfigDict, Field, StringConstraints, model_validator

from solopup_site.api.fields import Cleaned, Masked, Shape, Text
from solopup_site.api.requests import Count, Moment

Dimension = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]{0,39}$")]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000), Cleaned]
Phrase = Annotated[str, Field(min_length=1, max_length=160), Cleaned, Masked]
OneScope = Literal["project", "global"]
AnyScope = Literal["both", "project", "global"]


class Closed(Shape):
    model_config = ConfigDict(extra="forbid")


class Term(Closed):
    dimension: Dimension = Field(description="Such as task, path, audience or document_kind.")
    value: Phrase


class Relation(Closed):
    target: Words = Field(description="The id of a claim or belief.")
    stance: Literal["supports", "contradicts"]


class Meaning(Closed):
    kind: Literal["preference", "decision", "claim", "belief", "value", "reference", "episode"] = Field(
        description="preference: how work is to be done. decision: settled for this project. claim: a self-report or "
        "unverified fact. belief: anything hedged. value: what they care about. reference: where to look. "
        "episode: something that happened or was measured."
    )
    conditions: list[Term] = Field([], max_length=8, description="All must hold. Only those that the user gave.")
    exceptions: list[Term] = Field([], alias="except", max_length=8, description="Any one excludes.")
    alternatives: list[Phrase] = Field([], max_length=3, description="For a belief: other explanations.")
    falsified_by: list[Phrase] = Field([], max_length=3, description="For a belief: what would refute it.")
    relations: list[Relation] = Field([], max_length=3, description="For a claim or episode.")

    @model_validator(mode="after")
    def check(self) -> Self:
        if len({term.dimension for term in self.conditions}) < len(self.conditions):
            raise ValueError("conditions may name each dimension only once")
        if any(term in self.exceptions for term in self.conditions):
            raise ValueError("the same term cannot be in conditions and except")
        if self.relations and self.kind not in ("claim", "episode"):
            raise ValueError("only a claim or an episode takes relations")
        return self


class Observed(Closed):
    call_id: Words
    quote: Words


class WriteArguments(Closed):
    summary: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500), Cleaned] = Field(
        description="One statement, in the user's language and as far as possible their exact words, with its "
        "conditions and exceptions. Add nothing."
    )
    meaning: Meaning
    quote: Words | None = Field(None, description="The user's exact words that support it. Found if left out.")
    type: Literal["user", "feedback", "project", "reference"] | None = Field(None, description="A filing topic.")
    detail: Annotated[str, Field(max_length=4000), Cleaned] | None = Field(None, description="More of their words.")
    scope: OneScope | None = Field(
        None, description="project by default. global only for what is about the user, or said of all projects."
    )
    expires: date | None = Field(None, lt=date.max, description="The last day it holds, if the user gave one.")
    supersedes: Words | None = Field(None, description="The id of the memory that this changes, or words unique to it.")
    revision_mode: Literal["value", "replace"] | None = Field(
        None, description="value (default) keeps the old kind, scope, limits and expiry. replace keeps nothing."
    )
    observation: Observed | None = Field(
        None, description="For an episode: a tool call of this session (see memory_status) and words from its result."
    )

    @model_validator(mode="after")
    def check(self) -> Self:
        if self.revision_mode and not self.supersedes:
            raise ValueError("revisionMode needs supersedes")
        if self.scope == "global" and (self.type == "project" or self.meaning.kind == "decision"):
            raise ValueError("scope cannot be global for type project or kind decision")
        if self.observation and self.meaning.kind != "episode":
            raise ValueError("observation needs kind episode")
        return self


class Task(Closed):
    affects_decision: bool
    experiment_possible: bool = False


class SearchArguments(Closed):
    query: Text = Field(description="Words in any language, or a memory's id.")
    view: Literal["current", "history", "sources"] = Field(
        "current", description="history adds past values. sources searches all that the user said in this project."
    )
    scope: AnyScope = "both"
    mode: Literal["ranked", "exact"] = Field("ranked", description="exact is a case-sensitive substring.")
    limit: int = Field(8, description="At most 20.")
    include_private: bool = Field(False, description="Only when the user asks about their own private matters.")
    context: dict[Dimension, Text] = Field({}, max_length=8, description="The task's dimensions, to test limits.")
    task: Task | None = None
    as_of: Moment | None = Field(None, description="With history or sources: as things stood at this time.")
    at_sequence: Count | None = Field(None, description="Like asOf, by a sequence from memory_status.")

    @model_validator(mode="after")
    def check(self) -> Self:
        if self.as_of and self.at_sequence is not None:
            raise ValueError("give asOf or atSequence, not both")
        if self.view == "current" and (self.as_of or self.at_sequence is not None):
            raise ValueError("asOf and atSequence need view history or sources")
        return self


class ForgetArguments(Closed):
    match: Words | None = Field(None, description="The memory's id, or words unique to it.")
    expired: bool = Field(False, description="Instead of match: forget all expired memories.")
    scope: OneScope | None = Field(None, description="project by default; an id is found in either.")

    @model_validator(mode="after")
    def check(self) -> Self:
        if bool(self.match) == self.expired:
            raise ValueError("give either match or expired")
        return self


class StatusArguments(Closed):
    scope: AnyScope = "project"
    include_observations: bool = Field(False, description="List the tool results that memory_write can cite.")


class SourceArguments(Closed):
    id: Words = Field(validation_alias=AliasChoices("id", "recordId"), description="The memory's id.")
    scope: OneScope | None = None
    include_private: bool = False
