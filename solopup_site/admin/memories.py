"""Memories: the list, one memory with its reasons, and the owner's changes."""

from itertools import zip_longest
from typing import Any

from django.contrib import messages
from django.db.models import Prefetch, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from ledger.errors import Refused
from memory import curating
from memory.beliefs import belief_states
from memory.forgetting import bring_back_memory, forget_memory
from memory.models import Memory, Revision, Showing
from review import owner
from review.deciding import Status
from review.models import Candidate
from solopup_site.admin.erasure import Erasable
from solopup_site.admin.evidence import in_context
from solopup_site.admin.forms import AddForm, MoveForm, ReviseForm
from solopup_site.admin.privacy import flag_candidates, is_revealed
from solopup_site.admin.section import ProjectFilter, in_order, search_index, submit, to_id

MOST_SHOWINGS = 10
MOST_REVISIONS = 50


class ScopeFilter(ProjectFilter):
    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[Any, str]]:
        return [("global", _("Global only")), *super().lookups(request, model_admin)]


class MemorySection(Erasable):
    change_list_template = "admin/memories/list.html"
    list_filter = [ScopeFilter, "current__kind", "state", "private", "pinned"]
    search_fields = ["current__text"]
    ordering = ["-current_id"]
    pages = ["detail", "revise", "erase"]
    buttons = ["pin", "hide", "move", "revert", "undo", "forget", "bring_back"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Memory]:
        return Memory.objects.select_related("current", "project")

    def get_urls(self) -> list[Any]:
        return [self.route("add/", self.add, "add"), *super().get_urls()]

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> tuple[Any, bool]:
        """Ranked hits first, then whatever else holds the words: the index knows only what is in force."""
        if not (query := search_term.strip()):
            return queryset, False
        found = search_index(request, query, view="current", private=(private := is_revealed(request)))
        memory_ids = dict(Memory.objects.filter(current__in=found).values_list("current", "pk"))
        ids = [memory_ids[pk] for pk in found if pk in memory_ids]
        rows = queryset.filter(Q(pk__in=ids) | Q(current__text__icontains=query) | Q(uid=query))
        return in_order(rows if private else rows.filter(private=False), ids), False

    def detail(self, request: HttpRequest, memory: Memory) -> HttpResponse:
        reviews = flag_candidates(Candidate.objects.filter(status=Status.RECORDED, rival=None))
        revisions = memory.revisions.select_related("project").prefetch_related(
            in_context("citations"), Prefetch("candidates", reviews.prefetch_related("verdicts"))
        )
        history = list(revisions.order_by("-said_at", "-id")[: MOST_REVISIONS + 1])
        showings = Showing.objects.filter(memory_uid=memory.uid, withdrawn=False)
        return self.render(
            request,
            "memories/detail",
            memory=memory,
            value=next((revision for revision in history if revision.pk == memory.current_id), memory.value),
            timeline=list(zip_longest(history, history[1:]))[:MOST_REVISIONS],
            belief=belief_states([memory.uid], memory.project_id).get(memory.uid),
            stand_ins=memory.overridden_by.filter(state=Memory.State.ACTIVE).select_related("project"),
            times_shown=showings.count(),
            showings=showings.select_related("briefing__project").order_by("-id")[:MOST_SHOWINGS],
            move_form=MoveForm(initial={"project": memory.project_id}),
        )

    def add(self, request: HttpRequest) -> HttpResponse:
        form = AddForm(request.POST or None, project=request.GET.get("project"))

        def save(values: dict[str, Any]) -> str:
            memory = owner.add_memory(**values)
            messages.success(request, _("Remembered."))
            return self.url("detail", memory.pk)

        return submit(form, save) or self.render(request, "memories/form", form=form)

    def revise(self, request: HttpRequest, memory: Memory) -> HttpResponse:
        form = ReviseForm(request.POST or None, memory.value, seen=memory.current_id)

        def save(values: dict[str, Any]) -> str:
            seen = memory.revisions.get(pk=values.pop("seen"))
            if form.has_changed():
                owner.revise(seen, **values)
                messages.success(request, _("Revised. The old value stays in the history."))
            return self.url("detail", memory.pk)

        return submit(form, save) or self.render(request, "memories/form", form=form, memory=memory)

    def pin(self, request: HttpRequest, memory: Memory) -> str:
        curating.pin_memory(memory, pinned=(pinned := "on" in request.POST))
        return _("Pinned: it comes first in every briefing.") if pinned else _("Unpinned.")

    def hide(self, request: HttpRequest, memory: Memory) -> str:
        curating.mark_private(memory, private=(private := "on" in request.POST))
        return _("Marked private: it stays out of briefings.") if private else _("No longer private.")

    def move(self, request: HttpRequest, memory: Memory) -> str:
        if not (form := MoveForm(request.POST)).is_valid():
            raise Refused("Choose a project for it.")
        curating.move_memory(memory, project=form.cleaned_data["project"])
        return _("Moved.")

    def revert(self, request: HttpRequest, memory: Memory) -> str:
        curating.revert_memory(_posted_revision(request, memory), seen=to_id(request.POST.get("seen", "")))
        return _("The earlier value is back in force.")

    def undo(self, request: HttpRequest, memory: Memory) -> str:
        if not curating.undo_revision(_posted_revision(request, memory)):
            return _("That was already undone or changed.")
        if memory.revisions.count() > 1:
            return _("The earlier value is back in force.")
        return _("Forgotten. You can bring it back.")

    def forget(self, request: HttpRequest, memory: Memory) -> str:
        forget_memory(memory, actor="owner")
        return _("Forgotten. You can bring it back.")

    def bring_back(self, request: HttpRequest, memory: Memory) -> str:
        bring_back_memory(memory, actor="owner")
        return _("Brought back.")


def _posted_revision(request: HttpRequest, memory: Memory) -> Revision:
    return memory.revisions.get(pk=to_id(request.POST.get("revision", "")))
