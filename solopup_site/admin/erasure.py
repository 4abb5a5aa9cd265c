"""Erasing, after a preview of all that it touches."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from ledger.errors import Refused
from memory.models import Memory
from solopup_site.admin.phrases import translate
from solopup_site.admin.section import Section
from solopup_site.operations import erasing

MOST_LISTED = 30


class Erasable(Section):
    def erase(self, request: HttpRequest, row: erasing.Target) -> HttpResponse:
        if request.method == "POST":
            try:
                erasing.erase(row, reviewed=request.POST.get("reviewed", ""))
            except Refused as refusal:
                messages.error(request, translate(str(refusal)))
                return redirect(request.path)
            messages.success(request, _("Erased."))
            return redirect(self.url("list"))
        plan = erasing.preview_erasure(row)
        return self.render(
            request,
            "erase",
            plan=plan,
            going=_load(plan.memories),
            altered=_load(plan.altered),
            back=self.url("detail", row.pk),
        )


def _load(described: list[dict[str, str]]) -> dict[str, object]:
    """As rows, which know whether their text is private."""
    uids = [memory["id"] for memory in described[:MOST_LISTED]]
    listed = Memory.objects.filter(uid__in=uids).select_related("current", "project")
    return {"listed": listed, "count": len(described), "more": len(described) - len(uids)}
