import unicodedata
from dataclasses import dataclass
from typing import Any, Self

from django.db import models
from django.db.models import F, Q
from django.utils.timezone import now
from django.utils.translation import gettext_lazy as _

from ledger.keys import make_key, new_uid
from ledger.models import Conversation, Project, Source
from memory.recall.models import Vector  # noqa: F401  (Django finds the model through this import)


class Kind(models.TextChoices):
    PREFERENCE = "preference", _("preference")
    DECISION = "decision", _("decision")
    CLAIM = "claim", _("claim")
    BELIEF = "belief", _("belief")
    VALUE = "value", _("value")
    REFERENCE = "reference", _("reference")
    EPISODE = "episode", _("episode")


class Scope(models.TextChoices):
    PROJECT = "project", _("project")
    GLOBAL = "global", _("global")


class Mode(models.TextChoices):
    """How a revision came about."""

    NEW = "new", _("first said")
    VALUE = "value", _("new value")
    REPLACE = "replace", _("replaced")
    REVERT = "revert", _("reverted")
    MOVE = "move", _("moved")


class Origin(models.TextChoices):
    TOOL = "tool", _("saved on request")
    CAPTURE = "capture", _("noticed in conversation")
    IMPORT = "import", _("imported")
    OWNER = "owner", _("written by you")


class Statement(models.Model):
    """What a candidate proposes and a revision holds."""

    text = models.TextField(_("text"))
    detail = models.TextField(_("detail"), blank=True)
    # What the text is about: an imported line's heading, or the earlier words with a gap where their value was.
    context = models.TextField(_("context"), blank=True)
    proposal = models.TextField(_("the assistant's proposal"), blank=True)  # when the cited words are an assent
    cues = models.TextField(blank=True)  # indexed, never shown
    type = models.CharField(_("topic"), max_length=10, blank=True)
    kind = models.CharField(_("kind"), max_length=10, choices=Kind)
    scope = models.CharField(_("scope"), max_length=10, choices=Scope, default=Scope.PROJECT)
    conditions = models.JSONField(_("conditions"), default=list, blank=True)
    exceptions = models.JSONField(_("exceptions"), default=list, blank=True)
    alternatives = models.JSONField(default=list, blank=True)
    falsified_by = models.JSONField(default=list, blank=True)
    expires = models.DateField(_("valid through"), null=True, blank=True)
    expires_at = models.DateTimeField(null=True, blank=True)  # the end of that day where it was said
    mode = models.CharField(_("change"), max_length=10, choices=Mode, default=Mode.NEW)
    origin = models.CharField(_("origin"), max_length=10, choices=Origin)
    said_at = models.DateTimeField(_("said"))
    created_at = models.DateTimeField(_("recorded"), default=now)
    wording = models.CharField(max_length=32, db_index=True)  # see `wording_key`

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.text

    @classmethod
    def like(cls, other: "Statement", **changes: Any) -> Self:
        """An unsaved row that states the same."""
        values = {field.name: getattr(other, field.name) for field in Statement._meta.fields}
        return cls(**values | {"created_at": now()} | changes)


def wording_key(text: str, context: str = "") -> str:
    """Equal for statements that differ only in case, width, spacing or the final stop."""
    plain = "".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".。!;,")
    return make_key(plain, context)


class Memory(models.Model):
    """A stable identity. `current` is its one value in force; the other revisions are its history."""

    class State(models.TextChoices):
        ACTIVE = "active", _("in force")
        EXPIRED = "expired", _("expired")
        FORGOTTEN = "forgotten", _("forgotten")

    uid = models.CharField(_("id"), max_length=12, unique=True, default=new_uid)
    project = models.ForeignKey(Project, models.PROTECT, null=True, related_name="memories")  # null: global
    # Null only inside the transaction that creates or erases the memory.
    current = models.OneToOneField("Revision", models.SET_NULL, null=True, related_name="current_of")
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.ACTIVE)
    pinned = models.BooleanField(_("pinned"), default=False)
    private = models.BooleanField(_("private"), default=False)
    # The global memory that this one stands in for, in its own project only.
    overrides = models.ForeignKey("self", models.SET_NULL, null=True, related_name="overridden_by")
    confirmed_at = models.DateTimeField(_("last said"))

    class Meta:
        verbose_name = _("memory")
        verbose_name_plural = _("memories")
        constraints = [
            models.CheckConstraint(
                condition=Q(overrides__isnull=True) | Q(project__isnull=False), name="only_a_project_overrides"
            )
        ]

    def __str__(self) -> str:
        return self.uid

    @property
    def value(self) -> "Revision":
        assert self.current is not None
        return self.current


class Revision(Statement):
    """One value of a memory. Immutable. History is ordered by `said_at`, then by id."""

    uid = models.CharField(max_length=12, unique=True, default=new_uid)
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="revisions")
    # Its own, so that a memory made global does not show its project-only past to other projects.
    project = models.ForeignKey(Project, models.PROTECT, null=True, related_name="revisions")

    class Meta:
        verbose_name = _("revision")
        verbose_name_plural = _("revisions")
        indexes = [models.Index(fields=["expires_at"], condition=Q(expires_at__isnull=False), name="revision_expiry")]
        constraints = [
            models.CheckConstraint(condition=~Q(text=""), name="revision_has_text"),
            models.CheckConstraint(condition=Q(kind__in=Kind.values), name="revision_kind_is_known"),
            models.CheckConstraint(
                condition=Q(scope="global", project__isnull=True) | Q(scope="project", project__isnull=False),
                name="scope_matches_project",
            ),
            models.CheckConstraint(condition=~Q(scope="global", kind="decision"), name="decision_is_not_global"),
        ]

    @property
    def public_text(self) -> str:
        return "(private)" if self.memory.private else self.text


@dataclass(frozen=True)
class Span:
    """Words in a source, by code point."""

    source: Source
    start: int
    end: int
    inherited: bool = False  # carried over from an earlier value, for the limits that it stated

    @classmethod
    def whole(cls, source: Source) -> Self:
        return cls(source, 0, len(source.text))

    @property
    def quote(self) -> str:
        return self.source.text[self.start : self.end]


class Quotation(models.Model):
    source = models.ForeignKey(Source, models.PROTECT, related_name="%(class)ss")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    quote = models.TextField(_("quote"))
    inherited = models.BooleanField(default=False)

    class Meta:
        abstract = True
        ordering = ["inherited", "id"]
        constraints = [models.CheckConstraint(condition=Q(start__lt=F("end")), name="%(class)s_is_not_empty")]

    def __str__(self) -> str:
        return self.quote

    @classmethod
    def of(cls, span: Span, **owner: Any) -> Self:
        return cls(
            source=span.source, start=span.start, end=span.end, quote=span.quote, inherited=span.inherited, **owner
        )

    @property
    def span(self) -> Span:
        return Span(self.source, self.start, self.end, self.inherited)


class Citation(Quotation):
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="citations")

    class Meta(Quotation.Meta):
        constraints = [
            *Quotation.Meta.constraints,
            models.UniqueConstraint(fields=["revision", "source", "start", "end"], name="words_are_cited_once"),
        ]


class Relation(models.Model):
    """A report that bears on a claim or belief. It never makes one true or false."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="relations")
    target = models.ForeignKey(Memory, models.CASCADE, related_name="reports")
    stance = models.CharField(max_length=12)  # supports or contradicts

    def __str__(self) -> str:
        return f"{self.stance} {self.target}"


class Briefing(models.Model):
    """What was added to a conversation's prompt in one turn. It keeps ids, not text."""

    uid = models.CharField(max_length=12, unique=True, default=new_uid)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="briefings")
    project = models.ForeignKey(Project, models.CASCADE, related_name="briefings")
    message_id = models.CharField(max_length=400, blank=True)
    opening = models.BooleanField()
    size = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=now)

    def __str__(self) -> str:
        return self.uid


class Showing(models.Model):
    """One line of a briefing."""

    briefing = models.ForeignKey(Briefing, models.CASCADE, related_name="showings")
    # The uid outlives an erasure, so that an open conversation can still be told to blank the line.
    memory_uid = models.CharField(max_length=12, db_index=True)
    revision = models.ForeignKey(Revision, models.SET_NULL, null=True, related_name="showings")
    withdrawn = models.BooleanField(default=False)  # the line said that the memory no longer holds

    def __str__(self) -> str:
        return self.memory_uid
