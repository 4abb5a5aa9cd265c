from datetime import timedelta

import pytest
from django.utils import timezone

from ledger.errors import Refused
from ledger.models import Source
from memory.forgetting import forget_memory
from memory.models import Memory
from memory.queries import current_memories
from review import owner
from review.deciding import Status, close
from review.models import Voter
from review.proposals import in_words
from review.queries import pending
from tests.factories import ProjectFactory, make_memory
from tests.inbox import make_pending, make_rivalry

YESTERDAY = timezone.now() - timedelta(days=1)


@pytest.fixture
def project(store):
    return ProjectFactory()


def texts(project):
    return sorted(memory.value.text for memory in current_memories(project and project.pk, include_private=True))


def test_approval_publishes_once_and_names_the_owner(project):
    candidate = make_pending("Use pnpm.", project)
    assert [owner.approve(candidate), owner.approve(candidate), owner.reject(candidate)] == [True, False, False]
    assert texts(project) == ["Use pnpm."]
    assert candidate.verdicts.get(name="durability").voter == "owner"


def test_rejected_words_do_not_return_to_the_inbox(project):
    owner.reject(make_pending("Use pnpm.", project))
    assert make_pending("use pnpm", project).reason == "rejected-before"
    assert not pending() and not texts(project)


def test_only_the_owners_own_rejection_is_reopened(project):
    candidate = make_pending("Use pnpm.", project)
    close(candidate, Status.REJECTED, "candidate-rejected", by=Voter.MODEL)
    assert not owner.reopen(candidate) and not pending()


def test_adding_known_words_as_private_hides_the_memory_that_has_them(project):
    known = make_memory("Use pnpm.", project)
    assert owner.add_memory("Use pnpm.", project=project, private=True) == known
    assert Memory.objects.get().private


def test_an_edit_cites_the_message_and_the_edit(project):
    assert owner.amend(make_pending("Use pnpm.", project), text="Use pnpm 9.")
    cited = Memory.objects.get().value.citations.values_list("source__origin", "quote")
    assert list(cited) == [("message", "Use pnpm."), ("owner", "Use pnpm 9.")]


def test_a_refused_edit_leaves_the_candidate_waiting(project):
    candidate = make_pending("Use pnpm.", project)
    with pytest.raises(Refused):
        owner.amend(candidate, text=" ")
    assert list(pending()) == [candidate]


def test_a_decision_made_global_becomes_a_preference(project):
    owner.amend(make_pending("Use pnpm.", project, kind="decision"), scope="global")
    assert (texts(None), Memory.objects.get().value.kind) == (["Use pnpm."], "preference")


def test_keeping_both_drops_the_inherited_limits(project):
    old = make_memory("Use npm.", project, conditions=in_words(["on Windows"]))
    owner.amend(make_pending("Use pnpm.", project, replaces=old.value, mode="value"), replaces=None)
    assert texts(project) == ["Use npm.", "Use pnpm."]
    assert Memory.objects.latest("id").value.conditions == []


def test_a_limit_that_the_owner_removed_is_not_inherited_again(project):
    old = make_memory("Use npm.", project, conditions=in_words(["on Windows"]))
    owner.amend(make_pending("Use pnpm.", project, replaces=old.value, mode="value"), conditions=[])
    assert Memory.objects.get().value.conditions == []


def test_replacing_a_later_memory_puts_the_candidate_in_force(project):
    candidate = make_pending("Use pnpm.", project, source={"said_at": YESTERDAY})
    owner.amend(candidate, replaces=make_memory("Use npm.", project).value)
    assert texts(project) == ["Use pnpm."]


def test_a_candidate_cannot_displace_a_value_that_it_never_saw(project):
    old = make_memory("Use npm.", project, said_at=YESTERDAY)
    seen = old.value
    owner.revise(seen, "Use yarn.")
    with pytest.raises(Refused, match="has changed"):
        owner.approve(make_pending("Use pnpm.", project, replaces=seen))
    assert texts(project) == ["Use yarn."]


def test_a_rival_continues_the_older_history(project):
    older = make_memory("Deploy on Tuesday.", project, said_at=YESTERDAY)
    assert owner.approve(make_rivalry(make_memory("Deploy on Friday.", project), older))
    assert (Memory.objects.get(), texts(project), older.revisions.count()) == (older, ["Deploy on Friday."], 2)


@pytest.mark.parametrize("revised", [0, 1])
def test_a_rivalry_is_void_once_either_side_is_revised(project, revised):
    pair = make_memory("Deploy on Friday.", project), make_memory("Deploy on Tuesday.", project, said_at=YESTERDAY)
    question = make_rivalry(*pair)
    owner.revise(pair[revised].value, "Deploy daily.")
    with pytest.raises(Refused, match="has changed"):
        owner.approve(question)
    assert owner.amend(question, replaces=None)
    assert "Deploy daily." in texts(project) and len(texts(project)) == 2


def test_keeping_both_rivals_does_not_count_as_rejecting_the_words(project):
    older = make_memory("Deploy on Tuesday.", project, said_at=YESTERDAY)
    question = make_rivalry(make_memory("Deploy on Friday.", project), older)
    owner.reject(question)
    assert (question.status, question.reason) == ("not-applied", "kept-both")


def test_the_owners_words_are_masked_limits_included(project):
    secret = "ghp_" + "a1B2" * 9
    memory = owner.add_memory(f"Use {secret}.", project=project, detail=secret, conditions=in_words([f"with {secret}"]))
    assert secret not in str([vars(memory.value), Source.objects.get().text])
    assert memory.value.conditions[0]["value"] in Source.objects.get().text


def test_revising_a_private_memory_keeps_the_new_words_private(project):
    owner.revise(make_memory("Meetings start at nine.", project, private=True).value, "Meetings start at ten.")
    assert not Source.objects.filter(private=False)


def test_revising_from_a_stale_page_or_a_forgotten_memory_is_refused(project):
    memory = make_memory("Use npm.", project)
    revised = owner.revise(memory.value, "Use yarn.")
    with pytest.raises(Refused, match="changed in the meantime"):
        owner.revise(memory.value, "Use bun.")
    forget_memory(memory, actor="owner")
    with pytest.raises(Refused):
        owner.revise(revised.revisions.latest("id"), "Use bun.")
    assert memory.revisions.count() == 2
