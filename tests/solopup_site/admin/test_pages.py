"""What holds on every page."""

from datetime import timedelta
from itertools import count

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from ledger.models import Backup, Conversation, Location, Project, Source
from memory.briefing.composing import compose, record_briefing
from memory.curating import mark_private
from memory.models import Memory
from memory.publishing import revise_memory
from review import owner
from review.llm.calls import Route, create_call
from review.llm.material import as_prompt
from review.models import Candidate, ModelCall, Verdict
from review.proposals import in_words
from solopup_site.admin import privacy
from solopup_site.admin.site import site as admin_site
from solopup_site.templatetags.solopup import ago
from tests.factories import ProjectFactory, SourceFactory, make_entry, make_memory
from tests.inbox import make_pending, make_rivalry

numbers = count()


def fill(words, project, *, private=False):
    """Put these words wherever text is kept."""

    def text():
        return f"{words} {next(numbers)}"

    memory = make_memory(text(), project, private=private, detail=text(), context=text(), conditions=in_words([text()]))
    revise_memory(memory, make_entry(text(), project, private=private, exceptions=in_words([text()])), actor="user")
    marked = make_pending(text(), project, source={"assistant_before": text(), "locator": text()})
    owner.approve(marked)
    mark_private(marked.result.memory, private=private)
    waiting = make_pending(text(), project, private=private, source={"assistant_before": text()})
    SourceFactory(text="Thanks.", assistant_before=text(), conversation=waiting.conversation, project=project)
    make_pending(f"A plain change {next(numbers)}.", project, replaces=memory.value)
    make_rivalry(make_memory(f"A plain rival {next(numbers)}.", project), memory)
    Verdict.objects.filter(candidate__in=[marked, waiting]).update(why=text())
    call = create_call(
        purpose="review",
        route=Route("", "model"),
        prompt=as_prompt(messages=[text()]),
        sources=[waiting.quotes.get().source],
        candidates=[waiting],
        conversation=waiting.conversation,
    )
    ModelCall.objects.filter(pk=call.pk).update(state="failed", answer=text(), error=text())
    record_briefing(compose(project.pk, ""), conversation=waiting.conversation, project=project, message_id="")
    Backup.objects.create(path="/backups/1", reason="daily")


def read_everything(site, *, query):
    """Each list and each page of each row, by its address."""
    pages = {"home": site.read("index"), "decided": site.read("candidate_list", status="recorded")}
    for model, section in admin_site._registry.items():
        name = model._meta.model_name
        pages[name] = site.read(f"{name}_list")
        pages[f"{name} search"] = site.read(f"{name}_list", q=query)
        for row in model.objects.all():
            pages |= {f"{name} {row.pk} {page}": site.read(f"{name}_{page}", row) for page in section.pages}
    return pages


def test_private_text_is_on_no_page_until_asked_for(site, project, monkeypatch):
    fill("zanzibar", project, private=True)
    # A page repeats its query, which the capitals tell apart from the stored text.
    assert [name for name, page in read_everything(site, query="ZANZIBAR").items() if "zanzibar" in page] == []
    site.press("private_text", show="")
    for name in "index", "memory_list", "candidate_list", "source_list", "conversation_list", "modelcall_list":
        assert "zanzibar" in site.read(name), name
    assert "zanzibar" not in site.press("private_text")
    monkeypatch.setattr(privacy, "REVEAL_SECONDS", 0)
    assert "zanzibar" not in site.press("private_text", show="")


def test_a_public_memory_shows_only_its_quote_of_a_private_message(site, project):
    message = {"private": True, "assistant_before": "About zanzibar?"}
    owner.approve(make_pending("Use pnpm.", project, message="Zanzibar first. Use pnpm.", source=message))
    page = site.read("memory_detail", Memory.objects.get())
    assert "<mark>Use pnpm.</mark>" in page and "anzibar" not in page


def test_text_stays_text(site):
    markup = '"><img src=x onerror=alert(1)>{{ 7|add:7 }}%(x)s'
    project = ProjectFactory(name=markup)
    Location.objects.create(project=project, path=markup, remote=markup)
    fill(markup, project)
    Conversation.objects.filter(pk=Conversation.objects.first().pk).update(session=markup, model=markup)
    site.press("private_text", show="")
    pages = read_everything(site, query=markup)
    assert [name for name, page in pages.items() if "<img src=x" in page] == []
    assert "&lt;img src=x onerror=alert(1)&gt;{{ 7|add:7 }}" in pages["memory"]


@pytest.mark.parametrize(
    ("name", "queries"),
    [
        ("index", 21),
        ("candidate_list", 9),
        ("memory_list", 6),
        ("project_list", 6),
        ("conversation_list", 5),
        ("source_list", 8),
        ("modelcall_list", 5),
        ("event_list", 5),
        ("backup_list", 5),
    ],
)
def test_a_list_takes_no_more_queries_as_it_grows(site, name, queries):
    counts = []
    for _ in range(2):
        fill("Rule", ProjectFactory())
        site.read(name)  # fills the caches
        with CaptureQueriesContext(connection) as asked:
            site.read(name)
        counts.append(len(asked))
    assert counts[0] == counts[1] <= queries


@pytest.mark.parametrize("model", [Memory, Candidate, Project, Source, Conversation])
def test_pages_keep_the_order_of_a_search(site, monkeypatch, model):
    for name in "rule b", "rule a":
        fill("Rule", ProjectFactory(name=name))

    def listed(**page):
        address = site.address(f"{model._meta.model_name}_list")
        return list(site.get(address, {"q": "rule", **page}).context["cl"].result_list)

    whole = listed()
    monkeypatch.setattr(admin_site._registry[model], "list_per_page", 1)
    assert listed(p=1) + listed(p=2) == whole[:2] and len(whole) > 1


@pytest.mark.parametrize("query", [{"p": "9"}, {"p": "x"}, {"in": "9" * 30}, {"q": "a\0b"}, {"in": "x"}, {"o": "1"}])
def test_a_mangled_address_still_gives_a_list(site, project, query):
    make_pending("Use pnpm.", project)
    for name in "memory_list", "source_list", "candidate_list":
        assert "<h1>" in site.read(name, **query)


@pytest.mark.parametrize("model", [Memory, Candidate, Project, Source, Conversation, ModelCall])
def test_a_row_that_is_gone_is_explained(site, model):
    assert "no longer here" in site.read(f"{model._meta.model_name}_detail", model(pk=404))


@pytest.mark.parametrize(
    ("minutes", "said"), [(0, "just now"), (1, "1 minute ago"), (150, "2 hours ago"), (4400, "3 days ago")]
)
def test_recent_times_are_relative(minutes, said):
    assert ago(timezone.now() - timedelta(minutes=minutes)) == said


@pytest.mark.parametrize("days", [-1, 8])
def test_other_times_are_dates(days):
    moment = timezone.localtime() - timedelta(days=days)
    assert ago(moment).endswith(str(moment.year))


def test_an_empty_store_shows_the_next_step(site):
    assert "solopup install-dsh" in site.read("index")


def test_the_chart_counts_the_last_thirty_days(site, project):
    for days in 0, 0, 29, 31:
        make_memory(f"Rule {next(numbers)}.", project, said_at=timezone.now() - timedelta(days=days))
    counts = list(site.get("/admin/").context["memory_chart"].counts.values())
    assert (len(counts), counts[-1], sum(counts)) == (30, 2, 3)
