import pytest

from ledger.errors import Refused
from ledger.models import Project
from memory.forgetting import forget_memory
from memory.models import Memory
from solopup_site.operations.merging import merge_projects
from tests.inbox import make_pending


def test_both_folders_see_everything_after_a_merge(agent, outsider):
    agent.remember("Always use pnpm.")
    outsider.remember("Always deploy on Friday.")
    make_pending("Prefer tabs.", outsider.project)
    assert not agent.search("deploy Friday")
    merge_projects(project=outsider.project, into=agent.project)
    assert agent.texts() == outsider.texts() == ["Always deploy on Friday.", "Always use pnpm."]
    assert agent.search("deploy Friday") and agent.search("deploy Friday", view="sources")
    assert (agent.texts("candidates"), Project.objects.count()) == (["Prefer tabs."], 1)


def test_what_both_knew_becomes_one_memory_and_still_holds_in_open_conversations(agent, outsider):
    agent.remember("Always use pnpm.")
    outsider.remember("Always use pnpm.")
    talking = outsider.tomorrow()
    assert "pnpm" in talking.hear("Hello")
    merge_projects(project=outsider.project, into=agent.project)
    assert agent.texts() == ["Always use pnpm."]
    assert "NO LONGER HOLDS" not in talking.hear("Go on")


def test_forgotten_words_stay_forgotten_in_the_merged_project(agent, outsider):
    forget_memory(Memory.objects.get(uid=outsider.remember("Always use pnpm.")), actor="owner")
    merge_projects(project=outsider.project, into=agent.project)
    replayed = make_pending(
        "Always use pnpm.", agent.project, source={"said_at": Project.objects.get().created_at.replace(year=2020)}
    )
    assert (replayed.reason, agent.texts()) == ("forgotten", [])


def test_a_project_cannot_be_merged_into_itself(agent):
    agent.remember("Always use pnpm.")
    with pytest.raises(Refused):
        merge_projects(project=agent.project, into=agent.project)
    assert agent.texts() == ["Always use pnpm."]
