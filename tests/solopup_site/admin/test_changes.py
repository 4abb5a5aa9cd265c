"""Each button and form, checked by what the agent then sees."""

import re
from datetime import timedelta
from html import unescape
from pathlib import Path

import pytest
from django.utils import timezone

from ledger.models import Backup, Conversation, Project, Source
from memory.models import Memory
from review import owner
from review.llm.calls import Route, create_call
from review.models import ModelCall
from review.queries import pending
from tests.factories import make_memory
from tests.inbox import WHY, make_pending

FIELDS = {"kind": "preference", "conditions": "", "exceptions": "", "detail": "", "expires": ""}


def test_a_candidate_shows_its_quote_context_and_seven_verdicts(site, project):
    make_pending("用 pnpm", project, message="🐶 好，用 pnpm 吧", source={"assistant_before": "Which installer?"})
    page = site.read("candidate_list")
    assert "🐶 好，<mark>用 pnpm</mark> 吧" in page and "Which installer?" in page and WHY in page
    assert page.count('class="vote"') == 7


def test_a_change_shows_old_and_new(site, project):
    make_pending("超时设为 30 秒", project, replaces=make_memory("超时设为 10 秒", project).value)
    page = site.read("candidate_list")
    assert "<del>10</del>" in page and "<ins>30</ins>" in page


def test_a_stale_tab_cannot_overturn_a_decision(site, agent):
    candidate = make_pending("Use pnpm.", agent.project)
    assert "Remembered." in site.press("candidate_approve", candidate)
    for button in "approve", "reject", "keep_both", "rescope", "edit":
        assert "already decided" in site.press(f"candidate_{button}", candidate, text="Use bun.")
    assert agent.texts() == ["Use pnpm."]


def test_a_rejection_can_be_taken_back(site, agent):
    candidate = make_pending("Use pnpm.", agent.project)
    site.press("candidate_reject", candidate)
    assert site.address("candidate_reopen", candidate) in site.read("candidate_list", status="rejected")
    assert "You took back your rejection." in site.press("candidate_reopen", candidate)
    site.press("candidate_approve", candidate)
    assert "already decided" in site.press("candidate_reopen", candidate)
    assert agent.texts() == ["Use pnpm."]


def test_approving_for_all_projects(site, agent, outsider):
    site.press("candidate_rescope", make_pending("Use pnpm.", agent.project))
    assert outsider.texts() == ["Use pnpm."]


def test_one_refusal_does_not_hold_up_a_bulk_approval(site, agent):
    seen = make_memory("Use npm.", agent.project).value
    owner.revise(seen, "Use yarn.")
    outdated = make_pending("Use pnpm.", agent.project, replaces=seen)
    ids = [outdated.pk, *(make_pending(text, agent.project).pk for text in ("Use tabs.", "Sign commits.")), "x"]
    page = site.press("candidate_bulk", approve="", candidate=ids)
    assert "2 × Remembered." in page and "1 × The memory has changed" in page
    site.press("candidate_bulk", reject="", candidate=ids)
    assert (agent.texts(), list(pending())) == (["Sign commits.", "Use tabs.", "Use yarn."], [])


def test_a_bulk_address_that_is_only_visited_decides_nothing(site, project):
    site.read("candidate_bulk", candidate=make_pending("Use pnpm.", project).pk)
    assert pending().count() == 1


def test_editing_offers_only_memories_within_reach_to_replace(site, agent, outsider):
    ours, theirs = (make_memory("Install with npm.", host.project).value for host in (agent, outsider))
    candidate = make_pending("Install with pnpm.", agent.project)
    form = FIELDS | {"text": "Install with pnpm 9.", "scope": "project"}
    page = site.press("candidate_edit", candidate, replaces=theirs.pk, **form)
    assert "Choose again" in page and "Install with pnpm 9." in page
    site.press("candidate_edit", candidate, replaces=ours.pk, **form)
    assert (agent.texts(), outsider.texts()) == (["Install with pnpm 9."], ["Install with npm."])


def test_an_untouched_form_is_a_plain_approval(site, project):
    candidate = make_pending("Use pnpm.\nNot npm.", project)
    site.press("candidate_edit", candidate, text="Use pnpm.\r\nNot npm.", scope="project", **FIELDS)
    assert not Source.objects.filter(origin="owner") and Memory.objects.count() == 1


def test_add_revise_revert_and_undo(site, agent):
    for _ in range(2):
        site.press("memory_add", text="Use npm.", project=agent.project.pk, **FIELDS)
    memory = Memory.objects.get()
    first = memory.value
    site.press("memory_revise", memory, text="Use bun.", seen=first.pk, **FIELDS)
    stale = site.press("memory_revise", memory, text="Use deno.", seen=first.pk, **FIELDS)
    assert "changed in the meantime" in stale and "Use deno." in stale
    assert agent.texts() == ["Use bun."]
    site.press("memory_revert", memory, revision=first.pk, seen=Memory.objects.get().current_id)
    assert agent.texts() == ["Use npm."]
    assert "back in force" in site.press("memory_undo", memory, revision=Memory.objects.get().current_id)
    assert agent.texts() == ["Use bun."]


def test_revising_keeps_the_dimension_of_a_limit_that_was_left_alone(site, project):
    memory = make_memory("Be brief.", project, conditions=[{"dimension": "task", "value": "review"}])
    form = FIELDS | {"conditions": "task=review\r\n\r\non weekdays"}
    site.press("memory_revise", memory, text="Be brief.", seen=memory.current_id, **form)
    assert [term["dimension"] for term in Memory.objects.get().value.conditions] == ["task", "case"]


@pytest.mark.parametrize("bad", [{"text": " "}, {"text": "a\0"}, {"expires": "2001-01-01"}, {"expires": "9999-12-31"}])
def test_bad_input_stays_on_the_form(site, bad):
    page = site.press("memory_add", **FIELDS | {"text": "Use npm.", "detail": "Typed with care."} | bad)
    assert "errorlist" in page and "Typed with care." in page and not Memory.objects.exists()


def test_pin_move_hide_forget_and_bring_back(site, agent, outsider):
    memory = make_memory("Use npm.", agent.project)
    site.press("memory_pin", memory, on="")
    site.press("memory_move", memory, project="")
    assert "global preference pinned] Use npm." in outsider.hear("Hello")
    for away, back in (("hide", {"on": ""}), ("hide", {"off": ""})), (("forget", {}), ("bring_back", {})):
        site.press(f"memory_{away[0]}", memory, **away[1])
        assert agent.texts() == []
        site.press(f"memory_{back[0]}", memory, **back[1])
        assert agent.texts() == ["Use npm."]


def test_search_is_ranked_follows_the_filters_and_finds_the_forgotten(site, agent, outsider):
    best = make_memory("Deploying to staging needs approval.", agent.project)
    other = make_memory("Staging deploys run at night and take a long while to finish.", outsider.project)
    gone = make_memory("每周五备份数据库。", agent.project)
    site.press("memory_forget", gone)

    def find(**query):
        return list(site.get(site.address("memory_list"), query).context["cl"].result_list)

    assert find(q="approval to deploy staging")[0] == best
    assert find(q="deploy staging", **{"in": outsider.project.pk}) == [other]
    assert find(q="备份") == find(state__exact="forgotten") == [gone]
    assert find(**{"in": "global"}) == []
    assert "needs approval" in site.read("source_list", q="deploy approval")
    assert "needs approval" not in site.read("source_list", q="deploy approval", **{"in": outsider.project.pk})


def test_the_preview_is_the_exact_briefing_and_records_nothing(site, agent):
    make_memory("Use <b>pnpm</b>.", agent.project)
    make_memory("The outage came from the cache.", agent.project, kind="episode")
    before = Source.objects.count()
    page = site.press("project_detail", agent.project, message="Why the cache outage?")
    assert Source.objects.count() == before
    briefing = agent.hear("Why the cache outage?")
    assert unescape(re.search('<pre id="briefing">(.*?)</pre>', page, re.DOTALL)[1]) == briefing
    assert "outage" in briefing and f"{len(briefing.encode())} of 6,144 bytes" in page


def test_rename_link_and_merge(site, agent, outsider):
    ours, theirs = agent.project, outsider.project
    make_memory("Use npm.", ours)
    assert "1 to 200 characters" in site.press("project_rename", ours, name=" ")
    site.press("project_rename", ours, name="茶店")
    for folder in "relative", str(agent.folder / "missing"), "~nobody-here/x":
        assert "full path of a folder" in site.press("project_link", ours, folder=folder)
    site.press("project_link", ours, folder=f'"{outsider.folder}"')
    assert outsider.texts() == ["Use npm."]
    site.press("project_merge", theirs, into=ours.pk)
    assert "no longer here" in site.press("project_merge", theirs, into=ours.pk)
    assert "茶店" in site.read("project_list") and not Project.objects.filter(pk=theirs.pk)


@pytest.mark.parametrize("model", [Memory, Source, Conversation, Project])
def test_erasing_needs_the_preview(site, agent, model):
    agent.remember("Always use pnpm.")
    row, name = model.objects.get(), f"{model._meta.model_name}_erase"
    preview = site.read(name, row)
    assert "Always use pnpm." in preview
    assert "has changed since that preview" in site.press(name, row, reviewed="stale")
    assert agent.texts() == ["Always use pnpm."]
    assert "Erased." in site.press(name, row, reviewed=re.search(r'name="reviewed" value="(\w+)"', preview)[1])
    assert not Memory.objects.exists() and not Source.objects.filter(text__contains="pnpm")


def test_a_failed_call_is_tried_again(site, project):
    source = make_pending("Use pnpm.", project).quotes.get().source
    route = Route("", "model")
    call = create_call(purpose="propose", route=route, prompt="{}", sources=[source], conversation=source.conversation)
    assert "Only a call that failed" in site.press("modelcall_retry", call)
    ModelCall.objects.update(state="failed", error="Out of credit.", created_at=timezone.now() - timedelta(hours=1))
    assert "Failed model calls in the last day: 1." in site.read("index")
    assert "Out of credit." in site.press("modelcall_retry", call)
    assert Source.objects.get().awaits_capture


def test_a_backup_is_made_and_its_damage_is_found(site, project):
    make_memory("Use npm.", project)
    assert "made and verified" in site.press("backup_create")
    backup = Backup.objects.get()
    assert "succeeded" in site.press("backup_verify", backup)
    next(Path(backup.path).glob("*.sqlite3")).write_bytes(b"")
    assert "damaged or missing" in site.press("backup_verify", backup)
