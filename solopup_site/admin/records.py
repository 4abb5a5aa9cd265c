"""What was said and done: conversations, sources, model calls, the audit trail and backups."""

from typing import Any

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import OuterRef, Prefetch, QuerySet, Subquery
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from ledger.errors import Refused
from ledger.models import Backup, Conversation, Source
from memory.models import Citation
from review.llm.answering import retry_call
from review.models import ModelCall
from solopup_site.admin.erasure import Erasable
from solopup_site.admin.phrases import SUBJECTS
from solopup_site.admin.privacy import flag_calls, flag_candidates, flag_sources, is_revealed
from solopup_site.admin.section import ProjectFilter, Section, count_related, in_order, search_index
from solopup_site.operations.backing_up import back_up, reverify


def with_memories(sources: QuerySet[Source]) -> QuerySet[Any]:
    citations = Citation.objects.filter(inherited=False).select_related("revision__memory")
    return flag_sources(sources).prefetch_related("project", Prefetch("citations", citations))


class ConversationSection(Erasable):
    change_list_template = "admin/records/conversations.html"
    ordering = ["-seen_at"]
    pages = ["detail", "erase"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        first = flag_sources(Source.objects.filter(conversation=OuterRef("pk"))).order_by("id")
        return Conversation.objects.annotate(
            opening=Subquery(first.values_list(Left("text", 200))[:1]),
            sensitive=Subquery(first.values("sensitive")[:1]),
            project_name=Subquery(first.values("project__name")[:1]),
            source_count=count_related(Source.objects.all(), "conversation"),
        )

    def detail(self, request: HttpRequest, conversation: Conversation) -> HttpResponse:
        paginator = Paginator(with_memories(conversation.sources.order_by("id")), self.list_per_page)
        page = paginator.get_page(request.GET.get("p"))
        return self.render(request, "records/conversation", conversation=conversation, page=page)


class SourceSection(Erasable):
    change_list_template = "admin/records/sources.html"
    list_filter = [ProjectFilter]
    search_fields = ["text"]
    pages = ["detail", "erase"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return with_memories(Source.objects.all())

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> tuple[Any, bool]:
        if not search_term.strip():
            return queryset, False
        ids = search_index(request, search_term, view="sources", private=(private := is_revealed(request)))
        found = queryset.filter(pk__in=ids)
        return in_order(found if private else found.filter(sensitive=False), ids), False

    def detail(self, request: HttpRequest, source: Source) -> HttpResponse:
        return self.render(request, "records/source", source=source)


class CallSection(Section):
    change_list_template = "admin/records/calls.html"
    list_filter = ["state", "purpose"]
    pages = ["detail"]
    buttons = ["retry"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return flag_calls(ModelCall.objects.defer("prompt", "answer"))

    def detail(self, request: HttpRequest, call: ModelCall) -> HttpResponse:
        return self.render(request, "records/call", call=call, candidates=flag_candidates(call.candidates.all()))

    def retry(self, request: HttpRequest, call: ModelCall) -> str:
        retry_call(call)
        return _("Its messages are queued to be read again.")


class SubjectFilter(admin.SimpleListFilter):
    title = gettext_lazy("subject")
    parameter_name = "subject"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return list(SUBJECTS.items())

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(subject=self.value()) if self.value() else queryset


class EventSection(Section):
    change_list_template = "admin/records/events.html"
    list_filter = [SubjectFilter]


class BackupSection(Section):
    change_list_template = "admin/records/backups.html"
    buttons = ["verify"]

    def get_urls(self) -> list[Any]:
        return [self.route("create/", require_POST(self.create), "create"), *super().get_urls()]

    def create(self, request: HttpRequest) -> HttpResponse:
        try:
            back_up()
            messages.success(request, _("The backup is made and verified."))
        except (Refused, OSError) as error:
            messages.error(request, _("No backup was made: %(error)s") % {"error": error})
        return redirect(self.url("list"))

    def verify(self, request: HttpRequest, backup: Backup) -> str:
        if reverify(backup).error:
            raise Refused(_("That backup is damaged or missing."))
        return _("A trial restore of that backup succeeded.")
