"""Filters for the admin's templates. None of them makes markup: the templates do, and escape the text."""

import re
from datetime import datetime
from difflib import SequenceMatcher
from typing import Any

from django import template
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from ledger.privacy import is_private
from memory.meaning import Term, spell_terms
from memory.models import Quotation
from review.models import Candidate, Check, Verdict
from review.owner import is_outdated
from solopup_site.admin import phrases

AROUND = 280
MOST_COMPARED = 400  # words; comparing takes more than quadratic time
WORD = re.compile(r"[A-Za-z0-9_]+|.", re.DOTALL)

register = template.Library()
register.filter("translate", phrases.translate)
register.filter("label", phrases.label)
register.filter("is_private", is_private)
register.filter("is_outdated", is_outdated)


@register.filter
def clip(text: str | None, length: int) -> str:
    """The start of the text, or with a negative length its end."""
    if len(text := text or "") <= abs(length):
        return text
    return f"{text[:length]}…" if length > 0 else f"…{text[length:]}"


@register.filter
def before(citation: Quotation) -> str:
    return clip(citation.source.text[: citation.start], -AROUND)


@register.filter
def after(citation: Quotation) -> str:
    return clip(citation.source.text[citation.end :], AROUND)


@register.filter
def spell(term: Term) -> str:
    return spell_terms([term])


@register.filter
def number(value: int) -> str:
    return f"{value:,}"


@register.filter
def ago(moment: datetime) -> str:
    """Not Django's `timesince`, whose Chinese for days is stilted."""
    minutes = int((timezone.now() - moment).total_seconds() / 60)
    hours, days = minutes // 60, minutes // (24 * 60)
    if minutes == 0:
        return _("just now")
    if hours == 0:
        return ngettext("%d minute ago", "%d minutes ago", minutes) % minutes
    if days == 0:
        return ngettext("%d hour ago", "%d hours ago", hours) % hours
    if 0 < days < 7:
        return ngettext("%d day ago", "%d days ago", days) % days
    return date_format(timezone.localtime(moment))


@register.filter
def in_check_order(candidate: Candidate) -> list[Verdict]:
    order = Check.values
    return sorted(candidate.verdicts.all(), key=lambda verdict: order.index(verdict.name))


@register.filter
def compare_with(new: str, old: str) -> list[tuple[bool, str, str]]:
    """Runs of (unchanged, old words, new words). Texts with little in common are one run."""
    a, b = WORD.findall(old), WORD.findall(new)
    if max(len(a), len(b)) > MOST_COMPARED or (matcher := SequenceMatcher(None, a, b, autojunk=False)).ratio() < 0.5:
        return [(old == new, old, new)]
    return [(tag == "equal", "".join(a[i:j]), "".join(b[m:n])) for tag, i, j, m, n in matcher.get_opcodes()]


@register.inclusion_tag("admin/parts/pages.html", takes_context=True)
def pages(context: template.Context, paginator: Any, current: int) -> dict[str, Any]:
    return {"request": context["request"], "page": paginator.get_page(current)}
