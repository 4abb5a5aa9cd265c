from datetime import datetime, timedelta, timezone

from django.db import models
from django.db.models import Q
from django.utils.timezone import now
from django.utils.translation import gettext_lazy as _

from ledger.keys import make_key, new_uid


class Project(models.Model):
    uid = models.CharField(_("id"), max_length=12, unique=True, default=new_uid)
    name = models.CharField(_("name"), max_length=200)
    # Barriers name projects by uid, and must still hold after a merge.
    merged_uids = models.JSONField(default=list)
    created_at = models.DateTimeField(_("created"), default=now)

    class Meta:
        verbose_name = _("project")
        verbose_name_plural = _("projects")

    def __str__(self) -> str:
        return self.name


class Location(models.Model):
    """A folder that belongs to a project. `ledger.folders.Folder` explains the fields."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="locations")
    device = models.CharField(_("device"), max_length=100, blank=True)
    path = models.TextField(_("path"))
    stamp = models.TextField(blank=True)
    inode = models.CharField(max_length=100, blank=True)
    remote = models.TextField(_("git remote"), blank=True)

    class Meta:
        # A path may have held several repositories in turn, and an earlier one may turn up elsewhere.
        constraints = [
            models.UniqueConstraint(fields=["device", "path", "stamp", "remote"], name="one_project_per_folder")
        ]

    def __str__(self) -> str:
        return f"{self.device}:{self.path}" if self.device else self.path


class Conversation(models.Model):
    session = models.CharField(_("session"), max_length=300, unique=True)
    # Set while the host offers to run model calls.
    provider = models.CharField(_("provider"), max_length=200, blank=True)
    model = models.CharField(_("model"), max_length=200, blank=True)
    memory_off = models.BooleanField(_("memory off"), default=False)
    started_at = models.DateTimeField(_("started"), default=now)
    seen_at = models.DateTimeField(_("last seen"), default=now, db_index=True)
    # Sources up to this id belong to turns that have ended.
    ended_through = models.BigIntegerField(default=0)
    due_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        verbose_name = _("conversation")
        verbose_name_plural = _("conversations")

    def __str__(self) -> str:
        return self.session


class Source(models.Model):
    """Words that a memory may cite. The text never changes, except that erasure blanks it."""

    class Origin(models.TextChoices):
        MESSAGE = "message", _("message")
        TOOL = "tool", _("tool result")
        FILE = "file", _("imported file")
        OWNER = "owner", _("owner's edit")

    message_id = models.CharField(_("message id"), max_length=400, unique=True)
    origin = models.CharField(_("origin"), max_length=10, choices=Origin, default=Origin.MESSAGE)
    conversation = models.ForeignKey(Conversation, models.PROTECT, null=True, related_name="sources")
    # Null only for what the owner wrote or imported for the global store.
    project = models.ForeignKey(Project, models.PROTECT, null=True, related_name="sources")
    text = models.TextField(_("text"), blank=True)
    assistant_before = models.TextField(_("the assistant had said"), blank=True)
    # A file and line, or a tool's name and outcome.
    locator = models.TextField(_("where"), blank=True)
    said_at = models.DateTimeField(_("said"))
    utc_offset = models.SmallIntegerField(default=0)  # minutes
    private = models.BooleanField(_("private"), default=False)
    withheld = models.BooleanField(_("withheld"), default=False)
    awaits_capture = models.BooleanField(default=False)

    class Meta:
        verbose_name = _("source")
        verbose_name_plural = _("sources")
        indexes = [models.Index(fields=["conversation"], condition=Q(awaits_capture=True), name="source_to_capture")]
        constraints = [
            models.CheckConstraint(
                condition=Q(withheld=False) | Q(text="", assistant_before=""), name="withheld_source_has_no_text"
            ),
            models.CheckConstraint(
                condition=Q(origin__in=["file", "owner"]) | Q(conversation__isnull=False, project__isnull=False),
                name="message_has_conversation_and_project",
            ),
        ]

    def __str__(self) -> str:
        return self.message_id

    @property
    def key(self) -> str:
        return make_key(self.message_id)

    @property
    def local_time(self) -> datetime:
        """When it was said, on the speaker's own clock."""
        return self.said_at.astimezone(timezone(timedelta(minutes=self.utc_offset)))


class Event(models.Model):
    """The audit trail: append-only and free of text. Its ids are the change sequence that indexes follow."""

    at = models.DateTimeField(_("time"), default=now)
    action = models.CharField(_("action"), max_length=30)
    subject = models.CharField(_("subject"), max_length=30)  # a model's name
    row = models.BigIntegerField(_("row"))
    actor = models.CharField(_("actor"), max_length=30)
    # The tool call that caused it, so that a repeat of the call changes nothing.
    call = models.CharField(max_length=32, blank=True)

    class Meta:
        verbose_name = _("event")
        verbose_name_plural = _("audit trail")
        indexes = [models.Index(fields=["subject", "id"], name="event_by_subject")]

    def __str__(self) -> str:
        return f"{self.action} {self.subject} {self.row}"


class Store(models.Model):
    """The store's one row. It names its installation, and writers lock it on PostgreSQL."""

    installation = models.CharField(max_length=12)
    # How many barriers the rows agree with.
    barriers_applied = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_store")]

    def __str__(self) -> str:
        return self.installation


class Job(models.Model):
    """The last run of a periodic job. Huey skips runs missed during sleep, so due times are judged from here."""

    name = models.CharField(_("name"), max_length=30, unique=True)
    due_at = models.DateTimeField(_("next run"))
    succeeded_at = models.DateTimeField(_("last success"), null=True)
    error = models.TextField(_("error"), blank=True)

    def __str__(self) -> str:
        return self.name


class Backup(models.Model):
    class Reason(models.TextChoices):
        MANUAL = "manual", _("made by you")
        DAILY = "daily", _("daily")
        MIGRATION = "migration", _("before an upgrade")
        ERASURE = "erasure", _("after an erasure")
        RESTORE = "restore", _("before a restore")

    path = models.TextField(_("folder"))
    reason = models.CharField(_("reason"), max_length=10, choices=Reason)
    sequence = models.BigIntegerField(default=0)
    size = models.BigIntegerField(_("size"), default=0)
    created_at = models.DateTimeField(_("created"), default=now)
    verified_at = models.DateTimeField(_("verified"), null=True)
    error = models.TextField(_("error"), blank=True)

    class Meta:
        verbose_name = _("backup")
        verbose_name_plural = _("backups")

    def __str__(self) -> str:
        return self.path


class Installation(models.Model):
    """The control database's one row."""

    uid = models.CharField(max_length=12, default=new_uid)

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_installation")]

    def __str__(self) -> str:
        return self.uid


class Barrier(models.Model):
    """An entry in the control database's text-free log. For each subject the latest wins, and erase is final."""

    class Action(models.TextChoices):
        FORGET = "forget"
        BRING_BACK = "bring-back"
        ERASE = "erase"

    uid = models.CharField(max_length=12, unique=True, default=new_uid)
    at = models.DateTimeField(default=now)
    action = models.CharField(max_length=10, choices=Action)
    subject = models.CharField(max_length=20)  # memory, source, conversation or project
    target = models.CharField(max_length=32)  # the subject's uid or key
    sources = models.JSONField(default=list)  # keys of whole sources
    spans = models.JSONField(default=list)  # [source key, start, end] of cited words
    digests = models.JSONField(default=list)  # of the statements it covers
    spared = models.JSONField(default=list)  # wording keys of other statements that share those words, and stay
    echoes = models.JSONField(default=list)  # keys of messages whose `assistant_before` goes
    replies = models.JSONField(default=list)  # keys of messages whose reply, yet to arrive, is not kept
    aliases = models.JSONField(default=list)  # a project's merged uids and the keys of its folders

    def __str__(self) -> str:
        return f"{self.action} {self.subject} {self.target}"
