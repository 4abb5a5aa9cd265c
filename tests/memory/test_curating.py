from datetime import timedelta

import pytest
from django.utils import timezone

from ledger.errors import Refused
from ledger.models import Event, Source
from memory import curating
from memory.models import Memory
from memory.publishing import revise_memory
from memory.queries import current_memories, visible_revisions
from tests.factories import ProjectFactory, make_entry, make_memory


@pytest.fixture
def project(store):
    return ProjectFactory()


def history(memory):
    return list(memory.revisions.order_by("said_at", "id").values_list("text", "mode"))


def test_a_repeated_pin_leaves_one_event(project):
    memory = make_memory("Use npm.", project)
    for _ in range(2):
        curating.pin_memory(memory, pinned=True)
    assert Memory.objects.get().pinned and Event.objects.filter(action="pin").count() == 1


def test_marking_private_hides_the_messages_of_every_value(project):
    memory = make_memory("Use npm.", project)
    revise_memory(memory, make_entry("Use bun.", project), actor="user")
    curating.mark_private(memory, private=True)
    assert not Source.objects.filter(private=False) and not current_memories(project.pk)


def test_a_revert_is_a_new_step_and_happens_once(project):
    memory = make_memory("Use npm.", project)
    first, second = memory.value, revise_memory(memory, make_entry("Use bun.", project), actor="user")
    curating.revert_memory(first, seen=second.pk)
    with pytest.raises(Refused):
        curating.revert_memory(first, seen=second.pk)
    assert history(memory) == [("Use npm.", "new"), ("Use bun.", "new"), ("Use npm.", "revert")]


def test_undo_brings_back_the_old_value_or_forgets_a_new_memory(project):
    fresh, changed = make_memory("Use tabs.", project), make_memory("Use npm.", project)
    for revision in fresh.value, revise_memory(changed, make_entry("Use bun.", project), actor="user"):
        assert [curating.undo_revision(revision) for _ in range(2)] == [True, False]
    assert [memory.value.text for memory in current_memories(project.pk)] == ["Use npm."]


def test_a_memory_made_global_keeps_its_past_in_the_project(project):
    memory = make_memory("Use npm.", project, kind="decision")
    for _ in range(2):
        curating.move_memory(memory, project=None)
    assert list(visible_revisions(ProjectFactory().pk).values_list("mode", "kind")) == [("move", "preference")]


def test_a_global_memory_moved_into_a_project_is_no_longer_overridden(project):
    everywhere, here = make_memory("Use npm.", None), make_memory("Use bun.", project)
    curating.fold_memory(here, into=everywhere)
    assert list(current_memories(project.pk)) == [here]
    curating.move_memory(everywhere, project=project)
    assert set(current_memories(project.pk)) == {here, everywhere}


def test_folding_into_an_expired_memory_keeps_the_newer_value_in_force_and_private(project):
    older = make_memory("Use npm.", project, expires_at=timezone.now() - timedelta(days=1))
    curating.retire_expired()
    curating.fold_memory(make_memory("Use bun.", project, private=True), into=older)
    assert [memory.value.text for memory in current_memories(project.pk, include_private=True)] == ["Use bun."]
    assert not Source.objects.filter(private=False)
