"""The records of an archive. They name each other by ids that mean the same in every store.

Reading one through `RECORD` checks it and masks its secrets. Building one in code does neither.
"""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AwareDatetime, Field, TypeAdapter
from typing_extensions import TypedDict

from ledger.masking import clean_text
from ledger.models import Barrier, Location, Project, Source
from ledger.sources import MESSAGE_BYTES, safe_text
from memory.models import Kind, Mode, Origin, Scope, Statement
from review.models import Candidate, Check, Vote, Voter

FORMAT, VERSION = "solopup-archive", 1

Clean = AfterValidator(clean_text)
# Masking can leave a message longer than it was when it passed the limit.
Text = Annotated[str, Field(max_length=4 * MESSAGE_BYTES), AfterValidator(safe_text)]
Uid = Annotated[str, Field(pattern=r"^[0-9A-Za-z]{1,12}$")]
Key = Annotated[str, Field(pattern=r"^[0-9A-Za-z]{1,32}$")]
MessageId = Annotated[str, Field(min_length=1, max_length=400), Clean]
Session = Annotated[str, Field(min_length=1, max_length=300), Clean]
# With room to be turned into any zone. An end date can be later, but is only ever compared.
EARLIEST = datetime(2, 1, 1, tzinfo=UTC)
Time = Annotated[AwareDatetime, Field(gt=EARLIEST, lt=datetime(9999, 1, 1, tzinfo=UTC))]
Ending = Annotated[AwareDatetime, Field(gt=EARLIEST, le=datetime(9999, 12, 31, 12, tzinfo=UTC))]
Offset = Annotated[int, Field(ge=0, lt=2**31)]


class Term(TypedDict):
    dimension: Text
    value: Text


class Stance(TypedDict):
    target: Uid
    stance: Literal["supports", "contradicts"]


@dataclass(kw_only=True, slots=True)
class Header:
    record: Literal["header"]
    format: str
    version: int
    installation: Uid
    created_at: Time


@dataclass(kw_only=True, slots=True)
class End:
    record: Literal["end"]
    count: int  # of the records between the header and this one


@dataclass(kw_only=True, slots=True)
class BarrierRecord:
    record: Literal["barrier"]
    uid: Uid
    at: Time
    action: Barrier.Action
    subject: Literal["memory", "source", "conversation", "project"]
    target: Key
    sources: list[Key] = field(default_factory=list)
    spans: list[tuple[Key, Offset, Offset]] = field(default_factory=list)
    digests: list[Key] = field(default_factory=list)
    spared: list[Key] = field(default_factory=list)
    echoes: list[Key] = field(default_factory=list)
    replies: list[Key] = field(default_factory=list)
    aliases: list[Key] = field(default_factory=list)


@dataclass(kw_only=True, slots=True)
class LocationRecord:
    path: Annotated[str, Clean]
    device: Annotated[str, Field(max_length=100), Clean] = ""
    stamp: Annotated[str, Clean] = ""
    inode: Annotated[str, Field(max_length=100), Clean] = ""
    remote: Annotated[str, Clean] = ""


@dataclass(kw_only=True, slots=True)
class ProjectRecord:
    record: Literal["project"]
    uid: Uid
    name: Annotated[str, Field(max_length=200), Clean]
    created_at: Time
    merged_uids: list[Uid] = field(default_factory=list)
    locations: list[LocationRecord] = field(default_factory=list)


@dataclass(kw_only=True, slots=True)
class ConversationRecord:
    record: Literal["conversation"]
    session: Session
    started_at: Time
    seen_at: Time
    memory_off: bool = False


@dataclass(kw_only=True, slots=True)
class SourceRecord:
    record: Literal["source"]
    message_id: MessageId
    origin: Source.Origin
    said_at: Time
    private: bool
    utc_offset: Annotated[int, Field(gt=-1440, lt=1440)] = 0
    conversation: Session | None = None
    project: Uid | None = None
    text: Text = ""
    assistant_before: Text = ""
    locator: Text = ""
    withheld: bool = False
    awaits_capture: bool = False

    def __post_init__(self) -> None:
        if self.origin in (Source.Origin.MESSAGE, Source.Origin.TOOL) and not (self.conversation and self.project):
            raise ValueError("a message or tool result needs its conversation and project")
        if self.withheld:
            self.text = self.assistant_before = ""


@dataclass(kw_only=True, slots=True)
class CitationRecord:
    source: MessageId
    start: Offset
    end: Offset
    quote: Annotated[str, Clean]  # only kept as it stands in its source, which is masked
    inherited: bool = False


@dataclass(kw_only=True, slots=True)
class StatementRecord:
    uid: Uid
    text: Annotated[Text, Field(min_length=1)]
    kind: Kind
    scope: Scope
    origin: Origin
    said_at: Time
    created_at: Time
    wording: Key
    project: Uid | None = None
    mode: Mode = Mode.NEW
    type: Annotated[str, Field(max_length=10), Clean] = ""
    detail: Text = ""
    context: Text = ""
    proposal: Text = ""
    cues: Text = ""
    conditions: list[Term] = field(default_factory=list)
    exceptions: list[Term] = field(default_factory=list)
    alternatives: list[Text] = field(default_factory=list)
    falsified_by: list[Text] = field(default_factory=list)
    expires: date | None = None
    expires_at: Ending | None = None
    citations: list[CitationRecord] = field(default_factory=list)
    relations: list[Stance] = field(default_factory=list)

    @property
    def store(self) -> str | None:
        """The project that it holds in, or None for the global store."""
        return self.project if self.scope == Scope.PROJECT else None


@dataclass(kw_only=True, slots=True)
class RevisionRecord(StatementRecord):
    def __post_init__(self) -> None:
        if (self.scope == Scope.GLOBAL) != (self.project is None):
            raise ValueError("a revision has either a project or the global scope")
        if self.kind == Kind.DECISION and not self.project:
            raise ValueError("a decision belongs to a project")


@dataclass(kw_only=True, slots=True)
class MemoryRecord:
    record: Literal["memory"]
    uid: Uid
    confirmed_at: Time
    private: bool
    revisions: Annotated[list[RevisionRecord], Field(min_length=1)]  # oldest first; the last is current
    pinned: bool = False
    forgotten: bool = False
    overrides: Uid | None = None

    @property
    def value(self) -> RevisionRecord:
        return self.revisions[-1]


@dataclass(kw_only=True, slots=True)
class VerdictRecord:
    name: Check
    vote: Vote
    voter: Voter
    why: Text = ""


@dataclass(kw_only=True, slots=True)
class CandidateRecord(StatementRecord):
    record: Literal["candidate"]
    status: Candidate.Status
    private: bool
    reason: Annotated[str, Field(max_length=40), Clean] = ""
    decided_by: Annotated[str, Field(max_length=10), Clean] = ""
    conversation: Session | None = None
    replaces: Uid | None = None
    rival: Uid | None = None
    result: Uid | None = None
    verdicts: list[VerdictRecord] = field(default_factory=list)

    def __post_init__(self) -> None:
        if (self.status in (Candidate.Status.RECORDED, Candidate.Status.DUPLICATE)) != bool(self.result):
            raise ValueError("a candidate has a result if it was saved, and only then")


Record = (
    Header | End | BarrierRecord | ProjectRecord | ConversationRecord | SourceRecord | MemoryRecord | CandidateRecord
)
RECORD: TypeAdapter[Record] = TypeAdapter(Annotated[Record, Field(discriminator="record")])
STATEMENT_FIELDS = [column.name for column in Statement._meta.fields]


@dataclass
class Bundle:
    """What an importer has read. Nothing in it is saved yet, except projects that were here before."""

    # By the uid that the records use. Several uids can stand for one project here.
    projects: dict[str, Project] = field(default_factory=dict)
    locations: list[Location] = field(default_factory=list)
    barriers: list[Barrier] = field(default_factory=list)
    conversations: list[ConversationRecord] = field(default_factory=list)
    sources: list[SourceRecord] = field(default_factory=list)
    memories: list[MemoryRecord] = field(default_factory=list)
    candidates: list[CandidateRecord] = field(default_factory=list)


def list_fields(record: Any, *, without: tuple[str, ...] = ()) -> dict[str, Any]:
    """A record's fields, under the names that its model gives them too."""
    return {name: getattr(record, name) for name in record.__dataclass_fields__ if name not in ("record", *without)}
