from django.db import models
from django.db.models import Q
from django.utils.timezone import now
from django.utils.translation import gettext_lazy as _

from ledger.keys import new_uid
from ledger.models import Conversation, Project, Source
from memory.models import Quotation, Revision, Scope, Span, Statement


class Candidate(Statement):
    """A proposal. What it states never changes; only its outcome does."""

    class Status(models.TextChoices):
        REVIEWING = "reviewing", _("with the model")
        PENDING = "pending-review", _("waiting for you")
        RECORDED = "recorded", _("recorded")
        DUPLICATE = "duplicate", _("already known")
        REJECTED = "rejected", _("rejected")
        NOT_APPLIED = "not-applied", _("not applied")

    uid = models.CharField(_("id"), max_length=12, unique=True, default=new_uid)
    # Where it was said, whatever its scope.
    project = models.ForeignKey(Project, models.PROTECT, null=True, related_name="candidates")
    conversation = models.ForeignKey(Conversation, models.SET_NULL, null=True, related_name="candidates")
    private = models.BooleanField(_("private"), default=False)
    relations = models.JSONField(default=list)  # [{target: memory uid, stance}]
    replaces = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="challengers")
    # Set when it only asks whether this memory, already in force, should retire the one in `replaces`.
    rival = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="rivalries")
    call = models.CharField(max_length=32, blank=True)  # the tool call that made it

    status = models.CharField(_("status"), max_length=20, choices=Status, default=Status.REVIEWING, db_index=True)
    reason = models.CharField(_("reason"), max_length=40, blank=True)
    decided_by = models.CharField(_("decided by"), max_length=10, blank=True)
    result = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="candidates")

    class Meta:
        verbose_name = _("candidate")
        verbose_name_plural = _("candidates")
        constraints = [
            models.UniqueConstraint(fields=["call"], condition=~Q(call=""), name="a_call_writes_once"),
            models.CheckConstraint(
                condition=Q(status__in=["recorded", "duplicate"], result__isnull=False)
                | (~Q(status__in=["recorded", "duplicate"]) & Q(result__isnull=True)),
                name="only_saved_candidates_have_a_result",
            ),
        ]

    @property
    def store(self) -> Project | None:
        """The project that it would be kept in, or None for the global store."""
        return self.project if self.scope == Scope.PROJECT else None

    def load_spans(self) -> list[Span]:
        return [quote.span for quote in self.quotes.select_related("source")]


class Quote(Quotation):
    """A candidate's citation."""

    candidate = models.ForeignKey(Candidate, models.CASCADE, related_name="quotes")


class Check(models.TextChoices):
    DURABILITY = "durability", _("durability")
    SCOPE = "scope", _("scope")
    WORDING = "wording", _("wording")
    MEANING = "meaning", _("meaning")
    APPLICABILITY = "applicability", _("applicability")
    ATTRIBUTION = "attribution", _("attribution")
    TRANSITION = "transition", _("transition")


class Vote(models.TextChoices):
    SUPPORTED = "supported", _("supported")
    UNCERTAIN = "uncertain", _("uncertain")
    UNSUPPORTED = "unsupported", _("unsupported")


class Voter(models.TextChoices):
    CODE = "code", _("code")
    LOCAL = "local", _("local judge")
    MODEL = "model", _("language model")
    OWNER = "owner", _("you")


class Verdict(models.Model):
    candidate = models.ForeignKey(Candidate, models.CASCADE, related_name="verdicts")
    name = models.CharField(_("check"), max_length=15, choices=Check)
    vote = models.CharField(_("vote"), max_length=12, choices=Vote)
    voter = models.CharField(_("voter"), max_length=10, choices=Voter)
    why = models.TextField(_("why"), blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["candidate", "name"], name="one_verdict_per_check")]

    def __str__(self) -> str:
        return f"{self.name}: {self.vote}"


class ModelCall(models.Model):
    """One call to a language model: the durable queue and the record in one."""

    class Purpose(models.TextChoices):
        PROPOSE = "propose", _("propose")
        REVIEW = "review", _("review")

    class State(models.TextChoices):
        WAITING = "waiting", _("waiting")
        LEASED = "leased", _("running")
        ANSWERED = "answered", _("answered")
        FAILED = "failed", _("failed")
        EXPIRED = "expired", _("not answered")

    uid = models.CharField(_("id"), max_length=12, unique=True, default=new_uid)
    purpose = models.CharField(_("purpose"), max_length=10, choices=Purpose)
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.WAITING, db_index=True)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="calls")
    # Empty for the configured endpoint. A host gets only the calls of its own provider.
    provider = models.CharField(_("provider"), max_length=200, blank=True)
    model = models.CharField(_("model"), max_length=200)
    background = models.BooleanField(default=True)  # false while a `memory_write` waits for it
    attempt = models.PositiveSmallIntegerField(_("attempt"), default=1)
    sources = models.ManyToManyField(Source, related_name="calls")
    candidates = models.ManyToManyField(Candidate, related_name="calls")
    labels = models.JSONField(default=dict)  # the prompt's short names, each with its row's id
    prompt = models.TextField(_("prompt"))
    answer = models.TextField(_("answer"), blank=True)
    error = models.TextField(_("error"), blank=True)
    input_tokens = models.PositiveIntegerField(_("input tokens"), default=0)
    output_tokens = models.PositiveIntegerField(_("output tokens"), default=0)
    created_at = models.DateTimeField(_("created"), default=now, db_index=True)
    deadline = models.DateTimeField()

    class Meta:
        verbose_name = _("model call")
        verbose_name_plural = _("model calls")

    def __str__(self) -> str:
        return f"{self.purpose} {self.uid}"
