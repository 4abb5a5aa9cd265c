"""The review inbox, and the candidates that have left it."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ledger.errors import Refused
from memory.models import Revision, Scope
from memory.queries import current_memories
from review import owner
from review.deciding import Status
from review.models import Candidate
from review.proposals import find_neighbours
from review.queries import pending
from solopup_site.admin.evidence import with_review
from solopup_site.admin.forms import AmendForm
from solopup_site.admin.phrases import translate
from solopup_site.admin.privacy import is_revealed
from solopup_site.admin.section import ProjectFilter, Section, go_back, submit, to_id

MOST_REPLACEABLE = 6


class StatusFilter(admin.SimpleListFilter):
    title = gettext_lazy("status")
    parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [(status.value, status.label) for status in Status if status != Status.PENDING]

    def choices(self, changelist: Any) -> Iterator[Any]:
        inbox, *others = super().choices(changelist)
        yield from (inbox | {"display": Status.PENDING.label}, *others)

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(status=self.value()) if self.value() else queryset.filter(pk__in=pending())


class InboxSection(Section):
    change_list_template = "admin/inbox/list.html"
    list_filter = [StatusFilter, ProjectFilter]
    list_per_page = 20
    pages = ["detail", "edit"]
    buttons = ["approve", "reject", "keep_both", "rescope", "reopen"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return with_review(Candidate.objects.all())

    def get_urls(self) -> list[Any]:
        return [self.route("bulk/", self.bulk, "bulk"), *super().get_urls()]

    def detail(self, request: HttpRequest, candidate: Candidate) -> HttpResponse:
        return self.render(request, "inbox/detail", candidate=candidate)

    def approve(self, request: HttpRequest, candidate: Candidate) -> str:
        return _approve(candidate)

    def reject(self, request: HttpRequest, candidate: Candidate) -> str:
        return _reject(candidate)

    def keep_both(self, request: HttpRequest, candidate: Candidate) -> str:
        return _("Both are kept.") if owner.amend(candidate, replaces=None) else _settled()

    def rescope(self, request: HttpRequest, candidate: Candidate) -> str:
        scope = Scope.PROJECT if candidate.scope == Scope.GLOBAL else Scope.GLOBAL
        return _("Remembered.") if owner.amend(candidate, scope=scope) else _settled()

    def reopen(self, request: HttpRequest, candidate: Candidate) -> str:
        return _("It is back in the inbox.") if owner.reopen(candidate) else _settled()

    def edit(self, request: HttpRequest, candidate: Any) -> HttpResponse:
        if candidate.status != Status.PENDING:
            messages.success(request, _settled())
            return redirect(self.url("list"))
        form = AmendForm(request.POST or None, candidate, _replaceable(candidate, private=is_revealed(request)))

        def save(values: dict[str, Any]) -> str:
            changes = form.changes()
            if changes:
                messages.success(request, _("Remembered.") if owner.amend(candidate, **changes) else _settled())
            else:
                messages.success(request, _approve(candidate))
            return self.url("list")

        return submit(form, save) or self.render(request, "inbox/edit", candidate=candidate, form=form)

    def bulk(self, request: HttpRequest) -> HttpResponse:
        """Each is decided by itself, oldest first, so that one refusal does not hold up the rest."""
        decide: Callable[[Candidate], str] = _reject if "reject" in request.POST else _approve
        ids = [to_id(pk) for pk in request.POST.getlist("candidate")]
        outcomes: Counter[tuple[int, str]] = Counter()
        for candidate in Candidate.objects.filter(pk__in=ids).order_by("said_at", "id"):
            try:
                outcomes[messages.SUCCESS, decide(candidate)] += 1
            except Refused as refusal:
                outcomes[messages.ERROR, translate(str(refusal))] += 1
        for (level, text), count in outcomes.items():
            messages.add_message(request, level, f"{count} × {text}")
        if not outcomes:
            messages.warning(request, _("Nothing was selected."))
        return go_back(request, self.url("list"))


def _approve(candidate: Candidate) -> str:
    if not owner.approve(candidate):
        return _settled()
    if candidate.result is None:
        raise Refused("These words were forgotten or erased.")
    if not Revision.objects.filter(current_of__current=candidate.result).exists():
        return _("Added to the history only, because a newer value is in force.")
    return _("The newer one now stands.") if candidate.rival_id else _("Remembered.")


def _reject(candidate: Candidate) -> str:
    if not owner.reject(candidate):
        return _settled()
    return _("Both are kept.") if candidate.rival_id else _("Rejected.")


def _settled() -> str:
    return _("That was already decided, so nothing changed.")


def _replaceable(candidate: Any, *, private: bool) -> QuerySet[Revision]:
    """The current value of the memory that it names, and its nearest neighbours."""
    near = find_neighbours(candidate.text, candidate.project_id, include_private=private)[:MOST_REPLACEABLE]
    memories = current_memories(candidate.project_id, include_private=private).filter(current__in=near)
    named = [candidate.replaces.memory.current_id] if candidate.replaces else []
    return Revision.objects.filter(pk__in=[*named, *memories.values_list("current", flat=True)]).order_by("-said_at")
