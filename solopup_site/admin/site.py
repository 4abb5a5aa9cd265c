"""The admin site: its sections, the ways in, and what every page shares."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.contrib import admin, auth, messages
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import PasswordChangeView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, path, reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET
from sesame.utils import get_user

from ledger.models import Backup, Conversation, Event, Project, Source
from memory.models import Memory
from review.models import Candidate, ModelCall
from review.queries import pending
from solopup_site.admin import inbox, memories, overview, privacy, projects, records
from solopup_site.startup import OWNER

ZONE_COOKIE = "solopup_zone"
CONTENT_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


class Site(admin.AdminSite):
    site_title = site_header = "SoloPup Memory"
    final_catch_all_view = False

    def get_urls(self) -> list[URLPattern | URLResolver]:
        own = [
            path("enter/", enter),
            path("private-text/", self.admin_view(privacy.switch), name="private_text"),
        ]
        # The stock per-app index and "view on site" have no page here.
        stock = [url for url in super().get_urls() if getattr(url, "name", "") not in ("app_list", "view_on_site")]
        return [*own, *stock]

    def admin_view(self, view: Callable[..., Any], cacheable: bool = False) -> Any:
        @wraps(view)
        def render_for_reader(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            response: HttpResponse = view(request, *args, **kwargs)
            if isinstance(response, TemplateResponse):
                # Only while rendering: services, such as the daily token cap, keep the service's own day.
                with timezone.override(find_zone(request)):
                    response.render()
            response["Content-Security-Policy"] = CONTENT_POLICY
            return response

        return super().admin_view(render_for_reader, cacheable)

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        """Without the stock list of apps, as the pages have their own navigation."""
        if not self.has_permission(request):
            return {"site_title": self.site_title, "owner": OWNER}
        return {
            "site_title": self.site_title,
            "waiting": pending().count(),
            "revealed": privacy.is_revealed(request),
            "demo": getattr(settings, "SOLOPUP_DEMO", False),
        }

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        context = self.each_context(request) | overview.describe_home(find_zone(request))
        return TemplateResponse(request, "admin/index.html", context)

    def password_change(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        return SetPassword.as_view(extra_context=self.each_context(request))(request)

    def password_change_done(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        return redirect("admin:index")


class SetPassword(PasswordChangeView):
    """The owner starts without a password, and so has no old one to give."""

    title = gettext_lazy("Set a password")

    def get_form_class(self) -> type[Any]:
        return PasswordChangeForm if self.request.user.has_usable_password() else SetPasswordForm  # type: ignore[union-attr]

    def get_success_url(self) -> str:
        messages.success(self.request, _("The password is set."))
        return reverse("admin:index")


@never_cache
@require_GET
def enter(request: HttpRequest) -> HttpResponse:
    """Where a sign-in link leads."""
    if user := get_user(request):
        auth.login(request, user)
    elif not request.user.is_authenticated:
        messages.error(request, _("That sign-in link has expired or was already used."))
    return redirect("admin:index")


def find_zone(request: HttpRequest) -> ZoneInfo:
    """The zone that the page's script left in a cookie, or else the service's."""
    try:
        return ZoneInfo(request.COOKIES[ZONE_COOKIE])
    except (KeyError, ValueError, OSError):
        return timezone.get_default_timezone()


site = Site()
site.register(Candidate, inbox.InboxSection)
site.register(Memory, memories.MemorySection)
site.register(Project, projects.ProjectSection)
site.register(Conversation, records.ConversationSection)
site.register(Source, records.SourceSection)
site.register(ModelCall, records.CallSection)
site.register(Event, records.EventSection)
site.register(Backup, records.BackupSection)
