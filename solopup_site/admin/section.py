"""What the sections share. They keep the stock list and drop the stock forms, so only services can change a row."""

from collections.abc import Callable, Sequence
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import ObjectDoesNotExist
from django.core.paginator import Paginator
from django.db.models import Case, Count, OuterRef, QuerySet, Subquery, When
from django.db.models.functions import Coalesce
from django.forms import Form
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ledger.errors import Refused
from ledger.models import Project
from memory.recall.search import rank
from solopup_site.admin.phrases import translate

MOST_RANKED = 100


class PageFirst(Paginator):  # type: ignore[type-arg]
    """Finds the page's ids first. Otherwise PostgreSQL works out the annotations of every row that it skips."""

    def page(self, number: int | str) -> Any:
        page: Any = super().page(number)
        page.object_list = self.object_list.filter(pk__in=page.object_list.values("pk"))  # type: ignore[attr-defined]
        return page


class Section(admin.ModelAdmin):  # type: ignore[type-arg]
    # Each names a method that takes the request and a row, and is served at <id>/<name>/.
    pages: Sequence[str] = ()  # returns a response; "detail" is served at <id>/
    buttons: Sequence[str] = ()  # POST only; returns what to tell the owner

    actions = None
    list_display = ["pk"]  # the templates lay out the rows
    list_per_page = 50
    list_max_show_all = 0
    ordering = ["-id"]
    paginator = PageFirst
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def get_urls(self) -> list[URLPattern]:
        urls = [self.route("", self.changelist_view, "list")]
        for name in (*self.pages, *self.buttons):
            urls.append(self.route("<int:pk>/" if name == "detail" else f"<int:pk>/{name}/", self._on_row(name), name))
        return urls

    def route(self, pattern: str, view: Callable[..., HttpResponse], name: str) -> URLPattern:
        return path(pattern, self.admin_site.admin_view(view), name=f"{self.opts.model_name}_{name}")

    def url(self, name: str, *args: int) -> str:
        return reverse(f"admin:{self.opts.model_name}_{name}", args=args)

    def render(self, request: HttpRequest, template: str, **context: Any) -> TemplateResponse:
        return TemplateResponse(request, f"admin/{template}.html", self.admin_site.each_context(request) | context)

    def _on_row(self, name: str) -> Callable[[HttpRequest, int], HttpResponse]:
        def view(request: HttpRequest, pk: int) -> HttpResponse:
            if name in self.buttons and request.method != "POST":
                return HttpResponseNotAllowed(["POST"])
            try:
                outcome: HttpResponse | str = getattr(self, name)(request, self.get_queryset(request).get(pk=pk))
            except ObjectDoesNotExist:
                messages.warning(request, _("That is no longer here. It may have been erased or merged."))
                return redirect(self.url("list"))
            except Refused as refusal:
                messages.error(request, translate(str(refusal)))
                return go_back(request, self.url("list"))
            if isinstance(outcome, HttpResponse):
                return outcome
            messages.success(request, outcome)
            return go_back(request, self.url("list"))

        return view


class ProjectFilter(admin.SimpleListFilter):
    title = gettext_lazy("project")
    parameter_name = "in"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[Any, str]]:
        return list(Project.objects.order_by("name").values_list("pk", "name"))

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(project=to_id(value) or None) if (value := self.value()) else queryset


def search_index(request: HttpRequest, query: str, *, view: str, private: bool) -> list[int]:
    """Our own ranking, within the project that the list is filtered to."""
    within = request.GET.get(ProjectFilter.parameter_name, "")
    return rank(
        project_id=to_id(within) or None,
        everywhere=not within,
        query=query,
        view=view,
        limit=MOST_RANKED,
        include_private=private,
    )


def go_back(request: HttpRequest, otherwise: str) -> HttpResponse:
    """To the page that the button was on."""
    page = request.POST.get("next", "")
    is_ours = page.startswith("/") and url_has_allowed_host_and_scheme(page, allowed_hosts=None)
    return redirect(page if is_ours else otherwise)


def submit(form: Form, service: Callable[[dict[str, Any]], str]) -> HttpResponse | None:
    """Run the service on a valid form and go to the page that it names. A refusal stays on the form, with its input."""
    try:
        return redirect(service(form.cleaned_data)) if form.is_valid() else None
    except Refused as refusal:
        form.add_error(None, translate(str(refusal)))
        return None


def in_order(rows: QuerySet[Any], ids: Sequence[int]) -> QuerySet[Any]:
    """These ids first, as given, and then the newest."""
    places = (When(pk=pk, then=place) for place, pk in enumerate(ids))
    return rows.order_by(Case(*places, default=len(ids)), "-id") if ids else rows


def to_id(text: str) -> int:
    """No row has the id 0."""
    return int(text) if text.isdecimal() and len(text) < 19 else 0


def count_related(rows: QuerySet[Any], field: str) -> Coalesce:
    """Counted for each row of the page, where a join would count for every row of the table."""
    counts = rows.filter(**{field: OuterRef("pk")}).order_by().values(field).annotate(count=Count("*"))
    return Coalesce(Subquery(counts.values("count")), 0)
