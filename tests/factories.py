import factory
from django.utils import timezone

from ledger.models import Conversation, Project, Source
from ledger.sources import store_sources
from memory.models import Revision, Span, wording_key
from memory.publishing import Entry, create_memories


class ProjectFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = Project

    name = factory.Sequence("project-{}".format)


class ConversationFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = Conversation

    session = factory.Sequence("session-{}".format)


class SourceFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = Source

    message_id = factory.Sequence("message-{}".format)
    project = factory.SubFactory(ProjectFactory)
    conversation = factory.SubFactory(ConversationFactory)
    text = factory.Sequence("Message number {}.".format)
    said_at = factory.LazyFunction(timezone.now)

    @classmethod
    def _create(cls, model_class, **fields):
        return store_sources([model_class(**fields)], actor="user")[0]


class RevisionFactory(factory.Factory):
    """Unsaved, as the publishing services take it."""

    class Meta:
        model = Revision

    kind = "preference"
    origin = "tool"
    context = ""
    scope = factory.LazyAttribute(lambda revision: "project" if revision.project else "global")
    wording = factory.LazyAttribute(lambda revision: wording_key(revision.text, revision.context))
    said_at = factory.LazyFunction(timezone.now)


def make_entry(text, project, *, private=False, **fields):
    """A statement that cites a new message of the same words. With no project it is global."""
    revision = RevisionFactory(text=text, project=project, **fields)
    source = SourceFactory(text=text, project=project or ProjectFactory(), said_at=revision.said_at)
    return Entry(revision, [Span.whole(source)], private=private)


def make_memory(text, project, **fields):
    return create_memories([make_entry(text, project, **fields)], actor="user")[0]
