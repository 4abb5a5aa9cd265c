"""Whether all is well, for `status`, `memory_status` and the admin."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _

from ledger.models import Backup, Conversation, Job, Source
from review.llm.calls import OPEN, is_paused, tokens_today
from review.models import ModelCall


def describe_health() -> dict[str, Any]:
    paused = is_paused()
    recent = ModelCall.objects.filter(created_at__gt=timezone.now() - timedelta(days=1)).exclude(state__in=OPEN)
    failed = recent.exclude(state=ModelCall.State.ANSWERED).count()
    problems = [
        _("The job “%(name)s” failed: %(error)s") % {"name": job.name, "error": job.error}
        for job in Job.objects.exclude(error="")
    ]
    if paused:
        problems.append(_("Background capture is paused until tomorrow: the daily token cap is reached."))
    if failed and recent.latest("id").state != ModelCall.State.ANSWERED:
        problems.append(_("The last model call failed, so the local judge stands in."))
    verified = Backup.objects.filter(error="").aggregate(at=Max("verified_at"))["at"]
    return {
        "capture": {
            "mode": settings.SOLOPUP_CAPTURE,
            "paused": paused,
            "queuedMessages": Source.objects.filter(awaits_capture=True).count(),
            "tokensToday": tokens_today(),
            "dailyTokenCap": settings.SOLOPUP_DAILY_TOKENS,
            "failedCalls": failed,
        },
        "hostLastSeen": Conversation.objects.aggregate(at=Max("seen_at"))["at"],
        "lastVerifiedBackup": verified,
        "problems": problems,
    }
