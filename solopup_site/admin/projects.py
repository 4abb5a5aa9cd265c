"""Projects: their folders, merging, and a preview of the briefing."""

from os.path import expanduser, isabs, isdir
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from ledger.errors import Refused
from ledger.models import Project, Source
from ledger.projects import link_folder, rename_project
from memory.briefing.composing import compose
from memory.models import Memory
from solopup_site.admin.erasure import Erasable
from solopup_site.admin.forms import FolderForm, MergeForm, MessageForm, RenameForm
from solopup_site.admin.section import count_related, submit
from solopup_site.devices import locate_here
from solopup_site.operations.merging import merge_projects


class ProjectSection(Erasable):
    change_list_template = "admin/projects/list.html"
    search_fields = ["name", "locations__path"]
    ordering = ["name"]
    pages = ["detail", "merge", "erase"]
    buttons = ["rename", "link"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return Project.objects.prefetch_related("locations").annotate(
            memory_count=count_related(Memory.objects.filter(state=Memory.State.ACTIVE), "project"),
            source_count=count_related(Source.objects.all(), "project"),
        )

    def detail(self, request: HttpRequest, project: Project) -> HttpResponse:
        # Posted, so that the message stays out of the address and the browser's history.
        form = MessageForm(request.POST or None)
        return self.render(
            request,
            "projects/detail",
            project=project,
            form=form,
            briefing=compose(project.pk, form.cleaned_data["message"] if form.is_valid() else ""),
            budget=settings.SOLOPUP_OPENING_BYTES,
        )

    def rename(self, request: HttpRequest, project: Project) -> str:
        if not (form := RenameForm(request.POST)).is_valid():
            raise Refused(_("A name needs 1 to 200 characters."))
        rename_project(project=project, name=form.cleaned_data["name"])
        return _("Renamed.")

    def link(self, request: HttpRequest, project: Project) -> str:
        form = FolderForm(request.POST)
        # Windows' "Copy as path" adds the quotes.
        folder = expanduser(form.cleaned_data["folder"].strip('"')) if form.is_valid() else ""  # noqa: PTH111
        if not isabs(folder) or not isdir(folder):  # noqa: PTH112, PTH117  (these never raise)
            raise Refused(_("Give the full path of a folder on the machine that runs the service."))
        link_folder(project=project, folder=locate_here(folder))
        return _("Linked. What is said in that folder now belongs to this project.")

    def merge(self, request: HttpRequest, project: Project) -> HttpResponse:
        form = MergeForm(request.POST or None, project)

        def save(values: dict[str, Any]) -> str:
            merge_projects(project=project, into=values["into"])
            messages.success(request, _("Merged."))
            return self.url("detail", values["into"].pk)

        return submit(form, save) or self.render(request, "projects/merge", project=project, form=form)
